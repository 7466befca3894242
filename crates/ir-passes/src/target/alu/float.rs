//! Float operations in terms of simpler ones.

use std::f64::consts::PI;

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{Alu, operands};

impl Alu<'_, '_> {
    /// Recipes that hold at any width.
    pub(super) fn float_identity(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            FSub => {
                let negated = self.op(FNeg, &[b]);
                self.op(FAdd, &[a, negated])
            }
            // The reciprocal of a half overflows too early.
            FDiv if ty != Type::F16 => {
                let reciprocal = self.op(FRcp, &[b]);
                self.op(FMul, &[a, reciprocal])
            }
            FMod | FRem => {
                let quotient = self.op(FDiv, &[a, b]);
                let whole = self.op(if op == FMod { FFloor } else { FTrunc }, &[quotient]);
                let taken = self.op(FMul, &[b, whole]);
                self.op(FSub, &[a, taken])
            }
            FFract => {
                let whole = self.op(FFloor, &[a]);
                self.op(FSub, &[a, whole])
            }
            FSign => {
                let (positive, negative) = (self.float(FGt, a, 0.0), self.float(FLt, a, 0.0));
                let (one, minus_one) = (self.like(a, 1.0), self.like(a, -1.0));
                let rest = self.select(negative, minus_one, a);
                self.select(positive, one, rest)
            }
            FFloor | FCeil if ty != Type::F16 => {
                let whole = self.op(FTrunc, &[a]);
                let short = self.op(if op == FFloor { FLt } else { FGt }, &[a, whole]);
                let further = self.float(FAdd, whole, if op == FFloor { -1.0 } else { 1.0 });
                self.select(short, further, whole)
            }
            FRound => self.op(FRoundEven, &[a]),
            FRadians => self.float(FMul, a, PI / 180.0),
            FDegrees => self.float(FMul, a, 180.0 / PI),
            // A target's `fmin` and `fmax` skip a NaN, as `eval` does.
            NMin => self.op(FMin, &[a, b]),
            NMax => self.op(FMax, &[a, b]),
            FClamp | NClamp => {
                let raised = self.op(FMax, &[a, b]);
                self.op(FMin, &[raised, c])
            }
            FSat => {
                let raised = self.float(FMax, a, 0.0);
                self.float(FMin, raised, 1.0)
            }
            FMix => {
                let one = self.like(a, 1.0);
                let rest = self.op(FSub, &[one, c]);
                let parts = [self.op(FMul, &[a, rest]), self.op(FMul, &[b, c])];
                self.op(FAdd, &parts)
            }
            FStep => {
                let below = self.op(FLt, &[b, a]);
                let (zero, one) = (self.like(a, 0.0), self.like(a, 1.0));
                self.select(below, zero, one)
            }
            FSmoothstep => {
                let spans = [self.op(FSub, &[c, a]), self.op(FSub, &[b, a])];
                let t = self.op(FDiv, &spans);
                let t = self.op(FSat, &[t]);
                let (square, twice) = (self.op(FMul, &[t, t]), self.float(FMul, t, -2.0));
                let rest = self.float(FAdd, twice, 3.0);
                self.op(FMul, &[square, rest])
            }
            F2FRte => self.to(F2F, ty, &[a]),
            _ => return self.float_test(op, a, b),
        })
    }

    fn float_test(&mut self, op: AluOp, a: Value, b: Value) -> Option<Value> {
        let opposite = match op {
            FGt => return Some(self.op(FLt, &[b, a])),
            FLe => return Some(self.op(FGe, &[b, a])),
            FNe => {
                let sides = [self.op(FLt, &[a, b]), self.op(FLt, &[b, a])];
                return Some(self.op(Or, &sides));
            }
            IsNan => return Some(self.exactly(|m| m.op(FNeU, &[a, a]))),
            IsInf => {
                let size = self.op(FAbs, &[a]);
                return Some(self.exactly(|m| m.float(FEq, size, f64::INFINITY)));
            }
            FEqU => FNe,
            FLtU => FGe,
            FLeU => FGt,
            FGtU => FLe,
            FGeU => FLt,
            _ => return None,
        };
        let ordered = self.op(opposite, &[a, b]);
        Some(self.op(Not, &[ordered]))
    }

    /// Recipes for singles and doubles that work on the exponent or on the last place.
    pub(super) fn float_parts(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, _] = operands(srcs);
        self.exactly(|m| {
            Some(match op {
                FRoundEven => m.round_even(a),
                FLdexp => m.ldexp(a, b),
                FSignificand => m.frexp(a).0,
                FExponent => {
                    let exponent = m.frexp(a).1;
                    m.to(S2S, ty, &[exponent])
                }
                FQuantize16 => {
                    let half = m.to(F2FRte, Type::F16, &[a]);
                    let rounded = m.to(F2F, ty, &[half]);
                    let size = m.op(FAbs, &[rounded]);
                    let tiny = m.float(FLt, size, 1.0 / 16384.0);
                    let zero = m.like(a, 0.0);
                    let zero = m.copy_sign(zero, a);
                    m.select(tiny, zero, rounded)
                }
                F2FRtz if ty.bits() >= m.ty(a).bits() => m.to(F2F, ty, &[a]),
                F2FRtz => {
                    let nearest = m.to(F2FRte, ty, &[a]);
                    let back = m.to(F2F, m.ty(a), &[nearest]);
                    let sizes = [m.op(FAbs, &[a]), m.op(FAbs, &[back])];
                    let (grew, bits) = (m.op(FLt, &sizes), m.bits(nearest));
                    let smaller = m.int(IAdd, bits, -1);
                    m.select(grew, smaller, bits)
                }
                _ => return None,
            })
        })
    }

    /// The word of a single or a double that holds its sign and its exponent.
    pub(super) fn top_word(&mut self, a: Value) -> Value {
        if self.ty(a).bits() == 64 {
            self.split(a)[1]
        } else {
            self.bits(a)
        }
    }

    fn with_top_word(&mut self, a: Value, top: Value) -> Value {
        let whole = match self.ty(a).bits() {
            64 => {
                let [low, _] = self.split(a);
                self.join([low, top])
            }
            _ => top,
        };
        self.b.bitcast(whole, self.ty(a))
    }

    /// `size`, which is not negative, with the sign of `sign`.
    pub(super) fn copy_sign(&mut self, size: Value, sign: Value) -> Value {
        let (top, sign) = (self.top_word(size), self.top_word(sign));
        let sign = self.int(IAnd, sign, 1 << 31);
        let top = self.op(IOr, &[top, sign]);
        self.with_top_word(size, top)
    }

    /// Adding a number so large that it has no fraction bits makes the adder round.
    fn round_even(&mut self, a: Value) -> Value {
        let large = (1u64 << Format::of(self.ty(a)).fraction_bits) as f64;
        let size = self.op(FAbs, &[a]);
        let sum = self.float(FAdd, size, large);
        let rounded = self.float(FAdd, sum, -large);
        let rounded = self.copy_sign(rounded, a);
        let has_fraction = self.float(FLt, size, large);
        self.select(has_fraction, rounded, a)
    }

    /// Three factors reach from the smallest denormal to infinity, where one would overflow.
    pub(super) fn ldexp(&mut self, a: Value, exponent: Value) -> Value {
        let Format {
            bias,
            exponent_shift,
            ..
        } = Format::of(self.ty(a));
        let (zero, mut product, mut left) = (self.like(a, 0.0), a, exponent);
        for _ in 0..3 {
            let step = self.int(SMax, left, 1 - bias);
            let step = self.int(SMin, step, bias);
            left = self.op(ISub, &[left, step]);
            let biased = self.int(IAdd, step, bias);
            let top = self.int(IShl, biased, exponent_shift);
            let factor = self.with_top_word(zero, top);
            product = self.op(FMul, &[product, factor]);
        }
        product
    }

    /// The significand, and the exponent as a 32-bit integer.
    pub(super) fn frexp(&mut self, a: Value) -> (Value, Value) {
        let Format {
            bias,
            exponent_shift,
            fraction_bits,
        } = Format::of(self.ty(a));
        let field = (2 * bias + 1) << exponent_shift;
        let top = self.top_word(a);
        let stored = self.int(IAnd, top, field);
        let denormal = self.int(IEq, stored, 0);
        let scaled = self.float(FMul, a, (1u64 << fraction_bits) as f64);
        let normal = self.select(denormal, scaled, a);
        let [plain, more] = [bias - 1, bias - 1 + fraction_bits].map(|n| self.b.imm_u32(n as u32));
        let excess = self.select(denormal, more, plain);

        let top = self.top_word(normal);
        let stored = self.int(IAnd, top, field);
        let stored = self.int(UShr, stored, exponent_shift);
        let exponent = self.op(ISub, &[stored, excess]);
        let rest = self.int(IAnd, top, !field);
        let top = self.int(IOr, rest, (bias - 1) << exponent_shift);
        let significand = self.with_top_word(normal, top);
        let (is_zero, zero) = (self.float(FEq, a, 0.0), self.b.imm_u32(0));
        (
            self.select(is_zero, a, significand),
            self.select(is_zero, zero, exponent),
        )
    }
}

/// The fields of a single or a double.
struct Format {
    bias: i64,
    fraction_bits: i64,
    /// Where the exponent starts in the top word.
    exponent_shift: i64,
}

impl Format {
    fn of(ty: Type) -> Self {
        match ty.bits() {
            64 => Self {
                bias: 1023,
                fraction_bits: 52,
                exponent_shift: 20,
            },
            _ => Self {
                bias: 127,
                fraction_bits: 23,
                exponent_shift: 23,
            },
        }
    }
}
