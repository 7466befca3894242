//! Float operations on one component.
//!
//! They are worked in doubles and rounded once, which for the basic operations on narrower floats
//! is the correctly rounded result.

use std::cmp::Ordering::{Equal, Greater, Less};

use ir_core::{AluOp, Scalar};

use super::Number;

/// 2 to the power of -14.
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;
/// Scaling any finite double by a larger power of two gives zero or infinity all the same.
const MAX_LDEXP_EXPONENT: i64 = 4096;

/// The result of `op`, or `None` where it is undefined.
#[inline]
pub(super) fn arithmetic(op: AluOp, result: Scalar, srcs: [Number; 3]) -> Option<Number> {
    use AluOp::*;
    let [a, b, c] = srcs.map(Number::float);
    // An operation that is defined by a formula rounds after each step of it.
    let round = |value: f64| Number::from_float(result, value).float();

    let sign = 1 << (result.bits() - 1);
    let value = match op {
        // These two change only the sign bit, even of a NaN.
        FNeg => return Some(Number::new(result, srcs[0].bits() ^ sign)),
        FAbs => return Some(Number::new(result, srcs[0].bits() & !sign)),
        F2FRtz => {
            let nearest = Number::from_float(result, a);
            // Taking one from a float's bits moves it one step toward zero.
            let rounded_away = nearest.float().abs() > a.abs();
            return Some(Number::new(
                result,
                nearest.bits() - u64::from(rounded_away),
            ));
        }
        F2F | F2FRte => a,
        FSign if a == 0.0 || a.is_nan() => a,
        FSign => a.signum(),
        FAdd => a + b,
        FSub => a - b,
        FMul => a * b,
        FDiv => a / b,
        FRcp => 1.0 / a,
        FRem if b != 0.0 => a - round(b * libm::trunc(round(a / b))),
        FMod if b != 0.0 => a - round(b * libm::floor(round(a / b))),
        // Going through a double would round twice.
        FFma if result == Scalar::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        FFma => libm::fma(a, b, c),
        FFloor => libm::floor(a),
        FCeil => libm::ceil(a),
        FTrunc => libm::trunc(a),
        FRound | FRoundEven => libm::rint(a),
        FFract => a - libm::floor(a),
        FSqrt if a >= 0.0 => libm::sqrt(a),
        // At zero this and the logarithms are infinite on every GPU, and lowerings rely on that.
        FRsq if a >= 0.0 => 1.0 / libm::sqrt(a),
        FExp => libm::exp(a),
        FExp2 => libm::exp2(a),
        FLog if a >= 0.0 => libm::log(a),
        FLog2 if a >= 0.0 => libm::log2(a),
        FPow if a > 0.0 || (a == 0.0 && b > 0.0) => libm::pow(a.abs(), b),
        FSin => libm::sin(a),
        FCos => libm::cos(a),
        FTan => libm::tan(a),
        FAsin if a.abs() <= 1.0 => libm::asin(a),
        FAcos if a.abs() <= 1.0 => libm::acos(a),
        FAtan => libm::atan(a),
        FAtan2 if a != 0.0 || b != 0.0 => libm::atan2(a, b),
        FSinh => libm::sinh(a),
        FCosh => libm::cosh(a),
        FTanh => libm::tanh(a),
        FAsinh => libm::asinh(a),
        FAcosh if a >= 1.0 => libm::acosh(a),
        FAtanh if a.abs() < 1.0 => libm::atanh(a),
        FRadians => a * round(std::f64::consts::PI / 180.0),
        FDegrees => a * round(180.0 / std::f64::consts::PI),
        FMin | NMin => min(a, b),
        FMax | NMax => max(a, b),
        FClamp | NClamp if b.partial_cmp(&c) != Some(Greater) => min(max(a, b), c),
        FSat => min(max(a, 0.0), 1.0),
        FMix => round(a * round(1.0 - c)) + round(b * c),
        FStep if b < a => 0.0,
        FStep => 1.0,
        // GLSL leaves reversed edges undefined, but shaders rely on the formula for them.
        FSmoothstep if a != b => {
            let position = round(round(c - a) / round(b - a));
            let t = min(max(position, 0.0), 1.0);
            round(t * t) * round(3.0 - round(2.0 * t))
        }
        FQuantize16 => match Number::from_float(Scalar::F16, a).float() {
            tiny if tiny.abs() < SMALLEST_NORMAL_HALF => 0f64.copysign(a),
            half => half,
        },
        FSignificand if a.is_finite() => libm::frexp(a).0,
        FLdexp => {
            let exponent = srcs[1]
                .signed()
                .clamp(-MAX_LDEXP_EXPONENT, MAX_LDEXP_EXPONENT);
            libm::ldexp(a, exponent as i32)
        }
        // The sources are outside the domain that a guard above gives, or `op` is no float
        // operation.
        _ => return None,
    };
    Some(Number::from_float(result, value))
}

/// IEEE 754's `minimumNumber`: it skips a NaN and puts -0 below 0, so it commutes.
fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || (!b.is_nan() && b.total_cmp(&a) == Less) {
        b
    } else {
        a
    }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// The result of a comparison. Those that end in `U` are also true if either side is a NaN.
#[inline]
pub(super) fn test(op: AluOp, a: f64, b: f64) -> Option<bool> {
    use AluOp::*;
    let order = a.partial_cmp(&b);
    Some(match op {
        FEq => a == b,
        FNe => matches!(order, Some(Less | Greater)),
        FLt => a < b,
        FLe => a <= b,
        FGt => a > b,
        FGe => a >= b,
        FEqU => matches!(order, None | Some(Equal)),
        FNeU => a != b,
        FLtU => matches!(order, None | Some(Less)),
        FLeU => order != Some(Greater),
        FGtU => matches!(order, None | Some(Greater)),
        FGeU => order != Some(Less),
        IsNan => a.is_nan(),
        IsInf => a.is_infinite(),
        _ => return None,
    })
}

/// An operation from a float to an integer, or `None` if the integer cannot hold the result.
pub(super) fn to_int(op: AluOp, result: Scalar, a: f64) -> Option<u64> {
    let whole = libm::trunc(a);
    // How many values the result's type has.
    let span = libm::ldexp(1.0, result.bits() as i32);
    match op {
        AluOp::F2U if (0.0..span).contains(&whole) => Some(whole as u64),
        AluOp::F2S if (-span / 2.0..span / 2.0).contains(&whole) => Some(whole as i64 as u64),
        AluOp::FExponent if a.is_finite() => Some(libm::frexp(a).1 as u64),
        _ => None,
    }
}

pub(super) fn from_int(op: AluOp, result: Scalar, a: Number) -> Number {
    let exact = if op == AluOp::S2F {
        i128::from(a.signed())
    } else {
        i128::from(a.bits())
    };
    // Going through a double would round a 64-bit integer twice.
    let value = if result == Scalar::F32 {
        f64::from(exact as f32)
    } else {
        exact as f64
    };
    Number::from_float(result, value)
}
