//! The check that a shader is inlined, for passes that need to know where it starts and ends.

use ir_builder::{PassError, require_stage};
use ir_core::{Function, Shader};

/// The function of the only entry point, which must be the only function.
pub(crate) fn inlined_entry(shader: &Shader, pass: &'static str) -> Result<Function, PassError> {
    require_stage(shader, pass)?;
    if shader.functions().count() != 1 {
        let needs = "a shader with one function";
        return Err(PassError::not_ready(pass, needs, "inline_all"));
    }
    Ok(shader.entry_points[0].function)
}
