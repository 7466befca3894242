//! What a batch shows: its progress, each job's messages in order, and the totals.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::IsTerminal;
use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use super::outcome::{Outcome, Totals};
use crate::command::console::{self, Reported};
use crate::command::output::LostStamps;

fn progress_bar(count: impl FnOnce() -> usize) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(count() as u64).with_style(style.expect("the template is well formed"))
}

pub(super) struct Report {
    noun: &'static str,
    bar: ProgressBar,
    started: Instant,
    /// Results that wait for an earlier job to end.
    waiting: BTreeMap<usize, Result<Outcome>>,
    shown: usize,
    failed: usize,
    totals: Totals,
    /// One job may replace a linked stage, and a later one its partner.
    lost: LostStamps,
}

impl Report {
    /// `count` is asked for the number of jobs only on a terminal.
    pub(super) fn new(noun: &'static str, count: impl FnOnce() -> usize) -> Self {
        Self {
            noun,
            bar: progress_bar(count),
            started: Instant::now(),
            waiting: BTreeMap::new(),
            shown: 0,
            failed: 0,
            totals: Totals::default(),
            lost: LostStamps::default(),
        }
    }

    /// Shows the totals, and fails if any job did.
    pub(super) fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        self.lost.stranded().iter().for_each(console::warning);
        console::note(&self);
        if self.failed == 0 {
            Ok(())
        } else {
            Err(Reported.into())
        }
    }

    pub(super) fn add(&mut self, index: usize, result: Result<Outcome>) -> Result<()> {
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
                    self.lost.merge(outcome.lost);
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

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals {
            bytes,
            slots,
            verified,
            not_checked,
        } = self.totals;
        let plural = if self.shown == 1 { "" } else { "s" };
        write!(
            f,
            "{} {}{plural}, {} failed",
            self.shown, self.noun, self.failed
        )?;
        if bytes[0] > 0 {
            let change = (bytes[1] as f64 / bytes[0] as f64 - 1.0) * 100.0;
            write!(
                f,
                ", {} -> {} ({change:+.1}%)",
                HumanBytes(bytes[0]),
                HumanBytes(bytes[1])
            )?;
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
