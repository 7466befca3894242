//! What ACO selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader, Stage};
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use crate::intrinsics::ACO;

/// The system values that no argument holds, and that are computed from others.
const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from others.
const SUBGROUPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

pub(crate) fn instruction_set(stage: Stage) -> InstructionSet {
    // A mesh's invocations know only their index, and the others only their id.
    let local = match stage {
        Stage::Mesh => SystemValueLowering::LOCAL_ID,
        _ => SystemValueLowering::LOCAL_INDEX,
    };
    InstructionSet::new(alu_operations(), has_intrinsic)
        .lowering_system_values(SYSTEM_VALUES | local)
        .lowering_subgroups(SUBGROUPS)
}

fn alu_operations() -> AluSet {
    use AluOp::*;
    let narrow = Widths::B8 | Widths::B16;
    let wide = Widths::B32 | Widths::B64;
    // The only vectors are two 16-bit values in one register.
    let halves = Widths::B16 | Widths::PAIR16;
    AluSet::common()
        .with_doubles()
        .without(Widths::B32, &[INeg])
        .with(narrow | wide, &[U2U, S2S, Select])
        .with(
            Widths::B16 | wide,
            &[F2F, F2FRte, F2FRtz, FEq, FNeU, FLt, FGe],
        )
        .with(
            Widths::B16 | wide,
            &[FTrunc, FFloor, FCeil, FRoundEven, FSat],
        )
        .with(
            Widths::B16 | wide,
            &[IAdd, ISub, IAnd, IOr, IXor, INot, IShl, UShr, SShr],
        )
        .with(Widths::B16 | wide, &[IEq, INe, ULt, UGe, SLt, SGe])
        .with(
            Widths::B32,
            &[
                UMulHigh,
                SMulHigh,
                UBitfieldExtract,
                SBitfieldExtract,
                FindSMsb,
            ],
        )
        .with(Widths::B32, &[FQuantize16])
        .with(
            Widths::B16,
            &[
                FRcp, FRsq, FSqrt, FExp2, FLog2, FSin, FCos, U2F, S2F, F2U, F2S,
            ],
        )
        .with(halves, &[FAdd, FMul, FFma, FNeg, FAbs, FMin, FMax, FSat])
        .with(halves, &[IAdd, ISub, IMul, UMin, UMax, SMin, SMax])
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of(inst) {
        return matches!(
            op,
            SubgroupOp::Elect(_)
                | SubgroupOp::FirstInvocation(_)
                | SubgroupOp::Vote(_)
                | SubgroupOp::Ballot(_)
                | SubgroupOp::ReadInvocation(_)
                | SubgroupOp::ReadFirst(_)
                | SubgroupOp::SubgroupShuffle(_)
                | SubgroupOp::QuadBroadcast(_)
                | SubgroupOp::QuadSwap(_)
                | SubgroupOp::Reduce(_)
        );
    }
    match shader.intrinsic_of(inst) {
        Some(StageOp::LoadSystemValue(load)) => matches!(
            load.which,
            BuiltIn::SUBGROUP_INVOCATION | BuiltIn::HELPER_INVOCATION
        ),
        Some(
            StageOp::Demote(_)
            | StageOp::DemoteIf(_)
            | StageOp::IsHelper(_)
            | StageOp::Derivative(_)
            | StageOp::ShaderClock(_),
        ) => true,
        _ => is_own_or_common(shader, inst, &ACO),
    }
}
