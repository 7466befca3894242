//! Small pieces of code that several lowerings build.

use std::ops::Range;

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsic::Intrinsic;
use ir_core::{Op, Shader, Type, Value};
use ir_passes::function::lower_returns;

use crate::hardware::Bits;

/// Adds code that every invocation runs last, in uniform control flow.
pub(super) fn at_end(shader: &mut Shader, mut add: impl FnMut(&mut Builder<'_>)) {
    lower_returns(shader);
    rewrite_each(shader, |b, inst| {
        if b.op(inst) == Op::Return {
            add(b);
        }
        Rewrite::Keep
    });
}

/// Replaces the current instruction by `intrinsic`, which has the same result or none.
pub(super) fn replace_with(b: &mut Builder<'_>, intrinsic: impl Intrinsic) -> Rewrite {
    let ty = b.current_type();
    if ty == Type::VOID {
        b.effect(intrinsic);
        Rewrite::Remove
    } else {
        Rewrite::Value(b.emit(ty, intrinsic))
    }
}

/// Builds a loop that runs `body` for every `step`th number of `range`.
pub(super) fn for_range(
    b: &mut Builder<'_>,
    range: Range<Value>,
    step: u32,
    body: impl FnOnce(&mut Builder<'_>, Value),
) {
    b.repeat(&[range.start], &[], |b, carried, labels| {
        let counter = carried[0];
        let is_done = b.uge(counter, range.end);
        b.jump_if(is_done, labels.exit, &[]);
        body(b, counter);
        [b.iadd_imm(counter, step)].into()
    });
}

/// `base + index * stride`.
pub(super) fn add_scaled(b: &mut Builder<'_>, base: Value, index: Value, stride: u32) -> Value {
    let index = b.bitcast(index, Type::U32);
    let skipped = b.imul_imm(index, stride);
    b.iadd(base, skipped)
}

/// A dword with each value that is given in its field, and 0 elsewhere.
pub(super) fn pack_fields(b: &mut Builder<'_>, fields: &[(Option<Value>, Bits)]) -> Value {
    let mut word = b.imm_u32(0);
    for &(value, bits) in fields {
        let Some(value) = value else { continue };
        let masked = b.iand_imm(value, bits.mask());
        let placed = b.ishl_imm(masked, bits.first);
        word = b.ior(word, placed);
    }
    word
}
