//! From semantic I/O and system values to NVIDIA's intrinsics.
//!
//! | module | lowers |
//! |---|---|
//! | `attributes`, `geometry` | the I/O of vertex, tessellation and geometry shaders |
//! | `fragment`, `interpolation` | a fragment shader's I/O |
//! | `launch`, `mesh`, `viewport_mask` | what task and mesh shaders exchange and write |
//! | `system_values` | the system values of every stage |
//! | `workgroup` | the threads and the memory of compute, task and mesh shaders |

mod attributes;
pub(crate) mod constants;
mod fragment;
mod geometry;
mod interpolation;
mod launch;
mod mesh;
mod system_values;
mod viewport_mask;
mod workgroup;

use ir_backend::StageFacts;
use ir_builder::{Builder, PassError};
use ir_core::{AluOp, IoForm, Shader, Stage, Type, Value};
use ir_passes::io::Direction;

use crate::hardware::address::Addresses;
use crate::hardware::register;
use crate::intrinsics::LoadSysvalNv;
use crate::layout::{RootTable, StageLayout};

/// What lowering a stage needs besides its code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context<'a> {
    pub(crate) facts: &'a StageFacts,
    pub(crate) root: RootTable,
    pub(crate) sm: u32,
    /// Whether a task shader launches the mesh shader.
    pub(crate) has_task: bool,
}

impl Context<'_> {
    fn stage(&self) -> Stage {
        self.facts.stage
    }

    pub(crate) fn addresses(&self, side: Direction) -> Addresses {
        Addresses::new(self.sm, self.facts.distances(side))
    }
}

/// Lowers every input, output and system value, and notes in `layout` where they went.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    match context.stage() {
        Stage::Fragment => fragment::lower(shader, context)?,
        Stage::Task => layout.task = Some(launch::lower_task(shader)),
        Stage::Mesh => layout.mesh = Some(mesh::lower(shader, context)?),
        Stage::Compute => {}
        // The vertex, tessellation and geometry stages.
        _ => attributes::lower(shader, context)?,
    }
    if matches!(context.stage(), Stage::Compute | Stage::Task | Stage::Mesh) {
        workgroup::lower(shader, context.stage());
    }
    system_values::lower(shader, context);
    shader.io_form = IoForm::Driver;
    Ok(())
}

/// Reads the special register `number`.
fn special_register(b: &mut Builder<'_>, number: u32) -> Value {
    // A warp never spans two workgroups.
    let workgroup_id = register::WORKGROUP_ID..register::WORKGROUP_ID + register::AXES;
    let load = LoadSysvalNv {
        base: number,
        divergent: !workgroup_id.contains(&number),
    };
    b.emit(Type::U32, load)
}

/// Byte `index` of `dword`, as a `u32`.
fn extract_byte(b: &mut Builder<'_>, dword: Value, index: u32) -> Value {
    let first_bit = b.imm_u32(u8::BITS * index);
    let bits = b.imm_u32(u8::BITS);
    b.alu(AluOp::UBitfieldExtract, &[dword, first_bit, bits])
}
