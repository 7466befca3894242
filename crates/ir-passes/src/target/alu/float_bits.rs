//! Operations on singles and doubles that depend on how IEEE 754 encodes them.
//!
//! NVIDIA and Adreno have no `ldexp`, for example, but a power of two can be put together from its
//! exponent bits. These recipes rely on each rounding, so they are built as exact code.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{LegalBuilder, operands};

/// The sign bit of a top word.
const SIGN_BIT: i64 = 1 << 31;

/// 2⁻¹⁴. `OpQuantizeToF16` flushes anything smaller to zero.
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

/// The fields of an IEEE 754 single or double.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) bias: i64,
    pub(super) fraction_bits: i64,
    /// Where the exponent starts in the top word.
    pub(super) exponent_shift: i64,
}

impl Format {
    const SINGLE: Self = Self {
        bias: 127,
        fraction_bits: 23,
        exponent_shift: 23,
    };

    pub(super) const DOUBLE: Self = Self {
        bias: 1023,
        fraction_bits: 52,
        exponent_shift: 20,
    };

    fn of(ty: Type) -> Self {
        match ty.bits() {
            64 => Self::DOUBLE,
            _ => Self::SINGLE,
        }
    }

    /// The exponent field with every bit set.
    pub(super) fn exponent_mask(self) -> i64 {
        2 * self.bias + 1
    }

    /// The power of two from which on every float is a whole number.
    fn whole_numbers_from(self) -> f64 {
        (1u64 << self.fraction_bits) as f64
    }
}

/// A float as `significand * 2^exponent`.
pub(super) struct Frexp {
    /// From 0.5 up to 1 in magnitude, or zero.
    pub(super) significand: Value,
    /// A 32-bit integer.
    pub(super) exponent: Value,
}

