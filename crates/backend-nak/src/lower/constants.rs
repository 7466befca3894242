//! Push constants and uniform buffers, as loads from constant banks.

use ir_backend::BufferTable;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, MemoryOp};
use ir_core::{AluOp, Op, Shader, Stage, Type, Value, Values};

use super::Context;
use crate::intrinsics::LdcNv;
use crate::layout::Bank;

const WIDEST_LOAD: u32 = 8;

/// Binds uniform buffers to banks in the order of first use, while banks last. The others, and
/// those that a dynamic index picks, stay `load_ubo`.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_constants(
    shader: &mut Shader,
    context: &Context,
    buffers: &BufferTable,
) -> Vec<Bank> {
    // Bank 0 is the root table's.
    let free = if context.stage == Stage::Compute {
        1..8
    } else {
        1..16
    };
    let mut banks: Vec<Bank> = Vec::new();
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::LoadPushConstant(it)) => {
            let (bank, base) = context
                .root
                .place(context.stage, context.root.push_constants);
            Rewrite::Value(load(b, b.ty(inst), bank, base, it.offset, it.align))
        }
        Some(MemoryOp::LoadUbo(it)) => {
            let Some(wanted) = b
                .const_u32(it.buffer)
                .and_then(|index| buffers.descriptor(index))
            else {
                return Rewrite::Keep;
            };
            let position = banks.iter().position(|bank| bank.descriptor() == wanted);
            let Some(bank) = free.clone().nth(position.unwrap_or(banks.len())) else {
                return Rewrite::Keep;
            };
            banks.extend(position.is_none().then(|| Bank::new(bank, wanted)));
            Rewrite::Value(load(b, b.ty(inst), bank, 0, it.offset, it.align))
        }
        _ => Rewrite::Keep,
    });
    banks
}

/// Loads from `offset` bytes past a field of the root table.
pub(super) fn load_root(
    b: &mut Builder<'_>,
    context: &Context,
    ty: Type,
    field: u32,
    offset: Value,
) -> Value {
    let (bank, base) = context.root.place(context.stage, field);
    load(b, ty, bank, base, offset, Align::NATURAL)
}

fn load(b: &mut Builder<'_>, ty: Type, bank: u32, base: u32, offset: Value, align: Align) -> Value {
    let (bank, size) = (b.imm_u32(bank), (ty.bits() / 8).max(1));
    let (offset, known) = split_constant(b, offset);
    let (base, align) = (
        base.wrapping_add(known),
        Align::bytes(align.get().unwrap_or(size)),
    );
    let (mut done, mut parts) = (0, Values::new());
    while done < ty.components() {
        let align = align.offset_by(done * size);
        let room = (align.get().unwrap_or(size).min(WIDEST_LOAD) / size).max(1);
        let count = 1 << room.min(ty.components() - done).ilog2();
        let base = base.wrapping_add(done * size);
        parts.push(b.emit(
            ty.with_components(count),
            LdcNv {
                bank,
                offset,
                base,
                align,
            },
        ));
        done += count;
    }
    b.vector(&parts)
}

/// An offset as a value and a constant that the instruction can hold.
fn split_constant(b: &mut Builder<'_>, offset: Value) -> (Value, u32) {
    let small = |b: &Builder<'_>, value| b.const_u32(value).filter(|&bytes| bytes < 1 << 16);
    if let Some(bytes) = small(b, offset) {
        return (b.imm_u32(0), bytes);
    }
    match b.op(offset) {
        Op::Alu(AluOp::IAdd) if let Some(bytes) = small(b, b.src(offset, 1)) => {
            (b.src(offset, 0), bytes)
        }
        _ => (offset, 0),
    }
}
