//! Rules for integers and `bool`s. All are exact.

use ir_core::AluOp::{self, *};
use ir_core::{Op, Value};

use super::Site;
use crate::analysis::linear::LinearForm;

impl Site<'_, '_> {
    pub(super) fn int(&mut self, op: AluOp) -> Option<Value> {
        if let Some(unchanged) = self.identity(op) {
            return Some(unchanged);
        }
        match op {
            ISub => self.cancelled_difference(),
            IMul => self.product_as_shift(),
            IShl | UShr => self.double_shift(op),
            IAnd => self.needless_mask(),
            U2U | S2S => self.double_conversion(op),
            _ => None,
        }
    }

    fn shift(&mut self, op: AluOp, value: Value, count: u32) -> Value {
        let count = self.b.imm_u32(count);
        self.b.alu_as(op, self.ty, &[value, count])
    }

    /// An operation with a constant that leaves the other source as it is. Such a constant shows late
    /// where a loop has carried one component of a vector unchanged.
    fn identity(&self, op: AluOp) -> Option<Value> {
        let neutral = match op {
            Or | IOr | IXor | IAdd | ISub | IShl | UShr | SShr => 0,
            And | IMul => 1,
            _ => return None,
        };
        let (value, constant) = self.with_constant(self.root, op)?;
        (constant == neutral).then_some(value)
    }

    /// `(a + b) - a` is `b`, whatever their signedness. HLSL's vertex id is the index less the base
    /// vertex, which some GPUs have only just added.
    fn cancelled_difference(&mut self) -> Option<Value> {
        let form = LinearForm::of(&self.b, self.root);
        match form.terms[..] {
            [(value, 1)] if form.constant == 0 => Some(value),
            [] => Some(self.b.imm_int(self.ty, form.constant)),
            _ => None,
        }
    }

    /// Most GPUs multiply integers at a fraction of the rate at which they shift.
    fn product_as_shift(&mut self) -> Option<Value> {
        let (value, factor) = self.with_constant(self.root, IMul)?;
        (factor.is_power_of_two() && self.has(IShl))
            .then(|| self.shift(IShl, value, factor.ilog2()))
    }

    fn double_shift(&mut self, op: AluOp) -> Option<Value> {
        let (shifted, second_count) = self.with_constant(self.root, op)?;
        let (value, first_count) = self.with_constant(shifted, op)?;
        let count = first_count.checked_add(second_count)?;
        (count < self.ty.bits().into()).then(|| self.shift(op, value, count as u32))
    }

    /// A mask that clears no bit which could be set.
    fn needless_mask(&mut self) -> Option<Value> {
        let (value, mask) = self.with_constant(self.root, IAnd)?;
        (self.possible_bits(value)? & !mask == 0).then_some(value)
    }

    /// The bits of `value` that can be set, if its own operation rules some out.
    fn possible_bits(&self, value: Value) -> Option<u64> {
        let all = self.b.ty(value).scalar()?.mask();
        let count_of = |op| u32::try_from(self.with_constant(value, op)?.1).ok();
        match self.b.op(value) {
            Op::Alu(IAnd) => Some(self.with_constant(value, IAnd)?.1),
            Op::Alu(UShr) => all.checked_shr(count_of(UShr)?),
            Op::Alu(IShl) => Some(all & all.checked_shl(count_of(IShl)?)?),
            Op::Alu(U2U) => Some(all & self.b.ty(self.b.src(value, 0)).scalar()?.mask()),
            _ => None,
        }
    }

    /// Narrow arithmetic is done in 32 bits, so one operation's narrowing meets the next one's widening.
    fn double_conversion(&mut self, op: AluOp) -> Option<Value> {
        let [middle] = self.sources(self.root, op)?;
        let [original] = self.sources(middle, U2U).or(self.sources(middle, S2S))?;
        if self.b.ty(original).bits() != self.ty.bits() {
            return None;
        }
        let middle_type = self.b.ty(middle).scalar()?;
        if middle_type.bits() >= self.ty.bits() {
            return Some(original);
        }
        if op != U2U || !self.has(IAnd) {
            return None;
        }
        let mask = self.b.splat_constant(self.ty, middle_type.mask());
        Some(self.b.alu_as(IAnd, self.ty, &[original, mask]))
    }
}
