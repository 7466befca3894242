//! The varying store, and what the rasteriser and transform feedback take from it.

use ir_backend::model::set_distances;
use ir_backend::slot;
use ir_core::{BuiltIn, Scalar, Stage, Value};
use ir_exec::{Invocation, Outputs, Word, interpolate};

use super::Ir3Model;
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
        if !is_used(vpc, location) {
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
        weights: Option<[Value; 2]>,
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
            VpcMode::Flat => corners[0],
            VpcMode::Smooth => match weights.and_then(|weights| weight_values(run, weights)) {
                Some(weights) => interpolate(Scalar::F32, corners, weights),
                None => Word::UNDEFINED,
            },
        }
    }

    pub(super) fn hand_over_vertex(&self, vertex: u32, out: &mut Outputs) {
        let (Some(vpc), Some(producer)) = (&self.layout.vpc, self.layout.producer(Stage::Fragment))
        else {
            return;
        };
        for (slot, first, components) in [
            (slot::POSITION, vpc.position, VEC4_DWORDS),
            (slot::POINT_SIZE, vpc.point_size, 1),
            (slot::LAYER, vpc.layer, 1),
            (slot::VIEWPORT, vpc.viewport, 1),
            (slot::SHADING_RATE, vpc.shading_rate, 1),
        ] {
            if first == NO_LOCATION {
                continue;
            }
            for component in 0..components {
                out.set(slot, component, self.stored(vpc, vertex, first + component));
            }
        }
        // The primitive id is a varying like any other, which only a fragment shader can find.
        out.ignore(slot::PRIMITIVE_ID, 0);
        set_distances(out, producer.clip_mask, producer.cull_mask, |index| {
            let first = vpc.distances[(index / VEC4_DWORDS) as usize];
            self.stored(vpc, vertex, first + index % VEC4_DWORDS)
        });
        self.capture_vertex(vpc, producer, vertex, out);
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
fn weight_values(run: &dyn Invocation, [i, j]: [Value; 2]) -> Option<[f32; 2]> {
    let value_of = |weight| Some(run.src(weight)[0].float(Scalar::F32)? as f32);
    Some([value_of(i)?, value_of(j)?])
}

fn is_used(vpc: &Vpc, location: u32) -> bool {
    let word = vpc.used.get((location / u32::BITS) as usize);
    location < vpc.stride && word.is_some_and(|word| word >> (location % u32::BITS) & 1 == 1)
}
