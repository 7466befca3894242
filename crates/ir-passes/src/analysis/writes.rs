//! Which memory each loop, and the shader as a whole, may write.

use ir_core::intrinsics::{Access, Barrier};
use ir_core::{Label, Modes, Op, Shader, Table};

pub(crate) struct Writes {
    loops: Table<Label, Modes>,
    anywhere: Modes,
}

impl Writes {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut writes = Self {
            loops: Table::new(),
            anywhere: Modes::NONE,
        };
        let (mut open, mut written) = (Vec::new(), Modes::NONE);
        for inst in shader.all_insts() {
            match shader.op(inst) {
                Op::Loop(head) => open.push((head, std::mem::take(&mut written))),
                Op::End(end) => {
                    if let Some((head, before)) = open.pop_if(|open| open.0 == shader.head(end)) {
                        writes.loops[head] = written;
                        written |= before;
                    }
                }
                Op::Call(_) => written = Modes::ALL,
                Op::Intrinsic(..) | Op::Opaque(_) => {
                    let effects = shader.effects(inst);
                    // An ordered read may show what something else has written.
                    let may_change = !Modes::READ_ONLY.contains(effects.reads);
                    let is_ordered =
                        may_change && shader.access(inst).is_some_and(Access::is_ordered);
                    let modes = effects.writes | effects.reads.when(is_ordered);
                    written |= modes;
                    // A barrier only shows what this shader's stores did in other invocations.
                    writes.anywhere |= modes.when(!shader.is::<Barrier>(inst));
                }
                _ => {}
            }
        }
        writes
    }

    /// What may change from one iteration of a loop to the next.
    pub(crate) fn in_loop(&self, head: Label) -> Modes {
        self.loops[head]
    }

    /// What any invocation of the shader may write.
    pub(crate) fn anywhere(&self) -> Modes {
        self.anywhere
    }
}
