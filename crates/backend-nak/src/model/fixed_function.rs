//! What the tessellator, the rasteriser and the blender take from the shaders.

use ir_backend::model::narrowed;
use ir_backend::model::set_distances;
use ir_backend::slot::*;
use ir_core::{Location, Stage};
use ir_exec::{Outputs, Source, Stop, Word};
use ir_passes::io::Direction;

use super::{NakModel, Space};
use crate::hardware::{address, isbe};
use crate::layout::{FeedbackBuffer, StageLayout};

impl NakModel {
    pub(super) fn hand_over(&self, source: Source, out: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => {
                if let Some(last) = self.layout.producer(Stage::Fragment) {
                    self.vertex(last, number, out);
                }
            }
            Source::Patch(patch) => {
                let outer = (TESS_OUTER, address::TESS_OUTER, 4);
                for (slot, first, count) in [outer, (TESS_INNER, address::TESS_INNER, 2)] {
                    (0..count)
                        .for_each(|at| out.set(slot, at, self.patch_dword(patch, first + 4 * at)));
                }
            }
            Source::Primitive(number) => self.primitive(self.stage(Stage::Mesh)?, number, out),
            Source::Fragment(lane) => self.fragment(self.stage(Stage::Fragment)?, lane, out),
        }
        Ok(())
    }

    /// The built-ins of one dword that `of` writes, with their addresses.
    fn selectors(&self, of: &StageLayout) -> impl Iterator<Item = (Location, u32)> {
        let all = [
            (POINT_SIZE, address::POINT_SIZE, true),
            (LAYER, address::LAYER, true),
            (PRIMITIVE_ID, address::PRIMITIVE_ID, true),
            (VIEWPORT, address::VIEWPORT, of.writes_viewport),
            (
                SHADING_RATE,
                address::shading_rate(self.layout.sm),
                of.writes_shading_rate,
            ),
        ];
        let written = all
            .into_iter()
            .filter(|it| it.2 && of.header.uses(Direction::Output, it.1));
        written.map(|(slot, address, _)| (slot, address))
    }

    fn vertex(&self, of: &StageLayout, number: u32, out: &mut Outputs) {
        let dword = |address| self.vertex_dword(of, number, address);
        (0..4).for_each(|at| out.set(POSITION, at, dword(address::POSITION + 4 * at)));
        for (slot, address) in self.selectors(of) {
            if of.mesh.is_none() || slot == POINT_SIZE {
                out.set(slot, 0, dword(address));
            }
        }
        set_distances(out, of.clip_mask, of.cull_mask, |at| {
            dword(address::DISTANCES + 4 * at)
        });
        let stream = self.emitted.get(number as usize).map_or(0, |it| it.1);
        for buffer in of
            .feedback_buffers
            .iter()
            .filter(|it| u32::from(it.stream) == stream)
        {
            for (at, &index) in (0..)
                .zip(&buffer.dwords)
                .filter(|it| *it.1 != FeedbackBuffer::SKIP)
            {
                out.capture(buffer.buffer.into(), 4 * at, dword(4 * u32::from(index)));
            }
        }
    }

    fn primitive(&self, of: &StageLayout, number: u32, out: &mut Outputs) {
        let corners = of.mesh.as_ref().map_or(0, |mesh| mesh.corners);
        for corner in 0..corners {
            let at = isbe::INDICES + number * corners + corner;
            out.set(
                INDICES[corners as usize - 1],
                corner,
                self.ram.read(Space::Indices, at.into(), 8),
            );
        }
        for (slot, address) in self.selectors(of) {
            if let Some(word) = self.primitive_dword(number, address) {
                out.set(slot, 0, word);
            }
        }
        let Some(mask) = self.primitive_dword(number, address::VIEWPORT_MASK) else {
            return;
        };
        out.set(CULL_PRIMITIVE, 0, mask.map(|mask| (mask == 0).into()));
        if mask == Word::ZERO {
            out.ignore(VIEWPORT, 0);
        } else if of.writes_viewport {
            out.set(VIEWPORT, 0, mask.map(|it| it.trailing_zeros().into()));
        }
    }

    fn fragment(&self, of: &StageLayout, lane: u32, out: &mut Outputs) {
        let dword = |address| self.dword(Space::Fragment(lane), address);
        let (colors, dual) = (
            of.header.color_mask(),
            of.fragment.is_some_and(|it| it.state.dual_source),
        );
        for bit in (0..32).filter(|bit| colors >> bit & 1 == 1) {
            let is_second = dual && bit / 4 == 1;
            let color = Location::Color(if is_second { 0 } else { bit as u16 / 4 });
            let word = narrowed(&self.layout.io, color, bit % 4, dword(4 * bit));
            match is_second {
                true => out.set_dual_source(color, bit % 4, word),
                false => out.set(color, bit % 4, word),
            }
        }
        for (slot, address) in [
            (DEPTH, address::DEPTH_OUT),
            (SAMPLE_MASK, address::SAMPLE_MASK_OUT),
        ] {
            if of.header.writes(address) {
                out.set(slot, 0, dword(address));
            }
        }
    }
}
