//! What a batch shows: its progress, each job's messages in order, and the totals.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::IsTerminal;
use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use super::outcome::{Outcome, Totals};
use crate::command::console::{self, AlreadyReported};
use crate::command::output::LostStamps;

/// A batch so far. It displays as the line of totals.
pub(super) struct Summary {
    noun: &'static str,
    bar: ProgressBar,
    started: Instant,
    /// Results that wait for an earlier job to end, by the job's index.
    waiting: BTreeMap<usize, Result<Outcome>>,
    /// How many jobs have been shown, which is also the index of the next.
    shown: usize,
    failed: usize,
    totals: Totals,
    /// These are judged at the end: one job may replace a linked stage, and a later one its partner.
    lost_stamps: LostStamps,
}

impl Summary {
    /// `count_jobs` is called only if there is a terminal to show a progress bar on.
    pub(super) fn new(noun: &'static str, count_jobs: impl FnOnce() -> usize) -> Self {
        Self {
            noun,
            bar: progress_bar(count_jobs),
            started: Instant::now(),
            waiting: BTreeMap::new(),
            shown: 0,
            failed: 0,
            totals: Totals::default(),
            lost_stamps: LostStamps::default(),
        }
    }

    /// Takes a job's result, and shows all that no longer wait for an earlier one. It fails only if
    /// standard output does.
    pub(super) fn add(&mut self, index: usize, result: Result<Outcome>) -> Result<()> {
        self.bar.inc(1);
        self.waiting.insert(index, result);
        while let Some(result) = self.waiting.remove(&self.shown) {
            self.shown += 1;
            match result {
                Ok(outcome) => {
                    self.totals += outcome.totals;
                    if !outcome.is_silent() {
                        self.bar.suspend(|| outcome.show())?;
                    }
                    self.lost_stamps.merge(outcome.lost_stamps);
                }
                Err(error) => {
                    self.failed += 1;
                    self.bar.suspend(|| console::error(&error));
                }
            }
        }
        Ok(())
    }

    /// Shows the totals, and fails if any job did.
    pub(super) fn finish(self) -> Result<()> {
        debug_assert!(self.waiting.is_empty(), "every job has been shown");
        self.bar.finish_and_clear();
        self.lost_stamps.warn_of_stranded();
        console::note(&self);
        if self.failed > 0 {
            return Err(AlreadyReported.into());
        }
        Ok(())
    }
}

fn progress_bar(count_jobs: impl FnOnce() -> usize) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is well formed");
    ProgressBar::new(count_jobs() as u64).with_style(style)
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals {
            bytes,
            slots,
            verified,
            not_checked,
        } = self.totals;
        let plural = if self.shown == 1 { "" } else { "s" };
        write!(f, "{} {}{plural}", self.shown, self.noun)?;
        write!(f, ", {} failed", self.failed)?;
        if bytes.before > 0 {
            let before = HumanBytes(bytes.before);
            let after = HumanBytes(bytes.after);
            let percent = (bytes.after as f64 / bytes.before as f64 - 1.0) * 100.0;
            write!(f, ", {before} -> {after} ({percent:+.1}%)")?;
        }
        if slots.before > 0 {
            write!(f, ", {} -> {} slots", slots.before, slots.after)?;
        }
        write!(f, ", {:.2} s", self.started.elapsed().as_secs_f64())?;
        if verified + not_checked > 0 {
            write!(f, ", verified {verified}, not checked {not_checked}")?;
        }
        Ok(())
    }
}
