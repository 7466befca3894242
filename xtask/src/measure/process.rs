//! What a process costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use wait4::Wait4;

/// The cost of one process, or of several run one after another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// User and system time, in seconds.
    pub(crate) cpu: f64,
    /// Time by the clock, in seconds.
    pub(crate) wall: f64,
    /// The most resident memory, in bytes. Linux counts that of the parent at the start too.
    pub(crate) peak: u64,
    /// How many did not exit with 0.
    pub(crate) failures: usize,
}

impl Cost {
    pub(crate) fn of(command: &mut Command) -> Result<Self> {
        let started = Instant::now();
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let used = child
            .with_context(|| command.get_program().display().to_string())?
            .wait4()?;
        Ok(Self {
            cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            wall: started.elapsed().as_secs_f64(),
            peak: used.rusage.maxrss,
            failures: usize::from(!used.status.success()),
        })
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.cpu += other.cpu;
        self.wall += other.wall;
        self.peak = self.peak.max(other.peak);
        self.failures += other.failures;
    }
}
