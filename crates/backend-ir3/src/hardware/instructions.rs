//! What ir3 selects instructions for. The shared steps build everything else from these.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{LoadSsbo, StageOp, StoreSsbo, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use crate::intrinsics::{IR3, LoadInputRegIr3};

/// The system values that are computed from others.
const LOWERED_SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::HELPER
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::FRAGMENT_DENSITY)
    .with(SystemValueLowering::DEVICE_INDEX);

/// The subgroup operations that are built from others.
const LOWERED_SUBGROUP_OPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::SHUFFLE)
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu(), has_intrinsic)
        .with_divergence(divergence)
        .lowering_system_values(LOWERED_SYSTEM_VALUES)
        .lowering_subgroups(LOWERED_SUBGROUP_OPS)
}

/// Whether `load_input_reg_ir3` is uniform depends on its register, which its flags cannot say.
fn divergence(shader: &Shader, inst: Inst) -> Divergence {
    match shader.intrinsic::<LoadInputRegIr3>(inst) {
        Some(load) if load.uniform => Divergence::Uniform,
        _ => Divergence::of(shader, inst),
    }
}

/// There are half registers, but nothing of 64 bits.
fn alu() -> AluSet {
    use AluOp::*;
    let half_floats = [FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax];
    let half_integers = [
        IAdd, ISub, INeg, IAnd, IOr, IXor, INot, UMin, UMax, SMin, SMax,
    ];
    let half_comparisons = [FEq, FNeU, FLt, FGe, IEq, INe, ULt, UGe, SLt, SGe];
    AluSet::common()
        .with(Widths::B32, &[FindSMsb])
        .with(Widths::B8 | Widths::B16, &[U2U, S2S, Select])
        .with(Widths::B16, &half_floats)
        .with(Widths::B16, &half_integers)
        .with(Widths::B16, &half_comparisons)
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of::<SubgroupOp>(inst) {
        return !matches!(op, SubgroupOp::SubgroupShuffle(_));
    }
    match shader.intrinsic_of(inst) {
        // The lane's number has an instruction of its own.
        Some(StageOp::LoadSystemValue(load)) => load.which == BuiltIn::SUBGROUP_INVOCATION,
        Some(StageOp::Demote(_) | StageOp::DemoteIf(_) | StageOp::Derivative(_)) => true,
        Some(_) => false,
        None => {
            let lacks_element_offset = shader.is::<LoadSsbo>(inst) || shader.is::<StoreSsbo>(inst);
            !lacks_element_offset && is_own_or_common(shader, inst, &IR3)
        }
    }
}
