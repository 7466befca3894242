//! Which record an error is about.

use std::fmt;

/// A record, by its position in its list.
#[derive(Clone, Copy, Default)]
pub(super) enum RecordPosition {
    #[default]
    Header,
    Item(&'static str, usize),
    Step {
        function: usize,
        step: usize,
    },
}

impl fmt::Display for RecordPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header => f.write_str("the header"),
            Self::Item(list, position) => write!(f, "{list} {position}"),
            Self::Step { function, step } => write!(f, "function {function}, step {step}"),
        }
    }
}
