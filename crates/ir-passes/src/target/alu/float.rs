//! Float operations in terms of simpler ones, by identities that hold at any width.

use std::f64::consts::PI;

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{LegalBuilder, operands};

impl LegalBuilder<'_, '_> {
    pub(super) fn float_identity(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            FSub => {
                let negated = self.op(FNeg, &[b]);
                self.op(FAdd, &[a, negated])
            }
            // The reciprocal of a small half overflows although the quotient may not, so halves are
            // divided in 32 bits.
            FDiv if ty != Type::F16 => {
                let reciprocal = self.op(FRcp, &[b]);
                self.op(FMul, &[a, reciprocal])
            }
            FMod | FRem => {
                let rounding = if op == FMod { FFloor } else { FTrunc };
                let quotient = self.op(FDiv, &[a, b]);
                let whole = self.op(rounding, &[quotient]);
                let multiple = self.op(FMul, &[b, whole]);
                self.op(FSub, &[a, multiple])
            }
            FFract => {
                let whole = self.op(FFloor, &[a]);
                self.op(FSub, &[a, whole])
            }
            FSign => self.sign(a),
            FFloor if ty != Type::F16 => self.round_by_truncating(a, FLt, -1.0),
            FCeil if ty != Type::F16 => self.round_by_truncating(a, FGt, 1.0),
            // The API lets `round` take halves either way.
            FRound => self.op(FRoundEven, &[a]),
            FRadians => self.op_float(FMul, a, PI / 180.0),
            FDegrees => self.op_float(FMul, a, 180.0 / PI),
            // A target's `fmin` and `fmax` skip a NaN, as `eval` does.
            NMin => self.op(FMin, &[a, b]),
            NMax => self.op(FMax, &[a, b]),
            FClamp | NClamp => {
                let raised = self.op(FMax, &[a, b]);
                self.op(FMin, &[raised, c])
            }
            FSat => {
                let raised = self.op_float(FMax, a, 0.0);
                self.op_float(FMin, raised, 1.0)
            }
            FMix => self.mix(a, b, c),
            FStep => self.step(a, b),
            FSmoothstep => self.smoothstep(a, b, c),
            F2FRte => self.op_as(F2F, ty, &[a]),
            _ => return self.float_test(op, a, b),
        })
    }

    /// A zero or a NaN is returned as it is.
    fn sign(&mut self, x: Value) -> Value {
        let is_positive = self.op_float(FGt, x, 0.0);
        let is_negative = self.op_float(FLt, x, 0.0);
        let one = self.constant_like(x, 1.0);
        let minus_one = self.constant_like(x, -1.0);
        let unless_positive = self.select(is_negative, minus_one, x);
        self.select(is_positive, one, unless_positive)
    }

    /// Truncates `x`, and adds `step` if `went_wrong_way` holds between `x` and the result.
    fn round_by_truncating(&mut self, x: Value, went_wrong_way: AluOp, step: f64) -> Value {
        let truncated = self.op(FTrunc, &[x]);
        let needs_step = self.op(went_wrong_way, &[x, truncated]);
        let stepped = self.op_float(FAdd, truncated, step);
        self.select(needs_step, stepped, truncated)
    }

    /// `x * (1 - t) + y * t`. The shorter `x + (y - x) * t` can miss `y` when `t` is 1.
    fn mix(&mut self, x: Value, y: Value, t: Value) -> Value {
        let one = self.constant_like(x, 1.0);
        let weight_of_x = self.op(FSub, &[one, t]);
        let from_x = self.op(FMul, &[x, weight_of_x]);
        let from_y = self.op(FMul, &[y, t]);
        self.op(FAdd, &[from_x, from_y])
    }

    fn step(&mut self, edge: Value, x: Value) -> Value {
        let is_below = self.op(FLt, &[x, edge]);
        let zero = self.constant_like(edge, 0.0);
        let one = self.constant_like(edge, 1.0);
        self.select(is_below, zero, one)
    }

    /// `t * t * (3 - 2 * t)`, where `t` goes from 0 to 1 as `x` goes from `low` to `high`.
    fn smoothstep(&mut self, low: Value, high: Value, x: Value) -> Value {
        let distance = self.op(FSub, &[x, low]);
        let span = self.op(FSub, &[high, low]);
        let unclamped = self.op(FDiv, &[distance, span]);
        let t = self.op(FSat, &[unclamped]);
        let square = self.op(FMul, &[t, t]);
        let minus_twice = self.op_float(FMul, t, -2.0);
        let factor = self.op_float(FAdd, minus_twice, 3.0);
        self.op(FMul, &[square, factor])
    }

    fn float_test(&mut self, op: AluOp, a: Value, b: Value) -> Option<Value> {
        Some(match op {
            FGt => self.op(FLt, &[b, a]),
            FLe => self.op(FGe, &[b, a]),
            FNe => {
                let is_less = self.op(FLt, &[a, b]);
                let is_greater = self.op(FLt, &[b, a]);
                self.op(Or, &[is_less, is_greater])
            }
            // These are exact, or a rewrite that assumes finite numbers would make them false.
            IsNan => self.exactly(|this| this.op(FNeU, &[a, a])),
            IsInf => {
                let magnitude = self.op(FAbs, &[a]);
                self.exactly(|this| this.op_float(FEq, magnitude, f64::INFINITY))
            }
            _ => {
                let ordered = self.op(ordered_opposite(op)?, &[a, b]);
                self.op(Not, &[ordered])
            }
        })
    }
}

/// An unordered comparison is true of a NaN, so it is the negation of an ordered one.
fn ordered_opposite(unordered: AluOp) -> Option<AluOp> {
    match unordered {
        FEqU => Some(FNe),
        FLtU => Some(FGe),
        FLeU => Some(FGt),
        FGtU => Some(FLe),
        FGeU => Some(FLt),
        _ => None,
    }
}
