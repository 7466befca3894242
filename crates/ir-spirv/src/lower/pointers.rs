//! Access chains, loads, stores and atomics that the reader could not model.
//!
//! An untyped pointer is now a pointer to bytes, and each use casts it to the type that the use names:
//!
//! ```text
//! %p = UntypedAccessChainKHR type($B), @buffer, 1     =>    %m = member @buffer, 1
//! %v: f32x2 = Load %p                                       %v: f32x2 = load (cast %m)
//! ```
//!
//! A cast to the type that the pointer had anyway is left out, so the optimiser still sees the path.

use ir_builder::Builder;
use ir_core::intrinsics::{
    Access, Align, ArrayLength, AtomicOp, DerefAtomic, ImageAtomic, Load, Ordering, Scope, Store,
};
use ir_core::{AluOp, Length, Mode, Name, Op, Scalar, Shader, Type, Value};
use spirv::{MemoryAccess, Op as Spv};

use super::opcode_of;
use super::operation::{Operation, checked_alu, ordering, scope};
use super::types::TypeMap;
use crate::tables;

/// The most casts that are looked through, which keeps the pass linear.
const MAX_CASTS: usize = 32;

pub(super) fn lower(
    b: &mut Builder<'_>,
    operation: &Operation,
    types: &mut TypeMap,
) -> Option<Value> {
    let ty = operation.ty;
    match (operation.opcode?, &operation.srcs[..]) {
        (Spv::AccessChain | Spv::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            chain(b, ty, base, indices)
        }
        (Spv::PtrAccessChain | Spv::InBoundsPtrAccessChain, &[base, count, ref indices @ ..]) => {
            offset_chain(b, ty, base, b.pointee(base)?, count, indices)
        }
        (
            Spv::UntypedAccessChainKHR | Spv::UntypedInBoundsAccessChainKHR,
            &[named, base, ref indices @ ..],
        ) => {
            let pointee = named_type(b, types, named)?;
            let base = view(b, base, pointee)?;
            chain(b, ty, base, indices)
        }
        (
            Spv::UntypedPtrAccessChainKHR | Spv::UntypedInBoundsPtrAccessChainKHR,
            &[named, base, count, ref indices @ ..],
        ) => {
            let pointee = named_type(b, types, named)?;
            offset_chain(b, ty, base, pointee, count, indices)
        }
        (Spv::UntypedArrayLengthKHR, &[named, pointer]) => {
            let pointee = named_type(b, types, named)?;
            let block = view(b, pointer, pointee)?;
            Some(b.emit(ty, ArrayLength { block }))
        }
        (Spv::UntypedVariableKHR, &[named, ref initializer @ ..]) => {
            let contents = named_type(b, types, named)?;
            let local = b.local(Name::NONE, contents);
            if let Some(&value) = initializer.first() {
                b.store(local, value);
            }
            Some(b.push(Op::Cast, ty, &[local]).value())
        }
        (Spv::Bitcast | Spv::ConvertUToPtr | Spv::ConvertPtrToU, &[value]) => cast(b, ty, value),
        (Spv::Load | Spv::Store | Spv::CopyMemory | Spv::CopyMemorySized, _) => {
            transfer(b, operation)
        }
        (opcode, _) => atomic(b, tables::atomic_from_spirv(opcode)?, operation),
    }
}

fn named_type(shader: &mut Shader, types: &mut TypeMap, reference: Value) -> Option<Type> {
    (shader.op(reference) == Op::TypeRef).then(|| types.map(shader, shader.ty(reference)))
}

/// The pointer that `pointer` is a cast of, if it is one.
fn uncast(shader: &Shader, pointer: Value) -> Option<Value> {
    let original = (shader.op(pointer) == Op::Cast).then(|| shader.src(pointer, 0))?;
    shader.mode(original).map(|_| original)
}

/// `pointer`, as a pointer to a `pointee`.
fn view(b: &mut Builder<'_>, pointer: Value, pointee: Type) -> Option<Value> {
    let casts = std::iter::successors(Some(pointer), |&pointer| uncast(b, pointer));
    let original = casts.take(MAX_CASTS).last()?;
    if b.pointee(original)? == pointee {
        return Some(original);
    }
    let mode = b.mode(original)?;
    let ty = b.pointer_type(mode, pointee);
    Some(b.push(Op::Cast, ty, &[original]).value())
}

