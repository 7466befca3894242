//! Why a run ended early.

/// Why a run could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The executor cannot run this, whatever the inputs.
    #[error("{0}")]
    Unsupported(String),
    /// On these inputs the behaviour is undefined, as with a branch on an undefined value.
    #[error("{0}")]
    Undefined(String),
    /// The shader broke a rule of the hardware. In a comparison this is a difference.
    #[error("{0}")]
    Fault(String),
    /// An input that the caller gave does not suit the shaders.
    #[error("{0}")]
    Input(String),
    /// The run took more steps than it was allowed.
    #[error("it did not finish within the step limit")]
    StepLimit,
}

impl Stop {
    /// See [`Stop::Unsupported`].
    pub fn unsupported(why: impl Into<String>) -> Self {
        Self::Unsupported(why.into())
    }

    /// See [`Stop::Undefined`].
    pub fn undefined(why: impl Into<String>) -> Self {
        Self::Undefined(why.into())
    }

    /// See [`Stop::Fault`].
    pub fn fault(why: impl Into<String>) -> Self {
        Self::Fault(why.into())
    }
}
