//! From semantic I/O, system values and uniforms to Intel's intrinsics.
//!
//! Each stage before the rasteriser writes its outputs to an *entry* of the URB (unified return
//! buffer), an on-chip memory that is addressed in 16-byte slots. A vertex's entry is called a VUE.
//! The next stage either *pulls* a slot with a message, or has it *pushed*: copied into its
//! registers, the *payload*, before it starts. [`urb`] builds both kinds of access.

mod fragment_input;
mod fragment_output;
mod geometry;
mod images;
mod mesh;
mod tessellation;
mod uniforms;
mod urb;
mod vertex;

use ir_builder::{Builder, PassError};
use ir_core::{ExecModeKind, Shader, Stage, Type, Value};

pub(crate) use self::uniforms::lower_uniforms;
use crate::Key;
use crate::layout::StageLayout;

/// The dwords of a slot or of a colour that are written.
type Dwords = [Option<Value>; 4];

/// Lowers every input and output by the maps in `layout`, and fills in the rest of it.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    layout: &mut StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    match layout.stage {
        Stage::Vertex => {
            vertex::lower_inputs(shader, layout);
            vertex::lower_outputs(shader, layout)?;
        }
        Stage::TessControl => tessellation::lower_control(shader, layout),
        Stage::TessEval => {
            tessellation::lower_evaluation_inputs(shader, layout);
            vertex::lower_outputs(shader, layout)?;
        }
        Stage::Geometry => geometry::lower(shader, layout)?,
        Stage::Task => mesh::lower_task(shader, layout),
        Stage::Mesh => mesh::lower_mesh(shader, layout),
        Stage::Fragment => {
            let fragment = layout
                .fragment
                .as_mut()
                .expect("`assign_slots` gives a fragment shader its state");
            fragment_input::plan_attributes(shader, fragment)?;
            fragment_output::lower(shader, fragment, key)?;
            fragment_input::lower(shader, fragment, &layout.primitives);
        }
        _ => {}
    }
    Ok(())
}

/// The number of an execution mode, or 0 if the shader does not declare it.
fn mode_number(shader: &Shader, kind: ExecModeKind) -> u32 {
    shader.entry_points[0].mode_number(kind).unwrap_or(0)
}

/// A `u32x4` for a message, which is undefined where nothing is written.
fn to_vector(b: &mut Builder<'_>, dwords: Dwords) -> Value {
    let components = dwords.map(|dword| match dword {
        Some(scalar) => b.bitcast(scalar, Type::U32),
        None => b.undef(Type::U32),
    });
    b.vector(&components)
}
