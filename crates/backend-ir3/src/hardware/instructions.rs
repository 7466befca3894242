//! What ir3 selects instructions for.

use ir_backend::InstructionSet;
use ir_backend::lowering::is_own_or_common;
use ir_core::intrinsics::{MemoryOp, StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, Widths};

use crate::intrinsics::{IR3, LoadInputRegIr3};

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu(), has_intrinsic).with_divergence(|shader, inst| {
        let is_uniform = shader
            .intrinsic(inst)
            .is_some_and(|it: LoadInputRegIr3| it.uniform);
        if is_uniform {
            Divergence::Uniform
        } else {
            Divergence::of(shader, inst)
        }
    })
}

/// There are half registers, but nothing of 64 bits.
fn alu() -> AluSet {
    use AluOp::*;
    AluSet::common()
        .with(Widths::B32, &[FindSMsb])
        .with(Widths::B8 | Widths::B16, &[U2U, S2S, Select])
        .with(
            Widths::B16,
            &[FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax],
        )
        .with(
            Widths::B16,
            &[FEq, FNeU, FLt, FGe, IEq, INe, ULt, UGe, SLt, SGe],
        )
        .with(
            Widths::B16,
            &[
                IAdd, ISub, INeg, IAnd, IOr, IXor, INot, UMin, UMax, SMin, SMax,
            ],
        )
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    use {MemoryOp as M, StageOp as S};
    match (
        shader.intrinsic_of(inst),
        shader.intrinsic_of(inst),
        shader.intrinsic_of(inst),
    ) {
        (Some(M::LoadSsbo(_) | M::StoreSsbo(_)), ..) => false,
        // The lane's number has an instruction of its own.
        (_, Some(S::LoadSystemValue(it)), _) => it.which == BuiltIn::SUBGROUP_INVOCATION,
        (_, Some(op), _) => matches!(op, S::Demote(_) | S::DemoteIf(_) | S::Derivative(_)),
        (.., Some(op)) => !matches!(op, SubgroupOp::SubgroupShuffle(_)),
        _ => is_own_or_common(shader, inst, &IR3),
    }
}
