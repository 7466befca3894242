//! Runs many jobs on many threads, going on past those that fail.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::IsTerminal;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::console::{self, Reported};

/// What one job has to say. A batch shows these in the order of its jobs, on any number of threads.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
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
    /// Shows the warnings and the result.
    pub(crate) fn show(&self) -> Result<()> {
        self.warnings.iter().for_each(console::warning);
        if self.text.is_empty() { Ok(()) } else { console::print(&self.text) }
    }
}

/// How a batch is run.
#[derive(Debug, clap::Args)]
pub(crate) struct Batch {
    /// Threads for a batch [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

impl Batch {
    /// Does `work` for each of `jobs()`, which are made as they are needed, and ends with a line of
    /// totals. `noun` says what a job is, and `name` which one, if it panics.
    pub(crate) fn run<Job: Send, Jobs: Iterator<Item = Result<Job>> + Send>(
        &self,
        noun: &'static str,
        jobs: impl Fn() -> Jobs,
        name: impl Fn(&Job) -> String + Sync,
        work: impl Fn(&Job) -> Result<Outcome> + Sync,
    ) -> Result<()> {
        let report = Mutex::new(Report::new(noun, progress_bar(|| jobs().count())));
        let one = |(index, job): (usize, Result<Job>)| {
            let result = job.and_then(|job| {
                catch_unwind(AssertUnwindSafe(|| work(&job))).unwrap_or_else(|_| {
                    Err(anyhow!("{}: slotwise has a bug here; please report it", name(&job)))
                })
            });
            report.lock().expect("reporting does not panic").add(index, result)
        };
        let mut jobs = jobs().enumerate();
        match self.jobs.map_or(0, NonZero::get) {
            1 => jobs.try_for_each(one)?,
            threads => {
                super::interrupt::before_threads().context("cannot start threads")?;
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                pool.context("cannot start threads")?
                    .install(|| jobs.par_bridge().try_for_each(one))?
            }
        }
        let report = report.into_inner().expect("reporting does not panic");
        report.bar.finish_and_clear();
        console::note(&report);
        if report.failed == 0 { Ok(()) } else { Err(Reported.into()) }
    }
}

fn progress_bar(count: impl FnOnce() -> usize) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(count() as u64).with_style(style.expect("the template is well formed"))
}

struct Report {
    noun: &'static str,
    bar: ProgressBar,
    started: Instant,
    /// Results that wait for an earlier job to end.
    waiting: BTreeMap<usize, Result<Outcome>>,
    shown: usize,
    failed: usize,
    totals: Totals,
}

impl Report {
    fn new(noun: &'static str, bar: ProgressBar) -> Self {
        let (waiting, totals) = Default::default();
        Self { noun, bar, started: Instant::now(), waiting, shown: 0, failed: 0, totals }
    }

    fn add(&mut self, index: usize, result: Result<Outcome>) -> Result<()> {
        self.bar.inc(1);
        self.waiting.insert(index, result);
        while let Some(result) = self.waiting.remove(&self.shown) {
            self.shown += 1;
            match result {
                Ok(outcome) => {
                    self.totals.add(&outcome.totals);
                    if !(outcome.text.is_empty() && outcome.warnings.is_empty()) {
                        self.bar.suspend(|| outcome.show())?;
                    }
                }
                Err(error) => {
                    self.failed += 1;
                    self.bar.suspend(|| console::error(&error));
                }
            }
        }
        Ok(())
    }
}

impl Totals {
    fn add(&mut self, other: &Self) {
        for side in 0..2 {
            self.bytes[side] += other.bytes[side];
            self.slots[side] += other.slots[side];
        }
        self.verified += other.verified;
        self.not_checked += other.not_checked;
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals { bytes, slots, verified, not_checked } = self.totals;
        let plural = if self.shown == 1 { "" } else { "s" };
        write!(f, "{} {}{plural}, {} failed", self.shown, self.noun, self.failed)?;
        if bytes[0] > 0 {
            let change = (bytes[1] as f64 / bytes[0] as f64 - 1.0) * 100.0;
            write!(f, ", {} -> {} ({change:+.1}%)", HumanBytes(bytes[0]), HumanBytes(bytes[1]))?;
        }
        if slots[0] > 0 {
            write!(f, ", {} -> {} slots", slots[0], slots[1])?;
        }
        write!(f, ", {:.2} s", self.started.elapsed().as_secs_f64())?;
        if verified + not_checked > 0 {
            write!(f, ", verified {verified}, not checked {not_checked}")?;
        }
        Ok(())
    }
}
