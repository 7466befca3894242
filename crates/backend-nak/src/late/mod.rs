//! The last changes to scalar code, once no shared pass needs to understand it any more.
//!
//! | module | does |
//! |---|---|
//! | `memory` | gives each load, store and atomic its instruction, and a constant base |
//! | `textures` | lets a texture instruction read its handle from a bank |
//! | `arithmetic` | replaces what the hardware has in another form, and fuses integer sums |
//!
//! Each leaves its own result alone, so a driver can add code and legalise the stage again.

mod arithmetic;
mod memory;
mod textures;

use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Op, Shader, Stage, Value};
use ir_passes::opt::remove_dead_code;

pub(crate) use self::memory::split_constant;
use crate::Key;
use crate::hardware::texture::NO_BANK_HANDLES_SM;
use crate::intrinsics::NakOp;

pub(crate) fn lower(shader: &mut Shader, stage: Stage, key: &Key) -> Progress {
    let mut progress = rewrite_each(shader, |b, inst| {
        if let Some(op) = b.intrinsic_of(inst) {
            return memory::lower(b, stage, op);
        }
        match b.intrinsic_of(inst) {
            Some(NakOp::TexNv(tex)) if key.sm < NO_BANK_HANDLES_SM => textures::use_bank(b, tex),
            Some(op) => memory::fold_base(b, op),
            None if matches!(b.op(inst), Op::Intrinsic(..) | Op::Alu(_)) => arithmetic::lower(b),
            None => Rewrite::Keep,
        }
    });
    if progress.changed() {
        // The sums that became bases must not count as uses.
        remove_dead_code(shader);
    }
    progress |= arithmetic::fuse_integer_sums(shader);
    progress
}

/// The value whose bits `value` has, without the bitcasts between scalars that lead to it.
fn without_bitcasts(shader: &Shader, mut value: Value) -> Value {
    while shader.op(value) == Op::Alu(AluOp::Bitcast) {
        let source = shader.src(value, 0);
        if !(shader.ty(source).is_scalar() && shader.ty(source).is_int()) {
            break;
        }
        value = source;
    }
    value
}
