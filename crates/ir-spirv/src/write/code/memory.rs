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

/// What atomics on memory and on texels have in common.
pub(super) struct Atomic {
    pub(super) op: AtomicOp,
    pub(super) scope: Scope,
    /// The order, and that of a compare-and-swap that finds something else.
    pub(super) orders: [Ordering; 2],
    /// The data and the comparand.
    pub(super) operands: [Option<Value>; 2],
}

impl Writer<'_> {
    pub(super) fn local(&mut self, value: Value, name: Name) -> Outcome {
        let ty = self.ty(self.shader.ty(value));
        // `OpUndef` is no constant, and a variable starts undefined anyway.
        let start = self
            .shader
            .srcs(value)
            .find(|&start| self.shader.op(start) != Op::Undef);
        let initializer = start.map(|start| self.declared_value(start));
        let id = self.ids.next();
        // Outside loops it runs at most once, so it may as well run as the function starts.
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

    /// A pointer to access memory through. Mesa refuses a whole shader that does so straight through
    /// an `OpUndef`, even in code that never runs, but takes the result of a select.
    #[inline]
    fn pointer(&mut self, value: Value) -> Id {
        let (id, value) = (self.value(value), self.flow.resolve(value));
        if self.shader.op(value) != Op::Undef || self.shader.mode(value) != Some(Mode::Global) {
            return id;
        }
        let (ty, either) = (self.shader.ty(value), self.splat(Type::BOOL, 1));
        self.op(Spv::Select, ty, &[either, id, id])
    }

    /// One instruction for all the steps since the last deref that has its own.
    pub(super) fn access_chain(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        let (mut operands, mut step) = (Operands::new(), value);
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

    pub(super) fn convert_pointer(&mut self, value: Value) -> Outcome {
        let source = self.shader.src(value, 0);
        let (from, to) = (self.shader.ty(source), self.shader.ty(value));
        if from == to {
            Same(self.value(source))
        } else if self.is_restride(value) {
            let (ty, pointer) = (self.deref_type(value), self.value(source));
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
            let (pointer, ty) = (self.value(source), unsigned(to));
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
            DerefOp::Load(load) => New(self.load(ty, load)),
            DerefOp::Store(store) if store.mask == WriteMask::ALL => {
                let ids = [self.pointer(store.pointer), self.value(store.value)];
                self.store(ids, store)
            }
            DerefOp::Store(store) => self.masked_store(store),
            DerefOp::CopyDeref(copy) => self.copy(copy),
            DerefOp::DerefAtomic(it) => {
                let (orders, operands) = ([it.order, it.unequal_order], [it.data, it.compare]);
                let pointer = self.pointer(it.pointer);
                self.atomic(
                    value,
                    pointer,
                    Atomic {
                        op: it.op,
                        scope: it.scope,
                        orders,
                        operands,
                    },
                )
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
            DerefOp::ArrayLength(it) => {
                let block = self
                    .shader
                    .pointee(it.block)
                    .and_then(|ty| self.shader.part_count(ty));
                let operands = [self.value(it.block), block.unwrap_or(1) - 1];
                let ty = unsigned(ty);
                let length = self.op(Spv::ArrayLength, ty, &operands);
                self.result_from(value, length, ty)
            }
            DerefOp::LoadParam(it) => Same(self.params[it.index as usize]),
            DerefOp::Nop(_) => Done,
            _ => self.unwritable(value),
        }
    }

    fn interpolate(&mut self, op: GlslStd450Op, value: Value) -> Outcome {
        let (operands, ty) = (self.srcs(value), self.ty(self.shader.ty(value)));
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
    fn memory_operands(&mut self, operands: &mut Operands, access: Load) {
        let Load {
            pointer,
            access,
            align,
            scope,
        } = access;
        let shader = self.shader;
        // An access by address has to state its alignment.
        let natural = || shader.pointee(pointer).map_or(0, |ty| ty.bits() / 8);
        let by_address = shader.mode(pointer) == Some(Mode::Global);
        let align = align
            .get()
            .or_else(|| by_address.then(|| if natural() == 0 { 4 } else { natural() }));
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
        let set = bits
            .into_iter()
            .filter(|&(ours, _)| access.contains(ours))
            .map(|(_, bit)| bit);
        let mask: MemoryAccess = set.chain(align.map(|_| MemoryAccess::ALIGNED)).collect();
        operands.extend((!mask.is_empty()).then_some(mask.bits()));
        operands.extend(align);
        for _ in (access & (Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE)).iter() {
            operands.push(self.scope(scope));
        }
    }

    #[inline]
    fn load(&mut self, ty: Type, load: Load) -> Id {
        let mut operands = Operands::new();
        operands.push(self.pointer(load.pointer));
        self.memory_operands(&mut operands, load);
        self.op(Spv::Load, ty, &operands)
    }

    #[inline]
    fn store(
        &mut self,
        ids: [Id; 2],
        Store {
            pointer,
            access,
            align,
            scope,
            ..
        }: Store,
    ) -> Outcome {
        let mut operands = Operands::from_slice(&ids);
        self.memory_operands(
            &mut operands,
            Load {
                pointer,
                access,
                align,
                scope,
            },
        );
        self.effect(Spv::Store, &operands)
    }

    fn masked_store(&mut self, store: Store) -> Outcome {
        let (shader, ty) = (self.shader, self.shader.ty(store.value));
        let (pointer, value) = (self.pointer(store.pointer), self.value(store.value));
        let written = store.mask.bits(ty.components());
        // Where no other invocation can see it, the other components can be written back.
        let is_own = matches!(
            shader.mode(store.pointer),
            Some(Mode::Function | Mode::Private)
        );
        if written.count_ones() == ty.components() {
            return self.store([pointer, value], store);
        }
        if is_own && written.count_ones() > 1 && !store.access.is_volatile() {
            let mut operands =
                Operands::from_slice(&[self.load(ty, Load::plain(store.pointer)), value]);
            let pick = |lane| {
                if store.mask.contains(lane) {
                    lane + ty.components()
                } else {
                    lane
                }
            };
            operands.extend((0..ty.components()).map(pick));
            let merged = self.op(Spv::VectorShuffle, ty, &operands);
            return self.store([pointer, merged], store);
        }
        let scalar = ty.with_components(1);
        let (class, pointee) = (self.deref_class(store.pointer), self.ty(scalar));
        let part_type = self.pointer_type(class, pointee, None);
        for lane in (0..ty.components()).filter(|&lane| store.mask.contains(lane)) {
            let index = self.small_int(lane);
            let part = self.typed_op(Spv::AccessChain, part_type, &[pointer, index]);
            self.inherit_non_uniform(part, store.pointer);
            let component = self.op(Spv::CompositeExtract, scalar, &[value, lane]);
            let align = store.align.offset_by(lane * scalar.bits() / 8);
            self.store([part, component], Store { align, ..store });
        }
        Done
    }

    fn copy(
        &mut self,
        CopyDeref {
            target,
            source,
            access,
            source_access,
        }: CopyDeref,
    ) -> Outcome {
        let side = |pointer, access| Load {
            pointer,
            access,
            align: Align::NATURAL,
            scope: Scope::None,
        };
        let (mut operands, mut reading) = (Operands::new(), Operands::new());
        operands.extend([self.pointer(target), self.pointer(source)]);
        self.memory_operands(&mut operands, side(target, access));
        self.memory_operands(&mut reading, side(source, source_access));
        if operands[2..] == reading[..] {
            return self.effect(Spv::CopyMemory, &operands);
        }
        let ty = self.shader.pointee(source).unwrap_or_default();
        operands[1] = self.load(ty, side(source, source_access));
        self.effect(Spv::Store, &operands)
    }

    pub(super) fn atomic(&mut self, value: Value, pointer: Id, atomic: Atomic) -> Outcome {
        let Some(op) = tables::atomic_to_spirv(atomic.op) else {
            return self.unwritable(value);
        };
        let mut operands = Operands::from_slice(&[pointer, self.scope(atomic.scope)]);
        let orders = if atomic.op == AtomicOp::CompareSwap {
            2
        } else {
            1
        };
        operands.extend(
            atomic.orders[..orders]
                .iter()
                .map(|order| self.small_int(order.bits())),
        );
        operands.extend(
            atomic
                .operands
                .into_iter()
                .flatten()
                .map(|src| self.value(src)),
        );
        match self.shader.ty(value) {
            Type::VOID => self.effect(op, &operands),
            ty => New(self.op(op, ty, &operands)),
        }
    }

    pub(super) fn barrier(
        &mut self,
        Barrier {
            execution,
            memory,
            order,
        }: Barrier,
    ) -> Outcome {
        let memory = if memory == Scope::None {
            execution
        } else {
            memory
        };
        let (memory, order) = (self.scope(memory), self.small_int(order.bits()));
        if execution == Scope::None {
            return self.effect(Spv::MemoryBarrier, &[memory, order]);
        }
        let execution = self.scope(execution);
        self.effect(Spv::ControlBarrier, &[execution, memory, order])
    }
}
