//! Vertex, tessellation and geometry shaders.

use ir_core::{BuiltIn, ExecModeKind as Kind, Location, Scalar, Stage};

use super::{Draw, Site};
use crate::machine::group::{Feed, Group};
use crate::model::outputs::{Fact, Slot};
use crate::program::Program;
use crate::{Outputs, Source, Stop};

/// More than any API allows of a patch's vertices, or of a geometry shader's invocations.
const MAX_COUNT: u32 = 128;
/// How many primitives of each geometry invocation get fragments.
const DRAWN_PER_INVOCATION: usize = 2;

/// A primitive or a patch, on its way to the next stage.
#[derive(Clone, Default)]
pub(super) struct Primitive {
    pub(super) number: u32,
    /// The numbers of its vertices.
    pub(super) vertices: Vec<u32>,
    /// Their outputs, unless no stage has run yet.
    pub(super) feed: Option<Feed>,
}

impl Primitive {
    pub(super) fn into_group(self, size: u32) -> Group {
        let (patch_vertices, input_vertices) = (self.vertices.len() as u32, self.vertices);
        Group {
            size,
            primitive: self.number,
            patch_vertices,
            input_vertices,
            feed: self.feed,
            ..Group::default()
        }
    }
}

impl Draw<'_, '_> {
    pub(super) fn vertex_pipeline(&mut self) -> Result<(), Stop> {
        let corners = self.stage(Stage::Geometry).map_or(3, geometry_corners);
        let each = match (self.stage(Stage::TessControl), self.stage(Stage::TessEval)) {
            (Some(control), _) => self
                .options
                .patch_vertices
                .unwrap_or(patch_size(control).max(3)),
            (None, Some(_)) => self.options.patch_vertices.unwrap_or(16),
            (None, None) => corners,
        }
        .clamp(1, MAX_COUNT);
        let unfed = |number| Primitive {
            number,
            vertices: (number * each..(number + 1) * each).collect(),
            feed: None,
        };
        let mut primitives: Vec<_> = (0..self.options.inputs.primitives()).map(unfed).collect();
        for program in self.programs {
            primitives = match program.stage() {
                Stage::Vertex => {
                    let size = each * primitives.len() as u32;
                    let mut group = self.execute(
                        program,
                        Group {
                            size,
                            ..Group::default()
                        },
                    )?;
                    self.assemble(program, &mut group, 0, each)?
                }
                Stage::TessControl => self.control(program, primitives)?,
                Stage::TessEval => self.evaluate(program, primitives, corners)?,
                Stage::Geometry => self.geometry(program, primitives)?,
                _ => {
                    return primitives
                        .into_iter()
                        .try_for_each(|it| self.fragments(program, 0, it));
                }
            };
        }
        Ok(())
    }

    /// Makes primitives of `each` vertices, numbered from `first`, out of a group's invocations.
    fn assemble(
        &mut self,
        program: &Program<'_>,
        group: &mut Group,
        first: u32,
        each: u32,
    ) -> Result<Vec<Primitive>, Stop> {
        let stage = program.stage();
        let is_seen = self.is_last(stage) || self.feeds_fragments(stage);
        let mut primitives = Vec::new();
        for (number, start) in (first..).zip((0..group.size).step_by(each as usize)) {
            let mut feed = Feed::default();
            for index in start..start + each {
                let (vertex, stored) = (group.first + index, group.vertices.remove(&index));
                let outputs = match () {
                    () if group.lost.contains(&index) => Outputs::default(),
                    () if is_seen => self.collect(Source::Vertex(vertex), stored)?,
                    () => stored.unwrap_or_default(),
                };
                if is_seen {
                    self.observe(stage, Site::Vertex(vertex), &outputs);
                }
                feed.vertices.push(outputs);
            }
            feed.whole
                .set(Location::BuiltIn(BuiltIn::PRIMITIVE_ID), 0, number.into());
            let vertices = (group.first + start..group.first + start + each).collect();
            primitives.push(Primitive {
                number,
                vertices,
                feed: Some(feed),
            });
        }
        Ok(primitives)
    }

