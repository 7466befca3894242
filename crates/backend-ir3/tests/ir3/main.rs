//! The backend from outside: layouts, limits and results on the hardware model.

mod cases;
mod errors;
mod examples;
mod model;
mod stages;

use backend_ir3::{Backend, Compiled, Ir3, Ir3Model, Key, Layout, Options, PipelineKey, compile};
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict, compare};

/// A source pipeline and what it compiles to.
struct Trial {
    source: Vec<Shader>,
    key: Key,
    compiled: Compiled<Layout>,
}

fn read(stages: &[&str]) -> Vec<Shader> {
    let parsed =
        stages.iter().map(|text| ir_core::text::parse(text, &[]).map_err(|it| it.to_string()));
    let shaders: Vec<_> = parsed.map(Result::unwrap).collect();
    shaders.iter().for_each(|shader| shader.validate().unwrap());
    shaders
}

fn key(settings: &[&str]) -> Key {
    let mut key = Key::default();
    settings.iter().for_each(|setting| key.set(setting).unwrap());
    key
}

impl Trial {
    #[track_caller]
    fn new(source: Vec<Shader>, key: Key, separate: bool) -> Self {
        let options = Options::default().with_separate(separate);
        let compiled = compile(source.clone(), &key, &options, &mut ()).unwrap();
        compiled.stages.iter().for_each(|stage| stage.validate().unwrap());
        Self { source, key, compiled }
    }

    /// Verifies the pipeline both linked and separate, and returns the separate one.
    #[track_caller]
    fn verified(stages: &[&str], settings: &[&str]) -> Self {
        let [_, separate] = [false, true].map(|separate| {
            let trial = Self::new(read(stages), key(settings), separate);
            trial.assert_same(settings);
            trial
        });
        separate
    }

    fn verdict(&self) -> Verdict {
        let (assumed, mut options) = (Ir3::assumptions(&self.key), ir_exec::Options::default());
        options.seeds = 2;
        (options.subgroup_size, options.patch_vertices) =
            (assumed.subgroup_size, assumed.patch_vertices);
        let model = Ir3Model::new(&self.compiled.layout);
        compare(
            &Pipeline::new(&self.source),
            &Pipeline::new(&self.compiled.stages).with_model(model),
            &options,
        )
    }

    #[track_caller]
    fn assert_same(&self, what: impl std::fmt::Debug) {
        let (verdict, code) = (self.verdict(), || {
            self.compiled.stages.iter().map(Shader::to_string).collect::<String>()
        });
        assert!(matches!(verdict, Verdict::Same { .. }), "{what:?}: {verdict}\n{}", code());
    }

    fn layout(&self) -> &Layout {
        &self.compiled.layout
    }
}
