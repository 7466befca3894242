//! Which instructions always run together.
//!
//! Two stores of the same value make two varyings equal only if neither can be seen without the other.
//! So the code is divided into *segments*:
//!
//! ```text
//! store a       segment 1
//! if %c {
//!   store b     segment 2
//! }
//! store c       segment 1 again, since nothing in the `if` leaves it or emits a vertex
//! emit_vertex
//! store d       segment 3
//! ```

use ir_core::intrinsics::Store;
use ir_core::{Inst, Label, Op, Shader, Table, Traits};

/// A stretch of one region. When one of its instructions runs they all do, and no vertex is
/// emitted and no other invocation is waited for between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Segment(u32);

/// A construct that the walk is inside.
struct OpenConstruct {
    /// The segment in which it started.
    outer_segment: Segment,
    /// Something inside it ends the current segment at this depth of nesting, and at every deeper one.
    ends_from_depth: usize,
}

/// The depth that ends every segment, and the one that ends none.
const EVERY_DEPTH: usize = 0;
const NO_DEPTH: usize = usize::MAX;

/// Calls `visit` for every instruction, in program order, with its segment.
pub(crate) fn walk_segments(shader: &Shader, mut visit: impl FnMut(Inst, Segment)) {
    // The depth of the code inside each construct, by its head.
    let mut depths = Table::<Label, usize>::with_bound(shader.label_bound());
    let mut open = Vec::<OpenConstruct>::new();
    let mut segment = Segment::default();
    let mut count = 0;
    let mut new_segment = || {
        count += 1;
        Segment(count)
    };
    for inst in shader.all_insts() {
        visit(inst, segment);
        let op = shader.op(inst);
        let ends_from_depth = match op {
            Op::End(_) => {
                let closed = open.pop().expect("markers are balanced");
                let ends_outer_segment = closed.ends_from_depth <= open.len();
                segment = if ends_outer_segment {
                    new_segment()
                } else {
                    closed.outer_segment
                };
                closed.ends_from_depth
            }
            // A jump skips the rest of every region inside the construct that it targets.
            Op::Jump(label) => depths[shader.head(label)],
            Op::Return | Op::Unreachable => EVERY_DEPTH,
            Op::Intrinsic(..) | Op::Opaque(_) | Op::Call(_) if publishes_outputs(shader, inst) => {
                segment = new_segment();
                EVERY_DEPTH
            }
            _ => {
                // A marker with a label starts a region.
                if let Some(label) = op.label() {
                    if op.is_head() {
                        open.push(OpenConstruct {
                            outer_segment: segment,
                            ends_from_depth: NO_DEPTH,
                        });
                        depths[label] = open.len();
                    }
                    segment = new_segment();
                }
                continue;
            }
        };
        if let Some(innermost) = open.last_mut() {
            innermost.ends_from_depth = innermost.ends_from_depth.min(ends_from_depth);
        }
    }
}

/// Whether outputs may be seen by anything else here: an emit, a barrier, a call.
fn publishes_outputs(shader: &Shader, inst: Inst) -> bool {
    let effects = shader.effects(inst);
    !effects.has(Traits::CAN_ELIMINATE)
        && !effects.has(Traits::SEMANTIC_IO)
        && !shader.is::<Store>(inst)
}
