//! Picks the intrinsic that reaches an [`Address`], by the kind of memory that it is in.

use ir_builder::{Builder, PassError, fold};
use ir_core::intrinsics::*;
use ir_core::{Flags, Mode, Op, PointerType, Type, TypeKind, Value};

use super::address::{Address, Base};
use super::layout::{Layouts, MatrixLayout, component_bytes};
use super::not_inlined;

/// The index of the first buffer at a set and binding.
pub(super) fn first_buffer(b: &mut Builder<'_>, kind: BufferKind, set: u32, binding: u32) -> Value {
    let element = b.imm_u32(0);
    let index = VulkanResourceIndex {
        element,
        kind,
        set,
        binding,
    };
    b.emit(Type::U32, index)
}

/// Loads a scalar, or a vector whose components follow each other.
pub(super) fn load(
    b: &mut Builder<'_>,
    from: Address,
    ty: Type,
    access: Access,
) -> Result<Value, PassError> {
    let offset = from.offset(b);
    let align = alignment_of_access(from, ty);
    let access = without_scope(access);
    let value = match (from.mode, from.base) {
        (Mode::Ubo, Base::Buffer(buffer)) => {
            let load = LoadUbo {
                buffer,
                offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        (_, Base::Buffer(buffer)) => {
            let load = LoadSsbo {
                buffer,
                offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        (_, Base::Uniform { base, range }) => {
            let load = LoadUniform {
                offset,
                base,
                range,
            };
            b.emit(ty, load)
        }
        (_, Base::Counters(binding)) => {
            let load = CounterAtomic {
                offset,
                data: None,
                compare: None,
                op: AtomicOp::Load,
                binding,
            };
            b.emit(ty, load)
        }
        (Mode::PushConstant, _) => b.emit(ty, LoadPushConstant { offset, align }),
        (Mode::Shared, _) => {
            let load = LoadShared {
                offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        (Mode::TaskPayload, _) => {
            let load = LoadTaskPayload {
                offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        (Mode::Global, _) => {
            let load = LoadGlobal {
                address: offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        (Mode::Function | Mode::Private, _) => {
            let load = LoadScratch {
                offset,
                align,
                access,
            };
            b.emit(ty, load)
        }
        // A loose uniform or a counter that was passed as a pointer, and so lost its base.
        _ => return Err(not_inlined()),
    };
    Ok(with_flags(b, value, from.flags))
}

/// Stores a scalar, or a vector whose components follow each other.
pub(super) fn store(
    b: &mut Builder<'_>,
    to: Address,
    value: Value,
    mask: WriteMask,
    access: Access,
) -> Result<(), PassError> {
    let offset = to.offset(b);
    let align = alignment_of_access(to, b.ty(value));
    let access = without_scope(access);
    let store = match (to.mode, to.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => b.effect(StoreSsbo {
            value,
            buffer,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::Shared, _) => b.effect(StoreShared {
            value,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::TaskPayload, _) => b.effect(StoreTaskPayload {
            value,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::Global, _) => b.effect(StoreGlobal {
            value,
            address: offset,
            align,
            access,
            mask,
        }),
        (Mode::Function | Mode::Private, _) => b.effect(StoreScratch {
            value,
            offset,
            align,
            access,
            mask,
        }),
        _ => return Err(unsupported_in("a store to", to.mode)),
    };
    b.set_flags(store, to.flags);
    Ok(())
}

/// Does `atomic` at `address` instead of at its pointer. The result has type `ty`.
pub(super) fn atomic(
    b: &mut Builder<'_>,
    address: Address,
    ty: Type,
    atomic: DerefAtomic,
) -> Result<Value, PassError> {
    let DerefAtomic {
        data,
        compare,
        op,
        scope,
        order,
        ..
    } = atomic;
    let offset = address.offset(b);
    let value = match (address.mode, address.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => {
            let atomic = SsboAtomic {
                buffer,
                offset,
                data,
                compare,
                op,
                scope,
                order,
            };
            b.emit(ty, atomic)
        }
        (_, Base::Counters(binding)) => {
            let atomic = CounterAtomic {
                offset,
                data,
                compare,
                op,
                binding,
            };
            b.emit(ty, atomic)
        }
        (Mode::Shared, _) => {
            let atomic = SharedAtomic {
                offset,
                data,
                compare,
                op,
                scope,
                order,
            };
            b.emit(ty, atomic)
        }
        (Mode::TaskPayload, _) => {
            let atomic = TaskPayloadAtomic {
                offset,
                data,
                compare,
                op,
                scope,
                order,
            };
            b.emit(ty, atomic)
        }
        (Mode::Global, _) => {
            let atomic = GlobalAtomic {
                address: offset,
                data,
                compare,
                op,
                scope,
                order,
            };
            b.emit(ty, atomic)
        }
        _ => return Err(unsupported_in("an atomic on", address.mode)),
    };
    Ok(with_flags(b, value, address.flags))
}

/// The number of elements in the run-time array that ends a block.
pub(super) fn array_length(
    b: &mut Builder<'_>,
    layouts: &mut Layouts,
    block: Address,
) -> Result<Value, PassError> {
    let Base::Buffer(buffer) = block.base else {
        return Err(unsupported_in("an array's length in", block.mode));
    };
    let member_count = b.part_count(block.ty).expect("a block is a struct");
    let array = block.part(b, layouts, member_count - 1)?;
    let stride = layouts.array_stride(b, array.ty, MatrixLayout::default())?;
    let start = array.offset(b);
    let size = b.emit(Type::U32, GetBufferSize { buffer });
    let size = with_flags(b, size, block.flags);
    // The bound range may end before the array starts.
    let end = b.umax(size, start);
    let bytes = b.isub(end, start);
    // An array of empty structs has a stride of 0.
    Ok(b.udiv_imm(bytes, stride.max(1)))
}

/// The 64 bits of a pointer to global memory that is held as a value.
pub(super) fn address_of(b: &mut Builder<'_>, mut pointer: Value) -> Value {
    // A pointer in a struct that was loaded a member at a time is that member's cast.
    let op = b.op(pointer);
    if let Op::Extract(_) = op {
        let ty = b.ty(pointer);
        let aggregate = b.src(pointer, 0);
        pointer = fold(b, op, ty, &[aggregate]).unwrap_or(pointer);
    }
    match b.op(pointer) {
        Op::Cast if b.ty(b.src(pointer, 0)).is_int() => b.bitcast(b.src(pointer, 0), Type::U64),
        Op::Null => b.zero(Type::U64),
        Op::Undef => b.undef(Type::U64),
        _ => b.push(Op::Address, Type::U64, &[pointer]).value(),
    }
}

/// `address` as a pointer again, if it is in a storage buffer or in shared memory.
pub(super) fn explicit_pointer(
    b: &mut Builder<'_>,
    address: Address,
    pointer: PointerType,
) -> Option<Value> {
    let ty = b.intern_type(TypeKind::Pointer(pointer));
    let offset = address.offset(b);
    let align = address.alignment();
    let value = match (address.mode, address.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => {
            let explicit = SsboPointer {
                buffer,
                offset,
                align,
            };
            b.emit(ty, explicit)
        }
        (Mode::Shared, _) => b.emit(ty, SharedPointer { offset, align }),
        _ => return None,
    };
    Some(with_flags(b, value, address.flags))
}

/// Every layout aligns a value at least to its components, even where nothing else is known.
fn alignment_of_access(address: Address, ty: Type) -> Align {
    address.alignment().max(Align::bytes(component_bytes(ty)))
}

/// An access through a deref can make its memory available or visible within a scope. An explicit
/// access names no scope, so it becomes coherent, which covers them all.
fn without_scope(access: Access) -> Access {
    let is_scoped = access.intersects(Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE);
    access | Access::COHERENT.when(is_scoped)
}

fn with_flags(b: &mut Builder<'_>, value: Value, flags: Flags) -> Value {
    b.set_flags(value, flags);
    value
}

fn unsupported_in(what: &str, mode: Mode) -> PassError {
    PassError::unsupported(format!("{what} {mode} memory"), "use a storage buffer")
}
