//! From semantic I/O and system values to memory accesses, exports and arguments.
//!
//! The hardware has no registers for inputs and outputs, so each kind takes its own route:
//!
//! | data | route | module |
//! |---|---|---|
//! | vertex attributes | the shader fetches them from the vertex buffers | [`vertex_input`] |
//! | into a control or geometry shader | the workgroup's shared memory (LDS) | [`outputs`] |
//! | from control to evaluation shader | a ring buffer in video memory | [`tessellation`] |
//! | out of a geometry or mesh shader | LDS, then exports | [`geometry`], [`mesh`] |
//! | to the rasteriser | exports | [`exports`] |
//! | into a fragment shader | loads of numbered inputs | [`fragment_input`] |
//! | colours and depth | exports | [`fragment_output`] |
//! | system values, push constants | registers that are filled at launch | [`system_values`], [`push_constants`] |

mod arguments;
mod build;
mod exports;
mod fragment_input;
mod fragment_output;
mod geometry;
mod lds;
mod mesh;
mod outputs;
mod push_constants;
mod system_values;
mod tessellation;
mod vertex_input;

use ir_builder::PassError;
use ir_core::{Shader, Stage};

use self::arguments::Arguments;
pub(crate) use self::arguments::drop_unused_arguments;
use crate::NextStage;
use crate::layout::{Argument, Layout, StageLayout, TessellationLayout};

/// Lowers every input, output, system value and push constant, and returns the arguments used.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    layout: &Layout,
    stage: &StageLayout,
) -> Result<Vec<Argument>, PassError> {
    let mut args = Arguments::default();
    lower_own_io(shader, &mut args, layout, stage.stage)?;
    if let Some(next) = stage.feeds {
        lower_vertex_outputs(shader, &mut args, layout, next)?;
    }
    system_values::lower(shader, &mut args, layout);
    push_constants::lower(shader, &mut args);
    shader.storage.shared_bytes = shader.storage.shared_bytes.max(stage.lds_bytes);
    Ok(args.into_list())
}

/// Lowers the I/O whose route depends only on the stage itself.
fn lower_own_io(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &Layout,
    stage: Stage,
) -> Result<(), PassError> {
    match stage {
        Stage::Vertex => vertex_input::lower(shader, args, &layout.vertex_input),
        Stage::TessControl => {
            tessellation::lower_control(shader, args, planned(&layout.tessellation))
        }
        Stage::TessEval => {
            tessellation::lower_evaluation(shader, args, planned(&layout.tessellation))
        }
        Stage::Geometry => geometry::lower(
            shader,
            args,
            planned(&layout.geometry),
            planned(&layout.raster),
        )?,
        Stage::Task => mesh::lower_task(shader),
        Stage::Mesh => mesh::lower(shader, args, planned(&layout.mesh), planned(&layout.raster))?,
        Stage::Fragment => {
            let fragment = planned(&layout.fragment);
            fragment_output::lower(shader, fragment)?;
            fragment_input::lower(shader, args, fragment);
        }
        _ => {}
    }
    Ok(())
}

/// Lowers the outputs of a vertex or evaluation shader, whose route depends on the stage after it.
fn lower_vertex_outputs(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &Layout,
    next: NextStage,
) -> Result<(), PassError> {
    match next {
        NextStage::TessControl => {
            let slots = &planned(&layout.tessellation).inputs;
            outputs::store_in_lds(shader, args, slots, TessellationLayout::RESERVED_BYTES)
        }
        NextStage::Geometry => {
            outputs::store_in_lds(shader, args, &planned(&layout.geometry).inputs, 0)
        }
        _ => exports::lower_outputs(shader, args, planned(&layout.raster)),
    }
}

/// A part of the layout that belongs to the stage that is being lowered.
fn planned<T>(part: &Option<T>) -> &T {
    part.as_ref()
        .expect("`Layout::plan` fills in the parts of every stage")
}
