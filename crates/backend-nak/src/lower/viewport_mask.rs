//! Merges a mesh primitive's viewport and its cull flag into one output.
//!
//! The hardware has neither for a mesh. It has a mask of the viewports that a primitive is drawn to,
//! and an empty mask culls it (`nak_nir_lower_mesh_intrinsics.c`). The shader may write the two
//! values in any order, and from different invocations, so they wait in shared memory:
//!
//! ```text
//! the first invocation sets each primitive's viewport and flag to 0
//! barrier
//! the shader's own code, which now reads and writes the two in shared memory
//! barrier
//! the first invocation stores each primitive's mask: culled ? 0 : 1 << viewport
//! ```
//!
//! The mask is stored as the output `cull_primitive`, whose address is the mask's.

use ir_backend::slot;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    Access, Align, Barrier, LoadShared, Ordering, Scope, StoreShared, WriteMask,
};
use ir_core::{IoAccess, IoKind, IoSemantics, Location, Scalar, Shader, Type, Value};
use ir_passes::function::lower_returns;

use super::workgroup::in_first_invocation;
use crate::hardware::DWORD_BYTES;

pub(super) fn lower(shader: &mut Shader, max_primitives: u32) {
    if !shader.io_accesses().any(|(_, access)| is_merged(access)) {
        return;
    }
    // Every invocation must reach the barrier at the end.
    lower_returns(shader);
    let records = Records::allocate(shader, max_primitives);
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if is_merged(access) => records.redirect(b, access),
        _ => Rewrite::Keep,
    });

    let main = shader.entry_points[0].function;
    let mut b = Builder::at_start(shader, main);
    for_each_primitive(&mut b, max_primitives, |b, primitive| {
        records.clear(b, primitive);
    });
    barrier(&mut b);

    let end = b.terminator(b[main].body());
    b.move_before(end);
    barrier(&mut b);
    for_each_primitive(&mut b, max_primitives, |b, primitive| {
        store_mask(b, records, primitive);
    });
}

fn is_merged(access: IoAccess) -> bool {
    matches!(access.io.location, slot::VIEWPORT | slot::CULL_PRIMITIVE)
}

/// Two dwords of shared memory for each primitive: its viewport, and then its cull flag.
#[derive(Clone, Copy)]
struct Records {
    start: u32,
}

impl Records {
    const BYTES_EACH: u32 = 2 * DWORD_BYTES;

    /// Puts them after the shader's own shared memory.
    fn allocate(shader: &mut Shader, count: u32) -> Self {
        let start = shader.storage.shared_bytes.next_multiple_of(DWORD_BYTES);
        shader.storage.shared_bytes = start + Self::BYTES_EACH * count;
        Self { start }
    }

    fn offset(self, b: &mut Builder<'_>, primitive: Value, output: Location) -> Value {
        let field = if output == slot::VIEWPORT {
            0
        } else {
            DWORD_BYTES
        };
        let record = b.imul_imm(primitive, Self::BYTES_EACH);
        b.iadd_imm(record, self.start + field)
    }

    fn load(self, b: &mut Builder<'_>, primitive: Value, output: Location) -> Value {
        let load = LoadShared {
            offset: self.offset(b, primitive, output),
            align: Align::bytes(DWORD_BYTES),
            access: Access::NONE,
        };
        b.emit(Type::U32, load)
    }

    fn store(self, b: &mut Builder<'_>, primitive: Value, output: Location, value: Value) {
        let offset = self.offset(b, primitive, output);
        b.effect(StoreShared {
            value,
            offset,
            align: Align::bytes(DWORD_BYTES),
            access: Access::NONE,
            mask: WriteMask::ALL,
        });
    }

    fn clear(self, b: &mut Builder<'_>, primitive: Value) {
        let both_fields = b.zero(Type::vector(Scalar::U32, 2));
        self.store(b, primitive, slot::VIEWPORT, both_fields);
    }

    fn redirect(self, b: &mut Builder<'_>, access: IoAccess) -> Rewrite {
        // The mesh lowering refuses an access that names no primitive.
        let Some(primitive) = access.kind.index() else {
            return Rewrite::Keep;
        };
        match access.value {
            Some(value) => {
                self.store(b, primitive, access.io.location, value);
                Rewrite::Remove
            }
            None => Rewrite::Value(self.load(b, primitive, access.io.location)),
        }
    }
}

fn store_mask(b: &mut Builder<'_>, records: Records, primitive: Value) {
    let viewport = records.load(b, primitive, slot::VIEWPORT);
    let culled = records.load(b, primitive, slot::CULL_PRIMITIVE);
    let is_drawn = b.ieq_imm(culled, 0);
    let offset = b.imm_u32(0);
    let bit = b.convert(is_drawn, Scalar::U32);
    let mask = b.ishl(bit, viewport);

    let kind = IoKind::PerPrimitiveOutput(primitive);
    let io = IoSemantics::new(slot::CULL_PRIMITIVE, 0);
    b.emit_io(Type::VOID, IoAccess::store(kind, io, offset, mask));
}

fn barrier(b: &mut Builder<'_>) {
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order: Ordering::ACQUIRE_RELEASE | Ordering::SHARED,
    });
}

/// Runs `body` for each primitive, in the workgroup's first invocation.
fn for_each_primitive(b: &mut Builder<'_>, count: u32, body: impl FnOnce(&mut Builder<'_>, Value)) {
    let count = b.imm_u32(count);
    in_first_invocation(b, |b| b.for_each(count, body));
}
