//! Rings: buffers in video memory through which stages hand data on.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, WriteMask};
use ir_core::{Scalar, Stage, Type, Value};

use super::arguments::DESCRIPTOR;
use crate::hardware::DESCRIPTOR_BYTES;
use crate::hardware::descriptor::Ring;
use crate::intrinsics::{LoadBufferAmd, LoadGlobalConstantAmd, LoadRingAmd, StoreBufferAmd};
use crate::layout::ArgumentKind;

/// Loads from `offset` in the ring table.
pub(super) fn load_from_table(b: &mut Builder<'_>, ty: Type, offset: Value) -> Value {
    let table = match b.stage() {
        Some(Stage::Task) => ArgumentKind::TaskRingTable,
        _ => ArgumentKind::RingTable,
    };
    let halves = table.load_all(b, Type::U32);
    let address = b.bitcast(halves, Scalar::U64.into());
    b.emit(ty, LoadGlobalConstantAmd { address, offset })
}

pub(super) fn descriptor(b: &mut Builder<'_>, ring: Ring) -> Value {
    let offset = b.imm_u32(DESCRIPTOR_BYTES * ring as u32);
    load_from_table(b, DESCRIPTOR, offset)
}

/// A byte of a buffer: the sum of both offsets and `base`.
#[derive(Clone, Copy)]
pub(super) struct BufferAddress {
    pub(super) descriptor: Value,
    pub(super) scalar_offset: Value,
    pub(super) vector_offset: Value,
    pub(super) base: u32,
    pub(super) access: Access,
}

impl BufferAddress {
    /// Another compute unit is at the other end of a ring, so its accesses are coherent: they go
    /// past the cache of this one.
    pub(super) fn in_ring(
        b: &mut Builder<'_>,
        ring: Ring,
        scalar_offset: Value,
        vector_offset: Value,
    ) -> Self {
        Self {
            descriptor: descriptor(b, ring),
            scalar_offset,
            vector_offset,
            base: 0,
            access: Access::COHERENT,
        }
    }

    pub(super) fn plus(self, bytes: u32) -> Self {
        Self {
            base: self.base + bytes,
            ..self
        }
    }

    /// Loads what an earlier stage has written.
    pub(super) fn load(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let load = LoadBufferAmd {
            descriptor: self.descriptor,
            vector_offset: self.vector_offset,
            scalar_offset: self.scalar_offset,
            index: b.imm_u32(0),
            base: self.base,
            access: self.access,
        };
        b.emit(ty, load)
    }

    /// Loads what this stage may have written.
    pub(super) fn load_in_order(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let load = LoadRingAmd {
            descriptor: self.descriptor,
            vector_offset: b.iadd_imm(self.vector_offset, self.base),
            scalar_offset: self.scalar_offset,
            access: self.access,
        };
        b.emit(ty, load)
    }

    pub(super) fn store(self, b: &mut Builder<'_>, value: Value, mask: WriteMask) {
        let index = b.imm_u32(0);
        b.effect(StoreBufferAmd {
            value,
            descriptor: self.descriptor,
            vector_offset: self.vector_offset,
            scalar_offset: self.scalar_offset,
            index,
            base: self.base,
            mask,
            access: self.access,
        });
    }
}
