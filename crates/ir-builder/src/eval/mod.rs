//! What each ALU operation means.
//!
//! [`scalar`] defines the component-wise operations, and [`expand`] defines the rest in terms of
//! those. Folding, the executor and lowering to scalars all use them, so they agree to the bit, on
//! any host.

mod expand;
mod float;
mod int;

pub use expand::{Expansion, Machine, Operand, expand};
use ir_core::{AluOp, Scalar, Signature};

/// A scalar with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    scalar: Scalar,
    bits: u64,
}

impl Number {
    /// A number from the low bits of `bits`.
    #[inline]
    pub fn new(scalar: Scalar, bits: u64) -> Self {
        Self {
            scalar,
            bits: bits & scalar.mask(),
        }
    }

    /// The float of type `scalar` that is nearest to `value`. Every NaN becomes the same one,
    /// since hosts differ in the NaNs that they make.
    #[inline]
    pub fn from_float(scalar: Scalar, value: f64) -> Self {
        match (value.is_nan(), scalar) {
            (true, Scalar::F16) => Self::new(scalar, 0x7e00),
            (true, Scalar::F32) => Self::new(scalar, 0x7fc0_0000),
            (true, _) => Self::new(scalar, 0x7ff8 << 48),
            (false, _) => Self::new(scalar, scalar.float_bits(value)),
        }
    }

    /// Its type.
    #[inline]
    pub fn scalar(self) -> Scalar {
        self.scalar
    }

    /// Its bits, zero-extended.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its bits, read as a signed integer.
    #[inline]
    pub fn signed(self) -> i64 {
        self.scalar.sign_extend(self.bits)
    }

    /// Its bits, read as a float.
    #[inline]
    pub fn float(self) -> f64 {
        self.scalar.float_value(self.bits)
    }
}

/// One component of a component-wise operation, or of a bitcast that keeps the width. `None` means
/// that the API leaves the result undefined, or that `op` is not such an operation.
#[inline]
pub fn scalar(op: AluOp, result: Scalar, srcs: &[Number]) -> Option<Number> {
    let src = |index: usize| srcs.get(index).or(srcs.first()).copied();
    let [a, b, c, d] = [src(0)?, src(1)?, src(2)?, src(3)?];
    let bits = match op.signature() {
        Signature::Float | Signature::Ldexp | Signature::FloatToFloat => {
            return float::arithmetic(op, result, [a, b, c]);
        }
        Signature::IntToFloat => return Some(float::from_int(op, result, a)),
        Signature::FloatTest => float::test(op, a.float(), b.float())?.into(),
        Signature::FloatToInt => float::to_int(op, result, a.float())?,
        Signature::Select => [c, b][a.bits as usize & 1].bits,
        _ => int::arithmetic(op, [a, b, c, d])?,
    };
    Some(Number::new(result, bits))
}

/// The [`Machine`] that computes. A lane is `None` where it is undefined.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evaluator;

impl Machine for Evaluator {
    type Lane = Option<Number>;

    #[inline]
    fn apply(&mut self, op: AluOp, result: Scalar, srcs: &[Self::Lane]) -> Self::Lane {
        if let (AluOp::Select, &[Some(condition), if_true, if_false]) = (op, srcs) {
            return if condition.bits != 0 {
                if_true
            } else {
                if_false
            };
        }
        let mut numbers = [Number::new(result, 0); 4];
        for (number, &src) in numbers.iter_mut().zip(srcs) {
            *number = src?;
        }
        scalar(op, result, &numbers)
    }

    #[inline]
    fn literal(&mut self, scalar: Scalar, bits: u64) -> Self::Lane {
        Some(Number::new(scalar, bits))
    }
}
