//! What the rasteriser makes of position and primitive exports.

use ir_backend::model::set_distances;
use ir_backend::slot::{LAYER, POINT_SIZE, POSITION, PRIMITIVE_ID, SHADING_RATE, VIEWPORT};
use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Outputs, Stop, Word};

use super::arguments::{TRIANGLE, TRIANGLE_THREADS};
use super::memory::Buffer;
use super::{AcoModel, Space, part};
use crate::hardware::{misc, primitive, target};
use crate::layout::RasterLayout;

impl AcoModel {
    /// The exporter and the stream of the vertex that the executor has this number for.
    pub(super) fn vertex(&self, number: u32) -> (u32, u8) {
        self.emitted
            .get(number as usize)
            .copied()
            .unwrap_or((number, 0))
    }

    pub(super) fn vertex_outputs(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let Some(raster) = &self.layout.raster else {
            return Err(Stop::unsupported(
                "a stage that leaves its outputs in LDS needs the stage after it",
            ));
        };
        let (exporter, stream) = self.vertex(number);
        let exported = |target, dword| self.exported(Space::Vertex(exporter), target, dword);
        let leads = matches!(raster.stage, Stage::Vertex | Stage::TessEval)
            && number.is_multiple_of(TRIANGLE_THREADS);
        if leads && exported(target::PRIMITIVE, 0).u32() != Some(TRIANGLE) {
            return Err(Stop::fault(
                "it does not export the primitive that it was given",
            ));
        }
        (0..4).for_each(|at| outputs.set(POSITION, at, exported(target::POSITION, at)));
        if let Some(target) = raster.misc_target() {
            outputs.set(POINT_SIZE, 0, exported(target, 0));
            if raster.stage != Stage::Mesh {
                let (rate, both) = (misc::RATE.of(exported(target, 1)), exported(target, 2));
                set_destination(
                    raster,
                    [misc::LAYER.of(both), misc::VIEWPORT.of(both), rate],
                    outputs,
                );
            }
        }
        let distance = |at: u32| exported(raster.distance_targets().start + at / 4, at % 4);
        set_distances(outputs, raster.clip_mask, raster.cull_mask, distance);
        self.set_primitive_id(raster, exporter, outputs);
        for capture in raster.captures.iter().filter(|it| it.stream == stream) {
            let address =
                u64::from(exporter) * u64::from(capture.stride) + u64::from(capture.offset);
            let word = self
                .ram
                .read(Space::Buffer(Buffer::Feedback(capture.buffer)), address, 32);
            outputs.capture(capture.buffer.into(), capture.offset, word);
        }
        Ok(())
    }

    pub(super) fn primitive_outputs(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let (raster, mesh) = part(self.layout.raster.as_ref().zip(self.layout.mesh.as_ref()))?;
        let [first, second] =
            [0, 1].map(|at| self.exported(Space::Vertex(number), target::PRIMITIVE, at));
        for corner in 0..mesh.corners {
            let indices = Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES);
            outputs.set(indices, corner, primitive::corner(corner).of(first));
        }
        outputs.set(
            Location::BuiltIn(BuiltIn::CULL_PRIMITIVE),
            0,
            primitive::CULLED.of(first),
        );
        let fields = [primitive::LAYER, primitive::VIEWPORT, primitive::RATE];
        set_destination(raster, fields.map(|bits| bits.of(second)), outputs);
        self.set_primitive_id(raster, number, outputs);
        Ok(())
    }

    /// Without a fragment shader to read it, the executor compares this parameter itself.
    fn set_primitive_id(&self, raster: &RasterLayout, exporter: u32, outputs: &mut Outputs) {
        if let Some(&parameter) = raster.parameters.get(&PRIMITIVE_ID) {
            let target = target::PARAMETER + u32::from(parameter);
            outputs.set(
                PRIMITIVE_ID,
                0,
                self.exported(Space::Vertex(exporter), target, 0),
            );
        }
    }
}

fn set_destination(
    raster: &RasterLayout,
    [layer, viewport, rate]: [Word; 3],
    outputs: &mut Outputs,
) {
    let rate = rate.field(2, 2).with_field(2, 2, rate);
    let all = [
        (LAYER, raster.writes_layer, layer),
        (VIEWPORT, raster.writes_viewport, viewport),
        (SHADING_RATE, raster.writes_shading_rate, rate),
    ];
    all.into_iter()
        .filter(|it| it.1)
        .for_each(|(slot, _, word)| outputs.set(slot, 0, word));
    // Two pixels may stand for four, which the hardware lacks.
    if rate.u32().is_some_and(|rate| rate != 0) {
        outputs.ignore(SHADING_RATE, 0);
    }
}
