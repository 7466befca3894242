//! Geometry shaders.
//!
//! An invocation may emit many vertices, but a thread of the hardware exports only one vertex and one
//! primitive. So an emit leaves its vertex in LDS, with a byte of [flags](vertex_flag). At the end,
//! the thread that has a vertex's number exports it, and the primitive that ends there.
//!
//! Invocation t owns the records from t × `max_vertices` on. With `max_vertices` 5, a triangle strip
//! of four vertices gives:
//!
//! | record | flags | primitive |
//! |---|---|---|
//! | 0 | emitted, starts a strip | culled |
//! | 1 | emitted | culled |
//! | 2 | emitted, ends a primitive | 0, 1, 2 |
//! | 3 | emitted, ends a primitive, odd | 1, 3, 2 |
//! | 4 | none | culled |
//!
//! The stage before runs in the same workgroup, and has left the input vertices in LDS.

use ir_backend::lowering::gather_all;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{StageOp, WriteMask};
use ir_core::{IoKind, Name, Scalar, Shader, Type, Value};
use ir_passes::function::lower_returns;
use ir_passes::target::lower_geometry_counters;

use super::build::{add_scaled, at_end, extract_field, for_range, pack_fields};
use super::exports::{allocate, capture, export_packed_primitive, export_vertex};
use super::outputs::{Outputs, Written, written};
use super::{Arguments, lds};
use crate::hardware::{Bits, STREAMS, primitive, vertex_flag};
use crate::intrinsics::{ExportAsThreadAmd, LoadEsgsVertexStrideAmd, LoadGsVertexOffsetAmd};
use crate::layout::{Argument, GeometryLayout, RasterLayout};

pub(super) fn lower(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &GeometryLayout,
    raster: &RasterLayout,
) -> Result<(), PassError> {
    let written = STREAMS.map(|stream| written(shader, stream));
    lower_returns(shader);
    lower_geometry_counters(shader)?;
    gather_all(shader, |b, gathered| {
        if let Some(StageOp::EmitVertexWithCounter(emit)) = b.intrinsic_of(b.current()) {
            let record = own_record(b, args, layout, emit.count);
            Outputs::gathered(b, gathered).store(b, record, &layout.outputs);
        }
    })?;
    let stream_count = lower_emits(shader, args, layout);
    lower_inputs(shader, layout);
    at_end(shader, |b| {
        lds::barrier(b);
        let own_thread = args.load(b, Argument::Thread);
        let vertices = args.load(b, Argument::GroupVertices);
        let primitives = args.load(b, Argument::GroupPrimitives);
        allocate(b, own_thread, vertices, primitives);
        let first = b.imul_imm(own_thread, layout.max_vertices);
        let end = b.iadd_imm(first, layout.max_vertices);
        for_range(b, first..end, 1, |b, thread| {
            b.effect(ExportAsThreadAmd { thread });
            for (stream, written) in STREAMS.into_iter().zip(&written).take(stream_count) {
                export_record(b, args, layout, raster, thread, stream, written);
            }
        });
    });
    Ok(())
}

fn lower_inputs(shader: &mut Shader, layout: &GeometryLayout) {
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let IoKind::PerVertexInput(vertex) = access.kind else {
            return Rewrite::Keep;
        };
        let record = input_record(b, layout, vertex);
        lds::lower_access(b, access, record, &layout.inputs)
    });
}

/// The address in LDS of one corner of the input primitive.
fn input_record(b: &mut Builder<'_>, layout: &GeometryLayout, vertex: Value) -> Value {
    // The threads that made the corners come two to a register. Registers cannot be indexed here,
    // so `vertex` selects among them; that folds away if it is constant.
    let mut thread = b.imm_u32(0);
    for corner in 0..layout.input_corners {
        let pair = b.emit(Type::U32, LoadGsVertexOffsetAmd { base: corner / 2 });
        let corner_thread = extract_field(b, pair, Bits::half(corner % 2));
        let is_wanted = b.ieq_imm(vertex, corner);
        thread = b.select(is_wanted, corner_thread, thread);
    }
    let stride = if layout.inputs.is_fixed() {
        b.emit(Type::U32, LoadEsgsVertexStrideAmd {})
    } else {
        b.imm_u32(layout.input_stride)
    };
    b.imul(thread, stride)
}

/// The address in LDS of the output vertex that has this number in the workgroup.
fn output_record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &GeometryLayout,
    number: Value,
) -> Value {
    let first = args.load(b, Argument::GeometryOutputs);
    add_scaled(b, first, number, layout.output_stride())
}

/// The address in LDS of the vertex that this invocation emits after `count` others.
fn own_record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &GeometryLayout,
    count: Value,
) -> Value {
    let thread = args.load(b, Argument::Thread);
    let number = add_scaled(b, count, thread, layout.max_vertices);
    output_record(b, args, layout, number)
}

