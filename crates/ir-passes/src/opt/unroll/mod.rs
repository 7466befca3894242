//! Unrolling loops whose trip count is known.
//!
//! A loop that repeats `n` times becomes one outer block with `n + 1` copies of its code. In each
//! copy the body is an inner block, so that a `continue` still has somewhere to go, and a `break`
//! leaves the outer block. For a loop that repeats once:
//!
//! ```text
//! loop ^0 (%i = 0) {                  block ^0 {
//!   %done = uge %i, 1                   block { %d0 = uge 0, 1;   if %d0 { break ^0 };  work(0) }
//!   if %done { break ^0 }     =>        %i1 = iadd 0, 1
//!   work(%i)                            block { %d1 = uge %i1, 1; if true { break ^0 }; work(%i1) }
//! } continue {                          %i2 = iadd %i1, 1
//!   %next = iadd %i, 1                  unreachable
//!   yield %next                       }
//! }
//! ```
//!
//! Every copy keeps every exit, so a loop that leaves early by another way still does. The only
//! fact used is that the counted test leaves in the last copy, which [`TripCounts`] has found by
//! running it. `simplify` then folds the tests and dissolves the blocks.

mod cost;

use hashbrown::HashSet;
use ir_builder::{Builder, Progress};
use ir_core::{Construct, Copier, Flags, Inst, Label, Scalar, Shader, Values};

use self::cost::Estimator;
use super::Unroll;
use crate::analysis::trips::{TripCount, TripCounts};
use crate::debug::repeat_records;
use crate::edit::add_param_like;
use crate::growth::Budget;

/// The most instructions that a loop nest may become.
const MAX_UNROLLED_SIZE: u32 = 4096;
/// The most repeats of a loop that counts as short.
const SHORT_REPEATS: u32 = 32;
/// The most instructions that unrolling a short loop adds.
const SHORT_GROWTH: u32 = 512;
/// The most repeats of a loop that has to be unrolled.
const MAX_NEEDED_REPEATS: u32 = 1024;

/// Unrolls the innermost loops that `policy` picks, taking what that adds out of `budget`.
pub(super) fn unroll_within(shader: &mut Shader, policy: Unroll, budget: &mut Budget) -> Progress {
    let max_repeats = match policy {
        Unroll::Never => return Progress::Unchanged,
        Unroll::Smaller => SHORT_REPEATS,
        Unroll::Faster => u32::MAX,
    };
    let trip_counts = TripCounts::new(shader);
    let mut copier = Copier::within();
    let mut estimator = Estimator::default();
    // Where the latest loop that was unrolled started.
    let mut last_unrolled = None;

    for &head in trip_counts.loops() {
        let span = trip_counts.span(shader, head);
        let size = span.len() as u32;
        let hints = shader.flags(shader.marker(head));
        // The analysis is out of date for a loop around an unrolled one. A later round gets to it.
        let is_stale = last_unrolled.is_some_and(|start| span.contains(&start));
        if hints.contains(Flags::DONT_UNROLL) || is_stale || size > MAX_UNROLLED_SIZE {
            continue;
        }
        let limit = max_repeats.min(MAX_UNROLLED_SIZE / size);
        let Some(count) = trip_counts.get(shader, head, limit) else {
            continue;
        };

        // Past this, the loop cannot come out smaller unless it has more phis than instructions.
        let hopeless = match policy {
            Unroll::Faster => u32::MAX,
            _ => 2 * size,
        };
        let cost = estimator.estimate(shader, head, count, hopeless);
        let growth = size * count.repeats;
        let is_smaller = cost.unrolled <= cost.rolled;
        let is_short = count.repeats <= SHORT_REPEATS && growth <= SHORT_GROWTH;
        let is_faster = is_short || cost.indexes_registers || hints.contains(Flags::UNROLL);
        let wanted = is_smaller || (policy == Unroll::Faster && is_faster);
        if wanted && budget.try_spend(growth.into()) {
            unroll(shader, head, count, &mut copier);
            last_unrolled = Some(span.start);
        }
    }
    last_unrolled.is_some().into()
}

