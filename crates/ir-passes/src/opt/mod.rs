//! The optimiser.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
