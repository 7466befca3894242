//! Passes vertices to a control or geometry shader through local memory.
//!
//! No fixed-function hardware lies between those stages and the one before. They share a piece of
//! memory, and each computes its own addresses (`ir3_nir_lower_tess.c`):
//!
//! ```text
//! byte = primitive × primitive stride + vertex × vertex stride + the slot's offset + 4 × component
//! ```
//!
//! The primitive, and the producer's vertex, come from the [header](HeaderField). The producer picks
//! each slot's offset, and publishes them as a [`PrimitiveMap`](crate::layout::PrimitiveMap). The
//! consumer reads the map and the strides from its constant file, so that it can be compiled alone.
//!
//! ```text
//! store_output %y, 0, io=generic3.y            =>  store_shared_ir3 %y, %vertex_start, base=32 + 4
//!
//! load_per_vertex_input %v, 0, io=generic3.y   =>  %slot = load_primitive_location_ir3 0, index=16
//!                                                  load_shared_ir3 %vertex_start + %slot, base=4
//! ```

use ir_builder::{Builder, PassError};
use ir_core::{IoAccess, Shader, Stage, Type, Value, Values};
use ir_passes::target::{GatheredOutput, gather_outputs};

use super::{Context, chain, small_product};
use crate::hardware::DWORD_BYTES;
use crate::hardware::header::HeaderField;
use crate::intrinsics::{
    LoadGsHeaderIr3, LoadPrimitiveLocationIr3, LoadSharedIr3, LoadTcsHeaderIr3,
    LoadVsPrimitiveStrideIr3, LoadVsVertexStrideIr3, StoreSharedIr3,
};
use crate::layout::{LocalLayout, Preload, StageLayout, map_index};

/// One field of the header. Its intrinsic is named after the `reader` of local memory, also in the
/// stage that writes.
pub(super) fn header_field(
    b: &mut Builder<'_>,
    layout: &mut StageLayout,
    reader: Stage,
    field: HeaderField,
) -> Value {
    layout.preload(Preload::Header, 0);
    let header = match reader {
        Stage::TessControl => b.emit(Type::U32, LoadTcsHeaderIr3 {}),
        _ => b.emit(Type::U32, LoadGsHeaderIr3 {}),
    };
    let shifted = b.ushr_imm(header, field.shift);
    b.iand_imm(shifted, field.mask())
}

/// The first byte of one vertex of this invocation's primitive.
fn vertex_start(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    layout: &mut StageLayout,
    reader: Stage,
    vertex: Value,
) -> Value {
    let field = HeaderField::primitive(context.stage(), context.key.a650);
    let primitive = header_field(b, layout, reader, field);
    let primitive_stride = b.emit(Type::U32, LoadVsPrimitiveStrideIr3 {});
    let vertex_stride = b.emit(Type::U32, LoadVsVertexStrideIr3 {});
    let primitive_offset = small_product(b, primitive, primitive_stride);
    let vertex_offset = small_product(b, vertex, vertex_stride);
    b.iadd(primitive_offset, vertex_offset)
}

/// The producer's offset for the slot that `access` reaches. A dynamic index picks the entry of the
/// map, since a producer leaves no room for the elements of an array that it does not write.
pub(super) fn load_map_entry(b: &mut Builder<'_>, access: IoAccess) -> Result<Value, PassError> {
    let load = LoadPrimitiveLocationIr3 {
        offset: access.offset,
        index: map_index(access.io.location)?,
        count: access.io.slots.into(),
    };
    Ok(b.emit(Type::U32, load))
}

/// The value of the current instruction, which is `access`, a load from input `vertex`.
pub(super) fn load_input(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    layout: &mut StageLayout,
    access: IoAccess,
    vertex: Value,
) -> Result<Value, PassError> {
    let start = vertex_start(b, context, layout, context.stage(), vertex);
    let slot_offset = load_map_entry(b, access)?;
    let load = LoadSharedIr3 {
        offset: b.iadd(start, slot_offset),
        base: DWORD_BYTES * u32::from(access.io.component),
    };
    Ok(b.emit(b.current_type(), load))
}

/// Writes the vertex to local memory as the shader ends, with one store for each run of components.
pub(super) fn store_outputs(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let reader = context.consumer.stage;
    let local = LocalLayout::of(shader, context.consumer.input_vertices)?;
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            let vertex = header_field(b, layout, reader, HeaderField::VERTEX);
            let start = vertex_start(b, context, layout, reader, vertex);
            for run in outputs.chunk_by(are_neighbours) {
                store_run(b, &local, start, run);
            }
            chain::pass_on(b, layout, reader);
            Ok(())
        },
    )?;
    layout.local = Some(local);
    Ok(())
}

fn are_neighbours(one: &GatheredOutput, next: &GatheredOutput) -> bool {
    one.io.location == next.io.location && one.io.component + 1 == next.io.component
}

fn store_run(
    b: &mut Builder<'_>,
    local: &LocalLayout,
    vertex_start: Value,
    run: &[GatheredOutput],
) {
    let first = run[0].io;
    let slot_offset = local
        .map
        .offset(first.location)
        .expect("the map has every slot that is written");
    // The components of a slot may have different types.
    let dwords: Values = run
        .iter()
        .map(|output| b.bitcast(output.value, Type::U32))
        .collect();
    let value = b.vector(&dwords);
    b.effect(StoreSharedIr3 {
        value,
        offset: vertex_start,
        base: slot_offset + DWORD_BYTES * u32::from(first.component),
    });
}
