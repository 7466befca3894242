//! Dynamic indexing as branches, for memory that a target keeps in registers.
//!
//! An instruction names its registers by constants, so an array that lives in them cannot take an
//! index that is only known at run time. A binary search over the index picks one of several
//! accesses instead:
//!
//! ```text
//! %x = load (element %pair, %i)     =>      %x = if (ult %i, 1) { yield load (element %pair, 0) }
//!                                                else           { yield load (element %pair, 1) }
//! ```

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
        let mode = shader.mode(pointer);
        mode.is_some_and(|mode| modes.contains(mode.set()))
            && case_count(shader, pointer).is_some_and(|cases| cases <= max_cases)
    };

    // A copy has two pointers, and the rewrite below follows only one.
    let mut progress = Progress::Unchanged;
    let has_dynamic_copy = shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic::<CopyDeref>(inst))
        .any(|copy| is_lowered(shader, copy.source) || is_lowered(shader, copy.target));
    if has_dynamic_copy {
        progress |= lower_copies(shader);
    }

    progress |= rewrite_each(shader, |b, inst| {
        let takes_pointer = b.intrinsic_of::<DerefOp>(inst).is_some() && b.srcs(inst).len() > 0;
        if !takes_pointer || !is_lowered(b, b.src(inst, 0)) {
            return Rewrite::Keep;
        }
        let path = b.deref_path(b.src(inst, 0));
        match emit_cases(b, inst, path.root, &path.steps).first() {
            Some(&result) => Rewrite::Value(result),
            None => Rewrite::Remove,
        }
    });
    progress
}

fn is_dynamic(shader: &Shader, step: Value) -> bool {
    shader.op(step) == Op::Element && !shader.is_constant(shader.src(step, 1))
}

/// How many elements there are to pick from at `pointer`, if that is known.
fn length_at(shader: &Shader, pointer: Value) -> Option<u32> {
    shader.part_count(shader.pointee(pointer)?)
}

/// How many addresses `pointer` can have, if it has a dynamic index and that number is known.
fn case_count(shader: &Shader, pointer: Value) -> Option<u32> {
    let mut cases = None;
    for &step in &shader.deref_path(pointer).steps {
        if is_dynamic(shader, step) {
            let length = length_at(shader, shader.src(step, 0))?;
            cases = Some(length.checked_mul(cases.unwrap_or(1))?);
        }
    }
    cases
}

/// Repeats `access` on each address that `steps` can lead to from `pointer`, and returns its
/// result, if it has one.
fn emit_cases(b: &mut Builder<'_>, access: Inst, mut pointer: Value, steps: &[Value]) -> Values {
    let result_type = Some(b.ty(access)).filter(|&ty| ty != Type::VOID);
    for (position, &step) in steps.iter().enumerate() {
        if is_dynamic(b, step) {
            let index = b.src(step, 1);
            let length = length_at(b, pointer).expect("the cases have been counted");
            let later_steps = &steps[position + 1..];
            return b.if_tree(index, 0..length, result_type.as_slice(), &mut |b, case| {
                let element = b.part(pointer, case);
                emit_cases(b, access, element, later_steps)
            });
        }
        pointer = repeat_on(b, step.inst(), pointer);
    }
    let result = repeat_on(b, access, pointer);
    match result_type {
        Some(_) => Values::from([result]),
        None => Values::new(),
    }
}

/// Adds a copy of `inst` that has `pointer` as its first source.
fn repeat_on(b: &mut Builder<'_>, inst: Inst, pointer: Value) -> Value {
    let mut srcs: Values = b.srcs(inst).collect();
    srcs[0] = pointer;
    b.push(b.op(inst), b.ty(inst), &srcs).value()
}
