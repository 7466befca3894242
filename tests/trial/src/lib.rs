//! What the tests of every backend share: a pipeline to compile, and checks of the result.

mod suites;

use ir_backend::{Backend, CompileError, Compiled, Options, PipelineKey};
use ir_core::Shader;
use ir_core::intrinsic::Intrinsic;
use ir_exec::{Pipeline, Verdict};
pub use suites::*;

/// How many sets of inputs a comparison tries. Few, since there are many cases.
const SEEDS: u32 = 3;

/// Source stages, and how the backend `B` is to compile them.
pub struct Case<B: Backend> {
    /// The stages, in pipeline order.
    pub source: Vec<Shader>,
    /// The key.
    pub key: B::Key,
    /// The options.
    pub options: Options,
}

// Deriving would ask that `B` be `Clone` too.
impl<B: Backend> Clone for Case<B> {
    fn clone(&self) -> Self {
        Self {
            source: self.source.clone(),
            key: self.key.clone(),
            options: self.options.clone(),
        }
    }
}

impl<B: Backend> Case<B> {
    /// These stages, linked, with the default key.
    pub fn of(source: Vec<Shader>) -> Self {
        Self {
            source,
            key: B::Key::default(),
            options: Options::default(),
        }
    }

    /// These stages in text form, linked, with the default key.
    pub fn parse(texts: &[&str]) -> Self {
        let read = |text: &&str| {
            let shader =
                ir_core::text::parse(text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
            shader
                .validate()
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            shader
        };
        Self::of(texts.iter().map(read).collect())
    }

    /// This case, with one `name=value` applied to its key.
    #[track_caller]
    pub fn with(mut self, setting: &str) -> Self {
        self.key.set(setting).unwrap();
        self
    }

    /// This case, with each stage compiled apart from the others.
    pub fn separate(self) -> Self {
        Self {
            options: self.options.with_separate(true),
            ..self
        }
    }

    /// Compiles it.
    pub fn compile(&self) -> Result<Compiled<B::Layout>, CompileError> {
        B::compile(self.source.clone(), &self.key, &self.options, &mut ())
    }

    /// Whether `compiled` behaves on the hardware model as the source does.
    pub fn judge(&self, compiled: &Compiled<B::Layout>) -> Verdict {
        let lowered = Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout));
        self.compare(&lowered, compiled)
    }

    /// Whether the stages, each compiled in a call of its own, behave together as the source does.
    pub fn judge_apart(&self) -> Verdict {
        let case = self.clone().separate();
        let alone =
            |stage: &Shader| B::compile(vec![stage.clone()], &case.key, &case.options, &mut ());
        let parts: Vec<_> = self
            .source
            .iter()
            .map(|stage| alone(stage).unwrap())
            .collect();
        let with_models = parts
            .iter()
            .map(|part| (&part.stages, B::model(&part.layout)));
        self.compare(&Pipeline::of_parts(with_models), &case.compile().unwrap())
    }

    /// Compares `lowered` with the source, taking for granted what `compiled` does.
    fn compare(&self, lowered: &Pipeline<'_>, compiled: &Compiled<B::Layout>) -> Verdict {
        let mut options = ir_exec::Options::default();
        options.seeds = SEEDS;
        compiled.configure(&mut options);
        let mut source = self.source.clone();
        for shader in &mut source {
            ir_backend::bind_loose_resources(shader).unwrap();
        }
        ir_exec::compare(&Pipeline::new(&source), lowered, &options)
    }

    /// Compiles, and shows that the result is valid and behaves like the source.
    #[track_caller]
    pub fn checked(&self) -> Compiled<B::Layout> {
        let compiled = self.compile().unwrap();
        for stage in &compiled.stages {
            if let Err(error) = stage.validate() {
                panic!("{error}\n{stage}");
            }
        }
        let verdict = self.judge(&compiled);
        if !matches!(verdict, Verdict::Same { .. }) {
            let code: String = compiled.stages.iter().map(Shader::to_string).collect();
            panic!("{verdict}\n{}{code}", compiled.layout);
        }
        compiled
    }

    /// Gives the [`checked`](Self::checked) result when linked, and then when compiled apart.
    #[track_caller]
    pub fn both_ways(&self) -> [Compiled<B::Layout>; 2] {
        [self.checked(), self.clone().separate().checked()]
    }

    /// Checks it both ways, and returns the linked layout.
    #[track_caller]
    pub fn layout(&self) -> B::Layout {
        let [linked, _] = self.both_ways();
        linked.layout
    }

    /// Shows that the model notices what `spoil` does to a good result.
    #[track_caller]
    pub fn assert_caught(&self, spoil: impl FnOnce(&mut Compiled<B::Layout>)) {
        let mut compiled = self.checked();
        spoil(&mut compiled);
        let verdict = self.judge(&compiled);
        assert!(matches!(verdict, Verdict::Differs(_)), "{verdict}");
    }

    /// Shows that compiling fails with a message that has these words.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        let Err(error) = self.compile() else {
            panic!("it should be refused with `{words}`");
        };
        let error = error.to_string();
        assert!(error.contains(words), "`{error}` does not say `{words}`");
    }
}

/// Every `I` in a shader.
pub fn all<I: Intrinsic>(shader: &Shader) -> Vec<I> {
    shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic(inst))
        .collect()
}

/// Edits one `I`, after passing over `skipped` of them.
pub fn edit_nth<I: Intrinsic>(shader: &mut Shader, skipped: usize, edit: impl FnOnce(&mut I)) {
    let inst = shader
        .all_insts()
        .filter(|&inst| shader.is::<I>(inst))
        .nth(skipped)
        .unwrap();
    let mut intrinsic = shader.intrinsic(inst).unwrap();
    edit(&mut intrinsic);
    shader.set_intrinsic(inst, intrinsic);
}

/// Edits the last `I`.
pub fn edit_last<I: Intrinsic>(shader: &mut Shader, edit: impl FnOnce(&mut I)) {
    edit_nth(shader, all::<I>(shader).len() - 1, edit);
}
