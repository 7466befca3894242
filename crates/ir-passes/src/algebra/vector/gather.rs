//! Merges *moves*: the extracts, inserts, constructs and shuffles that only rearrange components.
//!
//! Each component of a vector is traced back through moves to where it was computed. If a single
//! move can gather them all from there, the instruction becomes that move, and those in between are
//! left for dead-code removal.
//!
//! ```text
//! %x = extract %v, 2
//! %y = extract %v, 0        =>    %r = shuffle %v, %v, (2, 0)
//! %r = construct %x, %y
//! ```
//!
//! Moves do not change bits, so this is exact. What a trace finds is a source of a source of the
//! instruction, and so is in scope there.

use arrayvec::ArrayVec;
use ir_builder::Rewrite;
use ir_core::{Inst, Lanes, Op, Shader, Type, Value, Values};

use crate::algebra::edit;

/// How many moves one component is traced through.
const MAX_MOVES: usize = 16;

/// One component of a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::algebra) struct Component {
    pub(in crate::algebra) vector: Value,
    pub(in crate::algebra) index: u32,
}

/// The values that hold one lane of a traced vector. It may be in a vector, a scalar, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::algebra) struct Lane {
    /// The furthest vector back that holds it.
    pub(in crate::algebra) origin: Option<Component>,
    /// A scalar that holds it.
    pub(in crate::algebra) scalar: Option<Value>,
}

impl Lane {
    const UNDEFINED: Self = Self {
        origin: None,
        scalar: None,
    };

    /// Whether this is component `index` of `vector`.
    pub(super) fn is_from(&self, vector: Value, index: u32) -> bool {
        self.origin == Some(Component { vector, index })
    }

    /// Whether component `index` of `vector` will do for this lane. Anything does for an undefined
    /// one.
    fn accepts(&self, vector: Value, index: u32) -> bool {
        *self == Self::UNDEFINED || self.is_from(vector, index)
    }

    /// The scalar that holds it, if no vector does.
    fn only_scalar(&self) -> Option<Value> {
        self.scalar.filter(|_| self.origin.is_none())
    }
}

/// Each lane of one vector.
pub(super) type Traced = ArrayVec<Lane, 4>;

/// Follows component `index` of `value` back through moves.
pub(in crate::algebra) fn trace(shader: &Shader, mut value: Value, mut index: u32) -> Lane {
    let mut scalar = None;
    for _ in 0..MAX_MOVES {
        let op = shader.op(value);
        if op == Op::Undef {
            return Lane::UNDEFINED;
        }
        if shader.ty(value).is_scalar() {
            scalar = Some(value);
            let Op::Extract(extracted) = op else { break };
            let whole = shader.src(value, 0);
            if !shader.ty(whole).is_vector() {
                break;
            }
            value = whole;
            index = extracted;
            continue;
        }
        match op {
            Op::Insert(inserted) if inserted == index => {
                value = shader.src(value, 1);
                index = 0;
            }
            Op::Insert(_) => value = shader.src(value, 0),
            Op::Shuffle(lanes) => match lanes.get(index) {
                Some(pick) => (value, index) = source_holding(shader, value, pick),
                None => return Lane::UNDEFINED,
            },
            Op::Construct | Op::Composite => (value, index) = source_holding(shader, value, index),
            _ => break,
        }
    }
    if shader.ty(value).is_scalar() {
        return Lane {
            origin: None,
            scalar: Some(value),
        };
    }
    let origin = Some(Component {
        vector: value,
        index,
    });
    Lane { origin, scalar }
}

/// Which source holds component `index` of all the sources end to end, and where.
fn source_holding(shader: &Shader, value: Value, mut index: u32) -> (Value, u32) {
    for src in shader.srcs(value) {
        match index.checked_sub(shader.ty(src).components()) {
            Some(rest) => index = rest,
            None => return (src, index),
        }
    }
    unreachable!("the validator checks that a component exists")
}

pub(super) fn trace_all(shader: &Shader, value: Value) -> Traced {
    (0..shader.ty(value).components())
        .map(|index| trace(shader, value, index))
        .collect()
}

/// The cheapest way to have some components as one value.
pub(super) enum Gather {
    /// This value has them already.
    Exists(Value),
    /// It takes one move, with these sources.
    Move(Op, Values),
}

/// Rewrites the move `inst`, which makes a vector, to take each component from where it was
/// computed.
pub(in crate::algebra) fn regather(shader: &mut Shader, inst: Inst) -> Rewrite {
    if is_already_direct(shader, inst) {
        return Rewrite::Keep;
    }
    let lanes = trace_all(shader, inst.value());
    match gather(shader, shader.ty(inst), &lanes) {
        Some(Gather::Exists(value)) => Rewrite::Value(value),
        Some(Gather::Move(op, srcs)) => edit(shader, inst, op, &srcs),
        None => skip_overwritten_insert(shader, inst),
    }
}

/// A quick test for the commonest moves, which tracing cannot improve: a vector of computed parts,
/// and a swizzle of a computed vector.
fn is_already_direct(shader: &Shader, inst: Inst) -> bool {
    use Op::{Composite, Construct, Extract, Insert, Shuffle, Undef};
    let has_direct_form = match shader.op(inst) {
        Construct => shader.srcs(inst).len() > 1,
        Shuffle(lanes) => {
            let vector = shader.src(inst, 0);
            let count = shader.ty(inst).components();
            let width = shader.ty(vector).components();
            let is_within = |lane| lanes.get(lane).is_some_and(|pick| pick < width);
            vector == shader.src(inst, 1) && count <= width && (0..count).all(is_within)
        }
        _ => false,
    };
    let is_computed = |src| {
        !matches!(
            shader.op(src),
            Composite | Construct | Extract(_) | Insert(_) | Shuffle(_) | Undef
        )
    };
    has_direct_form && shader.srcs(inst).all(is_computed)
}

