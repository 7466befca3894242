//! The entries of task and mesh shaders, which a whole workgroup shares.

use ir_backend::lowering::{lower_launches, output_corners};
use ir_backend::slot::INDICES;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::SetMeshOutputs;
use ir_core::{AluOp, ExecModeKind, IoAccess, IoKind, Shader, Value, Values};

use super::mode_number;
use super::urb::Origin;

use crate::layout::{MeshLayout, StageLayout};

/// Slot 0 gets the number of mesh workgroups, and then the size of their grid.
pub(super) fn lower_task(shader: &mut Shader, layout: &mut StageLayout) {
    layout.entry_slots = 2;
    lower_launches(shader, |b, grid| {
        let total = grid
            .into_iter()
            .reduce(|product, size| b.imul(product, size));
        Origin::output(b).store(
            b,
            0,
            &[[total, Some(grid[0]), Some(grid[1]), Some(grid[2])]],
        );
    });
}

pub(super) fn lower_mesh(shader: &mut Shader, layout: &mut StageLayout) {
    let corners = output_corners(&shader.entry_points[0]);
    let primitives = mode_number(shader, ExecModeKind::OUTPUT_PRIMITIVES);
    let (records, vues) = (&layout.primitives, &layout.outputs);
    let primitive_slot = 2 * (1 + primitives * corners).div_ceil(8);
    let vertex_slot = primitive_slot + primitives * records.stride();
    layout.entry_slots =
        vertex_slot + mode_number(shader, ExecModeKind::OUTPUT_VERTICES) * vues.stride();
    layout.mesh = Some(MeshLayout {
        corners,
        primitive_slot,
        vertex_slot,
    });

    rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs { primitives, .. }) = b.intrinsic(inst) {
            Origin::output(b).store(b, 0, &[[Some(primitives), None, None, None]]);
            return Rewrite::Remove;
        }
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let (map, first, index) = match access.kind {
            IoKind::PerPrimitiveOutput(primitive) if INDICES.contains(&access.io.location) => {
                let first = b.imul_imm(primitive, corners);
                return indices(b, first, access);
            }
            IoKind::PerPrimitiveOutput(primitive) => (records, primitive_slot, primitive),
            IoKind::PerVertexOutput(vertex) => (vues, vertex_slot, vertex),
            _ => return Rewrite::Keep,
        };
        let earlier = b.imul_imm(index, map.stride());
        let slot = map.slot(access.io.location).map(|slot| first + slot);
        Origin::output(b)
            .plus(b, earlier)
            .access_at(b, map, slot, access)
    });
}

/// A primitive's indices need not lie within one slot, so they move a dword at a time.
fn indices(b: &mut Builder<'_>, first: Value, access: IoAccess) -> Rewrite {
    let ty = access.value.map_or(b.current_type(), |value| b.ty(value));
    let (entry, mut loaded) = (Origin::output(b), Values::new());
    for corner in (0..ty.components()).filter(|&at| access.mask.contains(at)) {
        let dword = b.iadd_imm(first, 1 + u32::from(access.io.component) + corner);
        if let Some(value) = access.value {
            let index = b.extract(value, corner);
            entry.store_dword(b, dword, index);
        } else {
            let (slot, channel) = (b.ushr_imm(dword, 2), b.iand_imm(dword, 3));
            let whole = entry.plus(b, slot).load(b, 0, true);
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
