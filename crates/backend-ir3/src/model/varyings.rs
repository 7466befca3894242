//! The varying store, and what the rasteriser and transform feedback take from it.

use ir_backend::model::set_distances;
use ir_backend::slot;
use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Outputs, Stop, Word, interpolate};

use super::Ir3Model;
use super::registers::converted_rate;
use crate::hardware::{STREAM_MASK, VEC4_DWORDS};
use crate::layout::{NO_LOCATION, StageLayout, Vpc, VpcMode};

impl Ir3Model {
    /// One register that the last stage before the rasteriser left for a vertex.
    fn vertex_register(&self, vertex: u32, register: u32) -> Option<Word> {
        let registers = match self.layout.producer(Stage::Fragment)?.stage {
            Stage::Geometry => self.emitted.get(&vertex)?,
            stage => self.registers.get(&(stage, vertex))?,
        };
        registers.get(&register).copied()
    }

    /// What the hardware copied to one location of a vertex.
    fn stored(&self, vpc: &Vpc, vertex: u32, location: u32) -> Word {
        if location >= vpc.stride {
            return Word::UNDEFINED;
        }
        vpc.register_at(location)
            .and_then(|register| self.vertex_register(vertex, register))
            .unwrap_or(Word::UNDEFINED)
    }

    /// One location for a fragment: interpolated by `weights`, or flat without them.
    pub(super) fn varying(
        &self,
        run: &mut dyn Invocation,
        location: u32,
        weights: Option<[Word; 2]>,
    ) -> Word {
        let vpc = match &self.layout.vpc {
            Some(vpc) if is_used(vpc, location) => vpc,
            _ => return Word::UNDEFINED,
        };
        if let Some(axis) = vpc.point_axis(location) {
            return run.system_value(BuiltIn::POINT_COORD, axis);
        }
        let mut corners = [Word::UNDEFINED; 3];
        for (corner, &vertex) in corners.iter_mut().zip(run.input_vertices()) {
            *corner = self.stored(vpc, vertex, location);
        }
        match vpc.mode(location) {
            VpcMode::Zero => Word::ZERO,
            VpcMode::One => 1f32.into(),
            VpcMode::Flat if location == vpc.view_index => run.system_value(BuiltIn::VIEW_INDEX, 0),
            VpcMode::Flat
                if location == vpc.primitive_id && vpc.register_at(location).is_none() =>
            {
                self.primitive_id(run)
            }
            VpcMode::Flat => corners[run.draw_state().provoking_corner()],
            VpcMode::Smooth => match weights.and_then(weight_values) {
                Some(weights) => interpolate(Scalar::F32, corners, weights),
                None => Word::UNDEFINED,
            },
        }
    }

    pub(super) fn hand_over_vertex(&self, vertex: u32, out: &mut Outputs) -> Result<(), Stop> {
        let (Some(vpc), Some(producer)) = (&self.layout.vpc, self.layout.producer(Stage::Fragment))
        else {
            return Ok(());
        };
        for (slot, first, components) in [
            (slot::POSITION, self.own_position(vpc, vertex)?, VEC4_DWORDS),
            (slot::POINT_SIZE, vpc.point_size, 1),
            (slot::LAYER, vpc.layer, 1),
            (slot::VIEWPORT, vpc.viewport, 1),
            (slot::SHADING_RATE, vpc.shading_rate, 1),
        ] {
            if first == NO_LOCATION {
                continue;
            }
            for component in 0..components {
                let word = self.stored(vpc, vertex, first + component);
                out.set(
                    slot,
                    component,
                    if slot == slot::SHADING_RATE {
                        converted_rate(word)
                    } else {
                        word
                    },
                );
            }
        }
        // The primitive id is a varying like any other, which only a fragment shader can find.
        out.ignore(slot::PRIMITIVE_ID, 0);
        set_distances(out, producer.clip_mask, producer.cull_mask, |index| {
            let first = vpc.distances[(index / VEC4_DWORDS) as usize];
            self.stored(vpc, vertex, first + index % VEC4_DWORDS)
        });
        self.capture_vertex(vpc, producer, vertex, out);
        Ok(())
    }

    /// The location of the position for the view that is being drawn. With several positions, the
    /// hardware ignores the mask, so the views outside it must be clipped.
    fn own_position(&self, vpc: &Vpc, vertex: u32) -> Result<u32, Stop> {
        if vpc.extra_positions == 0 {
            return Ok(vpc.position);
        }
        let of_view = |view| vpc.position + VEC4_DWORDS * view;
        let is_clipped = |view| {
            (0..VEC4_DWORDS)
                .all(|axis| self.stored(vpc, vertex, of_view(view) + axis).u32() == Some(0))
        };
        let is_in_mask = |view| self.layout.view_mask >> view & 1 == 1;
        if !(0..=vpc.extra_positions).all(|view| is_in_mask(view) || is_clipped(view)) {
            return Err(Stop::fault("a view that is not in the mask is drawn"));
        }
        if self.view > vpc.extra_positions {
            return Err(Stop::fault("a view has no position"));
        }
        Ok(of_view(self.view))
    }

    /// Transform feedback, which reads the varying store and not the registers.
    fn capture_vertex(&self, vpc: &Vpc, producer: &StageLayout, vertex: u32, out: &mut Outputs) {
        // Only a geometry shader has other streams than 0.
        let flags = producer
            .geometry
            .and_then(|geometry| self.vertex_register(vertex, geometry.flags_register)?.u32());
        let stream = flags.map_or(0, |flags| flags & STREAM_MASK);
        for capture in &producer.captures {
            if u32::from(capture.stream) != stream {
                continue;
            }
            let word = producer
                .captured_register(capture)
                .and_then(|register| vpc.location_of(register))
                .map_or(Word::UNDEFINED, |location| {
                    self.stored(vpc, vertex, location)
                });
            out.capture(capture.buffer.into(), capture.offset, word);
        }
    }
}

/// The two weights as numbers, unless one is undefined.
fn weight_values([i, j]: [Word; 2]) -> Option<[f32; 2]> {
    let value_of = |weight: Word| Some(weight.float(Scalar::F32)? as f32);
    Some([value_of(i)?, value_of(j)?])
}

fn is_used(vpc: &Vpc, location: u32) -> bool {
    let word = vpc.used.get((location / u32::BITS) as usize);
    location < vpc.stride && word.is_some_and(|word| word >> (location % u32::BITS) & 1 == 1)
}
