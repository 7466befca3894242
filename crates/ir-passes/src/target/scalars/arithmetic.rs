//! Splits arithmetic on vectors and matrices.

use arrayvec::ArrayVec;
use ir_builder::Builder;
use ir_core::{AluOp, Type, Value, Values};

use crate::target::AluSet;

type SourceTypes = ArrayVec<Type, 4>;

/// The result of `op` from operations on scalars or pairs, unless it needs no splitting.
pub(super) fn split_arithmetic(
    b: &mut Builder<'_>,
    set: &AluSet,
    op: AluOp,
    ty: Type,
    srcs: &[Value],
) -> Option<Value> {
    let types: SourceTypes = srcs.iter().map(|&src| b.ty(src)).collect();
    if (ty.is_scalar() && op.is_componentwise()) || set.allows(op, ty, &types) {
        return None;
    }
    if op == AluOp::Bitcast && matches!([types[0].bits(), ty.bits()], [32, 64] | [64, 32]) {
        return Some(bitcast_by_64_bits(b, srcs[0], ty));
    }
    let pair_types: SourceTypes = types.iter().map(|ty| ty.with_components(2)).collect();
    let works_on_pairs = ty.is_vector()
        && op.is_componentwise()
        && set.allows(op, ty.with_components(2), &pair_types);
    Some(if works_on_pairs {
        in_pairs(b, op, ty, srcs)
    } else {
        b.scalarized(op, ty, srcs)
    })
}

/// A bitcast between one 64-bit scalar and two words is always legal, and needs no shifts.
fn bitcast_by_64_bits(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let scalars_in_group = 64 / b.ty(value).bits();
    let cast_type = ty.with_components(64 / ty.bits());
    let mut scalars = Values::new();
    for group in b.components(value).chunks(scalars_in_group as usize) {
        let group = b.vector(group);
        let cast = b.bitcast(group, cast_type);
        scalars.extend(b.components(cast).iter().copied());
    }
    b.vector(&scalars)
}

/// Does `op` on two components at a time, and on an odd last one alone.
fn in_pairs(b: &mut Builder<'_>, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
    let src_scalars: Vec<Values> = srcs.iter().map(|&src| b.components(src)).collect();
    let count = ty.components() as usize;
    let mut scalars = Values::new();
    for first in (0..count).step_by(2) {
        let pair = first..count.min(first + 2);
        let pair_srcs: Values = src_scalars
            .iter()
            .map(|src| b.vector(&src[pair.clone()]))
            .collect();
        let result = b.alu_as(op, ty.with_components(pair.len() as u32), &pair_srcs);
        scalars.extend(b.components(result).iter().copied());
    }
    b.vector(&scalars)
}

/// Selects one piece of an aggregate, which is a scalar or a 16-bit pair.
pub(super) fn select_piece(
    b: &mut Builder<'_>,
    condition: Value,
    if_true: Value,
    if_false: Value,
) -> Value {
    let ty = b.ty(if_true);
    if ty.is_vector() {
        b.scalarized(AluOp::Select, ty, &[condition, if_true, if_false])
    } else {
        b.select(condition, if_true, if_false)
    }
}
