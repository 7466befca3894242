//! Which instructions are defined only while an index is the same in all invocations that run them.
//!
//! Vulkan wants the index of a descriptor to be dynamically uniform, unless the access is marked
//! non-uniform, and the index into a push constant's array always. In
//! `if (i == 0) a[i].x else a[i].x`, where `i` is 0 or 1, the index is uniform in each arm, and not
//! around the if. So such an instruction must not move to where more invocations run it together.

use ir_core::intrinsics::{MemoryOp, VulkanResourceIndex};
use ir_core::{Flags, Inst, Mode, Op, Shader, TypeKind, Value};

/// How many loads and combinations a resource is followed through. Past that, it counts as picked.
const MAX_DEPTH: u32 = 4;

/// Whether `inst` picks or uses a resource by an index that has to be dynamically uniform.
pub(crate) fn needs_uniform_index(shader: &Shader, inst: Inst) -> bool {
    match shader.op(inst) {
        Op::Member(_) | Op::Element | Op::Offset => is_picked(shader, inst.value(), MAX_DEPTH),
        Op::Intrinsic(..) | Op::Opaque(_) => {
            picks_lowered_buffer(shader, inst)
                || shader
                    .srcs(inst)
                    .any(|src| is_picked(shader, src, MAX_DEPTH))
        }
        _ => false,
    }
}

/// Whether `inst` picks or reaches a buffer by a number that is only known at run time.
fn picks_lowered_buffer(shader: &Shader, inst: Inst) -> bool {
    let index = match shader.intrinsic_of(inst) {
        Some(MemoryOp::VulkanResourceIndex(pick)) => pick.element,
        Some(MemoryOp::VulkanResourceReindex(pick)) => pick.delta,
        Some(MemoryOp::LoadUbo(load)) => load.buffer,
        Some(MemoryOp::LoadSsbo(load)) => load.buffer,
        Some(MemoryOp::StoreSsbo(store)) => store.buffer,
        Some(MemoryOp::SsboAtomic(atomic)) => atomic.buffer,
        Some(MemoryOp::GetBufferSize(query)) => query.buffer,
        _ => return false,
    };
    // Until a backend numbers the buffers, even a fixed one has an instruction for its index.
    let element = shader
        .intrinsic(index)
        .map_or(index, |pick: VulkanResourceIndex| pick.element);
    !shader.is_global(element) && !shader.flags(inst).contains(Flags::NON_UNIFORM)
}

/// Whether `value` is a resource, or a deref into one, that may have been picked by an index which
/// has to be uniform.
fn is_picked(shader: &Shader, value: Value, depth_left: u32) -> bool {
    let ty = shader.ty(value);
    if ty.is_numeric() || shader.is_global(value) {
        return false;
    }
    let is_non_uniform = shader.flags(value).contains(Flags::NON_UNIFORM);
    match shader.kind(ty) {
        TypeKind::Pointer(pointer) => match pointer.mode {
            Mode::PushConstant => {
                let steps = shader.deref_path(value).steps;
                steps
                    .iter()
                    .any(|&step| is_dynamic_array_step(shader, step))
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                !is_non_uniform && picks_descriptor(shader, value)
            }
            _ => false,
        },
        TypeKind::Image(_)
        | TypeKind::Sampler
        | TypeKind::SampledImage(_)
        | TypeKind::Opaque(_) => !is_non_uniform && has_picked_origin(shader, value, depth_left),
        _ => false,
    }
}

/// Whether an image or a sampler may have been loaded or combined from something picked.
fn has_picked_origin(shader: &Shader, handle: Value, depth_left: u32) -> bool {
    let mut srcs = shader.srcs(handle);
    let can_follow = matches!(shader.op(handle), Op::Intrinsic(..)) && srcs.len() > 0;
    if !can_follow || depth_left == 0 {
        // A parameter, or what is not modelled, may have been picked in any way.
        return true;
    }
    srcs.any(|src| is_picked(shader, src, depth_left - 1))
}

/// Whether `step` picks an element of an array by an index that is only known at run time.
fn is_dynamic_array_step(shader: &Shader, step: Value) -> bool {
    let whole = shader
        .pointee(shader.src(step, 0))
        .expect("a step starts from a deref");
    shader.as_array(whole).is_some() && !shader.is_global(shader.src(step, 1))
}

/// Whether the descriptor that `pointer` goes through is only known at run time.
fn picks_descriptor(shader: &Shader, pointer: Value) -> bool {
    let path = shader.deref_path(pointer);
    // The steps before the first member of a block are those that pick it.
    let mut outer_steps = path
        .steps
        .iter()
        .take_while(|&&step| shader.op(step) == Op::Element);
    !shader.is_global(path.root) || outer_steps.any(|&step| is_dynamic_array_step(shader, step))
}

/// Marks `inst` as non-uniform if it uses a resource that is, or picks a descriptor by an index
/// that is. Returns whether that is new.
///
/// A front end marks each access itself. But it cannot for a resource that a function gets as an
/// argument, and for an atomic glslang marks only the index.
#[inline]
pub(crate) fn inherit_non_uniform(shader: &mut Shader, inst: Inst, srcs: &[Value]) -> bool {
    let is_marked = |value: Value| shader.flags(value).contains(Flags::NON_UNIFORM);
    let passes_mark_on = |src: Value| match shader.kind(shader.ty(src)) {
        TypeKind::Pointer(_)
        | TypeKind::Image(_)
        | TypeKind::Sampler
        | TypeKind::SampledImage(_) => true,
        // An index does so only if it picks a descriptor.
        _ => shader.op(inst) == Op::Element && shader.is_descriptor_array(srcs[0]),
    };
    let is_new = srcs
        .iter()
        .any(|&src| is_marked(src) && passes_mark_on(src))
        && !is_marked(inst.value());
    if is_new {
        shader.set_flags(inst, shader.flags(inst) | Flags::NON_UNIFORM);
    }
    is_new
}
