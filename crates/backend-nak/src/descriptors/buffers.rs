//! Accesses to uniform and storage buffers.
//!
//! A uniform buffer is read in the first of these ways that works. Each gives 0 past the buffer's
//! end, so robustness costs nothing more.
//!
//! | way | needs |
//! |---|---|
//! | `ldc_nv` | a bank |
//! | `ldcx_nv` | a handle in a uniform register, so a constant index into the binding |
//! | `load_global_nv`, under a comparison with the size | nothing |
//!
//! A storage buffer is reached by address. With robustness, a load gets a predicate, and a store or
//! an atomic stands in an `if`.

use std::collections::BTreeMap;

use ir_backend::resources::DescriptorRef;
use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{
    Access, Align, GlobalAtomic, GlobalPointer, LoadGlobal, LoadSsbo, LoadUbo, MemoryOp,
    StoreGlobal,
};
use ir_core::{AluOp, Scalar, Type, Value, Values};

use super::read::{CONSTANT_ACCESS, Reader};
use crate::Key;
use crate::hardware::access::{self, bytes_of};
use crate::hardware::descriptor::{BUFFER_SIZE, ConstantHandle};
use crate::intrinsics::{LdcxNv, LoadGlobalNv};
use crate::late::split_constant;
use crate::layout::BankAddress;
use crate::lower::constants::load_bank;

const U64: Type = Type::of(Scalar::U64);

/// A handle takes two of the 63 uniform registers (`nak_nir_lower_non_uniform_ldcx.c`).
const MAX_HANDLES: usize = 31;

pub(super) struct BufferLowering<'a> {
    reader: Reader<'a>,
    key: &'a Key,
    /// The handles for `ldcx_nv`, by set, binding and element.
    handles: BTreeMap<[u32; 3], Value>,
}

impl<'a> BufferLowering<'a> {
    pub(super) fn new(reader: Reader<'a>, key: &'a Key) -> Self {
        Self {
            reader,
            key,
            handles: BTreeMap::new(),
        }
    }

    /// Lowers the current instruction, which reaches the buffer of `descriptor`.
    pub(super) fn lower(&mut self, b: &mut Builder<'_>, descriptor: DescriptorRef) -> Rewrite {
        let ty = b.current_type();
        let op = b.intrinsic_of(b.current()).expect("it is an access");
        let value = match op {
            MemoryOp::LoadUbo(load) => self.load_uniform(b, descriptor, load),
            MemoryOp::GetBufferSize(_) => self.reader.read(b, descriptor, Type::U32, BUFFER_SIZE),
            MemoryOp::LoadSsbo(load) => {
                let address = self.address(b, descriptor, load.offset);
                let LoadSsbo { align, access, .. } = load;
                match self.bounds_check(b, descriptor, load.offset, ty) {
                    Some(is_inside) => load_if(b, is_inside, address, align, access),
                    None => b.emit(
                        ty,
                        LoadGlobal {
                            address,
                            align,
                            access,
                        },
                    ),
                }
            }
            MemoryOp::StoreSsbo(store) => {
                let is_inside = self.bounds_check(b, descriptor, store.offset, b.ty(store.value));
                let store = StoreGlobal {
                    value: store.value,
                    address: self.address(b, descriptor, store.offset),
                    align: store.align,
                    access: store.access,
                    mask: store.mask,
                };
                return guarded(b, is_inside, |b| b.emit(ty, store));
            }
            MemoryOp::SsboAtomic(atomic) => {
                let in_memory = atomic.data.map_or(ty, |data| b.ty(data));
                let is_inside = self.bounds_check(b, descriptor, atomic.offset, in_memory);
                let atomic = GlobalAtomic {
                    address: self.address(b, descriptor, atomic.offset),
                    data: atomic.data,
                    compare: atomic.compare,
                    op: atomic.op,
                    scope: atomic.scope,
                    order: atomic.order,
                };
                return guarded(b, is_inside, |b| b.emit(ty, atomic));
            }
            // NVK does not report `cooperativeMatrixRobustBufferAccess`.
            MemoryOp::SsboPointer(pointer) => {
                let address = self.address(b, descriptor, pointer.offset);
                b.emit(
                    ty,
                    GlobalPointer {
                        address,
                        align: pointer.align,
                    },
                )
            }
            _ => unreachable!("no other intrinsic reaches a buffer"),
        };
        Rewrite::Value(value)
    }

    fn address(&self, b: &mut Builder<'_>, descriptor: DescriptorRef, offset: Value) -> Value {
        let start = self.reader.read(b, descriptor, U64, 0);
        add_offset(b, start, offset)
    }

