//! Runs every case and prints the results, as lines or as one JSON document.

use crate::cases::{Case, Selection};
use crate::parallel;
use crate::verdict::{Failure, Side, Tally, Verdict};
use crate::worker::{Isolation, Task};
use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::io::Write;
use std::num::NonZero;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Batch {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    isolation: Isolation,
    /// Run N cases at once; results keep their order
    #[arg(short, long, value_name = "N", default_value_t = NonZero::<usize>::MIN)]
    jobs: NonZero<usize>,
    /// Print one JSON document instead of a line for each case
    #[arg(long)]
    json: bool,
}

/// What a subcommand learns from a case that went well.
pub(crate) trait Finding: Serialize + DeserializeOwned + Display + Send + Sized {
    const VERDICT: Verdict;
    type Totals: Serialize + Display;
    fn totals(findings: &[&Self]) -> Self::Totals;
}

#[derive(Serialize)]
struct Row<T> {
    line: usize,
    name: String,
    #[serde(flatten)]
    outcome: Outcome<T>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome<T> {
    Found {
        verdict: Verdict,
        #[serde(flatten)]
        finding: T,
    },
    Failure(Failure),
}

#[derive(Serialize)]
struct Document<'a, T, Totals> {
    cases: &'a [Row<T>],
    summary: Tally,
    totals: Totals,
}

impl Batch {
    pub(crate) fn run<T: Finding>(&self, task: &Task) -> Result<ExitCode> {
        let mut out = std::io::stdout();
        let mut rows = Vec::new();
        let mut summary = Tally::default();
        let mut b_at_fault = false;
        let work = |case: &Case| self.isolation.run::<T>(task, case);
        parallel::in_order(&self.selection.cases()?, self.jobs, work, |case, result| {
            let result = result?;
            let (verdict, detail) = match &result {
                Ok(finding) => (T::VERDICT, finding.to_string()),
                Err(failure) => (failure.verdict, failure.to_string()),
            };
            *summary.0.entry(verdict).or_default() += 1;
            b_at_fault |= result
                .as_ref()
                .is_err_and(|failure| failure.side == Side::B);
            if !self.json {
                writeln!(out, "{verdict:8} {:4} {}: {detail}", case.line, case.name)?;
            }
            let outcome = result.map_or_else(Outcome::Failure, |finding| Outcome::Found {
                verdict,
                finding,
            });
            rows.push(Row {
                line: case.line,
                name: case.name.clone(),
                outcome,
            });
            Ok(())
        })?;
        let findings = rows.iter().filter_map(|row| match &row.outcome {
            Outcome::Found { finding, .. } => Some(finding),
            Outcome::Failure(_) => None,
        });
        let totals = T::totals(&findings.collect::<Vec<_>>());
        if self.json {
            let document = Document {
                cases: &rows,
                summary,
                totals,
            };
            writeln!(out, "{}", serde_json::to_string_pretty(&document)?)?;
        } else {
            writeln!(out, "{totals}\n{summary}")?;
        }
        Ok(ExitCode::from(u8::from(b_at_fault)))
    }
}
