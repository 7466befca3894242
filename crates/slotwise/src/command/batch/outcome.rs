//! The result of one job.

use std::ops::AddAssign;

use anyhow::Result;

use crate::command::console;
use crate::command::output::{LostStamps, Outputs};

/// What one job has to write and to say. A job prints nothing itself, so that a batch can show
/// these in the order of its jobs, on any number of threads.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The files to write, before anything is shown.
    pub(crate) outputs: Outputs,
    /// What writing them did to linked stages.
    pub(super) lost_stamps: LostStamps,
    /// For standard output.
    pub(crate) text: String,
    /// Each names its file.
    pub(crate) warnings: Vec<String>,
    /// Figures to add up for the batch's last line.
    pub(crate) totals: Totals,
}

impl Outcome {
    pub(crate) fn with_warnings(warnings: Vec<String>) -> Self {
        Self {
            warnings,
            ..Self::default()
        }
    }

    /// Ends a run that has only this job: writes the files, and shows the warnings and the result.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.write_files()?;
        self.lost_stamps.warn_of_stranded();
        self.show()
    }

    pub(super) fn write_files(&mut self) -> Result<()> {
        self.lost_stamps = std::mem::take(&mut self.outputs).write()?;
        Ok(())
    }

    pub(super) fn is_silent(&self) -> bool {
        self.text.is_empty() && self.warnings.is_empty()
    }

    pub(super) fn show(&self) -> Result<()> {
        self.warnings.iter().for_each(console::warning);
        console::print(&self.text)
    }
}

/// What a batch adds up. A figure that stays at zero is not shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    /// The size of the modules.
    pub(crate) bytes: BeforeAfter,
    /// The slots that varyings take.
    pub(crate) slots: BeforeAfter,
    /// Jobs that `--verify` ran and found alike.
    pub(crate) verified: u64,
    /// Jobs that `--verify` could not run.
    pub(crate) not_checked: u64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.slots += other.slots;
        self.verified += other.verified;
        self.not_checked += other.not_checked;
    }
}

/// A figure for a job's inputs, and for its results.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BeforeAfter {
    pub(crate) before: u64,
    pub(crate) after: u64,
}

impl AddAssign for BeforeAfter {
    fn add_assign(&mut self, other: Self) {
        self.before += other.before;
        self.after += other.after;
    }
}

impl From<slotwise::linker::Change> for BeforeAfter {
    fn from(change: slotwise::linker::Change) -> Self {
        Self {
            before: change.before as u64,
            after: change.after as u64,
        }
    }
}
