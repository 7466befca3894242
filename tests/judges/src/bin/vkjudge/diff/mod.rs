//! `vkjudge diff`: does the candidate do what the original does?

mod compare;
mod executor;
mod inputs;
pub(crate) mod judge;

use crate::batch::Finding;
use crate::verdict::Verdict;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[group(skip)]
pub(crate) struct Options {
    /// How many sets of inputs to compare on
    #[arg(long, value_name = "N", default_value_t = 48, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    seeds: u32,
    /// The relative difference allowed between floats
    #[arg(long, value_name = "FRACTION", default_value_t = 1e-4, value_parser = fraction)]
    tolerance: f64,
    /// The share of an output's written pixels or numbers that may differ on one seed
    #[arg(long, value_name = "FRACTION", default_value_t = 0.005, value_parser = fraction)]
    outliers: f64,
    /// Require every bit to be equal
    #[arg(long, conflicts_with_all = ["tolerance", "outliers"])]
    exact: bool,
    /// Take slotwise's reference executor, running the original, as the candidate
    #[arg(long, conflicts_with = "candidate")]
    against_executor: bool,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..1.0).contains(value))
        .ok_or("expected a number from 0 to below 1")
}

/// How much a `same` verdict rests on.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    /// Seeds on which A wrote something finite and B agreed.
    seeds: u32,
    /// Finite pixels and buffer numbers that A wrote on them.
    values: usize,
    /// Values that differed but were let through, as outliers or because A is as sensitive itself.
    excused: usize,
}

impl Finding for Evidence {
    const VERDICT: Verdict = Verdict::Same;
    type Totals = Self;

    fn totals(cases: &[&Self]) -> Self {
        Self {
            seeds: cases.iter().map(|case| case.seeds).sum(),
            values: cases.iter().map(|case| case.values).sum(),
            excused: cases.iter().map(|case| case.excused).sum(),
        }
    }
}

impl Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} values on {} seeds", self.values, self.seeds)?;
        if self.excused > 0 {
            write!(formatter, ", {} excused", self.excused)?;
        }
        Ok(())
    }
}
