//! Covers the bytes of one load or store with the accesses that a rule gives.

use ir_builder::Builder;
use ir_core::intrinsics::{Align, WriteMask};
use ir_core::{Scalar, Type, Value};

use super::bytes::Bytes;
use super::{
    AccessRequest, AccessRule, AccessShape, MemorySpace, constant_alignment, known_alignment,
};

/// Where an access starts.
#[derive(Clone, Copy)]
struct Start {
    space: MemorySpace,
    offset: Value,
    align: u32,
    /// The type that the code wants.
    ty: Type,
}

impl Start {
    /// The request for `bytes` that lie `done` bytes further on.
    fn request(self, b: &Builder<'_>, done: u32, bytes: u32, is_store: bool) -> AccessRequest {
        let constant = b.const_bits(self.offset);
        let align = 1 << (self.align | done).trailing_zeros();
        let further_on = constant.map(|offset| offset.wrapping_add(done.into()));
        let align = align.max(constant_alignment(further_on));
        AccessRequest {
            space: self.space,
            is_store,
            bytes,
            bits: self.ty.bits(),
            align,
            is_offset_constant: constant.is_some(),
        }
    }
}

/// Loads a `ty` from `offset` by the accesses that `rule` gives. `load` makes each of them, from
/// its type, its offset and its alignment.
///
/// # Panics
/// If `rule` gives a shape that [`AccessShape`] forbids.
pub fn split_load(
    b: &mut Builder<'_>,
    space: MemorySpace,
    ty: Type,
    offset: Value,
    align: Align,
    rule: AccessRule,
    mut load: impl FnMut(&mut Builder<'_>, Type, Value, Align) -> Value,
) -> Value {
    let start = Start {
        space,
        offset,
        align: known_alignment(align, ty),
        ty,
    };
    let total = ty.components() * ty.bits() / 8;
    let mut loaded = Bytes::default();
    let mut done = 0;
    while done < total {
        let request = start.request(b, done, total - done, false);
        let shape = rule(request);
        let offset = b.iadd_imm(offset, done);
        if shape.align <= request.align {
            let piece = load(b, shape.type_like(ty), offset, Align::bytes(request.align));
            loaded.add(b, done, piece);
            done += shape.bytes();
            continue;
        }
        assert_eq!(shape, AccessShape::DWORD, "only a dword can be realigned");
        let mask = b.imm_int(b.ty(offset), !3);
        let aligned = b.iand(offset, mask);
        let dword = load(b, Type::U32, aligned, Align::bytes(4));
        let low_bits = b.convert(offset, Scalar::U32);
        let byte = b.iand_imm(low_bits, 3);
        let shift = b.ishl_imm(byte, 3);
        // Only as many bytes as the alignment are sure to lie in this dword.
        loaded.add_low_bytes(done, request.align, b.ushr(dword, shift));
        done += request.align;
    }
    loaded.read(b, 0, ty)
}

/// Stores the components of `value` that `mask` picks by the accesses that `rule` gives. `store`
/// makes each of them, from its value, its offset and its alignment.
///
/// # Panics
/// If `rule` gives a shape that [`AccessShape`] forbids.
pub fn split_store(
    b: &mut Builder<'_>,
    space: MemorySpace,
    (value, mask): (Value, WriteMask),
    offset: Value,
    align: Align,
    rule: AccessRule,
    mut store: impl FnMut(&mut Builder<'_>, Value, Value, Align),
) {
    let ty = b.ty(value);
    let start = Start {
        space,
        offset,
        align: known_alignment(align, ty),
        ty,
    };
    let mut stored = Bytes::default();
    stored.add(b, 0, value);

    let scalar_bytes = ty.bits() / 8;
    let total = ty.components() * scalar_bytes;
    let is_written = |byte: u32| mask.contains(byte / scalar_bytes);
    let mut done = 0;
    while done < total {
        let run = (done..total).take_while(|&byte| is_written(byte)).count() as u32;
        if run == 0 {
            done += scalar_bytes;
            continue;
        }
        let request = start.request(b, done, run, true);
        let shape = rule(request);
        assert!(
            shape.align <= request.align && shape.bytes() <= run,
            "a store of {shape:?} would write more than {request:?}"
        );
        let piece = stored.read(b, done, shape.type_like(ty));
        let offset = b.iadd_imm(offset, done);
        store(b, piece, offset, Align::bytes(request.align));
        done += shape.bytes();
    }
}
