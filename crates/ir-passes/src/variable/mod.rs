//! Passes on variables.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
