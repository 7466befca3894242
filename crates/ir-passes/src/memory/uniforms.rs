//! OpenGL's loose uniforms and atomic counters.

use ir_builder::{PassError, Progress, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::*;
use ir_core::{Attr, Mode, Modes, Shader, Type};

use super::allocate::take;
use super::explicit::lower_derefs;
use super::layout::{Layouts, component_bytes, holds_data};

/// Turns accesses to loose uniforms into `load_uniform`, whose base, range and offset are in bytes.
///
/// The uniforms lie in declaration order by std430 rules, and each declaration gets its
/// [`Attr::Offset`]. Images and samplers stay derefs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_uniform_io(shader: &mut Shader) -> Result<Progress, PassError> {
    let (mut layouts, mut used, mut progress) = (Layouts::default(), 0, Progress::Unchanged);
    for variable in shader.variables().collect::<Vec<_>>() {
        let ty = shader[variable].ty();
        if shader[variable].mode() == Mode::Uniform && holds_data(shader, ty) {
            let offset = take(&mut used, layouts.extent(shader, ty, Default::default()))?;
            progress |= (shader[variable].attrs.get(Attr::Offset) != Some(offset)).into();
            shader[variable].attrs.set(Attr::Offset, offset);
        }
    }
    Ok(progress | lower_derefs(shader, Modes::UNIFORM)?)
}

/// Reads loose uniforms from the uniform buffer at `set` and `binding`, which the driver fills as
/// [`lower_uniform_io`] lays it out.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_uniforms_to_ubo(
    shader: &mut Shader,
    set: u32,
    binding: u32,
) -> Result<Progress, PassError> {
    let lowered = lower_uniform_io(shader)?;
    let moved = rewrite(shader, |b, load: LoadUniform| {
        b.use_flags(ir_core::Flags::NONE);
        let (ty, element, kind) = (b.current_type(), b.imm_u32(0), BufferKind::Uniform);
        let buffer = b.emit(
            Type::U32,
            VulkanResourceIndex {
                element,
                kind,
                set,
                binding,
            },
        );
        let offset = b.iadd_imm(load.offset, load.base);
        let known = b.const_u32(offset).map(|offset| Align::bytes(offset | 16));
        let align = known.unwrap_or(Align::bytes(component_bytes(ty)));
        Rewrite::Value(b.emit(
            ty,
            LoadUbo {
                buffer,
                offset,
                align,
                access: Access::NONE,
            },
        ))
    });
    Ok(lowered | moved)
}

/// Turns atomics on counter variables into `counter_atomic`, on a binding and a byte offset.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_atomic_counters(shader: &mut Shader) -> Result<Progress, PassError> {
    lower_derefs(shader, Modes::ATOMIC_COUNTER)
}

/// Keeps atomic counters in storage buffers: those of counter binding n in `set`, at
/// `first_binding + n`.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_counters_to_ssbo(
    shader: &mut Shader,
    set: u32,
    first_binding: u32,
) -> Result<Progress, PassError> {
    let lowered = lower_atomic_counters(shader)?;
    let moved = rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::CounterAtomic(CounterAtomic {
            offset,
            data,
            compare,
            op,
            binding,
        })) => {
            let (element, kind) = (b.imm_u32(0), BufferKind::Storage);
            let binding = binding.saturating_add(first_binding);
            let buffer = b.emit(
                Type::U32,
                VulkanResourceIndex {
                    element,
                    kind,
                    set,
                    binding,
                },
            );
            let (scope, order) = (Scope::Device, Ordering::NONE);
            b.set_intrinsic(
                inst,
                SsboAtomic {
                    buffer,
                    offset,
                    data,
                    compare,
                    op,
                    scope,
                    order,
                },
            );
            Rewrite::Changed
        }
        Some(MemoryOp::Barrier(it)) if it.order.contains(Ordering::ATOMIC_COUNTER) => {
            let order = it.order.without(Ordering::ATOMIC_COUNTER) | Ordering::BUFFER;
            b.set_intrinsic(inst, Barrier { order, ..it });
            Rewrite::Changed
        }
        _ => Rewrite::Keep,
    });
    Ok(lowered | moved)
}
