//! Locals, access chains, loads, stores, atomics and barriers.

use ir_core::intrinsics::{Access, Align, AtomicOp, Barrier, CopyDeref, DerefOp, Load, Ordering};
use ir_core::intrinsics::{Scope, Store, WriteMask};
use ir_core::{Mode, Name, Op, Type, Value};
use spirv::{GlslStd450Op, MemoryAccess, Op as Spv, StorageClass};

use super::Outcome::{self, Done, New, Same};
use super::uses::is_step;
use crate::tables;
use crate::write::Writer;
use crate::write::shapes::unsigned;
use crate::write::words::{Id, Operands};

/// The alignment of an access by address to something other than numbers, if none is given.
const DEFAULT_ALIGNMENT: u32 = 4;

/// What atomics on memory and on texels have in common.
pub(super) struct Atomic {
    pub(super) op: AtomicOp,
    pub(super) scope: Scope,
    pub(super) order: Ordering,
    /// The order of a compare-and-swap that finds something else.
    pub(super) unequal_order: Ordering,
    pub(super) data: Option<Value>,
    pub(super) compare: Option<Value>,
}

/// What loads and stores have in common, which decides their memory operands.
#[derive(Clone, Copy)]
struct MemoryUse {
    pointer: Value,
    access: Access,
    align: Align,
    scope: Scope,
}

impl MemoryUse {
    fn of_load(load: Load) -> Self {
        Self {
            pointer: load.pointer,
            access: load.access,
            align: load.align,
            scope: load.scope,
        }
    }

    fn of_store(store: Store) -> Self {
        Self {
            pointer: store.pointer,
            access: store.access,
            align: store.align,
            scope: store.scope,
        }
    }

    fn plain(pointer: Value, access: Access) -> Self {
        Self {
            pointer,
            access,
            align: Align::NATURAL,
            scope: Scope::None,
        }
    }
}

