//! The I/O of control and evaluation shaders.
//!
//! A control shader runs in the same workgroup as the vertex shader, so its inputs are in LDS. The
//! evaluation shader is launched on its own, and reads them from the *off-chip ring* in video
//! memory. The tessellator reads the levels from a second ring, the *factor ring*.
//!
//! ```text
//! control:     load_per_vertex_input    ->  load_shared
//!              store_per_vertex_output  ->  store_buffer_amd, if the evaluation shader reads it
//!                                           store_shared, if this shader reads it back
//!              return                   ->  barrier; invocation 0 copies the levels to the factor ring
//! evaluation:  load_per_vertex_input    ->  load_buffer_amd
//! ```
//!
//! `docs/backend-aco.md` has the addresses. An unlinked stage cannot know the strides that its
//! neighbour decides, or how many patches those leave room for, so it loads them.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoAccess, IoKind, Shader, Stage, Type, Value, Values};

use super::build::{add_scaled, at_end};
use super::rings::BufferAddress;
use super::{lds, waves};
use crate::hardware::descriptor::Ring;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, packed, tess_state};
use crate::layout::ArgumentKind::{FactorOffset, OffchipOffset, PatchIds, TessPatch, TessState};
use crate::layout::TessellationLayout;

pub(super) fn lower_control(shader: &mut Shader, layout: &TessellationLayout) {
    lds::order_with_outputs(shader);
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        if let IoKind::PerVertexInput(vertex) = access.kind {
            let record = input_record(b, layout, vertex);
            return lds::lower_access(b, access, record, &layout.inputs);
        }
        if let Some(address) = ring_address(b, layout, access)
            && let Some(value) = access.value
        {
            address.store(b, value, access.mask);
        }
        let vertex = access.kind.index();
        let slots = if vertex.is_some() {
            &layout.kept_vertex
        } else {
            &layout.kept_patch
        };
        let record = output_record(b, layout, vertex);
        lds::lower_access(b, access, record, slots)
    });
    at_end(shader, |b| {
        // Any invocation may have written the levels.
        lds::barrier(b);
        let invocation = PatchIds.load_field(b, packed::CONTROL_INVOCATION);
        let is_first = b.ieq_imm(invocation, 0);
        b.if_then(is_first, |b| write_factors(b, layout));
    });
    // A wave that skips the shader ends, and the shader's barriers then no longer wait for it.
    waves::guard(shader, |b| {
        lds::barrier(b);
        waves::has_primitive(b)
    });
}

pub(super) fn lower_evaluation(shader: &mut Shader, layout: &TessellationLayout) {
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst).filter(|access| !access.kind.is_output()) else {
            return Rewrite::Keep;
        };
        let ty = b.ty(inst);
        Rewrite::Value(match ring_address(b, layout, access) {
            Some(address) => address.load(b, ty),
            None => b.undef(ty),
        })
    });
}

/// How many vertices the patches have that this stage reads.
pub(super) fn patch_vertices(b: &mut Builder<'_>, layout: &TessellationLayout) -> Value {
    let known = match b.stage() {
        Some(Stage::TessControl) => (!layout.has_dynamic_input).then_some(layout.input_vertices),
        _ => (!layout.ring_vertex.is_fixed()).then_some(layout.output_vertices),
    };
    if let Some(count) = known {
        return b.imm_u32(count);
    }
    let last = TessState.load_field(b, tess_state::LAST_VERTEX);
    b.iadd_imm(last, 1)
}

/// The patch's number in the control shader's workgroup.
fn patch_number(b: &mut Builder<'_>) -> Value {
    match b.stage() {
        Some(Stage::TessControl) => PatchIds.load_field(b, packed::PATCH),
        _ => TessPatch.load(b),
    }
}

/// How many patches that workgroup has.
fn patch_count(b: &mut Builder<'_>, layout: &TessellationLayout) -> Value {
    if layout.loads_patch_count() {
        TessState.load_field(b, tess_state::PATCHES)
    } else {
        b.imm_u32(layout.patches)
    }
}

/// The address in LDS that follows `patches` input patches and `vertices` more vertices.
fn after_inputs(
    b: &mut Builder<'_>,
    layout: &TessellationLayout,
    patches: Value,
    vertices: Value,
) -> Value {
    let stride = if layout.inputs.is_fixed() {
        // As `SlotMap::stride`, in which only a vertex that has slots gets the spare dword.
        let slots = TessState.load_field(b, tess_state::INPUT_SLOTS);
        let one = b.imm_u32(1);
        let spare_dwords = b.umin(slots, one);
        let dwords = add_scaled(b, spare_dwords, slots, SLOT_DWORDS);
        b.imul_imm(dwords, DWORD_BYTES)
    } else {
        b.imm_u32(layout.input_stride)
    };
    let patch_size = patch_vertices(b, layout);
    let in_patches = b.imul(patches, patch_size);
    let count = b.iadd(in_patches, vertices);
    let skipped = b.imul(stride, count);
    b.iadd_imm(skipped, TessellationLayout::RESERVED_BYTES)
}

