//! Jumps that would leave two loops or switches at once.
//!
//! Such a jump stops at the end of the inner one, and sets a flag that sends it on from there:
//!
//! ```text
//! loop ^0 {                        loop ^0 {
//!   loop ^1 {                        %x2, %flag = loop ^1 {
//!     if %a { break ^0, %x }   =>      if %a { break ^1, %x, true }
//!     if %b { break ^1 }               if %b { break ^1, undef, false }
//!   }                                }
//!   ...                              if %flag { break ^0, %x2 }
//! }                                  ...
//!                                  }
//! ```
//!
//! The test is the first thing after the inner construct, so nothing else runs on the way, and only
//! a jump that set the flag has its arguments read. The new jump may be blocked in its turn, which
//! is why constructs are handled from the inside out.

use indexmap::IndexMap;
use ir_core::{Construct, Inst, Label, Op, Scalar, Shader, Table, Type, Value};

use super::Flow;
use super::legalize::copy_params;

/// For the head of each construct, the jumps that have to stop at its end.
type Blocked = Table<Label, Vec<Inst>>;

/// The jumps that need relaying, if there are any.
pub(super) fn find_blocked_jumps(shader: &Shader, flow: &Flow) -> Option<Blocked> {
    let mut blocked: Option<Blocked> = None;
    for jump in flow.jumps() {
        if let Some(blocker) = flow.blocker(shader, jump.inside, target_of(shader, jump.inst)) {
            blocked.get_or_insert_with(Table::new)[blocker].push(jump.inst);
        }
    }
    blocked
}

pub(super) fn relay_blocked_jumps(shader: &mut Shader, flow: &Flow, mut blocked: Blocked) {
    // The jumps to each label that have been made here, which `flow` does not know of.
    let mut new_jumps: Table<Label, Vec<Inst>> = Table::new();
    for &head in flow.heads().iter().rev() {
        let passing = std::mem::take(&mut blocked[head]);
        if passing.is_empty() {
            continue;
        }
        let parent = flow
            .parent(head)
            .expect("a blocked jump goes to a construct further out");
        let end = shader.end(head);
        let mut staying = std::mem::take(&mut new_jumps[end]);
        staying.extend(flow.jumps_to(end).map(|jump| jump.inst));
        // A jump that was stopped further in has another target now.
        staying.retain(|&jump| shader.op(jump) == Op::Jump(end));
        for jump in relay(shader, end, &passing, &staying) {
            let target = target_of(shader, jump);
            match flow.blocker(shader, parent, target) {
                Some(blocker) => blocked[blocker].push(jump),
                None => new_jumps[target].push(jump),
            }
        }
    }
}

fn target_of(shader: &Shader, jump: Inst) -> Label {
    match shader.op(jump) {
        Op::Jump(target) => target,
        _ => unreachable!("only jumps are listed"),
    }
}

/// The parameters that a construct's end has gained for one target further out.
#[derive(Default)]
struct Carried {
    /// The position of the first of the target's arguments.
    first_argument: usize,
    /// The position of the flag.
    flag: Option<usize>,
}

/// Stops the jumps `passing` at `end`, where `staying` already go. Returns the jumps that carry on.
fn relay(shader: &mut Shader, end: Label, passing: &[Inst], staying: &[Inst]) -> Vec<Inst> {
    let mut targets: IndexMap<Label, Carried> = IndexMap::new();
    for &jump in passing {
        targets.entry(target_of(shader, jump)).or_default();
    }
    let no = shader.constant(Scalar::Bool, 0);
    let yes = shader.constant(Scalar::Bool, 1);
    let after_construct = shader.after(shader.marker(end));
    let own_params = shader.params(end).len();
    // For each parameter of `end`, what a jump passes if the parameter is not meant for it.
    let mut fillers = Vec::new();
    add_undefined_fillers(shader, end, &mut fillers);

    let mut onward = Vec::new();
    let last = targets.len() - 1;
    for (index, (&target, carried)) in targets.iter_mut().enumerate() {
        carried.first_argument = fillers.len();
        let arguments = copy_params(shader, target, end);
        add_undefined_fillers(shader, end, &mut fillers);
        // If no jump stays, the last target is the only way left and needs no flag.
        let needs_flag = index != last || !staying.is_empty();
        let mut condition = yes;
        if needs_flag {
            carried.flag = Some(fillers.len());
            condition = shader.add_param(end, Type::BOOL);
            fillers.push(no);
        }
        let test = shader.insert_construct(after_construct, Construct::If, &[condition]);
        let test_end = shader.end(test);
        let end_of_then = shader.marker(shader.next_label(test));
        let end_of_else = shader.marker(test_end);
        onward.push(shader.insert(end_of_then, Op::Jump(target), Type::VOID, &arguments));
        if needs_flag {
            shader.insert(end_of_else, Op::Jump(test_end), Type::VOID, &[]);
        } else {
            // The code that follows is unreachable, as it was before.
            shader.insert(end_of_else, Op::Unreachable, Type::VOID, &[]);
            shader.reduce_to_block(test);
        }
    }

    for &jump in staying {
        let mut arguments: Vec<Value> = shader.srcs(jump).collect();
        arguments.extend_from_slice(&fillers[own_params..]);
        shader.set_srcs(jump, &arguments);
    }
    for &jump in passing {
        let carried = &targets[&target_of(shader, jump)];
        let mut arguments = fillers.clone();
        for (position, value) in (carried.first_argument..).zip(shader.srcs(jump)) {
            arguments[position] = value;
        }
        if let Some(flag) = carried.flag {
            arguments[flag] = yes;
        }
        shader.set_op(jump, Op::Jump(end));
        shader.set_srcs(jump, &arguments);
    }
    onward
}

/// Adds an undefined value to `fillers` for each parameter of `end` that has no filler yet.
fn add_undefined_fillers(shader: &mut Shader, end: Label, fillers: &mut Vec<Value>) {
    while let Some(&param) = shader.params(end).get(fillers.len()) {
        fillers.push(shader.undef(shader.ty(param)));
    }
}
