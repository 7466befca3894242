//! What the rasteriser makes of position and primitive exports.

use ir_backend::model::set_distances;
use ir_backend::slot::{
    CULL_PRIMITIVE, LAYER, POINT_SIZE, POSITION, PRIMITIVE_ID, SHADING_RATE, VIEWPORT,
};
use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Outputs, Stop, Word};

use super::geometry::feedback_start;
use super::{AcoModel, Space, require, rule};
use crate::hardware::{DWORD_BYTES, SLOT_DWORDS, misc, primitive, rate, target};
use crate::layout::RasterLayout;

impl AcoModel {
    pub(super) fn vertex_outputs(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let Some(raster) = &self.layout.raster else {
            return Err(Stop::unsupported(
                "a stage that leaves its outputs in LDS needs the stage after it",
            ));
        };
        let (stream, record) = self
            .emitted
            .get(&number)
            .map_or((0, number), |vertex| (vertex.stream, vertex.record));
        let exported = |target, dword| self.exported(Space::Vertex(number), target, dword);
        if raster.stage != Stage::Mesh && stream == 0 {
            let layer = raster
                .misc_target()
                .map(|target| misc::LAYER.of(exported(target, misc::LAYER_DWORD)));
            self.check_view(raster, layer)?;
        }
        for component in 0..SLOT_DWORDS {
            outputs.set(POSITION, component, exported(target::POSITION, component));
        }
        if let Some(target) = raster.misc_target() {
            outputs.set(POINT_SIZE, 0, exported(target, 0));
            if raster.stage != Stage::Mesh {
                let layer_and_viewport = exported(target, misc::LAYER_DWORD);
                let state = PrimitiveState {
                    layer: misc::LAYER.of(layer_and_viewport),
                    viewport: misc::VIEWPORT.of(layer_and_viewport),
                    rate: misc::RATE.of(exported(target, misc::RATE_DWORD)),
                };
                state.set_outputs(raster, outputs);
            }
        }
        if !raster.draws_points {
            outputs.ignore(POINT_SIZE, 0);
        }
        let first_target = raster.distance_targets().start;
        let distance =
            |index: u32| exported(first_target + index / SLOT_DWORDS, index % SLOT_DWORDS);
        set_distances(outputs, raster.clip_mask, raster.cull_mask, distance);
        if raster.drops_distances {
            for slot in [0, 1]
                .into_iter()
                .flat_map(|slot| [Location::Clip(slot), Location::Cull(slot)])
            {
                (0..SLOT_DWORDS).for_each(|component| outputs.ignore(slot, component));
            }
        }
        self.set_primitive_id(raster, Space::Vertex(number), outputs);
        for capture in &raster.captures {
            if capture.stream == stream {
                let start = DWORD_BYTES * feedback_start(capture.buffer) + capture.offset;
                let byte = u64::from(start) + u64::from(record) * u64::from(capture.stride);
                let word = self
                    .ram
                    .read(Space::Feedback(capture.buffer), byte, u32::BITS);
                outputs.capture(capture.buffer.into(), capture.offset, word);
            }
        }
        Ok(())
    }

    /// Reads one primitive of a mesh.
    pub(super) fn primitive_outputs(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let raster = self.raster()?;
        let mesh = require(self.layout.mesh.as_ref())?;
        let first = self.exported(Space::Primitive(number), target::PRIMITIVE, 0);
        let second = self.exported(Space::Primitive(number), target::PRIMITIVE, 1);
        for corner in 0..mesh.corners {
            let indices = Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES);
            outputs.set(indices, corner, primitive::corner(corner).of(first));
        }
        outputs.set(CULL_PRIMITIVE, 0, primitive::CULLED.of(first));
        let state = PrimitiveState {
            layer: primitive::LAYER.of(second),
            viewport: primitive::VIEWPORT.of(second),
            rate: primitive::RATE.of(second),
        };
        self.check_view(raster, Some(state.layer))?;
        state.set_outputs(raster, outputs);
        self.set_primitive_id(raster, Space::Primitive(number), outputs);
        Ok(())
    }

    /// In multiview, each view must be drawn to the layer that has its number.
    fn check_view(&self, raster: &RasterLayout, layer: Option<Word>) -> Result<(), Stop> {
        let Some(view) = self.view else {
            return Ok(());
        };
        let layer = layer.filter(|_| raster.writes_layer);
        rule(
            layer.is_some_and(|layer| layer.u32().is_none_or(|layer| layer == view)),
            "it does not draw the view to its own layer",
        )
    }

    /// Without a fragment shader to read it, the executor compares this parameter itself.
    fn set_primitive_id(&self, raster: &RasterLayout, space: Space, outputs: &mut Outputs) {
        if let Some(&parameter) = raster.parameters.get(&PRIMITIVE_ID) {
            let target = target::PARAMETER + u32::from(parameter);
            outputs.set(PRIMITIVE_ID, 0, self.exported(space, target, 0));
        }
    }
}

/// Where and how coarsely a primitive is drawn, as it was exported.
struct PrimitiveState {
    layer: Word,
    viewport: Word,
    rate: Word,
}

impl PrimitiveState {
    /// Hands over the fields that the layout enables.
    fn set_outputs(self, raster: &RasterLayout, outputs: &mut Outputs) {
        let api_rate = rate::API_X.replace(rate::Y.of(self.rate), rate::X.of(self.rate));
        if raster.layer_is_view {
            outputs.ignore(LAYER, 0);
        } else if raster.writes_layer {
            outputs.set(LAYER, 0, self.layer);
        }
        if raster.writes_viewport {
            outputs.set(VIEWPORT, 0, self.viewport);
        }
        if raster.writes_shading_rate {
            outputs.set(SHADING_RATE, 0, api_rate);
        }
        // Two pixels may stand for four, which the hardware lacks.
        if api_rate.u32().is_some_and(|bits| bits != 0) {
            outputs.ignore(SHADING_RATE, 0);
        }
    }
}