/// The address in LDS of one input vertex of this patch.
fn input_record(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Value) -> Value {
    let patch = patch_number(b);
    after_inputs(b, layout, patch, vertex)
}

/// The address in LDS of the outputs of one vertex of this patch, or else of the patch itself.
fn output_record(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Option<Value>) -> Value {
    let patches = patch_count(b, layout);
    let patch = patch_number(b);
    let zero = b.imm_u32(0);
    let first_patch = after_inputs(b, layout, patches, zero);
    let own_patch = add_scaled(b, first_patch, patch, layout.output_stride());
    // The patch's own outputs follow its last vertex.
    let earlier_vertices = vertex.unwrap_or_else(|| b.imm_u32(layout.output_vertices));
    add_scaled(
        b,
        own_patch,
        earlier_vertices,
        SLOT_BYTES * layout.kept_vertex.count(),
    )
}

/// Where an access is in the off-chip ring, unless its slot does not go there.
///
/// The ring has one row for each slot, which holds that slot of all the workgroup's vertices, or of
/// all its patches. The per-vertex rows come first.
fn ring_address(
    b: &mut Builder<'_>,
    layout: &TessellationLayout,
    access: IoAccess,
) -> Option<BufferAddress> {
    let vertex = access.kind.index();
    let slots = if vertex.is_some() {
        &layout.ring_vertex
    } else {
        &layout.ring_patch
    };
    let row = b.iadd_imm(access.offset, slots.rank(access.io.location)?);
    let patch = patch_number(b);
    let vertex_row_bytes = if layout.loads_patch_count() {
        let units = TessState.load_field(b, tess_state::ROW_SIZE);
        b.imul_imm(units, TessellationLayout::RING_ALIGN)
    } else {
        b.imm_u32(layout.vertex_slot_bytes())
    };

    let offset = if let Some(vertex) = vertex {
        let vertices = if access.kind.is_output() {
            b.imm_u32(layout.output_vertices)
        } else {
            patch_vertices(b, layout)
        };
        let earlier_vertices = b.imul(patch, vertices);
        let column = b.iadd(earlier_vertices, vertex);
        let row_start = b.imul(vertex_row_bytes, row);
        add_scaled(b, row_start, column, SLOT_BYTES)
    } else {
        let vertex_rows = if layout.ring_vertex.is_fixed() && !access.kind.is_output() {
            TessState.load_field(b, tess_state::OUTPUT_SLOTS)
        } else {
            b.imm_u32(layout.ring_vertex.count())
        };
        let first_row = b.imul(vertex_row_bytes, vertex_rows);
        let patches = patch_count(b, layout);
        let rounding = b.imm_u32(TessellationLayout::RING_ALIGN - 1);
        let padded = add_scaled(b, rounding, patches, SLOT_BYTES);
        let row_bytes = b.iand_imm(padded, !(TessellationLayout::RING_ALIGN - 1));
        let earlier_rows = b.imul(row_bytes, row);
        let row_start = b.iadd(first_row, earlier_rows);
        add_scaled(b, row_start, patch, SLOT_BYTES)
    };
    let start = OffchipOffset.load(b);
    let slot = BufferAddress::in_ring(b, Ring::Offchip, start, offset);
    Some(slot.plus(DWORD_BYTES * u32::from(access.io.component)))
}

/// Copies the patch's levels from LDS to the factor ring, up to four dwords a store.
fn write_factors(b: &mut Builder<'_>, layout: &TessellationLayout) {
    let factors = layout.factors();
    let record = output_record(b, layout, None);
    let patch = patch_number(b);
    let start = FactorOffset.load(b);
    let offset = b.imul_imm(patch, DWORD_BYTES * factors.len() as u32);
    let address = BufferAddress::in_ring(b, Ring::Factors, start, offset);
    for (number, chunk) in (0..).zip(factors.chunks(SLOT_DWORDS as usize)) {
        let mut levels = Values::new();
        for &(slot, component) in chunk {
            let bytes = layout
                .kept_patch
                .offset(slot, component)
                .expect("a control shader always keeps its levels in LDS");
            levels.push(lds::load(b, Type::F32, record, bytes));
        }
        let value = b.vector(&levels);
        address
            .plus(SLOT_BYTES * number)
            .store(b, value, WriteMask::ALL);
    }
}
