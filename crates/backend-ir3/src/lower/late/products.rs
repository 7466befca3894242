//! Builds 32-bit products from narrower ones.
//!
//! The hardware multiplies 16 or 24 bits. With `a = 2^16 × ah + al`, and the same for `b`, the low
//! 32 bits of a product are `al × bl + 2^16 × (al × bh + bl × ah)` (`ir3_nir_imul.py`):
//!
//! ```text
//! imul %a, %b    =>    %low = umul_16x16_ir3 %a, %b
//!                      %part = imadsh_mix16_ir3 %a, %b, %low
//!                      imadsh_mix16_ir3 %b, %a, %part
//! ```
//!
//! A term whose high half is known to be 0 is left out, and two factors that are known to fit in 24
//! bits need only `imul24_ir3`. A sum takes such a product in, as `imad24_ir3`.

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Inst, Op, Shader, Type, Value};

use crate::intrinsics::{Imad24Ir3, ImadshMix16Ir3, Imul24Ir3, Umul16x16Ir3};

const HALF_BITS: u32 = 16;
/// The bits of a factor of `imul24_ir3`, less its sign.
const SMALL_BITS: u32 = 23;
/// How many operations deep a factor's width is looked for.
const WIDTH_DEPTH: u32 = 4;

pub(super) fn lower(shader: &mut Shader) -> Progress {
    rewrite_each(shader, |b, inst| {
        let ty = b.ty(inst);
        let value = match b.op(inst) {
            _ if !ty.is_int() || ty.bits() != u32::BITS => None,
            Op::Alu(AluOp::IMul) => Some(product(b, ty, b.src(inst, 0), b.src(inst, 1))),
            Op::Alu(AluOp::IAdd) => fuse_sum(b, inst),
            _ => None,
        };
        value.map_or(Rewrite::Keep, Rewrite::Value)
    })
}

fn product(b: &mut Builder<'_>, ty: Type, one: Value, other: Value) -> Value {
    for (value, factor) in [(one, other), (other, one)] {
        if let Some(factor) = b.const_u32(factor)
            && factor.is_power_of_two()
        {
            return b.ishl_imm(value, factor.ilog2());
        }
    }
    let width = |value| used_bits(b, value, WIDTH_DEPTH);
    let widths = [width(one), width(other)];
    if widths.iter().all(|&bits| bits <= SMALL_BITS) {
        return b.emit(ty, Imul24Ir3 { a: one, b: other });
    }
    let mut sum = b.emit(ty, Umul16x16Ir3 { a: one, b: other });
    for (low, high, high_width) in [(one, other, widths[1]), (other, one, widths[0])] {
        if high_width > HALF_BITS {
            sum = b.emit(
                ty,
                ImadshMix16Ir3 {
                    a: low,
                    b: high,
                    sum,
                },
            );
        }
    }
    sum
}

fn fuse_sum(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (product, sum) = (0..2).find_map(|position| {
        let product: Imul24Ir3 = b.intrinsic(b.src(inst, position))?;
        Some((product, b.src(inst, 1 - position)))
    })?;
    Some(b.emit(
        b.ty(inst),
        Imad24Ir3 {
            a: product.a,
            b: product.b,
            sum,
        },
    ))
}

/// How many of the low bits of a 32-bit `value` may be set.
fn used_bits(shader: &Shader, value: Value, depth: u32) -> u32 {
    if let Some(constant) = shader.const_u32(value) {
        return u32::BITS - constant.leading_zeros();
    }
    let (Op::Alu(op), Some(deeper)) = (shader.op(value), depth.checked_sub(1)) else {
        return u32::BITS;
    };
    let src = |position| used_bits(shader, shader.src(value, position), deeper);
    let shift = || {
        shader
            .const_u32(shader.src(value, 1))
            .filter(|&count| count < u32::BITS)
    };
    let bits = match op {
        AluOp::IAnd | AluOp::UMin => src(0).min(src(1)),
        AluOp::IOr | AluOp::IXor | AluOp::UMax => src(0).max(src(1)),
        AluOp::IAdd => src(0).max(src(1)) + 1,
        AluOp::Select => src(1).max(src(2)),
        AluOp::UShr => src(0).saturating_sub(shift().unwrap_or(0)),
        AluOp::IShl => src(0) + shift().unwrap_or(u32::BITS),
        AluOp::U2U => shader.ty(shader.src(value, 0)).bits(),
        _ => u32::BITS,
    };
    bits.min(u32::BITS)
}