/// Unrolls the innermost of `needed` whose trip counts are known, whatever their hints and sizes, as
/// far as `budget` goes.
pub(super) fn unroll_needed(
    shader: &mut Shader,
    needed: &HashSet<Label>,
    budget: &mut Budget,
) -> Progress {
    let trip_counts = TripCounts::new(shader);
    let mut copier = Copier::within();
    let mut last_unrolled = None;
    for &head in trip_counts
        .loops()
        .iter()
        .filter(|head| needed.contains(*head))
    {
        let span = trip_counts.span(shader, head);
        let is_stale = last_unrolled.is_some_and(|start| span.contains(&start));
        if !is_stale
            && let Some(count) = trip_counts.get(shader, head, MAX_NEEDED_REPEATS)
            && budget.try_spend(span.len() as u64 * u64::from(count.repeats))
        {
            unroll(shader, head, count, &mut copier);
            last_unrolled = Some(span.start);
        }
    }
    last_unrolled.is_some().into()
}

/// Replaces the loop `head` by a block with a copy of its code for each iteration.
fn unroll(shader: &mut Shader, head: Label, count: TripCount, copier: &mut Copier) {
    let loop_start = shader.marker(head);
    let loop_end = shader.end(head);
    let outer_block = shader.insert_construct(loop_start, Construct::Block, &[]);
    shader.move_debug_records(loop_start, shader.marker(outer_block));
    let exit = shader.end(outer_block);
    let cursor = shader.marker(exit);

    let mut arguments: Values = shader.srcs(loop_start).collect();
    for _ in 0..=count.repeats {
        copier.forget();
        copier.map_label(loop_end, exit);
        for (&param, &argument) in shader.params(head).iter().zip(&arguments) {
            copier.map_value(param, argument);
        }
        arguments = copy_iteration(shader, head, copier, cursor);
    }

    // Folding may not get as far as the analysis did, so the last test is settled here.
    let last_test = copier
        .mapped(shader.marker(count.test).value())
        .expect("the test is inside the loop, so it was copied");
    let leaves = shader.constant(Scalar::Bool, count.leaves_on.into());
    shader.set_src(last_test.inst(), 0, leaves);
    Builder::at(shader, cursor).unreachable();

    for &old_result in &Values::from(shader.params(loop_end)) {
        let new_result = add_param_like(shader, exit, old_result);
        shader.replace(old_result, new_result);
    }
    shader.remove_debug_records(loop_start, shader.marker(loop_end));
    shader.remove_construct(head);
}

/// Copies the body of the loop `head` into a new block before `cursor`, and its continue part
/// after that block. Returns the arguments for the next iteration.
fn copy_iteration(shader: &mut Shader, head: Label, copier: &mut Copier, cursor: Inst) -> Values {
    let continue_part = shader.next_label(head);
    let body_block = shader.insert_construct(cursor, Construct::Block, &[]);
    // The records of the last iteration's back edge have waited at the cursor.
    shader.move_debug_records(cursor, shader.marker(body_block));
    let body_end = shader.end(body_block);
    copier.map_label(continue_part, body_end);
    for &param in &Values::from(shader.params(continue_part)) {
        copier.map_value(param, add_param_like(shader, body_end, param));
    }
    let body_first = shader.after(shader.marker(head));
    let body_last = shader.terminator(head);
    copier.copy_range(shader, body_first, body_last, shader.marker(body_end));

    let continue_first = shader.after(shader.marker(continue_part));
    let back_edge = shader.terminator(continue_part);
    if continue_first != back_edge {
        copier.copy_range(shader, continue_first, shader.before(back_edge), cursor);
    }
    repeat_records(shader, back_edge, cursor, |_, value| copier.mapped(value));
    // An argument from outside the loop has no copy.
    let arguments = shader.srcs(back_edge);
    arguments
        .map(|argument| copier.mapped(argument).unwrap_or(argument))
        .collect()
}
