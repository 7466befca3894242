//! Rewrites of vectors and of the moves between them.

pub(super) mod gather;
pub(super) mod operand;
pub(super) mod shrink;
