//! Rewrites the jumps that SPIR-V does not allow, in a copy of the shader.
//!
//! First each jump gets a target that SPIR-V can break to: a block, which is written as a switch
//! with one case. Then a jump that would still leave two loops or switches at once stops at the end
//! of the inner one, and a flag sends it on from there.

use std::borrow::Cow;

use indexmap::IndexMap;
use ir_core::{Construct, Inst, Label, Op, Scalar, Shader, Table, Type, Value, Values};

use super::{Flow, handles};

/// Leaves the shader only such jumps as SPIR-V has, and returns its control flow.
pub(in crate::write) fn legalize(shader: &mut Cow<'_, Shader>) -> Flow {
    let mut flow = Flow::new(shader);
    // Continue parts move last: that changes which jumps go to their labels.
    if !flow.misfits.is_empty() {
        let shader = shader.to_mut();
        let (parts, others): (Vec<Label>, Vec<Label>) = flow
            .misfits
            .iter()
            .partition(|&&l| matches!(shader.label_op(l), Op::Continue(_)));
        for label in others {
            match shader.label_op(label) {
                Op::Case(_) => _ = gather_jumps(shader, &flow, label),
                _ => wrap_if(shader, &flow, label),
            }
        }
        parts
            .into_iter()
            .for_each(|part| empty_continue_part(shader, &flow, part));
        flow = Flow::new(shader);
    }
    let mut blocked: Table<Label, Vec<Inst>> = Table::new();
    let mut any = false;
    for jump in flow.jumps() {
        if let Some(blocker) = flow.blocker(shader, jump.inside, target(shader, jump.inst)) {
            blocked[blocker].push(jump.inst);
            any = true;
        }
    }
    if any {
        relay_blocked_jumps(shader.to_mut(), &flow, blocked);
        flow = Flow::new(shader);
    }
    let lopsided: Vec<Label> = flow.idle_cases(shader).collect();
    if !lopsided.is_empty() {
        lopsided
            .into_iter()
            .for_each(|case| add_idle_exit(shader.to_mut(), case));
        flow = Flow::new(shader);
    }
    let choices = handles::find_choices(shader, &flow);
    if !choices.is_empty() {
        choices
            .into_iter()
            .for_each(|it| handles::choose_indices(shader.to_mut(), &flow, it));
        flow = Flow::new(shader);
    }
    flow
}

fn target(shader: &Shader, jump: Inst) -> Label {
    match shader.op(jump) {
        Op::Jump(target) => target,
        _ => unreachable!("only jumps are listed"),
    }
}

/// Gives `label` a parameter like each of `model`'s, and returns them.
fn copy_params(shader: &mut Shader, model: Label, label: Label) -> Values {
    let originals = Values::from(shader.params(model));
    let copy = |&original: &Value| {
        let param = shader.add_param(label, shader.ty(original));
        shader.set_flags(param, shader.flags(original));
        param
    };
    originals.iter().map(copy).collect()
}

/// Puts `first` to `last` into a block, and sends the jumps to `label` to its end instead.
fn enclose(shader: &mut Shader, flow: &Flow, first: Inst, last: Inst, label: Label) -> Label {
    let head = shader.insert_construct(first, Construct::Block, &[]);
    let end = shader.end(head);
    shader.move_range(first, last, shader.marker(end));
    copy_params(shader, label, end);
    flow.jumps_to(label)
        .for_each(|jump| shader.set_op(jump.inst, Op::Jump(end)));
    end
}

/// Makes the users of `label`'s parameters use those of `heir`.
fn hand_over_params(shader: &mut Shader, label: Label, heir: Label) {
    for index in 0..shader.params(label).len() {
        shader.replace(shader.params(label)[index], shader.params(heir)[index]);
    }
    shader.retain_params(label, |_| false);
}

/// An if can be left only from the ends of its regions; a block around it, from anywhere.
fn wrap_if(shader: &mut Shader, flow: &Flow, end: Label) {
    let (first, last) = (shader.marker(shader.head(end)), shader.marker(end));
    let outer = enclose(shader, flow, first, last, end);
    shader.insert(shader.marker(outer), Op::Unreachable, Type::VOID, &[]);
    hand_over_params(shader, end, outer);
}

/// Puts the region before `label` into a block, so that one jump at its end goes to `label`.
/// Returns that jump, and the block's end.
fn gather_jumps(shader: &mut Shader, flow: &Flow, label: Label) -> (Inst, Label) {
    let region = shader.prev_label(label);
    let (first, last) = (
        shader.after(shader.marker(region)),
        shader.terminator(region),
    );
    let end = enclose(shader, flow, first, last, label);
    let results = Values::from(shader.params(end));
    (
        shader.insert(shader.marker(label), Op::Jump(label), Type::VOID, &results),
        end,
    )
}

