//! The operations that a GPU's driver selects instructions for.

use ir_core::{Inst, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering};

/// The operations that a driver selects instructions for. The shared steps build the rest from
/// these, and refuse what they cannot.
#[derive(Clone, Debug)]
pub struct InstructionSet {
    pub(crate) alu: AluSet,
    pub(crate) has_intrinsic: fn(&Shader, Inst) -> bool,
    pub(crate) divergence: fn(&Shader, Inst) -> Divergence,
    pub(crate) system_value_lowering: SystemValueLowering,
    pub(crate) subgroup_lowering: SubgroupLowering,
}

impl InstructionSet {
    /// The arithmetic of `alu`, and the intrinsics that `has_intrinsic` accepts.
    pub fn new(alu: AluSet, has_intrinsic: fn(&Shader, Inst) -> bool) -> Self {
        Self {
            alu,
            has_intrinsic,
            divergence: Divergence::of,
            system_value_lowering: SystemValueLowering::NONE,
            subgroup_lowering: SubgroupLowering::NONE,
        }
    }

    /// This set, with a refinement of [`Divergence::of`] for intrinsics whose indices say more.
    #[must_use]
    pub fn with_divergence(self, divergence: fn(&Shader, Inst) -> Divergence) -> Self {
        Self { divergence, ..self }
    }

    /// This set, with these system values computed from others before the backend sees them.
    #[must_use]
    pub fn lowering_system_values(self, system_value_lowering: SystemValueLowering) -> Self {
        Self {
            system_value_lowering,
            ..self
        }
    }

    /// This set, with these subgroup operations built from others before the backend sees them.
    #[must_use]
    pub fn lowering_subgroups(self, subgroup_lowering: SubgroupLowering) -> Self {
        Self {
            subgroup_lowering,
            ..self
        }
    }
}
