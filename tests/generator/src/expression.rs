//! Random values of a given type.

use ir_builder::Builder;
use ir_core::AluOp::{self, *};
use ir_core::{Lanes, Op, Scalar, Type, Value, Values};

use crate::program::Program;

/// How many of the newest values of a type an operand is chosen from.
const RECENT_VALUES: usize = 6;
/// Floats are clamped to this size, so that sums of their products are still exact.
const MAX_FLOAT: f64 = 64.0;

impl Program {
    /// Mostly a value that exists, so that expressions share their parts.
    pub(crate) fn value(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let newest_first = self.values.iter().rev().copied();
        let fitting = newest_first.filter(|&value| b.ty(value) == ty);
        let known: Vec<_> = fitting.take(RECENT_VALUES).collect();
        match self.rng.choice(known) {
            Some(value) if !self.one_in(4) => value,
            _ if self.one_in(2) => self.leaf(b, ty),
            _ => self.fresh(b, ty),
        }
    }

    /// A computed `u32` below `count`.
    pub(crate) fn index(&mut self, b: &mut Builder<'_>, count: u32) -> Value {
        let any = self.value(b, Type::U32);
        b.umod_imm(any, count)
    }

    /// A value made of constants and inputs alone.
    fn leaf(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        if let Some(count) = b.part_count(ty) {
            let parts: Values = (0..count)
                .map(|index| self.leaf(b, b.part_type(ty, index).unwrap()))
                .collect();
            return b.construct(ty, &parts);
        }
        let scalar = ty.scalar().unwrap();
        let Some(&source) = self.rng.choice(&self.sources).filter(|_| self.rng.bool()) else {
            let small = self.rng.choice([0, 0, 1, 1, -1, 2, 3, 7]).unwrap();
            return if scalar.is_float() {
                b.imm_float(ty, small as f64)
            } else {
                b.imm_int(ty, small)
            };
        };
        let word = b.load(source);
        let word = if scalar.is_int() {
            word
        } else {
            b.iand_imm(word, if scalar.is_float() { 7 } else { 1 })
        };
        b.convert(word, scalar)
    }

    /// A new operation, which later code may use too.
    pub(crate) fn fresh(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let value = match self.rng.u32(0..10) {
            // An operand may be a fresh operation too. These leaves keep that recursion finite.
            0..2 => self.leaf(b, ty),
            2 if ty.is_scalar_or_vector() => {
                let condition = self.value(b, Type::BOOL);
                let if_true = self.value(b, ty);
                let if_false = self.value(b, ty);
                b.select(condition, if_true, if_false)
            }
            3..5 if let Some(part) = self.part_of_something(b, ty) => part,
            _ if !ty.is_scalar() && (!ty.is_vector() || self.rng.bool()) => self.rearranged(b, ty),
            _ if ty.is_bool() => self.condition(b),
            _ if ty.is_float() => self.float(b, ty),
            _ => self.int(b, ty),
        };
        self.values.push(value);
        value
    }

    /// A part of type `ty` of some composite in scope, if one has such a part.
    fn part_of_something(&mut self, b: &mut Builder<'_>, ty: Type) -> Option<Value> {
        let mut fitting = Vec::new();
        for &whole in &self.values {
            for index in 0..b.part_count(b.ty(whole)).unwrap_or(0) {
                if b.part_type(b.ty(whole), index) == Some(ty) {
                    fitting.push((whole, index));
                }
            }
        }
        let (whole, index) = self.rng.choice(fitting)?;
        Some(b.extract(whole, index))
    }

    /// A composite, made by an insert, a shuffle or a construct.
    fn rearranged(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let count = b.part_count(ty).unwrap();
        let index = self.rng.u32(0..count);
        match self.rng.u32(0..3) {
            0 => {
                let whole = self.value(b, ty);
                let part = self.value(b, b.part_type(ty, index).unwrap());
                b.with_part(whole, index, part)
            }
            1 if ty.is_vector() => {
                let other = if ty.is_float() {
                    ty.with_components(self.rng.u32(2..5))
                } else {
                    ty
                };
                let srcs = [self.value(b, other), self.value(b, ty)];
                let lanes = Lanes::new(
                    (0..count).map(|_| Some(self.rng.u32(0..other.components() + count))),
                );
                b.compute(Op::Shuffle(lanes), ty, &srcs)
            }
            _ => {
                let parts: Values = (0..count)
                    .map(|index| self.value(b, b.part_type(ty, index).unwrap()))
                    .collect();
                b.construct(ty, &parts)
            }
        }
    }

    /// One of `ops`, on operands of type `ty`.
    fn apply(&mut self, b: &mut Builder<'_>, ops: &[AluOp], ty: Type) -> Value {
        let op = *self.rng.choice(ops).unwrap();
        let srcs: Values = (0..op.arity()).map(|_| self.value(b, ty)).collect();
        b.alu(op, &srcs)
    }

    fn condition(&mut self, b: &mut Builder<'_>) -> Value {
        match self.rng.u32(0..4) {
            0 => self.apply(b, &[Not, And, Or, BEq, BNe], Type::BOOL),
            1 => self.apply(b, &[FEq, FLt, FGe, FNeU, FGtU], Type::F32),
            _ => self.apply(b, &[IEq, INe, ULt, ULe, UGt, UGe, SLt, SGe], Type::U32),
        }
    }

    fn int(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        match self.rng.u32(0..8) {
            0 if ty.is_scalar() => {
                let from = self.rng.choice([Type::BOOL, Type::F32, Type::I32]).unwrap();
                let value = self.value(b, from);
                let signed = b.convert(value, Scalar::I32);
                b.bitcast(signed, ty)
            }
            1 => {
                let value = self.value(b, ty);
                let amount = self.value(b, ty);
                // A shift by the width or more is undefined.
                let amount = b.iand_imm(amount, 31);
                b.alu(
                    self.rng.choice([IShl, UShr, SShr]).unwrap(),
                    &[value, amount],
                )
            }
            2 => {
                let value = self.value(b, ty);
                let divisor = self.value(b, ty);
                // So is a division by zero.
                let divisor = b.ior_imm(divisor, 1);
                b.alu(self.rng.choice([UDiv, UMod]).unwrap(), &[value, divisor])
            }
            _ => self.apply(
                b,
                &[
                    IAdd, IAdd, ISub, IMul, IAnd, IOr, IXor, INeg, INot, UMin, SMax, BitCount,
                ],
                ty,
            ),
        }
    }

    fn float(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let grown = match self.rng.u32(0..6) {
            0 if ty.is_scalar() => self.apply(b, &[Dot], Type::vector(Scalar::F32, 3)),
            0 if ty.components() == 2 => {
                let srcs = [
                    self.value(b, Type::matrix(Scalar::F32, 2, 2)),
                    self.value(b, ty),
                ];
                b.alu_as(MatTimesVec, ty, &srcs)
            }
            1 if ty.is_vector() => {
                let srcs = [self.value(b, ty), self.value(b, Type::F32)];
                b.alu(Scale, &srcs)
            }
            2 | 3 => return self.apply(b, &[FNeg, FAbs, FMin, FMax, FFloor], ty),
            _ => self.apply(b, &[FAdd, FSub, FMul], ty),
        };
        let low = b.imm_float(ty, -MAX_FLOAT);
        let high = b.imm_float(ty, MAX_FLOAT);
        b.alu(FClamp, &[grown, low, high])
    }
}
