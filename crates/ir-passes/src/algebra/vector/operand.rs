//! Operands that an operation can take in a cheaper form.

use std::ops::Range;

use ir_builder::Rewrite;
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature, Value};

use super::gather::trace_all;
use crate::algebra::edit;

/// The first SPIR-V version in which one `bool` can select between vectors.
const SCALAR_SELECT_VERSION: (u8, u8) = (1, 4);

/// Gives the ALU operation `inst` cheaper sources: a constant index for a dynamic one, a scalar for
/// a vector of its copies, or a value for a cast of it.
pub(in crate::algebra) fn simplify_alu(shader: &mut Shader, inst: Inst, op: AluOp) -> Rewrite {
    let src = |index| shader.src(inst, index);
    let constant_index = |position| {
        shader
            .const_u32(src(position))
            .filter(|&index| index < shader.ty(src(0)).components())
    };
    match op {
        AluOp::ExtractDynamic if let Some(index) = constant_index(1) => {
            edit(shader, inst, Op::Extract(index), &[src(0)])
        }
        AluOp::InsertDynamic if let Some(index) = constant_index(2) => {
            edit(shader, inst, Op::Insert(index), &[src(0), src(1)])
        }
        AluOp::FMul if let Some(by) = repeated_scalar(shader, src(1)) => {
            edit(shader, inst, Op::Alu(AluOp::Scale), &[src(0), by])
        }
        AluOp::FMul if let Some(by) = repeated_scalar(shader, src(0)) => {
            edit(shader, inst, Op::Alu(AluOp::Scale), &[src(1), by])
        }
        AluOp::Select
            if shader.origin.version >= SCALAR_SELECT_VERSION
                && let Some(condition) = repeated_scalar(shader, src(0)) =>
        {
            edit(shader, inst, Op::Alu(op), &[condition, src(1), src(2)])
        }
        AluOp::Bitcast | AluOp::CopyLogical if shader.op(src(0)) == Op::Alu(op) => {
            edit(shader, inst, Op::Alu(op), &[shader.src(src(0), 0)])
        }
        _ if !takes_either_sign(op) => Rewrite::Keep,
        _ => match op.signature() {
            Signature::Int
            | Signature::IntTest
            | Signature::Shift
            | Signature::IntToFloat
            | Signature::IntToInt => skip_sign_casts(shader, inst, 0..op.arity()),
            // Only the offset and the count, which come last, are free to differ from the result.
            Signature::Bitfield => skip_sign_casts(shader, inst, op.arity() - 2..op.arity()),
            _ => Rewrite::Keep,
        },
    }
}

/// Whether the sources of the integer operation `op` may differ from its result in signedness.
/// SPIR-V allows that for all but a few.
pub(super) fn takes_either_sign(op: AluOp) -> bool {
    !matches!(
        op,
        AluOp::UDiv | AluOp::UMod | AluOp::BitReverse | AluOp::UMulHigh | AluOp::SMulHigh
    )
}

/// The scalar that the construct `vector` repeats in every component, if it does.
fn repeated_scalar(shader: &Shader, vector: Value) -> Option<Value> {
    if shader.op(vector) != Op::Construct || !shader.origin.can_compute(shader.ty(vector)) {
        return None;
    }
    let lanes = trace_all(shader, vector);
    lanes[0]
        .scalar
        .filter(|_| lanes.iter().all(|lane| *lane == lanes[0]))
}

/// Reads through bitcasts that change only signedness, in sources that may have either.
pub(in crate::algebra) fn skip_sign_casts(
    shader: &mut Shader,
    inst: Inst,
    srcs: Range<usize>,
) -> Rewrite {
    let mut outcome = Rewrite::Keep;
    for index in srcs {
        let cast = shader.src(inst, index);
        if shader.op(cast) == Op::Alu(AluOp::Bitcast) {
            let inner = shader.src(cast, 0);
            let to = shader.ty(cast);
            if shader.ty(inner).is_int() && shader.ty(inner).bits() == to.bits() {
                let non_uniform = shader.flags(cast) & Flags::NON_UNIFORM;
                shader.set_flags(inner, shader.flags(inner) | non_uniform);
                shader.set_src(inst, index, inner);
                outcome = Rewrite::Changed;
            }
        }
    }
    outcome
}