/// What the declarations on the way to `pointer` say about accesses to it, through casts too.
fn declared_access(shader: &Shader, pointer: Value) -> Access {
    let paths = std::iter::successors(Some(pointer), |&path| {
        uncast(shader, shader.deref_root(path))
    });
    let mut access = Access::NONE;
    for path in paths.take(MAX_CASTS) {
        access |= shader.declared_access(path);
    }
    access
}

/// The deref that `indices` lead to, as a pointer of type `ty`. There is none into a cooperative matrix.
fn chain(b: &mut Builder<'_>, ty: Type, base: Value, indices: &[Value]) -> Option<Value> {
    b.as_pointer(ty)?;
    let mut pointee = b.pointee(base)?;
    for &index in indices {
        pointee = match b.as_struct(pointee) {
            Some(_) => b.part_type(pointee, b.const_u32(index)?)?,
            None => b.element_type(pointee)?,
        };
    }

    let mut pointer = base;
    for &index in indices {
        pointer = match b.as_struct(b.pointee(pointer)?) {
            Some(_) => b.part(pointer, b.const_u32(index)?),
            None => b.element(pointer, index),
        };
    }
    if b.ty(pointer) != ty {
        pointer = b.push(Op::Cast, ty, &[pointer]).value();
    }
    Some(pointer)
}

/// [`chain`], from the `pointee` that lies `count` strides past `base`.
fn offset_chain(
    b: &mut Builder<'_>,
    ty: Type,
    base: Value,
    pointee: Type,
    count: Value,
    indices: &[Value],
) -> Option<Value> {
    let pointer = b.as_pointer(b.ty(base))?;
    let strided = b.strided_pointer_type(pointer.mode, pointee, pointer.stride);
    let first = b.push(Op::Cast, strided, &[base]).value();
    let moved = b.push(Op::Offset, strided, &[first, count]).value();
    chain(b, ty, moved, indices)
}

fn cast(b: &mut Builder<'_>, ty: Type, mut value: Value) -> Option<Value> {
    match (b.mode(value), b.as_pointer(ty)) {
        (Some(Mode::Global), None) => {
            let address = b.push(Op::Address, Type::U64, &[value]).value();
            let conversion = if ty.is_scalar() {
                AluOp::U2U
            } else {
                AluOp::Bitcast
            };
            checked_alu(b, conversion, ty, &[address])
        }
        (mode, Some(_)) => {
            if mode.is_none() && b.ty(value).is_scalar() {
                value = checked_alu(b, AluOp::U2U, Type::U64, &[value])?;
            }
            Some(b.push(Op::Cast, ty, &[value]).value())
        }
        _ => None,
    }
}

/// One set of memory operands.
#[derive(Clone, Copy, Default)]
struct MemoryOperands {
    access: Access,
    align: Align,
    available: Scope,
    visible: Scope,
}

impl MemoryOperands {
    /// Takes a set off the front of an instruction's literals and of its remaining sources.
    fn take(shader: &Shader, words: &mut &[u32], scopes: &mut &[Value]) -> Option<Self> {
        let mut found = Self::default();
        let Some(&mask) = words.split_off_first() else {
            return Some(found);
        };
        let mask = MemoryAccess::from_bits_retain(mask);
        if mask.contains(MemoryAccess::ALIGNED) {
            found.align = Align::bytes(*words.split_off_first()?);
        }
        if mask.contains(MemoryAccess::MAKE_POINTER_AVAILABLE) {
            found.available = scope(shader, *scopes.split_off_first()?)?;
        }
        if mask.contains(MemoryAccess::MAKE_POINTER_VISIBLE) {
            found.visible = scope(shader, *scopes.split_off_first()?)?;
        }
        found.access = tables::access_from_spirv(mask);
        Some(found)
    }

    fn load(self, b: &mut Builder<'_>, pointer: Value, ty: Type) -> Option<Value> {
        let pointer = view(b, pointer, ty)?;
        let visible = Access::MAKE_VISIBLE.when(self.visible != Scope::None);
        let load = Load {
            pointer,
            access: self.access | visible | declared_access(b, pointer),
            align: self.align,
            scope: self.visible,
        };
        Some(b.emit(ty, load))
    }

