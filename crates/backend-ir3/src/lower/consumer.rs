//! What lowering a stage needs to know of its neighbours.

use ir_backend::Options;
use ir_backend::StageFacts;
use ir_backend::lowering::input_corners;
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, Location, Shader, Stage};
use ir_passes::io::Direction;

use crate::{Key, NextStage};

/// What lowering a stage needs besides its code.
#[derive(Clone, Debug)]
pub(crate) struct Context<'a> {
    pub(crate) key: &'a Key,
    pub(crate) facts: &'a StageFacts,
    pub(crate) stage: Stage,
    /// The stage that reads its outputs, and the vertices in each of that stage's primitives.
    pub(crate) next: Stage,
    pub(crate) next_vertices: u32,
    /// Whether a later stage may read the primitive id.
    pub(crate) passes_primitive_id: bool,
}

/// What a stage knows of the stages after it. The fields are those of [`Context`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Consumer {
    stage: Stage,
    vertices: u32,
    may_read_primitive_id: bool,
}

impl Consumer {
    pub(crate) fn of(stages: &[Shader], facts: &StageFacts, key: &Key, options: &Options) -> Self {
        let (stage, later) = (facts.stage, &stages[facts.position + 1..]);
        let next = later.first().map(|it| &it.entry_points[0]);
        let assumed = match key.next_stage {
            NextStage::TessControl if stage == Stage::Vertex => Stage::TessControl,
            NextStage::Geometry if stage < Stage::Geometry => Stage::Geometry,
            _ => Stage::Fragment,
        };
        let next_vertices = match next {
            Some(entry) if entry.stage == Stage::TessControl => {
                let made = entry.mode_number(ExecModeKind::OUTPUT_VERTICES);
                key.patch_vertices.or(made.map(|count| count.max(3)))
            }
            Some(entry) => Some(input_corners(entry)),
            None => key.patch_vertices,
        };
        let knows_readers = !options.separate
            && later
                .last()
                .is_some_and(|it| it.stage() == Some(Stage::Fragment));
        Self {
            stage: next.map_or(assumed, |entry| entry.stage),
            vertices: next_vertices.unwrap_or(3),
            may_read_primitive_id: !knows_readers || later.iter().any(reads_primitive_id),
        }
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(key: &'a Key, facts: &'a StageFacts, consumer: Consumer) -> Self {
        Self {
            key,
            facts,
            stage: facts.stage,
            next: consumer.stage,
            next_vertices: consumer.vertices,
            passes_primitive_id: consumer.may_read_primitive_id,
        }
    }

    /// Where the distances that the stage declares as inputs end, once they are packed.
    pub(crate) fn input_distances(&self) -> u32 {
        match self.facts.declared.distance_counts(Direction::Input) {
            (clip, 0) => clip,
            (_, cull) => self.facts.input_distances.clip + cull,
        }
    }
}

fn reads_primitive_id(shader: &Shader) -> bool {
    let id = BuiltIn::PRIMITIVE_ID;
    shader.all_insts().any(|inst| match shader.io_access(inst) {
        Some(access) => !access.kind.is_output() && access.io.location == Location::BuiltIn(id),
        None => shader
            .intrinsic(inst)
            .is_some_and(|it: LoadSystemValue| it.which == id),
    })
}
