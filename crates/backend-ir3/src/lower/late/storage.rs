//! Gives each access to a storage buffer its offset in elements.
//!
//! The hardware's instructions count in the components that they move, and a buffer's size in the
//! units of its descriptor's format (`ir3_nir_lower_io_offsets.c`):
//!
//! ```text
//! store_ssbo %x, %buffer, 24    =>    store_ssbo_ir3 %x, %buffer, 24, 6
//! ```
//!
//! Nothing narrower than that unit can be stored. Such a store clears its bits of the dword around it
//! with one atomic and sets them with another, so that other invocations' bytes are safe.

use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{AtomicOp, MemoryOp, SsboAtomic, StoreSsbo};
use ir_core::{Scalar, Type, Value};

use crate::StorageDescriptors;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{LoadSsboIr3, SsboAtomicIr3, SsboSizeIr3, StoreSsboIr3};

/// Lowers the current instruction, which is `op`, if it is on a storage buffer.
pub(super) fn lower(b: &mut Builder<'_>, op: MemoryOp, descriptors: StorageDescriptors) -> Rewrite {
    let ty = b.current_type();
    match op {
        MemoryOp::LoadSsbo(load) => {
            let lowered = LoadSsboIr3 {
                buffer: load.buffer,
                offset: load.offset,
                element: element_offset(b, ty, load.offset),
                align: load.align,
                access: load.access,
            };
            Rewrite::Value(b.emit(ty, lowered))
        }
        MemoryOp::StoreSsbo(store)
            if b.ty(store.value).bits() < u8::BITS * descriptors.unit_bytes() =>
        {
            store_narrow(b, store);
            Rewrite::Remove
        }
        MemoryOp::StoreSsbo(store) => {
            let lowered = StoreSsboIr3 {
                value: store.value,
                buffer: store.buffer,
                offset: store.offset,
                element: element_offset(b, b.ty(store.value), store.offset),
                align: store.align,
                access: store.access,
            };
            b.effect(lowered);
            Rewrite::Remove
        }
        MemoryOp::SsboAtomic(SsboAtomic {
            buffer,
            offset,
            data: Some(data),
            compare,
            op,
            ..
        }) if ty.is_int() && ty.bits() == u32::BITS => {
            let element = element_offset(b, ty, offset);
            Rewrite::Value(b.emit(
                ty,
                SsboAtomicIr3 {
                    buffer,
                    element,
                    data,
                    compare,
                    op,
                },
            ))
        }
        MemoryOp::GetBufferSize(query) => {
            let units = b.emit(
                ty,
                SsboSizeIr3 {
                    buffer: query.buffer,
                },
            );
            Rewrite::Value(b.ishl_imm(units, descriptors.unit_bytes().ilog2()))
        }
        _ => Rewrite::Keep,
    }
}

fn element_offset(b: &mut Builder<'_>, ty: Type, byte_offset: Value) -> Value {
    b.ushr_imm(byte_offset, (ty.bits() / u8::BITS).ilog2())
}

fn store_narrow(b: &mut Builder<'_>, store: StoreSsbo) {
    let ty = b.ty(store.value);
    assert!(
        ty.is_scalar(),
        "the access rule leaves one narrow scalar in a store"
    );
    let unsigned = if ty.bits() == u8::BITS {
        Scalar::U8
    } else {
        Scalar::U16
    };
    let narrow = b.bitcast(store.value, ty.with_scalar(unsigned));
    let value = b.convert(narrow, Scalar::U32);
    let ones = b.imm_u32((1 << ty.bits()) - 1);

    let byte = b.iand_imm(store.offset, DWORD_BYTES - 1);
    let shift = b.ishl_imm(byte, u8::BITS.ilog2());
    let own_bits = b.ishl(ones, shift);
    let other_bits = b.inot(own_bits);
    let placed = b.ishl(value, shift);
    let element = element_offset(b, Type::U32, store.offset);
    for (op, data) in [(AtomicOp::And, other_bits), (AtomicOp::Or, placed)] {
        b.emit(
            Type::U32,
            SsboAtomicIr3 {
                buffer: store.buffer,
                element,
                data,
                compare: None,
                op,
            },
        );
    }
}
