//! Fits sines, cosines and derivatives to the hardware.

use std::f32::consts::TAU;

use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{Axis, Derivative};
use ir_core::{AluOp, Inst, Op, Scalar, Type, Value, Values};

/// `sin` and `cos` lose precision far from 0, so whole turns are taken off the angle first (compare
/// `ir3_nir_trig.py`). An angle from -π to π stays exactly as it is.
pub(super) fn reduce_angle(b: &mut Builder<'_>, op: AluOp, inst: Inst) -> Rewrite {
    let angle = b.src(inst, 0);
    let minus_turn = b.imm_f32(-TAU);
    let is_reduced = b.op(angle) == Op::Alu(AluOp::FFma)
        && b.op(b.src(angle, 0)) == Op::Alu(AluOp::FRoundEven)
        && b.src(angle, 1) == minus_turn;
    if is_reduced || b.ty(angle) != Type::F32 {
        return Rewrite::Keep;
    }
    let per_turn = b.imm_f32(TAU.recip());
    let turns = b.fmul(angle, per_turn);
    let whole_turns = b.alu(AluOp::FRoundEven, &[turns]);
    let reduced = b.alu(AluOp::FFma, &[whole_turns, minus_turn, angle]);
    Rewrite::Value(b.alu(op, &[reduced]))
}

/// The hardware takes the derivative of one `f32`, along one axis.
pub(super) fn split_derivative(b: &mut Builder<'_>, whole: Derivative) -> Rewrite {
    let ty = b.current_type();
    if ty == Type::F32 && whole.axis != Axis::Width {
        return Rewrite::Keep;
    }
    let scalar = ty.scalar().expect("a derivative is of floats");
    let mut slopes = Values::new();
    for &component in b.components(whole.value).iter() {
        let value = b.convert(component, Scalar::F32);
        let slope = scalar_derivative(b, Derivative { value, ..whole });
        slopes.push(b.convert(slope, scalar));
    }
    Rewrite::Value(b.vector(&slopes))
}

fn scalar_derivative(b: &mut Builder<'_>, derivative: Derivative) -> Value {
    if derivative.axis != Axis::Width {
        return b.emit(Type::F32, derivative);
    }
    let [along_x, along_y] = [Axis::X, Axis::Y].map(|axis| {
        let slope = b.emit(Type::F32, Derivative { axis, ..derivative });
        b.fabs(slope)
    });
    b.fadd(along_x, along_y)
}
