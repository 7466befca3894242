//! Running a result beside its original.

use slotwise::ir_builder::Observer;
use slotwise::ir_core::Shader;
use slotwise::ir_exec::{self, Verdict, Verifier};
use slotwise::{Module, Options, Pipeline};

use crate::boundary::{guard, required};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};
use crate::input::options::SlotwiseOptions;
use crate::input::shader::{Inputs, SlotwiseShader};

/// Each road to the executor tests this, so that without the feature the linker drops it.
const HAS_EXECUTOR: bool = cfg!(feature = "verify");

/// What verification found. A result that differs is an error instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub enum SlotwiseVerdict {
    /// It was not asked for.
    #[default]
    NotAsked = 0,
    /// The result behaved as the original did.
    Same = 1,
    /// The shaders could not be run. A warning says why.
    NotChecked = 2,
}

/// What a job has to say besides its result.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub(crate) warnings: Vec<String>,
    pub(crate) verdict: SlotwiseVerdict,
}

impl Notes {
    pub(crate) fn with_warnings(warnings: Vec<String>) -> Self {
        Self {
            warnings,
            verdict: SlotwiseVerdict::NotAsked,
        }
    }

    /// A difference is an error. What could not be checked is a warning, or an error if `strict`.
    pub(super) fn record(&mut self, verdict: Verdict, strict: bool) -> Result<()> {
        match verdict {
            Verdict::Same { .. } => self.verdict = self.verdict.max(SlotwiseVerdict::Same),
            Verdict::Differs(difference) => {
                let message = format!("verification failed: {difference}");
                return Err(SlotwiseError::new(SlotwiseStatus::Differs, message));
            }
            Verdict::NotChecked(_) if strict => {
                return Err(SlotwiseError::new(SlotwiseStatus::NotChecked, verdict));
            }
            Verdict::NotChecked(_) => {
                self.verdict = SlotwiseVerdict::NotChecked;
                self.warnings.push(verdict.to_string());
            }
        }
        Ok(())
    }
}

pub(crate) fn require_executor() -> Result<()> {
    if HAS_EXECUTOR {
        return Ok(());
    }
    let message = "this build of slotwise cannot verify; build it with the feature `verify`";
    Err(SlotwiseError::new(SlotwiseStatus::Unsupported, message))
}

/// The verification of one job, from before its first pass to its result. The default does nothing.
#[derive(Default)]
pub(crate) struct Verification {
    verifier: Option<Verifier>,
    exact: bool,
    strict: bool,
    /// What an option does that is meant to change the result, if any does.
    intended_difference: Option<&'static str>,
}

impl Verification {
    /// If the options ask for it, starts to verify a job whose stages are now `originals`.
    pub(crate) fn start<'s>(
        originals: impl IntoIterator<Item = &'s Shader>,
        options: &SlotwiseOptions,
    ) -> Self {
        Self {
            verifier: options.verify.then(|| Verifier::new(originals)),
            exact: options.job.is_exact(),
            strict: options.strict,
            intended_difference: options.job.intended_difference(),
        }
    }

    /// Does the job, and watches its passes so that the one at fault can be named.
    pub(crate) fn observe<T>(&mut self, job: impl FnOnce(&mut dyn Observer) -> T) -> T {
        match &mut self.verifier {
            Some(verifier) => job(verifier),
            None => job(&mut ()),
        }
    }

    /// Compares the originals with what `result` gives. That may adjust how both are run.
    pub(crate) fn finish<'r>(
        self,
        notes: &mut Notes,
        result: impl FnOnce(&mut ir_exec::Options) -> Result<ir_exec::Pipeline<'r>>,
    ) -> Result<()> {
        if !HAS_EXECUTOR {
            return Ok(());
        }
        let Some(verifier) = self.verifier else {
            return Ok(());
        };
        let mut executor = ir_exec::Options::default();
        executor.exact = self.exact;
        let result = result(&mut executor)?;
        let mut verdict = verifier.verdict(&result, &executor);
        if let (Verdict::Differs(_), Some(change)) = (&verdict, self.intended_difference) {
            let why = format!("a flag {change}, so the result differs; verify without that flag");
            verdict = Verdict::NotChecked(why);
        }
        notes.record(verdict, self.strict)
    }

    /// Like [`Verification::finish`], but reads the result back, so that the writer is checked too.
    pub(super) fn finish_with_words(
        self,
        results: &[impl AsRef<[u32]>],
        notes: &mut Notes,
    ) -> Result<()> {
        if self.verifier.is_none() {
            return Ok(());
        }
        let modules = read_back(results)?;
        self.finish(notes, |_| Ok(runnable(&modules)))
    }
}

pub(super) fn read_back(results: &[impl AsRef<[u32]>]) -> Result<Vec<Module>> {
    let modules = results
        .iter()
        .map(|words| Module::from_words(words.as_ref()));
    modules.collect::<Result<_, _>>().map_err(|error| {
        let message = format!("verification failed: the result cannot be read back: {error}");
        SlotwiseError::new(SlotwiseStatus::Differs, message)
    })
}

fn runnable(modules: &[Module]) -> ir_exec::Pipeline<'_> {
    ir_exec::Pipeline::new(modules.iter().map(Module::shader))
}

/// Runs two modules or two pipelines on the same generated inputs, as `slotwise diff` does. It gives
/// SLOTWISE_STATUS_OK if they behave alike, and otherwise SLOTWISE_STATUS_DIFFERS or
/// SLOTWISE_STATUS_NOT_CHECKED. Of `options`, --exact counts, and the constants, which are applied
/// to `originals`. To check a job as it runs, turn on SLOTWISE_OPTION_VERIFY instead.
///
/// Nothing is kept. Threads may share every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_verify(
    originals: *const SlotwiseShader,
    original_count: usize,
    results: *const SlotwiseShader,
    result_count: usize,
    options: Option<&SlotwiseOptions>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for this many shaders.
        let originals = unsafe { Inputs::load(originals, original_count) }?;
        // SAFETY: The header asks for this many shaders.
        let results = unsafe { Inputs::load(results, result_count) }?;
        if !HAS_EXECUTOR {
            return require_executor();
        }

        let originals = in_pipeline_order(originals, &options.job)?;
        let results = in_pipeline_order(results, &Options::default())?;
        let mut executor = ir_exec::Options::default();
        executor.exact = options.job.is_exact();
        let verdict = ir_exec::compare(&runnable(&originals), &runnable(&results), &executor);
        let is_strict = true;
        Notes::default().record(verdict, is_strict)
    })
}

/// A lone module may have several entry points, which are all compared.
fn in_pipeline_order(inputs: Inputs, options: &Options) -> Result<Vec<Module>> {
    if inputs.contents.len() > 1 {
        let (pipeline, _) = inputs.into_pipeline(Pipeline::new, options)?;
        return Ok(pipeline.into_modules());
    }
    let (mut modules, names) = inputs.into_modules()?;
    let specialized = modules[0].specialize(options);
    specialized.map_err(|error| names.blame_stage(0, error.into()))?;
    Ok(modules)
}
