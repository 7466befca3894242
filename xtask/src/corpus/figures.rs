//! A run's figures, and how they compare with those of a saved run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// One measure's value for each file or pipeline, by name. Less is better.
type Values = BTreeMap<String, u64>;

/// Every figure of a run, by the name of its measure.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Figures(BTreeMap<String, Values>);

impl Figures {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let name = || path.display().to_string();
        serde_json::from_slice(&fs::read(path).with_context(name)?).with_context(name)
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        fs::write(path, serde_json::to_string_pretty(self)?)
            .with_context(|| path.display().to_string())
    }

    pub(super) fn record(&mut self, measure: &str, name: &str, value: u64) {
        let values = self.0.entry(measure.to_owned()).or_default();
        values.insert(name.to_owned(), value);
    }

    /// Says what was helped and hurt since `saved`, and lists the `worst` that were hurt most.
    pub(super) fn compare_with(&self, saved: &Self, worst: usize) -> String {
        let mut text = String::from("\nAgainst the saved run\n");
        for (measure, after) in &self.0 {
            if let Some(before) = saved.0.get(measure) {
                text += &format!("{measure}: {}", compare_values(before, after, worst));
            }
        }
        text
    }
}

/// A file or pipeline that both runs have.
struct Change<'a> {
    name: &'a str,
    before: u64,
    after: u64,
}

fn compare_values(before: &Values, after: &Values, worst: usize) -> String {
    let mut changes = Vec::new();
    for (name, &after) in after {
        if let Some(&before) = before.get(name) {
            changes.push(Change {
                name,
                before,
                after,
            });
        }
    }
    let gained = after.len() - changes.len();
    let lost = before.len() - changes.len();
    let total_before = changes.iter().map(|change| change.before).sum();
    let total_after = changes.iter().map(|change| change.after).sum();
    let helped = changes
        .iter()
        .filter(|change| change.after < change.before)
        .count();
    let mut hurt: Vec<_> = changes
        .iter()
        .filter(|change| change.after > change.before)
        .collect();
    hurt.sort_by_key(|change| Reverse(change.after - change.before));

    let mut text = format!(
        "{total_before} -> {}, {helped} helped, {} hurt, {gained} gained, {lost} lost\n",
        with_percentage(total_before, total_after),
        hurt.len()
    );
    for Change {
        name,
        before,
        after,
    } in hurt.iter().take(worst)
    {
        text += &format!("  hurt {name}: {before} -> {after}\n");
    }
    text
}

/// `after`, and its change from `before`, as in `75 (-25.0%)`.
pub(super) fn with_percentage(before: u64, after: u64) -> String {
    let share = (after as f64 - before as f64) / before.max(1) as f64;
    format!("{after} ({:+.1}%)", share * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures(sizes: &[(&str, u64)]) -> Figures {
        let mut figures = Figures::default();
        for &(name, size) in sizes {
            figures.record("bytes", name, size);
        }
        figures
    }

    #[test]
    fn totals_cover_only_what_both_runs_have() {
        let saved = figures(&[("a", 60), ("b", 40), ("gone", 7)]);
        let text = figures(&[("a", 30), ("b", 45)]).compare_with(&saved, 5);
        assert!(
            text.contains("bytes: 100 -> 75 (-25.0%), 1 helped, 1 hurt, 0 gained, 1 lost"),
            "{text}"
        );
        assert!(text.ends_with("  hurt b: 40 -> 45\n"), "{text}");
    }
}
