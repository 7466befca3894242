//! `vkjudge time`: the CPU time that the driver spends creating modules and pipelines.

use crate::batch::Finding;
use crate::cases::Case;
use crate::gpu::device::{Gpu, Robustness};
use crate::setup::Setup;
use crate::verdict::{Failure, Verdict};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::time::Duration;

/// Mesa compiles on the calling thread. The process's clock would not do: while a CPU limit is set,
/// Linux advances it only once a tick.
const CLOCK: libc::clockid_t = libc::CLOCK_THREAD_CPUTIME_ID;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[group(skip)]
pub(crate) struct Options {
    /// Compile each pipeline N times and keep the best
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Timing {
    a_ms: f64,
    b_ms: Option<f64>,
}

/// Reads one of the system's CPU-time clocks.
pub(crate) fn cpu_time(clock: libc::clockid_t) -> Duration {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is a valid place to write.
    unsafe { libc::clock_gettime(clock, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

pub(crate) fn measure(case: &Case, options: &Options) -> Result<Result<Timing, Failure>> {
    let gpu = Gpu::open(Robustness::Off)?;
    Ok(Setup::new(&gpu, case).and_then(|setup| {
        let compiler = setup.compiler();
        let (a_ms, b_ms) = setup.measure(|shaders| {
            let mut best = Duration::MAX;
            for _ in 0..options.runs {
                let start = cpu_time(CLOCK);
                let _pipeline = compiler.compile(shaders, 0)?;
                best = best.min(cpu_time(CLOCK) - start);
            }
            Ok(best.as_secs_f64() * 1e3)
        })?;
        Ok(Timing { a_ms, b_ms })
    }))
}

impl Finding for Timing {
    const VERDICT: Verdict = Verdict::Measured;
    type Totals = Self;

    fn totals(timings: &[&Self]) -> Self {
        Self {
            a_ms: timings.iter().fold(0.0, |sum, timing| sum + timing.a_ms),
            b_ms: timings
                .iter()
                .filter_map(|timing| timing.b_ms)
                .reduce(|sum, ms| sum + ms),
        }
    }
}

impl Display for Timing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.3} ms", self.a_ms)?;
        match self.b_ms {
            Some(b_ms) => {
                write!(
                    formatter,
                    " -> {b_ms:.3} ms ({:+.1}%)",
                    (b_ms / self.a_ms - 1.0) * 100.0
                )
            }
            None => Ok(()),
        }
    }
}
