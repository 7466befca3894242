//! Rewrites of single expressions, and specialisation.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
