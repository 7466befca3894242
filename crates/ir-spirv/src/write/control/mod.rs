//! From the control-flow tree to SPIR-V's structured blocks.
//!
//! [`Flow`] finds what is reachable and how constructs are left; [`legalize`] rewrites the jumps
//! that SPIR-V does not allow; `emit` turns the tree into a [`Graph`], which drops the blocks that
//! do nothing.

mod emit;
mod flow;
mod graph;
mod handles;
mod legalize;

pub(super) use emit::Cursor;
pub(super) use flow::Flow;
pub(super) use graph::{Block, Graph};
pub(super) use handles::unchoosable;
pub(super) use legalize::legalize;