    fn control(
        &mut self,
        program: &Program<'_>,
        patches: Vec<Primitive>,
    ) -> Result<Vec<Primitive>, Stop> {
        let (stage, size) = (program.stage(), patch_size(program));
        let (outer, inner) = match () {
            () if self.is_last(stage) => (4, 2),
            () if self.has_mode(Kind::ISOLINES) => (2, 0),
            () if self.has_mode(Kind::QUADS) => (4, 2),
            () => (3, 1),
        };
        let levels = (0..outer).map(|at| Slot::builtin(BuiltIn::TESS_LEVEL_OUTER, at));
        let levels: Vec<_> = levels
            .chain((0..inner).map(|at| Slot::builtin(BuiltIn::TESS_LEVEL_INNER, at)))
            .collect();
        let mut made = Vec::new();
        for patch in patches {
            let number = patch.number;
            let mut group = self.execute(program, patch.into_group(size))?;
            let whole = self.collect(Source::Patch(number), Some(group.patch))?;
            let vertices: Vec<_> = (0..size)
                .map(|at| group.vertices.remove(&at).unwrap_or_default())
                .collect();
            let mut seen = whole.clone();
            if !self.is_last(stage) {
                seen.show_only(|slot, _| levels.contains(&slot));
            } else if self.device.model.is_some() {
                return Err(Stop::unsupported(
                    "a tess_control shader in a driver's form needs the stage after it",
                ));
            }
            self.observe(stage, Site::Patch(number), &seen);
            for (vertex, outputs) in (0..)
                .zip(&vertices)
                .filter(|_| self.programs.last().is_some_and(|it| it.stage() == stage))
            {
                self.observe(
                    stage,
                    Site::PatchVertex {
                        patch: number,
                        vertex,
                    },
                    outputs,
                );
            }
            let feed = Some(Feed { vertices, whole });
            made.push(Primitive {
                number,
                vertices: (number * size..(number + 1) * size).collect(),
                feed,
            });
        }
        Ok(made)
    }

    /// Whether either tessellation stage has a mode.
    fn has_mode(&self, kind: Kind) -> bool {
        [Stage::TessControl, Stage::TessEval]
            .iter()
            .any(|&it| self.stage(it).is_some_and(|it| it.has_mode(kind)))
    }

    /// Evaluates one primitive's worth of points in each patch, whatever its levels.
    fn evaluate(
        &mut self,
        program: &Program<'_>,
        patches: Vec<Primitive>,
        corners: u32,
    ) -> Result<Vec<Primitive>, Stop> {
        let (seed, triangles) = (self.device.world.seed, self.has_mode(Kind::TRIANGLES));
        let mut made = Vec::new();
        for patch in patches {
            let (number, first) = (patch.number, patch.number * corners);
            // Sixty-fourths, so that the three coordinates of a triangle add up to exactly 1.
            let point = |vertex: u32| {
                let u = seed.below(("u", vertex), 65);
                let v = seed.below(("v", vertex), if triangles { 65 - u } else { 65 });
                [u, v, if triangles { 64 - u - v } else { 0 }].map(|part| part as f32 / 64.0)
            };
            let tess_coords = (first..first + corners).map(point).collect();
            let mut group = self.execute(
                program,
                Group {
                    first,
                    tess_coords,
                    ..patch.into_group(corners)
                },
            )?;
            made.extend(self.assemble(program, &mut group, number, corners)?);
        }
        Ok(made)
    }

