//! What brw selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use crate::intrinsics::{BRW, LoadImageParamIntel};

/// The system values that arrive in a thread's payload.
const IN_PAYLOAD: &[BuiltIn] = &[
    BuiltIn::PRIMITIVE_ID,
    BuiltIn::INVOCATION_ID,
    BuiltIn::PATCH_VERTICES,
    BuiltIn::TESS_COORD,
    BuiltIn::FRAG_COORD,
    BuiltIn::POINT_COORD,
    BuiltIn::FRONT_FACING,
    BuiltIn::LAYER,
    BuiltIn::VIEWPORT_INDEX,
    BuiltIn::SAMPLE_ID,
    BuiltIn::SAMPLE_POSITION,
    BuiltIn::SAMPLE_MASK,
    BuiltIn::SHADING_RATE,
    BuiltIn::FULLY_COVERED,
    BuiltIn::HELPER_INVOCATION,
    BuiltIn::LOCAL_INVOCATION_ID,
    BuiltIn::WORKGROUP_ID,
    BuiltIn::NUM_WORKGROUPS,
    BuiltIn::SUBGROUP_INVOCATION,
];

/// The system values that are computed from others.
const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from others.
const SUBGROUPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST)
    .with(SubgroupLowering::MASKS);

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu_operations(), has_intrinsic)
        .lowering_system_values(SYSTEM_VALUES)
        .lowering_subgroups(SUBGROUPS)
}

fn alu_operations() -> AluSet {
    use AluOp::*;
    let narrow = Widths::B16 | Widths::B32;
    let wide = Widths::B64;
    AluSet::common()
        .with_doubles()
        .with(
            Widths::B8 | narrow | wide,
            &[Select, U2U, S2S, U2F, S2F, F2U, F2S],
        )
        .with(narrow | wide, &[F2F, F2FRte, F2FRtz])
        .with(
            narrow,
            &[FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax, FFract],
        )
        .with(narrow, &[FEq, FNeU, FLt, FGe])
        .with(
            narrow | wide,
            &[IAdd, INeg, IAnd, IOr, IXor, INot, IShl, UShr, SShr],
        )
        .with(narrow | wide, &[IEq, INe, ULt, UGe, SLt, SGe])
        .with(
            Widths::B32,
            &[UMulHigh, SMulHigh, FindLsb, FindSMsb, FQuantize16],
        )
        .with(Widths::B32, &[UBitfieldExtract, SBitfieldExtract])
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of(inst) {
        return match op {
            StageOp::LoadSystemValue(load) => IN_PAYLOAD.contains(&load.which),
            StageOp::Demote(_)
            | StageOp::DemoteIf(_)
            | StageOp::IsHelper(_)
            | StageOp::Derivative(_)
            | StageOp::ShaderClock(_) => true,
            _ => false,
        };
    }
    if let Some(op) = shader.intrinsic_of(inst) {
        return matches!(
            op,
            SubgroupOp::Vote(_)
                | SubgroupOp::Ballot(_)
                | SubgroupOp::Reduce(_)
                | SubgroupOp::FirstInvocation(_)
                | SubgroupOp::ReadFirst(_)
                | SubgroupOp::ReadInvocation(_)
                | SubgroupOp::SubgroupShuffle(_)
                | SubgroupOp::QuadBroadcast(_)
                | SubgroupOp::QuadSwap(_)
        );
    }
    // An image's parameter must have become a load of pushed data.
    is_own_or_common(shader, inst, &BRW) && !shader.is::<LoadImageParamIntel>(inst)
}