impl LegalBuilder<'_, '_> {
    pub(super) fn float_by_bits(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, _] = operands(srcs);
        self.exactly(|this| {
            Some(match op {
                FRoundEven => this.round_even(a),
                FLdexp => this.ldexp(a, b),
                FSignificand => this.frexp(a).significand,
                FExponent => {
                    let exponent = this.frexp(a).exponent;
                    this.op_as(S2S, ty, &[exponent])
                }
                FQuantize16 => this.quantize_to_half(a, ty),
                // Widening never rounds.
                F2FRtz if ty.bits() >= this.ty(a).bits() => this.op_as(F2F, ty, &[a]),
                F2FRtz => this.narrow_toward_zero(a, ty),
                _ => return None,
            })
        })
    }

    fn quantize_to_half(&mut self, x: Value, ty: Type) -> Value {
        let half = self.op_as(F2FRte, Type::F16, &[x]);
        let rounded = self.op_as(F2F, ty, &[half]);
        let magnitude = self.op(FAbs, &[rounded]);
        let is_denormal = self.op_float(FLt, magnitude, SMALLEST_NORMAL_HALF);
        let zero = self.constant_like(x, 0.0);
        let signed_zero = self.copy_sign(zero, x);
        self.select(is_denormal, signed_zero, rounded)
    }

    /// Rounds to the nearest, and steps back by one last place if that went away from zero.
    fn narrow_toward_zero(&mut self, x: Value, ty: Type) -> Value {
        let nearest = self.op_as(F2FRte, ty, &[x]);
        let widened = self.op_as(F2F, self.ty(x), &[nearest]);
        let old_magnitude = self.op(FAbs, &[x]);
        let new_magnitude = self.op(FAbs, &[widened]);
        let has_grown = self.op(FLt, &[old_magnitude, new_magnitude]);
        let bits = self.bits_of(nearest);
        let smaller = self.op_int(IAdd, bits, -1);
        self.select(has_grown, smaller, bits)
    }

    /// The word of a single or a double that holds its sign and its exponent.
    pub(super) fn top_word(&mut self, x: Value) -> Value {
        if self.ty(x).bits() == 64 {
            self.split(x).high
        } else {
            self.bits_of(x)
        }
    }

    fn with_top_word(&mut self, x: Value, top: Value) -> Value {
        let bits = if self.ty(x).bits() == 64 {
            let low = self.split(x).low;
            self.join(low, top)
        } else {
            top
        };
        self.b.bitcast(bits, self.ty(x))
    }

    /// `magnitude`, which is not negative, with the sign of `signed`.
    pub(super) fn copy_sign(&mut self, magnitude: Value, signed: Value) -> Value {
        let magnitude_top = self.top_word(magnitude);
        let signed_top = self.top_word(signed);
        let sign = self.op_int(IAnd, signed_top, SIGN_BIT);
        let top = self.op(IOr, &[magnitude_top, sign]);
        self.with_top_word(magnitude, top)
    }

    /// Adds a number so large that the sum has no fraction bits, which makes the adder round to
    /// even, and takes it away again.
    fn round_even(&mut self, x: Value) -> Value {
        let large = Format::of(self.ty(x)).whole_numbers_from();
        let magnitude = self.op(FAbs, &[x]);
        let sum = self.op_float(FAdd, magnitude, large);
        let rounded_magnitude = self.op_float(FAdd, sum, -large);
        let rounded = self.copy_sign(rounded_magnitude, x);
        let may_have_fraction = self.op_float(FLt, magnitude, large);
        self.select(may_have_fraction, rounded, x)
    }

    /// `x * 2^exponent`.
    pub(super) fn ldexp(&mut self, x: Value, exponent: Value) -> Value {
        // One power of two cannot take the smallest denormal to infinity, but three in a row can.
        const FACTORS: u32 = 3;
        let format = Format::of(self.ty(x));
        let zero = self.constant_like(x, 0.0);
        let mut product = x;
        let mut remaining = exponent;
        for _ in 0..FACTORS {
            let raised = self.op_int(SMax, remaining, 1 - format.bias);
            let step = self.op_int(SMin, raised, format.bias);
            remaining = self.op(ISub, &[remaining, step]);
            let biased = self.op_int(IAdd, step, format.bias);
            let top = self.op_int(IShl, biased, format.exponent_shift);
            let factor = self.with_top_word(zero, top);
            product = self.op(FMul, &[product, factor]);
        }
        product
    }

    pub(super) fn frexp(&mut self, x: Value) -> Frexp {
        let format = Format::of(self.ty(x));
        let exponent_field = format.exponent_mask() << format.exponent_shift;
        // The biased exponent of every number from 0.5 up to 1.
        let exponent_of_half = format.bias - 1;

        // A denormal's exponent field is 0, whatever its size. So it is scaled up to a normal
        // number first, and the scale is taken off the exponent along with the bias.
        let top = self.top_word(x);
        let field = self.op_int(IAnd, top, exponent_field);
        let is_denormal = self.op_int(IEq, field, 0);
        let scaled = self.op_float(FMul, x, format.whole_numbers_from());
        let normal = self.select(is_denormal, scaled, x);
        let bias = self.b.imm_u32(exponent_of_half as u32);
        let bias_and_scale = (exponent_of_half + format.fraction_bits) as u32;
        let bias_and_scale = self.b.imm_u32(bias_and_scale);
        let excess = self.select(is_denormal, bias_and_scale, bias);

        let top = self.top_word(normal);
        let field = self.op_int(IAnd, top, exponent_field);
        let biased = self.op_int(UShr, field, format.exponent_shift);
        let exponent = self.op(ISub, &[biased, excess]);

        let sign_and_fraction = self.op_int(IAnd, top, !exponent_field);
        let new_field = exponent_of_half << format.exponent_shift;
        let new_top = self.op_int(IOr, sign_and_fraction, new_field);
        let significand = self.with_top_word(normal, new_top);

        let is_zero = self.op_float(FEq, x, 0.0);
        let zero = self.b.imm_u32(0);
        Frexp {
            significand: self.select(is_zero, x, significand),
            exponent: self.select(is_zero, zero, exponent),
        }
    }
}
