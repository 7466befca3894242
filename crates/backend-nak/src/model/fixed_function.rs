//! What the tessellator, the rasteriser and the blender take from the shaders.

use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Outputs, Source, Stop, Word};
use ir_passes::io::Direction;

use super::{NakModel, Space};
use crate::hardware::{address, isbe};
use crate::layout::{FeedbackBuffer, StageLayout};

fn built_in(which: BuiltIn) -> Location {
    Location::BuiltIn(which)
}

impl NakModel {
    pub(super) fn hand_over(&self, source: Source, out: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => {
                if let Some(last) = self.producer(Stage::Fragment) {
                    self.vertex(last, number, out);
                }
            }
            Source::Patch(patch) => {
                let outer = (BuiltIn::TESS_LEVEL_OUTER, address::TESS_OUTER, 4);
                for (which, first, count) in
                    [outer, (BuiltIn::TESS_LEVEL_INNER, address::TESS_INNER, 2)]
                {
                    (0..count).for_each(|at| {
                        out.set(built_in(which), at, self.patch_dword(patch, first + 4 * at))
                    });
                }
            }
            Source::Primitive(number) => self.primitive(self.stage(Stage::Mesh)?, number, out),
            Source::Fragment(lane) => self.fragment(self.stage(Stage::Fragment)?, lane, out),
        }
        Ok(())
    }

    /// The built-ins of one dword that `of` writes, with their addresses.
    fn selectors(&self, of: &StageLayout) -> impl Iterator<Item = (BuiltIn, u32)> {
        let all = [
            (BuiltIn::POINT_SIZE, address::POINT_SIZE, true),
            (BuiltIn::LAYER, address::LAYER, true),
            (BuiltIn::PRIMITIVE_ID, address::PRIMITIVE_ID, true),
            (BuiltIn::VIEWPORT_INDEX, address::VIEWPORT, of.writes_viewport),
            (
                BuiltIn::PRIMITIVE_SHADING_RATE,
                address::shading_rate(self.layout.sm),
                of.writes_shading_rate,
            ),
        ];
        let written = all.into_iter().filter(|it| it.2 && of.header.uses(Direction::Output, it.1));
        written.map(|(which, address, _)| (which, address))
    }

    fn vertex(&self, of: &StageLayout, number: u32, out: &mut Outputs) {
        let dword = |address| self.vertex_dword(of, number, address);
        (0..4).for_each(|at| {
            out.set(built_in(BuiltIn::POSITION), at, dword(address::POSITION + 4 * at))
        });
        for (which, address) in self.selectors(of) {
            if of.mesh.is_none() || which == BuiltIn::POINT_SIZE {
                out.set(built_in(which), 0, dword(address));
            }
        }
        let kinds = [(of.clip_mask, Location::Clip as fn(_) -> _), (of.cull_mask, Location::Cull)];
        for (mask, location) in kinds {
            for (index, bit) in (0..).zip((0..8).filter(|bit| mask >> bit & 1 == 1)) {
                out.set(
                    location(index / 4),
                    (index % 4).into(),
                    dword(address::DISTANCES + 4 * bit),
                );
            }
        }
        let stream = self.emitted.get(number as usize).map_or(0, |it| it.1);
        for buffer in of.feedback.iter().filter(|it| u32::from(it.stream) == stream) {
            for (at, &index) in (0..).zip(&buffer.dwords).filter(|it| *it.1 != FeedbackBuffer::SKIP)
            {
                out.capture(buffer.buffer.into(), 4 * at, dword(4 * u32::from(index)));
            }
        }
    }

    fn primitive(&self, of: &StageLayout, number: u32, out: &mut Outputs) {
        let corners = of.mesh.as_ref().map_or(0, |mesh| mesh.corners);
        let indices = match corners {
            1 => BuiltIn::PRIMITIVE_POINT_INDICES,
            2 => BuiltIn::PRIMITIVE_LINE_INDICES,
            _ => BuiltIn::PRIMITIVE_TRIANGLE_INDICES,
        };
        for corner in 0..corners {
            let at = isbe::INDICES + number * corners + corner;
            out.set(built_in(indices), corner, self.ram.read(Space::Indices, at.into(), 8));
        }
        for (which, address) in self.selectors(of) {
            if let Some(word) = self.primitive_dword(number, address) {
                out.set(built_in(which), 0, word);
            }
        }
        let Some(mask) = self.primitive_dword(number, address::VIEWPORT_MASK) else { return };
        out.set(built_in(BuiltIn::CULL_PRIMITIVE), 0, mask.map(|mask| (mask == 0).into()));
        if mask == Word::ZERO {
            out.ignore(built_in(BuiltIn::VIEWPORT_INDEX), 0);
        } else if of.writes_viewport {
            out.set(
                built_in(BuiltIn::VIEWPORT_INDEX),
                0,
                mask.map(|it| it.trailing_zeros().into()),
            );
        }
    }

    fn fragment(&self, of: &StageLayout, lane: u32, out: &mut Outputs) {
        let dword = |address| self.dword(Space::Fragment(lane), address);
        let (colors, dual) = (of.header.color_mask(), of.fragment.is_some_and(|it| it.dual_source));
        for bit in (0..32).filter(|bit| colors >> bit & 1 == 1) {
            let is_second = dual && bit / 4 == 1;
            let color = Location::Color(if is_second { 0 } else { bit as u16 / 4 });
            let word = self.layout.io.narrowed(color, bit % 4, dword(4 * bit));
            match is_second {
                true => out.set_dual_source(color, bit % 4, word),
                false => out.set(color, bit % 4, word),
            }
        }
        if of.header.writes_depth() {
            out.set(built_in(BuiltIn::FRAG_DEPTH), 0, dword(address::DEPTH_OUT));
        }
        if of.header.writes_sample_mask() {
            out.set(built_in(BuiltIn::SAMPLE_MASK), 0, dword(address::SAMPLE_MASK_OUT));
        }
    }
}
