//! Folding: finding that an operation's result is a constant, or a value that already exists.
//!
//! ```text
//! iadd 2, 3                         =>  5
//! extract (construct %x, %y), 1     =>  %y
//! select true, %x, %y               =>  %x
//! ```
//!
//! Constants are computed by [`eval`](crate::eval), which the executor runs too. Nothing is folded
//! where a GPU could give another result: where the API leaves it undefined, or where an entry
//! point changes how floats round. Nor is a constant made of a type that the module can only store.

use arrayvec::ArrayVec;
use ir_core::{AluOp, ExecMode, ExecModeKind, Lanes, Op, Shader, Type, Value, Values};

use crate::eval::{Evaluator, MAX_LANES, MAX_SOURCES, Number, Operand, expand};

/// How far back through inserts and shuffles one extract looks, which keeps folding linear.
const MAX_LOOKBACK: usize = 32;
/// Each float fold looks through the entry points and their execution modes. A module with this
/// many of them has no floats folded, which also keeps folding linear.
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
        (Op::Shuffle(lanes), &[first, second]) => shuffle(shader, ty, lanes, [first, second]),
        _ => None,
    }
}

fn shuffle(shader: &mut Shader, ty: Type, lanes: Lanes, srcs: [Value; 2]) -> Option<Value> {
    let [first, second] = srcs;
    let first_width = shader.ty(first).components();
    // The vector that a lane comes from, and which component of it.
    let source_of = |lane| {
        let pick = lanes.get(lane)?;
        Some(match pick.checked_sub(first_width) {
            None => (first, pick),
            Some(component) => (second, component),
        })
    };
    for vector in srcs {
        let stays_in_place = |lane| source_of(lane).is_none_or(|source| source == (vector, lane));
        if shader.ty(vector) == ty && (0..ty.components()).all(stays_in_place) {
            return Some(vector);
        }
    }
    let scalar = ty.with_components(1);
    let mut parts = Values::new();
    for lane in 0..ty.components() {
        parts.push(match source_of(lane) {
            Some((vector, component)) => known_part(shader, vector, component, scalar)?,
            None => shader.undef(scalar),
        });
    }
    construct(shader, ty, &parts)
}

fn is_constant_or_undef(shader: &Shader, value: Value) -> bool {
    shader.is_constant(value) || shader.op(value) == Op::Undef
}

/// The value that holds part `index` of `whole`, if there is one already. `ty` is the part's type.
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
                // The sources are scalars and vectors, end to end. Go on in the one that holds it.
                (whole, index) = source_holding(shader, whole, index)?;
                if shader.ty(whole).is_scalar() {
                    return Some(whole);
                }
            }
            _ => return None,
        }
    }
    None
}

/// The source of `vector` that holds component `index` of all its sources, and the index within it.
fn source_holding(shader: &Shader, vector: Value, mut index: u32) -> Option<(Value, u32)> {
    for src in shader.srcs(vector) {
        let width = shader.ty(src).components();
        if index < width {
            return Some((src, index));
        }
        index -= width;
    }
    None
}

fn insert(shader: &mut Shader, whole: Value, index: u32, part: Value) -> Option<Value> {
    // Putting a part back where it came from changes nothing.
    if shader.op(part) == Op::Extract(index) && shader.src(part, 0) == whole {
        return Some(whole);
    }
    // A new constant for each insert into a long array would take quadratic space.
    let ty = shader.ty(whole);
    let count = shader
        .part_count(ty)
        .filter(|&count| count as usize <= MAX_LOOKBACK)?;
    if !is_constant_or_undef(shader, whole) || !is_constant_or_undef(shader, part) {
        return None;
    }
    let mut parts = Values::new();
    for position in 0..count {
        let part_type = shader.part_type(ty, position)?;
        if position == index {
            parts.push(part);
        } else {
            parts.push(known_part(shader, whole, position, part_type)?);
        }
    }
    construct(shader, ty, &parts)
}

