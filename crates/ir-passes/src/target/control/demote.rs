//! Discards, on hardware that can only demote.
//!
//! A demoted invocation becomes a helper: it writes nothing, but runs on, so that the others in its
//! quad still get derivatives. Mesa's NVIDIA, Intel and AMD compilers treat every discard that way.
//!
//! ```text
//! if %c { discard; unreachable }    =>    if %c { demote }
//! ```

use ir_builder::{Builder, PassError, Progress};
use ir_core::intrinsics::{Demote, DemoteIf, Discard, DiscardIf, DiscardKind, StageOp};
use ir_core::{Inst, Op, Shader};

use super::{construct_around, is_loop};
use crate::inlined::inlined_entry;

/// Turns each discard into a demotion.
///
/// After a conditional `kill` outside any loop, the invocation runs on as a helper. After any other
/// discard it also returns, since a helper that went on might never leave its loop.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_discard_to_demote(shader: &mut Shader) -> Result<Progress, PassError> {
    let is_discard = |inst| shader.is::<Discard>(inst) || shader.is::<DiscardIf>(inst);
    if !shader.all_insts().any(is_discard) {
        return Ok(Progress::Unchanged);
    }
    let main = inlined_entry(shader, "lower_discard_to_demote")?;
    let mut loop_depth = 0u32;
    let insts: Vec<_> = shader.body(main).collect();
    for inst in insts {
        match shader.op(inst) {
            Op::Loop(_) => loop_depth += 1,
            Op::End(end) if is_loop(shader, shader.head(end)) => loop_depth -= 1,
            _ => {}
        }
        let may_run_on = |kind| kind == DiscardKind::Kill && loop_depth == 0;
        match shader.intrinsic_of(inst) {
            Some(StageOp::Discard(discard)) => {
                let terminator = shader.after(inst);
                let onward = match jump_to_rejoin(shader, terminator) {
                    Some(jump) if may_run_on(discard.kind) => jump,
                    _ => Op::Return,
                };
                shader.set_intrinsic(inst, Demote {});
                shader.set_op(terminator, onward);
            }
            Some(StageOp::DiscardIf(DiscardIf { condition, kind })) => {
                shader.set_intrinsic(inst, DemoteIf { condition });
                if !may_run_on(kind) {
                    Builder::following(shader, inst).if_then(condition, |b| {
                        b.ret(None);
                    });
                }
            }
            _ => {}
        }
    }
    Ok(Progress::Changed)
}

/// If `terminator` ends one side of an if, the jump to the end of that if. There is none if the if
/// has results, which this side cannot give, or if the other side does not get there either.
fn jump_to_rejoin(shader: &Shader, terminator: Inst) -> Option<Op> {
    let head = construct_around(shader, terminator)?;
    let end = shader.end(head);
    if shader.label_op(head) != Op::If(head) || !shader.params(end).is_empty() {
        return None;
    }
    let jump = Op::Jump(end);
    let sides = [head, shader.next_label(head)];
    let reaches_end = |&side| shader.op(shader.terminator(side)) == jump;
    sides.iter().any(reaches_end).then_some(jump)
}
