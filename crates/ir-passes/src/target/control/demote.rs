//! Discards, on hardware that can only demote.

use ir_builder::{Builder, PassError, Progress};
use ir_core::intrinsics::{Demote, DemoteIf, Discard, DiscardIf, DiscardKind, StageOp};
use ir_core::{Inst, Op, Shader};

/// Turns each discard into a demotion.
///
/// A conditional `kill` outside any loop runs on as a helper, so that its neighbours keep their
/// derivatives. Any other also returns: a helper that went on might never leave its loop.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_discard_to_demote(shader: &mut Shader) -> Result<Progress, PassError> {
    let (mut loops, mut progress) = (0u32, Progress::Unchanged);
    if !shader
        .all_insts()
        .any(|inst| shader.is::<Discard>(inst) || shader.is::<DiscardIf>(inst))
    {
        return Ok(progress);
    }
    let main = crate::inlined::inlined_entry(shader, "lower_discard_to_demote")?;
    for inst in shader.body(main).collect::<Vec<_>>() {
        match shader.op(inst) {
            Op::Loop(_) => loops += 1,
            Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => loops -= 1,
            _ => {}
        }
        let runs_on = |kind| kind == DiscardKind::Kill && loops == 0;
        match shader.intrinsic_of(inst) {
            Some(StageOp::Discard(it)) => {
                let last = shader.after(inst);
                let onward = rejoin(shader, last).filter(|_| runs_on(it.kind));
                shader.set_intrinsic(inst, Demote {});
                shader.set_op(last, onward.unwrap_or(Op::Return));
            }
            Some(StageOp::DiscardIf(it)) => {
                shader.set_intrinsic(
                    inst,
                    DemoteIf {
                        condition: it.condition,
                    },
                );
                if !runs_on(it.kind) {
                    Builder::following(shader, inst).if_then(it.condition, |b| _ = b.ret(None));
                }
            }
            _ => continue,
        }
        progress = Progress::Changed;
    }
    Ok(progress)
}

/// The jump to the end of the if that `last` ends a side of, if the other side gets there too and
/// no value is needed.
fn rejoin(shader: &Shader, last: Inst) -> Option<Op> {
    let head = shader.head(shader.op(shader.after(last)).label()?);
    let (end, sides) = (shader.end(head), [head, shader.next_label(head)]);
    let reached = || {
        sides
            .iter()
            .any(|&side| shader.op(shader.terminator(side)) == Op::Jump(end))
    };
    (shader.label_op(head) == Op::If(head) && shader.params(end).is_empty() && reached())
        .then_some(Op::Jump(end))
}
