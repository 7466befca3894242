//! `cargo xtask bench`: time and memory, each beside its peer in the same run.

mod files;
mod manifest;
mod pipelines;
mod specialization;
mod table;

use std::cell::Cell;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::measure::process::Cost;
use crate::workspace;

/// Time slotwise on every .spv file under a folder, beside spirv-opt -O and Mesa's NIR
#[derive(Debug, clap::Args)]
pub(crate) struct Bench {
    folder: PathBuf,
    /// Also time linking and compiling the pipelines of this list
    #[arg(long, value_name = "LIST")]
    pipelines: Option<PathBuf>,
    /// Time each of slotwise's batches this often, and take the median
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
}

impl Bench {
    pub(crate) fn run(&self, slotwise: &Path) -> Result<()> {
        let files = workspace::files(&self.folder, "spv")?;
        let timer = Timer::new(slotwise, self.runs)?;
        files::report(&timer, &self.folder, &files)?;
        if let Some(list) = &self.pipelines {
            pipelines::report(&timer, list)?;
        }
        manifest::report(&timer)?;
        specialization::report(&timer, &files)
    }
}

/// Runs slotwise under the same conditions for every measurement.
struct Timer {
    slotwise: PathBuf,
    runs: usize,
    scratch: TempDir,
    outputs_so_far: Cell<usize>,
}

impl Timer {
    fn new(built: &Path, runs: NonZero<usize>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        // Linux is slower to map a file that a linker has just written than a copy of it. The peer
        // is an installed copy, so slotwise is timed as one too.
        let slotwise = scratch
            .path()
            .join(built.file_name().context("the command has no name")?);
        std::fs::copy(built, &slotwise)?;
        Ok(Self {
            slotwise,
            runs: runs.get(),
            scratch,
            outputs_so_far: Cell::new(0),
        })
    }

    fn slotwise(&self) -> Command {
        Command::new(&self.slotwise)
    }

    /// A path that nothing has written to. Replacing an earlier output would add the time that the
    /// file system takes to free it.
    fn fresh_output(&self) -> PathBuf {
        let number = self.outputs_so_far.get();
        self.outputs_so_far.set(number + 1);
        self.scratch.path().join(number.to_string())
    }

    /// Runs slotwise several times with the arguments that `configure` adds, and gives the cost of
    /// the run with the median CPU time.
    fn median_cost(&self, configure: impl Fn(&mut Command)) -> Result<Cost> {
        let mut costs = Vec::new();
        for _ in 0..self.runs {
            let mut command = self.slotwise();
            configure(&mut command);
            costs.push(Cost::of(&mut command)?);
        }
        costs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        Ok(costs[costs.len() / 2])
    }

    /// The median CPU time of some work in this process.
    fn median_seconds(&self, work: impl FnMut() -> Result<()>) -> Result<f64> {
        Ok(sorted_seconds(self.runs, work)?[self.runs / 2])
    }
}

/// The CPU time of each of several runs of some work in this process, shortest first.
fn sorted_seconds(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let mut seconds = Vec::new();
    for _ in 0..runs {
        let started = cpu_time::ThreadTime::now();
        work()?;
        seconds.push(started.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds)
}
