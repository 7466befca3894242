//! Leaves only the jumps that an execution mask can follow.
//!
//! First, each block or if that is left early goes inside a loop that runs once, so that leaving it
//! is a break:
//!
//! ```text
//! block { if %c { jump to its end }; A }    =>    loop { if %c { break }; A; break }
//! ```
//!
//! Then a jump out of several loops becomes a break that sets a flag, and a test of that flag after
//! the loop. The jump after that test may need the same again, for the next loop out.
//!
//! ```text
//! loop {                               loop {
//!   loop { ... break outer ... }  =>     %left = loop { ... break true ... }
//! }                                      if %left { break }
//!                                      }
//! ```
//!
//! Neither step repeats or reorders any code, so each invocation does what it did before.

use indexmap::IndexMap;
use ir_builder::{Builder, Progress};
use ir_core::{Function, Inst, Label, Op, Shader, Table, Traits, Type, Values};

use super::switches::lower_switches;
use super::{construct_around, is_loop, param_types, replace_params, undefined_arguments};
use crate::function::lower_returns;

/// Afterwards there are only ifs and loops, and a function returns only at its end. A jump either
/// ends its own region, or is a break or continue of the innermost loop. Switches are lowered too.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_jumps(shader: &mut Shader) -> Progress {
    let mut progress = lower_switches(shader);
    progress |= lower_returns(shader);
    for function in shader.functions_to_edit() {
        progress |= early_exits_to_breaks(shader, function);
        progress |= break_one_loop_at_a_time(shader, function);
    }
    progress
}

/// Removes every block, and every jump to the end of an if from deeper inside it.
fn early_exits_to_breaks(shader: &mut Shader, function: Function) -> Progress {
    let mut jumps_to = Table::<Label, Vec<Inst>>::new();
    let mut has_early_jump = Table::<Label, bool>::new();
    let mut heads = Vec::new();
    for inst in shader.body(function) {
        match shader.op(inst) {
            Op::Block(head) | Op::If(head) => heads.push(head),
            Op::Jump(target) => {
                has_early_jump[target] |=
                    construct_around(shader, inst) != Some(shader.head(target));
                jumps_to[target].push(inst);
            }
            _ => {}
        }
    }
    let mut progress = Progress::Unchanged;
    for head in heads {
        let end = shader.end(head);
        let head_marker = shader.marker(head);
        let end_marker = shader.marker(end);
        let is_block = shader.op(head_marker) == Op::Block(head);
        if has_early_jump[end] {
            wrap_in_loop(shader, head, &jumps_to[end]);
        } else if is_block {
            dissolve_block(shader, head);
        } else {
            continue;
        }
        if is_block {
            shader.remove(head_marker);
            shader.remove(end_marker);
        }
        progress = Progress::Changed;
    }
    progress
}

/// Moves an if, or the contents of a block, into a new loop. The `exits`, which are all the jumps to
/// the construct's end, become breaks, so the loop never repeats.
fn wrap_in_loop(shader: &mut Shader, head: Label, exits: &[Inst]) {
    let end = shader.end(head);
    let head_marker = shader.marker(head);
    let end_marker = shader.marker(end);
    let result_types = param_types(shader, end);
    let mut b = Builder::at(shader, head_marker);
    let results = b.repeat(&[], &result_types, |b, _, labels| {
        for &exit in exits {
            b.set_op(exit, Op::Jump(labels.exit));
        }
        let cursor = b.cursor();
        if b.op(head_marker) == Op::Block(head) {
            let first = b.after(head_marker);
            let last = b.before(end_marker);
            b.move_range(first, last, cursor);
        } else {
            b.move_range(head_marker, end_marker, cursor);
            b.unreachable();
        }
        Values::new()
    });
    replace_params(shader, end, &results);
    shader.retain_params(end, |_| false);
}

