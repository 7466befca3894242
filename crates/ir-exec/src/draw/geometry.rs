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
/// The stream that goes to the rasteriser. The others go only to transform feedback.
const RASTERISED_STREAM: u32 = 0;

#[derive(Clone)]
struct StripVertex {
    number: u32,
    outputs: Outputs,
}

impl Draw<'_, '_> {
    /// Runs every invocation on each of `inputs`, and returns the primitives that get fragments.
    pub(super) fn geometry(
        &mut self,
        program: &Program<'_>,
        inputs: Vec<Primitive>,
    ) -> Result<Vec<Primitive>, Stop> {
        let invocations = program.entry.mode_number(ExecModeKind::INVOCATIONS);
        let invocations = invocations.unwrap_or(1).clamp(1, MAX_COUNT);
        let corners = output_corners(program);
        let mut drawn = Vec::new();
        let mut emitted_before = 0;
        for input in &inputs {
            for invocation in 0..invocations {
                let group = self.run_invocation(program, input, invocation, emitted_before)?;
                emitted_before += group.emitted.len() as u32;
                self.observe_counts(&group);
                let mut primitives = self.observe_vertices(group, corners)?;

                // Each seed starts at another primitive, so that over the seeds all are drawn.
                let start = self
                    .device
                    .world
                    .seed
                    .below(input.number, primitives.len() as u32);
                primitives.rotate_left(start as usize);
                for corners in primitives.into_iter().take(DRAWN_PER_INVOCATION) {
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
        }
        Ok(drawn)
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

    /// Records how many vertices an invocation has emitted to each stream.
    fn observe_counts(&mut self, group: &Group) {
        for stream in 0..STREAMS as u32 {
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
    fn observe_vertices(
        &mut self,
        group: Group,
        corners: usize,
    ) -> Result<Vec<Vec<StripVertex>>, Stop> {
        let mut counts = [0; STREAMS];
        let mut strip = Vec::new();
        let mut primitives = Vec::new();
        for (number, emitted) in (group.emitted_before..).zip(group.emitted) {
            let stream = emitted.stream % STREAMS as u32;
            let mut outputs = self.collect(Source::Vertex(number), Some(emitted.outputs))?;
            if corners > 1 {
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
            self.observe(Stage::Geometry, site, &outputs);
            counts[stream as usize] += 1;

            if stream == RASTERISED_STREAM {
                if emitted.starts_strip {
                    strip.clear();
                }
                strip.push(StripVertex { number, outputs });
                if let Some(start) = strip.len().checked_sub(corners) {
                    primitives.push(strip[start..].to_vec());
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
