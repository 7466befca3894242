//! A whole backend as one pass.

use ir_builder::{PassArgs, PassError, Progress};
use ir_core::Shader;

use crate::backend::{Backend, CompileError, Options, PipelineKey};

/// The body of a named pass that compiles one stage on its own. Its arguments set the key.
pub fn compile_alone<B: Backend>(
    shader: &mut Shader,
    args: &mut PassArgs<'_>,
) -> Result<Progress, PassError> {
    let mut key = B::Key::default();
    for (name, value) in args.rest() {
        key.set(&format!("{name}={value}"))
            .map_err(|it| PassError::Usage(it.to_string()))?;
    }
    match B::compile(
        vec![std::mem::take(shader)],
        &key,
        &Options::default(),
        &mut (),
    ) {
        Ok(mut compiled) => *shader = compiled.stages.remove(0),
        Err(CompileError::Stage { error, .. }) => return Err(error),
        Err(other) => return Err(PassError::Usage(other.to_string())),
    }
    Ok(Progress::Changed)
}
