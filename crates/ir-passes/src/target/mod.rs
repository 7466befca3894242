//! Lowering that backends choose from.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
