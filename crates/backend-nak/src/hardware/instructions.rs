//! What NAK selects instructions for. The shared steps build everything else from these.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use crate::intrinsics::{LoadSysvalNv, NAK};

/// The system values that are computed from others.
const LOWERED_SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::INSTANCE_INDEX
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from votes, ballots and shuffles.
const LOWERED_SUBGROUP_OPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::FIRST_INVOCATION)
    .with(SubgroupLowering::READ_FIRST)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::QUAD)
    .with(SubgroupLowering::REDUCE);

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu(), has_intrinsic)
        .with_divergence(divergence)
        .lowering_system_values(LOWERED_SYSTEM_VALUES)
        .lowering_subgroups(LOWERED_SUBGROUP_OPS)
}

/// Whether `load_sysval_nv` is uniform depends on its register, which its flags cannot say.
fn divergence(shader: &Shader, inst: Inst) -> Divergence {
    match shader.intrinsic::<LoadSysvalNv>(inst) {
        Some(load) if !load.divergent => Divergence::Uniform,
        _ => Divergence::of(shader, inst),
    }
}

fn alu() -> AluSet {
    use AluOp::*;
    let any_width = Widths::B8 | Widths::B16 | Widths::B32 | Widths::B64;
    let conversions = [U2U, S2S, U2F, S2F, F2U, F2S, F2F, F2FRte, F2FRtz];
    let high_products_and_bits = [
        UMulHigh,
        SMulHigh,
        UBitfieldExtract,
        SBitfieldExtract,
        FindSMsb,
    ];
    let wide_integers = [IAdd, INeg, IShl, UShr, SShr, IEq, INe, ULt, UGe, SLt, SGe];
    let half_comparisons = [FEq, FNeU, FLt, FGe];
    let half_arithmetic = [FAdd, FMul, FFma, FNeg, FAbs, FSat];
    AluSet::common()
        .with_doubles()
        .with(any_width, &conversions)
        .with(any_width, &[Select])
        .with(Widths::B32, &high_products_and_bits)
        .with(Widths::B32, &[FQuantize16])
        .with(Widths::B64, &wide_integers)
        .with(Widths::B16, &half_comparisons)
        .with(Widths::B16 | Widths::PAIR16, &half_arithmetic)
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of::<SubgroupOp>(inst) {
        return matches!(
            op,
            SubgroupOp::Vote(_)
                | SubgroupOp::Ballot(_)
                | SubgroupOp::ReadInvocation(_)
                | SubgroupOp::SubgroupShuffle(_)
        );
    }
    match shader.intrinsic_of(inst) {
        // These two come from an instruction of their own, `pixld`.
        Some(StageOp::LoadSystemValue(load)) => {
            matches!(load.which, BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_MASK)
        }
        Some(StageOp::Demote(_) | StageOp::DemoteIf(_) | StageOp::Derivative(_)) => true,
        _ => is_own_or_common(shader, inst, &NAK),
    }
}
