//! From the control-flow tree to SPIR-V's structured blocks, in four steps:
//!
//! 1. [`flow`] finds what is reachable, how constructs are left, and which parameters need a phi.
//! 2. [`legalize`](mod@legalize), [`relay`] and [`handles`] rewrite, in a copy of the IR, the jumps
//!    and phis that SPIR-V lacks.
//! 3. [`emit`] turns markers and terminators into the blocks and edges of a [`Graph`].
//! 4. [`graph`] drops the blocks that do nothing, and writes the rest.
//!
//! An `if`, a loop and a switch become SPIR-V's own. A `block` becomes nothing at all, unless a
//! jump leaves it early. Then it is a switch with only a default case, since SPIR-V can break from
//! that.

mod emit;
mod flow;
mod graph;
mod handles;
mod legalize;
mod relay;
mod remarks;

pub(super) use emit::Cursor;
pub(super) use flow::Flow;
pub(super) use graph::{Block, Graph};
pub(super) use handles::unchoosable;
pub(super) use legalize::legalize;
