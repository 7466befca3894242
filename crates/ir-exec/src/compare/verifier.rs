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
    /// Each pass that made progress, in order.
    history: Vec<Snapshot>,
}

/// What one pass left of one stage.
#[derive(Clone, Debug)]
struct Snapshot {
    pass: &'static str,
    /// The stage's position in [`Verifier::original`].
    stage: usize,
    shader: Shader,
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

    /// Names the pass after which the result stays wrong.
    ///
    /// It searches back from the end, since a linker leaves stages at odds until it has changed both.
    fn blame(&self, result: &Pipeline<'_>, options: &Options) -> String {
        let original = Pipeline::new(&self.original);
        // The fewest passes after which the pipeline is known to differ, and the most after which it is
        // known not to.
        let mut wrong_after = None;
        let mut right_after = 0;
        for count in (1..=self.history.len()).rev() {
            let Some(pipeline) = self.pipeline_after(count, result) else {
                continue;
            };
            match compare(&original, &pipeline, options) {
                Verdict::Same { .. } => {
                    right_after = count;
                    break;
                }
                Verdict::Differs(_) => wrong_after = Some(count),
                Verdict::NotChecked(_) => {}
            }
        }
        let candidates = &self.history[right_after..wrong_after.unwrap_or(self.history.len())];
        match (candidates, wrong_after) {
            ([], _) => "no pass changed the result: it changed after the last one".to_owned(),
            ([only], Some(_)) => format!(
                "the first pass that changed the result is {}",
                self.describe(only)
            ),
            ([first, .., last], Some(_)) => format!(
                "the result changed between {} and {}; the steps in between cannot be run",
                self.describe(first),
                self.describe(last)
            ),
            ([first, ..], None) => {
                format!("the result changed at or after {}", self.describe(first))
            }
        }
    }

    /// The pipeline as it was after `count` passes, on the hardware of `result` if it needs that. It
    /// cannot run while only some of its stages are in a driver's form.
    fn pipeline_after<'p>(
        &'p self,
        count: usize,
        result: &'p Pipeline<'_>,
    ) -> Option<Pipeline<'p>> {
        let mut stages: Vec<_> = self.original.iter().collect();
        for snapshot in &self.history[..count] {
            stages[snapshot.stage] = &snapshot.shader;
        }
        let lowered = stages
            .iter()
            .filter(|stage| stage.io_form == IoForm::Driver)
            .count();
        if lowered == 0 {
            Some(Pipeline::new(stages))
        } else if lowered == stages.len() {
            Some(result.with_shaders(stages))
        } else {
            None
        }
    }

    fn describe(&self, snapshot: &Snapshot) -> String {
        let pass = snapshot.pass;
        match snapshot.shader.stage() {
            Some(stage) if self.original.len() > 1 => format!("`{pass}` on the {stage} shader"),
            _ => format!("`{pass}`"),
        }
    }
}

impl Observer for Verifier {
    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        let is_stage =
            |original: &Shader| self.original.len() == 1 || original.stage() == shader.stage();
        if progress.changed()
            && let Some(stage) = self.original.iter().position(is_stage)
        {
            self.history.push(Snapshot {
                pass,
                stage,
                shader: shader.clone(),
            });
        }
    }
}
