//! The result of one job.

use anyhow::Result;

use crate::command::console;
use crate::command::output::{Folders, LostStamps, Outputs};

/// What one job has to write and to say. A batch shows these in the order of its jobs, on any number of threads.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The files to write, before anything is shown.
    pub(crate) outputs: Outputs,
    /// What writing them did to linked stages.
    pub(crate) lost: LostStamps,
    /// For standard output.
    pub(crate) text: String,
    /// Each names its file.
    pub(crate) warnings: Vec<String>,
    /// Figures to add up for the batch's last line.
    pub(crate) totals: Totals,
}

/// What a batch adds up. A figure that stays at zero is not shown.
#[derive(Debug, Default)]
pub(crate) struct Totals {
    /// Bytes of SPIR-V, before and after.
    pub(crate) bytes: [u64; 2],
    /// Varying slots, before and after.
    pub(crate) slots: [u64; 2],
    /// Jobs that `--verify` ran and found alike.
    pub(crate) verified: u64,
    /// Jobs that `--verify` could not run.
    pub(crate) not_checked: u64,
}

impl Outcome {
    /// Writes the files, and shows the warnings and the result.
    pub(crate) fn finish(self) -> Result<()> {
        let written = self.write(&mut Folders::default())?;
        written.lost.stranded().iter().for_each(console::warning);
        written.show()
    }

    pub(super) fn write(mut self, folders: &mut Folders) -> Result<Self> {
        self.lost = std::mem::take(&mut self.outputs).write(folders)?;
        Ok(self)
    }

    pub(super) fn show(&self) -> Result<()> {
        self.warnings.iter().for_each(console::warning);
        if self.text.is_empty() {
            Ok(())
        } else {
            console::print(&self.text)
        }
    }
}

impl Totals {
    pub(super) fn add(&mut self, other: &Self) {
        for side in 0..2 {
            self.bytes[side] += other.bytes[side];
            self.slots[side] += other.slots[side];
        }
        self.verified += other.verified;
        self.not_checked += other.not_checked;
    }
}
