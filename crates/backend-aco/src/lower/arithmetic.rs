//! The arithmetic that the hardware has in another form.
//!
//! ```text
//! fsin %x                  ->  sin_amd (%x * 1 / 2π)
//! derivative %x, width     ->  |derivative %x, x| + |derivative %x, y|
//! ```

use std::f64::consts::TAU;

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{Axis, Derivative};
use ir_core::{AluOp, Op, Shader, Value, Values};

use crate::intrinsics::{CosAmd, SinAmd};

pub(crate) fn lower_arithmetic(shader: &mut Shader) -> Progress {
    rewrite_each(shader, |b, inst| {
        let ty = b.ty(inst);
        Rewrite::Value(match b.op(inst) {
            Op::Alu(AluOp::FSin) => {
                let turns = to_turns(b, b.src(inst, 0));
                b.emit(ty, SinAmd { turns })
            }
            Op::Alu(AluOp::FCos) => {
                let turns = to_turns(b, b.src(inst, 0));
                b.emit(ty, CosAmd { turns })
            }
            _ => match b.intrinsic::<Derivative>(inst) {
                Some(width) if width.axis == Axis::Width => sum_of_slopes(b, width),
                _ => return Rewrite::Keep,
            },
        })
    })
}

fn sum_of_slopes(b: &mut Builder<'_>, width: Derivative) -> Value {
    let ty = b.current_type();
    let slopes = [Axis::X, Axis::Y].map(|axis| b.emit(ty, Derivative { axis, ..width }));
    // The shared steps have split the vectors already, so this must make none but its result.
    let sums: Values = (0..ty.components())
        .map(|component| {
            let [x, y] = slopes.map(|slope| {
                let scalar = b.components(slope)[component as usize];
                b.fabs(scalar)
            });
            b.fadd(x, y)
        })
        .collect();
    b.vector(&sums)
}

fn to_turns(b: &mut Builder<'_>, radians: Value) -> Value {
    let scale = b.imm_float(b.ty(radians), 1.0 / TAU);
    b.fmul(radians, scale)
}
