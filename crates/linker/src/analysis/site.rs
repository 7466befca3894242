//! Which instructions always run together.

use ir_core::{Inst, Label, Op, Shader, Traits};

/// A stretch of one region. When one of its instructions runs they all do, and no vertex is
/// emitted and no other invocation is waited for between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site(u32);

/// A construct that the walk is inside.
struct Open {
    outside: Site,
    /// The least depth whose site something inside it ends.
    ends_from: usize,
}

/// Calls `visit` for every instruction, in program order, with its site.
pub(crate) fn walk_sites(shader: &Shader, mut visit: impl FnMut(Inst, Site)) {
    let mut depths = ir_core::Table::<Label, usize>::with_bound(shader.label_bound());
    let mut open = Vec::<Open>::new();
    let (mut site, mut count) = (Site::default(), 0);
    let mut fresh = || {
        count += 1;
        Site(count)
    };
    for inst in shader.all_insts() {
        visit(inst, site);
        let op = shader.op(inst);
        let ends_from = match (op, op.label()) {
            (Op::End(_), _) => {
                let closed = open.pop().expect("markers are balanced");
                site = if closed.ends_from <= open.len() {
                    fresh()
                } else {
                    closed.outside
                };
                closed.ends_from
            }
            (_, Some(label)) => {
                if op.is_head() {
                    open.push(Open {
                        outside: site,
                        ends_from: usize::MAX,
                    });
                    depths[label] = open.len();
                }
                site = fresh();
                continue;
            }
            (Op::Jump(label), _) => depths[shader.head(label)],
            (Op::Return | Op::Unreachable, _) => 0,
            (Op::Intrinsic(..) | Op::Opaque(_) | Op::Call(_), _)
                if publishes_outputs(shader, inst) =>
            {
                site = fresh();
                0
            }
            _ => continue,
        };
        if let Some(innermost) = open.last_mut() {
            innermost.ends_from = innermost.ends_from.min(ends_from);
        }
    }
}

/// Whether outputs may be seen by anything else here: an emit, a barrier, a call.
fn publishes_outputs(shader: &Shader, inst: Inst) -> bool {
    let effects = shader.effects(inst);
    let plain_store = shader.is::<ir_core::intrinsics::Store>(inst);
    !effects.has(Traits::CAN_ELIMINATE) && !effects.has(Traits::SEMANTIC_IO) && !plain_store
}
