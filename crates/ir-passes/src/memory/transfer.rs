//! Splits loads, stores and copies of composites into those of scalars and vectors, which are all
//! that one memory instruction can move.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Access, CopyDeref, WriteMask};
use ir_core::{Length, Mode, Op, Scalar, Type, Value, Values};

use super::address::{Address, packed_type};
use super::copies::is_large;
use super::layout::{Layouts, unknown_size};
use super::{emit, is_per_invocation};

/// The most parts that one instruction may be split into.
const MAX_PARTS: u32 = 1 << 18;

/// A longer array is copied or zeroed by a loop.
const MAX_UNROLLED_ELEMENTS: u32 = 16;

/// Builds what replaces one load, store or copy.
pub(super) struct Transfer<'t, 's> {
    b: &'t mut Builder<'s>,
    layouts: &'t mut Layouts,
    parts_so_far: u32,
}

impl<'t, 's> Transfer<'t, 's> {
    pub(super) fn new(b: &'t mut Builder<'s>, layouts: &'t mut Layouts) -> Self {
        Self {
            b,
            layouts,
            parts_so_far: 0,
        }
    }

    pub(super) fn load(&mut self, from: Address, access: Access) -> Result<Value, PassError> {
        let ty = from.ty;
        if self.is_global_pointer(ty) {
            let address = emit::load(self.b, from, Type::U64, access)?;
            return Ok(self.b.push(Op::Cast, ty, &[address]).value());
        }
        if from.is_one_access() {
            if !ty.is_bool() {
                return emit::load(self.b, from, ty, access);
            }
            let words = emit::load(self.b, from, ty.with_scalar(Scalar::U32), access)?;
            return Ok(self.b.convert(words, Scalar::Bool));
        }
        if from.is_row_major_matrix() {
            return self.load_by_rows(from, access);
        }
        let mut parts = Values::new();
        for index in 0..self.part_count(ty)? {
            let part = self.part(from, index)?;
            parts.push(self.load(part, access)?);
        }
        Ok(self.b.construct(ty, &parts))
    }

    /// A row of a row-major matrix is one load, where a column would be one for each component.
    fn load_by_rows(&mut self, matrix: Address, access: Access) -> Result<Value, PassError> {
        let mut rows = Values::new();
        for row in 0..matrix.ty.components() {
            rows.push(self.load(matrix.row(row), access)?);
        }
        let mut scalars = Values::new();
        for column in 0..matrix.ty.columns() {
            scalars.extend(rows.iter().map(|&row| self.b.extract(row, column)));
        }
        Ok(self.b.assemble(matrix.ty, &scalars))
    }

    pub(super) fn store(
        &mut self,
        to: Address,
        mut value: Value,
        mask: WriteMask,
        access: Access,
    ) -> Result<(), PassError> {
        if self.is_global_pointer(to.ty) {
            let address = emit::address_of(self.b, value);
            return emit::store(self.b, to, address, mask, access);
        }
        if to.is_one_access() {
            if to.ty.is_bool() {
                value = self.b.convert(value, Scalar::U32);
            }
            return emit::store(self.b, to, value, mask, access);
        }
        let count = self.part_count(to.ty)?;
        if self.b.op(value) == Op::Null && self.needs_loop(to.ty) {
            let element_type = self.b.element_type(to.ty).expect("only arrays need a loop");
            let zero = self.b.zero(element_type);
            return self.in_loop(count, |this, index| {
                let element = to.element(this.b, this.layouts, index)?;
                this.store(element, zero, mask, access)
            });
        }
        for index in 0..count {
            if to.ty.is_vector() && !mask.contains(index) {
                continue;
            }
            let part = self.part(to, index)?;
            let part_value = self.b.extract(value, index);
            self.store(part, part_value, WriteMask::ALL, access)?;
        }
        Ok(())
    }

    /// Copies between two addresses that are equal or do not overlap, with the access qualifiers of
    /// `original`.
    pub(super) fn copy(
        &mut self,
        to: Address,
        from: Address,
        original: CopyDeref,
    ) -> Result<(), PassError> {
        if let Some(pointer) = self.b.as_pointer(to.ty) {
            let packed = packed_type(pointer.mode);
            return self.copy(to.holding(packed), from.holding(packed), original);
        }
        if to.ty.is_numeric() {
            let value = self.load(from, original.source_access)?;
            return self.store(to, value, WriteMask::ALL, original.access);
        }
        if let Some(words) = self.as_word_array(to, from) {
            return self.copy(to.holding(words), from.holding(words), original);
        }
        let count = self.part_count(to.ty)?;
        if self.needs_loop(to.ty) {
            return self.in_loop(count, |this, index| {
                let to = to.element(this.b, this.layouts, index)?;
                let from = from.element(this.b, this.layouts, index)?;
                this.copy(to, from, original)
            });
        }
        for index in 0..count {
            let to = self.part(to, index)?;
            let from = self.part(from, index)?;
            self.copy(to, from, original)?;
        }
        Ok(())
    }

    /// A large struct cannot be copied by a loop, but an array of words with the same bytes can. That
    /// copies the padding too, so it is only for scratch, where nobody else keeps anything there.
    fn as_word_array(&mut self, to: Address, from: Address) -> Option<Type> {
        let is_in_scratch = is_per_invocation(to.mode) && is_per_invocation(from.mode);
        let is_same_struct = to.ty == from.ty && self.b.as_struct(to.ty).is_some();
        if !is_in_scratch || !is_same_struct || !is_large(self.b, to.ty) {
            return None;
        }
        let (element, count) = self.layouts.extent(self.b, to.ty).as_word_vectors()?;
        Some(self.b.array_type(element, Length::Fixed(count), None))
    }

    fn part(&mut self, whole: Address, index: u32) -> Result<Address, PassError> {
        self.parts_so_far += 1;
        let what = "or more parts in one memory access";
        PassError::check_limit(what, self.parts_so_far, MAX_PARTS)?;
        whole.part(self.b, self.layouts, index)
    }

    fn part_count(&self, ty: Type) -> Result<u32, PassError> {
        match self.b.part_count(ty) {
            Some(count) => Ok(count),
            None if self.b.as_array(ty).is_some() => Err(unknown_size()),
            None => Err(PassError::unsupported(
                format!("a `{}` that is kept in memory", self.b.type_name(ty)),
                "keep it in a plain variable that can be optimised away",
            )),
        }
    }

    fn is_global_pointer(&self, ty: Type) -> bool {
        let pointer = self.b.as_pointer(ty);
        pointer.is_some_and(|pointer| pointer.mode == Mode::Global)
    }

    fn needs_loop(&self, ty: Type) -> bool {
        self.b.as_array(ty).is_some() && self.b.part_count(ty) > Some(MAX_UNROLLED_ELEMENTS)
    }

    /// Builds a loop that runs `body` for each index below `count`.
    fn in_loop(
        &mut self,
        count: u32,
        body: impl FnOnce(&mut Transfer<'_, '_>, Value) -> Result<(), PassError>,
    ) -> Result<(), PassError> {
        let count = self.b.imm_u32(count);
        let mut outcome = Ok(());
        self.b.for_each(count, |b, index| {
            let mut inner = Transfer {
                b,
                layouts: self.layouts,
                parts_so_far: self.parts_so_far,
            };
            outcome = body(&mut inner, index);
            self.parts_so_far = inner.parts_so_far;
        });
        outcome
    }
}
