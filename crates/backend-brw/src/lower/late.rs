//! What is lowered once the code is scalar, and each access has its final size.

use ir_backend::StageFacts;
use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, MemoryOp};
use ir_core::{AluOp, BuiltIn, Op, Shader, Stage, Type, Value};

use super::has_workgroups;
use crate::hardware::{DWORD_BYTES, GEOMETRY_WIDTH};
use crate::intrinsics::{
    BitfieldExtractIntel, LoadScratchIntel, LoadSimdWidthIntel, StoreScratchIntel,
};

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_late(shader: &mut Shader, facts: &StageFacts) -> Progress {
    rewrite_each(shader, |b, inst| match (b.op(inst), b.intrinsic_of(inst)) {
        (Op::Alu(AluOp::UBitfieldExtract), _) => Rewrite::Value(extract_field(b, false)),
        (Op::Alu(AluOp::SBitfieldExtract), _) => Rewrite::Value(extract_field(b, true)),
        (_, Some(MemoryOp::LoadScratch(load))) => {
            let ty = b.current_type();
            let offset = interleaved(b, facts, load.offset, ty, load.align);
            Rewrite::Value(b.emit(ty, LoadScratchIntel { offset }))
        }
        (_, Some(MemoryOp::StoreScratch(store))) => {
            let value = store.value;
            let offset = interleaved(b, facts, store.offset, b.ty(value), store.align);
            b.effect(StoreScratchIntel { value, offset });
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    })
}

/// The instruction takes a width of 32 for 0, where SPIR-V means the whole word.
fn extract_field(b: &mut Builder<'_>, signed: bool) -> Value {
    let ty = b.current_type();
    let [value, offset, bits] = [0, 1, 2].map(|position| b.src(b.current(), position));
    let field = b.emit(
        ty,
        BitfieldExtractIntel {
            value,
            offset,
            bits,
            signed,
        },
    );
    let is_part = b.ult_imm(bits, u32::BITS);
    let whole = b.bitcast(value, ty);
    b.select(is_part, field, whole)
}

/// Where a byte of a lane's scratch memory is in its thread's. Dword n of every lane comes before
/// dword n + 1 of any, so that a message with one offset in all lanes touches few cache lines.
fn interleaved(
    b: &mut Builder<'_>,
    facts: &StageFacts,
    offset: Value,
    ty: Type,
    align: Align,
) -> Value {
    let offset = b.bitcast(offset, Type::U32);
    let lane = b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION);
    let mut in_row = b.ishl_imm(lane, DWORD_BYTES.ilog2());
    let mut dword_start = offset;
    if align.get().unwrap_or(1).max(ty.bits() / u8::BITS) < DWORD_BYTES {
        dword_start = b.iand_imm(offset, !(DWORD_BYTES - 1));
        let in_dword = b.iand_imm(offset, DWORD_BYTES - 1);
        in_row = b.ior(in_row, in_dword);
    }
    let row = match facts.stage {
        Stage::Fragment => {
            let width = b.emit(Type::U32, LoadSimdWidthIntel {});
            b.imul(dword_start, width)
        }
        stage if has_workgroups(stage) => b.ishl_imm(dword_start, facts.subgroup_size.ilog2()),
        _ => b.ishl_imm(dword_start, GEOMETRY_WIDTH.ilog2()),
    };
    match b.const_u32(row) {
        Some(known) => b.iadd_imm(in_row, known),
        None => b.iadd(row, in_row),
    }
}
