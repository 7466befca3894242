//! A draw of vertices: the vertex shader, and the hand-over from each stage to the next.

use ir_core::{BuiltIn, Location, Stage};

use super::geometry::input_corners;
use super::tessellation::output_patch_size;
use super::{Draw, Site};
use crate::machine::group::{Group, Member, StageInputs};
use crate::program::Program;
use crate::{Outputs, Source, Stop};

/// More than any API allows of a patch's vertices, or of a geometry shader's invocations.
pub(super) const MAX_COUNT: u32 = 128;
pub(super) const TRIANGLE_CORNERS: u32 = 3;
/// The vertices of a patch when no control shader says how many. A bicubic patch needs this many.
const LONE_EVALUATION_PATCH: u32 = 16;

/// A primitive or a patch, on its way to the next stage.
#[derive(Clone, Default)]
pub(super) struct Primitive {
    pub(super) number: u32,
    /// The numbers of its vertices.
    pub(super) vertices: Vec<u32>,
    /// Their outputs, unless no stage has run yet.
    pub(super) inputs: Option<StageInputs>,
}

impl Primitive {
    /// Primitive `number` of a list in which each has `size` vertices of its own.
    pub(super) fn of_list(number: u32, size: u32, inputs: Option<StageInputs>) -> Self {
        let vertices = (number * size..(number + 1) * size).collect();
        Self {
            number,
            vertices,
            inputs,
        }
    }

    /// Its invocation number `id`, in a group that has several primitives.
    pub(super) fn member(&self, id: u32) -> Member {
        Member {
            primitive: self.number,
            id,
            input_vertices: self.vertices.clone(),
        }
    }

    /// A group of `size` invocations that work on this primitive.
    pub(super) fn into_group(self, size: u32) -> Group {
        Group {
            size,
            primitive: self.number,
            patch_vertices: self.vertices.len() as u32,
            input_vertices: self.vertices,
            inputs: self.inputs,
            ..Group::default()
        }
    }
}

impl Draw<'_, '_> {
    /// Runs each stage on all that the stage before has made.
    pub(super) fn vertex_pipeline(&mut self) -> Result<(), Stop> {
        let corners = self
            .stage(Stage::Geometry)
            .map_or(TRIANGLE_CORNERS, input_corners);
        let input_size = self.input_patch_size().unwrap_or(corners);
        let numbers = 0..self.options.inputs.primitives();
        let mut primitives: Vec<_> = numbers
            .map(|number| Primitive::of_list(number, input_size, None))
            .collect();
        for program in self.programs {
            primitives = match program.stage() {
                Stage::Vertex => self.vertices(program, &primitives, input_size)?,
                Stage::TessControl => self.control(program, primitives)?,
                Stage::TessEval => self.evaluate(program, primitives, corners)?,
                Stage::Geometry => self.geometry(program, primitives)?,
                stage => {
                    assert_eq!(stage, Stage::Fragment, "no other stage can follow these");
                    for primitive in primitives {
                        self.fragments(program, 0, primitive)?;
                    }
                    break;
                }
            };
        }
        Ok(())
    }

    /// Runs the vertex shader on `primitives`, which have `size` vertices each.
    fn vertices(
        &mut self,
        program: &Program<'_>,
        primitives: &[Primitive],
        size: u32,
    ) -> Result<Vec<Primitive>, Stop> {
        let mut made = Vec::new();
        for together in primitives.chunks(self.batch(Stage::Vertex).unwrap_or(usize::MAX)) {
            let members: Vec<_> = together
                .iter()
                .flat_map(|primitive| primitive.vertices.iter().map(|&id| primitive.member(id)))
                .collect();
            let group = Group {
                size: members.len() as u32,
                first: members[0].id,
                primitive: members[0].primitive,
                members,
                ..Group::default()
            };
            let group = self.execute(program, group)?;
            made.extend(self.assemble(Stage::Vertex, group, size)?);
        }
        Ok(made)
    }

    /// The vertices of an input patch, if the pipeline tessellates.
    fn input_patch_size(&self) -> Option<u32> {
        let default = match (self.stage(Stage::TessControl), self.stage(Stage::TessEval)) {
            (Some(control), _) => output_patch_size(control).max(TRIANGLE_CORNERS),
            (None, Some(_)) => LONE_EVALUATION_PATCH,
            (None, None) => return None,
        };
        Some(
            self.options
                .patch_vertices
                .unwrap_or(default)
                .clamp(1, MAX_COUNT),
        )
    }

    /// Makes a list of primitives, of `size` vertices each, out of a group's invocations.
    pub(super) fn assemble(
        &mut self,
        stage: Stage,
        mut group: Group,
        size: u32,
    ) -> Result<Vec<Primitive>, Stop> {
        let is_observed = self.is_last(stage) || self.feeds_fragments(stage);
        let mut primitives = Vec::new();
        for start in (0..group.size).step_by(size as usize) {
            let mut inputs = StageInputs::default();
            for index in start..start + size {
                let vertex = group.first + index;
                let stored = group.vertices.remove(&index);
                let outputs = if group.lost.contains(&index) {
                    Outputs::default()
                } else if is_observed {
                    self.collect(Source::Vertex(vertex), stored)?
                } else {
                    stored.unwrap_or_default()
                };
                if is_observed {
                    self.observe(stage, Site::Vertex(vertex), &outputs);
                }
                inputs.vertices.push(outputs);
            }
            let number = (group.first + start) / size;
            inputs
                .whole
                .set(Location::BuiltIn(BuiltIn::PRIMITIVE_ID), 0, number.into());
            primitives.push(Primitive::of_list(number, size, Some(inputs)));
        }
        Ok(primitives)
    }
}
