//! What a road did to the originals, beside what it did to the outputs.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use super::outcome::{Outcome, Progress};
use super::{Rewrite, Road};

/// How many trips passed each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The translator took it.
    pub translated: usize,
    /// The translation compiled.
    pub compiled: usize,
    /// It passed every step that the road has.
    pub passed: usize,
    /// It compiled, and then could not be compared.
    pub not_checked: usize,
}

/// An output that did not get as far as its original.
#[derive(Clone, Debug)]
pub struct Regression {
    /// The road on which it failed.
    pub road: Road,
    /// The files.
    pub rewrite: Rewrite,
    /// Where the output stopped.
    pub outcome: Outcome,
}

/// The result of one road.
#[derive(Clone, Debug)]
pub struct Tally {
    /// The road.
    pub road: Road,
    /// How the originals did.
    pub before: Counts,
    /// How the outputs did.
    pub after: Counts,
    /// How many outputs got further than their originals.
    pub better: usize,
    /// The outputs that got less far.
    pub worse: Vec<Regression>,
    /// How many trips were given up because a tool ran out of time.
    pub timed_out: usize,
}

impl Counts {
    fn add(&mut self, outcome: &Outcome) {
        let progress = outcome.progress();
        self.translated += usize::from(progress >= Progress::Translated);
        self.compiled += usize::from(progress >= Progress::Compiled);
        self.passed += usize::from(progress == Progress::Everything);
        self.not_checked += usize::from(matches!(outcome, Outcome::NotChecked(_)));
    }
}

impl Tally {
    pub(super) fn new(road: Road) -> Self {
        let none = Counts::default();
        Self {
            road,
            before: none,
            after: none,
            better: 0,
            worse: Vec::new(),
            timed_out: 0,
        }
    }

    pub(super) fn add(&mut self, rewrite: &Rewrite, before: &Outcome, after: &Outcome) {
        self.before.add(before);
        self.after.add(after);
        self.timed_out += usize::from(before.timed_out()) + usize::from(after.timed_out());
        match after.progress().cmp(&before.progress()) {
            Ordering::Greater => self.better += 1,
            Ordering::Equal => {}
            Ordering::Less => self.worse.push(Regression {
                road: self.road,
                rewrite: rewrite.clone(),
                outcome: after.clone(),
            }),
        }
    }
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.road, self.rewrite.name, self.outcome)
    }
}

/// A row for each road, with the counts as `original -> output`. A dash is a step that the road lacks.
pub fn table(tallies: &[Tally]) -> String {
    let heads = ["translated", "compiled", "passed all", "not checked"];
    let heads = heads.map(|head| format!("{head:>15}")).concat();
    let mut text = format!("{:8}{heads}{:>8}{:>8}\n", "road", "better", "worse");
    for tally in tallies {
        let cell = |applies: bool, count: fn(Counts) -> usize| {
            let change = format!("{} -> {}", count(tally.before), count(tally.after));
            format!("{:>15}", if applies { &change } else { "-" })
        };
        let road = tally.road;
        let cells = [
            cell(true, |counts| counts.translated),
            cell(road.compiles(), |counts| counts.compiled),
            cell(road.compiles(), |counts| counts.passed),
            cell(road.compares(), |counts| counts.not_checked),
        ];
        _ = write!(
            text,
            "{road:8}{}{:8}{:8}",
            cells.concat(),
            tally.better,
            tally.worse.len()
        );
        if tally.timed_out > 0 {
            _ = write!(text, "  ({} timed out)", tally.timed_out);
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_worse(before: &Outcome, after: &Outcome) -> bool {
        let rewrite = Rewrite {
            name: "a".to_owned(),
            original: Vec::new(),
            output: Vec::new(),
        };
        let mut tally = Tally::new(Road::Glsl);
        tally.add(&rewrite, before, after);
        !tally.worse.is_empty()
    }

    #[test]
    fn a_road_counts_as_far_as_the_original_gets() {
        let refused = Outcome::Refused(String::new());
        let not_compiled = Outcome::NotCompiled(String::new());
        let differs = Outcome::of_verdict("differs: colour\nseed: 1");
        assert!(is_worse(&not_compiled, &refused));
        assert!(is_worse(&differs, &not_compiled));
        assert!(is_worse(&Outcome::Passed, &differs));
        assert!(!is_worse(&differs, &differs));
        assert!(!is_worse(&refused, &differs));
    }

    #[test]
    fn a_comparison_that_was_not_made_is_no_pass() {
        assert_eq!(
            Outcome::of_verdict("same: 3 values compared"),
            Outcome::Passed
        );
        for verdict in [
            "not checked: the step limit",
            "vacuous a.spv",
            "error: no file",
            "",
        ] {
            assert!(
                is_worse(&Outcome::Passed, &Outcome::of_verdict(verdict)),
                "{verdict}"
            );
        }
    }
}
