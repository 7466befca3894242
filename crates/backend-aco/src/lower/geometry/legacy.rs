//! A geometry shader that is no primitive shader, and its copy shader.
//!
//! An emit stores the vertex in the geometry ring, and tells the hardware with a message. The
//! hardware assembles the strips, and runs the *copy shader* for each vertex. That reads the ring,
//! writes transform feedback, and exports.
//!
//! A lane has `max_vertices` dwords for each component, so component k of vertex v is its dword
//! k × `max_vertices` + v. The descriptor that writes interleaves the dwords of 16 lanes. The copy
//! shader gets the address of its vertex's first component, and finds the others 16 ×
//! `max_vertices` dwords apart.

use ir_backend::lowering::gather_all;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{Access, Ordering, StageOp, WriteMask};
use ir_core::{Scalar, Shader, Type, Value};

use crate::hardware::descriptor::{Ring, buffer};
use crate::hardware::limits::LEGACY_GEOMETRY_LANES;
use crate::hardware::{DWORD_BYTES, GEOMETRY_RING_LANES, STREAMS, message, packed};
use crate::intrinsics::SendmsgAmd;
use crate::layout::ArgumentKind::{FeedbackConfig, GeometryRingOffset, VertexId, WaveInfo};
use crate::layout::{GeometryLayout, RasterLayout};
use crate::lower::build::at_end;
use crate::lower::exports::export_vertex;
use crate::lower::outputs::Outputs;
use crate::lower::rings::{self, BufferAddress};
use crate::lower::{feedback, lds};

/// Each dword is written once and read once, by different compute units.
const RING_ACCESS: Access = Access::COHERENT.with(Access::NON_TEMPORAL);

pub(super) fn lower(shader: &mut Shader, layout: &GeometryLayout) -> Result<(), PassError> {
    gather_all(shader, |b, gathered| {
        if let Some(StageOp::EmitVertexWithCounter(emit)) = b.intrinsic_of(b.current()) {
            let outputs = Outputs::gathered(b, gathered);
            store_vertex(b, layout, emit.stream as u8, emit.count, &outputs);
        }
    })?;
    rewrite_each(shader, |b, inst| {
        match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertexWithCounter(emit)) => {
                send(b, message::EMIT | message::STREAM.place(emit.stream))
            }
            Some(StageOp::EndPrimitiveWithCounter(end)) => {
                send(b, message::CUT | message::STREAM.place(end.stream))
            }
            Some(StageOp::SetVertexCount(_)) => {}
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    });
    super::guard(shader);
    at_end(shader, |b| {
        // The copy shader may start as soon as the hardware has this message.
        lds::release(b, Ordering::OUTPUT | Ordering::BUFFER | Ordering::IMAGE);
        send(b, message::DONE);
    });
    Ok(())
}

fn send(b: &mut Builder<'_>, base: u32) {
    let payload = WaveInfo.load_field(b, packed::GEOMETRY_WAVE);
    b.effect(SendmsgAmd { payload, base });
}

fn store_vertex(
    b: &mut Builder<'_>,
    layout: &GeometryLayout,
    stream: u8,
    count: Value,
    outputs: &Outputs,
) {
    let first = BufferAddress {
        descriptor: stream_descriptor(b, layout, stream),
        scalar_offset: GeometryRingOffset.load(b),
        vector_offset: b.imul_imm(count, DWORD_BYTES),
        base: 0,
        access: RING_ACCESS,
    };
    for (position, dword) in (0..).zip(layout.components_of(stream)) {
        if let Some(value) = outputs.slot(dword.slot)[usize::from(dword.component)] {
            first
                .plus(DWORD_BYTES * position * layout.max_vertices)
                .store(b, value, WriteMask::ALL);
        }
    }
}

/// The driver's descriptor for the ring, narrowed to one stream: it starts after the wave's earlier
/// streams, and has an element for each lane.
fn stream_descriptor(b: &mut Builder<'_>, layout: &GeometryLayout, stream: u8) -> Value {
    let whole = rings::descriptor(b, Ring::GeometryWrite);
    let earlier_strides: u32 = (0..stream).map(|earlier| layout.ring_stride(earlier)).sum();
    let mut dwords = b.components(whole);
    if earlier_strides != 0 {
        let halves = b.vector(&dwords[..2]);
        let start = b.bitcast(halves, Scalar::U64.into());
        let moved = b.iadd_imm(start, earlier_strides * LEGACY_GEOMETRY_LANES);
        let halves = b.bitcast(moved, b.ty(halves));
        dwords[..2].copy_from_slice(&b.components(halves));
    }
    let with_stride = &mut dwords[buffer::STRIDE.dword as usize];
    *with_stride = b.ior_imm(
        *with_stride,
        buffer::STRIDE.bits.place(layout.ring_stride(stream)),
    );
    dwords[buffer::RECORDS.dword as usize] = b.imm_u32(LEGACY_GEOMETRY_LANES);
    b.vector(&dwords)
}

/// Builds the copy shader. All vertices of one of its waves belong to the same stream.
pub(crate) fn copy_shader(b: &mut Builder<'_>, layout: &GeometryLayout, raster: &RasterLayout) {
    if raster.captures.is_empty() {
        copy_vertex(b, layout, raster, 0);
        return;
    }
    let own_stream = FeedbackConfig.load_field(b, packed::FEEDBACK_STREAM);
    for stream in STREAMS {
        if stream == 0
            || raster
                .captures
                .iter()
                .any(|capture| capture.stream == stream)
        {
            let is_own = b.ieq_imm(own_stream, stream.into());
            b.if_then(is_own, |b| copy_vertex(b, layout, raster, stream));
        }
    }
}

fn copy_vertex(b: &mut Builder<'_>, layout: &GeometryLayout, raster: &RasterLayout, stream: u8) {
    let vertex = VertexId.load(b);
    let first = BufferAddress {
        descriptor: rings::descriptor(b, Ring::GeometryRead),
        scalar_offset: b.imm_u32(0),
        vector_offset: b.imul_imm(vertex, DWORD_BYTES),
        base: 0,
        access: RING_ACCESS,
    };
    let component_bytes = DWORD_BYTES * GEOMETRY_RING_LANES * layout.max_vertices;
    let mut outputs = Outputs::default();
    for (position, dword) in (0..).zip(layout.components_of(stream)) {
        let value = first.plus(position * component_bytes).load(b, Type::U32);
        outputs.set(dword.slot, dword.component, value);
    }
    feedback::capture(b, raster, &outputs, stream, LEGACY_GEOMETRY_LANES);
    if stream == 0 {
        export_vertex(b, raster, &outputs);
    }
}
