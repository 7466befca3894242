//! Building and taking apart vectors, matrices, arrays and structs.

use ir_core::{Lanes, Op, Type, Value, Values};

use crate::Builder;

impl Builder<'_> {
    /// A composite of type `ty`.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.compute(Op::Construct, ty, parts)
    }

    /// A vector of these scalars and vectors, end to end. One part is returned as it is.
    pub fn vector(&mut self, parts: &[Value]) -> Value {
        if let &[only] = parts {
            return only;
        }
        let count = parts.iter().map(|&part| self.ty(part).components()).sum();
        self.construct(self.ty(parts[0]).with_components(count), parts)
    }

    /// A vector of `count` copies of a scalar.
    pub fn splat(&mut self, scalar: Value, count: u32) -> Value {
        let copies = [scalar; Type::MAX_COMPONENTS as usize];
        self.vector(&copies[..count as usize])
    }

    /// Part `index` of a composite. A scalar is its own part 0.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        match self.part_type(self.ty(composite), index) {
            Some(ty) => self.compute(Op::Extract(index), ty, &[composite]),
            None if index == 0 && self.ty(composite).is_scalar() => composite,
            None => panic!(
                "`{}` has no part {index}",
                self.type_name(self.ty(composite))
            ),
        }
    }

    /// A composite with part `index` replaced.
    pub fn with_part(&mut self, composite: Value, index: u32, part: Value) -> Value {
        self.compute(Op::Insert(index), self.ty(composite), &[composite, part])
    }

    /// These components of a scalar or vector.
    pub fn swizzle(&mut self, value: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        let picks: arrayvec::ArrayVec<u32, 4> = picks.into_iter().collect();
        let ty = self.ty(value).with_components(picks.len() as u32);
        match picks[..] {
            [only] => self.extract(value, only),
            _ if self.ty(value).is_scalar() => self.splat(value, ty.components()),
            _ => {
                let lanes = Lanes::new(picks.into_iter().map(Some));
                self.compute(Op::Shuffle(lanes), ty, &[value, value])
            }
        }
    }

    /// Every scalar of a numeric value; for a matrix, a column at a time.
    pub fn components(&mut self, value: Value) -> Values {
        let ty = self.ty(value);
        let mut scalars = Values::new();
        for index in 0..ty.columns() {
            let column = if ty.is_matrix() {
                self.extract(value, index)
            } else {
                value
            };
            scalars.extend((0..ty.components()).map(|row| self.extract(column, row)));
        }
        scalars
    }

    /// Undoes [`Builder::components`].
    pub fn assemble(&mut self, ty: Type, scalars: &[Value]) -> Value {
        let columns: Values = scalars
            .chunks(ty.components() as usize)
            .map(|column| self.vector(column))
            .collect();
        if ty.is_matrix() {
            self.construct(ty, &columns)
        } else {
            columns[0]
        }
    }
}
