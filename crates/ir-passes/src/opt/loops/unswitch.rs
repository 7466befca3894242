//! Unswitching a loop where one of its two versions collapses.
//!
//! ```text
//! loop {                                      if %c {
//!   %v = if %c { sample(%i) } else { 1 }        loop { %sum += sample(%i) }
//!   %sum += %v                         =>     } else {
//! }                                             loop { %sum += 1 }       ; folds to a constant
//!                                             }
//! ```
//!
//! Two full copies would only make the shader longer. So one version must be left with nothing but
//! a little arithmetic, which unrolling or the removal of dead code then finishes off.
//!
//! Each invocation runs the copy that does what the loop did for it. But those that differ in the
//! condition no longer run the loop together. So nothing in it may depend on other invocations,
//! except under that condition, where they were apart already. The condition is tested even if the
//! loop would not have got to it, so it must be certain to get there, or plainly defined.

use hashbrown::HashSet;
use ir_builder::{Builder, Progress};
use ir_core::{
    AluOp, Construct, Copier, Inst, Label, Op, Scalar, Shader, Signature, Table, Traits, Value,
    Values,
};

use super::invariants::{Invariants, other_arm};
use crate::edit::add_param_like;
use crate::growth::{Budget, MAX_NESTING};

/// The most instructions of a loop that is unswitched.
const MAX_LOOP_SIZE: usize = 512;
/// The most operations in a version that counts as collapsed: enough for two counters and two sums.
const MAX_OPERATIONS_LEFT: usize = 8;
/// The fewest instructions that a version must lose, for the branch to be worth moving.
const MIN_INSTS_DROPPED: usize = 6;
/// The most branches that are tried for one loop.
const MAX_TRIES: u8 = 4;

/// Unswitches at most one loop of each nest, taking the copies out of `budget`. If it
/// changes nothing, `invariants` still serves for hoisting.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn unswitch_loops(
    shader: &mut Shader,
    invariants: &mut Invariants,
    budget: &mut Budget,
) -> Progress {
    // Each unswitching nests a loop one deeper, and it takes a construct to make a level.
    let may_be_too_deep =
        shader.label_bound() >= MAX_NESTING as usize && deepest_nesting(shader) >= MAX_NESTING;
    if may_be_too_deep {
        return Progress::Unchanged;
    }
    let mut tries: Table<Label, u8> = Table::new();
    let mut copier = Copier::within();
    // The analysis is out of date for the rest of this nest.
    let mut changed_nest = None;
    for branch in std::mem::take(&mut invariants.branches) {
        let marker = shader.marker(branch);
        let standing = invariants.standings[marker.value()];
        let nest = invariants.loop_at(shader, marker, 0);
        if changed_nest == Some(nest) {
            continue;
        }
        let condition = shader.src(marker, 0);
        let mut level = invariants.standings[condition].level;
        if !is_plainly_defined(shader, invariants, condition) {
            level = level.max(standing.certain_from);
        }
        for depth in level..standing.depth {
            let head = invariants.loop_at(shader, marker, depth);
            if tries[head] == MAX_TRIES {
                continue;
            }
            tries[head] += 1;
            let code = shader.range(shader.marker(head), shader.marker(shader.end(head)));
            let size = code.take(MAX_LOOP_SIZE + 1).count();
            let collapses = |truth| collapses(shader, invariants, head, condition, truth);
            if size <= MAX_LOOP_SIZE
                && (collapses(false) || collapses(true))
                && let Some(slice) = invariants.slice(shader, condition, depth)
                && budget.try_spend(size as u64)
            {
                invariants.hoist(shader, &slice, head);
                unswitch(shader, head, condition, &mut copier);
                changed_nest = Some(nest);
                break;
            }
        }
    }
    changed_nest.is_some().into()
}

fn deepest_nesting(shader: &Shader) -> u32 {
    let mut depth = 0;
    let mut deepest = 0;
    for op in shader.all_insts().map(|inst| shader.op(inst)) {
        depth += u32::from(op.is_head());
        deepest = deepest.max(depth);
        depth -= u32::from(matches!(op, Op::End(_)));
    }
    deepest
}

