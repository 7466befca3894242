//! What each ALU operation means.
//!
//! [`scalar`] defines the component-wise operations, and [`expand()`] defines the rest in terms of
//! those. Folding, the executor and lowering to scalars all use them, so they agree to the bit, on
//! any host.

mod expand;
mod float;
mod int;
mod packing;

pub use expand::{Expansion, Machine, Operand, expand};
use ir_core::{AluOp, Scalar, Signature};

/// The most scalars in one value: those of a 4 by 4 matrix.
pub(crate) const MAX_LANES: usize = 16;
/// The most sources of one operation: those of `bitfield_insert`.
pub(crate) const MAX_SOURCES: usize = 4;

// The positive quiet NaN of each width, with no payload.
const F16_NAN: u64 = 0x7e00;
const F32_NAN: u64 = 0x7fc0_0000;
const F64_NAN: u64 = 0x7ff8_0000_0000_0000;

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
        let bits = match scalar {
            _ if !value.is_nan() => scalar.float_bits(value),
            Scalar::F16 => F16_NAN,
            Scalar::F32 => F32_NAN,
            _ => F64_NAN,
        };
        Self::new(scalar, bits)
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
    // The first source fills in for those that the operation does not have, and does not read.
    let src = |index: usize| srcs.get(index).or(srcs.first()).copied();
    let [a, b, c, d] = [src(0)?, src(1)?, src(2)?, src(3)?];
    let bits = match op.signature() {
        Signature::Float | Signature::Ldexp | Signature::FloatToFloat => {
            return float::arithmetic(op, result, [a, b, c]);
        }
        Signature::IntToFloat => return Some(float::from_int(op, result, a)),
        Signature::FloatTest => float::test(op, a.float(), b.float())?.into(),
        Signature::FloatToInt => float::to_int(op, result, a.float())?,
        Signature::Select if a.bits & 1 != 0 => b.bits,
        Signature::Select => c.bits,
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
        // The side that is not selected may be undefined.
        if let (AluOp::Select, &[Some(condition), if_true, if_false]) = (op, srcs) {
            return if condition.bits != 0 {
                if_true
            } else {
                if_false
            };
        }
        let mut numbers = [Number::new(result, 0); MAX_SOURCES];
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
