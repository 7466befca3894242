//! The hardware's integer products (`nir_opcodes.py`).

use ir_core::Value;
use ir_exec::{Invocation, Word};

pub(super) fn low_halves(a: u32, b: u32) -> u32 {
    (a & 0xffff) * (b & 0xffff)
}

pub(super) fn mixed_halves(a: u32, b: u32) -> u32 {
    low_halves(a, b >> 16) << 16
}

pub(super) fn signed_24_bits(a: u32, b: u32) -> u32 {
    let extended = |factor: u32| (factor << 8) as i32 >> 8;
    extended(a).wrapping_mul(extended(b)) as u32
}

/// Sets the result to the product of `factors`, plus any `sum`.
pub(super) fn compute(
    run: &mut dyn Invocation,
    factors: [Value; 2],
    sum: Option<Value>,
    multiply: fn(u32, u32) -> u32,
) {
    let [a, b] = factors.map(|factor| run.src(factor)[0].u32());
    let sum = sum.map_or(Some(0), |sum| run.src(sum)[0].u32());
    let result = match (a, b, sum) {
        (Some(a), Some(b), Some(sum)) => multiply(a, b).wrapping_add(sum).into(),
        // A product with 0 is 0, even if the other factor is undefined.
        (Some(0), _, Some(sum)) | (_, Some(0), Some(sum)) => sum.into(),
        _ => Word::UNDEFINED,
    };
    run.set_result(0, result);
}
