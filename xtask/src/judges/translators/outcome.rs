//! How far a shader or a pipeline got on a road.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::guard::TIMED_OUT;

/// Where a trip ended. Each failure holds the tool's first line about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The translator did not take it.
    Refused(String),
    /// The translation does not compile, or is not valid.
    NotCompiled(String),
    /// The stages compile, but not together.
    NotLinked(String),
    /// The translation computes something else.
    Differs(String),
    /// The comparison could not be made, which is no pass.
    NotChecked(String),
    /// It passed every step that the road has.
    Passed,
}

/// The last step that a trip passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Nothing,
    Translated,
    Compiled,
    Everything,
}

impl Outcome {
    /// Reads what `slotwise diff` or `vkjudge diff` printed.
    pub fn of_verdict(verdict: &str) -> Self {
        let line = verdict.lines().next().unwrap_or("no verdict");
        match line.split([' ', ':']).next() {
            Some("same") => Self::Passed,
            Some("differs") => Self::Differs(line.to_owned()),
            _ => Self::NotChecked(line.to_owned()),
        }
    }

    pub(super) fn progress(&self) -> Progress {
        match self {
            Self::Refused(_) => Progress::Nothing,
            Self::NotCompiled(_) => Progress::Translated,
            Self::NotLinked(_) | Self::Differs(_) | Self::NotChecked(_) => Progress::Compiled,
            Self::Passed => Progress::Everything,
        }
    }

    pub(super) fn timed_out(&self) -> bool {
        self.to_string().contains(TIMED_OUT)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "translate: {why}"),
            Self::NotCompiled(why) => write!(f, "compile: {why}"),
            Self::NotLinked(why) => write!(f, "link: {why}"),
            Self::Differs(why) | Self::NotChecked(why) => write!(f, "compare: {why}"),
            Self::Passed => f.write_str("passed"),
        }
    }
}
