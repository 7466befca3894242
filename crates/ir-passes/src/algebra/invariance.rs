//! Spreads `invariant` backwards from outputs.
//!
//! An invariant output must get the same bits from the same expression in any shader, so nothing
//! that feeds it may be rewritten inexactly. The marking errs on the safe side: it takes a variable
//! as a whole, every branch condition, and all the code of a shader that still has calls.

use ir_builder::Progress;
use ir_core::intrinsics::{CopyDeref, Store};
use ir_core::{Flags, Inst, IoFlags, Label, Mode, Op, Qualifiers, Shader, Table, Value};

/// Sets [`Flags::INVARIANT`] on the ALU operations that an invariant output depends on.
#[tracing::instrument(level = "debug", skip_all)]
pub fn spread_invariance(shader: &mut Shader) -> Progress {
    let invariant = |value: Value| {
        shader
            .as_variable(value)
            .is_some_and(|variable| is_invariant(shader, variable))
    };
    let mut pending: Vec<Value> = shader
        .variables()
        .map(|v| shader[v].pointer())
        .filter(|&v| invariant(v))
        .collect();
    if pending.is_empty() {
        return Progress::Unchanged;
    }
    if shader
        .all_insts()
        .any(|inst| matches!(shader.op(inst), Op::Call(_)))
    {
        return mark(shader, |_| true);
    }
    // A root's writers, and a label's jumps, are what it depends on besides its sources.
    let mut writers: Table<Value, Vec<Inst>> = Table::new();
    let mut jumps: Table<Label, Vec<Inst>> = Table::new();
    for inst in shader.all_insts() {
        let stored = shader.intrinsic::<Store>(inst).map(|store| store.pointer);
        let target = stored.or_else(|| shader.intrinsic::<CopyDeref>(inst).map(|copy| copy.target));
        match (shader.op(inst), target, shader.io_access(inst)) {
            (_, Some(target), _) => writers[shader.deref_root(target)].push(inst),
            (_, _, Some(access)) if access.io.flags.contains(IoFlags::INVARIANT) => {
                pending.push(inst.value())
            }
            (Op::Jump(label) | Op::Loop(label) | Op::Case(label), ..) => jumps[label].push(inst),
            (Op::If(_) | Op::Switch(_), ..) => pending.push(inst.value()),
            _ => {}
        }
    }
    let mut feeds: Table<Inst, bool> = Table::with_bound(shader.inst_bound());
    let mut positions: Table<Value, usize> = Table::new();
    for label in shader
        .all_insts()
        .filter_map(|inst| shader.op(inst).label())
    {
        (0..)
            .zip(shader.params(label))
            .for_each(|(position, &param)| positions[param] = position);
    }
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut feeds[value.inst()], true) {
            continue;
        }
        pending.extend(
            shader
                .srcs(value)
                .chain(writers[value].iter().map(|writer| writer.value())),
        );
        if let Op::Param(label) = shader.op(value) {
            pending.extend(
                jumps[label]
                    .iter()
                    .map(|&jump| shader.src(jump, positions[value])),
            );
        }
    }
    mark(shader, |inst| feeds[inst])
}

fn is_invariant(shader: &Shader, variable: ir_core::Variable) -> bool {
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
