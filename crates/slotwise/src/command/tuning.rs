//! The flags that `opt`, `link` and `compile` share.

use std::fmt::Display;

use anyhow::Result;
use ir_core::Shader;
use ir_exec::Verdict;
use slotwise::Options;

use super::batch::Outcome;
use super::verify::{self, Check};

/// What the optimiser may assume.
#[derive(Debug, clap::Args)]
pub(crate) struct Tuning {
    /// Keep every bit of every floating-point result
    #[arg(long)]
    exact: bool,
    /// Give a specialisation constant its value; the others stay symbolic
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = assignment)]
    spec: Vec<(String, String)>,
    /// Run the result beside the original, and fail, naming the pass, if they differ
    #[arg(long)]
    verify: bool,
    /// With --verify, also fail if the result could not be checked
    #[arg(long, requires = "verify")]
    strict: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (constant, value) = text
        .split_once('=')
        .ok_or("expected ID=VALUE or NAME=VALUE")?;
    Ok((constant.trim().to_owned(), value.trim().to_owned()))
}

impl Tuning {
    pub(crate) fn specializes(&self) -> bool {
        !self.spec.is_empty()
    }

    pub(crate) fn verifies(&self) -> bool {
        self.verify
    }

    /// The check of a job whose stages are now as given.
    pub(crate) fn check<'s>(&self, stages: impl IntoIterator<Item = &'s Shader>) -> Check {
        Check::new(
            self.verify.then(|| ir_exec::Verifier::new(stages)),
            self.exact,
            self.strict,
        )
    }

    /// Accounts for a result that cannot be run at all, if it was to be verified.
    pub(crate) fn skip_check(
        &self,
        name: impl Display,
        why: &str,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if !self.verify {
            return Ok(());
        }
        verify::record(
            Verdict::NotChecked(why.to_owned()),
            self.strict,
            name,
            outcome,
        )
    }

    pub(crate) fn options(&self) -> Options {
        let options = Options::default().exact(self.exact);
        self.spec.iter().fold(options, |options, (id, value)| {
            options.specialize(id, value)
        })
    }
}
