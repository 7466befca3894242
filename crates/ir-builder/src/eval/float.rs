//! Float operations on one component.
//!
//! They are worked in doubles and rounded once, which for the basic operations on narrower floats
//! is the correctly rounded result.

use std::cmp::Ordering::{Equal, Greater, Less};

use ir_core::{AluOp, Scalar};

use super::Number;

#[inline]
pub(super) fn arithmetic(op: AluOp, result: Scalar, srcs: [Number; 3]) -> Option<Number> {
    use AluOp::*;
    let [a, b, c] = srcs.map(Number::float);
    let round = |value: f64| Number::from_float(result, value).float();
    let defined = |condition: bool| condition.then_some(());
    let sign = 1 << (result.bits() - 1);
    let value = match op {
        FNeg => return Some(Number::new(result, srcs[0].bits() ^ sign)),
        FAbs => return Some(Number::new(result, srcs[0].bits() & !sign)),
        F2FRtz => {
            let nearest = Number::from_float(result, a);
            return Some(Number::new(
                result,
                nearest.bits() - u64::from(nearest.float().abs() > a.abs()),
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
        FRem => defined(b != 0.0).map(|()| a - round(b * libm::trunc(round(a / b))))?,
        FMod => defined(b != 0.0).map(|()| a - round(b * libm::floor(round(a / b))))?,
        FFma if result == Scalar::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        FFma => libm::fma(a, b, c),
        FFloor => libm::floor(a),
        FCeil => libm::ceil(a),
        FTrunc => libm::trunc(a),
        FRound | FRoundEven => libm::rint(a),
        FFract => a - libm::floor(a),
        FSqrt => defined(a >= 0.0).map(|()| libm::sqrt(a))?,
        // At zero this and the logarithms are infinite on every GPU, and lowerings rely on that.
        FRsq => defined(a >= 0.0).map(|()| 1.0 / libm::sqrt(a))?,
        FExp => libm::exp(a),
        FExp2 => libm::exp2(a),
        FLog => defined(a >= 0.0).map(|()| libm::log(a))?,
        FLog2 => defined(a >= 0.0).map(|()| libm::log2(a))?,
        FPow => defined(a > 0.0 || (a == 0.0 && b > 0.0)).map(|()| libm::pow(a.abs(), b))?,
        FSin => libm::sin(a),
        FCos => libm::cos(a),
        FTan => libm::tan(a),
        FAsin => defined(a.abs() <= 1.0).map(|()| libm::asin(a))?,
        FAcos => defined(a.abs() <= 1.0).map(|()| libm::acos(a))?,
        FAtan => libm::atan(a),
        FAtan2 => defined(a != 0.0 || b != 0.0).map(|()| libm::atan2(a, b))?,
        FSinh => libm::sinh(a),
        FCosh => libm::cosh(a),
        FTanh => libm::tanh(a),
        FAsinh => libm::asinh(a),
        FAcosh => defined(a >= 1.0).map(|()| libm::acosh(a))?,
        FAtanh => defined(a.abs() < 1.0).map(|()| libm::atanh(a))?,
        FRadians => a * round(std::f64::consts::PI / 180.0),
        FDegrees => a * round(180.0 / std::f64::consts::PI),
        FMin | NMin => min(a, b),
        FMax | NMax => max(a, b),
        FClamp | NClamp => {
            defined(b.partial_cmp(&c) != Some(Greater)).map(|()| min(max(a, b), c))?
        }
        FSat => min(max(a, 0.0), 1.0),
        FMix => round(a * round(1.0 - c)) + round(b * c),
        FStep => f64::from(u8::from(b.partial_cmp(&a) != Some(Less))),
        // Undefined by the letter when the edges are reversed, but shaders rely on the formula.
        FSmoothstep => {
            let t =
                defined(a != b).map(|()| min(max(round(round(c - a) / round(b - a)), 0.0), 1.0))?;
            round(t * t) * round(3.0 - round(2.0 * t))
        }
        FQuantize16 => match Number::from_float(Scalar::F16, a).float() {
            tiny if tiny.abs() < SMALLEST_NORMAL_HALF => 0f64.copysign(a),
            half => half,
        },
        FSignificand => defined(a.is_finite()).map(|()| libm::frexp(a).0)?,
        FLdexp => libm::ldexp(a, srcs[1].signed().clamp(-4096, 4096) as i32),
        _ => return None,
    };
    Some(Number::from_float(result, value))
}

const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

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

pub(super) fn to_int(op: AluOp, result: Scalar, a: f64) -> Option<u64> {
    let (whole, span) = (libm::trunc(a), libm::ldexp(1.0, result.bits() as i32));
    match op {
        AluOp::F2U => (0.0..span).contains(&whole).then_some(whole as u64),
        AluOp::F2S => (-span / 2.0..span / 2.0)
            .contains(&whole)
            .then_some(whole as i64 as u64),
        _ => a.is_finite().then(|| libm::frexp(a).1 as u64),
    }
}

pub(super) fn from_int(op: AluOp, result: Scalar, a: Number) -> Number {
    let exact = if op == AluOp::S2F {
        i128::from(a.signed())
    } else {
        i128::from(a.bits())
    };
    // Going through a double would round a 64-bit integer twice.
    Number::from_float(
        result,
        if result == Scalar::F32 {
            f64::from(exact as f32)
        } else {
            exact as f64
        },
    )
}
