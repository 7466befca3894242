//! Rules for floats. An inexact one names the restrictions that rule it out.

use ir_core::AluOp::{self, *};
use ir_core::{Flags, Op, Value};

use super::Site;

/// The highest power that is multiplied out. It takes four products, where a logarithm, a product and
/// an exponential take three instructions, two of them at a fraction of the rate.
const MAX_POWER: u32 = 16;
const MAX_PRODUCTS: u32 = 4;

/// Two constants are blended by their difference only if they are within this factor of each other.
/// Otherwise the smaller would be lost in the difference.
const MAX_BLEND_RATIO: f64 = 64.0;

impl Site<'_, '_> {
    pub(super) fn float(&mut self, op: AluOp) -> Option<Value> {
        match op {
            FNeg => self.negation(),
            FMul => self.product_of_negation().or_else(|| self.scaled_sum()),
            FAdd => self
                .sum_of_negations()
                .or_else(|| self.constant_blend())
                .or_else(|| self.reordered_sum()),
            FMin => self.saturation(),
            FMax => self.needless_maximum(),
            FSat => self.saturated_maximum(),
            FRcp => self.reciprocal(),
            FExp2 => self.small_power(),
            F2F => self.float_round_trip(),
            _ => None,
        }
    }

    /// [`Site::with_constant`], for a float.
    fn with_number(&self, value: Value, op: AluOp) -> Option<(Value, f64)> {
        let (other, bits) = self.with_constant(value, op)?;
        Some((other, self.ty.scalar()?.float_value(bits)))
    }

    fn number(&mut self, number: f64) -> Value {
        self.b.imm_float(self.ty, number)
    }

    /// `-(-a)` is `a`, and `-(a * K)` is `a * -K`.
    fn negation(&mut self) -> Option<Value> {
        let [inner] = self.sources(self.root, FNeg)?;
        if let Some([original]) = self.sources(inner, FNeg) {
            return self.allows(Flags::NONE, &[inner]).then_some(original);
        }
        let (factor, constant) = self.with_number(inner, FMul)?;
        if !self.is_private(inner) || !self.allows(Flags::NONE, &[inner]) {
            return None;
        }
        self.cover(&[inner]);
        let negated = self.number(-constant);
        Some(self.b.fmul(factor, negated))
    }

    /// `-a * b` is `-(a * b)`. On its way out, a negation may meet another, or a constant.
    fn product_of_negation(&mut self) -> Option<Value> {
        let [first, second] = self.sources(self.root, FMul)?;
        for (negation, other) in [(first, second), (second, first)] {
            let Some([positive]) = self.sources(negation, FNeg) else {
                continue;
            };
            if !self.allows(Flags::NONE, &[negation]) {
                continue;
            }
            if let Some([other_positive]) = self.sources(other, FNeg) {
                return Some(self.b.fmul(positive, other_positive));
            }
            if self.b.is_constant(other) {
                let negated = self.b.fneg(other);
                return Some(self.b.fmul(positive, negated));
            }
            if self.is_private(negation) {
                let product = self.b.fmul(positive, other);
                return Some(self.b.fneg(product));
            }
        }
        None
    }

    /// `-a + -b` is `-(a + b)`, but for the sign of a zero.
    fn sum_of_negations(&mut self) -> Option<Value> {
        let terms: [Value; 2] = self.sources(self.root, FAdd)?;
        let [first] = self.sources(terms[0], FNeg)?;
        let [second] = self.sources(terms[1], FNeg)?;
        if !terms.iter().any(|&term| self.is_private(term))
            || !self.allows(Flags::KEEP_SIGNED_ZERO, &terms)
        {
            return None;
        }
        let sum = self.b.fadd(first, second);
        Some(self.b.fneg(sum))
    }

    /// `(a + K) * L` is `a * L + K * L`, which fuses. With `L` a small power of two, it rounds alike.
    fn scaled_sum(&mut self) -> Option<Value> {
        let (sum, scale) = self.with_number(self.root, FMul)?;
        let (term, addend) = self.with_number(sum, FAdd)?;
        let is_exact =
            [0.25, 0.5, 2.0, 4.0].contains(&scale.abs()) && (1e-3..1e3).contains(&addend.abs());
        // A product before the sum would fuse with it as it is.
        let would_fuse = self.b.op(term) == Op::Alu(FMul) && self.is_private(term);
        // `1 - t` is usually shared, or part of a blend.
        let is_remainder = addend == 1.0 && self.b.op(term) == Op::Alu(FNeg);
        let restrictions = Flags::NO_REASSOCIATE | Flags::NO_CONTRACT | Flags::KEEP_SIGNED_ZERO;
        if !is_exact
            || would_fuse
            || is_remainder
            || !self.has(FFma)
            || !self.is_private(sum)
            || !self.allows(restrictions, &[sum])
        {
            return None;
        }
        self.cover(&[sum]);
        Some(self.line(term, scale, addend * scale))
    }

