//! Which of the consumer's values the producer could compute instead.

use std::cell::OnceCell;

use ir_core::{Op, Table, Value};
use smallvec::SmallVec;

use crate::analysis::demand::{Demand, terms_read};
use crate::analysis::term::{Term, is_copy};
use crate::interface::{Access, Cell, Rate};
use crate::motion::Motion;
use crate::pair::Pair;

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
        };
        for (position, load) in (0..).zip(&pair.interface.inputs) {
            this.loads[load.inst.value()] = Some(position);
        }
        for value in consumer.all_insts().map(|inst| inst.value()) {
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
        let Pair { interface, producer, .. } = self.pair;
        let cell = interface.inputs[load].cell(lane);
        let Some(store) = interface.sole_store(cell) else { return Kind::Fixed };
        let rate = interface.varyings[&cell].rate;
        let can_be_flat = is_rasterised(rate)
            && self.pair.to_fragment()
            && !self.pair.keeps_special_floats()
            && interface.is_convergent(producer, interface.stored(producer, store));
        Kind::Passed(if can_be_flat {
            Passage { store: store.access, load: None, rate: Rate::Flat }
        } else {
            Passage { store: store.access, load: Some(load), rate }
        })
    }

    fn of_operation(&self, value: Value) -> Kind {
        let (shader, lanes) = (self.motion.from, self.demand.lanes(value));
        let (mut kind, mut varies) = (Kind::Shared, SmallVec::<[bool; 4]>::new());
        for position in 0..shader.srcs(value).len() {
            let terms = terms_read(shader, value, lanes, position);
            let src = terms.fold(Kind::Shared, |kind, term| self.join(kind, self.kind(term)));
            varies.push(matches!(src, Kind::Passed(it) if it.rate.is_interpolated()));
            kind = self.join(kind, src);
            if matches!(kind, Kind::Fixed) {
                return kind;
            }
        }
        let is_blocked =
            varies.contains(&true) && !self.motion.commutes_with_interpolation(value, &varies);
        if is_blocked { Kind::Fixed } else { kind }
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
            ..if a.load.is_some() { a } else { b }
        })
    }
}

fn is_rasterised(rate: Rate) -> bool {
    rate.is_interpolated() || rate == Rate::Flat
}
