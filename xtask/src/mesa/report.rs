//! What is printed for one target.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use judges::mesa::{Agreement, StageComparison};

use super::Outcome;
use super::inputs::Input;

pub(super) struct Report<'a> {
    pub(super) title: String,
    pub(super) outcomes: Vec<(&'a Input, Outcome)>,
    /// How many operations and stages to list by the difference in their counts.
    pub(super) longest_list: usize,
}

/// The totals of some stages.
#[derive(Default)]
struct Row {
    agree: usize,
    differ: usize,
    nothing_to_compare: usize,
    places: usize,
    our_operations: u64,
    their_operations: u64,
}

impl Row {
    fn add(&mut self, stage: &StageComparison) {
        match stage.agreement {
            Agreement::Agrees(places) => {
                self.agree += 1;
                self.places += places;
            }
            Agreement::Differs(_) => self.differ += 1,
            Agreement::NothingToCompare => self.nothing_to_compare += 1,
        }
        self.our_operations += stage.our_operations.values().sum::<u64>();
        self.their_operations += stage.their_operations.values().sum::<u64>();
    }

    fn write(&self, f: &mut Formatter<'_>, name: &str) -> fmt::Result {
        let ratio = self.our_operations as f64 / self.their_operations.max(1) as f64;
        writeln!(
            f,
            "  {name:13} {:6} {:6} {:8} {:8} {:10} {:10} {ratio:6.3}",
            self.agree,
            self.differ,
            self.nothing_to_compare,
            self.places,
            self.our_operations,
            self.their_operations
        )
    }
}

impl Report<'_> {
    /// The stages that differ, and the pipelines that are refused or not read. It is a fault too if
    /// the driver compiled nothing, since nothing has then been shown.
    pub(super) fn faults(&self) -> usize {
        let differing = self
            .stages()
            .filter(|(_, stage)| matches!(stage.agreement, Agreement::Differs(_)));
        let failed =
            self.count(|outcome| matches!(outcome, Outcome::Refused(_) | Outcome::Unreadable(_)));
        let is_vacuous =
            self.count(|outcome| matches!(outcome, Outcome::NoVerdict(_))) == self.outcomes.len();
        differing.count() + failed + usize::from(is_vacuous)
    }

    fn count(&self, is_counted: fn(&Outcome) -> bool) -> usize {
        self.outcomes
            .iter()
            .filter(|(_, outcome)| is_counted(outcome))
            .count()
    }

    fn stages(&self) -> impl Iterator<Item = (&Input, &StageComparison)> {
        self.outcomes.iter().flat_map(|(input, outcome)| {
            let stages = match outcome {
                Outcome::Compared(stages) => &stages[..],
                Outcome::NoVerdict(_) | Outcome::Refused(_) | Outcome::Unreadable(_) => &[],
            };
            stages.iter().map(|stage| (*input, stage))
        })
    }

    fn write_findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        for (input, outcome) in &self.outcomes {
            match outcome {
                Outcome::NoVerdict(reason) => *reasons.entry(reason).or_default() += 1,
                Outcome::Refused(error) => writeln!(f, "  refused  {input}: {error}")?,
                Outcome::Unreadable(error) => writeln!(f, "  not read {input}: {error}")?,
                Outcome::Compared(_) => {}
            }
        }
        for (input, stage) in self.stages() {
            if let Agreement::Differs(differences) = &stage.agreement {
                writeln!(f, "  differs  {input}, {}", stage.stage)?;
                for difference in differences {
                    writeln!(f, "             {difference}")?;
                }
            }
        }
        for (reason, count) in reasons {
            writeln!(f, "  left out {count}: {reason}")?;
        }
        Ok(())
    }

    fn write_table(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rows = BTreeMap::new();
        let mut total = Row::default();
        for (_, stage) in self.stages() {
            rows.entry(stage.stage)
                .or_insert_with(Row::default)
                .add(stage);
            total.add(stage);
        }
        writeln!(
            f,
            "  stage          agree differ  nothing   places   slotwise     driver  ratio"
        )?;
        for (stage, row) in rows {
            row.write(f, stage.name())?;
        }
        total.write(f, "all")?;

        let compared = total.agree + total.differ;
        writeln!(
            f,
            "  {} of {compared} stages agree ({:.2}%). Of {} pipelines, slotwise refuses {} and {} are left out.",
            total.agree,
            100.0 * total.agree as f64 / compared.max(1) as f64,
            self.outcomes.len(),
            self.count(|outcome| matches!(outcome, Outcome::Refused(_))),
            self.count(|outcome| matches!(outcome, Outcome::NoVerdict(_))),
        )
    }

    /// Lists the counts that differ the most: of each operation, and of each stage.
    fn write_counts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut by_name: BTreeMap<String, [u64; 2]> = BTreeMap::new();
        let mut by_stage = Vec::new();
        for (input, stage) in self.stages() {
            let sides = [&stage.our_operations, &stage.their_operations];
            for (side, counts) in sides.iter().enumerate() {
                for (name, count) in *counts {
                    by_name.entry(name.clone()).or_default()[side] += count;
                }
            }
            by_stage.push((
                format!("{input}, {}", stage.stage),
                sides.map(|counts| counts.values().sum()),
            ));
        }
        for mut rows in [by_name.into_iter().collect(), by_stage] {
            rows.sort_by_key(|&(_, [ours, theirs])| Reverse(ours.abs_diff(theirs)));
            writeln!(f, "    slotwise     driver")?;
            for (name, [ours, theirs]) in rows.iter().take(self.longest_list) {
                writeln!(f, "  {ours:10} {theirs:10}  {name}")?;
            }
        }
        Ok(())
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        self.write_findings(f)?;
        if self.longest_list > 0 {
            self.write_counts(f)?;
        }
        self.write_table(f)
    }
}
