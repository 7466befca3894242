//! The last step, on scalar code: from shared operations to the hardware's own forms of them.
//!
//! Until here buffer accesses and products have their shared forms, which the optimiser understands.
//! Everything that is built here must be on the closed list already, but for products.

mod floats;
mod products;
mod storage;
mod uniforms;

use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::MemoryOp;
use ir_core::{AluOp, Op, Shader};

use crate::Key;
use crate::layout::CONSTANT_DATA_BUFFER;

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower(shader: &mut Shader, key: &Key) -> Progress {
    let progress = rewrite_each(shader, |b, inst| {
        if let Op::Alu(op @ (AluOp::FSin | AluOp::FCos)) = b.op(inst) {
            return floats::reduce_angle(b, op, inst);
        }
        if let Some(derivative) = b.intrinsic(inst) {
            return floats::split_derivative(b, derivative);
        }
        match b.intrinsic_of(inst) {
            Some(MemoryOp::LoadUbo(load)) => {
                let is_robust = key.robustness.uniform_buffers;
                Rewrite::Value(uniforms::load(
                    b,
                    load.buffer,
                    load.offset,
                    load.align,
                    is_robust,
                ))
            }
            Some(MemoryOp::LoadConstantData(load)) => {
                let buffer = b.imm_u32(CONSTANT_DATA_BUFFER);
                Rewrite::Value(uniforms::load(b, buffer, load.offset, load.align, false))
            }
            Some(op) => storage::lower(b, op, key.storage_descriptors),
            None => Rewrite::Keep,
        }
    });
    progress | products::lower(shader)
}
