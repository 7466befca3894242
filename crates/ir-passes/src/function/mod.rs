//! Passes on functions and calls.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
