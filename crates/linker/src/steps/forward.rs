//! Moves cheap code forward: the consumer computes a varying from uniforms or from other varyings.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;
use ir_core::{AluOp, Flags, IoKind, Op, Value};
use smallvec::SmallVec;

use super::substitute::{Carrier, Recipe, Source, substitute};
use crate::Fate;
use crate::analysis::demand::{LaneSet, terms_read};
use crate::analysis::site::Site;
use crate::analysis::term::Term;
use crate::interface::{Cell, Census, Class, Precision, Rate, Varying};
use crate::motion::{self, Motion, Operand};
use crate::pair::{Changed, Pair};

/// The work for each component that is no more than loading it was.
const FREE_WORK: u32 = 1;
/// The most work for each component that saving a slot is worth.
const SLOT_WORK: u32 = 3;
/// How many scalars the search for one recipe may visit. It also bounds the recursion.
const FUEL: u32 = 96;

/// When, for which vertex and at what rate a varying is written. Only varyings that agree in all of
/// that can be computed from each other.
type Occasion = (Site, IoKind, Rate);

/// Drops the varyings that the consumer can compute for next to no work.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn move_forward(pair: &mut Pair<'_>) -> Changed {
    let (interface, rules) = (&pair.interface, pair.options.packing);
    let motion = Motion::new(pair.producer, pair.consumer, pair.options);
    // The components of one operation go together, or the producer would still have to run it.
    let mut results = IndexMap::<_, SmallVec<[(Cell, Term); 4]>, DefaultHashBuilder>::default();
    for (cell, varying) in interface.movable() {
        let special = varying.rate.is_interpolated() && pair.keeps_special_floats();
        if interface.is_free(cell)
            && !special
            && let Some(term) = interface.only_value(pair.producer, varying)
            && (motion.can_move(term.value) || motion.is_shared(term.value))
            && !pair.producer.is_global(term.value)
        {
            results
                .entry((term.value, occasion(pair, varying)))
                .or_default()
                .push((cell, term));
        }
    }
    if results.is_empty() {
        return Changed::NONE;
    }

    let carriers = carriers(pair, &motion);
    let mut census = Census::of(interface, rules);
    let (mut sources, mut recipes, mut needed) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    for (&(_, occasion), cells) in results.iter().rev() {
        if cells.iter().any(|(cell, _)| needed.contains(cell)) {
            continue;
        }
        let varyings = || cells.iter().map(|(cell, _)| &interface.varyings[cell]);
        let carrier = |term| {
            let usable = |it: &&Carrier| {
                !sources.contains_key(&it.cell) && cells.iter().all(|&(cell, _)| cell != it.cell)
            };
            carriers
                .get(&(term, occasion?))?
                .iter()
                .find(usable)
                .copied()
        };
        let interpolated = varyings().any(|varying| varying.rate.is_interpolated());
        let mut search = Search {
            motion: &motion,
            carrier,
            interpolated,
            fuel: FUEL,
            recipe: Recipe::default(),
        };
        if !cells.iter().all(|&(_, term)| search.visit(term).is_some()) {
            continue;
        }
        let recipe = search.recipe;
        let mut without = census.clone();
        varyings().for_each(|varying| without.add(Class::of(varying, rules), -1));
        let saves_slot = without.slots() < census.slots() && !pair.options.keep_locations;
        let work = recipe.slice.work(pair.producer);
        if work > cells.len() as u32 * if saves_slot { SLOT_WORK } else { FREE_WORK } {
            continue;
        }
        let fate = if recipe.leaves.is_empty() {
            Fate::Uniform
        } else {
            Fate::MovedForward
        };
        for &(cell, term) in cells {
            sources.insert(cell, Source::Computed(term, recipes.len()));
            pair.ledger.note(cell, fate);
        }
        needed.extend(recipe.leaves.values().map(|carrier| carrier.cell));
        recipes.push(recipe);
        census = without;
    }
    substitute(pair, &sources, &recipes)
}

