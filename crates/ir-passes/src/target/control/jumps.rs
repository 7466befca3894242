//! Leaves only the jumps that an execution mask can follow.
//!
//! First, each block or if that is left early goes inside a loop that runs once, so that leaving
//! it is a break. Then a jump out of several loops becomes a break that sets a flag, and a test of
//! that flag after the loop.

use indexmap::IndexMap;
use ir_builder::{Builder, Progress};
use ir_core::{Function, Inst, Label, Op, Shader, Table, Traits, Type, Values};

use super::{param_types, replace_params, undefined_arguments};
use crate::function::lower_returns;

/// Afterwards there are only ifs and loops, and a function returns only at its end. A jump either
/// ends its own region, or is a break or continue of the innermost loop. Switches are lowered too.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_jumps(shader: &mut Shader) -> Progress {
    let mut progress = super::switches::lower_switches(shader) | lower_returns(shader);
    for function in shader.functions_to_edit() {
        progress |= exits_to_breaks(shader, function);
        progress |= break_one_loop_at_a_time(shader, function);
    }
    progress
}

fn exits_to_breaks(shader: &mut Shader, function: Function) -> Progress {
    let (mut jumps, mut early) = (
        Table::<Label, Vec<Inst>>::new(),
        Table::<Label, bool>::new(),
    );
    let mut heads = Vec::new();
    for inst in shader.body(function) {
        match shader.op(inst) {
            Op::Block(head) | Op::If(head) => heads.push(head),
            Op::Jump(target) => {
                let closing = shader
                    .op(shader.after(inst))
                    .label()
                    .map(|label| shader.head(label));
                early[target] |= closing != Some(shader.head(target));
                jumps[target].push(inst);
            }
            _ => {}
        }
    }
    let mut progress = Progress::Unchanged;
    for head in heads {
        let (marker, end) = (shader.marker(head), shader.end(head));
        let (end_marker, is_block) = (shader.marker(end), shader.op(marker) == Op::Block(head));
        progress |= (is_block || early[end]).into();
        if early[end] {
            let mut b = Builder::at(shader, marker);
            let results = b.repeat(&[], &param_types(&b, end), |b, _, labels| {
                jumps[end]
                    .iter()
                    .for_each(|&jump| b.set_op(jump, Op::Jump(labels.exit)));
                let cursor = b.cursor();
                if is_block {
                    let (first, last) = (b.after(marker), b.before(end_marker));
                    b.move_range(first, last, cursor);
                } else {
                    b.move_range(marker, end_marker, cursor);
                    b.unreachable();
                }
                Values::new()
            });
            replace_params(shader, end, &results);
            shader.retain_params(end, |_| false);
        } else if is_block {
            dissolve(shader, head);
        }
        if is_block {
            shader.remove(marker);
            shader.remove(end_marker);
        }
    }
    progress
}

/// Joins the region of a block that nothing leaves early to the code after it.
fn dissolve(shader: &mut Shader, head: Label) {
    let (end, last) = (shader.end(head), shader.terminator(head));
    let mut b = Builder::at(shader, last);
    if b.op(last) == Op::Jump(end) {
        let results: Values = b.srcs(last).collect();
        replace_params(&mut b, end, &results);
        return b.remove(last);
    }
    // The code after the block is never reached, but it still has to be well formed.
    let (results, always) = (undefined_arguments(&mut b, end), b.imm_bool(true));
    replace_params(&mut b, end, &results);
    // Nothing may come between what does not return and its `unreachable`.
    let stops = b.effects(b.before(last)).has(Traits::NO_RETURN);
    let first = if stops { b.before(last) } else { last };
    Builder::at(shader, first).if_then(always, |b| {
        let cursor = b.cursor();
        b.move_range(first, last, cursor);
    });
}

/// The jumps whose innermost loop is one that the walk is in.
#[derive(Default)]
struct Exits {
    breaks: Vec<Inst>,
    further: IndexMap<Label, Vec<Inst>>,
}

fn break_one_loop_at_a_time(shader: &mut Shader, function: Function) -> Progress {
    let (mut loops, mut progress) = (Vec::<(Label, Exits)>::new(), Progress::Unchanged);
    let mut inst = shader.body_start(function);
    while let Some(next) = shader.next(inst) {
        inst = next;
        match (shader.op(inst), loops.last_mut()) {
            (Op::Loop(head), _) => loops.push((head, Exits::default())),
            (Op::Jump(target), Some((head, exits))) => {
                let owner = shader.head(target);
                if target == shader.end(*head) {
                    exits.breaks.push(inst);
                } else if owner != *head && matches!(shader.label_op(owner), Op::Loop(_)) {
                    exits.further.entry(target).or_default().push(inst);
                }
            }
            (Op::End(end), Some((head, _))) if end == shader.end(*head) => {
                if let Some((_, exits)) = loops.pop().filter(|(_, it)| !it.further.is_empty()) {
                    relay(&mut Builder::following(shader, inst), end, exits);
                    progress = Progress::Changed;
                }
            }
            _ => {}
        }
    }
    progress
}

/// Gives a loop a flag and results for each label beyond it that its jumps go to.
fn relay(b: &mut Builder<'_>, end: Label, exits: Exits) {
    let (mut idle, own) = (undefined_arguments(b, end), b.params(end).len());
    let (no, yes, mut starts) = (b.imm_bool(false), b.imm_bool(true), Vec::new());
    for &target in exits.further.keys() {
        starts.push(idle.len());
        let flag = b.add_param(end, Type::BOOL);
        let types = param_types(b, target);
        let carried: Values = types.into_iter().map(|ty| b.add_param(end, ty)).collect();
        b.jump_if(flag, target, &carried);
        idle.push(no);
        idle.extend(undefined_arguments(b, target).iter().copied());
    }
    for jump in exits.breaks {
        idle[own..]
            .iter()
            .for_each(|&argument| b.push_src(jump, argument));
    }
    for (jumps, start) in exits.further.values().zip(starts) {
        for &jump in jumps {
            let mut arguments = idle.clone();
            let given = [yes].into_iter().chain(b.srcs(jump));
            arguments[start..]
                .iter_mut()
                .zip(given)
                .for_each(|(slot, value)| *slot = value);
            b.set_op(jump, Op::Jump(end));
            b.set_srcs(jump, &arguments);
        }
    }
}
