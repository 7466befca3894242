//! From semantic I/O, system values and uniforms to Intel's intrinsics.

mod fragment;
mod geometry;
mod images;
mod mesh;
mod tessellation;
mod uniforms;
mod urb;
mod vertex;

use ir_builder::{Builder, PassError};
use ir_core::{ExecModeKind, Shader, Stage, Type, Value};
pub(crate) use uniforms::lower_uniforms;

use crate::Key;
use crate::layout::StageLayout;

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
        Stage::Fragment => fragment::lower(shader, layout, key)?,
        _ => {}
    }
    Ok(())
}

/// The number of an execution mode, or 0.
fn mode_number(shader: &Shader, kind: ExecModeKind) -> u32 {
    shader.entry_points[0].mode_number(kind).unwrap_or(0)
}

/// A slot's worth of 32-bit scalars, as the operand of a message.
fn four_dwords(b: &mut Builder<'_>, scalars: [Option<Value>; 4]) -> Value {
    let dwords = scalars.map(|scalar| match scalar {
        Some(scalar) => b.bitcast(scalar, Type::U32),
        None => b.undef(Type::U32),
    });
    b.vector(&dwords)
}
