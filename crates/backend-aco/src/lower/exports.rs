//! Position, parameter and primitive exports, and transform feedback.

use std::ops::Range;

use ir_backend::slot::{LAYER, POINT_SIZE, POSITION, PRIMITIVE_ID, SHADING_RATE, VIEWPORT};
use ir_builder::{Builder, PassError};
use ir_core::intrinsics::WriteMask;
use ir_core::{BuiltIn, Location, Shader, Stage, Type, Value};
use ir_passes::target::gather_outputs;

use super::outputs::{Dwords, Outputs, assemble};
use super::{Arguments, pack};
use crate::hardware::{Bits, misc, target};
use crate::intrinsics::*;
use crate::layout::{Argument, RasterLayout};

/// Makes a vertex or evaluation shader export its vertex. The hardware has assembled the primitives
/// already, so those are passed through.
pub(super) fn lower_outputs(
    shader: &mut Shader,
    args: &mut Arguments,
    raster: &RasterLayout,
) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            let mut outputs = Outputs::gathered(b, gathered);
            if raster.implicit_primitive_id {
                outputs.set(PRIMITIVE_ID, 0, args.system(b, BuiltIn::PRIMITIVE_ID));
            }
            let [thread, vertices, primitives] = [
                Argument::Thread,
                Argument::GroupVertices,
                Argument::GroupPrimitives,
            ]
            .map(|it| args.load(b, it));
            allocate(b, thread, vertices, primitives);
            let has_primitive = b.ult(thread, primitives);
            b.if_then(has_primitive, |b| {
                let packed = args.load(b, Argument::PackedPrimitive);
                export(
                    b,
                    target::PRIMITIVE,
                    [Some(packed), None, None, None],
                    ExportFlags::DONE,
                );
            });
            capture(b, args, raster, &outputs, 0);
            export_vertex(b, raster, &outputs);
            Ok(())
        },
    )
    .map(drop)
}

pub(super) fn allocate(b: &mut Builder<'_>, thread: Value, vertices: Value, primitives: Value) {
    let is_first = b.ieq_imm(thread, 0);
    b.if_then(is_first, |b| {
        _ = b.effect(AllocateExportsAmd {
            vertices,
            primitives,
        })
    });
}

pub(super) fn export(b: &mut Builder<'_>, target: u32, dwords: Dwords, flags: ExportFlags) {
    let (value, mut channels) = assemble(b, dwords);
    if flags.contains(ExportFlags::COMPRESSED) {
        channels = (channels & 1) * 0x3 + (channels >> 1 & 1) * 0xc;
    }
    b.effect(ExportAmd {
        value,
        target,
        channels,
        flags,
    });
}

/// Runs `body` for `first`, `first + step` and so on, while those are below `end`.
pub(super) fn for_range(
    b: &mut Builder<'_>,
    [first, end]: [Value; 2],
    step: u32,
    body: impl FnOnce(&mut Builder<'_>, Value),
) {
    b.repeat(&[first], &[], |b, current, labels| {
        let is_done = b.uge(current[0], end);
        b.jump_if(is_done, labels.exit, &[]);
        body(b, current[0]);
        [b.iadd_imm(current[0], step)].into()
    });
}

pub(super) fn export_vertex(b: &mut Builder<'_>, raster: &RasterLayout, outputs: &Outputs) {
    let mut position = outputs.slot(POSITION);
    for (dword, missing) in position.iter_mut().zip([0.0f32, 0.0, 0.0, 1.0]) {
        dword.get_or_insert_with(|| b.imm_u32(missing.to_bits()));
    }
    let mut positions = vec![(target::POSITION, position)];
    if let Some(target) = raster.misc_target() {
        let mut dwords = [outputs.scalar(POINT_SIZE), None, None, None];
        if raster.stage != Stage::Mesh {
            let rate = shading_rate(b, outputs);
            let places = [
                (outputs.scalar(LAYER), misc::LAYER),
                (outputs.scalar(VIEWPORT), misc::VIEWPORT),
            ];
            dwords[1] = raster
                .writes_shading_rate
                .then(|| pack(b, &[(rate, misc::RATE)]));
            dwords[2] = (raster.writes_layer || raster.writes_viewport).then(|| pack(b, &places));
        }
        positions.push((target, dwords));
    }
    let distances = (0..).map(|n| outputs.slot(Location::ClipCull(n)));
    positions.extend(raster.distance_targets().zip(distances));
    for (at, &(target, dwords)) in positions.iter().enumerate() {
        export(
            b,
            target,
            dwords,
            ExportFlags::DONE.when(at + 1 == positions.len()),
        );
    }
    export_parameters(b, raster, outputs, 0..raster.vertex_parameters);
}

pub(super) fn export_parameters(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    outputs: &Outputs,
    numbers: Range<u32>,
) {
    for number in numbers {
        if let Some((&slot, _)) = raster
            .parameters
            .iter()
            .find(|it| u32::from(*it.1) == number)
        {
            export(
                b,
                target::PARAMETER + number,
                outputs.slot(slot),
                ExportFlags::NONE,
            );
        }
    }
}

/// The hardware's four bits: x, then y. It has nothing coarser than two pixels each way.
pub(super) fn shading_rate(b: &mut Builder<'_>, outputs: &Outputs) -> Option<Value> {
    let rate = outputs.scalar(SHADING_RATE)?;
    let axes = [(0xc, 0), (0x3, 2)].map(|(api_bits, first)| {
        let (coarseness, one) = (b.iand_imm(rate, api_bits), b.imm_u32(1));
        (Some(b.umin(coarseness, one)), Bits::new(first, 2))
    });
    Some(pack(b, &axes))
}

/// Writes one stream's vertex to the transform feedback buffers.
pub(super) fn capture(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    raster: &RasterLayout,
    outputs: &Outputs,
    stream: u8,
) {
    for capture in raster.captures.iter().filter(|it| it.stream == stream) {
        let Some(value) = outputs.slot(capture.slot)[usize::from(capture.component)] else {
            continue;
        };
        let descriptor = args.descriptor(b, Argument::FeedbackBuffers, capture.buffer.into());
        let index = b.emit(
            Type::U32,
            LoadStreamoutIndexAmd {
                stream: stream.into(),
            },
        );
        let (zero, base, mask) = (b.imm_u32(0), capture.offset, WriteMask::ALL);
        b.effect(StoreBufferAmd {
            value,
            descriptor,
            vector_offset: zero,
            scalar_offset: zero,
            index,
            base,
            mask,
        });
    }
}
