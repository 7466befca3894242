//! The entries of task and mesh shaders, which a whole workgroup shares.
//!
//! Any invocation can write any slot, so a store to the mesh is one URB write. Fixed-function
//! hardware reads the entry in this order (Mesa's `brw_compile_mesh.cpp`):
//!
//! ```text
//! | primitive count | indices | padding | primitives' records | VUEs |
//! ```
//!
//! An entry starts as garbage. So the count is written on every path, and the records' headers are
//! cleared first: the hardware reads all their fields if the shader writes any.

mod payload;
mod remap;

use ir_backend::lowering::{lower_launches, output_corners};
use ir_backend::slot::INDICES;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Barrier, Ordering, Scope, SetMeshOutputs};
use ir_core::{
    AluOp, BuiltIn, ExecModeKind, IoAccess, IoKind, Location, Name, Shader, Type, Value, Values,
};

use self::payload::SharedPayload;
use super::urb::{DEFAULT_HEADER, UrbAddress, slot_and_channel};
use super::{mode_number, workgroup};
use crate::Key;
use crate::hardware::{FIRST_INDEX_DWORD, PAIR_SLOTS, SLOT_BYTES, SLOT_DWORDS, TASK_HEADER_SLOTS};
use crate::layout::{IndexFormat, MeshLayout, SlotMap, StageLayout};

/// Slot 0 gets the number of mesh workgroups and then the size of their grid. The payload follows the
/// header.
pub(super) fn lower_task(shader: &mut Shader, layout: &mut StageLayout) {
    let payload_slots = shader.storage.payload_bytes.div_ceil(SLOT_BYTES);
    layout.entry_slots = TASK_HEADER_SLOTS + payload_slots.next_multiple_of(PAIR_SLOTS);
    payload::fit_accesses(shader);
    let shared_payload = SharedPayload::make_if_needed(shader);
    payload::lower_accesses(shader, layout.stage);
    lower_launches(shader, |b, [x, y, z]| {
        if let Some(payload) = shared_payload {
            payload.copy_to_entry(b);
        }
        in_first_invocation(b, |b| {
            let layer = b.imul(x, y);
            let total = b.imul(layer, z);
            UrbAddress::output(b).store(b, 0, [total, x, y, z].map(Some), None);
        });
    });
}

/// `remapped` has the per-primitive varyings that go in VUEs.
pub(super) fn lower_mesh(
    shader: &mut Shader,
    layout: &mut StageLayout,
    remapped: &[Location],
    key: &Key,
) {
    let mesh = plan_entry(shader, layout, !remapped.is_empty());
    layout.entry_slots = mesh.vertex_slot + mesh.max_vertices * layout.outputs.stride();
    layout.mesh = Some(mesh);
    payload::fit_accesses(shader);
    payload::lower_accesses(shader, layout.stage);

    let b = &mut Builder::at_start(shader, shader.entry_points[0].function);
    let count = b.local(Name::NONE, Type::U32);
    let zero = b.imm_u32(0);
    b.store(count, zero);
    if layout.primitives.primitive_header_slots() != 0 {
        clear_headers(b, mesh, layout);
    }

    rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs { primitives, .. }) = b.intrinsic(inst) {
            let primitives = b.bitcast(primitives, Type::U32);
            b.store(count, primitives);
            return Rewrite::Remove;
        }
        match b.io_access(inst) {
            Some(access) => lower_output(b, access, mesh, layout),
            None => Rewrite::Keep,
        }
    });

    let b = &mut workgroup::at_end(shader);
    let count = b.load(count);
    in_first_invocation(b, |b| {
        UrbAddress::output(b).store(b, 0, [Some(count), None, None, None], None);
    });
    if mesh.remaps_primitives {
        remap::split_provoking_vertices(b, mesh, layout, remapped, key.provoking_vertex);
    }
}

fn plan_entry(shader: &Shader, layout: &StageLayout, remaps_primitives: bool) -> MeshLayout {
    let corners = output_corners(&shader.entry_points[0]);
    let max_primitives = mode_number(shader, ExecModeKind::OUTPUT_PRIMITIVES);
    let mut max_vertices = mode_number(shader, ExecModeKind::OUTPUT_VERTICES);
    if remaps_primitives {
        max_vertices += max_primitives;
    }
    // The URB is written by dwords, so a dword of bytes must be written whole.
    let mut index_accesses = shader
        .io_accesses()
        .filter(|(_, access)| INDICES.contains(&access.io.location));
    let packs = corners > 1
        && max_vertices <= u8::MAX.into()
        && !remaps_primitives
        && index_accesses.all(|(inst, access)| {
            let written = access.mask.bits(access.ty(shader, inst).components());
            access.is_store() && written.count_ones() == corners
        });
    let mut mesh = MeshLayout {
        corners,
        index_format: if packs {
            IndexFormat::U888x
        } else {
            IndexFormat::U32
        },
        max_primitives,
        max_vertices,
        primitive_slot: 0,
        vertex_slot: 0,
        remaps_primitives,
    };
    let index_slots =
        (FIRST_INDEX_DWORD + max_primitives * mesh.index_dwords()).div_ceil(SLOT_DWORDS);
    mesh.primitive_slot = index_slots.next_multiple_of(PAIR_SLOTS);
    mesh.vertex_slot = mesh.primitive_slot + max_primitives * layout.primitives.stride();
    mesh
}

