//! Loads, stores, copies and atomics at an [`Address`], a scalar or vector at a time.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::*;
use ir_core::{Flags, Length, Mode, Op, PointerType, Scalar, Type, TypeKind, Value, Values};

use super::address::{Address, Base};
use super::copies::is_large;
use super::layout::{Layouts, component_bytes, unknown_size};

/// The most parts that one instruction may be split into.
const MAX_PARTS: u32 = 1 << 18;

/// A longer array is copied or zeroed by a loop.
const MAX_UNROLLED: u32 = 16;

/// What one instruction of the source moves.
pub(super) struct Transfer<'t, 's> {
    b: &'t mut Builder<'s>,
    layouts: &'t mut Layouts,
    parts: u32,
}

impl<'t, 's> Transfer<'t, 's> {
    pub(super) fn new(b: &'t mut Builder<'s>, layouts: &'t mut Layouts) -> Self {
        Self {
            b,
            layouts,
            parts: 0,
        }
    }

    fn part(&mut self, at: Address, index: u32) -> Result<Address, PassError> {
        self.parts += 1;
        PassError::check_limit("or more parts in one memory access", self.parts, MAX_PARTS)?;
        at.part(self.b, self.layouts, index)
    }

    fn part_count(&self, ty: Type) -> Result<u32, PassError> {
        self.b
            .part_count(ty)
            .ok_or_else(|| match self.b.as_array(ty) {
                Some(_) => unknown_size(),
                None => PassError::unsupported(
                    format!("a `{}` that is kept in memory", self.b.type_name(ty)),
                    "keep it in a plain variable that can be optimised away",
                ),
            })
    }

    fn holds_address(&self, at: Address) -> bool {
        self.b
            .as_pointer(at.ty)
            .is_some_and(|pointer| pointer.mode == Mode::Global)
    }

    pub(super) fn load(&mut self, at: Address, access: Access) -> Result<Value, PassError> {
        let ty = at.ty;
        if self.holds_address(at) {
            let address = load_vector(self.b, at, Type::U64, access)?;
            return Ok(self.b.push(Op::Cast, ty, &[address]).value());
        }
        if ty.is_scalar_or_vector() && at.is_contiguous() {
            let stored = if ty.is_bool() {
                ty.with_scalar(Scalar::U32)
            } else {
                ty
            };
            let value = load_vector(self.b, at, stored, access)?;
            return Ok(if ty.is_bool() {
                self.b.convert(value, Scalar::Bool)
            } else {
                value
            });
        }
        let mut parts = Values::new();
        if at.is_row_major_matrix() {
            let rows = (0..ty.components()).map(|row| self.load(at.row(row), access));
            let rows = rows.collect::<Result<Values, _>>()?;
            for column in 0..ty.columns() {
                parts.extend(rows.iter().map(|&row| self.b.extract(row, column)));
            }
            return Ok(self.b.assemble(ty, &parts));
        }
        for index in 0..self.part_count(ty)? {
            let part = self.part(at, index)?;
            parts.push(self.load(part, access)?);
        }
        Ok(self.b.construct(ty, &parts))
    }

    pub(super) fn store(
        &mut self,
        at: Address,
        value: Value,
        mask: WriteMask,
        access: Access,
    ) -> Result<(), PassError> {
        if self.holds_address(at) {
            let address = address_of(self.b, value);
            return store_vector(self.b, at, address, mask, access);
        }
        if at.ty.is_scalar_or_vector() && at.is_contiguous() {
            let value = if at.ty.is_bool() {
                self.b.convert(value, Scalar::U32)
            } else {
                value
            };
            return store_vector(self.b, at, value, mask, access);
        }
        let count = self.part_count(at.ty)?;
        if self.b.op(value) == Op::Null && self.is_long_array(at.ty) {
            let element = self.b.element_type(at.ty).expect("an array");
            let zero = self.b.zero(element);
            return self.repeat(count, |this, index| {
                let element = at.element(this.b, this.layouts, index)?;
                this.store(element, zero, mask, access)
            });
        }
        for index in (0..count).filter(|&index| !at.ty.is_vector() || mask.contains(index)) {
            let (part, value) = (self.part(at, index)?, self.b.extract(value, index));
            self.store(part, value, WriteMask::ALL, access)?;
        }
        Ok(())
    }

