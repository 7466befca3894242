//! Extracts, and inserts into matrices, arrays and structs.

use ir_builder::Rewrite;
use ir_core::{AluOp, Inst, Op, Shader, Value, Values};

use super::edit;
use super::vector::gather::{Lane, trace};

/// The most parts that an insert is rebuilt with, and the furthest back that an extract looks.
const MAX_PARTS: u32 = 32;

/// Extracts from where the part came from, so that what stood between may become dead.
pub(super) fn simplify_extract(shader: &mut Shader, inst: Inst, index: u32) -> Rewrite {
    let mut whole = shader.src(inst, 0);
    if shader.ty(whole).is_vector() {
        return match trace(shader, whole, index) {
            Lane { origin: Some((vector, at)), .. } => {
                edit(shader, inst, Op::Extract(at), &[vector])
            }
            Lane { scalar: Some(scalar), .. } => Rewrite::Value(scalar),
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
    edit(shader, inst, Op::Extract(index), &[whole])
}

/// Turns the insert that completes a composite into a construct, and skips an overwritten insert.
pub(super) fn simplify_insert(shader: &mut Shader, inst: Inst, index: u32) -> Rewrite {
    let (whole, part) = (shader.src(inst, 0), shader.src(inst, 1));
    if let Some(parts) = known_parts(shader, inst.value()) {
        return edit(shader, inst, Op::Construct, &parts);
    }
    if shader.op(whole) == Op::Insert(index) {
        return edit(shader, inst, Op::Insert(index), &[shader.src(whole, 0), part]);
    }
    Rewrite::Keep
}

fn known_parts(shader: &mut Shader, mut value: Value) -> Option<Values> {
    let ty = shader.ty(value);
    let mut parts = [None; MAX_PARTS as usize];
    let parts = parts.get_mut(..shader.part_count(ty)? as usize)?;
    for _ in 0..2 * MAX_PARTS {
        let Op::Insert(at) = shader.op(value) else { break };
        parts[at as usize].get_or_insert(shader.src(value, 1));
        value = shader.src(value, 0);
    }
    let rest = |(at, part): (u32, &Option<Value>)| {
        part.or_else(|| {
            ir_builder::fold(shader, Op::Extract(at), shader.part_type(ty, at)?, &[value])
        })
    };
    (0..).zip(&*parts).map(rest).collect()
}
