//! Scaling a dot product in place of the vector that goes into it.
//!
//! ```text
//! %n = normalize %v            %s = frsq (dot %v, %v)
//! %r = dot %n, %l       =>     %r = fmul (dot %v, %l), %s
//! ```
//!
//! That is one multiplication in place of three. A scale passes unchanged through what is linear in
//! the vector: a negation, a matrix, and the incident vector of `reflect`. It ends in a dot product
//! or another scale, for one multiplication. If it is positive, it vanishes in a `normalize`, so the
//! inner one of `normalize(m * normalize(v))` goes altogether.
//!
//! A backward walk adds up what it would cost the users of each vector to take over its scale. A
//! forward walk then defers the scales for which that is less than the vector has components.

use std::cell::LazyCell;

use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Inst, Op, Shader, Table, Value, Values};

use super::{Facts, may_have_alu};
use crate::analysis::pressure::peak_live_scalars;
use crate::opt::{OptOptions, UniformWork};

/// What it would take for the users of a vector to get it unscaled.
#[derive(Clone, Copy, Default)]
struct Takeover {
    multiplications: u32,
    needs_positive_scale: bool,
    is_impossible: bool,
}

/// A vector as a scale times another vector.
#[derive(Clone, Copy)]
struct Scaled {
    vector: Value,
    scale: Value,
}

/// Defers each scale of a vector that its users can apply more cheaply.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn defer_scales(shader: &mut Shader, options: &OptOptions) -> Progress {
    if !may_have_alu(shader, |op| matches!(op, AluOp::Normalize | AluOp::Scale)) {
        return Progress::Unchanged;
    }
    let is_chosen = choose(shader, options);
    let mut deferred: Table<Value, Option<Scaled>> = Table::new();
    rewrite_each(shader, |b, inst| {
        let Op::Alu(op) = b.op(inst) else {
            return Rewrite::Keep;
        };
        let mut srcs: Values = b.srcs(inst).collect();
        let mut scale = None;
        for src in srcs.iter_mut() {
            if let Some(scaled) = deferred[*src] {
                *src = scaled.vector;
                scale = Some(scale.map_or(scaled.scale, |other| b.fmul(other, scaled.scale)));
            }
        }
        if scale.is_none() && !is_chosen[inst] {
            return Rewrite::Keep;
        }
        let vector = srcs[0];
        let scaled = match (op, scale) {
            (AluOp::Dot, Some(scale)) => {
                let dot = b.alu(op, &srcs);
                return Rewrite::Value(b.fmul(dot, scale));
            }
            (AluOp::Normalize, _) if !is_chosen[inst] => return Rewrite::Value(b.alu(op, &srcs)),
            (AluOp::Normalize, _) => {
                let square = b.dot(vector, vector);
                let scale = b.alu(AluOp::FRsq, &[square]);
                Scaled { vector, scale }
            }
            (AluOp::Scale, _) => {
                let scale = scale.map_or(srcs[1], |earlier| b.fmul(earlier, srcs[1]));
                if !is_chosen[inst] {
                    return Rewrite::Value(b.alu(op, &[vector, scale]));
                }
                Scaled { vector, scale }
            }
            (_, scale) => Scaled {
                vector: b.alu_as(op, b.ty(inst), &srcs),
                scale: scale.expect("a linear operation is rewritten only for its source"),
            },
        };
        deferred[inst.value()] = Some(scaled);
        Rewrite::Changed
    })
}

/// The normalisations and scalings to defer.
fn choose(shader: &Shader, options: &OptOptions) -> Table<Inst, bool> {
    let facts = Facts::of(shader, options);
    let has_free_uniforms = options.costs().uniform_work != UniformWork::EachInvocation;
    let mut takeovers: Table<Value, Takeover> = Table::with_bound(shader.inst_bound());
    let mut is_chosen = Table::new();
    // A deferred scale takes a register of its own, beside its vector.
    let peaks = LazyCell::new(|| peak_live_scalars(shader, |value| facts.values[value].is_uniform));
    let has_spare_registers = |head| peaks[head] < options.costs().max_live_scalars;
    // The heads of the loops that the walk is in.
    let mut loops = Vec::new();
    for inst in shader
        .functions()
        .flat_map(|function| shader.body(function).rev())
    {
        let own = takeovers[inst.value()];
        let fact = facts.values[inst.value()];
        let op = shader.op(inst);
        match op {
            Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => {
                loops.push(shader.head(end));
            }
            Op::Loop(_) => _ = loops.pop(),
            _ => {}
        }
        let is_open = matches!(op, Op::Alu(_)) && facts.may_regroup(shader, inst);
        let has_scale = match op {
            Op::Alu(AluOp::Normalize) => true,
            Op::Alu(AluOp::Scale) => !own.needs_positive_scale,
            _ => false,
        };
        let ty = shader.ty(inst);
        if is_open && has_scale && ty.is_vector() && !(fact.is_uniform && has_free_uniforms) {
            let pays = !own.is_impossible && own.multiplications < ty.components();
            is_chosen[inst] = pays && loops.last().is_none_or(|&head| has_spare_registers(head));
        }

        for (position, src) in shader.srcs(inst).enumerate() {
            let total = &mut takeovers[src];
            // A use in a loop would pay in each iteration.
            let can_take = is_open && facts.values[src].loop_depth == fact.loop_depth;
            match (op, position) {
                _ if !can_take => total.is_impossible = true,
                (Op::Alu(AluOp::Dot), _) | (Op::Alu(AluOp::Scale), 0) => total.multiplications += 1,
                (Op::Alu(AluOp::Normalize), _) => total.needs_positive_scale = true,
                (Op::Alu(AluOp::FNeg | AluOp::Reflect | AluOp::VecTimesMat), 0)
                | (Op::Alu(AluOp::MatTimesVec), 1) => {
                    total.multiplications += own.multiplications;
                    total.needs_positive_scale |= own.needs_positive_scale;
                    total.is_impossible |= own.is_impossible;
                }
                _ => total.is_impossible = true,
            }
        }
    }
    is_chosen
}
