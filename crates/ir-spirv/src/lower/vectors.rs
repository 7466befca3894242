//! Composite instructions and arithmetic on long vectors, a component at a time.
//!
//! A long vector is now an array, and a vector of small floats one of their bits. [`lanes`] and
//! [`assemble`] treat those, plain vectors and scalars alike.

use ir_builder::Builder;
use ir_core::{AluOp, Name, Op, Scalar, Shader, Type, TypeKind, Value};
use spirv::{Decoration, GlslStd450Op, Op as Spv};

use super::declarations::MAX_REPLICAS;
use super::operation::{Operation, checked_alu};
use super::small_floats::SmallFloat;
use crate::tables;

/// The components of a scalar, a vector or a long vector.
pub(super) fn lanes(b: &mut Builder<'_>, value: Value) -> Option<Vec<Value>> {
    let (_, count) = shape(b, b.ty(value)).filter(|_| b.op(value) != Op::TypeRef)?;
    Some((0..count).map(|index| b.extract(value, index)).collect())
}

/// The type and the number of the components of a scalar, a vector or a long vector.
pub(super) fn shape(shader: &Shader, ty: Type) -> Option<(Type, u32)> {
    if ty.is_scalar() {
        return Some((ty, 1));
    }
    let lane = shader.element_type(ty).filter(|lane| lane.is_scalar())?;
    let count = shader
        .part_count(ty)
        .filter(|&count| count <= MAX_REPLICAS)?;
    Some((lane, count))
}

/// Undoes [`lanes`].
pub(super) fn assemble(b: &mut Builder<'_>, ty: Type, lanes: &[Value]) -> Option<Value> {
    let (lane_type, count) = shape(b, ty)?;
    if lanes.len() != count as usize || lanes.iter().any(|&lane| b.ty(lane) != lane_type) {
        return None;
    }
    Some(if ty.is_scalar() {
        lanes[0]
    } else {
        b.construct(ty, lanes)
    })
}

pub(super) fn lower(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let ty = operation.ty;
    match (operation.opcode, &operation.srcs[..]) {
        (Some(Spv::CompositeExtract), &[whole]) => path_to(b, whole, &operation.words)?.pop(),
        (Some(Spv::CompositeInsert), &[part, whole]) => insert(b, whole, &operation.words, part),
        (Some(Spv::CompositeConstruct), parts) => {
            shape(b, ty)?;
            let lanes = concatenate(b, parts)?;
            assemble(b, ty, &lanes)
        }
        (Some(Spv::CompositeConstructReplicateEXT), &[part]) => {
            let count = b.part_count(ty).filter(|&count| count <= MAX_REPLICAS)?;
            Some(
                b.push(Op::Construct, ty, &vec![part; count as usize])
                    .value(),
            )
        }
        (Some(Spv::VectorShuffle), both) => {
            let (lane_type, _) = shape(b, ty)?;
            let offered = concatenate(b, both)?;
            let undefined = b.undef(lane_type);
            let pick = |&index: &u32| *offered.get(index as usize).unwrap_or(&undefined);
            let picked: Vec<_> = operation.words.iter().map(pick).collect();
            assemble(b, ty, &picked)
        }
        _ => arithmetic(b, alu_op(b, operation)?, operation),
    }
}

/// The ALU operation that `operation` is, if its operands are no longer opaque.
fn alu_op(shader: &Shader, operation: &Operation) -> Option<AluOp> {
    let op = if operation.set == Name::NONE {
        tables::alu_from_core(operation.opcode?)?
    } else if shader.name(operation.set) == tables::GLSL_SET {
        tables::alu_from_glsl(GlslStd450Op::from_u32(operation.number)?)?
    } else {
        return None;
    };
    // The bits of a small float may be moved, but nothing can be computed from them as they are.
    let only_moves = matches!(
        op,
        AluOp::Bitcast
            | AluOp::Select
            | AluOp::CopyLogical
            | AluOp::ExtractDynamic
            | AluOp::InsertDynamic
    );
    let types = || {
        operation
            .original_src_types
            .iter()
            .chain([&operation.original_ty])
    };
    let was_opaque = types().any(|&ty| matches!(shader.kind(ty), TypeKind::Opaque(_)));
    let has_small_floats = types().any(|&ty| SmallFloat::of(shader, ty).is_some());
    let is_rounded = operation.decoration(Decoration::FPRoundingMode).is_some();
    (was_opaque && !is_rounded && (only_moves || !has_small_floats)).then_some(op)
}

fn concatenate(b: &mut Builder<'_>, values: &[Value]) -> Option<Vec<Value>> {
    let mut all = Vec::new();
    for &value in values {
        all.extend(lanes(b, value)?);
        if all.len() > MAX_REPLICAS as usize {
            return None;
        }
    }
    Some(all)
}

/// `whole`, and each part on the way along `path`. There is no way into a cooperative matrix.
fn path_to(b: &mut Builder<'_>, whole: Value, path: &[u32]) -> Option<Vec<Value>> {
    path.iter()
        .try_fold(b.ty(whole), |ty, &index| b.part_type(ty, index))?;
    let mut parts = vec![whole];
    for (level, &index) in path.iter().enumerate() {
        parts.push(b.extract(parts[level], index));
    }
    Some(parts)
}