/// Moves a continue part to the end of the body, where it may leave the loop as it likes.
fn empty_continue_part(shader: &mut Shader, flow: &Flow, part: Label) {
    let (head, end) = (shader.head(part), shader.end(part));
    let (jump, body_end) = gather_jumps(shader, flow, part);
    shader.remove(jump);
    hand_over_params(shader, part, body_end);
    let last = shader.terminator(part);
    shader.move_range(shader.after(shader.marker(part)), last, shader.marker(part));
    if shader.op(last) == Op::Jump(head) {
        shader.set_op(last, Op::Jump(part));
    }
    let carried = copy_params(shader, head, part);
    shader.insert(shader.marker(end), Op::Jump(head), Type::VOID, &carried);
}

/// Gives `case` a jump to the end of its switch that is never taken.
///
/// Where one case alone has several such jumps, SPIRV-Cross declares the results inside that case.
fn add_idle_exit(shader: &mut Shader, case: Label) {
    let end = shader.end(case);
    let never = shader.constant(Scalar::Bool, 0);
    let first = shader.after(shader.marker(case));
    let test = shader.insert_construct(first, Construct::If, &[never]);
    let results = Values::from(shader.params(end));
    let arguments: Values = results
        .iter()
        .map(|&result| shader.undef(shader.ty(result)))
        .collect();
    shader.insert(
        shader.marker(shader.next_label(test)),
        Op::Jump(end),
        Type::VOID,
        &arguments,
    );
    let after = shader.end(test);
    shader.insert(shader.marker(after), Op::Jump(after), Type::VOID, &[]);
}

fn relay_blocked_jumps(shader: &mut Shader, flow: &Flow, mut blocked: Table<Label, Vec<Inst>>) {
    // The jumps to each end that were made here, or that stop there on their way.
    let mut relayed: Table<Label, Vec<Inst>> = Table::new();
    for &head in flow.heads().iter().rev() {
        let (jumps, Some(parent)) = (std::mem::take(&mut blocked[head]), flow.parent(head)) else {
            continue;
        };
        if jumps.is_empty() {
            continue;
        }
        let end = shader.end(head);
        let mut staying = std::mem::take(&mut relayed[end]);
        staying.extend(flow.jumps_to(end).map(|jump| jump.inst));
        // A jump that was stopped further in has another target now.
        staying.retain(|&jump| shader.op(jump) == Op::Jump(end));
        for jump in relay(shader, end, &jumps, &staying) {
            let target = target(shader, jump);
            match flow.blocker(shader, parent, target) {
                Some(blocker) => blocked[blocker].push(jump),
                None => relayed[target].push(jump),
            }
        }
    }
}

/// Stops `passing` at `end`, where `staying` already go, and returns the jumps that carry on.
fn relay(shader: &mut Shader, end: Label, passing: &[Inst], staying: &[Inst]) -> Vec<Inst> {
    let next = shader.after(shader.marker(end));
    // For each target, where its arguments start among the parameters. Its flag follows them.
    let mut slots: IndexMap<Label, usize> = passing
        .iter()
        .map(|&jump| (target(shader, jump), 0))
        .collect();
    let unflagged = slots
        .last()
        .map(|(&last, _)| last)
        .filter(|_| staying.is_empty());
    let (no, yes) = (
        shader.constant(Scalar::Bool, 0),
        shader.constant(Scalar::Bool, 1),
    );
    let own = shader.params(end).len();
    let mut idle: Vec<Value> = Vec::new();
    let mut onward = Vec::new();
    let pad = |shader: &mut Shader, idle: &mut Vec<Value>| {
        while let Some(&param) = shader.params(end).get(idle.len()) {
            idle.push(shader.undef(shader.ty(param)));
        }
    };
    pad(shader, &mut idle);
    for (&target, slot) in &mut slots {
        *slot = idle.len();
        let arguments = copy_params(shader, target, end);
        pad(shader, &mut idle);
        // With no flag to test, the code after this jump is unreachable, as it was before.
        let mut condition = yes;
        if Some(target) != unflagged {
            condition = shader.add_param(end, Type::BOOL);
            idle.push(no);
        }
        let test = shader.insert_construct(next, Construct::If, &[condition]);
        let (otherwise, after) = (shader.next_label(test), shader.end(test));
        let before = shader.marker(otherwise);
        onward.push(shader.insert(before, Op::Jump(target), Type::VOID, &arguments));
        let rest = if condition == yes {
            Op::Unreachable
        } else {
            Op::Jump(after)
        };
        shader.insert(shader.marker(after), rest, Type::VOID, &[]);
        if condition == yes {
            shader.reduce_to_block(test);
        }
    }
    for &jump in staying {
        let arguments: Vec<Value> = shader
            .srcs(jump)
            .chain(idle[own..].iter().copied())
            .collect();
        shader.set_srcs(jump, &arguments);
    }
    for &jump in passing {
        let (target, mut arguments) = (target(shader, jump), idle.clone());
        let flag = (Some(target) != unflagged).then_some(yes);
        for (argument, value) in arguments[slots[&target]..]
            .iter_mut()
            .zip(shader.srcs(jump).chain(flag))
        {
            *argument = value;
        }
        shader.set_op(jump, Op::Jump(end));
        shader.set_srcs(jump, &arguments);
    }
    onward
}
