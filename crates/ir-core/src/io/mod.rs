//! What identifies an input or an output.

pub(crate) mod access;
pub(crate) mod builtin;
pub(crate) mod components;
pub(crate) mod location;
pub(crate) mod semantics;

use crate::UnknownWord;

/// The form that a shader's inputs and outputs are in. It is never a mixture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum IoForm {
    /// Derefs of input and output variables.
    #[default]
    Variables,
    /// Intrinsics that carry [`IoSemantics`](crate::IoSemantics).
    Semantic,
    /// Intrinsics that carry a location which the driver chose.
    Legacy,
    /// One driver's own intrinsics.
    Driver,
}

impl IoForm {
    const ALL: [Self; 4] = [Self::Variables, Self::Semantic, Self::Legacy, Self::Driver];
    const NAMES: [&str; 4] = ["variables", "semantic", "legacy", "driver"];
}

impl std::fmt::Display for IoForm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl std::str::FromStr for IoForm {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let found = Self::NAMES.iter().position(|&name| name == word);
        found
            .map(|at| Self::ALL[at])
            .ok_or_else(|| UnknownWord::among(word, &Self::NAMES))
    }
}
