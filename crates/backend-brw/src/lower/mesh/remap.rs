//! Per-primitive varyings as flat per-vertex ones, for Intel's Wa_18019110168.
//!
//! On DG2, a fragment gets wrong per-primitive varyings if the mesh also has clip distances. So those
//! varyings get slots of the VUE, and the fragment shader reads them flat, from the provoking vertex.
//!
//! Primitives may share that vertex, so each gets one more vertex after those that the shader declares.
//! Its per-primitive stores go straight there. Once all invocations are done, the provoking vertex's
//! other slots are copied to it, and it takes that vertex's place among the indices. Each primitive
//! reads only declared vertices and writes only its own, so they need no order.

use ir_backend::ProvokingVertex;
use ir_builder::Builder;
use ir_core::intrinsics::Ordering;
use ir_core::{Location, Value};

use super::{element, first_index_dword, load_dword, share_out, wait_for};
use crate::intrinsics::DriverField;
use crate::layout::{MeshLayout, StageLayout};
use crate::lower::driver_value;
use crate::lower::urb::UrbAddress;

/// The vertex that holds the varyings of `primitive`.
pub(super) fn own_vertex(b: &mut Builder<'_>, mesh: MeshLayout, primitive: Value) -> Value {
    b.iadd_imm(primitive, mesh.max_vertices - mesh.max_primitives)
}

/// Builds the end of the shader, after the primitive count is written. `remapped` has the varyings.
pub(super) fn split_provoking_vertices(
    b: &mut Builder<'_>,
    mesh: MeshLayout,
    layout: &StageLayout,
    remapped: &[Location],
    provoking: ProvokingVertex,
) {
    wait_for(b, Ordering::OUTPUT);
    let corner = match provoking {
        ProvokingVertex::First => b.imm_u32(0),
        ProvokingVertex::Last => b.imm_u32(mesh.corners - 1),
        ProvokingVertex::Dynamic => driver_value(b, DriverField::ProvokingVertex, 0),
    };
    // Only the first invocation has the count that holds, so it is read back.
    let header = UrbAddress::output(b).load_output(b, 0);
    let count = b.extract(header, 0);
    let vue = &layout.outputs;
    share_out(b, count, mesh.max_primitives, |b, primitive| {
        let indices = first_index_dword(b, mesh, primitive);
        let index_dword = b.iadd(indices, corner);
        // A culled primitive's indices may be anything, and must not lead outside the entry.
        let written = load_dword(b, index_dword);
        let last_vertex = b.imm_u32(mesh.max_vertices - 1);
        let shared = b.umin(written, last_vertex);
        let own = own_vertex(b, mesh, primitive);
        let from = element(b, vue, shared);
        let to = element(b, vue, own);
        for slot in 0..vue.slots() {
            let is_per_vertex =
                |location| layout.written.contains(&location) && !remapped.contains(&location);
            if vue.locations(slot).any(is_per_vertex) {
                let whole = from.load_output(b, mesh.vertex_slot + slot);
                let dwords = [0, 1, 2, 3].map(|channel| Some(b.extract(whole, channel)));
                to.store(b, mesh.vertex_slot + slot, dwords, None);
            }
        }
        UrbAddress::output(b).store_dword(b, index_dword, own);
    });
}
