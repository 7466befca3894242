//! Integer division and remainders.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{Alu, operands};

/// Just under 2³², so that a reciprocal that is one place too large still gives a low estimate.
const SCALE: f64 = 4_294_966_784.0;

impl Alu<'_, '_> {
    pub(super) fn divide(&mut self, op: AluOp, srcs: &[Value]) -> Option<Value> {
        let [a, b, _] = operands(srcs);
        Some(match op {
            UDiv => match (self.b.const_bits(b), self.ty(a).bits()) {
                (Some(power), _) if power.is_power_of_two() => {
                    self.int(UShr, a, power.ilog2().into())
                }
                (Some(divisor @ 1..), _) => self.divide_by_constant(a, divisor),
                (_, 32) => self.divide_by_reciprocal(a, b),
                _ => self.long_division(a, b),
            },
            UMod | SRem => {
                let quotient = self.op(if op == UMod { UDiv } else { SDiv }, &[a, b]);
                let taken = self.op(IMul, &[quotient, b]);
                self.op(ISub, &[a, taken])
            }
            SDiv => {
                let sizes = [self.op(IAbs, &[a]), self.op(IAbs, &[b])];
                let quotient = self.op(UDiv, &sizes);
                let (opposite, negated) = (self.signs_differ(a, b), self.op(INeg, &[quotient]));
                self.select(opposite, negated, quotient)
            }
            SMod => {
                let rest = self.op(SRem, &[a, b]);
                let tests = [self.signs_differ(rest, b), self.int(INe, rest, 0)];
                let (wrong_sign, moved) = (self.op(And, &tests), self.op(IAdd, &[rest, b]));
                self.select(wrong_sign, moved, rest)
            }
            _ => return None,
        })
    }

    fn signs_differ(&mut self, a: Value, b: Value) -> Value {
        let differing = self.op(IXor, &[a, b]);
        self.int(SLt, differing, 0)
    }

    /// Granlund and Montgomery's multiplier, which has one bit more than the operands.
    fn divide_by_constant(&mut self, a: Value, divisor: u64) -> Value {
        let (log, divisor) = (divisor.ilog2() + 1, u128::from(divisor));
        let multiplier = (((1 << log) - divisor) << self.ty(a).bits()) / divisor + 1;
        let high = self.int(UMulHigh, a, multiplier as i64);
        let rest = self.op(ISub, &[a, high]);
        let half = self.int(UShr, rest, 1);
        let sum = self.op(IAdd, &[high, half]);
        self.int(UShr, sum, i64::from(log) - 1)
    }

    /// A float reciprocal and one of Newton's steps give a quotient that is at most 2 short.
    fn divide_by_reciprocal(&mut self, a: Value, b: Value) -> Value {
        let guess = self.exactly(|m| {
            let divisor = m.to(U2F, Type::F32, &[b]);
            let reciprocal = m.op(FRcp, &[divisor]);
            let scaled = m.float(FMul, reciprocal, SCALE);
            m.to(F2U, Type::U32, &[scaled])
        });
        let negated = self.op(INeg, &[b]);
        let error = self.op(IMul, &[guess, negated]);
        let correction = self.op(UMulHigh, &[guess, error]);
        let inverse = self.op(IAdd, &[guess, correction]);
        let mut quotient = self.op(UMulHigh, &[a, inverse]);
        for _ in 0..2 {
            let taken = self.op(IMul, &[quotient, b]);
            let rest = self.op(ISub, &[a, taken]);
            let (enough, more) = (self.op(ULt, &[rest, b]), self.int(IAdd, quotient, 1));
            quotient = self.select(enough, quotient, more);
        }
        quotient
    }

    /// A loop that finds one bit a turn. The quotient moves in as the dividend moves out.
    fn long_division(&mut self, a: Value, divisor: Value) -> Value {
        let (set, zero, [low, high]) = (self.set, self.b.imm_u32(0), self.split(a));
        let first = [zero, low, high, zero, zero];
        let words = self.b.repeat(&first, &[Type::U32; 2], |b, now, labels| {
            let mut m = Alu { b, set };
            let done = m.int(IEq, now[0], 64);
            m.b.jump_if(done, labels.exit, &now[1..3]);
            let (bits, rest) = (m.join([now[1], now[2]]), m.join([now[3], now[4]]));
            let parts = [m.int(IShl, rest, 1), m.int(UShr, bits, 63)];
            let (rest, bits) = (m.op(IOr, &parts), m.int(IShl, bits, 1));
            let short = m.op(ULt, &[rest, divisor]);
            let (reduced, marked) = (m.op(ISub, &[rest, divisor]), m.int(IOr, bits, 1));
            let next = [
                m.select(short, bits, marked),
                m.select(short, rest, reduced),
            ];
            let [[low, high], [rest_low, rest_high]] = next.map(|value| m.split(value));
            [m.int(IAdd, now[0], 1), low, high, rest_low, rest_high].into()
        });
        self.join([words[0], words[1]])
    }
}