/// Joins the region of a block that nothing leaves early to the code after it.
fn dissolve_block(shader: &mut Shader, head: Label) {
    let end = shader.end(head);
    let terminator = shader.terminator(head);
    let mut b = Builder::at(shader, terminator);
    if b.op(terminator) == Op::Jump(end) {
        let results: Values = b.srcs(terminator).collect();
        replace_params(&mut b, end, &results);
        b.remove(terminator);
        return;
    }
    // The code after the block is never reached, but no code may follow a terminator. So the
    // terminator goes into an if that is always taken.
    let results = undefined_arguments(&mut b, end);
    let always = b.imm_bool(true);
    replace_params(&mut b, end, &results);
    // An instruction that does not return must stay next to its `unreachable`.
    let previous = b.before(terminator);
    let first_moved = if b.effects(previous).has(Traits::NO_RETURN) {
        previous
    } else {
        terminator
    };
    Builder::at(shader, first_moved).if_then(always, |b| {
        let cursor = b.cursor();
        b.move_range(first_moved, terminator, cursor);
    });
}

/// A loop that the walk is in, with the jumps that leave it from no deeper loop.
struct OpenLoop {
    head: Label,
    breaks: Vec<Inst>,
    /// The breaks and continues of loops further out, by their targets.
    far_jumps: IndexMap<Label, Vec<Inst>>,
}

fn break_one_loop_at_a_time(shader: &mut Shader, function: Function) -> Progress {
    let mut open_loops = Vec::<OpenLoop>::new();
    let mut progress = Progress::Unchanged;
    // The walk must see the jumps that `relay_far_jumps` adds ahead of it.
    let mut inst = shader.body_start(function);
    while let Some(next) = shader.next(inst) {
        inst = next;
        match shader.op(inst) {
            Op::Loop(head) => open_loops.push(OpenLoop {
                head,
                breaks: Vec::new(),
                far_jumps: IndexMap::new(),
            }),
            Op::Jump(target) if let Some(innermost) = open_loops.last_mut() => {
                let target_head = shader.head(target);
                if target == shader.end(innermost.head) {
                    innermost.breaks.push(inst);
                } else if target_head != innermost.head && is_loop(shader, target_head) {
                    innermost.far_jumps.entry(target).or_default().push(inst);
                }
            }
            Op::End(end) => {
                if let Some(closed) = open_loops.pop_if(|open| shader.end(open.head) == end)
                    && !closed.far_jumps.is_empty()
                {
                    relay_far_jumps(&mut Builder::following(shader, inst), end, closed);
                    progress = Progress::Changed;
                }
            }
            _ => {}
        }
    }
    progress
}

/// Turns the far jumps of a loop into breaks, and repeats them after it, where `b` stands.
///
/// For each target, the loop gains a flag and that target's arguments as results.
fn relay_far_jumps(b: &mut Builder<'_>, end: Label, closed: OpenLoop) {
    // The arguments of a break that sets no flag and gives no value.
    let mut idle_arguments = undefined_arguments(b, end);
    let old_result_count = idle_arguments.len();
    let unset = b.imm_bool(false);
    let set = b.imm_bool(true);
    let mut flag_positions = Vec::new();
    for &target in closed.far_jumps.keys() {
        flag_positions.push(idle_arguments.len());
        let flag = b.add_param(end, Type::BOOL);
        let types = param_types(b, target);
        let relayed: Values = types.into_iter().map(|ty| b.add_param(end, ty)).collect();
        b.jump_if(flag, target, &relayed);
        idle_arguments.push(unset);
        idle_arguments.extend(undefined_arguments(b, target).iter().copied());
    }
    for jump in closed.breaks {
        for &argument in &idle_arguments[old_result_count..] {
            b.push_src(jump, argument);
        }
    }
    for (jumps, flag_position) in closed.far_jumps.values().zip(flag_positions) {
        for &jump in jumps {
            let mut arguments = idle_arguments.clone();
            arguments[flag_position] = set;
            for (argument, value) in arguments[flag_position + 1..].iter_mut().zip(b.srcs(jump)) {
                *argument = value;
            }
            b.set_op(jump, Op::Jump(end));
            b.set_srcs(jump, &arguments);
        }
    }
}
