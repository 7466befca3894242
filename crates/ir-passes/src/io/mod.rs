//! Lowering inputs and outputs, and passes on semantic I/O.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
