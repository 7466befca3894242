//! Buffers that are reached by the address in their surface state.
//!
//! Each lane has an address of its own, so a non-uniform index needs no loop. In return the hardware
//! checks no bounds, so robust code does that itself:
//!
//! ```text
//! load_ssbo %buffer, %at  ->  if %at + 3 < size { load_global address + %at } else { 0 }
//! ```

use ir_backend::Robustness;
use ir_backend::resources::DescriptorRef;
use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{
    Align, GlobalAtomic, GlobalPointer, LoadGlobal, MemoryOp, StoreGlobal, WriteMask,
};
use ir_core::{Scalar, Type, Value, Values};

use super::lower::read_state;
use super::surface_state::{ADDRESS_DWORD, BUFFER_SIZE_DWORD};
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{DriverField, LoadDriverValueIntel, LoadGlobalConstantIntel};

/// A buffer is bound at a multiple of this many bytes, and perhaps of no more (`ANV_SSBO_ALIGNMENT`).
const BASE_ALIGN: u32 = DWORD_BYTES;

#[derive(Clone, Copy)]
pub(super) struct AddressedBuffer {
    /// With any dynamic offset.
    address: Value,
    /// It is 0 for a null descriptor.
    size: Value,
}

/// The part of a buffer that an access reaches.
#[derive(Clone, Copy)]
struct Span {
    offset: Value,
    /// What is moved.
    ty: Type,
    align: Align,
    check: Check,
}

/// What an access must test first.
#[derive(Clone, Copy)]
enum Check {
    Nothing,
    /// That the descriptor is not null.
    Null,
    /// That it is within the buffer.
    Bounds,
}

impl AddressedBuffer {
    pub(super) fn read(b: &mut Builder<'_>, descriptor: DescriptorRef) -> Self {
        let size_position = BUFFER_SIZE_DWORD - ADDRESS_DWORD;
        let dwords = read_state(b, descriptor, ADDRESS_DWORD, size_position + 1);
        let halves = b.swizzle(dwords, 0..2);
        let mut buffer = Self {
            address: b.bitcast(halves, Type::U64),
            size: b.extract(dwords, size_position),
        };
        if let Some(first) = descriptor.binding.dynamic_index {
            let load = LoadDriverValueIntel {
                offset: descriptor.element,
                field: DriverField::DynamicOffset,
                first,
                count: descriptor.binding.declared.count,
            };
            let dynamic_offset = b.emit(Type::U32, load);
            buffer.address = buffer.address_of(b, dynamic_offset);
        }
        buffer
    }

    fn address_of(self, b: &mut Builder<'_>, offset: Value) -> Value {
        let unsigned = b.bitcast(offset, Type::U32);
        let wide = b.convert(unsigned, Scalar::U64);
        b.iadd(self.address, wide)
    }

    /// Replaces the current instruction, which is `op`.
    pub(super) fn lower_access(
        self,
        b: &mut Builder<'_>,
        op: MemoryOp,
        robustness: Robustness,
    ) -> Rewrite {
        let result = b.current_type();
        let is_robust = match op {
            MemoryOp::LoadUbo(_) => robustness.uniform_buffers,
            _ => robustness.storage_buffers,
        };
        let span = |offset, ty, align: Align| Span {
            offset,
            ty,
            align: align.offset_by(BASE_ALIGN),
            check: match is_robust {
                true => Check::Bounds,
                false if robustness.null_descriptors => Check::Null,
                false => Check::Nothing,
            },
        };
        match op {
            MemoryOp::GetBufferSize(_) => Rewrite::Value(self.size),
            MemoryOp::SsboPointer(pointer) => {
                let global = GlobalPointer {
                    address: self.address_of(b, pointer.offset),
                    align: pointer.align.offset_by(BASE_ALIGN),
                };
                Rewrite::Value(b.emit(result, global))
            }
            MemoryOp::LoadUbo(load) => self.access(
                b,
                span(load.offset, result, load.align),
                |b, _, ty, address, align| b.emit(ty, LoadGlobalConstantIntel { address, align }),
            ),
            MemoryOp::LoadSsbo(load) => self.access(
                b,
                span(load.offset, result, load.align),
                |b, _, ty, address, align| {
                    b.emit(
                        ty,
                        LoadGlobal {
                            address,
                            align,
                            access: load.access,
                        },
                    )
                },
            ),
            MemoryOp::StoreSsbo(store) => {
                debug_assert_eq!(store.mask, WriteMask::ALL, "accesses have been fitted");
                let span = span(store.offset, b.ty(store.value), store.align);
                self.access(b, span, |b, first, ty, address, align| {
                    let value = b.swizzle(store.value, first..first + ty.components());
                    let global = StoreGlobal {
                        value,
                        address,
                        align,
                        access: store.access,
                        mask: WriteMask::ALL,
                    };
                    b.effect(global).value()
                })
            }
            MemoryOp::SsboAtomic(atomic) => {
                let ty = atomic.data.map_or(result, |data| b.ty(data));
                self.access(
                    b,
                    span(atomic.offset, ty, Align::NATURAL),
                    |b, _, _, address, _| {
                        let global = GlobalAtomic {
                            address,
                            data: atomic.data,
                            compare: atomic.compare,
                            op: atomic.op,
                            scope: atomic.scope,
                            order: atomic.order,
                        };
                        b.emit(result, global)
                    },
                )
            }
            _ => unreachable!("no other operation names a buffer"),
        }
    }

    /// Replaces the current access by those that `emit` makes, from their first component, type,
    /// address and alignment. With bounds, a vector moves a component at a time, since those that lie
    /// before the buffer's end must still be moved.
    fn access(
        self,
        b: &mut Builder<'_>,
        span: Span,
        mut emit: impl FnMut(&mut Builder<'_>, u32, Type, Value, Align) -> Value,
    ) -> Rewrite {
        let has_result = b.current_type() != Type::VOID;
        let start = self.address_of(b, span.offset);
        let mut move_part =
            |b: &mut Builder<'_>, first: u32, ty: Type, is_outside: Option<Value>| {
                let result = has_result.then_some(ty);
                let mut inside = |b: &mut Builder<'_>| -> Values {
                    let skipped = first * ty.bits() / u8::BITS;
                    let address = b.iadd_imm(start, skipped);
                    let value = emit(b, first, ty, address, span.align.offset_by(skipped));
                    result.map(|_| value).into_iter().collect()
                };
                let outside =
                    |b: &mut Builder<'_>| result.map(|ty| b.zero(ty)).into_iter().collect();
                match is_outside {
                    Some(is_outside) => b.if_else(is_outside, result.as_slice(), outside, inside),
                    None => inside(b),
                }
            };
        let loaded = match span.check {
            Check::Nothing => move_part(b, 0, span.ty, None),
            Check::Null => {
                let is_null = b.ieq_imm(self.size, 0);
                move_part(b, 0, span.ty, Some(is_null))
            }
            Check::Bounds => {
                // The bytes from the offset on. Unlike the offset of the access's end, it cannot wrap.
                let within = b.umin(self.size, span.offset);
                let room = b.isub(self.size, within);
                let scalar = span.ty.with_components(1);
                let mut scalars = Values::new();
                for component in 0..span.ty.components() {
                    let is_outside = b.ult_imm(room, (component + 1) * scalar.bits() / u8::BITS);
                    scalars.extend(
                        move_part(b, component, scalar, Some(is_outside))
                            .iter()
                            .copied(),
                    );
                }
                scalars
            }
        };
        if has_result {
            Rewrite::Value(b.vector(&loaded))
        } else {
            Rewrite::Remove
        }
    }
}
