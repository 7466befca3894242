//! Lowering derefs to offsets and addresses.

use ir_builder::Pass;

pub(crate) const PASSES: &[Pass] = &[];