    fn geometry(
        &mut self,
        program: &Program<'_>,
        inputs: Vec<Primitive>,
    ) -> Result<Vec<Primitive>, Stop> {
        let invocations = program
            .entry
            .mode_number(Kind::INVOCATIONS)
            .unwrap_or(1)
            .clamp(1, MAX_COUNT);
        let corners = match () {
            () if program.has_mode(Kind::OUTPUT_POINTS) => 1,
            () if program.has_mode(Kind::OUTPUT_LINE_STRIP) => 2,
            () => 3,
        };
        let (mut made, mut emitted_before) = (Vec::new(), 0);
        for (input, invocation) in inputs
            .iter()
            .flat_map(|it| (0..invocations).map(move |id| (it, id)))
        {
            let fresh = || Group {
                first: invocation,
                emitted_before,
                ..input.clone().into_group(1)
            };
            let (mut group, primitive) = (self.execute(program, fresh())?, input.number);
            while self
                .device
                .model
                .as_mut()
                .is_some_and(|model| model.runs_again())
            {
                let Group {
                    emitted,
                    open_strips,
                    ..
                } = group;
                group = self.execute(
                    program,
                    Group {
                        emitted,
                        open_strips,
                        ..fresh()
                    },
                )?;
            }
            for stream in 0..4 {
                let count = group
                    .emitted
                    .iter()
                    .filter(|vertex| vertex.stream == stream)
                    .count() as u32;
                let mut counts = Outputs::default();
                counts.note(Fact::Vertices, Scalar::U32, count.into());
                self.observe(
                    Stage::Geometry,
                    Site::Geometry {
                        primitive,
                        invocation,
                        stream,
                    },
                    &counts,
                );
            }
            let (mut counts, mut strip, mut whole_primitives) = ([0; 4], Vec::new(), Vec::new());
            for emitted in group.emitted {
                let (number, stream) = (emitted_before, emitted.stream % 4);
                let mut outputs = self.collect(Source::Vertex(number), Some(emitted.outputs))?;
                if corners > 1 {
                    outputs.note(Fact::StartsStrip, Scalar::Bool, emitted.starts_strip.into());
                }
                if stream != 0 && !self.is_last(Stage::Geometry) {
                    outputs.show_only(|slot, _| slot.location().is_none());
                }
                let vertex = counts[stream as usize];
                self.observe(
                    Stage::Geometry,
                    Site::Emitted {
                        primitive,
                        invocation,
                        stream,
                        vertex,
                    },
                    &outputs,
                );
                (counts[stream as usize], emitted_before) = (vertex + 1, number + 1);
                if stream == 0 {
                    strip.truncate(if emitted.starts_strip { 0 } else { strip.len() });
                    strip.push((number, outputs));
                    whole_primitives.extend(
                        strip
                            .len()
                            .checked_sub(corners)
                            .map(|start| strip[start..].to_vec()),
                    );
                }
            }
            let skipped = self
                .device
                .world
                .seed
                .below(primitive, whole_primitives.len() as u32) as usize;
            whole_primitives.rotate_left(skipped);
            for corners in whole_primitives.into_iter().take(DRAWN_PER_INVOCATION) {
                let (vertices, outputs) = corners.into_iter().unzip();
                let feed = Some(Feed {
                    vertices: outputs,
                    whole: Outputs::default(),
                });
                made.push(Primitive {
                    number: made.len() as u32,
                    vertices,
                    feed,
                });
            }
        }
        Ok(made)
    }
}

fn patch_size(control: &Program<'_>) -> u32 {
    control
        .entry
        .mode_number(Kind::OUTPUT_VERTICES)
        .unwrap_or(3)
        .clamp(1, MAX_COUNT)
}

fn geometry_corners(geometry: &Program<'_>) -> u32 {
    let kinds = [
        (Kind::INPUT_POINTS, 1),
        (Kind::INPUT_LINES, 2),
        (Kind::INPUT_LINES_ADJACENCY, 4),
        (Kind::INPUT_TRIANGLES_ADJACENCY, 6),
    ];
    kinds
        .iter()
        .find(|&&(kind, _)| geometry.has_mode(kind))
        .map_or(3, |&(_, corners)| corners)
}
