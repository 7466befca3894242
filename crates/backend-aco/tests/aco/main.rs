//! The backend from outside: its layouts, its errors, and its code run on the hardware model.

mod examples;
mod faults;
mod fixed_function;
mod groups;
mod samples;

use backend_aco::{Aco, Backend, CompileError, Compiled, Key, Layout, Options, PipelineKey};
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict};

/// Source stages, and how to compile them.
#[derive(Clone)]
struct Case {
    source: Vec<Shader>,
    key: Key,
    options: Options,
}

impl Case {
    fn of(source: Vec<Shader>) -> Self {
        Self { source, key: Key::default(), options: Options::default() }
    }

    #[track_caller]
    fn parse(texts: &[&str]) -> Self {
        let source: Result<_, _> =
            texts.iter().map(|text| ir_core::text::parse(text, &[])).collect();
        Self::of(source.unwrap())
    }

    #[track_caller]
    fn with(mut self, setting: &str) -> Self {
        self.key.set(setting).unwrap();
        self
    }

    fn separate(self) -> Self {
        Self { options: self.options.with_separate(true), ..self }
    }

    fn compile(&self) -> Result<Compiled<Layout>, CompileError> {
        Aco::compile(self.source.clone(), &self.key, &self.options, &mut ())
    }

    fn judge(&self, compiled: &Compiled<Layout>) -> Verdict {
        let mut options = ir_exec::Options::default();
        (options.seeds, options.subgroup_size) = (2, self.key.subgroup_size);
        options.patch_vertices = self.key.patch_vertices;
        ir_exec::compare(&Pipeline::new(&self.source), &on_hardware(compiled), &options)
    }

    /// Compiles, and shows that the result is valid and behaves like the source.
    #[track_caller]
    fn checked(&self) -> Compiled<Layout> {
        let compiled = self.compile().unwrap();
        for stage in &compiled.stages {
            assert_eq!(stage.validate().map_err(|error| error.to_string()), Ok(()), "{stage}");
        }
        let verdict = self.judge(&compiled);
        assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}\n{}", compiled.layout);
        compiled
    }

    /// Checks it both ways, and returns the linked layout.
    #[track_caller]
    fn layout(&self) -> Layout {
        self.clone().separate().checked();
        self.checked().layout
    }
}

fn on_hardware(compiled: &Compiled<Layout>) -> Pipeline<'_> {
    Pipeline::new(&compiled.stages).with_model(Aco::model(&compiled.layout))
}

/// The target and channels of each export of a stage.
fn exports(layout: &Layout, position: usize) -> Vec<(u32, u32)> {
    layout.stages[position].exports.iter().map(|it| (it.target, it.channels)).collect()
}

fn input_words(layout: &Layout) -> Vec<u32> {
    layout.fragment.iter().flat_map(|it| &it.inputs).map(|input| input.word).collect()
}
