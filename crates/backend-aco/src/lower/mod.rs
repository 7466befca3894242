//! From semantic I/O, system values and resources to memory accesses, exports and arguments.
//!
//! The hardware has no registers for inputs and outputs, so each kind takes its own route:
//!
//! | data | route | module |
//! |---|---|---|
//! | vertex attributes | the shader fetches them from the vertex buffers | [`vertex_input`] |
//! | into a control or geometry shader | the workgroup's shared memory (LDS) | [`vertex_output`] |
//! | from control to evaluation shader | a ring buffer in video memory | [`tessellation`] |
//! | out of a geometry or mesh shader | LDS or a ring, then exports | [`geometry`], [`mesh`] |
//! | out of a task shader | two rings | [`task`] |
//! | to the rasteriser, and to transform feedback | exports, and buffer stores | [`exports`], [`feedback`] |
//! | into a fragment shader | loads of numbered inputs | [`fragment_input`], [`weights`] |
//! | colours and depth | exports | [`fragment_output`] |
//! | system values, push constants | registers that are filled at launch | [`system_values`], [`push_constants`] |
//! | buffers and images | descriptors in memory | [`resources`] |

mod arguments;
mod arithmetic;
mod build;
mod exports;
mod feedback;
mod fragment_input;
mod fragment_output;
mod geometry;
mod lds;
mod mesh;
mod outputs;
mod push_constants;
mod resources;
mod rings;
mod system_values;
mod task;
mod tessellation;
mod vertex_input;
mod vertex_output;
mod waves;
mod weights;

use ir_builder::PassError;
use ir_core::{Shader, Stage};

pub(crate) use self::arguments::number_arguments;
pub(crate) use self::arithmetic::lower_arithmetic;
pub(crate) use self::fragment_output::color_epilog;
pub(crate) use self::geometry::legacy::copy_shader;
pub(crate) use self::resources::{check_atomics, lower_descriptors, lower_images};
pub(crate) use self::vertex_input::vertex_prolog;
use crate::Key;
use crate::layout::{Layout, StageLayout};

/// Lowers every input, output, system value and push constant.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    layout: &Layout,
    stage: &StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    match stage.stage {
        Stage::Vertex => vertex_input::lower(shader, &layout.vertex_input),
        Stage::TessControl => tessellation::lower_control(shader, planned(&layout.tessellation)),
        Stage::TessEval => tessellation::lower_evaluation(shader, planned(&layout.tessellation)),
        Stage::Geometry => geometry::lower(shader, layout, stage, key)?,
        Stage::Task => task::lower(shader),
        Stage::Mesh => {
            task::lower_payload(shader);
            mesh::lower(
                shader,
                planned(&layout.mesh),
                planned(&layout.raster),
                stage,
            )?;
        }
        Stage::Fragment => {
            let fragment = planned(&layout.fragment);
            fragment_output::lower(shader, fragment)?;
            fragment_input::lower(shader, fragment);
            weights::lower(shader, key.sample_shading, stage.subgroup_size);
        }
        _ => {}
    }
    if let Some(next) = stage.feeds {
        vertex_output::lower(shader, layout, stage, next)?;
    }
    system_values::lower(shader, layout, stage, key);
    push_constants::lower(shader, &stage.user_data);
    if stage.user_data.indirect_sets {
        arguments::load_sets_from_table(shader);
    }
    shader.storage.shared_bytes = shader.storage.shared_bytes.max(stage.lds_bytes);
    Ok(())
}

/// A part of the layout that belongs to the stage that is being lowered.
fn planned<T>(part: &Option<T>) -> &T {
    part.as_ref()
        .expect("`Layout::plan` fills in the parts of every stage")
}
