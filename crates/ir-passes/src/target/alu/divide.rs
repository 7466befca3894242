//! Integer division and remainders.
//!
//! NVIDIA has no integer divider, and Adreno, Intel and AMD have none for 64 bits. Everything here
//! comes down to unsigned division, which is a multiplication or, for 64 bits, a loop.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{LegalBuilder, operands};

/// 2³² less two last places of a single. Scaling by less than 2³² keeps the estimate of an inverse
/// low, even if the target's reciprocal is one place too large.
const INVERSE_SCALE: f64 = 4_294_966_784.0;

/// How far short the estimate of a 32-bit quotient can be.
const MAX_QUOTIENT_ERROR: u32 = 2;

impl LegalBuilder<'_, '_> {
    pub(super) fn divide(&mut self, op: AluOp, srcs: &[Value]) -> Option<Value> {
        let [dividend, divisor, _] = operands(srcs);
        if let Some(value) = self.by_power_of_two(op, dividend, divisor) {
            return Some(value);
        }
        Some(match op {
            UDiv => self.divide_unsigned(dividend, divisor),
            UMod => self.remainder(UDiv, dividend, divisor),
            SRem => self.remainder(SDiv, dividend, divisor),
            SDiv => {
                let magnitudes = [self.op(IAbs, &[dividend]), self.op(IAbs, &[divisor])];
                let quotient = self.op(UDiv, &magnitudes);
                let is_negative = self.signs_differ(dividend, divisor);
                let negated = self.op(INeg, &[quotient]);
                self.select(is_negative, negated, quotient)
            }
            SMod => {
                // `srem` has the dividend's sign, and `smod` the divisor's.
                let remainder = self.op(SRem, &[dividend, divisor]);
                let signs_differ = self.signs_differ(remainder, divisor);
                let is_nonzero = self.op_int(INe, remainder, 0);
                let has_wrong_sign = self.op(And, &[signs_differ, is_nonzero]);
                let wrapped = self.op(IAdd, &[remainder, divisor]);
                self.select(has_wrong_sign, wrapped, remainder)
            }
            _ => return None,
        })
    }

    /// The remainders and the signed quotient by a power of two, from 2 up to the largest signed one.
    fn by_power_of_two(&mut self, op: AluOp, dividend: Value, divisor: Value) -> Option<Value> {
        let bits = i64::from(self.ty(dividend).bits());
        let power = self
            .b
            .const_bits(divisor)
            .filter(|power| power.is_power_of_two())?;
        let shift = Some(i64::from(power.ilog2())).filter(|shift| (1..bits - 1).contains(shift))?;
        match op {
            UMod | SMod => Some(self.op_int(IAnd, dividend, power as i64 - 1)),
            // A shift rounds down, so a negative number first gets the divisor less one.
            SDiv => {
                let ones_if_negative = self.op_int(SShr, dividend, bits - 1);
                let bias = self.op_int(UShr, ones_if_negative, bits - shift);
                let biased = self.op(IAdd, &[dividend, bias]);
                Some(self.op_int(SShr, biased, shift))
            }
            _ => None,
        }
    }

    fn remainder(&mut self, division: AluOp, dividend: Value, divisor: Value) -> Value {
        let quotient = self.op(division, &[dividend, divisor]);
        let multiple = self.op(IMul, &[quotient, divisor]);
        self.op(ISub, &[dividend, multiple])
    }

    fn signs_differ(&mut self, a: Value, b: Value) -> Value {
        let differing = self.op(IXor, &[a, b]);
        self.op_int(SLt, differing, 0)
    }

    fn divide_unsigned(&mut self, dividend: Value, divisor: Value) -> Value {
        match self.b.const_bits(divisor) {
            Some(power) if power.is_power_of_two() => {
                self.op_int(UShr, dividend, power.ilog2().into())
            }
            Some(constant @ 1..) => self.divide_by_constant(dividend, constant),
            _ if self.ty(dividend).bits() == 32 => self.divide_by_reciprocal(dividend, divisor),
            _ => self.long_division(dividend, divisor),
        }
    }

