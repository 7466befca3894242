//! What ir3 selects instructions for.

use ir_core::intrinsics::{IMAGE, MemoryOp, StageOp, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Inst, Op, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, Widths};
use linker::backend::InstructionSet;

use crate::intrinsics::{IR3, LoadInputRegIr3};

pub(crate) fn instruction_set() -> InstructionSet {
    let mut set = InstructionSet::new(alu(), has_intrinsic);
    set.divergence = |shader, inst| {
        let is_uniform = shader.intrinsic(inst).is_some_and(|it: LoadInputRegIr3| it.uniform);
        if is_uniform { Divergence::Uniform } else { Divergence::of(shader, inst) }
    };
    set
}

/// There are half registers, but nothing of 64 bits.
fn alu() -> AluSet {
    use AluOp::*;
    AluSet::common()
        .with(Widths::B32, &[FindSMsb])
        .with(Widths::B8 | Widths::B16, &[U2U, S2S, Select])
        .with(Widths::B16, &[FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax])
        .with(Widths::B16, &[FEq, FNeU, FLt, FGe, IEq, INe, ULt, UGe, SLt, SGe])
        .with(Widths::B16, &[IAdd, ISub, INeg, IAnd, IOr, IXor, INot, UMin, UMax, SMin, SMax])
}

fn has_intrinsic(shader: &Shader, inst: Inst) -> bool {
    use {MemoryOp as M, StageOp as S};
    match (shader.intrinsic_of(inst), shader.intrinsic_of(inst), shader.intrinsic_of(inst)) {
        (Some(op), ..) => matches!(
            op,
            M::LoadUbo(_)
                | M::LoadConstantData(_)
                | M::GetBufferSize(_)
                | M::SsboAtomic(_)
                | M::LoadShared(_)
                | M::StoreShared(_)
                | M::SharedAtomic(_)
                | M::LoadGlobal(_)
                | M::StoreGlobal(_)
                | M::GlobalAtomic(_)
                | M::LoadScratch(_)
                | M::StoreScratch(_)
                | M::Barrier(_)
        ),
        // The lane's number has an instruction of its own.
        (_, Some(S::LoadSystemValue(it)), _) => it.which == BuiltIn::SUBGROUP_INVOCATION,
        (_, Some(op), _) => matches!(op, S::Demote(_) | S::DemoteIf(_) | S::Derivative(_)),
        (.., Some(op)) => !matches!(op, SubgroupOp::SubgroupShuffle(_)),
        _ => matches!(shader.op(inst), Op::Intrinsic(opcode, _)
            if [&IR3, &IMAGE].into_iter().any(|set| std::ptr::eq(set, shader.intrinsic_set(opcode)))),
    }
}
