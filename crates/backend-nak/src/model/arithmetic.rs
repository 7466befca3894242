//! The arithmetic that only this hardware has.

use std::f64::consts::TAU;

use ir_core::{AluOp, Op, Scalar, Value};
use ir_exec::{Invocation, Word};

/// The product, rounded towards zero.
pub(super) fn product_to_zero(a: f32, b: f32) -> f32 {
    // Two floats' product fits a double exactly.
    let exact = f64::from(a) * f64::from(b);
    let nearest = exact as f32;
    if f64::from(nearest).abs() > exact.abs() {
        f32::from_bits(nearest.to_bits() - 1)
    } else {
        nearest
    }
}

pub(super) fn multiply_to_zero(run: &dyn Invocation, factors: [Value; 2]) -> Word {
    match factors.map(|factor| run.src(factor)[0].float(Scalar::F32)) {
        [Some(a), Some(b)] => product_to_zero(a as f32, b as f32).into(),
        _ => Word::UNDEFINED,
    }
}

/// `function`, which takes radians, of an angle in turns.
///
/// The product that makes turns of radians is rounded, which moves a large angle's sine by far more
/// than a comparison allows. Vulkan permits that, and no code could avoid it. So where the operand is
/// that product, the model does without the rounding.
pub(super) fn of_turns(run: &dyn Invocation, turns: Value, function: fn(f64) -> f64) -> Word {
    let shader = run.shader();
    let per_radian = (1.0 / TAU) as f32;
    let is_from_radians = shader.op(turns) == Op::Alu(AluOp::FMul)
        && shader.const_bits(shader.src(turns, 1)) == Some(per_radian.to_bits().into());
    let radians = if is_from_radians {
        run.float(run.lane(), shader.src(turns, 0), 0)
    } else {
        TAU * run.float(run.lane(), turns, 0)
    };
    match run.src(turns)[0].float(Scalar::F32) {
        Some(_) => Word::from_float(Scalar::F32, function(radians)),
        None => Word::UNDEFINED,
    }
}

/// `compute` of the operands' bits, or undefined if any of them is.
pub(super) fn of_integers<const N: usize>(
    run: &dyn Invocation,
    operands: [Value; N],
    compute: impl FnOnce([u64; N]) -> u64,
) -> Word {
    let bits = operands.map(|value| {
        run.src(value)[0]
            .field(0, run.shader().ty(value).bits())
            .bits()
    });
    if bits.contains(&None) {
        return Word::UNDEFINED;
    }
    Word::new(compute(bits.map(Option::unwrap_or_default)))
}

/// The product of `factors`, plus `term`. Zero times an undefined number is zero, as in the source.
pub(super) fn multiply_add(run: &dyn Invocation, factors: [Value; 2], term: Value) -> Word {
    if factors
        .iter()
        .any(|&factor| run.src(factor)[0].u32() == Some(0))
    {
        return run.src(term)[0];
    }
    of_integers(run, [factors[0], factors[1], term], |[a, b, c]| a * b + c)
}

/// A bit for each active lane that has the same `value` as this one.
pub(super) fn matching_lanes(run: &dyn Invocation, value: Value) -> Word {
    let own = Some(run.src(value));
    let lanes = (0..u32::BITS).filter(|&lane| run.src_in(lane, value) == own);
    lanes.fold(0u32, |mask, lane| mask | 1 << lane).into()
}
