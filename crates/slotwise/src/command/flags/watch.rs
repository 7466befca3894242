//! Printing, timing, tracing and validating each pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use slotwise::ir_builder::{Observer, Progress};
use slotwise::ir_core::Shader;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::command::console;
use crate::command::verify::Verification;

const HELP_HEADING: &str = "Watching passes";

/// What `--print-after` takes for every pass.
const ALL_PASSES: &str = "all";

/// `--trace`, which holds for the whole process.
#[derive(Debug, clap::Args)]
pub(crate) struct TraceFlag {
    /// Log each pass and its time to standard error
    #[arg(long, global = true, overrides_with = "trace", help_heading = HELP_HEADING)]
    trace: bool,
}

impl TraceFlag {
    pub(crate) fn start(&self) {
        if self.trace {
            tracing_subscriber::fmt()
                .with_max_level(tracing::Level::DEBUG)
                .with_span_events(FmtSpan::CLOSE)
                .with_timer(tracing_subscriber::fmt::time::uptime())
                .with_writer(std::io::stderr)
                .init();
        }
    }
}

/// The flags that look at each pass. What they show goes to standard error.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = HELP_HEADING)]
pub(crate) struct WatchFlags {
    /// Print the IR after each run of these passes, or of `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// `spirv-opt`'s name for `--print-after all`.
    #[arg(long, hide = true)]
    print_all: bool,
    /// Print the IR after each pass that changes it
    #[arg(long)]
    print_changed: bool,
    /// End with the time that each pass took
    #[arg(long, alias = "time-report")]
    time_passes: bool,
    /// Validate the IR after each pass
    #[arg(long)]
    validate_after_all: bool,
    /// What each pass has done so far, in all jobs and on all threads.
    #[arg(skip)]
    statistics: Mutex<BTreeMap<&'static str, PassStatistics>>,
}

#[derive(Debug, Default)]
struct PassStatistics {
    runs: u64,
    /// The runs that changed the shader.
    changed: u64,
    time: Duration,
}

impl WatchFlags {
    /// Does one job under an observer that obeys the flags, and that shows each pass to
    /// `verification`, so that it can name the one at fault.
    pub(crate) fn observe<T>(
        &self,
        verification: Option<&mut Verification>,
        job: impl FnOnce(&mut dyn Observer) -> Result<T>,
    ) -> Result<T> {
        if !self.is_any_given() {
            return match verification {
                Some(verification) => job(verification.observer()),
                None => job(&mut ()),
            };
        }
        let mut watcher = Watcher {
            flags: self,
            verification,
            start_times: Vec::new(),
            first_invalid: None,
        };
        let result = job(&mut watcher);
        match watcher.first_invalid {
            Some(error) => Err(error),
            None => result,
        }
    }

    /// Shows what all the jobs added up to.
    pub(crate) fn finish(&self) {
        self.warn_of_unknown_passes();
        if self.time_passes {
            self.show_times();
        }
    }

    fn is_any_given(&self) -> bool {
        !self.print_after.is_empty()
            || self.print_all
            || self.print_changed
            || self.time_passes
            || self.validate_after_all
    }

    fn prints_after(&self, pass: &str, progress: Progress) -> bool {
        let names_it = |name: &String| name == pass || name == ALL_PASSES;
        self.print_all
            || self.print_after.iter().any(names_it)
            || (self.print_changed && progress.changed())
    }

    fn statistics(&self) -> MutexGuard<'_, BTreeMap<&'static str, PassStatistics>> {
        self.statistics.lock().expect("counting does not panic")
    }

    fn count_run(&self, pass: &'static str, progress: Progress, time: Duration) {
        let mut statistics = self.statistics();
        let of_pass = statistics.entry(pass).or_default();
        of_pass.runs += 1;
        of_pass.changed += u64::from(progress.changed());
        of_pass.time += time;
    }

    fn warn_of_unknown_passes(&self) {
        let ran: Vec<&str> = self.statistics().keys().copied().collect();
        if ran.is_empty() {
            return;
        }
        for name in &self.print_after {
            if name != ALL_PASSES && !ran.contains(&name.as_str()) {
                let ran = ran.join(", ");
                console::warning(format!("no pass `{name}` ran; those that did are {ran}"));
            }
        }
    }

    fn show_times(&self) {
        let statistics = self.statistics();
        let mut rows: Vec<_> = statistics.iter().collect();
        rows.sort_by_key(|(_, of_pass)| Reverse(of_pass.time));
        console::note(format!("{:>10} {:>8} {:>8}  pass", "ms", "runs", "changed"));
        for (pass, of_pass) in rows {
            let milliseconds = of_pass.time.as_secs_f64() * 1e3;
            let PassStatistics { runs, changed, .. } = of_pass;
            console::note(format!("{milliseconds:10.3} {runs:8} {changed:8}  {pass}"));
        }
    }
}

/// The observer of one job.
struct Watcher<'a> {
    flags: &'a WatchFlags,
    verification: Option<&'a mut Verification>,
    /// When each pass that is running began. Passes nest, and the innermost is last.
    start_times: Vec<Instant>,
    /// The first thing that `--validate-after-all` found.
    first_invalid: Option<anyhow::Error>,
}

impl Observer for Watcher<'_> {
    fn before_pass(&mut self, _: &'static str, _: &Shader) {
        self.start_times.push(Instant::now());
    }

    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        // A backend from elsewhere may report a pass's end without its start.
        let time = self.start_times.pop().map(|start| start.elapsed());
        self.flags
            .count_run(pass, progress, time.unwrap_or_default());

        if self.flags.prints_after(pass, progress) {
            console::note(format_args!("; after {pass}\n{shader}"));
        }
        if self.flags.validate_after_all
            && self.first_invalid.is_none()
            && let Err(error) = shader.validate()
        {
            self.first_invalid = Some(anyhow!("`{pass}` left invalid IR: {error}"));
        }
        if let Some(verification) = &mut self.verification {
            verification.observer().after_pass(pass, shader, progress);
        }
    }
}
