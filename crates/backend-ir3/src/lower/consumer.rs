//! What a stage needs to know of the stages after it.

use ir_backend::lowering::input_corners;
use ir_backend::{Compilation, StageFacts, slot};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, EntryPoint, ExecModeKind, Shader, Stage};

use crate::{Key, NextStage};

/// What is assumed of a primitive or patch whose size nothing tells.
const TRIANGLE_VERTICES: u32 = 3;

/// The stage that reads another's outputs. The key speaks for one that is not compiled with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Consumer {
    pub(super) stage: Stage,
    /// The vertices in each of its input primitives. Only a stride in the layout depends on it.
    pub(super) input_vertices: u32,
    /// Whether it, or a stage after it, may read the primitive id.
    pub(super) may_read_primitive_id: bool,
}

impl Consumer {
    /// The consumer of the stage that `producer` describes.
    pub(crate) fn of(
        producer: &StageFacts,
        stages: &[Shader],
        compilation: &Compilation<'_, Key>,
    ) -> Self {
        let key = compilation.key;
        let later = &stages[producer.position + 1..];
        let ends_in_fragment = later.last().and_then(Shader::stage) == Some(Stage::Fragment);
        let knows_all_readers = ends_in_fragment && !compilation.options.separate;
        let may_read_primitive_id = !knows_all_readers || later.iter().any(reads_primitive_id);

        match later.first().map(|next| &next.entry_points[0]) {
            Some(entry) => Self {
                stage: entry.stage,
                input_vertices: input_vertices(entry, key),
                may_read_primitive_id,
            },
            None => Self {
                stage: stage_in_key(producer.stage, key),
                input_vertices: key.patch_vertices.unwrap_or(TRIANGLE_VERTICES),
                may_read_primitive_id,
            },
        }
    }
}

/// The key's next stage, if that can follow `producer`. Otherwise the rasteriser does.
fn stage_in_key(producer: Stage, key: &Key) -> Stage {
    match key.next_stage {
        NextStage::TessControl if producer == Stage::Vertex => Stage::TessControl,
        NextStage::Geometry if producer < Stage::Geometry => Stage::Geometry,
        _ => Stage::Fragment,
    }
}

fn input_vertices(consumer: &EntryPoint, key: &Key) -> u32 {
    if consumer.stage != Stage::TessControl {
        return input_corners(consumer);
    }
    // An input patch's size is pipeline state. The output patch's is the best guess without it.
    key.patch_vertices.unwrap_or_else(|| {
        let output_vertices = consumer.mode_number(ExecModeKind::OUTPUT_VERTICES);
        output_vertices.map_or(TRIANGLE_VERTICES, |count| count.max(TRIANGLE_VERTICES))
    })
}

fn reads_primitive_id(shader: &Shader) -> bool {
    shader.all_insts().any(|inst| match shader.io_access(inst) {
        Some(access) => !access.kind.is_output() && access.io.location == slot::PRIMITIVE_ID,
        None => shader
            .intrinsic::<LoadSystemValue>(inst)
            .is_some_and(|load| load.which == BuiltIn::PRIMITIVE_ID),
    })
}
