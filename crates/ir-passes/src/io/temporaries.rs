//! Outputs through temporaries, for hardware that writes each output once and cannot read it back.

use ir_builder::{PassError, Progress, require_stage};
use ir_core::Shader;

use super::gather_outputs;

/// Keeps outputs in locals, and stores each component once: as the shader ends, or before each emit.
/// Outputs that invocations share stay as they are. The shader must be inlined.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_to_temporaries(shader: &mut Shader) -> Result<Progress, PassError> {
    if require_stage(shader, "lower_io_to_temporaries")?.shares_outputs() {
        return Ok(Progress::Unchanged);
    }
    let every_output = |_| true;
    gather_outputs(shader, every_output, |b, outputs| {
        for output in outputs {
            output.store(b);
        }
        Ok(())
    })
}
