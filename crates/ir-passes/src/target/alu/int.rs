//! Integer and `bool` operations in terms of simpler ones, at any width.
//!
//! Each GPU lacks a few: NVIDIA and Intel `isign`, AMD `ineg`, Adreno the high half of a product.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{LegalBuilder, operands};

impl LegalBuilder<'_, '_> {
    pub(super) fn int_identity(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            INeg => {
                let zero = self.constant_like(a, 0.0);
                self.op(ISub, &[zero, a])
            }
            INot => self.op_int(IXor, a, -1),
            IAbs => {
                let negated = self.op(INeg, &[a]);
                self.op(SMax, &[a, negated])
            }
            ISign => {
                let raised = self.op_int(SMax, a, -1);
                self.op_int(SMin, raised, 1)
            }
            UMin | UMax | SMin | SMax => {
                let comparison = if matches!(op, UMin | UMax) { ULt } else { SLt };
                let is_less = self.op(comparison, &[a, b]);
                if matches!(op, UMin | SMin) {
                    self.select(is_less, a, b)
                } else {
                    self.select(is_less, b, a)
                }
            }
            UClamp => {
                let raised = self.op(UMax, &[a, b]);
                self.op(UMin, &[raised, c])
            }
            SClamp => {
                let raised = self.op(SMax, &[a, b]);
                self.op(SMin, &[raised, c])
            }
            UGt => self.op(ULt, &[b, a]),
            SGt => self.op(SLt, &[b, a]),
            ULe => self.op(UGe, &[b, a]),
            SLe => self.op(SGe, &[b, a]),
            UGe | SGe => {
                let opposite = if op == UGe { ULt } else { SLt };
                let is_less = self.op(opposite, &[a, b]);
                self.op(Not, &[is_less])
            }
            UMulHigh => self.multiply_high(a, b),
            SMulHigh => self.multiply_high_signed(a, b),
            BEq => {
                let not_b = self.op(Not, &[b]);
                self.select(a, b, not_b)
            }
            BNe => {
                let not_b = self.op(Not, &[b]);
                self.select(a, not_b, b)
            }
            Select if ty == Type::BOOL => {
                let not_a = self.op(Not, &[a]);
                let if_true = self.op(And, &[a, b]);
                let if_false = self.op(And, &[not_a, c]);
                self.op(Or, &[if_true, if_false])
            }
            _ => return None,
        })
    }

    /// Long multiplication, with two digits of half the width, so that no partial product overflows.
    fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        let digit_bits = i64::from(self.ty(a).bits() / 2);
        let [a_low, a_high] = self.digits(a, digit_bits);
        let [b_low, b_high] = self.digits(b, digit_bits);
        let lowest = self.op(IMul, &[a_low, b_low]);
        let carry = self.op_int(UShr, lowest, digit_bits);
        let first_cross = self.multiply_add(a_high, b_low, carry);
        let [cross_low, cross_high] = self.digits(first_cross, digit_bits);
        let second_cross = self.multiply_add(a_low, b_high, cross_low);
        let highest = self.multiply_add(a_high, b_high, cross_high);
        let carry = self.op_int(UShr, second_cross, digit_bits);
        self.op(IAdd, &[highest, carry])
    }

    /// The low and the high half of `number`.
    fn digits(&mut self, number: Value, digit_bits: i64) -> [Value; 2] {
        let low = self.op_int(IAnd, number, (1 << digit_bits) - 1);
        let high = self.op_int(UShr, number, digit_bits);
        [low, high]
    }

    fn multiply_add(&mut self, a: Value, b: Value, addend: Value) -> Value {
        let product = self.op(IMul, &[a, b]);
        self.op(IAdd, &[product, addend])
    }

    /// Read as unsigned, a negative factor is too large by 2 to the power of the width. That adds
    /// the other factor to the high half of the product, so this takes it off again.
    fn multiply_high_signed(&mut self, a: Value, b: Value) -> Value {
        let sign_position = i64::from(self.ty(a).bits()) - 1;
        let mut high = self.op(UMulHigh, &[a, b]);
        for (factor, other) in [(a, b), (b, a)] {
            let ones_if_negative = self.op_int(SShr, factor, sign_position);
            let excess = self.op(IAnd, &[ones_if_negative, other]);
            high = self.op(ISub, &[high, excess]);
        }
        high
    }
}
