//! Rewrites the jumps that SPIR-V does not allow. The shader is copied only if it has any.
//!
//! The IR can jump to the end of any construct around it. SPIR-V can break only from the innermost
//! loop or switch. So first each jump gets a target that SPIR-V can break to: a `block`, which is
//! written as a switch with one case.
//!
//! ```text
//! if ^0 %a {                     block ^1 {
//!   if %b { break ^0 }     =>      if %a {
//!   ...                              if %b { break ^1 }
//! }                                  ...
//!                                    break ^1
//!                                  } else { break ^1 }
//!                                  unreachable
//!                                }
//! ```
//!
//! No code stands between the old target and the new one, so the same instructions run in the same
//! order. Then [`relay`] deals with jumps that still leave two such constructs at
//! once.

use std::borrow::Cow;

use ir_core::{Construct, Inst, Label, Op, Scalar, Shader, Type, Value, Values};

use super::{Flow, handles, relay};

/// Leaves the shader only such jumps as SPIR-V has, and returns its control flow.
pub(in crate::write) fn legalize(shader: &mut Cow<'_, Shader>) -> Flow {
    let mut flow = Flow::new(shader);
    if !flow.illegal_labels.is_empty() {
        mend_illegal_labels(shader.to_mut(), &flow);
        flow = Flow::new(shader);
    }
    if let Some(blocked) = relay::find_blocked_jumps(shader, &flow) {
        relay::relay_blocked_jumps(shader.to_mut(), &flow, blocked);
        flow = Flow::new(shader);
    }
    let idle_cases: Vec<Label> = flow.idle_cases(shader).collect();
    if !idle_cases.is_empty() {
        for case in idle_cases {
            add_idle_exit(shader.to_mut(), case);
        }
        flow = Flow::new(shader);
    }
    let choices = handles::find_choices(shader, &flow);
    if !choices.is_empty() {
        for choice in choices {
            handles::choose_indices(shader.to_mut(), &flow, choice);
        }
        flow = Flow::new(shader);
    }
    flow
}

fn mend_illegal_labels(shader: &mut Shader, flow: &Flow) {
    // Continue parts move last: that changes which jumps go to their labels.
    let mut continue_parts = Vec::new();
    for &label in &flow.illegal_labels {
        match shader.label_op(label) {
            Op::Continue(_) => continue_parts.push(label),
            Op::Case(_) => gather_fallthroughs(shader, flow, label),
            _ => wrap_if(shader, flow, label),
        }
    }
    for part in continue_parts {
        empty_continue_part(shader, flow, part);
    }
}

/// Gives `label` a parameter like each of `model`'s, and returns them.
pub(super) fn copy_params(shader: &mut Shader, model: Label, label: Label) -> Values {
    let originals = Values::from(shader.params(model));
    let copy = |&original: &Value| {
        let param = shader.add_param(label, shader.ty(original));
        shader.set_flags(param, shader.flags(original));
        param
    };
    originals.iter().map(copy).collect()
}

/// Puts the instructions from `first` to `last` into a block, and sends the jumps to `label` to
/// that block's end instead. Returns the end.
fn enclose(shader: &mut Shader, flow: &Flow, first: Inst, last: Inst, label: Label) -> Label {
    let head = shader.insert_construct(first, Construct::Block, &[]);
    let end = shader.end(head);
    shader.move_range(first, last, shader.marker(end));
    copy_params(shader, label, end);
    for jump in flow.jumps_to(label) {
        shader.set_op(jump.inst, Op::Jump(end));
    }
    end
}

/// Makes the users of `label`'s parameters use those of `heir`.
fn hand_over_params(shader: &mut Shader, label: Label, heir: Label) {
    for index in 0..shader.params(label).len() {
        shader.replace(shader.params(label)[index], shader.params(heir)[index]);
    }
    shader.retain_params(label, |_| false);
}

/// Puts a block around the `if` that ends at `end`. SPIR-V can leave an `if` only from the ends of
/// its sides, but a block from anywhere.
fn wrap_if(shader: &mut Shader, flow: &Flow, end: Label) {
    let first = shader.marker(shader.head(end));
    let last = shader.marker(end);
    let outer = enclose(shader, flow, first, last, end);
    shader.insert(shader.marker(outer), Op::Unreachable, Type::VOID, &[]);
    hand_over_params(shader, end, outer);
}

/// [`enclose`] for the whole region before `label`, which is left without a terminator.
fn enclose_region_before(shader: &mut Shader, flow: &Flow, label: Label) -> Label {
    let region = shader.prev_label(label);
    let first = shader.after(shader.marker(region));
    let last = shader.terminator(region);
    enclose(shader, flow, first, last, label)
}

/// Leaves one jump to `case`, at the very end of the case before it.
fn gather_fallthroughs(shader: &mut Shader, flow: &Flow, case: Label) {
    let end = enclose_region_before(shader, flow, case);
    let results = Values::from(shader.params(end));
    shader.insert(shader.marker(case), Op::Jump(case), Type::VOID, &results);
}

/// Moves a continue part to the end of the body, where it may leave the loop as it likes.
fn empty_continue_part(shader: &mut Shader, flow: &Flow, part: Label) {
    let head = shader.head(part);
    let end = shader.end(part);
    // The old body becomes a block, so that each `continue` is a break to the moved code.
    let body_end = enclose_region_before(shader, flow, part);
    hand_over_params(shader, part, body_end);
    let last = shader.terminator(part);
    shader.move_range(shader.after(shader.marker(part)), last, shader.marker(part));
    if shader.op(last) == Op::Jump(head) {
        shader.set_op(last, Op::Jump(part));
    }
    // The continue part now only hands the next values to the header.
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