fn occasion(pair: &Pair<'_>, varying: &Varying) -> Option<Occasion> {
    let &[only] = &varying.stores[..] else {
        return None;
    };
    let store = &pair.interface.outputs[only.access];
    Some((store.site, store.op.kind, varying.rate))
}

/// The varyings that carry each scalar of the producer. A negation loses nothing, so it counts.
fn carriers(
    pair: &Pair<'_>,
    motion: &Motion<'_>,
) -> HashMap<(Term, Occasion), SmallVec<[Carrier; 1]>> {
    let mut carriers = HashMap::<_, SmallVec<_>>::with_capacity(pair.interface.varyings.len());
    for (&cell, varying) in &pair.interface.varyings {
        // A `mediump` varying may have lost bits of the scalar that the producer's code still had.
        let is_plain = varying.is_replaceable()
            && varying.rate != Rate::InterpolatedAt
            && varying.precision() == Precision::Full;
        let Some(occasion) = occasion(pair, varying).filter(|_| is_plain) else {
            continue;
        };
        let term = pair.interface.stored(pair.producer, varying.stores[0]);
        carriers.entry((term, occasion)).or_default().push(Carrier {
            cell,
            negated: false,
        });
        if pair.producer.op(term.value) == Op::Alu(AluOp::FNeg)
            && varying.scalar.is_float()
            && !pair.producer.flags(term.value).contains(Flags::RELAXED)
            && motion.negation_is_lossless()
        {
            let inner = Term::trace(pair.producer, pair.producer.src(term.value, 0), term.lane);
            carriers
                .entry((inner, occasion))
                .or_default()
                .push(Carrier {
                    cell,
                    negated: true,
                });
        }
    }
    carriers
}

/// The search for a way to compute some scalars in the consumer.
struct Search<'a, F> {
    motion: &'a Motion<'a>,
    carrier: F,
    interpolated: bool,
    fuel: u32,
    recipe: Recipe,
}

impl<F: Fn(Term) -> Option<Carrier>> Search<'_, F> {
    /// Adds `term` to the recipe, and says whether it depends on a varying.
    fn visit(&mut self, term: Term) -> Option<bool> {
        let (shader, value) = (self.motion.from, term.value);
        self.fuel = self.fuel.checked_sub(1)?;
        if shader.is_global(value) {
            return self.motion.is_shared(value).then_some(false);
        }
        if let Some(carrier) = (self.carrier)(term) {
            self.recipe.leaves.insert(term, carrier);
            return Some(true);
        }
        let mut varies = SmallVec::<[bool; 4]>::new();
        if self.motion.can_move(value) {
            for position in 0..shader.srcs(value).len() {
                let mut terms = terms_read(shader, value, LaneSet::only(term.lane), position);
                varies.push(terms.try_fold(false, |any, term| Some(self.visit(term)? | any))?);
            }
        } else if !self.motion.is_shared(value) {
            return None;
        }
        let any = varies.contains(&true);
        if any && self.interpolated {
            if !self.may_follow_interpolation(value, &varies) {
                return None;
            }
            self.recipe.slice.widen(value);
        }
        self.recipe.slice.insert(term);
        Some(any)
    }

    /// Whether `value` may run on interpolated values, for the sources that `varies` marks.
    fn may_follow_interpolation(&self, value: Value, varies: &[bool]) -> bool {
        let shader = self.motion.from;
        if !motion::only_scales(shader, value) {
            return false;
        }
        let operand = |(src, &varies): (Value, &bool)| match varies {
            true => Operand::Varies,
            false if self.motion.is_finite(src) => Operand::Steady,
            false => Operand::MaybeInfinite,
        };
        let operands: SmallVec<[Operand; 4]> =
            shader.srcs(value).zip(varies).map(operand).collect();
        self.motion.commutes_with_interpolation(value, &operands)
    }
}