/// If `inst` overwrites the component that its source has just inserted, skips that source.
fn skip_overwritten_insert(shader: &mut Shader, inst: Inst) -> Rewrite {
    let op = shader.op(inst);
    let whole = shader.src(inst, 0);
    if !matches!(op, Op::Insert(_)) || shader.op(whole) != op {
        return Rewrite::Keep;
    }
    let srcs = [shader.src(whole, 0), shader.src(inst, 1)];
    edit(shader, inst, op, &srcs)
}

/// A value of type `ty` with these components, if at most one instruction can make it.
pub(super) fn gather(shader: &mut Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let element = ty.with_components(1);
    if let [lane] = lanes {
        return Some(match (lane.scalar, lane.origin) {
            (Some(scalar), _) => Gather::Exists(scalar),
            (None, Some(origin)) => Gather::Move(Op::Extract(origin.index), [origin.vector].into()),
            (None, None) => Gather::Exists(shader.undef(element)),
        });
    }
    if !shader.origin.can_compute(ty) {
        return None;
    }
    if let Some(Component { vector, .. }) = lanes.iter().find_map(|lane| lane.origin)
        && shader.ty(vector) == ty
        && covers(lanes, vector)
    {
        return Some(Gather::Exists(vector));
    }
    // Whole vectors and scalars that have to exist anyway make the shortest instruction.
    if let Some(parts) = construct_parts(shader, element, lanes, Lane::only_scalar) {
        return Some(match ir_builder::fold(shader, Op::Construct, ty, &parts) {
            Some(folded) => Gather::Exists(folded),
            None => Gather::Move(Op::Construct, parts),
        });
    }
    if let Some(plan) = shuffle(shader, ty, lanes).or_else(|| insert(shader, ty, lanes)) {
        return Some(plan);
    }
    // The last resort is a construct that keeps some extracts alive.
    let parts = construct_parts(shader, element, lanes, |lane| lane.scalar)?;
    Some(Gather::Move(Op::Construct, parts))
}

/// Whether the defined ones of `lanes` are the components of `vector`, each in its own place.
fn covers(lanes: &[Lane], vector: Value) -> bool {
    (0..)
        .zip(lanes)
        .all(|(index, lane)| lane.accepts(vector, index))
}

/// The sources of a construct: whole vectors where they fit, and otherwise what `scalar_for` gives.
fn construct_parts(
    shader: &mut Shader,
    element: Type,
    mut lanes: &[Lane],
    scalar_for: impl Fn(&Lane) -> Option<Value>,
) -> Option<Values> {
    let mut parts = Values::new();
    while let Some(first) = lanes.first() {
        let comes_whole = |origin: &Component| {
            let width = shader.ty(origin.vector).components() as usize;
            width <= lanes.len() && covers(&lanes[..width], origin.vector)
        };
        let part = match first.origin.filter(comes_whole) {
            Some(origin) => origin.vector,
            None if *first == Lane::UNDEFINED => shader.undef(element),
            None => scalar_for(first)?,
        };
        parts.push(part);
        lanes = &lanes[shader.ty(part).components() as usize..];
    }
    Some(parts)
}

/// A shuffle of two vectors, one of which may be made of the constants among the lanes.
fn shuffle(shader: &mut Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let mut vectors = ArrayVec::<Value, 2>::new();
    let mut constants = ArrayVec::<Value, 4>::new();
    for lane in lanes {
        if let Some(Component { vector, .. }) = lane.origin {
            if !vectors.contains(&vector) {
                vectors.try_push(vector).ok()?;
            }
        } else if let Some(scalar) = lane.scalar {
            if !shader.is_constant(scalar) {
                return None;
            }
            if !constants.contains(&scalar) {
                constants.push(scalar);
            }
        }
    }
    let &first = vectors.first()?;
    if let Some(&last) = constants.last() {
        if vectors.is_full() {
            return None;
        }
        // The constants are padded to the result's width, so that they need no type of their own.
        constants.extend(std::iter::repeat_n(last, lanes.len() - constants.len()));
        vectors.push(shader.composite(ty, &constants));
    }
    let second = vectors[vectors.len() - 1];
    let first_width = shader.ty(first).components();
    let pick = |lane: &Lane| match (lane.origin, lane.scalar) {
        (Some(origin), _) if origin.vector == first => origin.index,
        (Some(origin), _) => first_width + origin.index,
        (None, Some(scalar)) => {
            let position = constants.iter().position(|&constant| constant == scalar);
            first_width + position.expect("every constant lane was listed") as u32
        }
        // Some drivers mishandle a lane that names no component, and naming one costs nothing.
        (None, None) => 0,
    };
    let picks = Lanes::new(lanes.iter().map(pick).map(Some));
    Some(Gather::Move(Op::Shuffle(picks), [first, second].into()))
}

/// One scalar put into a vector that has all the other lanes in place.
fn insert(shader: &Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let whole = (0..).zip(lanes).find_map(|(index, lane)| {
        let origin = lane.origin?;
        (origin.index == index && shader.ty(origin.vector) == ty).then_some(origin.vector)
    })?;
    let mut missing = (0..)
        .zip(lanes)
        .filter(|&(index, lane)| !lane.accepts(whole, index));
    let (index, lane) = missing.next()?;
    if missing.next().is_some() {
        return None;
    }
    Some(Gather::Move(
        Op::Insert(index),
        [whole, lane.scalar?].into(),
    ))
}
