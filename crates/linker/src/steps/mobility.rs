//! Which of the consumer's values the producer could compute instead.

use std::cell::OnceCell;

use ir_core::{Flags, Op, Table, Value};
use smallvec::SmallVec;

use crate::analysis::demand::{Demand, terms_read};
use crate::analysis::infinity::{Finite, may_make_infinity};
use crate::analysis::term::{Term, is_copy};
use crate::interface::{Access, Cell, Precision, Rate};
use crate::motion::{self, Motion, Operand};
use crate::pair::Pair;

/// How many scalar results are considered for moving: the first in program order. Finding the cut
/// takes a pass over them for each varying component, so this bounds the time.
const MAX_MOVABLE_SCALARS: u32 = 512;

/// What one of the consumer's scalars depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Kind {
    /// Something that only the consumer has.
    #[default]
    Fixed,
    /// Constants and uniforms.
    Shared,
    /// Those, and varyings that are all written together and read alike.
    Passed(Passage),
}

/// How a value would be passed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    /// The last of the stores that it depends on, among the outputs.
    pub(super) store: usize,
    /// A load that it depends on, among the inputs, unless it is the same at every vertex.
    pub(super) load: Option<usize>,
    pub(super) rate: Rate,
    /// Medium if it is a `mediump` float that depends only on `mediump` varyings.
    pub(super) precision: Precision,
    /// Whether it may be infinite. Only known of a value that is the same at every vertex.
    may_be_infinite: bool,
}

/// The [`Kind`] of each of the consumer's values.
pub(super) struct Mobility<'a> {
    pub(super) motion: Motion<'a>,
    pub(super) demand: &'a Demand,
    /// The operations that depend on a varying and can move, in program order.
    pub(super) operations: Vec<(Value, Passage)>,
    pair: &'a Pair<'a>,
    /// For a load, its position among the inputs.
    loads: Table<Value, Option<u32>>,
    /// For each input, the kind of each lane that has been asked for.
    lanes: Vec<[OnceCell<Kind>; 4]>,
    kinds: Table<Value, Kind>,
    finite_in_producer: OnceCell<Finite>,
}

impl<'a> Mobility<'a> {
    /// The values in `held` are taken not to move.
    pub(super) fn of(pair: &'a Pair<'a>, held: &[Value]) -> Self {
        let consumer = &*pair.consumer;
        let mut this = Self {
            motion: Motion::new(consumer, pair.producer, pair.options),
            demand: pair.interface.demand.get_or_init(|| Demand::of(consumer)),
            operations: Vec::new(),
            pair,
            loads: Table::with_bound(consumer.inst_bound()),
            lanes: vec![Default::default(); pair.interface.inputs.len()],
            kinds: Table::with_bound(consumer.inst_bound()),
            finite_in_producer: OnceCell::new(),
        };
        for (position, load) in (0..).zip(&pair.interface.inputs) {
            this.loads[load.inst.value()] = Some(position);
        }
        let mut movable_scalars = 0;
        for value in consumer.all_insts().map(|inst| inst.value()) {
            if movable_scalars >= MAX_MOVABLE_SCALARS {
                break;
            }
            if this.demand.lanes(value).is_empty() {
                continue;
            }
            let kind = match consumer.op(value) {
                Op::Alu(_) => this.of_operation(value),
                _ => Kind::Fixed,
            };
            if matches!(kind, Kind::Fixed) {
                if this.motion.is_shared(value) {
                    this.kinds[value] = Kind::Shared;
                }
            } else if this.motion.can_move(value) && !held.contains(&value) {
                this.kinds[value] = kind;
                if let Kind::Passed(passage) = kind {
                    this.operations.push((value, passage));
                    movable_scalars += this.demand.lanes(value).len();
                }
            }
        }
        this
    }

    /// The varying that `term` is loaded from.
    pub(super) fn cell(&self, term: Term) -> Option<Cell> {
        Some(self.pair.interface.inputs[self.loads[term.value]? as usize].cell(term.lane))
    }

    /// Whether any scalar of `value` may be [`Kind::Passed`].
    pub(super) fn may_be_passed(&self, value: Value) -> bool {
        self.loads[value].is_some()
            || matches!(self.kinds[value], Kind::Passed(_))
            || is_copy(self.motion.from, value)
    }

    #[inline]
    pub(super) fn kind(&self, term: Term) -> Kind {
        match self.loads[term.value].map(|load| load as usize) {
            Some(load) => {
                *self.lanes[load][term.lane as usize].get_or_init(|| self.of_input(load, term.lane))
            }
            None if !self.motion.from.is_global(term.value) => self.kinds[term.value],
            None if self.motion.is_shared(term.value) => Kind::Shared,
            None => Kind::Fixed,
        }
    }

