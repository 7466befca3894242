//! Buffers for what OpenGL keeps outside any.

use ir_builder::{PassError, Progress, require_stage};
use ir_core::{Mode, Shader, VariableDecl};
use ir_passes::{algebra, function, memory};

/// The descriptor set of what OpenGL keeps outside any buffer. See [`bind_loose_resources`].
pub const DRIVER_SET: u32 = 255;
const FIRST_COUNTER_BINDING: u32 = 16;

/// Moves what OpenGL keeps outside any buffer into [`DRIVER_SET`]: loose uniforms to the uniform
/// buffer whose binding is the stage's position in `Stage::ALL`, and the atomic counters of binding
/// n to the storage buffer at 16 + n. A shader that has any is also inlined and specialised.
///
/// Every backend does this. To compare its result with the source, do it to the source too.
pub fn bind_loose_resources(shader: &mut Shader) -> Result<Progress, PassError> {
    let is_loose = |variable| {
        let decl: &VariableDecl = &shader[variable];
        let inner = shader.without_arrays(decl.ty());
        let holds_data = inner.is_numeric() || shader.as_struct(inner).is_some();
        decl.mode() == Mode::AtomicCounter || (decl.mode() == Mode::Uniform && holds_data)
    };
    if !shader.variables().any(is_loose) {
        return Ok(Progress::Unchanged);
    }
    let stage = require_stage(shader, "compile")?;
    Ok(algebra::freeze_spec_constants(shader)?
        | function::inline_all(shader)?
        | memory::lower_uniforms_to_ubo(shader, DRIVER_SET, stage as u32)?
        | memory::lower_counters_to_ssbo(shader, DRIVER_SET, FIRST_COUNTER_BINDING)?)
}
