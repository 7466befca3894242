//! Lowering inputs and outputs, and passes on semantic I/O.

mod interface;
mod lower;
mod place;

use ir_builder::Pass;

pub use interface::{Arraying, Direction, Interface, Leaf, Piece};
pub use lower::lower_io_semantics;

pub(crate) const PASSES: &[Pass] = &[Pass::new(
    "lower_io_semantics",
    "Turns input and output variables into semantic I/O and system values",
    |shader, _| lower_io_semantics(shader),
)];
