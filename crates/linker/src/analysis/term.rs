//! Scalars inside vectors, so that code can be reasoned about as if it were scalar.

use ir_builder::Builder;
use ir_core::{Lanes, Op, Shader, Type, Value, Values};
use smallvec::SmallVec;

/// How many copies one trace looks through, which keeps tracing linear.
const MAX_TRACE: usize = 32;

/// One scalar of a value. A matrix's are counted a column at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) value: Value,
    pub(crate) lane: u32,
}

/// What each scalar of a value is to be; `None` where nothing reads it.
pub(crate) type Picks = SmallVec<[Option<Term>; 4]>;

impl Term {
    /// Component `lane` of `value`, followed back through copies to where it is computed.
    pub(crate) fn trace(shader: &Shader, value: Value, lane: u32) -> Self {
        let mut term = Self { value, lane };
        for _ in 1..MAX_TRACE {
            let Some((src, lane)) = copied_from(shader, term.value, term.lane) else {
                break;
            };
            term = Self {
                value: shader.src(term.value, src),
                lane,
            };
        }
        term
    }

    /// Whether a trace gave up before it found where this is computed.
    pub(crate) fn is_cut_short(self, shader: &Shader) -> bool {
        copied_from(shader, self.value, self.lane).is_some()
    }
}

/// How many scalars a numeric type has. Any other type counts as one.
pub(crate) fn lane_count(ty: Type) -> u32 {
    if ty.is_numeric() {
        ty.components() * ty.columns()
    } else {
        1
    }
}

/// Whether `value` only rearranges the scalars of numeric values.
#[inline]
pub(crate) fn is_copy(shader: &Shader, value: Value) -> bool {
    match shader.op(value) {
        Op::Extract(_) => shader.ty(shader.src(value, 0)).is_numeric(),
        Op::Construct | Op::Composite | Op::Insert(_) | Op::Shuffle(_) => {
            shader.ty(value).is_numeric()
        }
        _ => false,
    }
}

/// If `value` is a copy, which source and which component of it gives `lane`.
#[inline]
pub(crate) fn copied_from(shader: &Shader, value: Value, lane: u32) -> Option<(usize, u32)> {
    is_copy(shader, value).then(|| source_of_copy(shader, value, lane))?
}

fn source_of_copy(shader: &Shader, value: Value, mut lane: u32) -> Option<(usize, u32)> {
    match shader.op(value) {
        Op::Extract(at) => return Some((0, at * lane_count(shader.ty(value)) + lane)),
        Op::Insert(at) => {
            let size = lane_count(shader.ty(shader.src(value, 1)));
            return Some(if at == lane / size {
                (1, lane % size)
            } else {
                (0, lane)
            });
        }
        Op::Shuffle(lanes) => lane = lanes.get(lane)?,
        _ => {}
    }
    for (position, src) in shader.srcs(value).enumerate() {
        match lane.checked_sub(lane_count(shader.ty(src))) {
            Some(rest) => lane = rest,
            None => return Some((position, lane)),
        }
    }
    None
}

/// A value of type `ty` made of `picks`, in as few instructions as it can be.
pub(crate) fn assemble(b: &mut Builder<'_>, ty: Type, picks: &[Option<Term>]) -> Value {
    if !ty.is_matrix() {
        return assemble_vector(b, ty, Picks::from_slice(picks));
    }
    let is_whole = |&value: &Value| {
        let in_place =
            |(lane, pick): (u32, &Option<Term>)| pick.is_none_or(|it| it == Term { value, lane });
        b.ty(value) == ty && (0..).zip(picks).all(in_place)
    };
    picks
        .iter()
        .flatten()
        .next()
        .map(|term| term.value)
        .filter(is_whole)
        .unwrap_or_else(|| {
            let column = ty.with_components(ty.components());
            let columns = picks.chunks(ty.components() as usize);
            let columns: Values = columns
                .map(|picks| assemble_vector(b, column, picks.into()))
                .collect();
            b.construct(ty, &columns)
        })
}

fn assemble_vector(b: &mut Builder<'_>, ty: Type, mut picks: Picks) -> Value {
    let scalar = ty.scalar().expect("a scalar or vector");
    // Each vector or column that is read, and the same as a vector of the wanted scalars.
    let mut sources = SmallVec::<[((Value, u32), Value); 4]>::new();
    for term in picks.iter_mut().flatten() {
        let from = b.ty(term.value);
        let key = (term.value, term.lane / from.components());
        let known = sources
            .iter()
            .find(|source| source.0 == key)
            .map(|source| source.1);
        let value = known.unwrap_or_else(|| {
            let vector = if from.is_matrix() {
                b.extract(key.0, key.1)
            } else {
                key.0
            };
            let cast = b.bitcast(vector, b.ty(vector).with_scalar(scalar));
            sources.push((key, cast));
            cast
        });
        *term = Term {
            value,
            lane: term.lane % from.components(),
        };
    }
    let sources: Values = sources.iter().map(|source| source.1).collect();
    if sources.is_empty() {
        return b.undef(ty);
    }
    let can_shuffle = ty.is_vector()
        && sources.len() <= 2
        && sources.iter().all(|&source| b.ty(source).is_vector());
    if can_shuffle {
        let (first, second) = (sources[0], sources[sources.len() - 1]);
        let skip = |term: Term| {
            if term.value == first {
                0
            } else {
                b.ty(first).components()
            }
        };
        let lanes = Lanes::new(
            picks
                .iter()
                .map(|pick| pick.map(|term| term.lane + skip(term))),
        );
        return b.compute(Op::Shuffle(lanes), ty, &[first, second]);
    }
    let (mut parts, mut rest) = (Values::new(), &picks[..]);
    while let Some(&pick) = rest.first() {
        let part = match pick {
            None => b.undef(Type::of(scalar)),
            Some(Term { value, lane }) => {
                let at = |lane: u32| rest.get(lane as usize) == Some(&Some(Term { value, lane }));
                if (0..b.ty(value).components()).all(at) {
                    value
                } else {
                    b.extract(value, lane)
                }
            }
        };
        rest = &rest[b.ty(part).components() as usize..];
        parts.push(part);
    }
    b.vector(&parts)
}
