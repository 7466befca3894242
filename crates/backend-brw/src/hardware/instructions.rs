//! What brw selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::target::{AluSet, Widths};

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

pub(crate) fn instruction_set() -> InstructionSet {
    use AluOp::*;
    let (narrow, wide) = (Widths::B16 | Widths::B32, Widths::B64);
    let alu = AluSet::common()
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
        .with(Widths::B32, &[UBitfieldExtract, SBitfieldExtract]);
    InstructionSet::new(alu, has_intrinsic)
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of(inst) {
        use StageOp::*;
        return match op {
            LoadSystemValue(it) => IN_PAYLOAD.contains(&it.which),
            _ => {
                matches!(
                    op,
                    Demote(_) | DemoteIf(_) | IsHelper(_) | Derivative(_) | ShaderClock(_)
                )
            }
        };
    }
    if let Some(op) = shader.intrinsic_of(inst) {
        use SubgroupOp::*;
        return matches!(
            op,
            Vote(_) | Ballot(_) | Reduce(_) | FirstInvocation(_) | ReadFirst(_)
        ) || matches!(
            op,
            ReadInvocation(_) | SubgroupShuffle(_) | QuadBroadcast(_) | QuadSwap(_)
        );
    }
    is_own_or_common(shader, inst, &BRW) && !shader.is::<LoadImageParamIntel>(inst)
}
