//! Access chains, loads, stores, atomics and barriers.

use ir_core::intrinsics::{
    Access, Align, ArrayLength, AtomicOp, Barrier, CopyDeref, DerefAtomic, ImageAtomic, Load,
    LoadParam, Ordering, Scope, Store, WriteMask,
};
use ir_core::{Flags, Op as IrOp, PointerType, Type, Value};
use smallvec::SmallVec;
use spirv::Op;

use super::{Modelled, or_opaque};
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first};
use crate::read::{Reader, limits};
use crate::tables;

/// One set of memory operands.
#[derive(Clone, Copy, Default)]
struct MemoryOperands {
    access: Access,
    align: Align,
    available: Scope,
    visible: Scope,
}

/// One step of an access chain.
#[derive(Clone, Copy)]
struct Step {
    op: IrOp,
    /// What the step's result points at.
    pointee: Type,
    index: Option<Value>,
}

impl Reader<'_> {
    /// Reads an access chain as one deref for each index. With `starts_with_offset`, as in
    /// `OpPtrAccessChain`, the first index moves the pointer itself by whole elements.
    pub(super) fn access_chain(
        &mut self,
        ty: Type,
        operands: &[u32],
        starts_with_offset: bool,
    ) -> Modelled {
        let ([mut at], indices) = self.first_values(operands)?;
        limits::INDICES.check(indices.len())?;
        let is_pointer = |ty| self.shader.as_pointer(ty).is_some() || self.is_opaque(ty);
        if !is_pointer(ty) || !is_pointer(self.shader.ty(at)) {
            fault!("its base or its result is not a pointer");
        }
        let base = or_opaque!(self.shader.as_pointer(self.shader.ty(at)));
        let declared = or_opaque!(self.shader.as_pointer(ty));
        // Only an offset needs the cast that gives a variable's pointer its stride.
        if !starts_with_offset
            && self.shader.op(at) == IrOp::Cast
            && self.shader.is_global(at)
            && base.mode != ir_core::Mode::Global
        {
            at = self.shader.src(at, 0);
        }
        // All steps are found before any is added, since a late one can make the chain opaque.
        let mut steps: SmallVec<[Step; 4]> = SmallVec::new();
        let mut pointee = base.pointee;
        for &id in indices {
            let mut index = None;
            let op = if starts_with_offset && steps.is_empty() {
                index = Some(self.value(id)?);
                IrOp::Offset
            } else if let Some(decl) = self.shader.as_struct(pointee) {
                let is_member = |&number: &u32| (number as usize) < decl.members.len();
                let Some(number) = self.constant(id).filter(is_member) else {
                    fault!("id %{id} is not the constant number of a member of its struct");
                };
                pointee = decl.members[number as usize].ty;
                IrOp::Member(number)
            } else if let Some(element) = self.shader.element_type(pointee) {
                pointee = element;
                index = Some(self.value(id)?);
                IrOp::Element
            } else if self.is_opaque(pointee) {
                return Ok(None);
            } else {
                fault!("it indexes something that has no parts");
            };
            steps.push(Step { op, pointee, index });
        }
        if pointee != declared.pointee {
            fault!("its indices do not lead to what its result points at");
        }
        // The mode is the base's: the Uniform class holds both kinds of buffer.
        let result = if declared.mode == base.mode {
            ty
        } else {
            self.shader
                .strided_pointer_type(base.mode, pointee, declared.stride)
        };
        for (position, &Step { op, pointee, index }) in steps.iter().enumerate() {
            let is_last = position + 1 == steps.len();
            let ty = if is_last {
                result
            } else {
                self.shader.pointer_type(base.mode, pointee)
            };
            // For an atomic, glslang puts `NonUniform` on the index alone, and not on the pointer.
            let picks_non_uniformly = index.is_some_and(|index| {
                self.shader.flags(index).contains(Flags::NON_UNIFORM)
                    && self.shader.is_descriptor_array(at)
            });
            at = match index {
                Some(index) => self.emit_access(op, ty, &[at, index]),
                None => self.emit_access(op, ty, &[at]),
            };
            self.add_flags(at, Flags::NON_UNIFORM.when(picks_non_uniformly));
        }
        if self.shader.ty(at) != result {
            at = self.emit_access(IrOp::Cast, result, &[at]);
        }
        Ok(Some(at))
    }

    /// What the declarations on the way to `pointer` say about accesses to it.
    #[inline]
    pub(super) fn declared_access(&self, pointer: Value) -> Access {
        if !self.declared.access_qualifiers {
            return Access::NONE;
        }
        let mut root = pointer;
        let mut steps = 0;
        while let Some(parent) = self.shader.deref_parent(root) {
            root = parent;
            steps += 1;
            if steps > 2 * ir_core::MAX_TYPE_DEPTH {
                // Only a chain with broken types is this long, and validation refuses it.
                return Access::NONE;
            }
        }
        let of_parameter = self.shader.intrinsic(root).and_then(|LoadParam { index }| {
            let parameter = self.shader[self.scopes.function?]
                .params
                .get(index as usize)?;
            // A parameter's promises end with its function, and an inlined access would keep them.
            let promises = Access::RESTRICT | Access::READ_ONLY;
            Some(Access::declared_by(parameter.qualifiers).without(promises))
        });
        self.shader.declared_access(pointer) | of_parameter.unwrap_or_default()
    }

    /// Takes a set of memory operands off the front of `words`, if the IR can hold them.
    #[inline]
    fn memory_operands(&self, words: &mut &[u32]) -> Option<MemoryOperands> {
        use spirv::MemoryAccess as Mask;
        let mut found = MemoryOperands::default();
        let Some(&mask) = words.split_off_first() else {
            return Some(found);
        };
        let modelled = Mask::VOLATILE
            | Mask::ALIGNED
            | Mask::NONTEMPORAL
            | Mask::MAKE_POINTER_AVAILABLE
            | Mask::MAKE_POINTER_VISIBLE
            | Mask::NON_PRIVATE_POINTER;
        let mask = Mask::from_bits_retain(mask);
        if !modelled.contains(mask) {
            return None;
        }
        if mask.contains(Mask::ALIGNED) {
            found.align = Align::bytes(*words.split_off_first()?);
        }
        if mask.contains(Mask::MAKE_POINTER_AVAILABLE) {
            found.available = self.scope(*words.split_off_first()?)?;
        }
        if mask.contains(Mask::MAKE_POINTER_VISIBLE) {
            found.visible = self.scope(*words.split_off_first()?)?;
        }
        found.access = tables::access_from_spirv(mask);
        Some(found)
    }

    /// `memory`, with any greater alignment that the pointer `id` is decorated with. An access is the
    /// only place that the IR has for it.
    #[inline]
    fn with_alignment_hint(&self, mut memory: MemoryOperands, id: u32) -> MemoryOperands {
        /// A pointer has few decorations, and a module must not make each access search many.
        const MAX_SEARCHED: usize = 8;
        for annotation in self.annotations_backwards(id).take(MAX_SEARCHED) {
            let bytes = match (annotation.decoration(), annotation.words) {
                (Some(spirv::Decoration::Alignment), &[_, bytes]) => Some(bytes),
                (Some(spirv::Decoration::AlignmentId), &[_, id]) => self.constant(id),
                _ => None,
            };
            memory.align = memory.align.max(bytes.map_or(Align::NATURAL, Align::bytes));
        }
        memory
    }

    /// The pointer type of `value`, or `None` if its type is opaque.
    #[inline]
    fn typed_pointer(&self, value: Value) -> Fallible<Option<PointerType>> {
        let ty = self.shader.ty(value);
        match self.shader.as_pointer(ty) {
            None if !self.is_opaque(ty) => fault!("its operand is not a pointer"),
            pointer => Ok(pointer),
        }
    }

    #[inline]
    pub(super) fn load(&mut self, ty: Type, operands: &[u32]) -> Modelled {
        let ([pointer], mut rest) = self.first_values(operands)?;
        or_opaque!(self.typed_pointer(pointer)?);
        let memory = or_opaque!(self.memory_operands(&mut rest));
        let memory = self.with_alignment_hint(memory, operands[0]);
        Ok(Some(self.emit_load(ty, pointer, memory)))
    }

    #[inline]
    fn emit_load(&mut self, ty: Type, pointer: Value, memory: MemoryOperands) -> Value {
        let visible = Access::MAKE_VISIBLE.when(memory.visible != Scope::None);
        let access = memory.access | visible | self.declared_access(pointer);
        self.emit_intrinsic(
            ty,
            Load {
                pointer,
                access,
                align: memory.align,
                scope: memory.visible,
            },
        )
    }

    #[inline]
    pub(super) fn store(&mut self, operands: &[u32]) -> Modelled {
        let ([pointer, value], mut rest) = self.first_values(operands)?;
        or_opaque!(self.typed_pointer(pointer)?);
        let memory = or_opaque!(self.memory_operands(&mut rest));
        let memory = self.with_alignment_hint(memory, operands[0]);
        Ok(Some(self.emit_store(pointer, value, memory)))
    }

    #[inline]
    fn emit_store(&mut self, pointer: Value, value: Value, memory: MemoryOperands) -> Value {
        let scope = memory.available;
        let available = Access::MAKE_AVAILABLE.when(scope != Scope::None);
        let access = memory.access | available | self.declared_access(pointer);
        self.emit_intrinsic(
            Type::VOID,
            Store {
                pointer,
                value,
                access,
                align: memory.align,
                scope,
                mask: WriteMask::ALL,
            },
        )
    }

    /// Reads `OpCopyMemory`. With memory operands it becomes a load and a store, which can hold
    /// them.
    fn copy(&mut self, operands: &[u32]) -> Modelled {
        let ([target, source], mut rest) = self.first_values(operands)?;
        let ty = or_opaque!(self.typed_pointer(source)?).pointee;
        or_opaque!(self.typed_pointer(target)?);
        if rest.is_empty() {
            let access = self.declared_access(target);
            let source_access = self.declared_access(source);
            return self.intrinsic(
                Type::VOID,
                CopyDeref {
                    target,
                    source,
                    access,
                    source_access,
                },
            );
        }
        let writing = or_opaque!(self.memory_operands(&mut rest));
        let reading = if rest.is_empty() {
            writing
        } else {
            or_opaque!(self.memory_operands(&mut rest))
        };
        let value = self.emit_load(ty, source, reading);
        Ok(Some(self.emit_store(target, value, writing)))
    }

    pub(super) fn memory(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        match (op, operands) {
            (Op::CopyMemory, _) => self.copy(operands),
            (Op::ArrayLength, _) => {
                let ([block], _) = self.first_values(operands)?;
                self.intrinsic(ty, ArrayLength { block })
            }
            (Op::ControlBarrier, &[execution, memory, order]) => {
                self.barrier(or_opaque!(self.scope(execution)), memory, order)
            }
            (Op::MemoryBarrier, &[memory, order]) => self.barrier(Scope::None, memory, order),
            _ => self.atomic(or_opaque!(tables::atomic_from_spirv(op)), ty, operands),
        }
    }

    fn barrier(&mut self, execution: Scope, memory: u32, order: u32) -> Modelled {
        let memory = or_opaque!(self.scope(memory));
        let order = or_opaque!(self.ordering(order));
        self.intrinsic(
            Type::VOID,
            Barrier {
                execution,
                memory,
                order,
            },
        )
    }

    fn atomic(&mut self, op: AtomicOp, ty: Type, operands: &[u32]) -> Modelled {
        let ([target, scope, order], mut rest) = first(operands)?;
        let scope = or_opaque!(self.scope(scope));
        let order = or_opaque!(self.ordering(order));
        let mut unequal_order = Ordering::NONE;
        if op == AtomicOp::CompareSwap {
            unequal_order = or_opaque!(self.ordering(*or_opaque!(rest.split_off_first())));
        }
        let values = self.values(rest)?;
        let data = values.first().copied();
        let compare = values.get(1).copied();
        if let Def::Texel(offset) = self.ids.def(target) {
            self.revisit_annotations(target)?;
            let texel_pointer = Instruction::at(self.words, offset as usize)?;
            let ([_type, _id], operands) = first(texel_pointer.operands)?;
            let ([image, coord, sample], _) = self.first_values(operands)?;
            let atomic = ImageAtomic {
                image,
                coord,
                sample,
                data,
                compare,
                op,
                scope,
                order,
                unequal_order,
            };
            let result = or_opaque!(self.intrinsic(ty, atomic)?);
            self.add_flags(result, self.flags_of(target) & Flags::NON_UNIFORM);
            return Ok(Some(result));
        }
        let pointer = self.value(target)?;
        self.intrinsic(
            ty,
            DerefAtomic {
                pointer,
                data,
                compare,
                op,
                scope,
                order,
                unequal_order,
            },
        )
    }

    /// Checks an `OpImageTexelPointer` and adds nothing: each atomic that uses it takes its
    /// operands.
    pub(super) fn defer_texel_pointer(&mut self, inst: Instruction) -> Fallible {
        let ([_, id, image, coord, sample], []) = first(inst.operands)? else {
            fault!("it has too many operands");
        };
        match [image, coord, sample]
            .into_iter()
            .find(|&id| !matches!(self.ids.def(id), Def::Value(_)))
        {
            Some(id) => Err(self.ids.misuse(id, "a value")),
            None => self.ids.define(id, Def::Texel(inst.offset as u32)),
        }
    }

    /// A texel pointer as a value of its own, for a user that is not modelled.
    #[cold]
    pub(in crate::read) fn texel_pointer(&mut self, offset: u32) -> Fallible<Value> {
        if self.cursor.is_none() {
            fault!("it uses a value from inside a function");
        }
        let inst = Instruction::at(self.words, offset as usize)?;
        let ([_type, id], _) = first(inst.operands)?;
        self.revisit_annotations(id)?;
        let pointer = self.opaque(inst)?;
        self.add_flags(pointer, self.flags_of(id));
        Ok(pointer)
    }
}
