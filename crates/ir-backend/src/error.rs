//! Why a pipeline cannot be compiled.

use std::fmt::{self, Display};

use ir_builder::PassError;
use linker::LinkError;

/// Why a pipeline cannot be compiled. It knows a stage by its position in the pipeline;
/// [`CompileError::naming`] puts file names in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompileError {
    /// The key asks for what the hardware lacks.
    Key(PassError),
    /// The resource layout needs more than the hardware has.
    Resources(PassError),
    /// One stage cannot be handled.
    #[non_exhaustive]
    Stage {
        /// Its position.
        position: usize,
        /// What is wrong with it.
        error: PassError,
    },
    /// The stages do not fit together.
    Link(LinkError),
}

impl CompileError {
    /// Blames the stage at `position`.
    pub fn in_stage(position: usize, error: PassError) -> Self {
        Self::Stage { position, error }
    }

    /// The positions of the stages at fault, in order. There are none if the key or the resource
    /// layout is at fault.
    pub fn stages(&self) -> Vec<usize> {
        match self {
            Self::Key(_) | Self::Resources(_) => Vec::new(),
            Self::Stage { position, .. } => vec![*position],
            Self::Link(error) => error.stages(),
        }
    }

    /// The message, with each stage called by the name at its position.
    pub fn naming(&self, names: &[impl Display]) -> String {
        match self {
            Self::Key(error) => format!("the key: {error}"),
            Self::Resources(error) => format!("the resource layout: {error}"),
            Self::Stage { position, error } => match names.get(*position) {
                Some(name) => format!("{name}: {error}"),
                None => format!("stage {}: {error}", position + 1),
            },
            Self::Link(error) => error.naming(names),
        }
    }
}

impl From<LinkError> for CompileError {
    /// A fault in one stage is the same error, whether linking or lowering met it.
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Stage {
                position, error, ..
            } => Self::Stage { position, error },
            between_stages => Self::Link(between_stages),
        }
    }
}

impl Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let no_names: [&str; 0] = [];
        f.write_str(&self.naming(&no_names))
    }
}

impl std::error::Error for CompileError {}
