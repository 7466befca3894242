//! The arithmetic that only this hardware has.

use std::f64::consts::TAU;

use ir_core::{Scalar, Value};
use ir_exec::{Invocation, Word};

use super::set_results;
use crate::Packing;
use crate::hardware::Bits;
use crate::intrinsics::AcoOp;

pub(super) fn execute(run: &mut dyn Invocation, op: AcoOp) {
    let scalar = run.result_type().scalar().expect("it is numeric");
    let float = |value: Value| run.src(value)[0].float(scalar);
    let to_word =
        |value: Option<f64>| value.map_or(Word::UNDEFINED, |value| Word::from_float(scalar, value));
    match op {
        AcoOp::SinAmd(op) => {
            run.set_result(0, to_word(float(op.turns).map(|turns| (TAU * turns).sin())))
        }
        AcoOp::CosAmd(op) => {
            run.set_result(0, to_word(float(op.turns).map(|turns| (TAU * turns).cos())))
        }
        AcoOp::CubeAmd(op) => {
            if let (Some(x), Some(y), Some(z)) = (float(op.x), float(op.y), float(op.z)) {
                set_results(run, project(x, y, z).map(|part| to_word(Some(part))));
            }
        }
        AcoOp::PackAmd(op) => {
            let [low, high] = [op.low, op.high]
                .map(|channel| run.src(channel)[0].map(|bits| narrow(op.packing, bits as u32)));
            run.set_result(0, Bits::half(1).replace(low, high));
        }
        _ => unreachable!("other intrinsics are not sent here"),
    }
}

/// Vulkan's "Cube Map Face Selection": t, s, twice the major axis, and the face.
fn project(x: f64, y: f64, z: f64) -> [f64; 4] {
    let side = |major: f64| f64::from(major < 0.0);
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        [-y, if z < 0.0 { -x } else { x }, 2.0 * z, 4.0 + side(z)]
    } else if y.abs() >= x.abs() {
        [if y < 0.0 { -z } else { z }, x, 2.0 * y, 2.0 + side(y)]
    } else {
        [-y, if x < 0.0 { z } else { -z }, 2.0 * x, side(x)]
    }
}

/// One channel as 16 bits.
fn narrow(packing: Packing, bits: u32) -> u64 {
    let float = f64::from(f32::from_bits(bits));
    let half = match packing {
        Packing::Fp16 => {
            let nearest = Scalar::F16.float_bits(float);
            let was_rounded_away = Scalar::F16.float_value(nearest).abs() > float.abs();
            nearest as u16 - u16::from(was_rounded_away)
        }
        Packing::Unorm16 => (float.clamp(0.0, 1.0) * f64::from(u16::MAX)).round_ties_even() as u16,
        Packing::Snorm16 => {
            (float.clamp(-1.0, 1.0) * f64::from(i16::MAX)).round_ties_even() as i16 as u16
        }
        Packing::Uint16 => bits.min(u16::MAX.into()) as u16,
        Packing::Sint16 => (bits as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u16,
    };
    half.into()
}
