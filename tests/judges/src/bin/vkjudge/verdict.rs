//! How a case ended.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    /// `time` only.
    Measured,
    Same,
    Differs,
    /// A wrote nothing finite, so agreement would prove nothing.
    Vacuous,
    /// A disagrees with itself.
    Unstable,
    /// The judge or the driver cannot run A.
    Skipped,
    /// B's files are not there.
    Missing,
    /// B is not a pipeline like A, or the driver returned an error.
    Failed,
    Crashed,
    Timeout,
}

impl Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Side {
    /// The original pipeline.
    A,
    /// The candidate.
    B,
}

/// Any end but `same` or `measured`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) verdict: Verdict,
    /// Whose doing it is. Anything that is B's fails the command.
    pub(crate) side: Side,
    pub(crate) detail: String,
}

impl Failure {
    pub(crate) fn new(verdict: Verdict, side: Side, detail: impl Display) -> Self {
        Self {
            verdict,
            side,
            detail: format!("{detail:#}"),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.verdict {
            Verdict::Failed | Verdict::Crashed | Verdict::Timeout => {
                write!(formatter, "in {:?}: {}", self.side, self.detail)
            }
            _ => formatter.write_str(&self.detail),
        }
    }
}

/// Turns an error into a case's result.
pub(crate) trait Blame<T> {
    fn or_skip(self) -> Result<T, Failure>;
    fn or_fail(self, side: Side) -> Result<T, Failure>;
}

impl<T> Blame<T> for anyhow::Result<T> {
    fn or_skip(self) -> Result<T, Failure> {
        self.map_err(|error| Failure::new(Verdict::Skipped, Side::A, error))
    }

    fn or_fail(self, side: Side) -> Result<T, Failure> {
        self.map_err(|error| Failure::new(Verdict::Failed, side, error))
    }
}

/// How many cases ended each way.
#[derive(Default, Serialize)]
pub(crate) struct Tally(pub(crate) BTreeMap<Verdict, usize>);

impl Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let counts: Vec<_> = self
            .0
            .iter()
            .map(|(verdict, count)| format!("{count} {verdict}"))
            .collect();
        write!(
            formatter,
            "{} cases: {}",
            self.0.values().sum::<usize>(),
            counts.join(", ")
        )
    }
}
