//! Storage buffers, which the hardware addresses by element.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::MemoryOp;
use ir_core::{Shader, Type, Value};

use super::runs;
use crate::intrinsics::{LoadSsboIr3, StoreSsboIr3};

pub(super) fn lower_storage_buffers(shader: &mut Shader) {
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::LoadSsbo(it)) => {
            let (ty, buffer, offset) = (b.ty(inst), it.buffer, it.offset);
            let element = element(b, ty, offset);
            Rewrite::Value(b.emit(
                ty,
                LoadSsboIr3 {
                    buffer,
                    offset,
                    element,
                    align: it.align,
                    access: it.access,
                },
            ))
        }
        Some(MemoryOp::StoreSsbo(it)) => {
            let ty = b.ty(it.value);
            for run in runs(it.mask.bits(ty.components())) {
                let skipped = run.start * ty.bits() / 8;
                let (value, offset) = (b.swizzle(it.value, run), b.iadd_imm(it.offset, skipped));
                let (element, align) = (element(b, ty, offset), it.align.offset_by(skipped));
                b.effect(StoreSsboIr3 {
                    value,
                    buffer: it.buffer,
                    offset,
                    element,
                    align,
                    access: it.access,
                });
            }
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

fn element(b: &mut Builder<'_>, ty: Type, bytes: Value) -> Value {
    b.ushr_imm(bytes, (ty.bits() / 8).clamp(1, 4).ilog2())
}