fn insert(b: &mut Builder<'_>, whole: Value, path: &[u32], mut part: Value) -> Option<Value> {
    let wholes = path_to(b, whole, path)?;
    for (&whole, &index) in wholes.iter().zip(path).rev() {
        part = b
            .push(Op::Insert(index), b.ty(whole), &[whole, part])
            .value();
    }
    Some(part)
}

fn arithmetic(b: &mut Builder<'_>, op: AluOp, operation: &Operation) -> Option<Value> {
    let ty = operation.ty;
    if let Some(whole) = checked_alu(b, op, ty, &operation.srcs) {
        return Some(whole);
    }
    let (lane_type, count) = shape(b, ty)?;
    let mut operands = Vec::new();
    for &src in &operation.srcs {
        operands.push(lanes(b, src)?);
    }
    let each =
        |b: &mut Builder<'_>, op, operands: &[&[Value]]| componentwise(b, op, lane_type, operands);
    let result = match (op, &operands[..]) {
        (AluOp::Bitcast, [from]) => regroup(b, from, lane_type)?,
        (AluOp::Any, [x]) => vec![reduce(b, AluOp::Or, x)?],
        (AluOp::All, [x]) => vec![reduce(b, AluOp::And, x)?],
        (AluOp::Scale, [x, factor]) => each(b, AluOp::FMul, &[x, factor])?,
        (AluOp::Dot, [x, y]) => vec![dot(b, x, y)?],
        (AluOp::Length, [x]) => vec![length(b, x)?],
        (AluOp::Distance, [x, y]) => {
            let difference = each(b, AluOp::FSub, &[x, y])?;
            vec![length(b, &difference)?]
        }
        (AluOp::Normalize, [x]) => {
            let length = length(b, x)?;
            each(b, AluOp::FDiv, &[x, &[length]])?
        }
        (AluOp::ExtractDynamic, [x, index]) => {
            let is_picked = is_each_index(b, index[0], x.len() as u32)?;
            let mut picked = x[0];
            for (&lane, &is_picked) in x.iter().zip(&is_picked).skip(1) {
                picked = b.select(is_picked, lane, picked);
            }
            vec![picked]
        }
        (AluOp::InsertDynamic, [x, new, index]) => {
            let is_picked = is_each_index(b, index[0], count)?;
            each(b, AluOp::Select, &[&is_picked, new, x])?
        }
        _ if op.is_componentwise() => {
            let operands: Vec<_> = operands.iter().map(Vec::as_slice).collect();
            each(b, op, &operands)?
        }
        _ => return None,
    };
    assemble(b, ty, &result)
}

/// `op` on each component. An operand with one component serves them all.
fn componentwise(
    b: &mut Builder<'_>,
    op: AluOp,
    ty: Type,
    operands: &[&[Value]],
) -> Option<Vec<Value>> {
    let count = operands.iter().map(|lanes| lanes.len()).max()?;
    let mut results = Vec::with_capacity(count);
    for index in 0..count {
        let lane_of =
            |lanes: &&[Value]| lanes.get(if lanes.len() == 1 { 0 } else { index }).copied();
        let srcs: Vec<_> = operands.iter().map(lane_of).collect::<Option<_>>()?;
        results.push(checked_alu(b, op, ty, &srcs)?);
    }
    Some(results)
}

fn reduce(b: &mut Builder<'_>, op: AluOp, lanes: &[Value]) -> Option<Value> {
    let (&first, rest) = lanes.split_first()?;
    let ty = b.ty(first);
    rest.iter().try_fold(first, |so_far, &lane| {
        checked_alu(b, op, ty, &[so_far, lane])
    })
}

fn dot(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Option<Value> {
    let products = componentwise(b, AluOp::FMul, b.ty(x[0]), &[x, y])?;
    reduce(b, AluOp::FAdd, &products)
}

fn length(b: &mut Builder<'_>, x: &[Value]) -> Option<Value> {
    let square = dot(b, x, x)?;
    Some(b.alu(AluOp::FSqrt, &[square]))
}

/// For each number below `count`, whether `index` is that number.
fn is_each_index(b: &mut Builder<'_>, index: Value, count: u32) -> Option<Vec<Value>> {
    let index = checked_alu(b, AluOp::U2U, Type::U32, &[index])?;
    Some((0..count).map(|number| b.ieq_imm(index, number)).collect())
}

/// The bits of `from` as components of type `to`, the first lowest.
fn regroup(b: &mut Builder<'_>, from: &[Value], to: Type) -> Option<Vec<Value>> {
    let from_type = b.ty(from[0]);
    if from_type.is_bool() || to.is_bool() {
        return None;
    }
    // One step at most doubles or halves the width, so that its vectors exist in the IR.
    let bits = to.bits().clamp(from_type.bits() / 2, from_type.bits() * 2);
    let step_type = if bits == to.bits() {
        to
    } else {
        Scalar::int(bits, false)?.into()
    };
    let mut lanes = Vec::new();
    for group in from.chunks(bits.div_ceil(from_type.bits()) as usize) {
        let source = b.vector(group);
        let ty = step_type.with_components(from_type.bits().div_ceil(bits));
        let cast = checked_alu(b, AluOp::Bitcast, ty, &[source])?;
        lanes.extend(b.components(cast).iter());
    }
    if step_type == to {
        Some(lanes)
    } else {
        regroup(b, &lanes, to)
    }
}
