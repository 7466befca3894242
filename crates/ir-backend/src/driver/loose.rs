//! Buffers for what OpenGL keeps outside any: loose uniforms and atomic counters.

use ir_builder::{PassError, Progress, require_stage};
use ir_core::{Mode, Shader, Stage, Variable};
use ir_passes::{algebra, function, memory};

/// The descriptor set of what OpenGL keeps outside any buffer. See [`bind_loose_resources`].
pub const DRIVER_SET: u32 = 255;
/// Where the storage buffers for atomic counters start, past every stage's uniform buffer.
const FIRST_COUNTER_BINDING: u32 = 16;

/// Moves what OpenGL keeps outside any buffer into [`DRIVER_SET`]. A shader that has any is also
/// inlined and specialised.
///
/// - Loose uniforms go to a uniform buffer, at a binding for each stage: vertex 0, tessellation
///   control 1, tessellation evaluation 2, geometry 3, task 4, mesh 5, fragment 8 and compute 9.
/// - The atomic counters of binding n go to the storage buffer at 16 + n.
///
/// Every backend does this. To compare its result with the source, do it to the source too.
pub fn bind_loose_resources(shader: &mut Shader) -> Result<Progress, PassError> {
    if !shader
        .variables()
        .any(|variable| is_loose(shader, variable))
    {
        return Ok(Progress::Unchanged);
    }
    let binding = uniform_binding(require_stage(shader, "compile")?)?;

    // Offsets need arrays of known length, and accesses whose variable is known.
    let mut progress = algebra::freeze_spec_constants(shader)?;
    progress |= function::inline_all(shader)?;
    progress |= memory::lower_uniforms_to_ubo(shader, DRIVER_SET, binding)?;
    progress |= memory::lower_counters_to_ssbo(shader, DRIVER_SET, FIRST_COUNTER_BINDING)?;
    Ok(progress)
}

fn is_loose(shader: &Shader, variable: Variable) -> bool {
    let declaration = &shader[variable];
    match declaration.mode() {
        Mode::AtomicCounter => true,
        // Images and samplers have this mode too.
        Mode::Uniform => {
            let element = shader.without_arrays(declaration.ty());
            element.is_numeric() || shader.as_struct(element).is_some()
        }
        _ => false,
    }
}

/// The binding of a stage's loose uniforms. Drivers rely on these numbers.
fn uniform_binding(stage: Stage) -> Result<u32, PassError> {
    Ok(match stage {
        Stage::Vertex => 0,
        Stage::TessControl => 1,
        Stage::TessEval => 2,
        Stage::Geometry => 3,
        Stage::Task => 4,
        Stage::Mesh => 5,
        Stage::LegacyTask => 6,
        Stage::LegacyMesh => 7,
        Stage::Fragment => 8,
        Stage::Compute => 9,
        _ => {
            return Err(PassError::unsupported(
                format!("a loose uniform or an atomic counter in the {stage} stage"),
                "put it in a buffer",
            ));
        }
    })
}
