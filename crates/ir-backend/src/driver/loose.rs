//! Buffers for what OpenGL keeps outside any: loose uniforms and atomic counters.

use ir_builder::{PassError, Progress, Rewrite, require_stage, rewrite_each};
use ir_core::intrinsics::{BufferKind, LoadUbo, VulkanResourceIndex};
use ir_core::{Attr, Mode, Shader, Stage, Type, Variable};
use ir_passes::{algebra, function, memory};

use crate::resources::buffers::buffer_position;

/// The descriptor set of what OpenGL keeps outside any buffer. See [`bind_loose_resources`].
pub const DRIVER_SET: u32 = 255;
/// Where the storage buffers for atomic counters start, past every stage's uniform buffer.
const FIRST_COUNTER_BINDING: u32 = 16;
/// The array of the uniform buffers that the code names by number.
const NUMBERED_UNIFORM_BINDING: u32 = 14;
/// The array of such storage buffers.
const NUMBERED_STORAGE_BINDING: u32 = 15;
/// Where the images and samplers that have only a location start, past any counter's binding.
const FIRST_LOCATED_BINDING: u32 = 1 << 16;

/// Moves what OpenGL keeps outside any buffer into [`DRIVER_SET`]. A shader that has loose
/// uniforms or counters is also inlined and specialised.
///
/// - Loose uniforms go to a uniform buffer, at a binding for each stage: vertex 0, tessellation
///   control 1, tessellation evaluation 2, geometry 3, task 4, mesh 5, fragment 8 and compute 9.
/// - The atomic counters of binding n go to the storage buffer at 16 + n.
/// - A buffer that the code names by the number n, as in `load_ubo 3, 0`, is element n of binding 14
///   if it is a uniform buffer, and of binding 15 if it is a storage buffer.
/// - An image or a sampler that has the location n and no binding goes to 65,536 + n.
///
/// Every backend does this. To compare its result with the source, do it to the source too.
pub fn bind_loose_resources(shader: &mut Shader) -> Result<Progress, PassError> {
    let mut progress = bind_numbered_buffers(shader) | bind_located_handles(shader);
    if !shader
        .variables()
        .any(|variable| is_loose(shader, variable))
    {
        return Ok(progress);
    }
    let binding = uniform_binding(require_stage(shader, "compile")?)?;

    // Offsets need arrays of known length, and accesses whose variable is known.
    progress |= algebra::freeze_spec_constants(shader)?;
    progress |= function::inline_all(shader)?;
    progress |= memory::lower_uniforms_to_ubo(shader, DRIVER_SET, binding)?;
    progress |= memory::lower_counters_to_ssbo(shader, DRIVER_SET, FIRST_COUNTER_BINDING)?;
    Ok(progress)
}

fn bind_numbered_buffers(shader: &mut Shader) -> Progress {
    // Where the code has indices of bindings, a number that is not constant may be one of those.
    let has_indices = shader
        .all_insts()
        .any(|inst| shader.is::<VulkanResourceIndex>(inst));
    rewrite_each(shader, |b, inst| {
        let Some(position) = buffer_position(b, inst) else {
            return Rewrite::Keep;
        };
        let element = b.src(inst, position);
        if has_indices && !b.is_constant(element) {
            return Rewrite::Keep;
        }
        let (kind, binding) = match b.is::<LoadUbo>(inst) {
            true => (BufferKind::Uniform, NUMBERED_UNIFORM_BINDING),
            false => (BufferKind::Storage, NUMBERED_STORAGE_BINDING),
        };
        let index = VulkanResourceIndex {
            element,
            kind,
            set: DRIVER_SET,
            binding,
        };
        let index = b.emit(Type::U32, index);
        b.set_src(inst, position, index);
        Rewrite::Changed
    })
}

fn bind_located_handles(shader: &mut Shader) -> Progress {
    let is_unbound = |&variable: &Variable| {
        let declaration = &shader[variable];
        declaration.mode() == Mode::Uniform
            && declaration.attrs.get(Attr::Binding).is_none()
            && !is_loose(shader, variable)
    };
    let unbound: Vec<Variable> = shader.variables().filter(is_unbound).collect();
    let mut progress = Progress::Unchanged;
    for variable in unbound {
        let attrs = &mut shader[variable].attrs;
        if let Some(location) = attrs.get(Attr::Location) {
            attrs.set(Attr::Set, DRIVER_SET);
            attrs.set(
                Attr::Binding,
                FIRST_LOCATED_BINDING.saturating_add(location),
            );
            progress = Progress::Changed;
        }
    }
    progress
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
