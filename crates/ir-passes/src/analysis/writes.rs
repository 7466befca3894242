//! Which kinds of memory each loop, and the shader as a whole, may write.

use ir_core::intrinsics::{Access, Barrier};
use ir_core::{Inst, Label, Modes, Op, Shader, Table};

/// Answers each question when it is first asked, and keeps the answer.
#[derive(Default)]
pub(crate) struct Writes {
    /// By the loop's head.
    loops: Table<Label, Option<Modes>>,
    device_memory: Option<bool>,
}

/// A loop that the walk is inside.
struct OpenLoop {
    head: Label,
    /// What the loop around it had written by its start.
    written_before: Modes,
}

impl Writes {
    /// What may change from one iteration of a loop to the next.
    pub(crate) fn in_loop(&mut self, shader: &Shader, head: Label) -> Modes {
        if self.loops[head].is_none() {
            self.survey_nest(shader, head);
        }
        self.loops[head].expect("the survey ends with its outermost loop")
    }

    /// Finds what the loop `outermost` writes, and each loop inside it.
    fn survey_nest(&mut self, shader: &Shader, outermost: Label) {
        let mut open_loops = Vec::new();
        // What the innermost open loop has written so far.
        let mut written = Modes::NONE;
        let last = shader.marker(shader.end(outermost));
        for inst in shader.range(shader.marker(outermost), last) {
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
                        self.loops[ended.head] = Some(written);
                        written |= ended.written_before;
                    }
                }
                Op::Call(_) => written = Modes::ALL,
                Op::Intrinsic(..) | Op::Opaque(_) => written |= changed_by(shader, inst),
                _ => {}
            }
        }
    }

    /// Whether any invocation of the shader may write device memory.
    pub(crate) fn any_to_device_memory(&mut self, shader: &Shader) -> bool {
        // A callee's own instructions count. A barrier only shows what this shader's stores did in
        // other invocations.
        let is_such_a_write = |inst| {
            matches!(shader.op(inst), Op::Intrinsic(..) | Op::Opaque(_))
                && changed_by(shader, inst).intersects(Modes::DEVICE)
                && !shader.is::<Barrier>(inst)
        };
        // Backwards, since shaders store their results last.
        let writes = |function| shader.body(function).rev().any(is_such_a_write);
        *self
            .device_memory
            .get_or_insert_with(|| shader.functions().any(writes))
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