    /// Whether a `ty` at `offset` is inside a storage buffer, if the key wants that checked.
    fn bounds_check(
        &self,
        b: &mut Builder<'_>,
        descriptor: DescriptorRef,
        offset: Value,
        ty: Type,
    ) -> Option<Value> {
        access::checks_storage_buffers(self.key).then(|| {
            let size = self.reader.read(b, descriptor, Type::U32, BUFFER_SIZE);
            // The offset is a multiple of the access's size, so this cannot wrap.
            let last_byte = b.iadd_imm(offset, bytes_of(ty) - 1);
            b.ult(last_byte, size)
        })
    }

    fn load_uniform(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: DescriptorRef,
        load: LoadUbo,
    ) -> Value {
        let ty = b.current_type();
        let LoadUbo { offset, align, .. } = load;
        let binding = descriptor.binding;
        if binding.is_inline() {
            let in_set = b.iadd_imm(offset, binding.offset);
            return self.reader.read_set(b, binding, ty, in_set, align);
        }
        if let Some(bank) = self.reader.banks.of_buffer(b, descriptor) {
            return load_bank(b, ty, BankAddress { bank, offset: 0 }, offset, align);
        }
        if let Some(handle) = self.uniform_handle(b, descriptor) {
            return b.emit(
                ty,
                LdcxNv {
                    handle,
                    offset,
                    base: 0,
                    align,
                },
            );
        }

        let format = ConstantHandle::of(self.key.sm);
        let handle = self.reader.read(b, descriptor, U64, 0);
        let halves = b.bitcast(handle, Type::U32.with_components(2));
        let low = b.extract(halves, 0);
        let high = b.extract(halves, 1);
        let high_address_bits = format.address_bits - u32::BITS;
        let high_address = b.iand_imm(high, (1 << high_address_bits) - 1);
        let address_halves = b.vector(&[low, high_address]);
        let packed_address = b.bitcast(address_halves, U64);
        let start = b.ishl_imm(packed_address, format.address_shift);
        let packed_size = b.ushr_imm(high, high_address_bits);
        let size = b.ishl_imm(packed_size, ConstantHandle::SIZE_SHIFT);
        // The size is a multiple of the access's, so the first byte decides.
        let is_inside = b.ult(offset, size);
        let address = add_offset(b, start, offset);
        load_if(b, is_inside, address, align, CONSTANT_ACCESS)
    }

    /// The buffer's handle, if it can stay in a uniform register. Such a register can be written
    /// only while the whole warp runs, so the handle is loaded as the shader starts.
    fn uniform_handle(&mut self, b: &mut Builder<'_>, descriptor: DescriptorRef) -> Option<Value> {
        let declared = descriptor.binding.declared;
        let element = b.const_u32(descriptor.element)?;
        let buffer = [declared.set, declared.binding, element];
        let has_room = self.handles.len() < MAX_HANDLES;
        if !self.handles.contains_key(&buffer) && has_room && element < declared.count {
            let main = b.entry_points[0].function;
            let handle = self
                .reader
                .read(&mut Builder::at_start(b, main), descriptor, U64, 0);
            self.handles.insert(buffer, handle);
        }
        self.handles.get(&buffer).copied()
    }
}

/// The address `offset` bytes past `start`, with any constant added last, where an instruction can
/// take it as its base.
///
/// The rest of the offset may then be negative, as in `a[i + 1]` with `i` of -1, so it is extended by
/// its sign. That is right because NVK has no buffer or set of more than 2 GiB (`nvk_private.h`).
pub(super) fn add_offset(b: &mut Builder<'_>, start: Value, offset: Value) -> Value {
    let (dynamic, constant) = split_constant(b, offset, 0, access::BASE_BITS);
    let address = if b.const_bits(dynamic) == Some(0) {
        start
    } else {
        let wide = b.alu_as(AluOp::S2S, U64, &[dynamic]);
        b.iadd(start, wide)
    };
    b.iadd_imm(address, constant)
}

/// The value of the current load if `predicate` holds, and otherwise 0.
fn load_if(
    b: &mut Builder<'_>,
    predicate: Value,
    address: Value,
    align: Align,
    access: Access,
) -> Value {
    let load = LoadGlobalNv {
        address,
        predicate,
        base: 0,
        align,
        access,
    };
    b.emit(b.current_type(), load)
}

/// Replaces the current instruction by `access`. Where `condition` is false nothing happens, and a
/// result is 0.
fn guarded(
    b: &mut Builder<'_>,
    condition: Option<Value>,
    access: impl FnOnce(&mut Builder<'_>) -> Value,
) -> Rewrite {
    let ty = b.current_type();
    match condition {
        Some(condition) if ty != Type::VOID => {
            let zero = b.zero(ty);
            let inside = |b: &mut Builder<'_>| Values::from([access(b)]);
            Rewrite::Value(b.if_else(condition, &[ty], inside, |_| [zero].into())[0])
        }
        Some(condition) => {
            b.if_then(condition, |b| _ = access(b));
            Rewrite::Remove
        }
        None if ty != Type::VOID => Rewrite::Value(access(b)),
        None => {
            access(b);
            Rewrite::Remove
        }
    }
}
