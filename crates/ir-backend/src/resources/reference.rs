//! One descriptor that the code reaches.

use ir_builder::Builder;
use ir_core::intrinsics::{
    DescriptorPart, LoadDescriptor, MemoryOp, ReadFirst, VulkanResourceIndex,
};
use ir_core::{Flags, Inst, Shader, Type, Value, Values};

use super::PlacedBinding;
use crate::StageFacts;

/// One descriptor: a binding, and an element of it that may be dynamic.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DescriptorRef {
    /// The binding, and where it lies.
    pub binding: PlacedBinding,
    /// The element, as a `u32`.
    pub element: Value,
    /// Whether the element may differ between the invocations of a subgroup.
    pub non_uniform: bool,
}

impl DescriptorRef {
    /// # Panics
    /// If the resource layout lacks the binding. Stages are checked against it before they are lowered.
    pub(super) fn new(
        shader: &Shader,
        facts: &StageFacts,
        (set, binding): (u32, u32),
        element: Value,
        flags: Flags,
    ) -> Self {
        let placed = facts.descriptors.binding(facts.stage, set, binding);
        Self {
            binding: placed.expect("the resource layout has every binding that is used"),
            element,
            non_uniform: flags.contains(Flags::NON_UNIFORM) && !shader.is_constant(element),
        }
    }

    /// The descriptor that `inst` reaches, if it is a `load_descriptor`, or an access to a buffer
    /// whose `vulkan_resource_index` has not been replaced.
    pub fn of(shader: &Shader, facts: &StageFacts, inst: Inst) -> Option<Self> {
        let flags = shader.flags(inst);
        if let Some(load) = shader.intrinsic::<LoadDescriptor>(inst) {
            let number = (load.set, load.binding);
            return Some(Self::new(shader, facts, number, load.element, flags));
        }
        let buffer = buffer_of(shader, inst)?;
        let index = shader.intrinsic::<VulkanResourceIndex>(buffer)?;
        let flags = flags | shader.flags(buffer);
        let number = (index.set, index.binding);
        Some(Self::new(shader, facts, number, index.element, flags))
    }

    /// Asks for `field` of this image or sampler, as a `ty`. The lowering of descriptors answers.
    pub fn load(&self, b: &mut Builder<'_>, ty: Type, part: DescriptorPart, field: u32) -> Value {
        let load = LoadDescriptor {
            element: self.element,
            set: self.binding.declared.set,
            binding: self.binding.declared.binding,
            part,
            field,
        };
        let outer_flags = b.use_flags(Flags::NON_UNIFORM.when(self.non_uniform));
        let value = b.emit(ty, load);
        b.use_flags(outer_flags);
        value
    }

    /// The byte offset in its set's memory of what lies `inside` bytes into it.
    pub fn offset(&self, b: &mut Builder<'_>, inside: u32) -> Value {
        let start = b.imul_imm(self.element, self.binding.stride);
        b.iadd_imm(start, self.binding.offset + inside)
    }

    /// Runs `body` with descriptors that are the same in all active invocations, for hardware that
    /// keeps them in scalar registers. `body` gives values of the types `results`.
    ///
    /// If any is non-uniform, this makes a loop. Each trip serves the invocations that agree with
    /// the first active one, and those then leave.
    pub fn uniformly(
        b: &mut Builder<'_>,
        descriptors: &[Self],
        results: &[Type],
        body: impl FnOnce(&mut Builder<'_>, &[Self]) -> Values,
    ) -> Values {
        if !descriptors.iter().any(|descriptor| descriptor.non_uniform) {
            return body(b, descriptors);
        }
        let outer_flags = b.use_flags(Flags::NONE);
        let values = b.repeat(&[], results, |b, _, labels| {
            let mut uniform = descriptors.to_vec();
            let mut agrees = None;
            for descriptor in uniform.iter_mut().filter(|one| one.non_uniform) {
                let value = descriptor.element;
                descriptor.element = b.emit(b.ty(value), ReadFirst { value });
                descriptor.non_uniform = false;
                let is_first = b.ieq(value, descriptor.element);
                agrees = Some(agrees.map_or(is_first, |others| b.and(others, is_first)));
            }
            b.if_then(agrees.expect("one is non-uniform"), |b| {
                b.use_flags(outer_flags.without(Flags::NON_UNIFORM));
                let values = body(b, &uniform);
                b.jump(labels.exit, &values);
            });
            Values::new()
        });
        b.use_flags(outer_flags);
        values
    }
}

/// The buffer that `inst` accesses, if it is an access to one.
pub(super) fn buffer_of(shader: &Shader, inst: Inst) -> Option<Value> {
    Some(shader.src(inst, buffer_position(shader, inst)?))
}

/// Which source of `inst` is a buffer.
pub(crate) fn buffer_position(shader: &Shader, inst: Inst) -> Option<usize> {
    match shader.intrinsic_of(inst)? {
        MemoryOp::StoreSsbo(_) => Some(1),
        MemoryOp::LoadUbo(_)
        | MemoryOp::LoadSsbo(_)
        | MemoryOp::SsboAtomic(_)
        | MemoryOp::GetBufferSize(_)
        | MemoryOp::SsboPointer(_) => Some(0),
        _ => None,
    }
}
