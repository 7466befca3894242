//! Gives loads and stores of storage buffers an offset in elements.
//!
//! The hardware's instructions count in dwords, or in components if those are narrower. The division
//! is made here, as in `ir3_nir_lower_io_offsets.c`, so that the optimiser can fold it. A store has
//! no write mask, so one with a hole becomes several:
//!
//! ```text
//! store_ssbo %v, 0, 16, mask=x_z   =>    store_ssbo_ir3 %x, 0, 16, 4
//!                                        store_ssbo_ir3 %z, 0, 24, 6
//! ```

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{LoadSsbo, MemoryOp, StoreSsbo};
use ir_core::{Shader, Type, Value};

use super::written_runs;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{LoadSsboIr3, StoreSsboIr3};

pub(super) fn lower(shader: &mut Shader) {
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::LoadSsbo(load)) => Rewrite::Value(lower_load(b, load)),
        Some(MemoryOp::StoreSsbo(store)) => {
            lower_store(b, store);
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

fn lower_load(b: &mut Builder<'_>, load: LoadSsbo) -> Value {
    let ty = b.current_type();
    let lowered = LoadSsboIr3 {
        buffer: load.buffer,
        offset: load.offset,
        element: element_offset(b, ty, load.offset),
        align: load.align,
        access: load.access,
    };
    b.emit(ty, lowered)
}

fn lower_store(b: &mut Builder<'_>, store: StoreSsbo) {
    let ty = b.ty(store.value);
    for run in written_runs(store.mask.bits(ty.components())) {
        let skipped_bytes = run.start * ty.bits() / u8::BITS;
        let value = b.swizzle(store.value, run);
        let offset = b.iadd_imm(store.offset, skipped_bytes);
        let element = element_offset(b, ty, offset);
        b.effect(StoreSsboIr3 {
            value,
            buffer: store.buffer,
            offset,
            element,
            align: store.align.offset_by(skipped_bytes),
            access: store.access,
        });
    }
}

fn element_offset(b: &mut Builder<'_>, ty: Type, byte_offset: Value) -> Value {
    let element_bytes = (ty.bits() / u8::BITS).clamp(1, DWORD_BYTES);
    b.ushr_imm(byte_offset, element_bytes.ilog2())
}
