//! Folding: finding that an operation's result is a constant, or a value that already exists.

use arrayvec::ArrayVec;
use ir_core::{AluOp, ExecMode, ExecModeKind, Op, Shader, Type, Value, Values};

use crate::eval::{Evaluator, Number, Operand, expand};

/// How far back through inserts and shuffles one extract looks, which keeps folding linear.
const MAX_LOOKBACK: usize = 32;
/// A module with this many entry points and execution modes has no floats folded, for the same end.
const MAX_MODES: usize = 4096;

/// The value of `op` on `srcs`, if it needs no new instruction. Every fold is exact, and none
/// replaces a result that the API leaves undefined.
#[inline]
pub fn fold(shader: &mut Shader, op: Op, ty: Type, srcs: &[Value]) -> Option<Value> {
    match (op, srcs) {
        (Op::Alu(op), _) => alu(shader, op, ty, srcs),
        (Op::Extract(index), &[whole]) => known_part(shader, whole, index, ty),
        (Op::Insert(index), &[whole, part]) => insert(shader, whole, index, part),
        (Op::Construct, _) => construct(shader, ty, srcs),
        (Op::Shuffle(lanes), &[a, b]) => {
            let split = shader.ty(a).components();
            let pick = |lane| {
                lanes
                    .get(lane)
                    .map(|at| if at < split { (a, at) } else { (b, at - split) })
            };
            let is = |whole| {
                (0..ty.components()).all(|lane| pick(lane).is_none_or(|p| p == (whole, lane)))
            };
            if let Some(whole) = [a, b]
                .into_iter()
                .find(|&whole| shader.ty(whole) == ty && is(whole))
            {
                return Some(whole);
            }
            let scalar = ty.with_components(1);
            let parts = (0..ty.components()).map(|lane| match pick(lane) {
                Some((whole, at)) => known_part(shader, whole, at, scalar),
                None => Some(shader.undef(scalar)),
            });
            let parts = parts.collect::<Option<Values>>()?;
            construct(shader, ty, &parts)
        }
        _ => None,
    }
}

fn is_known(shader: &Shader, value: Value) -> bool {
    shader.is_constant(value) || shader.op(value) == Op::Undef
}

/// Part `index` of `whole`, which has type `ty`.
fn known_part(shader: &mut Shader, mut whole: Value, mut index: u32, ty: Type) -> Option<Value> {
    for _ in 0..MAX_LOOKBACK {
        match shader.op(whole) {
            Op::Undef => return Some(shader.undef(ty)),
            Op::Null => return shader.origin.can_compute(ty).then(|| shader.zero(ty)),
            Op::Insert(at) if at == index => return Some(shader.src(whole, 1)),
            Op::Insert(_) => whole = shader.src(whole, 0),
            Op::Composite | Op::Construct if !shader.ty(whole).is_vector() => {
                return shader.srcs(whole).nth(index as usize);
            }
            Op::Shuffle(lanes) if lanes.get(index).is_none() => return Some(shader.undef(ty)),
            op @ (Op::Composite | Op::Construct | Op::Shuffle(_)) => {
                if let Op::Shuffle(lanes) = op {
                    index = lanes.get(index)?;
                }
                whole = shader.srcs(whole).find(|&part| {
                    let rest = index.checked_sub(shader.ty(part).components());
                    index = rest.unwrap_or(index);
                    rest.is_none()
                })?;
                if shader.ty(whole).is_scalar() {
                    return Some(whole);
                }
            }
            _ => return None,
        }
    }
    None
}

fn insert(shader: &mut Shader, whole: Value, index: u32, part: Value) -> Option<Value> {
    if shader.op(part) == Op::Extract(index) && shader.src(part, 0) == whole {
        return Some(whole);
    }
    // A new constant for each insert into a long array would take quadratic space.
    let ty = shader.ty(whole);
    let count = shader
        .part_count(ty)
        .filter(|&count| count as usize <= MAX_LOOKBACK)?;
    if !is_known(shader, whole) || !is_known(shader, part) {
        return None;
    }
    let parts = (0..count).map(|at| match shader.part_type(ty, at)? {
        _ if at == index => Some(part),
        part_type => known_part(shader, whole, at, part_type),
    });
    let parts = parts.collect::<Option<Values>>()?;
    construct(shader, ty, &parts)
}