    /// `x * slope + offset`.
    fn line(&mut self, x: Value, slope: f64, offset: f64) -> Value {
        let slope = self.number(slope);
        let offset = self.number(offset);
        let scaled = self.b.fmul(x, slope);
        self.b.fadd(scaled, offset)
    }

    /// `K * (1 - t) + L * t` is `t * (L - K) + K`.
    fn constant_blend(&mut self) -> Option<Value> {
        let [first, second] = self.sources(self.root, FAdd)?;
        for (from_start, from_end) in [(first, second), (second, first)] {
            let scaled = |term| self.with_number(term, FMul).unwrap_or((term, 1.0));
            let (remainder, start) = scaled(from_start);
            let (weight, end) = scaled(from_end);
            let Some((negated, 1.0)) = self.with_number(remainder, FAdd) else {
                continue;
            };
            let inner = [from_start, from_end, remainder];
            let are_near = (1.0 / MAX_BLEND_RATIO..=MAX_BLEND_RATIO).contains(&(start / end).abs());
            let restrictions =
                Flags::NO_REASSOCIATE | Flags::NO_TRANSFORM | Flags::KEEP_INF | Flags::KEEP_NAN;
            if self.sources(negated, FNeg) == Some([weight])
                && are_near
                && self.allows(restrictions, &inner)
            {
                return Some(if start == end {
                    self.number(start)
                } else {
                    self.line(weight, end - start, start)
                });
            }
        }
        None
    }

    /// `min(max(a, 0), 1)` is a saturation, which most GPUs do on the way out of another instruction.
    fn saturation(&mut self) -> Option<Value> {
        let (raised, 1.0) = self.with_number(self.root, FMin)? else {
            return None;
        };
        let (original, 0) = self.with_constant(raised, FMax)? else {
            return None;
        };
        (self.has(FSat) && self.allows(Flags::NONE, &[raised]))
            .then(|| self.b.alu(FSat, &[original]))
    }

    fn saturated_maximum(&mut self) -> Option<Value> {
        let [raised] = self.sources(self.root, FSat)?;
        let (original, 0) = self.with_constant(raised, FMax)? else {
            return None;
        };
        self.allows(Flags::NONE, &[raised])
            .then(|| self.b.alu(FSat, &[original]))
    }

    /// `max(a, K)` is `a` if that has been raised to `K` already.
    fn needless_maximum(&mut self) -> Option<Value> {
        let (value, floor) = self.with_number(self.root, FMax)?;
        let lowest = match self.b.op(value) {
            Op::Alu(FSat) => 0.0,
            _ => self.with_number(value, FMax)?.1,
        };
        (lowest >= floor && self.allows(Flags::KEEP_SIGNED_ZERO, &[value])).then_some(value)
    }

    fn reciprocal(&mut self) -> Option<Value> {
        let [inner] = self.sources(self.root, FRcp)?;
        let inverse = match self.b.op(inner) {
            Op::Alu(FSqrt) => FRsq,
            Op::Alu(FRsq) => FSqrt,
            _ => return None,
        };
        if !self.has(inverse) || !self.allows(Flags::NO_CONTRACT, &[inner]) {
            return None;
        }
        self.cover(&[inner]);
        let operand = self.b.src(inner, 0);
        Some(self.b.alu(inverse, &[operand]))
    }

    /// `exp2(log2(a) * N)`, which is how `fpow` is lowered, by repeated squaring.
    fn small_power(&mut self) -> Option<Value> {
        let [scaled] = self.sources(self.root, FExp2)?;
        let (logarithm, exponent) = self.with_number(scaled, FMul)?;
        let [base] = self.sources(logarithm, FLog2)?;
        let power = exponent as u32;
        let is_small = f64::from(power) == exponent
            && (2..=MAX_POWER).contains(&power)
            && power.ilog2() + power.count_ones() - 1 <= MAX_PRODUCTS;
        let inner = [scaled, logarithm];
        if !is_small || !self.allows(Flags::NO_TRANSFORM | Flags::KEEP_NAN, &inner) {
            return None;
        }
        self.cover(&inner);
        let mut result = base;
        for bit in (0..power.ilog2()).rev() {
            result = self.b.fmul(result, result);
            if power >> bit & 1 == 1 {
                result = self.b.fmul(result, base);
            }
        }
        Some(result)
    }

    /// Widening a float and narrowing it again gives it back.
    fn float_round_trip(&mut self) -> Option<Value> {
        let [wide] = self.sources(self.root, F2F)?;
        let [original] = self.sources(wide, F2F)?;
        let is_round_trip =
            self.b.ty(original) == self.ty && self.b.ty(wide).bits() > self.ty.bits();
        (is_round_trip && self.allows(Flags::NO_TRANSFORM, &[wide])).then_some(original)
    }
}
