//! Rewrites of vectors and of the moves between them.

pub(super) mod gather;
mod narrow;
pub(super) mod operand;
pub(super) mod reshape;
mod widen;