    fn of_input(&self, load: usize, lane: u32) -> Kind {
        let Pair {
            interface,
            producer,
            ..
        } = self.pair;
        let cell = interface.inputs[load].cell(lane);
        let Some(store) = interface.sole_store(cell) else {
            return Kind::Fixed;
        };
        let rate = interface.varyings[&cell].rate;
        let precision = interface.varyings[&cell].precision();
        let stored = interface.stored(producer, store);
        let can_be_flat = is_rasterised(rate)
            && self.pair.to_fragment()
            && !self.pair.keeps_special_floats()
            && interface.is_convergent(producer, stored);
        let store = store.access;
        let as_read = Passage {
            store,
            load: Some(load),
            rate,
            precision,
            may_be_infinite: false,
        };
        if !can_be_flat {
            return Kind::Passed(as_read);
        }
        let finite = self.finite_in_producer.get_or_init(|| Finite::of(producer));
        let may_be_infinite = !finite.holds(producer, stored.value);
        Kind::Passed(Passage {
            load: None,
            rate: Rate::Flat,
            may_be_infinite,
            ..as_read
        })
    }

    fn of_operation(&self, value: Value) -> Kind {
        let shader = self.motion.from;
        let mut kind = Kind::Shared;
        for position in 0..shader.srcs(value).len() {
            let terms = terms_read(shader, value, self.demand.lanes(value), position);
            kind = terms.fold(kind, |kind, term| self.join(kind, self.kind(term)));
            if matches!(kind, Kind::Fixed) {
                return kind;
            }
        }
        let Kind::Passed(mut passage) = kind else {
            return kind;
        };
        if !shader.flags(value).contains(Flags::RELAXED) || !shader.ty(value).is_float() {
            passage.precision = Precision::Full;
        }
        if passage.rate.is_interpolated() {
            let operands = self.operands(value);
            let may_move = self.motion.commutes_with_interpolation(value, &operands)
                && (passage.precision == Precision::Full
                    || motion::stays_in_range(shader, value, &operands));
            if !may_move {
                return Kind::Fixed;
            }
        } else if passage.load.is_none() {
            passage.may_be_infinite = shader.ty(value).is_float()
                && (may_make_infinity(shader, value.inst())
                    || self.operands(value).contains(&Operand::MaybeInfinite));
        }
        Kind::Passed(passage)
    }

    /// What each source of the operation `value` is like across a primitive.
    fn operands(&self, value: Value) -> SmallVec<[Operand; 4]> {
        let shader = self.motion.from;
        let operand = |position| {
            let mut operand = Operand::Steady;
            for term in terms_read(shader, value, self.demand.lanes(value), position) {
                let may_be_infinite = match self.kind(term) {
                    Kind::Passed(passage) if passage.rate.is_interpolated() => {
                        operand = Operand::Varies;
                        false
                    }
                    Kind::Passed(passage) => passage.may_be_infinite,
                    Kind::Shared | Kind::Fixed => !self.motion.is_finite(term.value),
                };
                if may_be_infinite {
                    return Operand::MaybeInfinite;
                }
            }
            operand
        };
        (0..shader.srcs(value).len()).map(operand).collect()
    }

    fn join(&self, a: Kind, b: Kind) -> Kind {
        let (a, b) = match (a, b) {
            (Kind::Passed(a), Kind::Passed(b)) => (a, b),
            (Kind::Shared, other) | (other, Kind::Shared) => return other,
            _ => return Kind::Fixed,
        };
        let occasion = |store: &Access| (store.site, store.op.kind);
        let vertex = |load: usize| self.pair.interface.inputs[load].op.kind.index();
        let read_alike = match (a.load, b.load) {
            (Some(x), Some(y)) => a.rate == b.rate && vertex(x) == vertex(y),
            _ => is_rasterised(a.rate) && is_rasterised(b.rate),
        };
        let stores = &self.pair.interface.outputs;
        if !read_alike || occasion(&stores[a.store]) != occasion(&stores[b.store]) {
            return Kind::Fixed;
        }
        Kind::Passed(Passage {
            store: a.store.max(b.store),
            precision: if a.precision == b.precision {
                a.precision
            } else {
                Precision::Full
            },
            ..if a.load.is_some() { a } else { b }
        })
    }
}

fn is_rasterised(rate: Rate) -> bool {
    rate.is_interpolated() || rate == Rate::Flat
}