/// Vulkan takes a task's grid and a mesh's size from the first invocation, and the others may differ.
fn in_first_invocation(b: &mut Builder<'_>, body: impl FnOnce(&mut Builder<'_>)) {
    let index = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
    let is_first = b.ieq_imm(index, 0);
    b.if_then(is_first, body);
}

/// Runs `body` for each number below `count`, sharing them out among the workgroup's invocations.
/// `count` is at most `most`.
fn share_out(
    b: &mut Builder<'_>,
    count: Value,
    most: u32,
    body: impl FnOnce(&mut Builder<'_>, Value),
) {
    let invocations = workgroup::invocations(b);
    let first = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
    if most <= invocations {
        let has_one = b.ult(first, count);
        return b.if_then(has_one, |b| body(b, first));
    }
    b.repeat(&[first], &[], |b, current, labels| {
        let is_done = b.uge(current[0], count);
        b.jump_if(is_done, labels.exit, &[]);
        body(b, current[0]);
        [b.iadd_imm(current[0], invocations)].into()
    });
}

/// Waits until every invocation has finished its writes to `memory`.
fn wait_for(b: &mut Builder<'_>, memory: Ordering) {
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order: Ordering::ACQUIRE_RELEASE | memory,
    });
}

fn clear_headers(b: &mut Builder<'_>, mesh: MeshLayout, layout: &StageLayout) {
    let count = b.imm_u32(mesh.max_primitives);
    share_out(b, count, mesh.max_primitives, |b, primitive| {
        let header = DEFAULT_HEADER.map(|default| Some(b.imm_u32(default)));
        element(b, &layout.primitives, primitive).store(b, mesh.primitive_slot, header, None);
    });
    // Otherwise one thread could clear a header that another has already written.
    if workgroup::invocations(b) > layout.dispatch_width {
        wait_for(b, Ordering::OUTPUT);
    }
}

/// Where element `index` of an array of records or VUEs would be, if the array started at slot 0.
fn element(b: &mut Builder<'_>, map: &SlotMap, index: Value) -> UrbAddress {
    let earlier_slots = b.imul_imm(index, map.stride());
    UrbAddress::output(b).plus(b, earlier_slots)
}

fn lower_output(
    b: &mut Builder<'_>,
    access: IoAccess,
    mesh: MeshLayout,
    layout: &StageLayout,
) -> Rewrite {
    let location = access.io.location;
    let (map, first_slot, index) = match access.kind {
        IoKind::PerPrimitiveOutput(primitive) if INDICES.contains(&location) => {
            return lower_indices(b, mesh, primitive, access);
        }
        IoKind::PerPrimitiveOutput(primitive)
            if mesh.remaps_primitives && layout.primitives.slot(location).is_none() =>
        {
            (
                &layout.outputs,
                mesh.vertex_slot,
                remap::own_vertex(b, mesh, primitive),
            )
        }
        IoKind::PerPrimitiveOutput(primitive) => {
            (&layout.primitives, mesh.primitive_slot, primitive)
        }
        IoKind::PerVertexOutput(vertex) => (&layout.outputs, mesh.vertex_slot, vertex),
        _ => return Rewrite::Keep,
    };
    let slot = map.slot(location).map(|slot| first_slot + slot);
    element(b, map, index).lower_access_at(b, map, slot, access)
}

/// The number of the first dword of a primitive's indices.
fn first_index_dword(b: &mut Builder<'_>, mesh: MeshLayout, primitive: Value) -> Value {
    let earlier_dwords = b.imul_imm(primitive, mesh.index_dwords());
    b.iadd_imm(earlier_dwords, FIRST_INDEX_DWORD)
}

/// Reads back one dword of the entry, whose number may be dynamic.
fn load_dword(b: &mut Builder<'_>, dword: Value) -> Value {
    let (slot, channel) = slot_and_channel(b, dword);
    let whole = UrbAddress::output(b).plus(b, slot).load_output(b, 0);
    b.alu(AluOp::ExtractDynamic, &[whole, channel])
}

/// A primitive's indices need not lie within one slot, so they move a dword at a time.
fn lower_indices(
    b: &mut Builder<'_>,
    mesh: MeshLayout,
    primitive: Value,
    access: IoAccess,
) -> Rewrite {
    let ty = access.ty(b, b.current());
    let entry = UrbAddress::output(b);
    let first = first_index_dword(b, mesh, primitive);
    if mesh.index_format == IndexFormat::U888x {
        let indices = access
            .value
            .expect("indices that are read back are not packed");
        let mut packed = b.extract(indices, 0);
        for corner in 1..mesh.corners {
            let index = b.extract(indices, corner);
            let placed = b.ishl_imm(index, corner * u8::BITS);
            packed = b.ior(packed, placed);
        }
        entry.store_dword(b, first, packed);
        return Rewrite::Remove;
    }

    let mut loaded = Values::new();
    for part in (0..ty.components()).filter(|&part| access.mask.contains(part)) {
        let dword = b.iadd_imm(first, u32::from(access.io.component) + part);
        if let Some(value) = access.value {
            let index = b.extract(value, part);
            entry.store_dword(b, dword, index);
        } else {
            let index = load_dword(b, dword);
            loaded.push(b.bitcast(index, ty.with_components(1)));
        }
    }
    if loaded.is_empty() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&loaded))
    }
}
