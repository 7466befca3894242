//! `--verify`: running the result beside the original.

use std::fmt::Display;

use anyhow::{Context, Result, bail};
use ir_builder::{Observer, Progress};
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict, Verifier};
use slotwise::Module;

use super::batch::Outcome;
use super::console::Lines;
use super::escape;

/// The check of one job. Without `--verify` it does nothing.
#[derive(Debug)]
pub(crate) struct Check {
    verifier: Option<Verifier>,
    /// How to execute, which a target may need to adjust.
    pub(crate) options: ir_exec::Options,
    /// Whether what cannot be run is an error.
    strict: bool,
}

impl Check {
    pub(super) fn new(verifier: Option<Verifier>, exact: bool, strict: bool) -> Self {
        let mut options = ir_exec::Options::default();
        options.exact = exact;
        Self {
            verifier,
            options,
            strict,
        }
    }

    /// An observer that shows each pass to this check, and to `other`.
    pub(crate) fn beside<'a>(&'a mut self, other: &'a mut dyn Observer) -> impl Observer + 'a {
        Both {
            verifier: self.verifier.as_mut(),
            other,
        }
    }

    /// Compares the files that are about to be written with the original, so that the writer is
    /// checked too.
    pub(crate) fn finish_files<'b>(
        self,
        name: impl Display,
        files: impl IntoIterator<Item = &'b [u8]>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if self.verifier.is_none() {
            return Ok(());
        }
        let modules: Result<Vec<_>, _> = files.into_iter().map(Module::from_bytes).collect();
        let modules = modules.context("verification failed: the result cannot be read back")?;
        self.finish(
            name,
            &Pipeline::new(modules.iter().map(Module::shader)),
            outcome,
        )
    }

    /// Compares `result` with the original. A difference is an error, and what could not be run is a
    /// warning that starts with `name`, unless the check is strict.
    pub(crate) fn finish(
        self,
        name: impl Display,
        result: &Pipeline<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        match self.verifier {
            Some(verifier) => record(
                verifier.verdict(result, &self.options),
                self.strict,
                name,
                outcome,
            ),
            None => Ok(()),
        }
    }
}

/// Counts a verdict in `outcome`, or fails for it.
pub(super) fn record(
    verdict: Verdict,
    strict: bool,
    name: impl Display,
    outcome: &mut Outcome,
) -> Result<()> {
    match escape::verdict(verdict) {
        Verdict::Same { .. } => outcome.totals.verified += 1,
        Verdict::Differs(difference) => bail!(Lines(format!("verification failed: {difference}"))),
        verdict if strict => bail!("{verdict}"),
        verdict => {
            outcome.totals.not_checked += 1;
            outcome.warnings.push(format!("{name}: {verdict}"));
        }
    }
    Ok(())
}

struct Both<'a> {
    verifier: Option<&'a mut Verifier>,
    other: &'a mut dyn Observer,
}

impl Observer for Both<'_> {
    fn before_pass(&mut self, pass: &'static str, shader: &Shader) {
        self.other.before_pass(pass, shader);
    }

    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        self.other.after_pass(pass, shader, progress);
        self.verifier
            .iter_mut()
            .for_each(|verifier| verifier.after_pass(pass, shader, progress));
    }
}
