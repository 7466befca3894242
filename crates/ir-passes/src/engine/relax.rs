//! Marks 32-bit float operations as relaxed, so that a driver may do them in 16 bits.
//!
//! Types and variables keep their precision. So do the operations that are about a float's bits.

use ir_builder::Progress;
use ir_core::intrinsics::{ImageOp, Load};
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature};

use super::shared::{is_f32, is_move};

/// Marks arithmetic, comparisons, loads, texture results and parameters of 32-bit floats as relaxed.
#[tracing::instrument(level = "debug", skip_all)]
pub fn relax_float_ops(shader: &mut Shader) -> Progress {
    let mut marked: Vec<Inst> = Vec::new();
    for inst in shader.all_insts() {
        if let Some(label) = shader.op(inst).label() {
            let params = shader.params(label).iter().map(|param| param.inst());
            marked.extend(params.filter(|&param| is_f32(shader.ty(param))));
        } else if can_relax(shader, inst) {
            marked.push(inst);
        }
    }
    marked.retain(|&inst| !shader.flags(inst).contains(Flags::RELAXED));
    for &inst in &marked {
        shader.set_flags(inst, shader.flags(inst) | Flags::RELAXED);
    }
    (!marked.is_empty()).into()
}

fn can_relax(shader: &Shader, inst: Inst) -> bool {
    let gives_f32 = is_f32(shader.ty(inst));
    match shader.op(inst) {
        Op::Alu(op) if op.signature() == Signature::FloatTest => {
            is_f32(shader.ty(shader.src(inst, 0)))
        }
        Op::Alu(op) => gives_f32 && (is_arithmetic(op) || op == AluOp::F2F),
        op if is_move(op) => gives_f32,
        _ => gives_f32 && (shader.is::<Load>(inst) || shader.is_of::<ImageOp>(inst)),
    }
}

/// Whether `op`, when it gives floats, means the same at any width.
pub(super) fn is_arithmetic(op: AluOp) -> bool {
    use Signature::*;
    match op.signature() {
        Float => !matches!(op, AluOp::FQuantize16 | AluOp::FSignificand),
        FloatReduce | FloatVector | Ldexp | Select | IntToFloat => true,
        Special => !matches!(op, AluOp::Bitcast | AluOp::CopyLogical),
        _ => false,
    }
}
