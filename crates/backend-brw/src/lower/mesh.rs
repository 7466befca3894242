//! The entries of task and mesh shaders, which a whole workgroup shares.
//!
//! Any invocation can write any slot, so a store to the mesh is one URB write. Fixed-function
//! hardware reads the entry in this order (Mesa's `brw_compile_mesh.cpp`):
//!
//! ```text
//! | primitive count | a dword for each corner | padding | primitives' records | VUEs |
//! ```

use ir_backend::lowering::{lower_launches, output_corners};
use ir_backend::slot::INDICES;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::SetMeshOutputs;
use ir_core::{AluOp, ExecModeKind, IoAccess, IoKind, Shader, Value, Values};

use super::mode_number;
use super::urb::{UrbAddress, slot_and_channel};
use crate::hardware::{FIRST_INDEX_DWORD, PAIR_SLOTS, SLOT_DWORDS, TASK_HEADER_SLOTS};
use crate::layout::{MeshLayout, SlotMap, StageLayout};

/// Slot 0 gets the number of mesh workgroups, and then the size of their grid.
pub(super) fn lower_task(shader: &mut Shader, layout: &mut StageLayout) {
    layout.entry_slots = TASK_HEADER_SLOTS;
    lower_launches(shader, |b, [x, y, z]| {
        let layer = b.imul(x, y);
        let total = b.imul(layer, z);
        UrbAddress::output(b).store(b, 0, [total, x, y, z].map(Some), None);
    });
}

pub(super) fn lower_mesh(shader: &mut Shader, layout: &mut StageLayout) {
    let corners = output_corners(&shader.entry_points[0]);
    let max_primitives = mode_number(shader, ExecModeKind::OUTPUT_PRIMITIVES);
    let max_vertices = mode_number(shader, ExecModeKind::OUTPUT_VERTICES);
    let index_slots = (FIRST_INDEX_DWORD + max_primitives * corners).div_ceil(SLOT_DWORDS);
    let primitive_slot = index_slots.next_multiple_of(PAIR_SLOTS);
    let vertex_slot = primitive_slot + max_primitives * layout.primitives.stride();
    layout.entry_slots = vertex_slot + max_vertices * layout.outputs.stride();
    layout.mesh = Some(MeshLayout {
        corners,
        primitive_slot,
        vertex_slot,
    });

    rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs { primitives, .. }) = b.intrinsic(inst) {
            UrbAddress::output(b).store(b, 0, [Some(primitives), None, None, None], None);
            return Rewrite::Remove;
        }
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match access.kind {
            IoKind::PerPrimitiveOutput(primitive) if INDICES.contains(&access.io.location) => {
                let earlier_corners = b.imul_imm(primitive, corners);
                lower_indices(b, earlier_corners, access)
            }
            IoKind::PerPrimitiveOutput(primitive) => {
                lower_element(b, &layout.primitives, primitive_slot, primitive, access)
            }
            IoKind::PerVertexOutput(vertex) => {
                lower_element(b, &layout.outputs, vertex_slot, vertex, access)
            }
            _ => Rewrite::Keep,
        }
    });
}

/// Lowers an access to element `index` of the array of records or VUEs that starts at `first_slot`.
fn lower_element(
    b: &mut Builder<'_>,
    map: &SlotMap,
    first_slot: u32,
    index: Value,
    access: IoAccess,
) -> Rewrite {
    let earlier_slots = b.imul_imm(index, map.stride());
    let slot = map.slot(access.io.location).map(|slot| first_slot + slot);
    let element = UrbAddress::output(b).plus(b, earlier_slots);
    element.lower_access_at(b, map, slot, access)
}

/// A primitive's indices need not lie within one slot, so they move a dword at a time.
fn lower_indices(b: &mut Builder<'_>, earlier_corners: Value, access: IoAccess) -> Rewrite {
    let ty = access.ty(b, b.current());
    let entry = UrbAddress::output(b);
    let mut loaded = Values::new();
    for part in (0..ty.components()).filter(|&part| access.mask.contains(part)) {
        let corner = u32::from(access.io.component) + part;
        let dword = b.iadd_imm(earlier_corners, FIRST_INDEX_DWORD + corner);
        if let Some(value) = access.value {
            let index = b.extract(value, part);
            entry.store_dword(b, dword, index);
        } else {
            let (slot, channel) = slot_and_channel(b, dword);
            let whole = entry.plus(b, slot).load_output(b, 0);
            let index = b.alu(AluOp::ExtractDynamic, &[whole, channel]);
            loaded.push(b.bitcast(index, ty.with_components(1)));
        }
    }
    if loaded.is_empty() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&loaded))
    }
}
