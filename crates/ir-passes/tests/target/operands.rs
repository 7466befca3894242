//! Operands for testing ALU operations: a seeded mixture of awkward and random values.

use ir_builder::eval::Number;
use ir_core::{AluOp, Scalar, Signature};

/// Zeros, ties, the largest half, a number past 32 bits, a denormal double, and the extremes.
const AWKWARD_FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -2.5,
    3.5,
    1e-5,
    65504.0,
    4294967297.0,
    1e-310,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

/// Whether the API gives the operation an error bound, and no defined result at the extremes.
pub(crate) fn is_approximate(op: AluOp) -> bool {
    use AluOp::*;
    (FExp..=FAtanh).contains(&op) || matches!(op, FDiv | FMod | FRem | FSmoothstep)
}

/// Source `position` of `op` in test case number `case`.
pub(crate) fn operand(op: AluOp, scalar: Scalar, position: usize, case: usize) -> Number {
    let seed = case * 4 + position;
    let random = Random {
        bits: hash(seed),
        choice: hash(!seed >> 1),
    };
    if scalar.is_float() {
        return Number::from_float(scalar, random.float(op));
    }
    let is_count = match op.signature() {
        Signature::Shift => position == 1,
        Signature::Bitfield => position + 2 >= op.arity(),
        _ => false,
    };
    let bits = if is_count {
        random.count()
    } else if op == AluOp::FLdexp {
        random.exponent()
    } else {
        random.integer(scalar)
    };
    Number::new(scalar, bits)
}

fn hash(seed: usize) -> u64 {
    /// 2⁶⁴ divided by the golden ratio.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut state = seed as u64 + 1;
    for _ in 0..3 {
        state = (state ^ state >> 29).wrapping_mul(MULTIPLIER);
    }
    state
}

struct Random {
    /// What the value is made from.
    bits: u64,
    /// Which kind of value to make.
    choice: u64,
}

impl Random {
    fn float(&self, op: AluOp) -> f64 {
        let awkward = AWKWARD_FLOATS[self.bits as usize % AWKWARD_FLOATS.len()];
        let suits_op = !is_approximate(op) || awkward == 0.0 || awkward.abs() == 1.0;
        if self.choice.is_multiple_of(4) && suits_op {
            return awkward;
        }
        let scales: &[f64] = if is_approximate(op) {
            &[1.0, 1.0, 8.0]
        } else {
            &[1.0, 1.0, 8.0, 1e12]
        };
        let up_to_one = f64::from(self.bits as i32) / f64::from(i32::MAX);
        up_to_one * scales[self.choice as usize / 4 % scales.len()]
    }

    /// A shift count or a bitfield's offset or size, up to one of the widths.
    fn count(&self) -> u64 {
        let width = [0, 8, 32, 64][self.choice as usize % 4];
        self.bits % (width + 1)
    }

    fn exponent(&self) -> u64 {
        let widest = (self.bits % 600) as i64 - 300;
        (widest >> (self.choice % 6)) as u64
    }

    fn integer(&self, scalar: Scalar) -> u64 {
        let ones = scalar.mask();
        let awkward = [0, 1, ones, ones >> 1, !(ones >> 1), 1 << 32, 7];
        match self.choice % 4 {
            0 => awkward[self.bits as usize % awkward.len()],
            // Small numbers, of every length.
            1 => (self.bits & ones) >> (self.choice / 4 % u64::from(scalar.bits())),
            _ => self.bits,
        }
    }
}
