//! Arithmetic that the hardware has in another form than the IR.

use std::f64::consts::TAU;

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{Axis, Derivative};
use ir_core::{AluOp, Op, Scalar, Shader, Table, Type, Value, Values};

use super::without_bitcasts;
use crate::intrinsics::{CosNv, ImadNv, LeaNv, SinNv};

pub(super) fn lower(b: &mut Builder<'_>) -> Rewrite {
    let inst = b.current();
    let ty = b.current_type();
    Rewrite::Value(match b.op(inst) {
        // From Volta on, the instructions take whole turns (`nak_nir.c`).
        Op::Alu(op @ (AluOp::FSin | AluOp::FCos)) if ty == Type::F32 => {
            let per_radian = b.imm_float(ty, 1.0 / TAU);
            let turns = b.fmul(b.src(inst, 0), per_radian);
            match op {
                AluOp::FSin => b.emit(ty, SinNv { turns }),
                _ => b.emit(ty, CosNv { turns }),
            }
        }
        Op::Alu(AluOp::FMin) if ty == Type::F64 => pick_double(b, Extreme::Least),
        Op::Alu(AluOp::FMax) if ty == Type::F64 => pick_double(b, Extreme::Greatest),
        _ => match b.intrinsic::<Derivative>(inst) {
            Some(derivative) if ty != Type::F32 || derivative.axis == Axis::Width => {
                split_derivative(b, derivative)
            }
            _ => return Rewrite::Keep,
        },
    })
}

#[derive(Clone, Copy)]
enum Extreme {
    Least,
    Greatest,
}

/// From Volta on there is no minimum or maximum of doubles (`nak/api.rs`). Like the instruction for
/// floats, this prefers a number to a NaN, and takes -0 to be below 0.
fn pick_double(b: &mut Builder<'_>, extreme: Extreme) -> Value {
    let first = b.src(b.current(), 0);
    let second = b.src(b.current(), 1);
    // The second wins if these two are in rising order.
    let [low, high] = match extreme {
        Extreme::Least => [second, first],
        Extreme::Greatest => [first, second],
    };
    let is_less = b.flt(low, high);
    let is_equal = b.feq(low, high);
    let low_bits = b.bitcast(low, Scalar::I64.into());
    let zero = b.zero(Scalar::I64.into());
    let has_sign = b.slt(low_bits, zero);
    let is_less_by_sign = b.and(is_equal, has_sign);
    let is_rising = b.or(is_less, is_less_by_sign);
    let first_is_nan = b.alu(AluOp::FNeU, &[first, first]);
    let second_wins = b.or(is_rising, first_is_nan);
    b.select(second_wins, second, first)
}

/// The hardware takes the derivative of one `f32` along one axis.
fn split_derivative(b: &mut Builder<'_>, derivative: Derivative) -> Value {
    let scalar = b
        .current_type()
        .scalar()
        .expect("a derivative is of floats");
    let mut slopes = Values::new();
    for &component in b.components(derivative.value).iter() {
        let value = b.convert(component, Scalar::F32);
        let along = |b: &mut Builder<'_>, axis| {
            b.emit(
                Type::F32,
                Derivative {
                    value,
                    axis,
                    ..derivative
                },
            )
        };
        let slope = if derivative.axis == Axis::Width {
            let [x, y] = [Axis::X, Axis::Y].map(|axis| {
                let slope = along(b, axis);
                b.fabs(slope)
            });
            b.fadd(x, y)
        } else {
            along(b, derivative.axis)
        };
        slopes.push(b.convert(slope, scalar));
    }
    b.vector(&slopes)
}

/// Makes one instruction of a sum and a product or a shift that only sums use.
pub(super) fn fuse_integer_sums(shader: &mut Shader) -> Progress {
    let mut is_needed = Table::<Value, bool>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        let is_alias = without_bitcasts(shader, inst.value()) != inst.value();
        if shader.op(inst) != Op::Alu(AluOp::IAdd) && !is_alias {
            for src in shader.srcs(inst) {
                is_needed[without_bitcasts(shader, src)] = true;
            }
        }
    }
    rewrite_each(shader, |b, sum| {
        let ty = b.ty(sum);
        if b.op(sum) != Op::Alu(AluOp::IAdd) || !ty.is_scalar() || ty.bits() < u32::BITS {
            return Rewrite::Keep;
        }
        for position in 0..2 {
            let term = without_bitcasts(b, b.src(sum, position));
            let other = b.src(sum, 1 - position);
            match b.op(term) {
                _ if is_needed[term] => {}
                Op::Alu(AluOp::IShl)
                    if let Some(shift) = b.const_u32(b.src(term, 1))
                        && shift < ty.bits() =>
                {
                    let lea = LeaNv {
                        a: other,
                        b: b.src(term, 0),
                        shift,
                    };
                    return Rewrite::Value(b.emit(ty, lea));
                }
                Op::Alu(AluOp::IMul) if ty.bits() == u32::BITS => {
                    let imad = ImadNv {
                        a: b.src(term, 0),
                        b: b.src(term, 1),
                        c: other,
                    };
                    return Rewrite::Value(b.emit(ty, imad));
                }
                _ => {}
            }
        }
        Rewrite::Keep
    })
}
