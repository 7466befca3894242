//! Why stages cannot be linked.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use ir_builder::PassError;
use ir_core::{Location, Stage};

/// Why stages cannot be linked. It knows a stage by its position in the slice that was given;
/// [`LinkError::naming`] puts file names in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError {
    /// A stage cannot follow the one before it.
    #[non_exhaustive]
    Order {
        /// The position of the later stage.
        position: usize,
        /// The earlier stage.
        first: Stage,
        /// The later stage.
        second: Stage,
    },
    /// Inputs lack outputs that match them. There is at least one.
    Mismatches(Vec<Mismatch>),
    /// One stage cannot be handled.
    #[non_exhaustive]
    Stage {
        /// Its position.
        position: usize,
        /// What is wrong with it.
        error: PassError,
    },
}

/// An input that the stage before does not write as it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The position of the stage that has the input.
    pub position: usize,
    /// The position of the stage that should write it.
    pub producer_position: usize,
    /// The first slot where they differ.
    pub location: Location,
    /// The first component of that slot where they differ.
    pub component: u8,
    /// The input.
    pub input: Declaration,
    /// The output at that location, if there is one.
    pub output: Option<Declaration>,
}

/// An input or output, as a message shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, which may be empty.
    pub name: String,
    /// Its type, after `patch` or `per-primitive` if it is either.
    pub ty: String,
}

impl LinkError {
    /// For `map_err`: blames the stage at `position`.
    pub(crate) fn in_stage(position: usize) -> impl Fn(PassError) -> Self {
        move |error| Self::Stage { position, error }
    }

    /// The positions of the stages at fault, in order.
    pub fn stages(&self) -> Vec<usize> {
        match *self {
            Self::Order { position, .. } => vec![position - 1, position],
            Self::Mismatches(ref all) => {
                let pairs = all
                    .iter()
                    .flat_map(|mismatch| [mismatch.producer_position, mismatch.position]);
                BTreeSet::from_iter(pairs).into_iter().collect()
            }
            Self::Stage { position, .. } => vec![position],
        }
    }

    /// The message, with each stage called by the name at its position. It has a line for each
    /// mismatch.
    pub fn naming(&self, names: &[impl Display]) -> String {
        let name = |position: usize| match names.get(position) {
            Some(name) => name.to_string(),
            None => format!("stage {}", position + 1),
        };
        match *self {
            Self::Order {
                position,
                first,
                second,
            } => format!(
                "{} ({second}) cannot follow {} ({first}); give the stages of one graphics \
                 pipeline, with none left out between them",
                name(position),
                name(position - 1),
            ),
            Self::Mismatches(ref all) => {
                let line = |mismatch: &Mismatch| {
                    mismatch.describe(&name(mismatch.producer_position), &name(mismatch.position))
                };
                all.iter().map(line).collect::<Vec<_>>().join("\n")
            }
            Self::Stage {
                position,
                ref error,
            } => format!("{}: {error}", name(position)),
        }
    }
}

impl Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.naming(&[""; 0]))
    }
}

impl std::error::Error for LinkError {}

impl Mismatch {
    fn describe(&self, producer: &str, consumer: &str) -> String {
        let number = self.location.number().expect("only varyings are matched");
        let mut place = format!("location {number}");
        if self.component != 0 {
            place += &format!(", component {}", self.component);
        }
        let read = format!("{place}: {consumer} reads {}", self.input);
        match &self.output {
            Some(output) => format!("{read}, but {producer} writes {output}; make them agree"),
            None => {
                format!("{read}, but {producer} has no output there; add one, or drop the input")
            }
        }
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => write!(f, "an unnamed {}", self.ty),
            name => write!(f, "`{name}` ({})", self.ty),
        }
    }
}
