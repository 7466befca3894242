//! Which operations may change places with interpolation.
//!
//! Interpolation is a weighted sum of three vertices' values, with weights that add up to 1. So, for
//! real numbers, `interpolate(k * x + c)` is `k * interpolate(x) + c` if `k` and `c` are the same at
//! all three: any *affine* operation may go before it or after. A product of two varying values may not.
//!
//! Floats have a limited range and precision, so each direction has further rules.

use ir_core::{AluOp, Op, Shader, Value};

use crate::analysis::infinity::{all_constants, may_make_infinity};

/// The most that a `mediump` operation may enlarge a value: as much as a sum can.
const MAX_MEDIUM_GROWTH: f64 = 2.0;

/// What one source of an operation is like across a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// It is interpolated.
    Varies,
    /// It is the same at every vertex, and finite.
    Convergent,
    /// It is the same at every vertex, but interpolation would turn it into NaN if it is infinite.
    MaybeInfinite,
}

/// Whether `value` is an affine function, with finite coefficients, of the operands that vary.
pub(super) fn is_affine(shader: &Shader, value: Value, operands: &[Operand]) -> bool {
    use AluOp::*;
    let Op::Alu(op) = shader.op(value) else {
        return false;
    };
    if operands.contains(&Operand::MaybeInfinite) || may_make_infinity(shader, value.inst()) {
        return false;
    }
    let varies = |position: usize| operands[position] == Operand::Varies;
    match op {
        FNeg | FAdd | FSub | FRadians | FDegrees | Transpose => true,
        FMul | FFma | Scale | Dot | Cross | MatTimesVec | VecTimesMat | MatTimesMat => {
            !(varies(0) && varies(1))
        }
        FDiv => !varies(1),
        FMix => !(varies(2) && (varies(0) || varies(1))),
        _ => false,
    }
}

/// Whether the affine `value` only scales what it is given.
///
/// Interpolation rounds a varying in proportion to its size, and scaling keeps that proportion. A
/// sum may cancel: `world - 65536`, taken after interpolation, comes in steps of 1/128.
pub(crate) fn only_scales(shader: &Shader, value: Value) -> bool {
    use AluOp::*;
    matches!(
        shader.op(value),
        Op::Alu(FNeg | FMul | FDiv | Scale | FRadians | FDegrees | Transpose)
    )
}

/// Whether the affine `value` is at most a little larger than the operands that vary.
///
/// A `mediump` result that overflows at one vertex spoils the whole primitive, where it would have
/// spoilt only the fragments near that vertex.
pub(crate) fn stays_in_range(shader: &Shader, value: Value, operands: &[Operand]) -> bool {
    use AluOp::*;
    let is_small_factor = |position: usize| {
        let is_small = |number: f64| number.abs() <= MAX_MEDIUM_GROWTH;
        operands[position] == Operand::Varies
            || all_constants(shader, shader.src(value, position), is_small)
    };
    match shader.op(value) {
        Op::Alu(FNeg | FAdd | FSub | FRadians | Transpose) => true,
        Op::Alu(FMul | FFma | Scale) => is_small_factor(0) && is_small_factor(1),
        Op::Alu(FDiv) => {
            let is_large = |number: f64| number.abs() >= MAX_MEDIUM_GROWTH.recip();
            all_constants(shader, shader.src(value, 1), is_large)
        }
        _ => false,
    }
}
