//! Loads and stores of a part of a local, as extracts from and inserts into its value.

use ir_builder::Builder;
use ir_core::intrinsics::{Store, WriteMask};
use ir_core::{AluOp, Flags, Inst, Lanes, Op, Shader, Value, Values};

use crate::analysis::parts::known_index;

/// What `load` reads from a local whose value is `whole`.
pub(super) fn loaded_part(shader: &mut Shader, load: Inst, whole: Value) -> Value {
    let steps = shader.deref_path(shader.src(load, 0)).steps;
    let mut b = Builder::replacing(shader, load);
    let mut value = whole;
    for &step in &steps {
        value = extract_step(&mut b, value, step);
    }
    value
}

/// The value of `local` after `store`, which is `inst`, where it was `old` before.
pub(super) fn with_stored_part(
    shader: &mut Shader,
    inst: Inst,
    store: Store,
    local: Value,
    old: Value,
) -> Value {
    let mut b = Builder::at(shader, inst);
    b.use_flags(b.flags(local) & Flags::RELAXED);
    let steps = b.deref_path(store.pointer).steps;
    let is_masked = store.mask != WriteMask::ALL;

    // Go down the path for the old value at each level. That of the stored part itself is needed
    // only for the components that a mask leaves.
    let levels = if is_masked {
        steps.len()
    } else {
        steps.len() - 1
    };
    let mut old_values = Values::from([old]);
    for (level, &step) in steps[..levels].iter().enumerate() {
        let part = extract_step(&mut b, old_values[level], step);
        old_values.push(part);
    }

    let mut value = store.value;
    if is_masked {
        value = blend(&mut b, old_values[steps.len()], value, store.mask);
    }
    for (&step, &whole) in steps.iter().zip(&old_values).rev() {
        value = insert_step(&mut b, whole, step, value);
    }
    value
}

/// The part of `whole` that the deref `step` picks. Only a vector's index may be dynamic.
fn extract_step(b: &mut Builder<'_>, whole: Value, step: Value) -> Value {
    if let Some(index) = known_index(b, step) {
        return b.extract(whole, index);
    }
    let component_type = b.ty(whole).with_components(1);
    let index = b.src(step, 1);
    b.alu_as(AluOp::ExtractDynamic, component_type, &[whole, index])
}

/// `whole`, with `part` where the deref `step` points.
fn insert_step(b: &mut Builder<'_>, whole: Value, step: Value, part: Value) -> Value {
    if let Some(index) = known_index(b, step) {
        return b.with_part(whole, index, part);
    }
    let ty = b.ty(whole);
    let index = b.src(step, 1);
    b.alu_as(AluOp::InsertDynamic, ty, &[whole, part, index])
}

/// The vector with the components of `new` that are in `mask`, and otherwise those of `old`.
fn blend(b: &mut Builder<'_>, old: Value, new: Value, mask: WriteMask) -> Value {
    let ty = b.ty(new);
    let count = ty.components();
    // A shuffle numbers the components of its second source after those of its first.
    let picks = (0..count).map(|lane| {
        Some(if mask.contains(lane) {
            count + lane
        } else {
            lane
        })
    });
    b.compute(Op::Shuffle(Lanes::new(picks)), ty, &[old, new])
}
