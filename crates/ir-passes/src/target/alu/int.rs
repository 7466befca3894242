//! Integer and `bool` operations in terms of simpler ones.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{Alu, operands};

impl Alu<'_, '_> {
    pub(super) fn int_identity(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            INeg => {
                let zero = self.like(a, 0.0);
                self.op(ISub, &[zero, a])
            }
            INot => self.int(IXor, a, -1),
            IAbs => {
                let negated = self.op(INeg, &[a]);
                self.op(SMax, &[a, negated])
            }
            ISign => {
                let raised = self.int(SMax, a, -1);
                self.int(SMin, raised, 1)
            }
            UMin | UMax | SMin | SMax => {
                let less = self.op(if matches!(op, UMin | UMax) { ULt } else { SLt }, &[a, b]);
                let [a, b] = if matches!(op, UMin | SMin) {
                    [a, b]
                } else {
                    [b, a]
                };
                self.select(less, a, b)
            }
            UClamp | SClamp => {
                let raised = self.op(if op == UClamp { UMax } else { SMax }, &[a, b]);
                self.op(if op == UClamp { UMin } else { SMin }, &[raised, c])
            }
            UGt => self.op(ULt, &[b, a]),
            SGt => self.op(SLt, &[b, a]),
            ULe => self.op(UGe, &[b, a]),
            SLe => self.op(SGe, &[b, a]),
            UGe | SGe => {
                let less = self.op(if op == UGe { ULt } else { SLt }, &[a, b]);
                self.op(Not, &[less])
            }
            UMulHigh => self.multiply_high(a, b),
            SMulHigh => {
                // Read as unsigned, a negative factor adds the other to the high half.
                let mut high = self.op(UMulHigh, &[a, b]);
                for (factor, other) in [(a, b), (b, a)] {
                    let negative = self.int(SShr, factor, i64::from(ty.bits()) - 1);
                    let excess = self.op(IAnd, &[negative, other]);
                    high = self.op(ISub, &[high, excess]);
                }
                high
            }
            BEq | BNe => {
                let flipped = self.op(Not, &[b]);
                if op == BEq {
                    self.select(a, b, flipped)
                } else {
                    self.select(a, flipped, b)
                }
            }
            Select if ty == Type::BOOL => {
                let otherwise = self.op(Not, &[a]);
                let sides = [self.op(And, &[a, b]), self.op(And, &[otherwise, c])];
                self.op(Or, &sides)
            }
            _ => return None,
        })
    }

    /// Long multiplication, with digits of half the width.
    fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        let half = i64::from(self.ty(a).bits() / 2);
        let digits = |m: &mut Self, n| [m.int(IAnd, n, (1 << half) - 1), m.int(UShr, n, half)];
        let ([a0, a1], [b0, b1]) = (digits(self, a), digits(self, b));
        let multiply_add = |m: &mut Self, x, y, addend| {
            let product = m.op(IMul, &[x, y]);
            m.op(IAdd, &[product, addend])
        };
        let lowest = self.op(IMul, &[a0, b0]);
        let carry = self.int(UShr, lowest, half);
        let first = multiply_add(self, a1, b0, carry);
        let [first_low, first_high] = digits(self, first);
        let second = multiply_add(self, a0, b1, first_low);
        let (high, carry) = (
            multiply_add(self, a1, b1, first_high),
            self.int(UShr, second, half),
        );
        self.op(IAdd, &[high, carry])
    }
}
