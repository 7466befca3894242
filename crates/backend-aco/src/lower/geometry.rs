//! Geometry shaders.
//!
//! An emit leaves a vertex and its flags in LDS. At the end, the thread that has a vertex's number
//! exports it, and the primitive that ends there.

use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{StageOp, WriteMask};
use ir_core::{IoKind, Name, Scalar, Shader, Type, Value};
use ir_passes::target::{gather_outputs, lower_geometry_counters};

use super::exports::{allocate, capture, export, export_vertex, for_range};
use super::outputs::{Outputs, Written, written};
use super::{
    Arguments, access_lds, at_end, element, field, lds_barrier, load_lds, pack, store_lds,
};
use crate::hardware::{Bits, primitive, target, vertex_flag};
use crate::intrinsics::*;
use crate::layout::{Argument, GeometryLayout, RasterLayout};

const STREAMS: [u8; 4] = [0, 1, 2, 3];

pub(super) fn lower(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &GeometryLayout,
    raster: &RasterLayout,
) -> Result<(), PassError> {
    let written = STREAMS.map(|stream| written(shader, stream));
    ir_passes::function::lower_returns(shader);
    lower_geometry_counters(shader)?;
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            if let Some(StageOp::EmitVertexWithCounter(emit)) = b.intrinsic_of(b.current()) {
                let record = own_record(b, args, layout, emit.count);
                Outputs::gathered(b, gathered).store(b, record, &layout.outputs);
            }
            Ok(())
        },
    )?;
    let counted = lower_emits(shader, args, layout);
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if let IoKind::PerVertexInput(vertex) = access.kind => {
            let record = input_record(b, layout, vertex);
            access_lds(
                b,
                access,
                record,
                layout
                    .inputs
                    .offset(access.io.location, access.io.component),
            )
        }
        _ => Rewrite::Keep,
    });
    at_end(shader, |b| {
        lds_barrier(b);
        let [thread, vertices, primitives] = [
            Argument::Thread,
            Argument::GroupVertices,
            Argument::GroupPrimitives,
        ]
        .map(|it| args.load(b, it));
        allocate(b, thread, vertices, primitives);
        let first = b.imul_imm(thread, layout.max_vertices);
        let end = b.iadd_imm(first, layout.max_vertices);
        for_range(b, [first, end], 1, |b, thread| {
            b.effect(ExportAsThreadAmd { thread });
            for stream in STREAMS.into_iter().take(counted) {
                export_record(
                    b,
                    args,
                    (layout, raster),
                    thread,
                    (stream, &written[usize::from(stream)]),
                );
            }
        });
    });
    Ok(())
}

fn input_record(b: &mut Builder<'_>, layout: &GeometryLayout, vertex: Value) -> Value {
    let mut thread = b.imm_u32(0);
    for corner in 0..layout.input_corners {
        let pair = b.emit(Type::U32, LoadGsVertexOffsetAmd { base: corner / 2 });
        let half = field(b, pair, Bits::new(corner % 2 * 16, 16));
        let is_wanted = b.ieq_imm(vertex, corner);
        thread = b.select(is_wanted, half, thread);
    }
    let stride = match layout.inputs.is_fixed() {
        true => b.emit(Type::U32, LoadEsgsVertexStrideAmd {}),
        false => b.imm_u32(layout.input_stride),
    };
    b.imul(thread, stride)
}

/// Where the output vertex that has this number in the workgroup is.
fn record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &GeometryLayout,
    number: Value,
) -> Value {
    let first = args.load(b, Argument::GeometryOutputs);
    element(b, first, number, layout.output_stride())
}

fn own_record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &GeometryLayout,
    count: Value,
) -> Value {
    let thread = args.load(b, Argument::Thread);
    let number = element(b, count, thread, layout.max_vertices);
    record(b, args, layout, number)
}

/// Turns emits into flags, and returns how many streams have them.
fn lower_emits(shader: &mut Shader, args: &mut Arguments, layout: &GeometryLayout) -> usize {
    let main = shader.entry_points[0].function;
    let mut b = Builder::at_start(shader, main);
    let zero = b.imm_u32(0);
    let strip_lengths = STREAMS.map(|_| {
        let length = b.local(Name::NONE, Type::U32);
        b.store(length, zero);
        length
    });
    let mut set_flags = |b: &mut Builder<'_>, count, stream: u32, flags| {
        let (record, byte) = (
            own_record(b, args, layout, count),
            b.convert(flags, Scalar::U8),
        );
        store_lds(
            b,
            byte,
            WriteMask::ALL,
            record,
            layout.flags_offset() + stream,
        );
    };
    let mut streams = 0;
    rewrite_each(shader, |b, inst| {
        match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertexWithCounter(it)) => {
                let length = b.load(strip_lengths[it.stream as usize]);
                let (flags, longer) = (
                    flags(b, length, layout.output_corners),
                    b.iadd_imm(length, 1),
                );
                set_flags(b, it.count, it.stream, flags);
                b.store(strip_lengths[it.stream as usize], longer);
            }
            Some(StageOp::EndPrimitiveWithCounter(it)) => {
                _ = b.store(strip_lengths[it.stream as usize], zero)
            }
            Some(StageOp::SetVertexCount(it)) => {
                let end = b.imm_u32(layout.max_vertices);
                for_range(b, [it.count, end], 1, |b, unused| {
                    set_flags(b, unused, it.stream, zero)
                });
                streams = streams.max(it.stream as usize + 1);
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    });
    streams
}

/// The flags of a vertex that has `earlier` ones in its strip.
fn flags(b: &mut Builder<'_>, earlier: Value, corners: u32) -> Value {
    use vertex_flag::*;
    let [emitted, first, none] = [EMITTED, EMITTED | STARTS_STRIP, 0].map(|it| b.imm_u32(it));
    let (is_first, is_early) = (b.ieq_imm(earlier, 0), b.ult_imm(earlier, corners - 1));
    let odd = b.iand_imm(earlier, (corners == 3).into());
    let odd = b.imul_imm(odd, ODD);
    let ends = b.ior_imm(odd, ENDS_PRIMITIVE);
    let (of_vertex, of_primitive) = (
        b.select(is_first, first, emitted),
        b.select(is_early, none, ends),
    );
    b.ior(of_vertex, of_primitive)
}

fn export_record(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    (layout, raster): (&GeometryLayout, &RasterLayout),
    thread: Value,
    (stream, written): (u8, &Written),
) {
    let record = record(b, args, layout, thread);
    let flags = load_lds(
        b,
        Scalar::U8.into(),
        record,
        layout.flags_offset() + u32::from(stream),
    );
    let flags = b.convert(flags, Scalar::U32);
    if stream == 0 {
        let packed = strip_primitive(b, thread, flags, layout.output_corners);
        export(
            b,
            target::PRIMITIVE,
            [Some(packed), None, None, None],
            ExportFlags::DONE,
        );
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
    let odd = field(b, flags, Bits::new(vertex_flag::ODD.ilog2(), 1));
    let mut fields = vec![(Some(b.inot(flags)), primitive::CULLED)];
    for corner in 0..corners {
        let vertex = b.iadd_imm(thread, (corner + 1).wrapping_sub(corners));
        let vertex = match (corners, corner) {
            (3, 1) => b.iadd(vertex, odd),
            (3, 2) => b.isub(vertex, odd),
            _ => vertex,
        };
        fields.push((Some(vertex), primitive::corner(corner)));
    }
    pack(b, &fields)
}
