//! Geometry shaders, and the primitives that their strips make.

use ir_core::{ExecModeKind, Scalar, Stage};

use super::vertex::{MAX_COUNT, Primitive, TRIANGLE_CORNERS};
use super::{Draw, GeometryStream, Site};
use crate::machine::group::{Group, STREAMS, StageInputs};
use crate::model::outputs::Fact;
use crate::program::Program;
use crate::{Outputs, Source, Stop};

/// How many primitives of each invocation get fragments.
const DRAWN_PER_INVOCATION: usize = 2;
/// The same for the whole draw, where it is not known which invocation made a primitive.
const DRAWN_PER_DRAW: usize = 4;
/// The stream that goes to the rasteriser. The others go only to transform feedback.
const RASTERISED_STREAM: u32 = 0;

#[derive(Clone)]
struct StripVertex {
    number: u32,
    outputs: Outputs,
}

/// The vertices of one primitive.
type Corners = Vec<StripVertex>;

impl Draw<'_, '_> {
    /// Runs every invocation on each of `inputs`, and returns the primitives that get fragments.
    pub(super) fn geometry(
        &mut self,
        program: &Program<'_>,
        inputs: Vec<Primitive>,
    ) -> Result<Vec<Primitive>, Stop> {
        let invocations = program.entry.mode_number(ExecModeKind::INVOCATIONS);
        let invocations = invocations.unwrap_or(1).clamp(1, MAX_COUNT);
        let runs: Vec<_> = inputs
            .iter()
            .flat_map(|input| (0..invocations).map(move |invocation| (input, invocation)))
            .collect();
        let model = self.device.model.as_ref();
        if model.is_some_and(|model| model.assembles_primitives()) {
            let primitives = self.primitives_from_model(program, &runs)?;
            return Ok(self.observe_primitives(primitives));
        }

        let corners = output_corners(program);
        let mut assembled = Vec::new();
        let mut drawn = Vec::new();
        let mut emitted_before = 0;
        for (input, invocation) in runs {
            let group = self.run_invocation(program, input, invocation, emitted_before)?;
            emitted_before += group.emitted.len() as u32;
            if self.device.world.compares_primitives {
                assembled.extend(self.assemble_strips(group, corners)?);
            } else {
                self.observe_counts(&group);
                let primitives = self.assemble_strips(group, corners)?;
                self.pick(primitives, input.number, DRAWN_PER_INVOCATION, &mut drawn);
            }
        }
        if self.device.world.compares_primitives {
            return Ok(self.observe_primitives(assembled));
        }
        Ok(drawn)
    }

    /// Adds up to `count` of `primitives` to `drawn`. Each seed starts at another, by `key`, so that
    /// over the seeds all are drawn.
    fn pick(
        &self,
        mut primitives: Vec<Corners>,
        key: u32,
        count: usize,
        drawn: &mut Vec<Primitive>,
    ) {
        let start = self.device.world.seed.below(key, primitives.len() as u32);
        primitives.rotate_left(start as usize);
        for corners in primitives.into_iter().take(count) {
            let numbers = corners.iter().map(|corner| corner.number).collect();
            let vertices = corners.into_iter().map(|corner| corner.outputs).collect();
            drawn.push(Primitive {
                number: drawn.len() as u32,
                vertices: numbers,
                inputs: Some(StageInputs {
                    vertices,
                    whole: Outputs::default(),
                }),
            });
        }
    }

    /// Runs code that assembles its own primitives. Each of `runs` is an input and an invocation id.
    fn primitives_from_model(
        &mut self,
        program: &Program<'_>,
        runs: &[(&Primitive, u32)],
    ) -> Result<Vec<Corners>, Stop> {
        let mut primitives = Vec::new();
        for together in runs.chunks(self.batch(Stage::Geometry).unwrap_or(1)) {
            let (first_input, _) = together[0];
            let group = Group {
                members: together
                    .iter()
                    .map(|&(input, id)| input.member(id))
                    .collect(),
                ..first_input.clone().into_group(together.len() as u32)
            };
            self.execute(program, group)?;
            let model = self.device.model.as_mut().expect("it assembles primitives");
            for numbers in model.primitives()? {
                if numbers.len() != output_corners(program) {
                    return Err(Stop::fault("a primitive has the wrong number of vertices"));
                }
                let corners = numbers.into_iter().map(|number| {
                    let outputs = self.collect(Source::Vertex(number), None)?;
                    Ok(StripVertex { number, outputs })
                });
                primitives.push(corners.collect::<Result<_, Stop>>()?);
            }
        }
        Ok(primitives)
    }

