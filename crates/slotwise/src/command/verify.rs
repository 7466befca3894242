//! `--verify`: running the result beside the original.

use std::fmt::Display;

use anyhow::{Context, Result, bail};
use slotwise::ir_builder::Observer;
use slotwise::ir_core::{Shader, Stage, text};
use slotwise::ir_exec::{self, Verdict, Verifier};
use slotwise::{Module, Options, Pipeline};

use super::batch::Outcome;
use super::console::MultiLine;
use super::escape;
use super::flags::VerifyFlags;
use super::input::Source;

/// The verification of one job, from before its first pass to its result.
#[derive(Debug)]
pub(crate) struct Verification {
    verifier: Verifier,
    /// How to execute, which a backend may need to adjust.
    pub(crate) options: ir_exec::Options,
    /// Whether a result that cannot be checked is an error.
    strict: bool,
    /// What an option does that is meant to change the result, if any does.
    pub(crate) intended_difference: Option<&'static str>,
}

impl Verification {
    pub(crate) fn new<'s>(
        originals: impl IntoIterator<Item = &'s Shader>,
        exact: bool,
        strict: bool,
    ) -> Self {
        let mut options = ir_exec::Options::default();
        options.exact = exact;
        Self {
            verifier: Verifier::new(originals),
            options,
            strict,
            intended_difference: None,
        }
    }

    /// What to show each pass to.
    pub(crate) fn observer(&mut self) -> &mut dyn Observer {
        &mut self.verifier
    }

    /// Like [`Verification::finish`], but reads the result back from the files that are about to
    /// be written, so that the writer is checked too.
    pub(crate) fn finish_with_files(
        self,
        job_name: impl Display,
        files: &[impl AsRef<[u8]>],
        outcome: &mut Outcome,
    ) -> Result<()> {
        let modules = read_back(files)?;
        let result = ir_exec::Pipeline::new(modules.iter().map(Module::shader));
        self.finish(job_name, &result, outcome)
    }

    /// Compares `result` with the originals, and records the verdict.
    pub(crate) fn finish(
        self,
        job_name: impl Display,
        result: &ir_exec::Pipeline<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let mut verdict = self.verifier.verdict(result, &self.options);
        if let (Verdict::Differs(_), Some(change)) = (&verdict, self.intended_difference) {
            let why = format!("a flag {change}, so the result differs; verify without that flag");
            verdict = Verdict::NotChecked(why);
        }
        record_verdict(verdict, self.strict, job_name, outcome)
    }
}

fn read_back(files: &[impl AsRef<[u8]>]) -> Result<Vec<Module>> {
    let modules = files.iter().map(|file| Module::from_bytes(file.as_ref()));
    let modules: Result<_, _> = modules.collect();
    modules.context("verification failed: the result cannot be read back")
}

/// Verifies each pipeline that can be made of stages that were linked as [`Pipeline::shared`].
/// `results` are their files, in pipeline order.
pub(crate) fn verify_pairings(
    flags: &VerifyFlags,
    options: &Options,
    originals: &Pipeline,
    sources: &[Source],
    results: &[impl AsRef<[u8]>],
    outcome: &mut Outcome,
) -> Result<()> {
    let results = read_back(results)?;
    // With no fragment shader, the executor would take the varyings for outputs of the pipeline.
    let idle_fragment =
        text::parse("shader fragment\nfn @main() {\n}", &[]).expect("it is valid IR");
    for pairing in originals.pairings() {
        let mut before = Vec::new();
        let mut after = Vec::new();
        let mut names = Vec::new();
        for index in pairing {
            before.push(originals.modules()[index].shader());
            after.push(results[index].shader());
            names.push(sources[index].to_string());
        }
        let last_stage = before.last().and_then(|shader| shader.stage());
        if last_stage.is_some_and(|stage| stage.can_precede(Stage::Fragment)) {
            before.push(&idle_fragment);
            after.push(&idle_fragment);
        }
        let name = names.join(", ");
        if let Some(verification) = flags.start(before, options) {
            let finished = verification.finish(&name, &ir_exec::Pipeline::new(after), outcome);
            finished.context(name)?;
        }
    }
    Ok(())
}

/// Counts a verdict in `outcome`. A difference is an error. What could not be checked is a warning,
/// or an error if `strict`.
pub(crate) fn record_verdict(
    verdict: Verdict,
    strict: bool,
    job_name: impl Display,
    outcome: &mut Outcome,
) -> Result<()> {
    let verdict = escape::verdict(verdict);
    match verdict {
        Verdict::Same { .. } => outcome.totals.verified += 1,
        Verdict::Differs(difference) => {
            bail!(MultiLine(format!("verification failed: {difference}")))
        }
        Verdict::NotChecked(_) if strict => bail!("{verdict}"),
        Verdict::NotChecked(_) => {
            outcome.totals.not_checked += 1;
            outcome.warnings.push(format!("{job_name}: {verdict}"));
        }
    }
    Ok(())
}
