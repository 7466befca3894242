//! The control and evaluation shaders' I/O, in LDS and in rings.
//!
//! An unlinked stage cannot know the strides that its neighbour decides, or how many patches those
//! leave room for, so it loads them.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{BuiltIn, IoAccess, IoKind, Scalar, Shader, Stage, Type, Value, Values};

use super::{
    Arguments, access_lds, at_end, element, lds_barrier, load_lds, order_lds_with_outputs,
};
use crate::hardware::SLOT_BYTES;
use crate::intrinsics::*;
use crate::layout::TessellationLayout;

const DESCRIPTOR: Type = Type::vector(Scalar::U32, 4);

pub(super) fn lower_control(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &TessellationLayout,
) {
    order_lds_with_outputs(shader);
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let place =
            |map: &crate::layout::SlotMap| map.offset(access.io.location, access.io.component);
        if let IoKind::PerVertexInput(vertex) = access.kind {
            let record = input_vertex(b, layout, vertex);
            return access_lds(b, access, record, place(&layout.inputs));
        }
        if let (Some(value), Some((vector_offset, base))) =
            (access.value, in_ring(b, args, layout, access))
        {
            let ([descriptor, scalar_offset, index], mask) = (ring(b), access.mask);
            b.effect(StoreBufferAmd {
                value,
                descriptor,
                vector_offset,
                scalar_offset,
                index,
                base,
                mask,
            });
        }
        let vertex = access.kind.index();
        let record = kept_outputs(b, layout, vertex);
        access_lds(
            b,
            access,
            record,
            place(if vertex.is_some() {
                &layout.kept_vertex
            } else {
                &layout.kept_patch
            }),
        )
    });
    at_end(shader, |b| {
        lds_barrier(b);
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
        let Some(access) = b.io_access(inst).filter(|it| !it.kind.is_output()) else {
            return Rewrite::Keep;
        };
        let ty = b.ty(inst);
        let Some((vector_offset, base)) = in_ring(b, args, layout, access) else {
            return Rewrite::Value(b.undef(ty));
        };
        let [descriptor, scalar_offset, index] = ring(b);
        Rewrite::Value(b.emit(
            ty,
            LoadBufferAmd {
                descriptor,
                vector_offset,
                scalar_offset,
                index,
                base,
            },
        ))
    });
}

/// The vertices of the patches that this stage reads.
pub(super) fn patch_vertices(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &TessellationLayout,
) -> Value {
    match b.stage() {
        Some(Stage::TessControl) => b.imm_u32(layout.input_vertices),
        _ if layout.ring_vertex.is_fixed() => args.system(b, BuiltIn::PATCH_VERTICES),
        _ => b.imm_u32(layout.output_vertices),
    }
}

fn patch(b: &mut Builder<'_>) -> Value {
    b.emit(Type::U32, LoadTessRelPatchIdAmd {})
}

fn patches(b: &mut Builder<'_>, layout: &TessellationLayout) -> Value {
    match layout.inputs.is_fixed() || layout.ring_vertex.is_fixed() {
        true => b.emit(Type::U32, LoadTcsNumPatchesAmd {}),
        false => b.imm_u32(layout.patches),
    }
}

/// Where the input vertex that has this number in the workgroup starts.
fn input_address(b: &mut Builder<'_>, layout: &TessellationLayout, number: Value) -> Value {
    let stride = match layout.inputs.is_fixed() {
        true => b.emit(Type::U32, LoadLshsVertexStrideAmd {}),
        false => b.imm_u32(layout.input_stride),
    };
    let skipped = b.imul(stride, number);
    b.iadd_imm(skipped, TessellationLayout::RESERVED_BYTES)
}

fn input_vertex(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Value) -> Value {
    let patch = patch(b);
    let number = element(b, vertex, patch, layout.input_vertices);
    input_address(b, layout, number)
}

/// Where the patch keeps the outputs of one vertex, or else its own.
fn kept_outputs(b: &mut Builder<'_>, layout: &TessellationLayout, vertex: Option<Value>) -> Value {
    let (patches, patch) = (patches(b, layout), patch(b));
    let inputs = b.imul_imm(patches, layout.input_vertices);
    let first = input_address(b, layout, inputs);
    let own = element(b, first, patch, layout.output_stride());
    let vertex = vertex.unwrap_or_else(|| b.imm_u32(layout.output_vertices));
    element(b, own, vertex, SLOT_BYTES * layout.kept_vertex.count())
}

/// The descriptor, scalar offset and index of an access to the ring between the two stages.
fn ring(b: &mut Builder<'_>) -> [Value; 3] {
    let descriptor = b.emit(DESCRIPTOR, LoadRingTessOffchipAmd {});
    [
        descriptor,
        b.emit(Type::U32, LoadRingTessOffchipOffsetAmd {}),
        b.imm_u32(0),
    ]
}

/// The vector offset and the base of an access in that ring, where a slot's vertices lie together.
fn in_ring(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &TessellationLayout,
    access: IoAccess,
) -> Option<(Value, u32)> {
    let map = if access.kind.index().is_some() {
        &layout.ring_vertex
    } else {
        &layout.ring_patch
    };
    let slot = b.iadd_imm(access.offset, map.rank(access.io.location)?);
    let (patches, patch) = (patches(b, layout), patch(b));
    let (start, count, number) = match access.kind.index() {
        Some(vertex) => {
            let each = match access.kind.is_output() {
                true => b.imm_u32(layout.output_vertices),
                false => patch_vertices(b, args, layout),
            };
            let first = b.imul(patch, each);
            (b.imm_u32(0), b.imul(patches, each), b.iadd(first, vertex))
        }
        None if b.is_constant(patches) => (b.imm_u32(layout.patch_data_offset), patches, patch),
        None => (
            b.emit(Type::U32, LoadHsOutPatchDataOffsetAmd {}),
            patches,
            patch,
        ),
    };
    let spare = b.imm_u32(TessellationLayout::RING_ALIGN - 1);
    let padded = element(b, spare, count, SLOT_BYTES);
    let slot_bytes = b.iand_imm(padded, TessellationLayout::RING_ALIGN.wrapping_neg());
    let skipped = b.imul(slot_bytes, slot);
    let start = b.iadd(start, skipped);
    Some((
        element(b, start, number, SLOT_BYTES),
        4 * u32::from(access.io.component),
    ))
}

fn write_factors(b: &mut Builder<'_>, layout: &TessellationLayout) {
    let (record, patch, index) = (kept_outputs(b, layout, None), patch(b), b.imm_u32(0));
    let descriptor = b.emit(DESCRIPTOR, LoadRingTessFactorsAmd {});
    let scalar_offset = b.emit(Type::U32, LoadRingTessFactorsOffsetAmd {});
    let vector_offset = b.imul_imm(patch, 4 * layout.factors().len() as u32);
    for (base, levels) in (0..).step_by(16).zip(layout.factors().chunks(4)) {
        let places = levels
            .iter()
            .filter_map(|&(slot, at)| layout.kept_patch.offset(slot, at));
        let levels: Values = places
            .map(|bytes| load_lds(b, Type::F32, record, bytes))
            .collect();
        let (value, mask) = (b.vector(&levels), WriteMask::ALL);
        b.effect(StoreBufferAmd {
            value,
            descriptor,
            vector_offset,
            scalar_offset,
            index,
            base,
            mask,
        });
    }
}