/// Whether `condition` compares uniforms and constants as they are, so that it always has a value.
fn is_plainly_defined(shader: &Shader, invariants: &Invariants, condition: Value) -> bool {
    let is_plain = |mut value: Value| {
        if let Op::Extract(_) = shader.op(value) {
            value = shader.src(value, 0);
        }
        match shader.op(value) {
            Op::Const(_) | Op::Spec(_) => true,
            Op::Intrinsic(..) => invariants.standings[value].is_uniform,
            _ => false,
        }
    };
    let is_test = |op: AluOp| matches!(op.signature(), Signature::FloatTest | Signature::IntTest);
    match shader.op(condition) {
        Op::Alu(op) => is_test(op) && shader.srcs(condition).all(is_plain),
        op => matches!(op, Op::Spec(_)),
    }
}

/// Whether next to nothing is left of the loop `head` where `condition` is `truth`.
fn collapses(
    shader: &Shader,
    invariants: &Invariants,
    head: Label,
    condition: Value,
    truth: bool,
) -> bool {
    let start = shader.marker(head);
    let end = shader.end(head);
    let is_dropped_arm = |arm: Label| {
        let marker = shader.marker(shader.head(arm));
        let Op::If(then_arm) = shader.op(marker) else {
            return false;
        };
        let taken = if truth {
            then_arm
        } else {
            other_arm(shader, then_arm)
        };
        shader.src(marker, 0) == condition && arm != taken
    };

    let mut needed: HashSet<Value> = HashSet::new();
    let mut operations = 0;
    let mut dropped = 0;
    let mut is_counted = true;
    let mut only_counts = !shader
        .params(end)
        .iter()
        .any(|&result| shader.ty(result).is_int());
    let mut inst = shader.marker(end);
    while inst != start {
        let op = shader.op(inst);
        if let Op::Else(label) | Op::End(label) = op
            && is_dropped_arm(shader.prev_label(label))
        {
            let arm_start = shader.marker(shader.prev_label(label));
            dropped += shader.range(arm_start, inst).count();
            inst = arm_start;
            continue;
        }
        let effects = shader.effects(inst);
        let is_needed = op.is_control() || needed.contains(&inst.value());
        match op {
            Op::Loop(inner) => is_counted &= invariants.counted_exits[inner].is_some(),
            _ if op.is_control() => {}
            _ if effects.has(Traits::CONVERGENT) || !effects.has(Traits::CAN_ELIMINATE) => {
                return false;
            }
            _ if !is_needed => dropped += 1,
            // What is invariant takes no work in any iteration.
            _ if invariants.standings[inst.value()].level
                <= invariants.standings[start.value()].depth => {}
            Op::Alu(_) => {
                operations += 1;
                only_counts &= !shader.ty(inst).is_float();
            }
            Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => {}
            _ => return false,
        }
        if is_needed {
            needed.extend(shader.srcs(inst).filter(|&src| src != condition));
        }
        inst = shader.before(inst);
    }
    is_counted &= invariants.counted_exits[head].is_some();
    // A loop that cannot be unrolled goes only if nothing needs what it computes.
    operations <= MAX_OPERATIONS_LEFT && dropped >= MIN_INSTS_DROPPED && (is_counted || only_counts)
}

/// Replaces the loop `head` by an if on `condition`, with a copy of the loop in each arm.
fn unswitch(shader: &mut Shader, head: Label, condition: Value, copier: &mut Copier) {
    let first = shader.marker(head);
    let last: Inst = shader.marker(shader.end(head));
    let old_results = Values::from(shader.params(shader.end(head)));
    let branch = shader.insert_construct(first, Construct::If, &[condition]);
    let branch_end = shader.end(branch);
    shader.set_loc(shader.marker(branch), shader.loc(first));
    shader.move_debug_records(first, shader.marker(branch));

    for (arm, truth) in [(branch, true), (shader.next_label(branch), false)] {
        let arm_end = shader.marker(shader.next_label(arm));
        copier.forget();
        copier.map_value(condition, shader.constant(Scalar::Bool, truth.into()));
        copier.copy_range(shader, first, last, arm_end);
        let copy_of = |&result: &Value| copier.mapped(result).expect("the loop was copied whole");
        let results: Values = old_results.iter().map(copy_of).collect();
        Builder::at(shader, arm_end).jump(branch_end, &results);
    }
    for &old_result in &old_results {
        let new_result = add_param_like(shader, branch_end, old_result);
        shader.replace(old_result, new_result);
    }
    shader.remove_debug_records(first, last);
    shader.remove_construct(head);
}
