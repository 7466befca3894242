//! From semantic I/O and system values to NVIDIA's intrinsics.

mod attributes;
mod constants;
mod fragment;
mod mesh;
mod system_values;

use ir_backend::StageFacts;
use ir_builder::{Builder, PassError};
use ir_core::{Shader, Stage, Type, Value};
use ir_passes::io::Direction;

pub(crate) use self::constants::lower_constants;
use crate::TessDomain;
use crate::hardware::address::Addresses;
use crate::hardware::register;
use crate::intrinsics::LoadSysvalNv;
use crate::layout::{RootTable, StageLayout};

/// What lowering a stage needs besides its code.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub(crate) stage: Stage,
    pub(crate) inputs: Addresses,
    pub(crate) outputs: Addresses,
    pub(crate) domain: TessDomain,
    pub(crate) has_task: bool,
    pub(crate) per_sample: bool,
    pub(crate) root: RootTable,
}

impl Context {
    pub(crate) fn new(facts: &StageFacts, sm: u32, has_task: bool) -> Self {
        Self {
            stage: facts.stage,
            inputs: Addresses {
                sm,
                clip_count: facts.input_distances.clip,
            },
            outputs: Addresses {
                sm,
                clip_count: facts.output_distances.clip,
            },
            domain: facts.tess_domain,
            has_task,
            per_sample: facts.per_sample,
            root: RootTable::STANDARD,
        }
    }

    pub(crate) fn side(&self, direction: Direction) -> Addresses {
        if direction == Direction::Input {
            self.inputs
        } else {
            self.outputs
        }
    }
}

/// Lowers every input, output and system value.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    context: &Context,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    match context.stage {
        Stage::Fragment => fragment::lower(shader, context)?,
        Stage::Task => mesh::lower_task(shader),
        Stage::Mesh => layout.mesh = Some(mesh::lower_mesh(shader, context)?),
        Stage::Compute => {}
        _ => attributes::lower(shader, context)?,
    }
    system_values::lower(shader, context);
    Ok(())
}

fn special_register(b: &mut Builder<'_>, base: u32) -> Value {
    let is_uniform = (register::WORKGROUP_ID..register::WORKGROUP_ID + 3).contains(&base);
    b.emit(
        Type::U32,
        LoadSysvalNv {
            base,
            divergent: !is_uniform,
        },
    )
}

fn byte(b: &mut Builder<'_>, word: Value, index: u32) -> Value {
    let shifted = b.ushr_imm(word, 8 * index);
    b.iand_imm(shifted, 0xff)
}
