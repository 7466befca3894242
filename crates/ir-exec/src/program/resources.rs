//! Which accesses promise that every invocation reaches the same resource.
//!
//! In Vulkan, an access through a descriptor that differs between invocations must be marked
//! `NonUniform` (VUID-RuntimeSpirv-None-10148 and -subgroupSize-10149), and an array in the push
//! constants may only be indexed uniformly, marked or not. This file finds the operands that make
//! such a promise. The machine checks it as it runs.
//!
//! The specification wants the mark on the pointer, image or sampled image that the access takes.
//! Drivers also accept it on a step towards that operand, or on the index into the descriptor array,
//! which is all that glslang marks for an atomic. The writer carries a mark on the access itself back
//! to the operand. All of those count here. A mark does not pass through arithmetic, a cast of the
//! index, memory, a jump or a call: a function has to mark its own accesses.

use ir_core::intrinsics::{
    BufferKind, CombineSampler, ImageOf, Load, LoadPushConstant, MemoryOp, Store,
    VulkanResourceIndex, VulkanResourceReindex,
};
use ir_core::{Flags, Inst, Mode, Op, Shader, Table, TypeKind, Value};

use super::variables::{is_descriptor_array, is_handle};

/// An operand that must select the same thing in every invocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UniformOperand {
    pub(crate) value: Value,
    pub(crate) kind: OperandKind,
}

/// What an operand selects, and so which of its bits must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OperandKind {
    /// A deref of a buffer or an image, with the descriptor in its upper half.
    Deref,
    /// An image, a sampler or another handle, with the descriptor in its lower half.
    Handle,
    /// The sampler of a sampled image, in its upper half.
    Sampler,
    /// The index of a buffer, once derefs are lowered.
    BufferIndex(BufferKind),
    /// A deref of an element of an array in the push constants.
    PushConstantElement,
    /// The offset of a load of push constants, once derefs are lowered.
    PushConstantOffset,
    /// Any deref of push constants with a dynamic index. It need not be uniform, but where it is
    /// not, the offset that it is lowered to need not be either.
    PushConstantDeref,
}

/// How a descriptor is selected. A value that is made from several takes the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Selection {
    /// It cannot differ between invocations, or the value is no descriptor.
    #[default]
    Fixed,
    Unmarked,
    Marked,
}

/// The selections behind a value. Only a sampled image has two that can differ.
#[derive(Clone, Copy, Debug, Default)]
struct Selections {
    resource: Selection,
    sampler: Selection,
}

impl Selections {
    fn both(selection: Selection) -> Self {
        Self {
            resource: selection,
            sampler: selection,
        }
    }

    fn at_least(self, selection: Selection) -> Self {
        Self {
            resource: self.resource.max(selection),
            sampler: self.sampler.max(selection),
        }
    }
}

/// Finds the uniform operands of a shader's instructions, which it must see in program order.
pub(super) struct OperandFinder<'s> {
    shader: &'s Shader,
    selections: Table<Value, Selections>,
    /// For a deref of push constants, the last step towards it that indexes an array dynamically.
    push_constant_elements: Table<Value, Option<Value>>,
}

impl<'s> OperandFinder<'s> {
    pub(super) fn new(shader: &'s Shader) -> Self {
        Self {
            shader,
            selections: Table::new(),
            push_constant_elements: Table::new(),
        }
    }

    /// The operands of `inst` that must be uniform. It may also be a label's parameter.
    pub(super) fn visit(&mut self, inst: Inst) -> Vec<UniformOperand> {
        let shader = self.shader;
        let value = inst.value();
        if shader.mode(value) == Some(Mode::PushConstant) {
            self.push_constant_elements[value] = self.push_constant_element(value);
        } else if self.can_hold_descriptor(value) {
            self.selections[value] = self.selections_of(value);
        }
        let mut operands = Vec::new();
        if matches!(shader.op(inst), Op::Intrinsic(..) | Op::Opaque(_)) {
            self.add_operands(inst, &mut operands);
        }
        operands
    }

    fn can_hold_descriptor(&self, value: Value) -> bool {
        let shader = self.shader;
        let ty = shader.ty(value);
        if ty.is_numeric() {
            return shader.is::<VulkanResourceIndex>(value)
                || shader.is::<VulkanResourceReindex>(value);
        }
        match shader.as_pointer(ty) {
            Some(pointer) if matches!(pointer.mode, Mode::Ubo | Mode::Ssbo) => true,
            Some(pointer) => is_handle(shader, shader.without_arrays(pointer.pointee)),
            None => is_handle(shader, shader.without_arrays(ty)),
        }
    }

    fn is_marked(&self, inst: impl Into<Inst>) -> bool {
        self.shader.flags(inst).contains(Flags::NON_UNIFORM)
    }

    /// How a number selects a descriptor.
    fn index_selection(&self, index: Value) -> Selection {
        let shader = self.shader;
        if shader.is_global(index) {
            Selection::Fixed
        } else if self.can_hold_descriptor(index) {
            self.selections[index].resource
        } else if self.is_marked(index) {
            Selection::Marked
        } else {
            Selection::Unmarked
        }
    }

