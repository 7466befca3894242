//! Matching and applying the rule table.
//!
//! A rule rewrites the root of a small tree of operations in place, and leaves the rest of the tree
//! for any other users. With `[(FAdd a K) L] => (FAdd a (FAdd K L))`:
//!
//! ```text
//! %t = fadd %x, 1.0          %t = fadd %x, 1.0
//! %r = fadd %t, 2.0    =>    %r = fadd %x, 3.0
//! ```
//!
//! An inexact rule applies only if none of the operations that it covers has a restriction that the
//! rule names. A test runs every rule on edge values, and holds it to what it claims.

mod pattern;
mod table;
#[cfg(test)]
mod tests;

use ir_builder::{Rewrite, fold};
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature, Type, Value, Values};
use pattern::{NAMES, Pattern, Rule, Shape};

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
    let rules = table::rules_for(op);
    if rules.is_empty() {
        return Rewrite::Keep;
    }
    let shape = Shape::of(shader, inst);
    let swapped = if op.is_commutative() {
        shape.swapped()
    } else {
        shape
    };
    for rule in rules {
        let may_match = rule.outline.admits(shape) || rule.outline.admits(swapped);
        if may_match && let Some(outcome) = try_rule(shader, inst, rule, floats, is_legal) {
            return outcome;
        }
    }
    Rewrite::Keep
}

/// Applies `rule` to `inst` if it matches. It stays out of line, since most rules never get this
/// far.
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
    let nothing_bound = Match {
        bound: [None; NAMES],
        flags: shader.flags(inst),
    };
    let found = matcher.matches(&rule.from, inst.value(), nothing_bound)?;
    let ty = shader.ty(inst);
    let Pattern::Op(op, operands) = rule.to else {
        let value = constant_or_bound(shader, &rule.to, ty, &found)?;
        if shader.ty(value) == ty {
            return Some(Rewrite::Value(value));
        }
        // Integers may differ in signedness, and nothing else may differ.
        let differs_only_in_sign =
            ty.is_int() && shader.ty(value).is_int() && shader.ty(value).bits() == ty.bits();
        return differs_only_in_sign.then(|| edit(shader, inst, Op::Alu(AluOp::Bitcast), &[value]));
    };
    let srcs = sources(shader, op, operands, ty, &found)?;
    if !is_legal(op, shader.ty(srcs[srcs.len() - 1])) {
        return None;
    }
    let old_op = shader.op(inst);
    let old_srcs: Values = shader.srcs(inst).collect();
    edit(shader, inst, Op::Alu(op), &srcs);
    // A rule is written once for all shapes, and a few shapes do not suit its result.
    if shader.check_types(inst).is_err() {
        edit(shader, inst, old_op, &old_srcs);
        return None;
    }
    // The new operation may wrap where the old ones did not.
    let no_wrap = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
    shader.set_flags(inst, found.flags.without(no_wrap));
    Some(Rewrite::Changed)
}

/// The values of a pattern's names, and the merged flags of the instructions that it covers.
#[derive(Clone, Copy)]
struct Match {
    bound: [Option<Value>; NAMES],
    flags: Flags,
}

struct Matcher<'a> {
    shader: &'a Shader,
    floats: &'a FloatRules,
    rule: &'a Rule,
}

impl Matcher<'_> {
    /// Extends the match `so_far` so that `pattern` stands for `value`, if it can.
    fn matches(&self, pattern: &Pattern, value: Value, mut so_far: Match) -> Option<Match> {
        let shader = self.shader;
        match *pattern {
            Pattern::Constant(_) if !shader.is_constant(value) => None,
            Pattern::Any(name) | Pattern::Constant(name) => {
                let bound = *so_far.bound[name].get_or_insert(value);
                (bound == value).then_some(so_far)
            }
            Pattern::Number(number) => {
                let actual = shader.splat_bits(value)?;
                let expected = pattern::bits(shader.ty(value), number)?;
                (actual == expected).then_some(so_far)
            }
            Pattern::Op(op, _) if shader.op(value) != Op::Alu(op) => None,
            Pattern::Op(op, operands) => {
                let mut found = self.matches_sources(operands, value, false, so_far);
                if found.is_none() && op.is_commutative() {
                    found = self.matches_sources(operands, value, true, so_far);
                }
                let mut found = found.filter(|_| self.may_rewrite(value.inst()))?;
                found.flags = found.flags.merge(shader.flags(value));
                Some(found)
            }
        }
    }

    /// Matches `operands` against the sources of `value`, with the first two `swapped` or not.
    fn matches_sources(
        &self,
        operands: &[Pattern],
        value: Value,
        swapped: bool,
        mut so_far: Match,
    ) -> Option<Match> {
        for (position, operand) in operands.iter().enumerate() {
            let position = match position {
                0 if swapped => 1,
                1 if swapped => 0,
                position => position,
            };
            so_far = self.matches(operand, self.shader.src(value, position), so_far)?;
        }
        Some(so_far)
    }

    /// Whether the float rules for `inst` allow this rule to cover it.
    fn may_rewrite(&self, inst: Inst) -> bool {
        let restrictions = self.floats.restrictions(self.shader, inst);
        !restrictions.intersects(self.rule.assumes_no)
            && !self.floats.rounds_otherwise(self.shader, inst)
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
    // A select's condition says nothing about the type of what it selects.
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
            let first = shader.ty(srcs[0]);
            let suits_first = |&src: &Value| {
                let ty = shader.ty(src);
                ty.components() == first.components()
                    && (ty.bits() == first.bits() || op.signature() == Signature::Shift)
            };
            if op != AluOp::Scale && !srcs.iter().all(suits_first) {
                return None;
            }
            let folded = fold(shader, Op::Alu(op), first, &srcs)?;
            is_safely_in_range(shader, folded, found.flags).then_some(folded)
        }
    }
}

/// Whether a constant that a rule has computed is far from overflow and from underflow.
///
/// Regrouping two constants must not leave the range where the original order stayed inside it. A
/// relaxed operation, which `flags` tell of, may have only the range of a half, whatever its type.
fn is_safely_in_range(shader: &Shader, constant: Value, flags: Flags) -> bool {
    // The largest half is 65504, and the largest `f32` about 3e38.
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
            .all(|part| is_safely_in_range(shader, part, flags)),
    }
}
