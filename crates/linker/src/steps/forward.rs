//! Moves cheap code forward: the consumer computes a varying from uniforms or from other varyings.
//!
//! ```text
//!            before                            after
//! producer   out uv = t; out detail = t * 8    out uv = t
//! consumer   sample(in uv), sample(in detail)  sample(in uv), sample(in uv * 8)
//! ```
//!
//! For each varying, a search goes back through the producer's code until it meets only what the consumer
//! can have: constants, uniforms, and scalars that another varying *carries*. That code is a [`Recipe`].
//!
//! A recipe gives the value that the varying had, because:
//!
//! - its operations compute alike in both stages, and its uniforms read alike, by [`MotionRules`];
//! - its carriers are stored together with the varying, for the same vertex, and reach the consumer in the
//!   same way, by their [`StoreContext`];
//! - across interpolation it only scales a carrier, by a finite factor that is the same at every vertex.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;
use ir_core::{AluOp, Flags, IoKind, Op, Value};
use smallvec::SmallVec;

use super::substitute::{Carrier, Recipe, Source, substitute};
use crate::Fate;
use crate::analysis::demand::{LaneSet, terms_read};
use crate::analysis::segment::Segment;
use crate::analysis::term::Term;
use crate::interface::{Cell, Class, Precision, Rate, SlotUsage, Varying};
use crate::motion::{self, MotionRules, Operand};
use crate::pair::{Changed, Pair};

/// The work for each component that is no more than loading it was.
const FREE_WORK: u32 = 1;
/// The most work for each component that saving a slot is worth.
const SLOT_WORK: u32 = 3;
/// How many scalars the search for one recipe may visit. It also bounds the recursion.
const MAX_VISITS: u32 = 96;

/// When, for which vertex and at what rate a varying is written. Only varyings that agree in all of
/// that can be computed from each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct StoreContext {
    segment: Segment,
    kind: IoKind,
    rate: Rate,
}

/// A varying that might be computed in the consumer, and the scalar that is stored to it.
#[derive(Clone, Copy)]
struct Candidate {
    cell: Cell,
    term: Term,
}

/// Candidates by the operation that computes them. The lanes of one operation go together, or the
/// producer would still have to run it.
type Candidates =
    IndexMap<(Value, Option<StoreContext>), SmallVec<[Candidate; 4]>, DefaultHashBuilder>;

/// The varyings that carry each scalar of the producer.
type Carriers = HashMap<(Term, StoreContext), SmallVec<[Carrier; 1]>>;

/// Drops the varyings that the consumer can compute for next to no work.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn move_forward(pair: &mut Pair<'_>) -> Changed {
    let interface = &pair.interface;
    let rules = pair.options.packing;
    let motion = MotionRules::new(pair.producer, pair.consumer, pair.options);
    let candidates = candidates(pair, &motion);
    if candidates.is_empty() {
        return Changed::NONE;
    }

    let carriers = carriers(pair, &motion);
    let mut usage = SlotUsage::of(interface, rules);
    let mut sources = BTreeMap::new();
    let mut recipes = Vec::new();
    // The carriers that accepted recipes read. They have to stay.
    let mut needed = BTreeSet::new();
    // From the highest location down, so that of two that could give each other, the lower stays.
    for (&(_, context), group) in candidates.iter().rev() {
        if group
            .iter()
            .any(|candidate| needed.contains(&candidate.cell))
        {
            continue;
        }
        let varyings = || {
            group
                .iter()
                .map(|candidate| &interface.varyings[&candidate.cell])
        };
        let stays = |carrier: &Carrier| {
            !sources.contains_key(&carrier.cell)
                && group.iter().all(|candidate| candidate.cell != carrier.cell)
        };
        let mut search = Search {
            motion: &motion,
            find_carrier: |term| carriers.get(&(term, context?))?.iter().copied().find(stays),
            is_interpolated: varyings().any(|varying| varying.rate.is_interpolated()),
            visits_left: MAX_VISITS,
            recipe: Recipe::default(),
        };
        if !group
            .iter()
            .all(|candidate| search.visit(candidate.term).is_some())
        {
            continue;
        }
        let recipe = search.recipe;

        let mut usage_without = usage.clone();
        for varying in varyings() {
            usage_without.remove(Class::of(varying, rules), 1);
        }
        let saves_slot = usage_without.slots() < usage.slots() && !pair.options.keep_locations;
        let work_per_component = if saves_slot { SLOT_WORK } else { FREE_WORK };
        if recipe.slice.work(pair.producer) > group.len() as u32 * work_per_component {
            continue;
        }

        let fate = if recipe.leaves.is_empty() {
            Fate::Uniform
        } else {
            Fate::MovedForward
        };
        for &Candidate { cell, term } in group {
            sources.insert(
                cell,
                Source::Computed {
                    term,
                    recipe: recipes.len(),
                },
            );
            pair.ledger.note(cell, fate);
        }
        needed.extend(recipe.leaves.values().map(|carrier| carrier.cell));
        recipes.push(recipe);
        usage = usage_without;
    }
    substitute(pair, &sources, &recipes)
}

