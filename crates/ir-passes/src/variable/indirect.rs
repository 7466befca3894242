//! Dynamic indexing as branches, for memory that a target keeps in registers.

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{CopyDeref, DerefOp};
use ir_core::{Inst, Modes, Op, Shader, Type, Value, Values};

use super::lower_copies;

/// Turns each dynamically indexed access to memory in `modes` into a tree of ifs around accesses
/// with constant indices. An access stays if that would take more than `max_cases` of them, or if
/// a length is not known. An index out of range picks the last element.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_indirect_derefs(shader: &mut Shader, modes: Modes, max_cases: u32) -> Progress {
    let is_lowered = |shader: &Shader, pointer: Value| {
        shader
            .mode(pointer)
            .is_some_and(|mode| modes.contains(mode.set()))
            && cases(shader, pointer).is_some_and(|cases| cases <= max_cases)
    };
    let has_copy = shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic::<CopyDeref>(inst))
        .any(|copy| is_lowered(shader, copy.source) || is_lowered(shader, copy.target));
    let progress = if has_copy {
        lower_copies(shader)
    } else {
        Progress::Unchanged
    };
    progress
        | rewrite_each(shader, |b, inst| {
            let accesses = b.intrinsic_of::<DerefOp>(inst).is_some() && b.srcs(inst).len() > 0;
            if !accesses || !is_lowered(b, b.src(inst, 0)) {
                return Rewrite::Keep;
            }
            let path = b.deref_path(b.src(inst, 0));
            match access(b, inst, path.root, &path.steps).first() {
                Some(&result) => Rewrite::Value(result),
                None => Rewrite::Remove,
            }
        })
}

fn is_dynamic(shader: &Shader, step: Value) -> bool {
    shader.op(step) == Op::Element && !shader.is_constant(shader.src(step, 1))
}

/// How many places `pointer` can mean, if it has a dynamic index and that is known.
fn cases(shader: &Shader, pointer: Value) -> Option<u32> {
    let steps = shader.deref_path(pointer).steps;
    let mut dynamic = steps
        .iter()
        .filter(|&&step| is_dynamic(shader, step))
        .peekable();
    dynamic.peek()?;
    dynamic.try_fold(1u32, |cases, &step| {
        cases.checked_mul(shader.part_count(shader.pointee(shader.src(step, 0))?)?)
    })
}

/// Repeats `inst` on the place that `steps` lead to from `pointer`, and returns its result, if any.
fn access(b: &mut Builder<'_>, inst: Inst, mut pointer: Value, steps: &[Value]) -> Values {
    let result = Some(b.ty(inst)).filter(|&ty| ty != Type::VOID);
    for (at, &step) in steps.iter().enumerate() {
        let mut srcs: Values = b.srcs(step).collect();
        if is_dynamic(b, step) {
            let count = b
                .pointee(pointer)
                .and_then(|ty| b.part_count(ty))
                .expect("a known length");
            return b.if_tree(srcs[1], 0..count, result.as_slice(), &mut |b, index| {
                let element = b.part(pointer, index);
                access(b, inst, element, &steps[at + 1..])
            });
        }
        srcs[0] = pointer;
        pointer = b.push(b.op(step), b.ty(step), &srcs).value();
    }
    let mut srcs: Values = b.srcs(inst).collect();
    srcs[0] = pointer;
    let copy = b.push(b.op(inst), b.ty(inst), &srcs);
    result.map(|_| copy.value()).into_iter().collect()
}
