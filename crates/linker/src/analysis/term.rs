//! Scalars inside vectors, so that code can be reasoned about as if it were scalar.

use ir_builder::Builder;
use ir_core::{Lanes, Op, Shader, Type, Value, Values};
use smallvec::SmallVec;

/// How many copies one trace looks through, which keeps tracing linear.
const MAX_TRACE: usize = 32;

/// One component of a scalar or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) value: Value,
    pub(crate) lane: u32,
}

/// What each component of a vector is to be; `None` where nothing reads it.
pub(crate) type Picks = SmallVec<[Option<Term>; 4]>;

impl Term {
    /// Component `lane` of `value`, followed back through copies to where it is computed.
    pub(crate) fn trace(shader: &Shader, value: Value, lane: u32) -> Self {
        let copies = std::iter::successors(Some(Self { value, lane }), |term| {
            let (src, lane) = copied_from(shader, term.value, term.lane)?;
            Some(Self { value: shader.src(term.value, src), lane })
        });
        copies.take(MAX_TRACE).last().expect("the first term")
    }

    /// Whether a trace gave up before it found where this is computed.
    pub(crate) fn is_cut_short(self, shader: &Shader) -> bool {
        copied_from(shader, self.value, self.lane).is_some()
    }
}

/// Whether `value` only rearranges the components of scalars and vectors.
pub(crate) fn is_copy(shader: &Shader, value: Value) -> bool {
    match shader.op(value) {
        Op::Extract(_) => shader.ty(shader.src(value, 0)).is_vector(),
        Op::Construct | Op::Composite | Op::Insert(_) | Op::Shuffle(_) => {
            shader.ty(value).is_vector()
        }
        _ => false,
    }
}

/// If `value` is a copy, which source and which component of it gives `lane`.
pub(crate) fn copied_from(shader: &Shader, value: Value, mut lane: u32) -> Option<(usize, u32)> {
    if !is_copy(shader, value) {
        return None;
    }
    match shader.op(value) {
        Op::Extract(at) => return Some((0, at)),
        Op::Insert(at) => return Some(if at == lane { (1, 0) } else { (0, lane) }),
        Op::Shuffle(lanes) => lane = lanes.get(lane)?,
        _ => {}
    }
    for (position, src) in shader.srcs(value).enumerate() {
        match lane.checked_sub(shader.ty(src).components()) {
            Some(rest) => lane = rest,
            None => return Some((position, lane)),
        }
    }
    None
}

/// A value of type `ty` made of `picks`, in as few instructions as it can be.
pub(crate) fn assemble(b: &mut Builder<'_>, ty: Type, picks: &[Option<Term>]) -> Value {
    let scalar = ty.scalar().expect("a scalar or vector");
    let mut sources = SmallVec::<[(Value, Value); 4]>::new();
    let mut picks = Picks::from_slice(picks);
    for term in picks.iter_mut().flatten() {
        let known = sources.iter().find(|source| source.0 == term.value).map(|source| source.1);
        term.value = known.unwrap_or_else(|| {
            let cast = b.bitcast(term.value, b.ty(term.value).with_scalar(scalar));
            sources.push((term.value, cast));
            cast
        });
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
        let skip = |term: Term| if term.value == first { 0 } else { b.ty(first).components() };
        let lanes = Lanes::new(picks.iter().map(|pick| pick.map(|term| term.lane + skip(term))));
        return b.compute(Op::Shuffle(lanes), ty, &[first, second]);
    }
    let (mut parts, mut rest) = (Values::new(), &picks[..]);
    while let Some(&pick) = rest.first() {
        let part = match pick {
            None => b.undef(Type::of(scalar)),
            Some(Term { value, lane }) => {
                let at = |lane: u32| rest.get(lane as usize) == Some(&Some(Term { value, lane }));
                if (0..b.ty(value).components()).all(at) { value } else { b.extract(value, lane) }
            }
        };
        rest = &rest[b.ty(part).components() as usize..];
        parts.push(part);
    }
    b.vector(&parts)
}
