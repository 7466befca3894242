//! What ACO selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::target::{AluSet, Widths};

use crate::intrinsics::ACO;

pub(crate) fn instruction_set() -> InstructionSet {
    use AluOp::*;
    let (narrow, wide) = (Widths::B8 | Widths::B16, Widths::B32 | Widths::B64);
    let halves = Widths::B16 | Widths::PAIR16;
    let alu = AluSet::common()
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
        .with(halves, &[IAdd, ISub, IMul, UMin, UMax, SMin, SMax]);
    InstructionSet::new(alu, has_intrinsic)
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    use {StageOp as S, SubgroupOp as G};
    match (shader.intrinsic_of(inst), shader.intrinsic_of(inst)) {
        (Some(G::Elect(_) | G::FirstInvocation(_) | G::Vote(_) | G::Ballot(_)), _) => true,
        (Some(G::ReadInvocation(_) | G::ReadFirst(_) | G::SubgroupShuffle(_)), _) => true,
        (Some(G::QuadBroadcast(_) | G::QuadSwap(_) | G::Reduce(_)), _) => true,
        (_, Some(S::LoadSystemValue(it))) => {
            matches!(
                it.which,
                BuiltIn::SUBGROUP_INVOCATION | BuiltIn::HELPER_INVOCATION
            )
        }
        (_, Some(S::Demote(_) | S::DemoteIf(_) | S::IsHelper(_))) => true,
        (_, Some(S::Derivative(_) | S::ShaderClock(_))) => true,
        _ => is_own_or_common(shader, inst, &ACO),
    }
}
