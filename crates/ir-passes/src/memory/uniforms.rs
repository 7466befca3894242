//! OpenGL's loose uniforms and atomic counters.
//!
//! A loose uniform is one that is declared outside any block. Vulkan has neither these nor counters,
//! so a driver that is built around Vulkan's resources keeps both in ordinary buffers.

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::*;
use ir_core::{Attr, Flags, Inst, Mode, Modes, Shader};

use super::allocate::reserve;
use super::emit::first_buffer;
use super::explicit::lower_derefs;
use super::layout::{Layouts, MAX_ALIGN, component_bytes, holds_data};

/// Turns accesses to loose uniforms into `load_uniform`, whose base, range and offset are in bytes.
///
/// The uniforms lie in declaration order by std430 rules, and each declaration gets its
/// [`Attr::Offset`]. Images and samplers stay derefs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_uniform_io(shader: &mut Shader) -> Result<Progress, PassError> {
    let mut layouts = Layouts::default();
    let mut used_bytes = 0;
    let mut progress = Progress::Unchanged;
    let variables: Vec<_> = shader.variables().collect();
    for variable in variables {
        let ty = shader[variable].ty();
        if shader[variable].mode() == Mode::Uniform && holds_data(shader, ty) {
            let offset = reserve(&mut used_bytes, layouts.extent(shader, ty))?;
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
        b.use_flags(Flags::NONE);
        let ty = b.current_type();
        let buffer = first_buffer(b, BufferKind::Uniform, set, binding);
        let offset = b.iadd_imm(load.offset, load.base);
        // `Align::bytes` takes the lowest set bit.
        let align = match b.const_u32(offset) {
            Some(constant) => Align::bytes(constant | MAX_ALIGN),
            None => Align::bytes(component_bytes(ty)),
        };
        let from_buffer = LoadUbo {
            buffer,
            offset,
            align,
            access: Access::NONE,
        };
        Rewrite::Value(b.emit(ty, from_buffer))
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
        Some(MemoryOp::CounterAtomic(atomic)) => {
            let binding = atomic.binding.saturating_add(first_binding);
            counter_to_buffer(b, inst, atomic, set, binding);
            Rewrite::Changed
        }
        // A barrier that ordered the counters must now order their buffers.
        Some(MemoryOp::Barrier(barrier)) if barrier.order.contains(Ordering::ATOMIC_COUNTER) => {
            let order = barrier.order.without(Ordering::ATOMIC_COUNTER) | Ordering::BUFFER;
            b.set_intrinsic(inst, Barrier { order, ..barrier });
            Rewrite::Changed
        }
        _ => Rewrite::Keep,
    });
    Ok(lowered | moved)
}

fn counter_to_buffer(
    b: &mut Builder<'_>,
    inst: Inst,
    atomic: CounterAtomic,
    set: u32,
    binding: u32,
) {
    let on_buffer = SsboAtomic {
        buffer: first_buffer(b, BufferKind::Storage, set, binding),
        offset: atomic.offset,
        data: atomic.data,
        compare: atomic.compare,
        op: atomic.op,
        scope: Scope::Device,
        order: Ordering::NONE,
    };
    b.set_intrinsic(inst, on_buffer);
}
