//! What a comparison found.

use std::fmt;

use crate::NamedValue;
use crate::report::write_values;

/// Whether two pipelines behave alike.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Verdict {
    /// They agreed on everything that was defined.
    #[non_exhaustive]
    Same {
        /// How many scalars were compared: at least one.
        values: u64,
    },
    /// They did not.
    Differs(Difference),
    /// Nothing is known, for this reason.
    NotChecked(String),
}

/// The first output on which two pipelines differ. It displays with its inputs; `{:#}` leaves
/// none of those out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// What differs, in a line.
    pub summary: String,
    /// The seed of the run.
    pub seed: u64,
    /// What the first pipeline read, and the specialisation constants that were set.
    pub inputs: Vec<NamedValue>,
    /// Which pass made the difference, in a line, if a [`Verifier`](crate::Verifier) was watching.
    pub blame: Option<String>,
}

impl Difference {
    pub(super) fn new(summary: String, seed: u64) -> Self {
        Self {
            summary,
            seed,
            inputs: Vec::new(),
            blame: None,
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 40;
        writeln!(f, "{}", self.summary)?;
        if let Some(blame) = &self.blame {
            writeln!(f, "{blame}")?;
        }
        let shown = if f.alternate() {
            self.inputs.len()
        } else {
            self.inputs.len().min(SHOWN)
        };
        if shown > 0 {
            writeln!(f, "inputs:")?;
            write_values(f, "  ", &self.inputs[..shown])?;
        }
        if shown < self.inputs.len() {
            writeln!(f, "  and {} more", self.inputs.len() - shown)?;
        }
        write!(f, "seed: {}", self.seed)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same { values: 1 } => write!(f, "same: 1 value compared"),
            Self::Same { values } => write!(f, "same: {values} values compared"),
            Self::Differs(difference) => {
                f.write_str("differs: ")?;
                difference.fmt(f)
            }
            Self::NotChecked(why) => write!(f, "not checked: {why}"),
        }
    }
}
