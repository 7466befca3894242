//! Moves discards out of the functions that a loop's continue part calls.
//!
//! SPIR-V forbids `OpKill` in a continue construct, so a later tool could not inline such a function.
//! After this pass it can: the discard is in a function of its own, which holds nothing else.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Discard, DiscardIf, DiscardKind};
use ir_core::{Function, Inst, Op, Shader, Table};

/// Replaces each discard in a function that a continue part can reach by a call.
#[tracing::instrument(level = "debug", skip_all)]
pub fn wrap_discards(shader: &mut Shader) -> Progress {
    if shader.functions().nth(1).is_none() {
        return Progress::Unchanged;
    }
    let mut wrappers = Vec::new();
    let mut progress = Progress::Unchanged;
    for function in called_from_continue_parts(shader) {
        let first = shader.after(shader.body_start(function));
        if shader.is::<Discard>(first) {
            // It is a wrapper already.
            continue;
        }
        for inst in shader.body(function).collect::<Vec<Inst>>() {
            if let Some(Discard { kind }) = shader.intrinsic(inst) {
                let wrapper = wrapper_for(shader, &mut wrappers, kind);
                Builder::at(shader, inst).call(wrapper, &[]);
            } else if let Some(DiscardIf { condition, kind }) = shader.intrinsic(inst) {
                let wrapper = wrapper_for(shader, &mut wrappers, kind);
                Builder::at(shader, inst).if_then(condition, |b| _ = b.call(wrapper, &[]));
            } else {
                continue;
            }
            shader.remove(inst);
            progress = Progress::Changed;
        }
    }
    progress
}

/// The functions that a continue part calls, directly or through others.
fn called_from_continue_parts(shader: &Shader) -> Vec<Function> {
    let mut pending = Vec::new();
    // The ends of the loops whose continue parts the walk is in.
    let mut open_parts = Vec::new();
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Continue(label) => open_parts.push(shader.end(label)),
            Op::End(end) => _ = open_parts.pop_if(|open| *open == end),
            Op::Call(callee) if !open_parts.is_empty() => pending.push(callee),
            _ => {}
        }
    }

    let mut is_found = Table::<Function, bool>::new();
    let mut found = Vec::new();
    while let Some(function) = pending.pop() {
        if std::mem::replace(&mut is_found[function], true) {
            continue;
        }
        found.push(function);
        for inst in shader.body(function) {
            if let Op::Call(callee) = shader.op(inst) {
                pending.push(callee);
            }
        }
    }
    found
}

/// The function that only discards in this way. `wrappers` has those made so far.
fn wrapper_for(
    shader: &mut Shader,
    wrappers: &mut Vec<(DiscardKind, Function)>,
    kind: DiscardKind,
) -> Function {
    if let Some(&(_, wrapper)) = wrappers.iter().find(|(known, _)| *known == kind) {
        return wrapper;
    }
    let name = shader.intern_name(&format!("wrapped_{kind}"));
    let wrapper = shader.add_function(name);
    let mut b = Builder::at_start(shader, wrapper);
    b.effect(Discard { kind });
    b.unreachable();
    wrappers.push((kind, wrapper));
    wrapper
}
