//! Matching and applying the rule table.

mod pattern;
mod table;
#[cfg(test)]
mod tests;

use ir_builder::{Rewrite, fold};
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature, Type, Value, Values};
use pattern::{Pattern, Rule, Shape};

use super::{FloatRules, edit};

/// Applies the first rule that matches `inst`, whose operation is `op`.
#[inline]
pub(super) fn apply(
    shader: &mut Shader,
    inst: Inst,
    op: AluOp,
    floats: &FloatRules,
    is_legal: &dyn Fn(AluOp, Type) -> bool,
) -> Rewrite {
    let shape = Shape::of(shader, inst);
    let swapped = if op.is_commutative() {
        shape.swapped()
    } else {
        shape
    };
    let applied = (table::rules_for(op).iter())
        .filter(|rule| rule.outline.admits(shape) || rule.outline.admits(swapped))
        .find_map(|rule| try_rule(shader, inst, rule, floats, is_legal));
    applied.unwrap_or(Rewrite::Keep)
}

#[inline(never)]
fn try_rule(
    shader: &mut Shader,
    inst: Inst,
    rule: &Rule,
    floats: &FloatRules,
    is_legal: &dyn Fn(AluOp, Type) -> bool,
) -> Option<Rewrite> {
    let matcher = Matcher {
        shader,
        floats,
        rule,
    };
    let found = matcher.matches(
        &rule.from,
        inst.value(),
        Match {
            bound: [None; 6],
            flags: shader.flags(inst),
        },
    )?;
    let ty = shader.ty(inst);
    let Pattern::Op(op, operands) = rule.to else {
        let value = constant_or_bound(shader, &rule.to, ty, &found)?;
        if shader.ty(value) == ty {
            return Some(Rewrite::Value(value));
        }
        // Integers may differ in signedness, and nothing else may differ.
        let resigned =
            ty.is_int() && shader.ty(value).is_int() && shader.ty(value).bits() == ty.bits();
        return resigned.then(|| edit(shader, inst, Op::Alu(AluOp::Bitcast), &[value]));
    };
    let srcs = sources(shader, op, operands, ty, &found)?;
    if !is_legal(op, shader.ty(srcs[srcs.len() - 1])) {
        return None;
    }
    let before = (shader.op(inst), shader.srcs(inst).collect::<Values>());
    edit(shader, inst, Op::Alu(op), &srcs);
    // A rule is written once for all shapes, and a few shapes do not suit its result.
    if shader.check_types(inst).is_err() {
        edit(shader, inst, before.0, &before.1);
        return None;
    }
    shader.set_flags(
        inst,
        found
            .flags
            .without(Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP),
    );
    Some(Rewrite::Changed)
}

/// The values of a pattern's names, and the merged flags of the instructions that it covers.
#[derive(Clone, Copy)]
struct Match {
    bound: [Option<Value>; 6],
    flags: Flags,
}

struct Matcher<'a> {
    shader: &'a Shader,
    floats: &'a FloatRules,
    rule: &'a Rule,
}

impl Matcher<'_> {
    fn matches(&self, pattern: &Pattern, value: Value, mut so_far: Match) -> Option<Match> {
        let shader = self.shader;
        match *pattern {
            Pattern::Constant(_) if !shader.is_constant(value) => None,
            Pattern::Any(name) | Pattern::Constant(name) => {
                (*so_far.bound[name].get_or_insert(value) == value).then_some(so_far)
            }
            Pattern::Number(number) => (shader.splat_bits(value)?
                == pattern::bits(shader.ty(value), number)?)
            .then_some(so_far),
            Pattern::Op(op, _) if shader.op(value) != Op::Alu(op) => None,
            Pattern::Op(op, operands) => {
                let all = |swap: bool| {
                    let src =
                        |at: usize| shader.src(value, if swap && at < 2 { 1 - at } else { at });
                    operands
                        .iter()
                        .enumerate()
                        .try_fold(so_far, |found, (at, operand)| {
                            self.matches(operand, src(at), found)
                        })
                };
                let found = all(false).or_else(|| op.is_commutative().then(|| all(true))?)?;
                let forbidden = self
                    .floats
                    .restrictions(shader, value.inst())
                    .intersects(self.rule.assumes_no)
                    || self.floats.rounds_otherwise(shader, value.inst());
                (!forbidden).then(|| Match {
                    flags: found.flags.merge(shader.flags(value)),
                    ..found
                })
            }
        }
    }
}

/// The sources for `op`. A number takes the type of the last source that has one of its own.
fn sources(
    shader: &mut Shader,
    op: AluOp,
    operands: &[Pattern],
    ty: Type,
    found: &Match,
) -> Option<Values> {
    let typed = operands
        .iter()
        .skip(usize::from(op == AluOp::Select))
        .rev()
        .find_map(|operand| match *operand {
            Pattern::Any(name) | Pattern::Constant(name) => found.bound[name],
            _ => None,
        });
    let ty = typed.map_or(ty, |value| shader.ty(value));
    operands
        .iter()
        .map(|operand| constant_or_bound(shader, operand, ty, found))
        .collect()
}

/// What a pattern stands for without a new instruction: any operation in it must fold.
fn constant_or_bound(
    shader: &mut Shader,
    pattern: &Pattern,
    ty: Type,
    found: &Match,
) -> Option<Value> {
    match *pattern {
        Pattern::Any(name) | Pattern::Constant(name) => found.bound[name],
        Pattern::Number(number) => {
            let bits = pattern::bits(ty, number).filter(|_| shader.origin.can_compute(ty))?;
            Some(shader.splat_constant(ty, bits))
        }
        Pattern::Op(op, operands) => {
            let srcs = sources(shader, op, operands, ty, found)?;
            let shapes_agree = op == AluOp::Scale
                || srcs.iter().all(|&src| {
                    let (this, first) = (shader.ty(src), shader.ty(srcs[0]));
                    this.components() == first.components()
                        && (this.bits() == first.bits() || op.signature() == Signature::Shift)
                });
            let folded = fold(
                shader,
                Op::Alu(op),
                shader.ty(srcs[0]),
                shapes_agree.then_some(&srcs)?,
            )?;
            is_tame(shader, folded, found.flags).then_some(folded)
        }
    }
}

/// Regrouping two constants must not overflow or underflow where the original order did not. An
/// operation with these `flags` may have only the range of a half, whatever its type.
fn is_tame(shader: &Shader, constant: Value, flags: Flags) -> bool {
    const HALF_LIMIT: f64 = 1e3;
    const FULL_LIMIT: f64 = 1e18;
    match (shader.ty(constant).scalar(), shader.const_bits(constant)) {
        (Some(scalar), Some(bits)) if scalar.is_float() => {
            let is_half = scalar.bits() == 16 || flags.contains(Flags::RELAXED);
            let limit = if is_half { HALF_LIMIT } else { FULL_LIMIT };
            (1.0 / limit..limit).contains(&scalar.float_value(bits).abs())
        }
        _ => shader
            .srcs(constant)
            .all(|part| is_tame(shader, part, flags)),
    }
}