    /// Copies between two places that do not overlap in part.
    pub(super) fn copy(
        &mut self,
        to: Address,
        from: Address,
        it: CopyDeref,
    ) -> Result<(), PassError> {
        if to.ty.is_numeric() || self.holds_address(to) {
            let value = self.load(from, it.source_access)?;
            return self.store(to, value, WriteMask::ALL, it.access);
        }
        if let Some(words) = self.as_words(to, from) {
            return self.copy(to.holding(words), from.holding(words), it);
        }
        let count = self.part_count(to.ty)?;
        if self.is_long_array(to.ty) {
            return self.repeat(count, |this, index| {
                let to = to.element(this.b, this.layouts, index)?;
                let from = from.element(this.b, this.layouts, index)?;
                this.copy(to, from, it)
            });
        }
        (0..count).try_for_each(|index| {
            let (to, from) = (self.part(to, index)?, self.part(from, index)?);
            self.copy(to, from, it)
        })
    }

    /// An array of words with the bytes of a large struct, if copying its padding does no harm.
    fn as_words(&mut self, to: Address, from: Address) -> Option<Type> {
        let is_own = |at: Address| matches!(at.mode, Mode::Function | Mode::Private);
        let is_struct = self.b.as_struct(to.ty).is_some();
        if !(is_own(to) && is_own(from) && to.ty == from.ty && is_struct && is_large(self.b, to.ty))
        {
            return None;
        }
        let (word, count) = self
            .layouts
            .extent(self.b, to.ty, Default::default())
            .in_words()?;
        Some(self.b.array_type(word, Length::Fixed(count), None))
    }

    fn is_long_array(&self, ty: Type) -> bool {
        self.b.as_array(ty).is_some() && self.b.part_count(ty) > Some(MAX_UNROLLED)
    }

    fn repeat(
        &mut self,
        count: u32,
        body: impl FnOnce(&mut Transfer<'_, '_>, Value) -> Result<(), PassError>,
    ) -> Result<(), PassError> {
        let (count, mut outcome) = (self.b.imm_u32(count), Ok(()));
        self.b.for_each(count, |b, index| {
            let mut inner = Transfer {
                b,
                layouts: self.layouts,
                parts: self.parts,
            };
            outcome = body(&mut inner, index);
            self.parts = inner.parts;
        });
        outcome
    }
}

/// The 64 bits of a pointer to global memory that is held as a value.
pub(super) fn address_of(b: &mut Builder<'_>, mut pointer: Value) -> Value {
    if let Op::Extract(_) = b.op(pointer) {
        let (op, ty, whole) = (b.op(pointer), b.ty(pointer), b.src(pointer, 0));
        pointer = ir_builder::fold(b, op, ty, &[whole]).unwrap_or(pointer);
    }
    match b.op(pointer) {
        Op::Cast if b.ty(b.src(pointer, 0)).is_int() => b.bitcast(b.src(pointer, 0), Type::U64),
        Op::Null => b.zero(Type::U64),
        Op::Undef => b.undef(Type::U64),
        _ => b.push(Op::Address, Type::U64, &[pointer]).value(),
    }
}

/// `at` as a pointer again, if it is in a storage buffer or in shared memory.
pub(super) fn explicit_pointer(
    b: &mut Builder<'_>,
    at: Address,
    pointer: PointerType,
) -> Option<Value> {
    let (ty, offset, align) = (
        b.intern_type(TypeKind::Pointer(pointer)),
        at.offset(b),
        at.alignment(),
    );
    let value = match (at.mode, at.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => b.emit(
            ty,
            SsboPointer {
                buffer,
                offset,
                align,
            },
        ),
        (Mode::Shared, _) => b.emit(ty, SharedPointer { offset, align }),
        _ => return None,
    };
    Some(flagged(b, value, at.flags))
}

fn refuse(what: &str, at: Address) -> PassError {
    PassError::unsupported(format!("{what} {} memory", at.mode), "use a storage buffer")
}

/// The offset and alignment of an access of type `ty`.
fn locate(b: &mut Builder<'_>, at: Address, ty: Type) -> (Value, Align) {
    (
        at.offset(b),
        at.alignment().max(Align::bytes(component_bytes(ty))),
    )
}

/// Explicit accesses name no scope, so the widest has to do.
fn unscoped(access: Access) -> Access {
    access | Access::COHERENT.when(access.intersects(Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE))
}

fn flagged(b: &mut Builder<'_>, value: Value, flags: Flags) -> Value {
    b.set_flags(value, flags);
    value
}

