//! Fits a workgroup to the threads that the hardware launches.
//!
//! | module | does |
//! |---|---|
//! | `ids` | computes an invocation's ids from its thread's, in quads if it takes derivatives |
//! | `memory` | puts the shared memory and the payload of task and mesh shaders in the buffer between stages |
//! | `one_warp` | runs a task or mesh workgroup of any size on 32 threads |

mod ids;
pub(super) mod memory;
mod one_warp;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{Align, AtomicOp, LoadShared, Ordering, SharedAtomic};
use ir_core::{BuiltIn, ExecMode, ExecModeKind, Scalar, Shader, Stage, Type, Value};

use self::ids::Shape;
use crate::atomics::{ATOMIC_ACCESS, Plain, atomic_of};

/// Replaces the ids of an invocation in its workgroup, and leaves the entry point with the size that
/// the hardware is to launch.
pub(super) fn lower(shader: &mut Shader, stage: Stage) {
    let shape = Shape::of(shader, stage);
    ids::lower(shader, shape);
    let threads = if stage == Stage::Compute {
        lower_wide_atomics(shader);
        shape.threads()
    } else {
        [one_warp::lower(shader, shape.invocations()), 1, 1]
    };

    let entry = &mut shader.entry_points[0];
    entry.workgroup_size = None;
    entry.modes.retain(|mode| {
        !matches!(
            mode.kind,
            ExecModeKind::LOCAL_SIZE | ExecModeKind::LOCAL_SIZE_ID
        )
    });
    entry
        .modes
        .push(ExecMode::new(ExecModeKind::LOCAL_SIZE, &threads));
    // The ids now put each quad on four threads in a row.
    for mode in &mut entry.modes {
        if mode.kind == ExecModeKind::DERIVATIVE_GROUP_QUADS {
            mode.kind = ExecModeKind::DERIVATIVE_GROUP_LINEAR;
        }
    }
}

/// Runs `body` in the workgroup's first invocation. [`lower`] must come afterwards.
pub(super) fn in_first_invocation(b: &mut Builder<'_>, body: impl FnOnce(&mut Builder<'_>)) {
    let index = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
    let is_first = b.ieq_imm(index, 0);
    b.if_then(is_first, body);
}

/// Compare-and-swap is the only 64-bit atomic on shared memory, so the others try it until no other
/// thread has come between (`nak_nir.c`).
fn lower_wide_atomics(shader: &mut Shader) {
    rewrite(shader, |b, atomic: SharedAtomic| {
        let ty = b.current_type();
        let has_instruction = matches!(
            atomic.op,
            AtomicOp::Load | AtomicOp::Store | AtomicOp::CompareSwap
        );
        if has_instruction || ty.bits() != u64::BITS {
            return Rewrite::Keep;
        }
        let offset = atomic.offset;
        atomic_of!(atomic).lower(b, ty, |b, plain| {
            let Plain::Update(update) = plain else {
                unreachable!("loads and stores were kept");
            };
            let first_guess = b.emit(
                ty,
                LoadShared {
                    offset,
                    align: Align::NATURAL,
                    access: ATOMIC_ACCESS,
                },
            );
            let results = b.repeat(&[first_guess], &[ty], |b, guess, labels| {
                let swap = SharedAtomic {
                    data: Some(update.apply(b, guess[0])),
                    compare: Some(guess[0]),
                    op: AtomicOp::CompareSwap,
                    order: Ordering::NONE,
                    ..atomic
                };
                let found = b.emit(ty, swap);
                let was_right = have_same_bits(b, found, guess[0]);
                b.jump_if(was_right, labels.exit, &[found]);
                [found].into()
            });
            Rewrite::Value(results[0])
        })
    });
}

fn have_same_bits(b: &mut Builder<'_>, one: Value, other: Value) -> Value {
    let [one, other] = [one, other].map(|value| b.bitcast(value, Scalar::U64.into()));
    b.ieq(one, other)
}
