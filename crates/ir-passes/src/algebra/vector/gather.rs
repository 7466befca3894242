//! Merges extracts, inserts, constructs and shuffles.
//!
//! Each component of a vector is traced to where it was computed. If one shuffle or one construct
//! can gather them all from there, the moves in between are no longer needed.

use arrayvec::ArrayVec;
use ir_builder::Rewrite;
use ir_core::{Inst, Lanes, Op, Shader, Type, Value, Values};

use crate::algebra::edit;

/// How many moves one component is traced through.
const MAX_MOVES: usize = 16;

/// Where one component can be had. With neither place, it is undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::algebra) struct Lane {
    /// A vector that is not a move, and the component of it.
    pub(in crate::algebra) origin: Option<(Value, u32)>,
    /// A scalar that holds it.
    pub(in crate::algebra) scalar: Option<Value>,
}

pub(super) type Traced = ArrayVec<Lane, 4>;

pub(in crate::algebra) fn trace(shader: &Shader, mut value: Value, mut index: u32) -> Lane {
    let mut scalar = None;
    for _ in 0..MAX_MOVES {
        let op = shader.op(value);
        if op == Op::Undef {
            return Lane::default();
        }
        if shader.ty(value).is_scalar() {
            scalar = Some(value);
            match op {
                Op::Extract(at) if shader.ty(shader.src(value, 0)).is_vector() => {
                    (value, index) = (shader.src(value, 0), at)
                }
                _ => break,
            }
            continue;
        }
        match op {
            Op::Insert(at) if at == index => (value, index) = (shader.src(value, 1), 0),
            Op::Insert(_) => value = shader.src(value, 0),
            Op::Shuffle(lanes) => match lanes.get(index) {
                Some(at) => (value, index) = within(shader, value, at),
                None => return Lane::default(),
            },
            Op::Construct | Op::Composite => (value, index) = within(shader, value, index),
            _ => break,
        }
    }
    if shader.ty(value).is_scalar() {
        Lane {
            origin: None,
            scalar: Some(value),
        }
    } else {
        Lane {
            origin: Some((value, index)),
            scalar,
        }
    }
}

/// Which source holds component `index` of all the sources end to end, and where.
pub(super) fn within(shader: &Shader, value: Value, mut index: u32) -> (Value, u32) {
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
    Exists(Value),
    Move(Op, Values),
}

pub(in crate::algebra) fn regather(shader: &mut Shader, inst: Inst) -> Rewrite {
    let is_plain = |src| {
        use Op::{Composite, Construct, Extract, Insert, Shuffle, Undef};
        !matches!(
            shader.op(src),
            Composite | Construct | Extract(_) | Insert(_) | Shuffle(_) | Undef
        )
    };
    let ty = shader.ty(inst);
    // Most are as they should be: a vector of computed parts, or a swizzle of a computed vector.
    let is_tidy = match shader.op(inst) {
        Op::Construct => shader.srcs(inst).len() > 1,
        Op::Shuffle(lanes) => {
            let (from, count) = (shader.src(inst, 0), ty.components());
            let width = shader.ty(from).components();
            let is_within = |lane| lanes.get(lane).is_some_and(|pick| pick < width);
            from == shader.src(inst, 1) && count <= width && (0..count).all(is_within)
        }
        _ => false,
    };
    if is_tidy && shader.srcs(inst).all(is_plain) {
        return Rewrite::Keep;
    }
    match gather(shader, ty, &trace_all(shader, inst.value())) {
        Some(Gather::Exists(value)) => Rewrite::Value(value),
        Some(Gather::Move(op, srcs)) => edit(shader, inst, op, &srcs),
        None => match (shader.op(inst), shader.src(inst, 0)) {
            (op @ Op::Insert(_), whole) if shader.op(whole) == op => edit(
                shader,
                inst,
                op,
                &[shader.src(whole, 0), shader.src(inst, 1)],
            ),
            _ => Rewrite::Keep,
        },
    }
}

