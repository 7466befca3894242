//! Properties of random programs. `SLOTWISE_SEEDS=FIRST..END` runs other seeds than the usual few.

mod debug;
mod forms;
mod passes;
mod roads;

use std::ops::Range;

use ir_core::Shader;
use ir_exec::{Options, Pipeline, Verdict, compare};

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("SLOTWISE_SEEDS") else {
        return 0..usual;
    };
    let (first, end) = text.split_once("..").expect("SLOTWISE_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The compute shader and the pipeline of each seed, with a name for messages.
fn programs(usual: u64) -> impl Iterator<Item = (String, Vec<Shader>)> {
    seeds(usual).flat_map(|seed| {
        [
            (format!("compute {seed}"), vec![generator::compute(seed)]),
            (format!("pipeline {seed}"), generator::pipeline(seed)),
        ]
    })
}

/// How many comparisons must be made for each that the executor cannot make.
const MIN_CHECKED_RATIO: usize = 4;

/// Counts comparisons, so that a property cannot hold because nothing could be run.
#[derive(Default)]
struct Tally {
    same: usize,
    unchecked: Vec<String>,
    failures: Vec<String>,
}

impl Tally {
    fn expect_alike(&mut self, name: &str, before: &[Shader], after: &[Shader], exact: bool) {
        if let Some(error) = after.iter().find_map(|shader| shader.validate().err()) {
            return self.failures.push(format!("{name}: {error}"));
        }
        let mut options = Options::default();
        options.exact = exact;
        options.seeds = 2;
        match compare(&Pipeline::new(before), &Pipeline::new(after), &options) {
            Verdict::Same { .. } => self.same += 1,
            Verdict::Differs(difference) => self.failures.push(format!("{name}: {difference}")),
            other => self.unchecked.push(format!("{name}: {other:?}")),
        }
    }

    fn finish(self) {
        let summaries: Vec<_> = self
            .failures
            .iter()
            .filter_map(|failure| failure.lines().next())
            .collect();
        assert!(
            summaries.is_empty(),
            "{}\n\nThe first in full: {}",
            summaries.join("\n"),
            self.failures[0]
        );
        assert!(
            self.same > 0 && self.same >= MIN_CHECKED_RATIO * self.unchecked.len(),
            "too many were not checked: {:#?}",
            self.unchecked
        );
    }
}