    fn selections_of(&self, value: Value) -> Selections {
        let shader = self.shader;
        if self.is_marked(value) {
            return Selections::both(Selection::Marked);
        }
        let source = |position| self.selections[shader.src(value, position)];
        match shader.op(value) {
            Op::Local(_) => Selections::default(),
            Op::Member(_) | Op::Extract(_) | Op::Cast => source(0),
            Op::Element | Op::Offset => {
                let parent = shader.as_pointer(shader.ty(shader.src(value, 0)));
                let selects =
                    parent.is_some_and(|from| is_descriptor_array(shader, from.mode, from.pointee));
                if selects {
                    source(0).at_least(self.index_selection(shader.src(value, 1)))
                } else {
                    source(0)
                }
            }
            Op::Intrinsic(..) => self.intrinsic_selections(value),
            _ => Selections::both(Selection::Unmarked),
        }
    }

    fn intrinsic_selections(&self, value: Value) -> Selections {
        let shader = self.shader;
        if let Some(Load { pointer, .. }) = shader.intrinsic(value) {
            // Any other memory can hold a different handle in each invocation.
            let is_descriptor = shader.mode(pointer) == Some(Mode::Uniform);
            let least = if is_descriptor {
                Selection::Fixed
            } else {
                Selection::Unmarked
            };
            return self.selections[pointer].at_least(least);
        }
        if let Some(CombineSampler { image, sampler }) = shader.intrinsic(value) {
            let resource = self.selections[image].resource;
            return Selections {
                resource,
                sampler: self.selections[sampler].resource,
            };
        }
        if let Some(ImageOf { texture }) = shader.intrinsic(value) {
            return Selections::both(self.selections[texture].resource);
        }
        // A buffer's index, a handle that a backend makes from numbers, or a function's parameter.
        let from_sources = shader
            .srcs(value)
            .map(|src| self.index_selection(src))
            .max();
        Selections::both(from_sources.unwrap_or(Selection::Unmarked))
    }

    fn push_constant_element(&self, pointer: Value) -> Option<Value> {
        let shader = self.shader;
        let Some(parent) = shader.deref_parent(pointer) else {
            // What a function is passed, or a branch chooses, may be any element.
            return Some(pointer);
        };
        // The rule is about arrays. A vector or a matrix may be indexed freely.
        let indexes_array = shader.op(pointer) == Op::Element
            && shader
                .pointee(parent)
                .is_some_and(|whole| shader.as_array(whole).is_some());
        if indexes_array && !shader.is_global(shader.src(pointer, 1)) {
            return Some(pointer);
        }
        self.push_constant_elements[parent]
    }

    fn add_operands(&self, inst: Inst, operands: &mut Vec<UniformOperand>) {
        let shader = self.shader;
        // Making or passing on a handle reaches no memory behind it.
        let makes_handle =
            self.can_hold_descriptor(inst.value()) && shader.mode(inst.value()).is_none();
        if makes_handle {
            return;
        }
        let is_marked = self.is_marked(inst);
        let stored = shader.intrinsic::<Store>(inst).map(|store| store.value);
        for value in shader.srcs(inst).filter(|&src| Some(src) != stored) {
            if shader.mode(value) == Some(Mode::PushConstant) && is_dynamic(shader, value) {
                let kind = OperandKind::PushConstantDeref;
                operands.push(UniformOperand { value, kind });
            }
            if let Some(element) = self.push_constant_elements[value] {
                let kind = OperandKind::PushConstantElement;
                operands.push(UniformOperand {
                    value: element,
                    kind,
                });
                continue;
            }
            let Selections { resource, sampler } = self.selections[value];
            let mut add = |selection, kind| {
                if selection == Selection::Unmarked && !is_marked {
                    operands.push(UniformOperand { value, kind });
                }
            };
            match shader.kind(shader.ty(value)) {
                TypeKind::Pointer(pointer) => {
                    if matches!(pointer.mode, Mode::Ubo | Mode::Ssbo | Mode::Uniform) {
                        add(resource, OperandKind::Deref);
                    }
                }
                TypeKind::SampledImage(_) => {
                    add(resource, OperandKind::Handle);
                    add(sampler, OperandKind::Sampler);
                }
                TypeKind::Image(_) | TypeKind::Sampler | TypeKind::Opaque(_) => {
                    add(resource, OperandKind::Handle);
                }
                _ => {}
            }
        }
        if let Some(LoadPushConstant { offset: value, .. }) = shader.intrinsic(inst)
            && !shader.is_global(value)
        {
            let kind = OperandKind::PushConstantOffset;
            operands.push(UniformOperand { value, kind });
        }
        if let Some(operand) = buffer_index(shader, inst)
            && self.index_selection(operand.value) == Selection::Unmarked
            && !is_marked
        {
            operands.push(operand);
        }
    }
}

/// Whether a deref can differ between invocations.
fn is_dynamic(shader: &Shader, mut deref: Value) -> bool {
    while let Some(parent) = shader.deref_parent(deref) {
        if shader
            .srcs(deref)
            .skip(1)
            .any(|index| !shader.is_global(index))
        {
            return true;
        }
        deref = parent;
    }
    !shader.is_global(deref)
}

/// The buffer that a lowered access reaches.
fn buffer_index(shader: &Shader, inst: Inst) -> Option<UniformOperand> {
    let (value, kind) = match shader.intrinsic_of(inst)? {
        MemoryOp::LoadUbo(load) => (load.buffer, BufferKind::Uniform),
        MemoryOp::LoadSsbo(load) => (load.buffer, BufferKind::Storage),
        MemoryOp::StoreSsbo(store) => (store.buffer, BufferKind::Storage),
        MemoryOp::SsboAtomic(atomic) => (atomic.buffer, BufferKind::Storage),
        MemoryOp::GetBufferSize(query) => (query.buffer, BufferKind::Storage),
        _ => return None,
    };
    Some(UniformOperand {
        value,
        kind: OperandKind::BufferIndex(kind),
    })
}
