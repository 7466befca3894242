//! Lowers the inputs of vertex, control and geometry shaders.
//!
//! Vertex fetch puts attributes in registers before the shader starts, so a load only names its
//! register. An attribute gets four, in the order of first use:
//!
//! ```text
//! %y: f32 = load_input 0, io=attribute5.y    =>    %y: f32 = load_input_reg_ir3 register=1
//! ```
//!
//! Control and geometry shaders read their vertices from [`local_memory`].

use ir_backend::slot;
use ir_builder::{PassError, Rewrite, try_rewrite_each};
use ir_core::{BuiltIn, IoKind, Location, Shader, Stage};

use super::{Context, load_preloaded, local_memory};
use crate::layout::{Preload, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    try_rewrite_each(shader, |b, inst| -> Result<_, PassError> {
        let Some(access) = b.io_access(inst) else {
            return Ok(Rewrite::Keep);
        };
        let ty = b.ty(inst);
        let value = match (access.kind, access.io.location) {
            (IoKind::Input, Location::Attribute(location)) => {
                let first = access.io.component.into();
                load_preloaded(b, layout, ty, Preload::Attribute(location), first)
            }
            (IoKind::Input, slot::PRIMITIVE_ID) => b.system_value(ty, BuiltIn::PRIMITIVE_ID),
            (IoKind::PerVertexInput(vertex), _) if context.stage() != Stage::TessEval => {
                local_memory::load_input(b, context, layout, access, vertex)?
            }
            // The rest is in the tessellation buffers.
            _ => return Ok(Rewrite::Keep),
        };
        Ok(Rewrite::Value(value))
    })?;
    Ok(())
}
