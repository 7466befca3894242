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
use ir_core::{BuiltIn, IoAccess, IoKind, Shader, Stage, Type, Value, Values};

use super::arguments::DESCRIPTOR;
use super::build::{add_scaled, at_end};
use super::{Arguments, lds};
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS};
use crate::intrinsics::{
    LoadBufferAmd, LoadHsOutPatchDataOffsetAmd, LoadLshsVertexStrideAmd, LoadRingTessFactorsAmd,
    LoadRingTessFactorsOffsetAmd, LoadRingTessOffchipAmd, LoadRingTessOffchipOffsetAmd,
    LoadTcsNumPatchesAmd, LoadTessRelPatchIdAmd, StoreBufferAmd,
};
use crate::layout::TessellationLayout;

pub(super) fn lower_control(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &TessellationLayout,
) {
    lds::order_with_outputs(shader);
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        if let IoKind::PerVertexInput(vertex) = access.kind {
            let record = input_record(b, layout, vertex);
            return lds::lower_access(b, access, record, &layout.inputs);
        }
        if let Some(address) = ring_address(b, args, layout, access)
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
        let invocation = args.system(b, BuiltIn::INVOCATION_ID);
        let is_first = b.ieq_imm(invocation, 0);
        b.if_then(is_first, |b| write_factors(b, layout));
    });
}

pub(super) fn lower_evaluation(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &TessellationLayout,
) {
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst).filter(|access| !access.kind.is_output()) else {
            return Rewrite::Keep;
        };
        let ty = b.ty(inst);
        Rewrite::Value(match ring_address(b, args, layout, access) {
            Some(address) => address.load(b, ty),
            None => b.undef(ty),
        })
    });
}

/// How many vertices the patches have that this stage reads.
pub(super) fn patch_vertices(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &TessellationLayout,
) -> Value {
    if b.stage() == Some(Stage::TessControl) {
        b.imm_u32(layout.input_vertices)
    } else if layout.ring_vertex.is_fixed() {
        args.system(b, BuiltIn::PATCH_VERTICES)
    } else {
        b.imm_u32(layout.output_vertices)
    }
}

/// The patch's number in the control shader's workgroup.
fn patch_number(b: &mut Builder<'_>) -> Value {
    b.emit(Type::U32, LoadTessRelPatchIdAmd {})
}

/// How many patches that workgroup has.
fn patch_count(b: &mut Builder<'_>, layout: &TessellationLayout) -> Value {
    if layout.inputs.is_fixed() || layout.ring_vertex.is_fixed() {
        b.emit(Type::U32, LoadTcsNumPatchesAmd {})
    } else {
        b.imm_u32(layout.patches)
    }
}

/// The address in LDS that follows the workgroup's first `count` input vertices.
fn after_input_vertices(b: &mut Builder<'_>, layout: &TessellationLayout, count: Value) -> Value {
    let stride = if layout.inputs.is_fixed() {
        b.emit(Type::U32, LoadLshsVertexStrideAmd {})
    } else {
        b.imm_u32(layout.input_stride)
    };
    let skipped = b.imul(stride, count);
    b.iadd_imm(skipped, TessellationLayout::RESERVED_BYTES)
}

/// The address in LDS of one input vertex of this patch.
fn input_record(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Value) -> Value {
    let patch = patch_number(b);
    let earlier_vertices = add_scaled(b, vertex, patch, layout.input_vertices);
    after_input_vertices(b, layout, earlier_vertices)
}

/// The address in LDS of the outputs of one vertex of this patch, or else of the patch itself.
fn output_record(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Option<Value>) -> Value {
    let patches = patch_count(b, layout);
    let patch = patch_number(b);
    let all_input_vertices = b.imul_imm(patches, layout.input_vertices);
    let first_patch = after_input_vertices(b, layout, all_input_vertices);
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

/// A byte of the workgroup's part of the off-chip ring: the sum of both fields.
#[derive(Clone, Copy)]
struct RingAddress {
    vector_offset: Value,
    base: u32,
}

impl RingAddress {
    fn load(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let load = LoadBufferAmd {
            descriptor: b.emit(DESCRIPTOR, LoadRingTessOffchipAmd {}),
            vector_offset: self.vector_offset,
            scalar_offset: b.emit(Type::U32, LoadRingTessOffchipOffsetAmd {}),
            index: b.imm_u32(0),
            base: self.base,
        };
        b.emit(ty, load)
    }

    fn store(self, b: &mut Builder<'_>, value: Value, mask: WriteMask) {
        let store = StoreBufferAmd {
            value,
            descriptor: b.emit(DESCRIPTOR, LoadRingTessOffchipAmd {}),
            vector_offset: self.vector_offset,
            scalar_offset: b.emit(Type::U32, LoadRingTessOffchipOffsetAmd {}),
            index: b.imm_u32(0),
            base: self.base,
            mask,
        };
        b.effect(store);
    }
}

/// Where an access is in the off-chip ring, unless its slot does not go there.
///
/// The ring has one row for each slot, which holds that slot of all the workgroup's vertices, or of
/// all its patches. The per-vertex rows come first.
fn ring_address(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &TessellationLayout,
    access: IoAccess,
) -> Option<RingAddress> {
    let vertex = access.kind.index();
    let slots = if vertex.is_some() {
        &layout.ring_vertex
    } else {
        &layout.ring_patch
    };
    let row = b.iadd_imm(access.offset, slots.rank(access.io.location)?);
    let patches = patch_count(b, layout);
    let patch = patch_number(b);

    let first_row;
    let columns;
    let column;
    if let Some(vertex) = vertex {
        let vertices = if access.kind.is_output() {
            b.imm_u32(layout.output_vertices)
        } else {
            patch_vertices(b, args, layout)
        };
        let earlier_vertices = b.imul(patch, vertices);
        first_row = b.imm_u32(0);
        columns = b.imul(patches, vertices);
        column = b.iadd(earlier_vertices, vertex);
    } else {
        first_row = if b.is_constant(patches) {
            b.imm_u32(layout.patch_data_offset)
        } else {
            b.emit(Type::U32, LoadHsOutPatchDataOffsetAmd {})
        };
        columns = patches;
        column = patch;
    }

    let rounding = b.imm_u32(TessellationLayout::RING_ALIGN - 1);
    let padded = add_scaled(b, rounding, columns, SLOT_BYTES);
    let row_bytes = b.iand_imm(padded, !(TessellationLayout::RING_ALIGN - 1));
    let earlier_rows = b.imul(row_bytes, row);
    let row_start = b.iadd(first_row, earlier_rows);
    Some(RingAddress {
        vector_offset: add_scaled(b, row_start, column, SLOT_BYTES),
        base: DWORD_BYTES * u32::from(access.io.component),
    })
}

/// Copies the patch's levels from LDS to the factor ring, up to four dwords a store.
fn write_factors(b: &mut Builder<'_>, layout: &TessellationLayout) {
    let factors = layout.factors();
    let record = output_record(b, layout, None);
    let patch = patch_number(b);
    let index = b.imm_u32(0);
    let descriptor = b.emit(DESCRIPTOR, LoadRingTessFactorsAmd {});
    let scalar_offset = b.emit(Type::U32, LoadRingTessFactorsOffsetAmd {});
    let vector_offset = b.imul_imm(patch, DWORD_BYTES * factors.len() as u32);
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
        b.effect(StoreBufferAmd {
            value,
            descriptor,
            vector_offset,
            scalar_offset,
            index,
            base: SLOT_BYTES * number,
            mask: WriteMask::ALL,
        });
    }
}