fn load_vector(
    b: &mut Builder<'_>,
    at: Address,
    ty: Type,
    access: Access,
) -> Result<Value, PassError> {
    let ((offset, align), access) = (locate(b, at, ty), unscoped(access));
    let value = match (at.mode, at.base) {
        (Mode::Ubo, Base::Buffer(buffer)) => b.emit(
            ty,
            LoadUbo {
                buffer,
                offset,
                align,
                access,
            },
        ),
        (_, Base::Buffer(buffer)) => b.emit(
            ty,
            LoadSsbo {
                buffer,
                offset,
                align,
                access,
            },
        ),
        (_, Base::Uniform { base, range }) => b.emit(
            ty,
            LoadUniform {
                offset,
                base,
                range,
            },
        ),
        (_, Base::Counters(binding)) => {
            let (data, compare, op) = (None, None, AtomicOp::Load);
            b.emit(
                ty,
                CounterAtomic {
                    offset,
                    data,
                    compare,
                    op,
                    binding,
                },
            )
        }
        (Mode::PushConstant, _) => b.emit(ty, LoadPushConstant { offset, align }),
        (Mode::Shared, _) => b.emit(
            ty,
            LoadShared {
                offset,
                align,
                access,
            },
        ),
        (Mode::TaskPayload, _) => b.emit(
            ty,
            LoadTaskPayload {
                offset,
                align,
                access,
            },
        ),
        (Mode::Global, _) => b.emit(
            ty,
            LoadGlobal {
                address: offset,
                align,
                access,
            },
        ),
        (Mode::Function | Mode::Private, _) => b.emit(
            ty,
            LoadScratch {
                offset,
                align,
                access,
            },
        ),
        _ => return Err(super::not_inlined()),
    };
    Ok(flagged(b, value, at.flags))
}

fn store_vector(
    b: &mut Builder<'_>,
    at: Address,
    value: Value,
    mask: WriteMask,
    access: Access,
) -> Result<(), PassError> {
    let ((offset, align), access) = (locate(b, at, b.ty(value)), unscoped(access));
    let store = match (at.mode, at.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => b.effect(StoreSsbo {
            value,
            buffer,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::Shared, _) => b.effect(StoreShared {
            value,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::TaskPayload, _) => b.effect(StoreTaskPayload {
            value,
            offset,
            align,
            access,
            mask,
        }),
        (Mode::Global, _) => b.effect(StoreGlobal {
            value,
            address: offset,
            align,
            access,
            mask,
        }),
        (Mode::Function | Mode::Private, _) => b.effect(StoreScratch {
            value,
            offset,
            align,
            access,
            mask,
        }),
        _ => return Err(refuse("a store to", at)),
    };
    b.set_flags(store, at.flags);
    Ok(())
}

/// The atomic `it`, at an address. Its result has type `ty`.
pub(super) fn atomic(
    b: &mut Builder<'_>,
    at: Address,
    ty: Type,
    it: DerefAtomic,
) -> Result<Value, PassError> {
    let DerefAtomic {
        data,
        compare,
        op,
        scope,
        order,
        ..
    } = it;
    let offset = at.offset(b);
    let value = match (at.mode, at.base) {
        (Mode::Ssbo, Base::Buffer(buffer)) => b.emit(
            ty,
            SsboAtomic {
                buffer,
                offset,
                data,
                compare,
                op,
                scope,
                order,
            },
        ),
        (_, Base::Counters(binding)) => b.emit(
            ty,
            CounterAtomic {
                offset,
                data,
                compare,
                op,
                binding,
            },
        ),
        (Mode::Shared, _) => b.emit(
            ty,
            SharedAtomic {
                offset,
                data,
                compare,
                op,
                scope,
                order,
            },
        ),
        (Mode::TaskPayload, _) => b.emit(
            ty,
            TaskPayloadAtomic {
                offset,
                data,
                compare,
                op,
                scope,
                order,
            },
        ),
        (Mode::Global, _) => b.emit(
            ty,
            GlobalAtomic {
                address: offset,
                data,
                compare,
                op,
                scope,
                order,
            },
        ),
        _ => return Err(refuse("an atomic on", at)),
    };
    Ok(flagged(b, value, at.flags))
}

/// The number of elements in the run-time array that ends a block.
pub(super) fn array_length(
    b: &mut Builder<'_>,
    layouts: &mut Layouts,
    block: Address,
) -> Result<Value, PassError> {
    let Base::Buffer(buffer) = block.base else {
        return Err(refuse("an array's length in", block));
    };
    let last = b.part_count(block.ty).expect("a block") - 1;
    let array = block.part(b, layouts, last)?;
    let stride = layouts.array_stride(b, array.ty, Default::default())?;
    let (start, size) = (array.offset(b), b.emit(Type::U32, GetBufferSize { buffer }));
    // The bound range may end before the array starts.
    let size = flagged(b, size, block.flags);
    let end = b.umax(size, start);
    let bytes = b.isub(end, start);
    Ok(b.udiv_imm(bytes, stride.max(1)))
}
