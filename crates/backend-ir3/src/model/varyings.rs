//! The varying store, and what the rasteriser and transform feedback take from it.

use ir_backend::model::set_distances;
use ir_core::{BuiltIn, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Outputs, Word, interpolate};

use super::{Ir3Model, Registers};
use crate::hardware::STARTS_STRIP;
use crate::layout::{NO_LOCATION, Vpc, VpcMode};

impl Ir3Model {
    /// The registers that the last geometry stage left for a vertex.
    fn vertex(&self, number: u32) -> Option<&Registers> {
        match self.layout.producer(Stage::Fragment)?.stage {
            Stage::Geometry => self.emitted.get(&number),
            stage => self.registers.get(&(stage, number)),
        }
    }

    fn stored(&self, vpc: &Vpc, vertex: u32, location: u32) -> Word {
        let register = vpc.register_at(location).filter(|_| is_used(vpc, location));
        register
            .and_then(|register| self.vertex(vertex)?.get(&register).copied())
            .unwrap_or_default()
    }

    /// One location for a fragment: interpolated by `weights`, or flat without them.
    pub(super) fn varying(
        &self,
        run: &mut dyn Invocation,
        location: u32,
        weights: Option<[Value; 2]>,
    ) -> Word {
        let Some(vpc) = self
            .layout
            .vpc
            .as_ref()
            .filter(|vpc| is_used(vpc, location))
        else {
            return Word::UNDEFINED;
        };
        let corners = [0, 1, 2].map(|corner| {
            run.input_vertices()
                .get(corner)
                .map_or(Word::UNDEFINED, |&it| self.stored(vpc, it, location))
        });
        if let Some(axis) = vpc.point_axis(location) {
            return run.system_value(BuiltIn::POINT_COORD, axis);
        }
        match (vpc.mode(location), weights) {
            (VpcMode::Zero, _) => Word::ZERO,
            (VpcMode::One, _) => 1f32.into(),
            (VpcMode::Flat, _) if location == vpc.view_index => {
                run.system_value(BuiltIn::VIEW_INDEX, 0)
            }
            (VpcMode::Flat, _)
                if location == vpc.primitive_id && vpc.register_at(location).is_none() =>
            {
                self.primitive_id(run)
            }
            (VpcMode::Flat, _) => corners[0],
            (VpcMode::Smooth, None) => Word::UNDEFINED,
            (VpcMode::Smooth, Some(weights)) => {
                match weights.map(|it| run.src(it)[0].float(Scalar::F32)) {
                    [Some(i), Some(j)] => interpolate(Scalar::F32, corners, [i as f32, j as f32]),
                    _ => Word::UNDEFINED,
                }
            }
        }
    }

    pub(super) fn hand_over_vertex(&self, number: u32, out: &mut Outputs) {
        let Some((vpc, last)) = self
            .layout
            .vpc
            .as_ref()
            .zip(self.layout.producer(Stage::Fragment))
        else {
            return;
        };
        let stored = |location| self.stored(vpc, number, location);
        let fixed = [
            (BuiltIn::POSITION, vpc.position, 4),
            (BuiltIn::POINT_SIZE, vpc.point_size, 1),
            (BuiltIn::LAYER, vpc.layer, 1),
            (BuiltIn::VIEWPORT_INDEX, vpc.viewport, 1),
            (BuiltIn::PRIMITIVE_SHADING_RATE, vpc.shading_rate, 1),
        ];
        for (which, first, count) in fixed.into_iter().filter(|it| it.1 != NO_LOCATION) {
            (0..count).for_each(|at| out.set(Location::BuiltIn(which), at, stored(first + at)));
        }
        // It is a varying like any other, which only a fragment shader can find.
        out.ignore(Location::BuiltIn(BuiltIn::PRIMITIVE_ID), 0);
        let distance = |at: u32| stored(vpc.distances[at as usize / 4] + at % 4);
        set_distances(out, last.clip_mask, last.cull_mask, distance);
        let flags = last
            .geometry
            .and_then(|it| self.vertex(number)?.get(&it.flags_register)?.u32());
        let stream = flags.unwrap_or(0) % STARTS_STRIP;
        for it in last
            .captures
            .iter()
            .filter(|it| u32::from(it.stream) == stream)
        {
            let location = last
                .captured_register(it)
                .and_then(|register| vpc.location_of(register));
            out.capture(
                it.buffer.into(),
                it.offset,
                location.map_or(Word::UNDEFINED, stored),
            );
        }
    }
}

fn is_used(vpc: &Vpc, location: u32) -> bool {
    location < vpc.stride
        && vpc
            .used
            .get(location as usize / 32)
            .is_some_and(|word| word >> (location % 32) & 1 == 1)
}