    /// Granlund and Montgomery's method, for a divisor that is no power of two. Their multiplier has
    /// one bit more than the operands. Adding the dividend stands for that top bit, and halving the
    /// difference first keeps the sum from overflowing.
    fn divide_by_constant(&mut self, dividend: Value, divisor: u64) -> Value {
        let log_rounded_up = divisor.ilog2() + 1;
        let divisor = u128::from(divisor);
        let width = self.ty(dividend).bits();
        let multiplier = (((1 << log_rounded_up) - divisor) << width) / divisor + 1;
        let high = self.op_int(UMulHigh, dividend, multiplier as i64);
        let difference = self.op(ISub, &[dividend, high]);
        let half = self.op_int(UShr, difference, 1);
        let sum = self.op(IAdd, &[high, half]);
        self.op_int(UShr, sum, i64::from(log_rounded_up) - 1)
    }

    /// Estimates `2³² / divisor` with a float reciprocal, improves that by one of Newton's steps,
    /// multiplies, and counts the quotient up while the remainder is too large.
    fn divide_by_reciprocal(&mut self, dividend: Value, divisor: Value) -> Value {
        let estimate = self.exactly(|this| {
            let as_float = this.op_as(U2F, Type::F32, &[divisor]);
            let reciprocal = this.op(FRcp, &[as_float]);
            let scaled = this.op_float(FMul, reciprocal, INVERSE_SCALE);
            this.op_as(F2U, Type::U32, &[scaled])
        });
        let negated = self.op(INeg, &[divisor]);
        let error = self.op(IMul, &[estimate, negated]);
        let correction = self.op(UMulHigh, &[estimate, error]);
        let inverse = self.op(IAdd, &[estimate, correction]);
        let mut quotient = self.op(UMulHigh, &[dividend, inverse]);
        for _ in 0..MAX_QUOTIENT_ERROR {
            let multiple = self.op(IMul, &[quotient, divisor]);
            let remainder = self.op(ISub, &[dividend, multiple]);
            let is_right = self.op(ULt, &[remainder, divisor]);
            let next = self.op_int(IAdd, quotient, 1);
            quotient = self.select(is_right, quotient, next);
        }
        quotient
    }

    /// 64-bit division, as a loop that finds one bit in each turn.
    ///
    /// The loop carries its 64-bit values as words, since the target may have no wider parameters.
    fn long_division(&mut self, dividend: Value, divisor: Value) -> Value {
        let set = self.set;
        let zero = self.b.imm_u32(0);
        let dividend = self.split(dividend);
        let first = [zero, dividend.low, dividend.high, zero, zero];
        let quotient = self.b.repeat(&first, &[Type::U32; 2], |b, params, labels| {
            let &[turn, bits_low, bits_high, remainder_low, remainder_high] = params else {
                unreachable!("the loop has a parameter for each first value");
            };
            let mut this = LegalBuilder { b, set };
            let is_done = this.op_int(IEq, turn, 64);
            this.b.jump_if(is_done, labels.exit, &[bits_low, bits_high]);

            // The dividend leaves `bits` at the top, as the quotient enters at the bottom.
            let bits = this.join(bits_low, bits_high);
            let remainder = this.join(remainder_low, remainder_high);
            let doubled = this.op_int(IShl, remainder, 1);
            let top_bit = this.op_int(UShr, bits, 63);
            let remainder = this.op(IOr, &[doubled, top_bit]);
            let bits = this.op_int(IShl, bits, 1);

            let is_too_small = this.op(ULt, &[remainder, divisor]);
            let reduced = this.op(ISub, &[remainder, divisor]);
            let bits_with_one = this.op_int(IOr, bits, 1);
            let bits = this.select(is_too_small, bits, bits_with_one);
            let remainder = this.select(is_too_small, remainder, reduced);

            let bits = this.split(bits);
            let remainder = this.split(remainder);
            let turn = this.op_int(IAdd, turn, 1);
            [turn, bits.low, bits.high, remainder.low, remainder.high].into()
        });
        self.join(quotient[0], quotient[1])
    }
}
