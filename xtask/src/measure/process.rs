//! What a process costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use wait4::Wait4;

/// The cost of one process, or of several run one after another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// User and system time.
    pub(crate) cpu_seconds: f64,
    /// Time by the clock.
    pub(crate) wall_seconds: f64,
    /// The most resident memory. On Linux this is never less than the parent's when it started the child.
    pub(crate) peak_bytes: u64,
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
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            wall_seconds: started.elapsed().as_secs_f64(),
            peak_bytes: used.rusage.maxrss,
            failures: usize::from(!used.status.success()),
        })
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.cpu_seconds += other.cpu_seconds;
        self.wall_seconds += other.wall_seconds;
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
        self.failures += other.failures;
    }
}
