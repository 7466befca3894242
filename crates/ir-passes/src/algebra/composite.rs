//! Extracts, and inserts into matrices, arrays and structs.

use ir_builder::{Progress, Rewrite, fold};
use ir_core::{AluOp, Inst, Op, Shader, Value, Values};

use super::edit;
use super::vector::gather::{Lane, trace};
use crate::analysis::inserts::{Inserts, PartSource};
use crate::edit::replace_value;

/// The most parts that an insert is rebuilt with, and the furthest back that an extract looks.
const MAX_PARTS: u32 = 32;

/// Extracts from where the part came from, so that what stood between may become dead.
pub(super) fn simplify_extract(shader: &mut Shader, inst: Inst, index: u32) -> Rewrite {
    let mut whole = shader.src(inst, 0);
    if shader.ty(whole).is_vector() {
        return match trace(shader, whole, index) {
            Lane {
                origin: Some((vector, at)),
                ..
            } => edit(shader, inst, Op::Extract(at), &[vector]),
            Lane {
                scalar: Some(scalar),
                ..
            } => Rewrite::Value(scalar),
            _ => Rewrite::Keep,
        };
    }
    for _ in 0..MAX_PARTS {
        let inner = shader.srcs(whole).next();
        let same_part = inner.is_some_and(|inner| {
            shader.part_type(shader.ty(inner), index) == Some(shader.ty(inst))
        });
        match (shader.op(whole), inner) {
            (Op::Insert(at), Some(inner)) if at != index => whole = inner,
            (Op::Alu(AluOp::CopyLogical), Some(inner)) if same_part => whole = inner,
            _ => break,
        }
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

/// Makes each extract from a chain of inserts, however long, take its part from where that came from.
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
    let (whole, part) = (shader.src(inst, 0), shader.src(inst, 1));
    if let Some(parts) = known_parts(shader, inst.value()) {
        return edit(shader, inst, Op::Construct, &parts);
    }
    if shader.op(whole) == Op::Insert(index) {
        return edit(
            shader,
            inst,
            Op::Insert(index),
            &[shader.src(whole, 0), part],
        );
    }
    Rewrite::Keep
}

fn known_parts(shader: &mut Shader, mut value: Value) -> Option<Values> {
    let ty = shader.ty(value);
    let mut parts = [None; MAX_PARTS as usize];
    let parts = parts.get_mut(..shader.part_count(ty)? as usize)?;
    for _ in 0..2 * MAX_PARTS {
        let Op::Insert(at) = shader.op(value) else {
            break;
        };
        parts[at as usize].get_or_insert(shader.src(value, 1));
        value = shader.src(value, 0);
    }
    let rest = |(at, part): (u32, &Option<Value>)| {
        part.or_else(|| fold(shader, Op::Extract(at), shader.part_type(ty, at)?, &[value]))
    };
    (0..).zip(&*parts).map(rest).collect()
}