/// Turns emits into stores of flags, and returns how many streams have flags.
fn lower_emits(shader: &mut Shader, args: &mut Arguments, layout: &GeometryLayout) -> usize {
    let main = shader.entry_points[0].function;
    let mut b = Builder::at_start(shader, main);
    let zero = b.imm_u32(0);
    // A local for each stream: the vertices of its current strip.
    let strip_lengths = STREAMS.map(|_| {
        let length = b.local(Name::NONE, Type::U32);
        b.store(length, zero);
        length
    });
    let mut store_flags = |b: &mut Builder<'_>, count, stream: u32, flags| {
        let record = own_record(b, args, layout, count);
        let byte = b.convert(flags, Scalar::U8);
        let offset = layout.flags_offset() + stream;
        lds::store(b, byte, WriteMask::ALL, record, offset);
    };
    let mut stream_count = 0;
    rewrite_each(shader, |b, inst| {
        match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertexWithCounter(emit)) => {
                let strip_length = strip_lengths[emit.stream as usize];
                let earlier = b.load(strip_length);
                let flags = vertex_flags(b, earlier, layout.output_corners);
                let longer = b.iadd_imm(earlier, 1);
                store_flags(b, emit.count, emit.stream, flags);
                b.store(strip_length, longer);
            }
            Some(StageOp::EndPrimitiveWithCounter(end)) => {
                b.store(strip_lengths[end.stream as usize], zero);
            }
            // LDS starts undefined, so the records that were not emitted must say so.
            Some(StageOp::SetVertexCount(total)) => {
                let end = b.imm_u32(layout.max_vertices);
                for_range(b, total.count..end, 1, |b, unused| {
                    store_flags(b, unused, total.stream, zero)
                });
                stream_count = stream_count.max(total.stream as usize + 1);
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    });
    stream_count
}

/// The flags of a vertex that has `earlier` ones in its strip.
fn vertex_flags(b: &mut Builder<'_>, earlier: Value, corners: u32) -> Value {
    let emitted = b.imm_u32(vertex_flag::EMITTED);
    let starts_strip = b.imm_u32(vertex_flag::EMITTED | vertex_flag::STARTS_STRIP);
    let no_flags = b.imm_u32(0);
    let is_first = b.ieq_imm(earlier, 0);
    let is_incomplete = b.ult_imm(earlier, corners - 1);
    // Only triangles have a winding that alternates along the strip.
    let parity = b.iand_imm(earlier, u32::from(corners == 3));
    let odd = b.imul_imm(parity, vertex_flag::ODD);
    let ends_primitive = b.ior_imm(odd, vertex_flag::ENDS_PRIMITIVE);
    let of_vertex = b.select(is_first, starts_strip, emitted);
    let of_primitive = b.select(is_incomplete, no_flags, ends_primitive);
    b.ior(of_vertex, of_primitive)
}

/// Captures the record of `thread` if `stream` emitted it. Stream 0 also goes to the rasteriser.
fn export_record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &GeometryLayout,
    raster: &RasterLayout,
    thread: Value,
    stream: u8,
    written: &Written,
) {
    let record = output_record(b, args, layout, thread);
    let flags_offset = layout.flags_offset() + u32::from(stream);
    let flags = lds::load(b, Scalar::U8.into(), record, flags_offset);
    let flags = b.convert(flags, Scalar::U32);
    if stream == 0 {
        let packed = strip_primitive(b, thread, flags, layout.output_corners);
        export_packed_primitive(b, packed);
    }
    let emitted = b.iand_imm(flags, vertex_flag::EMITTED);
    let was_emitted = b.ine_imm(emitted, 0);
    b.if_then(was_emitted, |b| {
        let outputs = Outputs::load(b, record, &layout.outputs, written);
        capture(b, args, raster, &outputs, stream);
        if stream == 0 {
            export_vertex(b, raster, &outputs);
        }
    });
}

/// The primitive that ends at a thread's vertex, which is culled if none does. Every other triangle
/// swaps its last two corners, which keeps both its winding and its first, provoking vertex.
fn strip_primitive(b: &mut Builder<'_>, thread: Value, flags: Value, corners: u32) -> Value {
    let odd = extract_field(b, flags, Bits::new(vertex_flag::ODD.ilog2(), 1));
    // The field takes only the lowest bit.
    const { assert!(vertex_flag::ENDS_PRIMITIVE == 1) };
    let is_culled = b.inot(flags);
    let mut fields = vec![(Some(is_culled), primitive::CULLED)];
    for corner in 0..corners {
        let vertices_back = corners - 1 - corner;
        let vertex = b.iadd_imm(thread, vertices_back.wrapping_neg());
        let vertex = match (corners, corner) {
            (3, 1) => b.iadd(vertex, odd),
            (3, 2) => b.isub(vertex, odd),
            _ => vertex,
        };
        fields.push((Some(vertex), primitive::corner(corner)));
    }
    pack_fields(b, &fields)
}
