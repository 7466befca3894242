//! Fuses products and sums, which a GPU does in one instruction.
//!
//! ```text
//! %p = fmul %a, %b
//! %s = fadd %p, %c        =>        %s = ffma %a, %b, %c
//! ```
//!
//! A fused product is not rounded, so both operations must allow contraction. A product that
//! anything else needs is left alone: fusing it would save nothing, and keep its factors alive.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Flags, Inst, Op, Shader, Table, Value};

use super::AluSet;
use crate::algebra::FloatRules;

/// Fuses the products that only sums use, in code that has only the arithmetic of `alu`. It leaves
/// the products themselves for dead-code removal. With `exact`, nothing is fused.
#[tracing::instrument(level = "debug", skip_all)]
pub fn fuse_multiply_add(shader: &mut Shader, alu: &AluSet, exact: bool) -> Progress {
    let rules = FloatRules::new(shader, exact);
    let may_contract = |shader: &Shader, inst: Inst, op: AluOp| {
        shader.op(inst) == Op::Alu(op)
            && !rules
                .restrictions(shader, inst)
                .contains(Flags::NO_CONTRACT)
    };

    // Whether anything but a sum that may be fused needs each value, itself or negated.
    let mut is_needed = Table::<Value, bool>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        if shader.op(inst) != Op::Alu(AluOp::FNeg) && !may_contract(shader, inst, AluOp::FAdd) {
            for src in shader.srcs(inst) {
                is_needed[without_negation(shader, src)] = true;
            }
        }
    }

    // The negations that the current region has made so far, by what they negate.
    let mut negations = HashMap::new();
    rewrite_each(shader, |b, sum| {
        if b.op(sum).is_terminator() && !negations.is_empty() {
            negations = HashMap::new();
        }
        let ty = b.ty(sum);
        if !may_contract(b, sum, AluOp::FAdd) || !alu.allows(AluOp::FFma, ty, &[ty; 3]) {
            return Rewrite::Keep;
        }
        for position in 0..2 {
            let term = b.src(sum, position);
            let other = b.src(sum, 1 - position);
            let product = without_negation(b, term);
            let is_only_summed = !is_needed[product] && without_negation(b, other) != product;
            if !is_only_summed || !may_contract(b, product.inst(), AluOp::FMul) {
                continue;
            }
            let mut factors = [b.src(product, 0), b.src(product, 1)];
            if term != product {
                negate_one(b, &mut factors, &mut negations);
            }
            b.use_flags(b.flags(sum).merge(b.flags(product)) & Flags::INHERITED);
            return Rewrite::Value(b.alu(AluOp::FFma, &[factors[0], factors[1], other]));
        }
        Rewrite::Keep
    })
}

/// Negates a product through the factor for which that costs least.
fn negate_one(
    b: &mut Builder<'_>,
    factors: &mut [Value; 2],
    negations: &mut HashMap<Value, Value>,
) {
    let is_free = |&factor: &Value| {
        b.is_constant(factor)
            || without_negation(b, factor) != factor
            || negations.contains_key(&factor)
    };
    let position = usize::from(!is_free(&factors[0]));
    let factor = &mut factors[position];
    *factor = match without_negation(b, *factor) {
        positive if positive != *factor => positive,
        positive => *negations
            .entry(positive)
            .or_insert_with(|| b.fneg(positive)),
    };
}

fn without_negation(shader: &Shader, value: Value) -> Value {
    match shader.op(value) {
        Op::Alu(AluOp::FNeg) => shader.src(value, 0),
        _ => value,
    }
}
