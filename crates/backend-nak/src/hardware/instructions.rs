//! What NAK selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, Widths};

use crate::intrinsics::{LoadSysvalNv, NAK};

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu(), has_intrinsic).with_divergence(|shader, inst| {
        match shader.intrinsic(inst) {
            Some(LoadSysvalNv {
                divergent: false, ..
            }) => Divergence::Uniform,
            _ => Divergence::of(shader, inst),
        }
    })
}

fn alu() -> AluSet {
    use AluOp::*;
    let any = Widths::B8 | Widths::B16 | Widths::B32 | Widths::B64;
    AluSet::common()
        .with_doubles()
        .with(
            any,
            &[U2U, S2S, U2F, S2F, F2U, F2S, F2F, F2FRte, F2FRtz, Select],
        )
        .with(
            Widths::B32,
            &[UMulHigh, SMulHigh, UBitfieldExtract, SBitfieldExtract],
        )
        .with(Widths::B32, &[FindSMsb, FQuantize16])
        .with(
            Widths::B64,
            &[IAdd, INeg, IShl, UShr, SShr, IEq, INe, ULt, UGe, SLt, SGe],
        )
        .with(Widths::B16, &[FEq, FNeU, FLt, FGe])
        .with(
            Widths::B16 | Widths::PAIR16,
            &[FAdd, FMul, FFma, FNeg, FAbs, FSat],
        )
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    if let Some(op) = shader.intrinsic_of(inst) {
        use SubgroupOp::*;
        return matches!(
            op,
            Vote(_) | Ballot(_) | ReadInvocation(_) | SubgroupShuffle(_)
        );
    }
    match shader.intrinsic_of(inst) {
        Some(StageOp::LoadSystemValue(it)) => {
            [BuiltIn::SAMPLE_ID, BuiltIn::SAMPLE_MASK].contains(&it.which)
        }
        Some(StageOp::Demote(_) | StageOp::DemoteIf(_) | StageOp::Derivative(_)) => true,
        _ => is_own_or_common(shader, inst, &NAK),
    }
}