    /// Records all the primitives of the draw, and returns those that get fragments.
    fn observe_primitives(&mut self, primitives: Vec<Corners>) -> Vec<Primitive> {
        let mut count = Outputs::default();
        count.set_fact(
            Fact::Primitives,
            Scalar::U32,
            (primitives.len() as u32).into(),
        );
        self.observe(Stage::Geometry, Site::Assembled, &count);
        for (primitive, corners) in (0..).zip(&primitives) {
            for (corner, vertex) in (0..).zip(corners) {
                let site = Site::AssembledVertex { primitive, corner };
                self.observe(Stage::Geometry, site, &vertex.outputs);
            }
        }
        let mut drawn = Vec::new();
        self.pick(primitives, 0, DRAWN_PER_DRAW, &mut drawn);
        drawn
    }

    /// Runs one invocation, as many times as the model asks.
    fn run_invocation(
        &mut self,
        program: &Program<'_>,
        input: &Primitive,
        invocation: u32,
        emitted_before: u32,
    ) -> Result<Group, Stop> {
        let fresh = || Group {
            first: invocation,
            emitted_before,
            ..input.clone().into_group(1)
        };
        let mut group = self.execute(program, fresh())?;
        while let Some(model) = &mut self.device.model
            && model.runs_again()
        {
            let resumed = Group {
                emitted: group.emitted,
                open_strips: group.open_strips,
                ..fresh()
            };
            group = self.execute(program, resumed)?;
        }
        Ok(group)
    }

    /// How many streams count. Without transform feedback, a backend may drop all but the first.
    fn observed_streams(&self) -> u32 {
        let world = &self.device.world;
        match world.has_model && !world.has_feedback {
            true => 1,
            false => STREAMS as u32,
        }
    }

    /// Records how many vertices an invocation has emitted to each stream.
    fn observe_counts(&mut self, group: &Group) {
        for stream in 0..self.observed_streams() {
            let mut outputs = Outputs::default();
            outputs.set_fact(
                Fact::Vertices,
                Scalar::U32,
                group.emitted_count(stream).into(),
            );
            let stream = GeometryStream {
                primitive: group.primitive,
                invocation: group.first,
                stream,
            };
            self.observe(Stage::Geometry, Site::Stream(stream), &outputs);
        }
    }

    /// Records the vertices that an invocation has emitted. Returns the primitives, of `corners`
    /// vertices each, that they make for the rasteriser.
    fn assemble_strips(&mut self, group: Group, corners: usize) -> Result<Vec<Corners>, Stop> {
        let observes_vertices = !self.device.world.compares_primitives;
        let mut counts = [0; STREAMS];
        let mut strip = Vec::new();
        let mut primitives = Vec::new();
        for (number, emitted) in (group.emitted_before..).zip(group.emitted) {
            let stream = emitted.stream % STREAMS as u32;
            let mut outputs = self.collect(Source::Vertex(number), Some(emitted.outputs))?;
            if corners > 1 && observes_vertices {
                outputs.set_fact(Fact::StartsStrip, Scalar::Bool, emitted.starts_strip.into());
            }
            if stream != RASTERISED_STREAM && !self.is_last(Stage::Geometry) {
                outputs.show_only(|slot, _| slot.location().is_none());
            }
            let site = Site::EmittedVertex {
                stream: GeometryStream {
                    primitive: group.primitive,
                    invocation: group.first,
                    stream,
                },
                vertex: counts[stream as usize],
            };
            if observes_vertices && stream < self.observed_streams() {
                self.observe(Stage::Geometry, site, &outputs);
            }
            counts[stream as usize] += 1;

            if stream == RASTERISED_STREAM {
                if emitted.starts_strip {
                    strip.clear();
                }
                strip.push(StripVertex { number, outputs });
                if let Some(start) = strip.len().checked_sub(corners) {
                    let mut primitive = strip[start..].to_vec();
                    // Every other triangle is turned over, around its provoking vertex.
                    if corners == TRIANGLE_CORNERS as usize && start % 2 == 1 {
                        let other = 2 - self.device.world.state.provoking_corner();
                        primitive.swap(1, other);
                    }
                    primitives.push(primitive);
                }
            }
        }
        Ok(primitives)
    }
}

/// The vertices of each primitive that a geometry shader takes.
pub(super) fn input_corners(geometry: &Program<'_>) -> u32 {
    if geometry.has_mode(ExecModeKind::INPUT_POINTS) {
        1
    } else if geometry.has_mode(ExecModeKind::INPUT_LINES) {
        2
    } else if geometry.has_mode(ExecModeKind::INPUT_LINES_ADJACENCY) {
        4
    } else if geometry.has_mode(ExecModeKind::INPUT_TRIANGLES_ADJACENCY) {
        6
    } else {
        TRIANGLE_CORNERS
    }
}

fn output_corners(geometry: &Program<'_>) -> usize {
    if geometry.has_mode(ExecModeKind::OUTPUT_POINTS) {
        1
    } else if geometry.has_mode(ExecModeKind::OUTPUT_LINE_STRIP) {
        2
    } else {
        TRIANGLE_CORNERS as usize
    }
}
