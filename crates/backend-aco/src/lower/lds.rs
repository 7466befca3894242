//! Accesses to LDS, the local data share: the memory that the threads of a workgroup have in common.
//!
//! A *record* is the place in LDS of one vertex, primitive or patch.

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{
    Access, Align, Barrier, LoadShared, Ordering, Scope, StoreShared, WriteMask,
};
use ir_core::{IoAccess, Shader, Type, Value};

use super::build::add_scaled;
use crate::hardware::SLOT_BYTES;
use crate::layout::SlotMap;

/// Loads from `bytes` past `address`.
pub(super) fn load(b: &mut Builder<'_>, ty: Type, address: Value, bytes: u32) -> Value {
    let load = LoadShared {
        offset: b.iadd_imm(address, bytes),
        align: Align::NATURAL,
        access: Access::NONE,
    };
    b.emit(ty, load)
}

/// Stores at `bytes` past `address`.
pub(super) fn store(
    b: &mut Builder<'_>,
    value: Value,
    mask: WriteMask,
    address: Value,
    bytes: u32,
) {
    let offset = b.iadd_imm(address, bytes);
    b.effect(StoreShared {
        value,
        offset,
        align: Align::NATURAL,
        access: Access::NONE,
        mask,
    });
}

/// Replaces the current access by one to the record at `record`. If `slots` has no place for it, a
/// load is undefined and a store is dropped.
pub(super) fn lower_access(
    b: &mut Builder<'_>,
    access: IoAccess,
    record: Value,
    slots: &SlotMap,
) -> Rewrite {
    let ty = b.current_type();
    let address = add_scaled(b, record, access.offset, SLOT_BYTES);
    match (
        access.value,
        slots.offset(access.io.location, access.io.component),
    ) {
        (None, Some(bytes)) => Rewrite::Value(load(b, ty, address, bytes)),
        (None, None) => Rewrite::Value(b.undef(ty)),
        (Some(value), Some(bytes)) => {
            store(b, value, access.mask, address, bytes);
            Rewrite::Remove
        }
        (Some(_), None) => Rewrite::Remove,
    }
}

/// Waits for the whole workgroup, and makes its stores to LDS visible.
pub(super) fn barrier(b: &mut Builder<'_>) {
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order: Ordering::ACQUIRE_RELEASE | Ordering::SHARED,
    });
}

/// Waits until this invocation's earlier stores to the memory of `order` are done.
pub(super) fn release(b: &mut Builder<'_>, order: Ordering) {
    b.effect(Barrier {
        execution: Scope::None,
        memory: Scope::Device,
        order: Ordering::RELEASE | order,
    });
}

/// Makes each barrier that may order outputs also order LDS, where those outputs are about to move.
pub(super) fn order_with_outputs(shader: &mut Shader) {
    rewrite(shader, |b, barrier: Barrier| {
        if barrier.execution != Scope::Workgroup && !barrier.order.contains(Ordering::OUTPUT) {
            return Rewrite::Keep;
        }
        let direction = Ordering::ACQUIRE_RELEASE.when(barrier.order.is_empty());
        b.effect(Barrier {
            order: barrier.order | Ordering::SHARED | Ordering::OUTPUT | direction,
            memory: barrier.memory.max(Scope::Workgroup),
            ..barrier
        });
        Rewrite::Remove
    });
}