    fn store(self, b: &mut Builder<'_>, pointer: Value, value: Value) -> Option<Value> {
        let pointer = view(b, pointer, b.ty(value))?;
        let available = Access::MAKE_AVAILABLE.when(self.available != Scope::None);
        let store = Store {
            access: self.access | available | declared_access(b, pointer),
            align: self.align,
            scope: self.available,
            ..Store::plain(pointer, value)
        };
        Some(b.effect(store).value())
    }
}

/// A load, a store or a copy.
fn transfer(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let opcode = operation.opcode?;
    let own_count = match opcode {
        Spv::Load => 1,
        Spv::CopyMemorySized => 3,
        _ => 2,
    };
    let (own, mut scopes) = operation.srcs.split_at_checked(own_count)?;
    let mut words = &operation.words[..];
    let first = MemoryOperands::take(b, &mut words, &mut scopes)?;
    // A copy may have a second set, for its source.
    let reading = match words {
        [] => first,
        _ => MemoryOperands::take(b, &mut words, &mut scopes)?,
    };
    match (opcode, own) {
        (Spv::Load, &[pointer]) => first.load(b, pointer, operation.ty),
        (Spv::Store, &[pointer, value]) => first.store(b, pointer, value),
        (Spv::CopyMemory, &[target, source]) => {
            let is_target_typed = b.as_pointer(operation.original_src_types[0]).is_some();
            let ty = b.pointee(if is_target_typed { target } else { source })?;
            let value = reading.load(b, source, ty)?;
            first.store(b, target, value)
        }
        (_, &[target, source, size]) => copy_bytes(b, (target, first), (source, reading), size),
        _ => None,
    }
}

fn copy_bytes(
    b: &mut Builder<'_>,
    (target, mut writing): (Value, MemoryOperands),
    (source, mut reading): (Value, MemoryOperands),
    size: Value,
) -> Option<Value> {
    let byte = Type::of(Scalar::U8);
    let bytes = b.array_type(byte, Length::Runtime, Some(1));
    let target = view(b, target, bytes)?;
    let source = view(b, source, bytes)?;
    let count = checked_alu(b, AluOp::U2U, Type::U32, &[size])?;
    // An alignment is that of the first byte alone.
    writing.align = Align::NATURAL;
    reading.align = Align::NATURAL;
    let mut store = None;
    b.for_each(count, |b, index| {
        let from = b.element(source, index);
        let to = b.element(target, index);
        store = reading
            .load(b, from, byte)
            .and_then(|value| writing.store(b, to, value));
    });
    store
}

/// An atomic on an untyped pointer, or one whose scope or semantics waited for specialisation.
fn atomic(b: &mut Builder<'_>, op: AtomicOp, operation: &Operation) -> Option<Value> {
    let &[pointer, scope_id, order, ref rest @ ..] = &operation.srcs[..] else {
        return None;
    };
    let mut rest = rest;
    let scope = scope(b, scope_id)?;
    let order = ordering(b, order)?;
    let unequal_order = match op {
        AtomicOp::CompareSwap => ordering(b, *rest.split_off_first()?)?,
        _ => Ordering::NONE,
    };
    let data = rest.first().copied();
    let compare = rest.get(1).copied();

    if opcode_of(b, pointer) == Some(Spv::ImageTexelPointer) {
        let mut texel = b.srcs(pointer);
        let atomic = ImageAtomic {
            image: texel.next()?,
            coord: texel.next()?,
            sample: texel.next()?,
            data,
            compare,
            op,
            scope,
            order,
            unequal_order,
        };
        b.use_flags(b.flags(pointer) | b.flags(operation.inst));
        return Some(b.emit(operation.ty, atomic));
    }
    let pointer = view(b, pointer, data.map_or(operation.ty, |data| b.ty(data)))?;
    let atomic = DerefAtomic {
        pointer,
        data,
        compare,
        op,
        scope,
        order,
        unequal_order,
    };
    Some(b.emit(operation.ty, atomic))
}
