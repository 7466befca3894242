//! What the backends add.

use ir_builder::Pass;
use ir_core::intrinsic::IntrinsicSet;

/// The backends' intrinsics, which a parser must be handed to read lowered IR.
pub fn intrinsic_sets() -> Vec<&'static IntrinsicSet> {
    Vec::new()
}

/// Every pass that can be run by name, in groups.
pub fn passes() -> Vec<&'static [Pass]> {
    ir_passes::PASSES.to_vec()
}
