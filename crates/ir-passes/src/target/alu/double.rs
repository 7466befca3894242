//! Doubles: roots and reciprocals refined from single precision, and truncation by masking.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::Alu;

impl Alu<'_, '_> {
    pub(super) fn double(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let a = srcs[0];
        if ty != Type::F64 {
            return None;
        }
        self.exactly(|m| {
            Some(match op {
                FRcp => m.reciprocal(a),
                FSqrt | FRsq => m.root(op, a),
                FTrunc => m.truncate(a),
                // No API gives these more than single precision.
                FExp2 | FLog2 | FSin | FCos => m.in_single(op, a),
                _ => return None,
            })
        })
    }

    fn in_single(&mut self, op: AluOp, a: Value) -> Value {
        let single = self.to(F2F, Type::F32, &[a]);
        let result = self.op(op, &[single]);
        self.to(F2F, Type::F64, &[result])
    }

    /// `refined`, unless `a` is zero, infinite or NaN, where single precision is right already.
    fn unless_special(&mut self, op: AluOp, a: Value, refined: Value) -> Value {
        let size = self.op(FAbs, &[a]);
        let bounds = [
            self.float(FGt, size, 0.0),
            self.float(FLt, size, f64::INFINITY),
        ];
        let (ordinary, special) = (self.op(And, &bounds), self.in_single(op, a));
        self.select(ordinary, refined, special)
    }

    fn reciprocal(&mut self, a: Value) -> Value {
        let (significand, exponent) = self.frexp(a);
        let (negated, one) = (self.op(FNeg, &[significand]), self.like(a, 1.0));
        let mut guess = self.in_single(FRcp, significand);
        // Each of Newton's steps doubles the correct bits.
        for _ in 0..2 {
            let error = self.op(FFma, &[negated, guess, one]);
            guess = self.op(FFma, &[guess, error, guess]);
        }
        let exponent = self.op(INeg, &[exponent]);
        let refined = self.ldexp(guess, exponent);
        self.unless_special(FRcp, a, refined)
    }

    fn root(&mut self, op: AluOp, a: Value) -> Value {
        let (significand, exponent) = self.frexp(a);
        let odd = self.int(IAnd, exponent, 1);
        let (odd, doubled) = (self.int(INe, odd, 0), self.float(FMul, significand, 2.0));
        let x = self.select(odd, doubled, significand);
        let mut exponent = self.int(SShr, exponent, 1);

        let (minus_half_x, half) = (self.float(FMul, x, -0.5), self.like(a, 0.5));
        let mut guess = self.in_single(FRsq, x);
        for _ in 0..2 {
            let product = self.op(FMul, &[minus_half_x, guess]);
            let error = self.op(FFma, &[product, guess, half]);
            guess = self.op(FFma, &[guess, error, guess]);
        }
        if op == FSqrt {
            let root = self.op(FMul, &[x, guess]);
            let (negated, slope) = (self.op(FNeg, &[root]), self.float(FMul, guess, 0.5));
            let error = self.op(FFma, &[negated, root, x]);
            guess = self.op(FFma, &[error, slope, root]);
        } else {
            exponent = self.op(INeg, &[exponent]);
        }
        let refined = self.ldexp(guess, exponent);
        self.unless_special(op, a, refined)
    }

    fn truncate(&mut self, a: Value) -> Value {
        let top = self.top_word(a);
        let stored = self.int(UShr, top, 20);
        let stored = self.int(IAnd, stored, 0x7ff);
        let whole_from = self.b.imm_u32(1023 + 52);
        let fraction_bits = self.op(ISub, &[whole_from, stored]);
        let fraction_bits = self.int(SMax, fraction_bits, 0);
        let (below_one, sign_only) = (self.int(ULt, stored, 1023), self.b.imm_u32(63));
        let cleared = self.select(below_one, sign_only, fraction_bits);
        let (ones, bits) = (self.b.imm_int(Type::U64, -1), self.bits(a));
        let mask = self.op(IShl, &[ones, cleared]);
        self.op(IAnd, &[bits, mask])
    }
}