fn construct(shader: &mut Shader, ty: Type, parts: &[Value]) -> Option<Value> {
    let &first = parts.first()?;
    // All the parts of one value, in order, are that value.
    if shader.op(first) == Op::Extract(0) {
        let whole = shader.src(first, 0);
        let in_order =
            |(at, &part)| shader.op(part) == Op::Extract(at) && shader.src(part, 0) == whole;
        return (shader.ty(whole) == ty && (0..).zip(parts).all(in_order)).then_some(whole);
    }
    if !parts.iter().all(|&part| is_constant_or_undef(shader, part))
        || !shader.origin.can_compute(ty)
    {
        return None;
    }
    if parts.iter().all(|&part| shader.op(part) == Op::Undef) {
        return Some(shader.undef(ty));
    }
    if shader.part_count(ty)? as usize == parts.len() {
        return Some(shader.composite(ty, parts));
    }
    // A vector may be constructed from smaller vectors, but a constant lists only scalars.
    let mut scalars = Values::new();
    for &part in parts {
        let width = shader.ty(part).components();
        if width == 1 {
            scalars.push(part);
            continue;
        }
        for component in 0..width {
            scalars.push(known_part(shader, part, component, ty.with_components(1))?);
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
        // A cast that undoes another.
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

/// The constant that `op` makes of the constants `srcs`.
fn evaluate(shader: &mut Shader, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
    // An operation with two results, such as `modf`, returns them as a struct.
    let mut results = ArrayVec::<Type, 2>::new();
    match shader.as_struct(ty) {
        Some(pair) => results.extend(pair.members.iter().take(2).map(|member| member.ty)),
        None => results.push(ty),
    }
    if !results.iter().all(|&ty| shader.origin.can_compute(ty)) {
        return None;
    }

    // The evaluator rounds to nearest and keeps denormals.
    let rounds_otherwise = |ty: Type| ty.is_float() && may_round_otherwise(shader, ty.bits());
    let src_types = srcs.iter().map(|&src| shader.ty(src));
    let mut types = src_types.chain(results.iter().copied());
    if op != AluOp::Bitcast && types.any(rounds_otherwise) {
        return None;
    }

    let lanes: ArrayVec<_, MAX_SOURCES> = srcs.iter().map(|&src| lanes_of(shader, src)).collect();
    let mut operands = ArrayVec::<_, MAX_SOURCES>::new();
    for (&src, lanes) in srcs.iter().zip(&lanes) {
        operands.push(Operand::new(shader.ty(src), lanes));
    }
    // One undefined lane is enough to leave the operation to the driver.
    let mut numbers = ArrayVec::<Number, MAX_LANES>::new();
    for &lane in expand(&mut Evaluator, op, &results, &operands).iter() {
        numbers.push(lane?);
    }

    let mut members = Values::new();
    let lanes_per_result = numbers.len() / results.len();
    for (numbers, &result) in numbers.chunks(lanes_per_result).zip(&results) {
        members.push(constant_of(shader, result, numbers));
    }
    match members[..] {
        [only] => Some(only),
        _ => Some(shader.composite(ty, &members)),
    }
}

/// The scalar, vector or matrix constant with these scalars. It undoes [`lanes_of`].
fn constant_of(shader: &mut Shader, ty: Type, numbers: &[Number]) -> Value {
    let mut scalars = Values::new();
    for number in numbers {
        scalars.push(shader.constant(number.scalar(), number.bits()));
    }
    if ty.is_scalar() {
        return scalars[0];
    }
    let column_type = ty.with_components(ty.components());
    let mut columns = Values::new();
    for column in scalars.chunks(ty.components() as usize) {
        columns.push(shader.composite(column_type, column));
    }
    if ty.is_matrix() {
        shader.composite(ty, &columns)
    } else {
        columns[0]
    }
}

/// Whether any entry point may round floats of this width toward zero, or flush their denormals.
fn may_round_otherwise(shader: &Shader, bits: u32) -> bool {
    let changes_rounding = |mode: &ExecMode| {
        matches!(
            mode.kind,
            ExecModeKind::ROUNDING_MODE_RTZ | ExecModeKind::DENORM_FLUSH_TO_ZERO
        ) && mode.numbers == [bits]
    };
    let mut seen = 0;
    for entry in &shader.entry_points {
        seen += 1 + entry.modes.len();
        if seen >= MAX_MODES || entry.modes.iter().any(changes_rounding) {
            return true;
        }
    }
    false
}

/// The scalars of a numeric constant, with `None` for those that are undefined.
fn lanes_of(shader: &Shader, value: Value) -> ArrayVec<Option<Number>, MAX_LANES> {
    let ty = shader.ty(value);
    if shader.op(value) == Op::Composite {
        return shader
            .srcs(value)
            .flat_map(|part| lanes_of(shader, part))
            .collect();
    }
    // A scalar, a null or an undefined value: every lane is the same.
    let number = ty
        .scalar()
        .zip(shader.const_bits(value))
        .map(|(scalar, bits)| Number::new(scalar, bits));
    std::iter::repeat_n(number, (ty.components() * ty.columns()) as usize).collect()
}