/// A value of type `ty` with these components, if at most one instruction can make it.
pub(super) fn gather(shader: &mut Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let element = ty.with_components(1);
    if let [lane] = lanes {
        return Some(match *lane {
            Lane {
                scalar: Some(scalar),
                ..
            } => Gather::Exists(scalar),
            Lane {
                origin: Some((vector, at)),
                ..
            } => Gather::Move(Op::Extract(at), [vector].into()),
            _ => Gather::Exists(shader.undef(element)),
        });
    }
    if !shader.origin.can_compute(ty) {
        return None;
    }
    if let Some((whole, _)) = lanes.iter().find_map(|lane| lane.origin)
        && shader.ty(whole) == ty
        && covers(lanes, whole)
    {
        return Some(Gather::Exists(whole));
    }
    // Whole vectors and scalars that have to exist anyway make the shortest instruction.
    if let Some(parts) = parts(shader, element, lanes, |lane| {
        lane.scalar.filter(|_| lane.origin.is_none())
    }) {
        return Some(
            ir_builder::fold(shader, Op::Construct, ty, &parts)
                .map_or(Gather::Move(Op::Construct, parts), Gather::Exists),
        );
    }
    shuffle(shader, ty, lanes)
        .or_else(|| insert(shader, ty, lanes))
        .or_else(|| {
            parts(shader, element, lanes, |lane| lane.scalar)
                .map(|parts| Gather::Move(Op::Construct, parts))
        })
}

/// Whether the defined ones of `lanes` are the components of `vector`, each in its own place.
fn covers(lanes: &[Lane], vector: Value) -> bool {
    (0..)
        .zip(lanes)
        .all(|(at, lane)| *lane == Lane::default() || lane.origin == Some((vector, at)))
}

/// The sources of a construct: whole vectors where they fit, and otherwise what `scalar` gives.
fn parts(
    shader: &mut Shader,
    element: Type,
    mut lanes: &[Lane],
    scalar: impl Fn(&Lane) -> Option<Value>,
) -> Option<Values> {
    let mut parts = Values::new();
    while let Some(first) = lanes.first() {
        let run = |&(vector, _): &(Value, u32)| {
            lanes
                .get(..shader.ty(vector).components() as usize)
                .is_some_and(|run| covers(run, vector))
        };
        let part = match first.origin.filter(run) {
            Some((vector, _)) => vector,
            None if *first == Lane::default() => shader.undef(element),
            None => scalar(first)?,
        };
        parts.push(part);
        lanes = &lanes[shader.ty(part).components() as usize..];
    }
    Some(parts)
}

/// A shuffle of two vectors, one of which may be made of the constants among the lanes.
fn shuffle(shader: &mut Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let (mut vectors, mut constants) = (ArrayVec::<Value, 2>::new(), ArrayVec::<Value, 4>::new());
    for lane in lanes {
        match *lane {
            Lane {
                origin: Some((vector, _)),
                ..
            } if !vectors.contains(&vector) => vectors.try_push(vector).ok()?,
            Lane {
                origin: None,
                scalar: Some(scalar),
            } if !shader.is_constant(scalar) => {
                return None;
            }
            Lane {
                origin: None,
                scalar: Some(scalar),
            } if !constants.contains(&scalar) => constants.push(scalar),
            _ => {}
        }
    }
    let &first = vectors.first()?;
    if let Some(&last) = constants.last() {
        if vectors.is_full() {
            return None;
        }
        // The result's own type is declared anyway.
        constants.extend(std::iter::repeat_n(last, lanes.len() - constants.len()));
        vectors.push(shader.composite(ty, &constants));
    }
    let split = shader.ty(first).components();
    let pick = |lane: &Lane| match *lane {
        Lane {
            origin: Some((vector, at)),
            ..
        } => Some(if vector == first { at } else { split + at }),
        Lane { scalar, .. } => constants
            .iter()
            .position(|&constant| Some(constant) == scalar)
            .map(|at| split + at as u32),
    };
    // Naming a component for each undefined lane costs nothing, and some drivers mishandle none.
    let picks = Lanes::new(lanes.iter().map(|lane| pick(lane).or(Some(0))));
    Some(Gather::Move(
        Op::Shuffle(picks),
        [first, vectors[vectors.len() - 1]].into(),
    ))
}

/// One scalar put into a vector that has all the other lanes in place.
fn insert(shader: &Shader, ty: Type, lanes: &[Lane]) -> Option<Gather> {
    let in_place = |(at, lane): (u32, &Lane)| {
        lane.origin
            .filter(|&(vector, index)| index == at && shader.ty(vector) == ty)
    };
    let (whole, _) = (0..).zip(lanes).find_map(in_place)?;
    let mut others = (0..)
        .zip(lanes)
        .filter(|&(at, lane)| *lane != Lane::default() && lane.origin != Some((whole, at)));
    let (at, lane) = others.next().filter(|_| others.next().is_none())?;
    Some(Gather::Move(Op::Insert(at), [whole, lane.scalar?].into()))
}
