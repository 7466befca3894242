//! Finding the pass that changed a pipeline's results.

use ir_builder::{Observer, Progress};
use ir_core::{IoForm, Shader};

use crate::{Options, Pipeline, Verdict, compare};

/// Watches passes run, and if the result differs from the original, names the pass to blame.
///
/// It keeps a copy of the shader after each pass that changes it, and executes those only when there
/// is a difference to explain.
///
/// ```
/// use ir_builder::{Observer, Rewrite, rewrite};
/// use ir_core::intrinsics::LoadSystemValue;
/// use ir_exec::{Options, Pipeline, Verdict, Verifier};
///
/// let mut shader = ir_core::text::parse("
///     shader compute
///     fn @main() {
///       %i: u32 = load_system_value which=subgroup_size
///       store_ssbo %i, 0, 0
///     }", &[])?;
/// let mut verifier = Verifier::new([&shader]);
/// let observer: &mut dyn Observer = &mut verifier;
/// observer.run("assume_eight", &mut shader, |shader| {
///     rewrite(shader, |b, _: LoadSystemValue| Rewrite::Value(b.imm_u32(8)))
/// });
/// let Verdict::Differs(found) = verifier.verdict(&Pipeline::of(&shader), &Options::default()) else {
///     panic!("subgroups have 32 lanes");
/// };
/// assert!(found.to_string().contains("`assume_eight`"));
/// # Ok::<(), ir_core::text::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Verifier {
    original: Vec<Shader>,
    /// Each pass that made progress, the stage that it changed, and what it left.
    history: Vec<(&'static str, usize, Shader)>,
}

impl Verifier {
    /// A verifier for these stages, or for one module, as they are now.
    pub fn new<'s>(stages: impl IntoIterator<Item = &'s Shader>) -> Self {
        Self {
            original: stages.into_iter().cloned().collect(),
            history: Vec::new(),
        }
    }

    /// Compares `result` with the original.
    pub fn verdict(&self, result: &Pipeline<'_>, options: &Options) -> Verdict {
        let mut verdict = compare(&Pipeline::new(&self.original), result, options);
        if let Verdict::Differs(difference) = &mut verdict {
            let options = Options {
                first_seed: difference.seed,
                seeds: 1,
                ..options.clone()
            };
            difference.blame = Some(self.blame(result, &options));
        }
        verdict
    }

    /// Searches back from the end, since a linker leaves stages at odds until it has changed both.
    fn blame(&self, result: &Pipeline<'_>, options: &Options) -> String {
        let original = Pipeline::new(&self.original);
        // The fewest passes after which the pipeline is known to differ.
        let mut wrong = None;
        let mut right = 0;
        for count in (1..=self.history.len()).rev() {
            let mut stages: Vec<_> = self.original.iter().collect();
            self.history[..count]
                .iter()
                .for_each(|(_, stage, shader)| stages[*stage] = shader);
            let lowered = stages
                .iter()
                .filter(|stage| stage.io_form == IoForm::Driver)
                .count();
            if lowered != 0 && lowered != stages.len() {
                continue;
            }
            let mut pipeline = Pipeline::new(stages);
            if let Some(fresh) = result.model.as_ref().filter(|_| lowered != 0) {
                pipeline.model = Some(std::rc::Rc::new(|| fresh() as _));
            }
            match compare(&original, &pipeline, options) {
                Verdict::Same { .. } => {
                    right = count;
                    break;
                }
                Verdict::Differs(_) => wrong = Some(count),
                Verdict::NotChecked(_) => {}
            }
        }
        let pass = |(name, _, shader): &(&str, usize, Shader)| match shader
            .stage()
            .filter(|_| self.original.len() > 1)
        {
            Some(stage) => format!("`{name}` on the {stage} shader"),
            None => format!("`{name}`"),
        };
        match (
            &self.history[right..wrong.unwrap_or(self.history.len())],
            wrong,
        ) {
            ([], _) => "no pass changed the result: it changed after the last one".to_owned(),
            ([only], Some(_)) => {
                format!("the first pass that changed the result is {}", pass(only))
            }
            ([first, .., last], Some(_)) => format!(
                "the result changed between {} and {}; the steps in between cannot be run",
                pass(first),
                pass(last)
            ),
            ([first, ..], None) => format!("the result changed at or after {}", pass(first)),
        }
    }
}

impl Observer for Verifier {
    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        let is_stage =
            |original: &Shader| self.original.len() == 1 || original.stage() == shader.stage();
        if let Some(stage) = self
            .original
            .iter()
            .position(is_stage)
            .filter(|_| progress.changed())
        {
            self.history.push((pass, stage, shader.clone()));
        }
    }
}
