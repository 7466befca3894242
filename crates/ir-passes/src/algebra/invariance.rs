//! Spreads `invariant` backwards from outputs.
//!
//! An invariant output must get the same bits from the same expression in any shader, so nothing
//! that feeds it may be rewritten inexactly. This pass flags those operations:
//!
//! ```text
//! %a = fmul %x, 2.0             %a = fmul %x, 2.0 [invariant]
//! %b = fmul %x, 3.0       =>    %b = fmul %x, 3.0
//! store @position, %a           store @position, %a
//! ```
//!
//! A flag too many only loses a rewrite, so the search errs on that side. A variable depends on
//! every store to any part of it, every branch condition counts, and a shader that still has calls
//! is flagged throughout.

use ir_builder::Progress;
use ir_core::intrinsics::{CopyDeref, Store};
use ir_core::{Flags, Inst, IoFlags, Label, Mode, Op, Qualifiers, Shader, Table, Value, Variable};

/// Sets [`Flags::INVARIANT`] on the ALU operations that an invariant output depends on.
#[tracing::instrument(level = "debug", skip_all)]
pub fn spread_invariance(shader: &mut Shader) -> Progress {
    let mut outputs = Vec::new();
    for variable in shader.variables() {
        if is_invariant(shader, variable) {
            outputs.push(shader[variable].pointer());
        }
    }
    if outputs.is_empty() {
        return Progress::Unchanged;
    }
    let is_call = |inst| matches!(shader.op(inst), Op::Call(_));
    if shader.all_insts().any(is_call) {
        return mark(shader, |_| true);
    }
    let feeds = dependencies(shader, outputs);
    mark(shader, |inst| feeds[inst])
}

/// Which instructions the variables in `pending`, or any branch, may depend on.
fn dependencies(shader: &Shader, mut pending: Vec<Value>) -> Table<Inst, bool> {
    // Besides its sources, a variable depends on what writes to it, and a label's parameter on one
    // argument of each jump to that label.
    let mut writers: Table<Value, Vec<Inst>> = Table::new();
    let mut jumps: Table<Label, Vec<Inst>> = Table::new();
    let mut param_positions: Table<Value, usize> = Table::new();
    for inst in shader.all_insts() {
        if let Some(Store { pointer, .. }) = shader.intrinsic(inst) {
            writers[shader.deref_root(pointer)].push(inst);
        } else if let Some(CopyDeref { target, .. }) = shader.intrinsic(inst) {
            writers[shader.deref_root(target)].push(inst);
        } else if let Some(access) = shader.io_access(inst)
            && access.io.flags.contains(IoFlags::INVARIANT)
        {
            pending.push(inst.value());
        }
        let op = shader.op(inst);
        match op {
            // The marker of a loop or a case holds the first values of its parameters.
            Op::Jump(label) | Op::Loop(label) | Op::Case(label) => jumps[label].push(inst),
            Op::If(_) | Op::Switch(_) => pending.push(inst.value()),
            _ => {}
        }
        if let Some(label) = op.label() {
            for (position, &param) in shader.params(label).iter().enumerate() {
                param_positions[param] = position;
            }
        }
    }

    let mut feeds: Table<Inst, bool> = Table::with_bound(shader.inst_bound());
    while let Some(value) = pending.pop() {
        if feeds[value.inst()] {
            continue;
        }
        feeds[value.inst()] = true;
        pending.extend(shader.srcs(value));
        pending.extend(writers[value].iter().map(|writer| writer.value()));
        if let Op::Param(label) = shader.op(value) {
            let position = param_positions[value];
            pending.extend(jumps[label].iter().map(|&jump| shader.src(jump, position)));
        }
    }
    feeds
}

/// Whether `variable` is an output that is invariant as a whole, or in any member.
fn is_invariant(shader: &Shader, variable: Variable) -> bool {
    let decl = &shader[variable];
    let members = shader
        .as_struct(shader.without_arrays(decl.ty()))
        .map_or(&[][..], |block| &block.members);
    let mut attrs = members
        .iter()
        .map(|member| &member.attrs)
        .chain([&decl.attrs]);
    decl.mode() == Mode::Output && attrs.any(|attrs| attrs.has(Qualifiers::INVARIANT))
}

/// Flags each ALU operation that `feeds` accepts.
fn mark(shader: &mut Shader, feeds: impl Fn(Inst) -> bool) -> Progress {
    let unmarked = |&inst: &Inst| {
        matches!(shader.op(inst), Op::Alu(_)) && !shader.flags(inst).contains(Flags::INVARIANT)
    };
    let insts: Vec<_> = shader
        .all_insts()
        .filter(unmarked)
        .filter(|&inst| feeds(inst))
        .collect();
    for &inst in &insts {
        shader.set_flags(inst, shader.flags(inst) | Flags::INVARIANT);
    }
    (!insts.is_empty()).into()
}