fn candidates(pair: &Pair<'_>, motion: &MotionRules<'_>) -> Candidates {
    let mut candidates = Candidates::default();
    for (cell, varying) in pair.interface.movable() {
        let must_be_interpolated = varying.rate.is_interpolated() && pair.keeps_special_floats();
        if must_be_interpolated || !pair.interface.lets_code_cross(cell) {
            continue;
        }
        let Some(term) = pair.interface.only_value(pair.producer, varying) else {
            continue;
        };
        // Constants are left to `propagate`.
        let can_cross = motion.can_move(term.value) || motion.is_shared(term.value);
        if can_cross && !pair.producer.is_global(term.value) {
            let key = (term.value, store_context(pair, varying));
            candidates
                .entry(key)
                .or_default()
                .push(Candidate { cell, term });
        }
    }
    candidates
}

/// There is none unless the varying has exactly one store.
fn store_context(pair: &Pair<'_>, varying: &Varying) -> Option<StoreContext> {
    let &[only] = &varying.stores[..] else {
        return None;
    };
    let store = &pair.interface.outputs[only.access];
    Some(StoreContext {
        segment: store.segment,
        kind: store.op.kind,
        rate: varying.rate,
    })
}

/// A varying carries the scalar that is stored to it. If that is a negation, which loses nothing, it
/// carries the operand too.
fn carriers(pair: &Pair<'_>, motion: &MotionRules<'_>) -> Carriers {
    let producer = &*pair.producer;
    let mut carriers = Carriers::with_capacity(pair.interface.varyings.len());
    for (&cell, varying) in &pair.interface.varyings {
        // A `mediump` varying may have lost bits of the scalar that the producer's code still had.
        let can_carry = varying.is_replaceable()
            && varying.rate != Rate::InterpolatedAt
            && varying.precision() == Precision::Full;
        let Some(context) = store_context(pair, varying).filter(|_| can_carry) else {
            continue;
        };
        let mut add = |term, negated| {
            let carrier = Carrier { cell, negated };
            carriers.entry((term, context)).or_default().push(carrier);
        };
        let term = pair.interface.stored(producer, varying.stores[0]);
        add(term, false);
        if producer.op(term.value) == Op::Alu(AluOp::FNeg)
            && varying.scalar.is_float()
            && !producer.flags(term.value).contains(Flags::RELAXED)
            && motion.negation_is_lossless()
        {
            add(
                Term::trace(producer, producer.src(term.value, 0), term.lane),
                true,
            );
        }
    }
    carriers
}

/// The search for a way to compute some scalars in the consumer.
struct Search<'a, F> {
    motion: &'a MotionRules<'a>,
    find_carrier: F,
    /// Whether the scalars, and so their carriers, are interpolated.
    is_interpolated: bool,
    visits_left: u32,
    recipe: Recipe,
}

impl<F: Fn(Term) -> Option<Carrier>> Search<'_, F> {
    /// Adds `term` to the recipe, and says whether it depends on a varying. Fails if the consumer
    /// cannot compute it.
    fn visit(&mut self, term: Term) -> Option<bool> {
        let shader = self.motion.from;
        let value = term.value;
        self.visits_left = self.visits_left.checked_sub(1)?;
        if shader.is_global(value) {
            return self.motion.is_shared(value).then_some(false);
        }
        if let Some(carrier) = (self.find_carrier)(term) {
            self.recipe.leaves.insert(term, carrier);
            return Some(true);
        }
        let mut source_varies = SmallVec::<[bool; 4]>::new();
        if self.motion.can_move(value) {
            for position in 0..shader.srcs(value).len() {
                let mut varies = false;
                for operand in terms_read(shader, value, LaneSet::only(term.lane), position) {
                    varies |= self.visit(operand)?;
                }
                source_varies.push(varies);
            }
        } else if !self.motion.is_shared(value) {
            return None;
        }
        let varies = source_varies.contains(&true);
        if varies && self.is_interpolated {
            if !self.may_follow_interpolation(value, &source_varies) {
                return None;
            }
            self.recipe.slice.widen(value);
        }
        self.recipe.slice.insert(term);
        Some(varies)
    }

    /// Whether `value` may run on interpolated values, for the sources that `varies` marks.
    fn may_follow_interpolation(&self, value: Value, varies: &[bool]) -> bool {
        let shader = self.motion.from;
        if !motion::only_scales(shader, value) {
            return false;
        }
        let operand = |(src, &varies): (Value, &bool)| {
            if varies {
                Operand::Varies
            } else if self.motion.is_finite(src) {
                Operand::Convergent
            } else {
                Operand::MaybeInfinite
            }
        };
        let operands: SmallVec<[Operand; 4]> =
            shader.srcs(value).zip(varies).map(operand).collect();
        self.motion.commutes_with_interpolation(value, &operands)
    }
}