fn construct(shader: &mut Shader, ty: Type, parts: &[Value]) -> Option<Value> {
    let &first = parts.first()?;
    if shader.op(first) == Op::Extract(0) {
        let whole = shader.src(first, 0);
        let in_order =
            |(at, &part)| shader.op(part) == Op::Extract(at) && shader.src(part, 0) == whole;
        return (shader.ty(whole) == ty && (0..).zip(parts).all(in_order)).then_some(whole);
    }
    if !parts.iter().all(|&part| is_known(shader, part)) || !shader.origin.can_compute(ty) {
        return None;
    }
    if parts.iter().all(|&part| shader.op(part) == Op::Undef) {
        return Some(shader.undef(ty));
    }
    if shader.part_count(ty)? as usize == parts.len() {
        return Some(shader.composite(ty, parts));
    }
    let mut scalars = Values::new();
    for &part in parts {
        match shader.ty(part).components() {
            1 => scalars.push(part),
            count => (0..count).try_for_each(|at| {
                known_part(shader, part, at, ty.with_components(1)).map(|s| scalars.push(s))
            })?,
        }
    }
    Some(shader.composite(ty, &scalars))
}

fn alu(shader: &mut Shader, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
    match (op, srcs) {
        (AluOp::Select, &[_, a, b]) if a == b => return Some(a),
        (AluOp::Select, &[condition, a, b]) if let Some(bits) = shader.splat_bits(condition) => {
            return Some(if bits != 0 { a } else { b });
        }
        (AluOp::Bitcast | AluOp::CopyLogical, &[a])
            if shader.op(a) == Op::Alu(op) && shader.ty(shader.src(a, 0)) == ty =>
        {
            return Some(shader.src(a, 0));
        }
        (AluOp::Bitcast | AluOp::CopyLogical | AluOp::F2F | AluOp::U2U | AluOp::S2S, &[a])
            if shader.ty(a) == ty =>
        {
            return Some(a);
        }
        _ => {}
    }
    let all_constant = srcs
        .iter()
        .all(|&src| shader.is_constant(src) && shader.ty(src).is_numeric());
    if all_constant {
        evaluate(shader, op, ty, srcs)
    } else {
        None
    }
}

fn evaluate(shader: &mut Shader, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
    let results: ArrayVec<Type, 2> = match shader.as_struct(ty) {
        Some(pair) => pair
            .members
            .iter()
            .take(2)
            .map(|member| member.ty)
            .collect(),
        None => [ty].into_iter().collect(),
    };
    // The evaluator rounds to nearest and keeps denormals.
    let other_floats = |ty: Type| ty.is_float() && may_round_otherwise(shader, ty.bits());
    let mut types = srcs
        .iter()
        .map(|&src| shader.ty(src))
        .chain(results.iter().copied());
    if (op != AluOp::Bitcast && types.any(other_floats))
        || !results.iter().all(|&ty| shader.origin.can_compute(ty))
    {
        return None;
    }
    let lanes: ArrayVec<_, 4> = srcs.iter().map(|&src| lanes_of(shader, src)).collect();
    let operands: ArrayVec<_, 4> = srcs
        .iter()
        .zip(&lanes)
        .map(|(&src, lanes)| Operand::new(shader.ty(src), lanes))
        .collect();
    let numbers = expand(&mut Evaluator, op, &results, &operands)
        .iter()
        .copied()
        .collect::<Option<ArrayVec<Number, 16>>>()?;
    let mut members = Values::new();
    for (numbers, &member) in numbers.chunks(numbers.len() / results.len()).zip(&results) {
        let mut parts: Values = numbers
            .iter()
            .map(|number| shader.constant(number.scalar(), number.bits()))
            .collect();
        let column = member.with_components(member.components());
        if column.is_vector() {
            parts = parts
                .chunks(column.components() as usize)
                .map(|parts| shader.composite(column, parts))
                .collect();
        }
        members.push(if member.is_matrix() {
            shader.composite(member, &parts)
        } else {
            parts[0]
        });
    }
    Some(if let &[only] = &members[..] {
        only
    } else {
        shader.composite(ty, &members)
    })
}

/// Whether any entry point may round floats of this width toward zero, or flush their denormals.
fn may_round_otherwise(shader: &Shader, bits: u32) -> bool {
    use ExecModeKind as Kind;
    let mut fuel = MAX_MODES;
    shader.entry_points.iter().any(|entry| {
        fuel = fuel.saturating_sub(1 + entry.modes.len());
        let is_other = |mode: &ExecMode| {
            matches!(
                mode.kind,
                Kind::ROUNDING_MODE_RTZ | Kind::DENORM_FLUSH_TO_ZERO
            ) && mode.numbers == [bits]
        };
        fuel == 0 || entry.modes.iter().any(is_other)
    })
}

/// The scalars of a numeric constant, with `None` for those that are undefined.
fn lanes_of(shader: &Shader, value: Value) -> ArrayVec<Option<Number>, 16> {
    let ty = shader.ty(value);
    if shader.op(value) == Op::Composite {
        return shader
            .srcs(value)
            .flat_map(|part| lanes_of(shader, part))
            .collect();
    }
    let number = ty
        .scalar()
        .zip(shader.const_bits(value))
        .map(|(scalar, bits)| Number::new(scalar, bits));
    std::iter::repeat_n(number, (ty.components() * ty.columns()) as usize).collect()
}
