//! Why a resource layout is wrong, or a shader does not fit it.

use std::fmt::Display;

/// Why a resource layout is wrong, or a shader does not fit it. The message names the binding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LayoutError(String);

impl LayoutError {
    pub(super) fn new(message: String) -> Self {
        Self(message)
    }

    /// `fault` completes a sentence about the binding.
    pub(super) fn at((set, binding): (u32, u32), fault: impl Display) -> Self {
        Self(format!("set {set}, binding {binding} {fault}"))
    }
}