impl Writer<'_> {
    /// Declares a local variable at the top of the function, wherever the IR has it.
    pub(super) fn local(&mut self, value: Value, name: Name) -> Outcome {
        let ty = self.ty(self.shader.ty(value));
        // `OpUndef` is no constant, and a variable starts undefined anyway.
        let start = self
            .shader
            .srcs(value)
            .find(|&start| self.shader.op(start) != Op::Undef);
        let initializer = start.map(|start| self.declared_value(start));
        let id = self.ids.next();
        // In a loop the variable has to be set again each time. Elsewhere an initialiser will do.
        let at_entry = initializer.filter(|_| self.cursor.loops == 0);
        let first = [ty, id, StorageClass::Function as u32];
        self.locals
            .push_parts(Spv::Variable as u32, &first, at_entry.as_slice());
        if let (Some(start), None) = (initializer, at_entry) {
            self.effect(Spv::Store, &[id, start]);
        }
        self.name(id, name);
        New(id)
    }

    /// The id of a pointer that memory is accessed through.
    ///
    /// Mesa refuses a whole shader that accesses memory straight through an `OpUndef`, even in code
    /// that never runs. It accepts the result of a select, so an undefined address goes through
    /// one.
    #[inline]
    fn pointer(&mut self, value: Value) -> Id {
        let id = self.value(value);
        let value = self.flow.resolve(value);
        if self.shader.op(value) != Op::Undef || self.shader.mode(value) != Some(Mode::Global) {
            return id;
        }
        let ty = self.shader.ty(value);
        let either = self.splat(Type::BOOL, 1);
        self.op(Spv::Select, ty, &[either, id, id])
    }

    /// One instruction for all the steps since the last deref that has its own.
    pub(super) fn access_chain(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        // The operands are gathered from the last index back to the base.
        let mut operands = Operands::new();
        let mut step = value;
        let op = loop {
            let op = shader.op(step);
            let parent = shader.src(step, 0);
            let whole = shader.pointee(parent).expect("a step starts from a deref");
            operands.push(match op {
                Op::Member(index) => self.small_int(index),
                Op::Element => self.index(shader.src(step, 1), whole),
                _ => self.value(shader.src(step, 1)),
            });
            step = parent;
            if op == Op::Offset {
                break Spv::PtrAccessChain;
            }
            // The layout of a matrix is on its struct, so a chain by address has to start there.
            let lacks_layout =
                shader.mode(step) == Some(Mode::Global) && shader.as_struct(whole).is_none();
            if !is_step(shader.op(step)) || (self.uses.is_used(step) && !lacks_layout) {
                break Spv::AccessChain;
            }
        };
        operands.push(self.pointer(step));
        operands.reverse();
        let ty = self.deref_type(value);
        New(self.typed_op(op, ty, &operands))
    }

    /// Whether `value` casts a logical pointer to one that differs only in its stride.
    pub(super) fn is_restride(&self, value: Value) -> bool {
        let shader = self.shader;
        let target = |pointer| shader.mode(pointer).zip(shader.pointee(pointer));
        shader.op(value) == Op::Cast
            && shader.mode(value) != Some(Mode::Global)
            && target(value) == target(shader.src(value, 0))
    }

    /// Writes a cast between two pointers, or between a pointer and an address.
    pub(super) fn convert_pointer(&mut self, value: Value) -> Outcome {
        let source = self.shader.src(value, 0);
        let from = self.shader.ty(source);
        let to = self.shader.ty(value);
        if from == to {
            Same(self.value(source))
        } else if self.is_restride(value) {
            let ty = self.deref_type(value);
            let pointer = self.value(source);
            New(self.typed_op(Spv::AccessChain, ty, &[pointer]))
        } else if self
            .shader
            .mode(value)
            .is_some_and(|mode| mode != Mode::Global)
        {
            self.unwritable(value)
        } else if from.is_scalar() {
            self.plain(Spv::ConvertUToPtr, value)
        } else if to.is_scalar() {
            let pointer = self.value(source);
            let ty = unsigned(to);
            let address = self.op(Spv::ConvertPtrToU, ty, &[pointer]);
            self.result_from(value, address, ty)
        } else {
            self.plain(Spv::Bitcast, value)
        }
    }

    #[inline]
    pub(super) fn deref_intrinsic(&mut self, value: Value, op: DerefOp) -> Outcome {
        let ty = self.shader.ty(value);
        match op {
            DerefOp::Load(load) => New(self.load(ty, MemoryUse::of_load(load))),
            DerefOp::Store(store) if store.mask == WriteMask::ALL => {
                let pointer = self.pointer(store.pointer);
                let stored = self.value(store.value);
                self.store(pointer, stored, MemoryUse::of_store(store))
            }
            DerefOp::Store(store) => self.masked_store(store),
            DerefOp::CopyDeref(copy) => self.copy(copy),
            DerefOp::DerefAtomic(access) => {
                let pointer = self.pointer(access.pointer);
                let atomic = Atomic {
                    op: access.op,
                    scope: access.scope,
                    order: access.order,
                    unequal_order: access.unequal_order,
                    data: access.data,
                    compare: access.compare,
                };
                self.atomic(value, pointer, atomic)
            }
            DerefOp::InterpAtCentroid(_) => {
                self.interpolate(GlslStd450Op::InterpolateAtCentroid, value)
            }
            DerefOp::InterpAtSample(_) => {
                self.interpolate(GlslStd450Op::InterpolateAtSample, value)
            }
            DerefOp::InterpAtOffset(_) => {
                self.interpolate(GlslStd450Op::InterpolateAtOffset, value)
            }
            DerefOp::ArrayLength(query) => {
                let block_type = self.shader.pointee(query.block);
                let members = block_type.and_then(|ty| self.shader.part_count(ty));
                let last_member =
                    members.expect("the validator wants a struct that ends in an array") - 1;
                let operands = [self.value(query.block), last_member];
                let ty = unsigned(ty);
                let length = self.op(Spv::ArrayLength, ty, &operands);
                self.result_from(value, length, ty)
            }
            DerefOp::LoadParam(param) => Same(self.params[param.index as usize]),
            DerefOp::Nop(_) => Done,
            _ => self.unwritable(value),
        }
    }

    fn interpolate(&mut self, op: GlslStd450Op, value: Value) -> Outcome {
        let operands = self.srcs(value);
        let ty = self.ty(self.shader.ty(value));
        New(self.glsl(op, ty, &operands))
    }

    /// A scope's constant. Where none is given, the widest that every memory model takes.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let vulkan = self.shader.origin.memory_model == spirv::MemoryModel::Vulkan as u32;
        let widest = if vulkan {
            spirv::Scope::QueueFamily
        } else {
            spirv::Scope::Device
        };
        self.small_int(tables::scope_to_spirv(scope).unwrap_or(widest) as u32)
    }

    /// Appends the memory operands of an access, if it has any.
    #[inline]
    fn memory_operands(&mut self, operands: &mut Operands, memory: MemoryUse) {
        let MemoryUse {
            pointer,
            access,
            scope,
            ..
        } = memory;
        let mut align = memory.align.get();
        // An access by address has to state its alignment.
        if align.is_none() && self.shader.mode(pointer) == Some(Mode::Global) {
            let pointee = self
                .shader
                .pointee(pointer)
                .expect("a pointer points at something");
            align = Some(match pointee.bits() / u8::BITS {
                0 => DEFAULT_ALIGNMENT,
                scalar_bytes => scalar_bytes,
            });
        }
        if access.is_empty() && align.is_none() {
            return;
        }
        let bits = [
            (Access::VOLATILE, MemoryAccess::VOLATILE),
            (Access::NON_TEMPORAL, MemoryAccess::NONTEMPORAL),
            (Access::MAKE_AVAILABLE, MemoryAccess::MAKE_POINTER_AVAILABLE),
            (Access::MAKE_VISIBLE, MemoryAccess::MAKE_POINTER_VISIBLE),
            (Access::NON_PRIVATE, MemoryAccess::NON_PRIVATE_POINTER),
        ];
        let mut mask = MemoryAccess::NONE;
        for (ours, theirs) in bits {
            mask.set(theirs, access.contains(ours));
        }
        mask.set(MemoryAccess::ALIGNED, align.is_some());
        if !mask.is_empty() {
            operands.push(mask.bits());
        }
        operands.extend(align);
        // Each of these two bits takes a scope.
        for _ in (access & (Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE)).iter() {
            operands.push(self.scope(scope));
        }
    }

    #[inline]
    fn load(&mut self, ty: Type, memory: MemoryUse) -> Id {
        let mut operands = Operands::new();
        operands.push(self.pointer(memory.pointer));
        self.memory_operands(&mut operands, memory);
        self.op(Spv::Load, ty, &operands)
    }

    #[inline]
    fn store(&mut self, pointer: Id, value: Id, memory: MemoryUse) -> Outcome {
        let mut operands = Operands::from_slice(&[pointer, value]);
        self.memory_operands(&mut operands, memory);
        self.effect(Spv::Store, &operands)
    }

    /// Writes a store of only some components of a vector, which SPIR-V has no instruction for.
    fn masked_store(&mut self, store: Store) -> Outcome {
        let ty = self.shader.ty(store.value);
        let width = ty.components();
        let pointer = self.pointer(store.pointer);
        let value = self.value(store.value);
        let memory = MemoryUse::of_store(store);
        let written = store.mask.bits(width).count_ones();
        if written == width {
            return self.store(pointer, value, memory);
        }

        // Where no other invocation can see it, the other components can be written back.
        let is_private = matches!(
            self.shader.mode(store.pointer),
            Some(Mode::Function | Mode::Private)
        );
        if is_private && written > 1 && !store.access.is_volatile() {
            let old = self.load(ty, MemoryUse::plain(store.pointer, Access::NONE));
            let mut operands = Operands::from_slice(&[old, value]);
            for lane in 0..width {
                let is_new = store.mask.contains(lane);
                operands.push(if is_new { width + lane } else { lane });
            }
            let merged = self.op(Spv::VectorShuffle, ty, &operands);
            return self.store(pointer, merged, memory);
        }

        // Otherwise each component gets a store of its own.
        let scalar = ty.with_components(1);
        let class = self.deref_class(store.pointer);
        let pointee = self.ty(scalar);
        let part_type = self.pointer_type(class, pointee, None);
        for lane in (0..ty.components()).filter(|&lane| store.mask.contains(lane)) {
            let index = self.small_int(lane);
            let part = self.typed_op(Spv::AccessChain, part_type, &[pointer, index]);
            self.inherit_non_uniform(part, store.pointer);
            let component = self.op(Spv::CompositeExtract, scalar, &[value, lane]);
            let align = store.align.offset_by(lane * scalar.bits() / 8);
            self.store(part, component, MemoryUse { align, ..memory });
        }
        Done
    }

    fn copy(&mut self, copy: CopyDeref) -> Outcome {
        let writing = MemoryUse::plain(copy.target, copy.access);
        let reading = MemoryUse::plain(copy.source, copy.source_access);
        let target = self.pointer(copy.target);
        let source = self.pointer(copy.source);
        let mut write_operands = Operands::new();
        let mut read_operands = Operands::new();
        self.memory_operands(&mut write_operands, writing);
        self.memory_operands(&mut read_operands, reading);
        // Before 1.4, `OpCopyMemory` has one set of memory operands for both sides.
        if write_operands == read_operands {
            self.code()
                .push_parts(Spv::CopyMemory as u32, &[target, source], &write_operands);
        } else {
            let ty = self
                .shader
                .pointee(copy.source)
                .expect("a copy's source is a pointer");
            let loaded = self.load(ty, reading);
            self.code()
                .push_parts(Spv::Store as u32, &[target, loaded], &write_operands);
        }
        Done
    }

    pub(super) fn atomic(&mut self, value: Value, pointer: Id, atomic: Atomic) -> Outcome {
        let Some(op) = tables::atomic_to_spirv(atomic.op) else {
            return self.unwritable(value);
        };
        let mut operands = Operands::from_slice(&[pointer, self.scope(atomic.scope)]);
        operands.push(self.small_int(atomic.order.bits()));
        if atomic.op == AtomicOp::CompareSwap {
            operands.push(self.small_int(atomic.unequal_order.bits()));
        }
        for src in [atomic.data, atomic.compare].into_iter().flatten() {
            operands.push(self.value(src));
        }
        match self.shader.ty(value) {
            Type::VOID => self.effect(op, &operands),
            ty => New(self.op(op, ty, &operands)),
        }
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) -> Outcome {
        // SPIR-V wants a memory scope even of a barrier that orders no memory.
        let memory = match barrier.memory {
            Scope::None => self.scope(barrier.execution),
            scope => self.scope(scope),
        };
        let order = self.small_int(barrier.order.bits());
        if barrier.execution == Scope::None {
            return self.effect(Spv::MemoryBarrier, &[memory, order]);
        }
        let execution = self.scope(barrier.execution);
        self.effect(Spv::ControlBarrier, &[execution, memory, order])
    }
}
