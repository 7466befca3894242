//! A whole backend as one pass.

use ir_builder::{PassArgs, PassError, Progress};
use ir_core::Shader;

use crate::{Backend, CompileError, Options, compile};

/// The body of a named pass that compiles one stage on its own. With the `json` feature, its
/// arguments set fields of the key.
pub fn compile_alone<B: Backend>(
    shader: &mut Shader,
    args: &mut PassArgs<'_>,
) -> Result<Progress, PassError> {
    let key = key_from::<B>(args)?;
    let stages = vec![std::mem::take(shader)];
    match compile::<B>(stages, &key, &Options::default(), &mut ()) {
        Ok(mut compiled) => *shader = compiled.stages.remove(0),
        Err(
            CompileError::Key(error)
            | CompileError::Resources(error)
            | CompileError::Stage { error, .. },
        ) => return Err(error),
        Err(CompileError::Link(error)) => unreachable!("one stage is not linked: {error}"),
    }
    Ok(Progress::Changed)
}

#[cfg(feature = "json")]
fn key_from<B: Backend>(args: &mut PassArgs<'_>) -> Result<B::Key, PassError> {
    use crate::PipelineKey;

    let mut key = B::Key::default();
    for (name, value) in args.rest() {
        key.set(&format!("{name}={value}"))
            .map_err(|error| PassError::Usage(error.to_string()))?;
    }
    Ok(key)
}

/// Whoever runs the pass refuses the arguments that it leaves unread.
#[cfg(not(feature = "json"))]
fn key_from<B: Backend>(_args: &mut PassArgs<'_>) -> Result<B::Key, PassError> {
    Ok(B::Key::default())
}
