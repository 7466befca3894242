//! Extracts, and inserts into matrices, arrays and structs.

use ir_builder::{Progress, Rewrite, fold};
use ir_core::{AluOp, Inst, Op, Shader, Value, Values};

use super::edit;
use super::vector::gather::{Component, trace};
use crate::analysis::inserts::{Inserts, PartSource};
use crate::edit::replace_value;

/// The most parts that an insert is rebuilt with, and the furthest back that an extract looks.
const MAX_PARTS: u32 = 32;

/// Extracts from where the part came from, so that what stood between may become dead.
pub(super) fn simplify_extract(shader: &mut Shader, inst: Inst, index: u32) -> Rewrite {
    let mut whole = shader.src(inst, 0);
    if shader.ty(whole).is_vector() {
        let lane = trace(shader, whole, index);
        return match lane.origin {
            Some(Component { vector, index }) => edit(shader, inst, Op::Extract(index), &[vector]),
            None => lane.scalar.map_or(Rewrite::Keep, Rewrite::Value),
        };
    }
    for _ in 0..MAX_PARTS {
        let keeps_part = match shader.op(whole) {
            Op::Insert(inserted) => inserted != index,
            // The copy changes the types of some parts, but perhaps not of this one.
            Op::Alu(AluOp::CopyLogical) => {
                let original_type = shader.ty(shader.src(whole, 0));
                shader.part_type(original_type, index) == Some(shader.ty(inst))
            }
            _ => false,
        };
        if !keeps_part {
            break;
        }
        whole = shader.src(whole, 0);
    }
    // To go on from the middle of a long chain, for each of its parts, would take quadratic time.
    // That is left to `forward_inserts`.
    if matches!(shader.op(whole), Op::Insert(at) if at != index) {
        return Rewrite::Keep;
    }
    edit(shader, inst, Op::Extract(index), &[whole])
}

/// Whether `value` is an insert into a matrix, an array or a struct.
#[inline]
pub(crate) fn is_aggregate_insert(shader: &Shader, value: Value) -> bool {
    matches!(shader.op(value), Op::Insert(_)) && !shader.ty(value).is_vector()
}

/// Makes each extract from a chain of inserts, however long, take its part from where that came
/// from.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn forward_inserts(shader: &mut Shader) -> Progress {
    let mut inserts = Inserts::default();
    let mut progress = Progress::Unchanged;
    for inst in shader.all_insts().collect::<Vec<_>>() {
        if is_aggregate_insert(shader, inst.value()) {
            inserts.record(shader, inst.value());
        }
        let Op::Extract(index) = shader.op(inst) else {
            continue;
        };
        let whole = shader.src(inst, 0);
        let part = match inserts.source(shader, whole, index) {
            PartSource::Inserted(part) => Some(part),
            PartSource::PartOf(base) => {
                shader.set_src(inst, 0, base);
                progress |= (base != whole).into();
                // The part of a construct may be a chain too, which later extracts then see.
                fold(shader, Op::Extract(index), shader.ty(inst), &[base])
            }
        };
        if let Some(part) = part {
            replace_value(shader, inst.value(), part);
            progress = Progress::Changed;
        }
    }
    progress
}

/// Turns the insert that completes a composite into a construct, and skips an overwritten insert.
pub(super) fn simplify_insert(shader: &mut Shader, inst: Inst, index: u32) -> Rewrite {
    let whole = shader.src(inst, 0);
    let part = shader.src(inst, 1);
    if let Some(parts) = known_parts(shader, inst.value()) {
        return edit(shader, inst, Op::Construct, &parts);
    }
    if shader.op(whole) == Op::Insert(index) {
        let before_both = shader.src(whole, 0);
        return edit(shader, inst, Op::Insert(index), &[before_both, part]);
    }
    Rewrite::Keep
}

/// Every part of the chain of inserts that ends in `value`, if each already exists as a value.
fn known_parts(shader: &mut Shader, mut value: Value) -> Option<Values> {
    let ty = shader.ty(value);
    let mut inserted = [None; MAX_PARTS as usize];
    let inserted = inserted.get_mut(..shader.part_count(ty)? as usize)?;
    // The walk goes backwards, so the first insert that it finds for a part is the one that counts.
    // It leaves room for each part to have been written twice.
    for _ in 0..2 * MAX_PARTS {
        let Op::Insert(index) = shader.op(value) else {
            break;
        };
        inserted[index as usize].get_or_insert(shader.src(value, 1));
        value = shader.src(value, 0);
    }
    let mut parts = Values::new();
    for (index, &part) in (0..).zip(&*inserted) {
        parts.push(match part {
            Some(part) => part,
            None => {
                let part_type = shader.part_type(ty, index)?;
                fold(shader, Op::Extract(index), part_type, &[value])?
            }
        });
    }
    Some(parts)
}
