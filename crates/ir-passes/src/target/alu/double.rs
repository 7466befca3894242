//! Doubles, on hardware that can add and multiply them but little else.
//!
//! NVIDIA and Intel have no full-precision reciprocal or root of a double, and do not round one to a
//! whole number. Reciprocals and roots start from the single-precision result, which Newton's method
//! refines. That works on the significand alone, since the double may be out of a single's range.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::LegalBuilder;
use super::float_bits::Format;

/// Each step doubles the correct bits, so two take a single's 24 past a double's 53.
const NEWTON_STEPS: u32 = 2;

impl LegalBuilder<'_, '_> {
    pub(super) fn double(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        if ty != Type::F64 {
            return None;
        }
        let x = srcs[0];
        self.exactly(|this| {
            Some(match op {
                FRcp => this.reciprocal(x),
                FSqrt | FRsq => this.root(op, x),
                FTrunc => this.truncate(x),
                // No API gives these more than single precision.
                FExp2 | FLog2 | FSin | FCos => this.in_single_precision(op, x),
                _ => return None,
            })
        })
    }

    fn in_single_precision(&mut self, op: AluOp, x: Value) -> Value {
        let single = self.op_as(F2F, Type::F32, &[x]);
        let result = self.op(op, &[single]);
        self.op_as(F2F, Type::F64, &[result])
    }

    /// `refined`, unless `x` is zero, infinite or NaN. Newton's method fails for those, and single
    /// precision is right already.
    fn unless_special(&mut self, op: AluOp, x: Value, refined: Value) -> Value {
        let magnitude = self.op(FAbs, &[x]);
        let is_nonzero = self.op_float(FGt, magnitude, 0.0);
        let is_finite = self.op_float(FLt, magnitude, f64::INFINITY);
        let is_ordinary = self.op(And, &[is_nonzero, is_finite]);
        let special = self.in_single_precision(op, x);
        self.select(is_ordinary, refined, special)
    }

    fn reciprocal(&mut self, x: Value) -> Value {
        let parts = self.frexp(x);
        let negated = self.op(FNeg, &[parts.significand]);
        let one = self.constant_like(x, 1.0);
        let mut estimate = self.in_single_precision(FRcp, parts.significand);
        for _ in 0..NEWTON_STEPS {
            let error = self.op(FFma, &[negated, estimate, one]);
            estimate = self.op(FFma, &[estimate, error, estimate]);
        }
        let exponent = self.op(INeg, &[parts.exponent]);
        let refined = self.ldexp(estimate, exponent);
        self.unless_special(FRcp, x, refined)
    }

    /// `fsqrt` or `frsq`.
    fn root(&mut self, op: AluOp, x: Value) -> Value {
        // The root halves the exponent, so an odd one first gives a factor of 2 to the significand.
        let parts = self.frexp(x);
        let lowest_bit = self.op_int(IAnd, parts.exponent, 1);
        let is_odd = self.op_int(INe, lowest_bit, 0);
        let doubled = self.op_float(FMul, parts.significand, 2.0);
        let radicand = self.select(is_odd, doubled, parts.significand);
        let half_exponent = self.op_int(SShr, parts.exponent, 1);

        let minus_half_radicand = self.op_float(FMul, radicand, -0.5);
        let half = self.constant_like(x, 0.5);
        let mut inverse_root = self.in_single_precision(FRsq, radicand);
        for _ in 0..NEWTON_STEPS {
            let product = self.op(FMul, &[minus_half_radicand, inverse_root]);
            let error = self.op(FFma, &[product, inverse_root, half]);
            inverse_root = self.op(FFma, &[inverse_root, error, inverse_root]);
        }

        let refined = if op == FSqrt {
            // One more step, on the root itself, mends the rounding of this product.
            let root = self.op(FMul, &[radicand, inverse_root]);
            let negated = self.op(FNeg, &[root]);
            let slope = self.op_float(FMul, inverse_root, 0.5);
            let error = self.op(FFma, &[negated, root, radicand]);
            let root = self.op(FFma, &[error, slope, root]);
            self.ldexp(root, half_exponent)
        } else {
            let exponent = self.op(INeg, &[half_exponent]);
            self.ldexp(inverse_root, exponent)
        };
        self.unless_special(op, x, refined)
    }

    /// Clears the bits below the binary point. A number below 1 keeps only its sign.
    fn truncate(&mut self, x: Value) -> Value {
        const ALL_BUT_SIGN: u32 = 63;
        let format = Format::DOUBLE;
        let top = self.top_word(x);
        let sign_and_exponent = self.op_int(UShr, top, format.exponent_shift);
        let biased = self.op_int(IAnd, sign_and_exponent, format.exponent_mask());
        let whole_from = self.b.imm_u32((format.bias + format.fraction_bits) as u32);
        let below_point = self.op(ISub, &[whole_from, biased]);
        let below_point = self.op_int(SMax, below_point, 0);
        let is_below_one = self.op_int(ULt, biased, format.bias);
        let all_but_sign = self.b.imm_u32(ALL_BUT_SIGN);
        let bits_to_clear = self.select(is_below_one, all_but_sign, below_point);
        let ones = self.b.imm_int(Type::U64, -1);
        let bits = self.bits_of(x);
        let mask = self.op(IShl, &[ones, bits_to_clear]);
        self.op(IAnd, &[bits, mask])
    }
}
