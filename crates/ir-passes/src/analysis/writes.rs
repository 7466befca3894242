//! Which kinds of memory each loop, and the shader as a whole, may write.

use ir_core::intrinsics::{Access, Barrier};
use ir_core::{Inst, Label, Modes, Op, Shader, Table};

pub(crate) struct Writes {
    /// By the loop's head.
    loops: Table<Label, Modes>,
    anywhere: Modes,
}

/// A loop that the walk is inside.
struct OpenLoop {
    head: Label,
    /// What the loop around it had written by its start.
    written_before: Modes,
}

impl Writes {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut loops = Table::new();
        let mut anywhere = Modes::NONE;
        let mut open_loops = Vec::new();
        // What the innermost open loop has written so far.
        let mut written = Modes::NONE;
        for inst in shader.all_insts() {
            match shader.op(inst) {
                Op::Loop(head) => {
                    open_loops.push(OpenLoop {
                        head,
                        written_before: written,
                    });
                    written = Modes::NONE;
                }
                Op::End(end) => {
                    if let Some(ended) = open_loops.pop_if(|open| open.head == shader.head(end)) {
                        loops[ended.head] = written;
                        written |= ended.written_before;
                    }
                }
                // The callee's own instructions count towards `anywhere`.
                Op::Call(_) => written = Modes::ALL,
                Op::Intrinsic(..) | Op::Opaque(_) => {
                    let changed = changed_by(shader, inst);
                    written |= changed;
                    // A barrier only shows what this shader's stores did in other invocations.
                    anywhere |= changed.when(!shader.is::<Barrier>(inst));
                }
                _ => {}
            }
        }
        Self { loops, anywhere }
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

/// The memory that may look different after `inst`. That is what it writes, and what it reads if it
/// is volatile or coherent, since it may then show what something else has written.
pub(crate) fn changed_by(shader: &Shader, inst: Inst) -> Modes {
    let effects = shader.effects(inst);
    let sees_other_writes = !Modes::READ_ONLY.contains(effects.reads)
        && shader.access(inst).is_some_and(Access::is_ordered);
    effects.writes | effects.reads.when(sees_other_writes)
}
