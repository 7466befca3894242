//! The arithmetic that the hardware has in another form.
//!
//! ```text
//! fsin %x                  ->  sin_amd (%x * 1 / 2π)
//! derivative %x, width     ->  |derivative %x, x| + |derivative %x, y|
//! ```

use std::f64::consts::TAU;

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{Axis, Derivative};
use ir_core::{AluOp, Op, Shader, Value};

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
                Some(width) if width.axis == Axis::Width => {
                    let [x, y] = [Axis::X, Axis::Y].map(|axis| {
                        let slope = b.emit(ty, Derivative { axis, ..width });
                        b.fabs(slope)
                    });
                    b.fadd(x, y)
                }
                _ => return Rewrite::Keep,
            },
        })
    })
}

fn to_turns(b: &mut Builder<'_>, radians: Value) -> Value {
    let scale = b.imm_float(b.ty(radians), 1.0 / TAU);
    b.fmul(radians, scale)
}
