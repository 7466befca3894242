//! The reverse of tracing: putting [`Term`]s together into a value.

use ir_builder::Builder;
use ir_core::{Lanes, Op, Scalar, Type, Value, Values};
use smallvec::SmallVec;

use super::term::Term;

/// What each scalar of a value is to be; `None` where nothing reads it.
pub(crate) type Picks = SmallVec<[Option<Term>; 4]>;

/// A value of type `ty` made of `picks`, in as few instructions as it can be. Picks of another type
/// are bitcast.
pub(crate) fn assemble(b: &mut Builder<'_>, ty: Type, picks: &[Option<Term>]) -> Value {
    if !ty.is_matrix() {
        return assemble_vector(b, ty, Picks::from_slice(picks));
    }
    if let Some(&Term { value, .. }) = picks.iter().flatten().next()
        && b.ty(value) == ty
        && (0..)
            .zip(picks)
            .all(|(lane, pick)| pick.is_none_or(|term| term == Term { value, lane }))
    {
        return value;
    }
    let column_type = ty.with_components(ty.components());
    let mut columns = Values::new();
    for column in picks.chunks(ty.components() as usize) {
        columns.push(assemble_vector(b, column_type, column.into()));
    }
    b.construct(ty, &columns)
}

fn assemble_vector(b: &mut Builder<'_>, ty: Type, mut picks: Picks) -> Value {
    let scalar = ty.scalar().expect("only numeric values have lanes");
    let sources = prepare_sources(b, scalar, &mut picks);
    let can_shuffle = ty.is_vector() && sources.iter().all(|&source| b.ty(source).is_vector());
    match sources[..] {
        [] => b.undef(ty),
        [only] if can_shuffle => shuffle(b, ty, [only, only], &picks),
        [first, second] if can_shuffle => shuffle(b, ty, [first, second], &picks),
        _ => construct(b, scalar, &picks),
    }
}

/// Rewrites `picks` so that each reads a scalar or a vector of `scalar`, by extracting columns and
/// bitcasting. Returns the values that they then read.
fn prepare_sources(b: &mut Builder<'_>, scalar: Scalar, picks: &mut Picks) -> Values {
    // The value and the column that each source was made from.
    let mut origins = SmallVec::<[(Value, u32); 4]>::new();
    let mut sources = Values::new();
    for term in picks.iter_mut().flatten() {
        let from = b.ty(term.value);
        let column = term.lane / from.components();
        let origin = (term.value, column);
        let value = match origins.iter().position(|&known| known == origin) {
            Some(position) => sources[position],
            None => {
                let vector = if from.is_matrix() {
                    b.extract(term.value, column)
                } else {
                    term.value
                };
                let cast = b.bitcast(vector, b.ty(vector).with_scalar(scalar));
                origins.push(origin);
                sources.push(cast);
                cast
            }
        };
        *term = Term {
            value,
            lane: term.lane % from.components(),
        };
    }
    sources
}

fn shuffle(b: &mut Builder<'_>, ty: Type, sources: [Value; 2], picks: &[Option<Term>]) -> Value {
    let first_size = b.ty(sources[0]).components();
    let lane_of = |term: Term| {
        if term.value == sources[0] {
            term.lane
        } else {
            first_size + term.lane
        }
    };
    let lanes = Lanes::new(picks.iter().map(|pick| pick.map(lane_of)));
    b.compute(Op::Shuffle(lanes), ty, &sources)
}

/// Joins the picks one by one, or a whole vector at a time where they have one in order.
fn construct(b: &mut Builder<'_>, scalar: Scalar, picks: &[Option<Term>]) -> Value {
    let mut parts = Values::new();
    let mut rest = picks;
    while let Some(&pick) = rest.first() {
        let part = match pick {
            None => b.undef(Type::of(scalar)),
            Some(Term { value, lane }) => {
                let comes_next =
                    |lane: u32| rest.get(lane as usize) == Some(&Some(Term { value, lane }));
                if (0..b.ty(value).components()).all(comes_next) {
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
