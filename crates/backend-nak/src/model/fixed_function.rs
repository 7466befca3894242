//! What the tessellator, the rasteriser and the blender take from the shaders.

use ir_backend::model::{narrowed, set_distances};
use ir_backend::slot;
use ir_core::{Location, Stage};
use ir_exec::{Outputs, Source, Stop, Word};
use ir_passes::io::Direction;

use super::{NakModel, Space};
use crate::hardware::{DWORD_BYTES, SLOT_DWORDS, address, isbe};
use crate::layout::{FeedbackBuffer, StageLayout};

const OUTER_LEVELS: u32 = 4;
const INNER_LEVELS: u32 = 2;

impl NakModel {
    pub(super) fn hand_over(&self, source: Source, out: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => {
                if let Some(last) = self.layout.producer(Stage::Fragment) {
                    self.hand_over_vertex(last, number, out);
                    self.capture_vertex(last, number, out);
                }
            }
            Source::Patch(patch) => self.hand_over_levels(patch, out),
            Source::Primitive(number) => {
                self.hand_over_primitive(self.stage(Stage::Mesh)?, number, out);
            }
            Source::Fragment(lane) => {
                self.hand_over_fragment(self.stage(Stage::Fragment)?, lane, out);
            }
        }
        Ok(())
    }

    fn hand_over_levels(&self, patch: u32, out: &mut Outputs) {
        let mut hand_over = |slot, first: u32, count| {
            for level in 0..count {
                let word = self.patch_dword(patch, first + DWORD_BYTES * level);
                out.set(slot, level, word);
            }
        };
        hand_over(slot::TESS_OUTER, address::TESS_OUTER, OUTER_LEVELS);
        hand_over(slot::TESS_INNER, address::TESS_INNER, INNER_LEVELS);
    }

    /// The built-ins of one dword that `producer` writes, with their addresses.
    fn scalar_built_ins(&self, producer: &StageLayout) -> impl Iterator<Item = (Location, u32)> {
        let shading_rate = address::shading_rate(self.layout.sm);
        let candidates = [
            Some((slot::POINT_SIZE, address::POINT_SIZE)),
            Some((slot::LAYER, address::LAYER)),
            Some((slot::PRIMITIVE_ID, address::PRIMITIVE_ID)),
            // These two can share an address, so the header alone cannot tell them apart.
            producer
                .writes_viewport
                .then_some((slot::VIEWPORT, address::VIEWPORT)),
            producer
                .writes_shading_rate
                .then_some((slot::SHADING_RATE, shading_rate)),
        ];
        candidates
            .into_iter()
            .flatten()
            .filter(|&(_, address)| producer.header.uses(Direction::Output, address))
    }

    fn hand_over_vertex(&self, producer: &StageLayout, number: u32, out: &mut Outputs) {
        let read = |address| self.vertex_dword(producer, number, address);
        for component in 0..SLOT_DWORDS {
            let word = read(address::POSITION + DWORD_BYTES * component);
            out.set(slot::POSITION, component, word);
        }
        for (slot, address) in self.scalar_built_ins(producer) {
            // In a mesh, the others belong to primitives.
            if producer.mesh.is_none() || slot == slot::POINT_SIZE {
                out.set(slot, 0, read(address));
            }
        }
        set_distances(out, producer.clip_mask, producer.cull_mask, |index| {
            read(address::DISTANCES + DWORD_BYTES * index)
        });
    }

    /// Transform feedback.
    fn capture_vertex(&self, producer: &StageLayout, number: u32, out: &mut Outputs) {
        // Only a geometry shader has other streams than 0.
        let emitted = self.emitted.get(number as usize);
        let stream = emitted.map_or(0, |vertex| vertex.stream);
        for feedback in &producer.feedback_buffers {
            if u32::from(feedback.stream) != stream {
                continue;
            }
            for (position, &attribute) in (0..).zip(&feedback.dwords) {
                if attribute != FeedbackBuffer::SKIP {
                    let address = DWORD_BYTES * u32::from(attribute);
                    let word = self.vertex_dword(producer, number, address);
                    out.capture(feedback.buffer.into(), DWORD_BYTES * position, word);
                }
            }
        }
    }

    fn hand_over_primitive(&self, producer: &StageLayout, number: u32, out: &mut Outputs) {
        if let Some(mesh) = &producer.mesh {
            for corner in 0..mesh.corners {
                let offset = isbe::INDICES + number * mesh.corners + corner;
                let index = self.ram.read(Space::MapArea, offset.into(), u8::BITS);
                out.set(slot::INDICES[mesh.corners as usize - 1], corner, index);
            }
        }
        for (slot, address) in self.scalar_built_ins(producer) {
            if let Some(word) = self.primitive_dword(number, address) {
                out.set(slot, 0, word);
            }
        }
        let Some(mask) = self.primitive_dword(number, address::VIEWPORT_MASK) else {
            return;
        };
        out.set(slot::CULL_PRIMITIVE, 0, mask.map(|bits| (bits == 0).into()));
        if mask == Word::ZERO {
            // An empty mask has lost the viewport, which a culled primitive does not need.
            out.ignore(slot::VIEWPORT, 0);
        } else if producer.writes_viewport {
            out.set(slot::VIEWPORT, 0, viewport_in(mask));
        }
    }

    fn hand_over_fragment(&self, own: &StageLayout, lane: u32, out: &mut Outputs) {
        let read = |address| self.read_dword(Space::Fragment(lane), address);
        let color_mask = own.header.color_mask();
        let dual_source = own
            .fragment
            .is_some_and(|fragment| fragment.state.dual_source);
        for dword in (0..u32::BITS).filter(|dword| color_mask >> dword & 1 == 1) {
            let target = dword / SLOT_DWORDS;
            let component = dword % SLOT_DWORDS;
            let is_second_source = dual_source && target == 1;
            let color = Location::Color(if is_second_source { 0 } else { target as u16 });
            let word = narrowed(&self.layout.io, color, component, read(DWORD_BYTES * dword));
            if is_second_source {
                out.set_dual_source(color, component, word);
            } else {
                out.set(color, component, word);
            }
        }
        for (slot, address) in [
            (slot::DEPTH, address::DEPTH_OUT),
            (slot::SAMPLE_MASK, address::SAMPLE_MASK_OUT),
        ] {
            if own.header.writes_fragment_output(address) {
                out.set(slot, 0, read(address));
            }
        }
    }
}

/// The first viewport of a mask.
pub(super) fn viewport_in(mask: Word) -> Word {
    mask.map(|bits| bits.trailing_zeros().into())
}
