//! Which of the consumer's values the producer could compute instead.

use ir_core::{Shader, Table, Value};
use smallvec::SmallVec;

use crate::analysis::convergence::Convergence;
use crate::analysis::demand::{Demand, terms_read};
use crate::analysis::term::Term;
use crate::interface::{Access, Cell, Interface, Rate};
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
    interface: &'a Interface,
    producer: &'a Shader,
    convergence: Option<Convergence>,
    loads: Table<Value, Option<usize>>,
    kinds: Table<Value, Kind>,
}

impl<'a> Mobility<'a> {
    /// The values in `held` are taken not to move.
    pub(super) fn of(pair: &'a Pair<'_>, held: &[Value]) -> Self {
        let consumer = &*pair.consumer;
        let may_flatten = pair.to_fragment() && !pair.keeps_special_floats();
        let mut this = Self {
            motion: Motion::new(consumer, pair.producer, pair.options),
            demand: pair.interface.demand.get_or_init(|| Demand::of(consumer)),
            operations: Vec::new(),
            interface: &pair.interface,
            producer: pair.producer,
            convergence: may_flatten.then(|| Convergence::of(pair.producer)),
            loads: Table::with_bound(consumer.inst_bound()),
            kinds: Table::with_bound(consumer.inst_bound()),
        };
        for (position, load) in pair.interface.inputs.iter().enumerate() {
            this.loads[load.inst.value()] = Some(position);
        }
        for value in consumer.all_insts().map(|inst| inst.value()) {
            if !this.demand.lanes(value).is_empty()
                && this.motion.can_move(value)
                && !held.contains(&value)
            {
                this.kinds[value] = this.of_operation(value);
                if let Kind::Passed(passage) = this.kinds[value] {
                    this.operations.push((value, passage));
                }
            }
        }
        this
    }

    /// The varying that `term` is loaded from.
    pub(super) fn cell(&self, term: Term) -> Option<Cell> {
        Some(self.interface.inputs[self.loads[term.value]?].cell(term.lane))
    }

    pub(super) fn kind(&self, term: Term) -> Kind {
        let Some(cell) = self.cell(term) else {
            return if self.motion.is_shared(term.value) {
                Kind::Shared
            } else {
                self.kinds[term.value]
            };
        };
        let Some(store) = self.interface.sole_store(cell) else { return Kind::Fixed };
        let rate = self.interface.varyings[&cell].rate;
        let is_convergent = self.convergence.as_ref().is_some_and(|convergence| {
            convergence.holds(self.producer, self.interface.stored(self.producer, store).value)
        });
        Kind::Passed(if is_convergent && is_rasterised(rate) {
            Passage { store: store.access, load: None, rate: Rate::Flat }
        } else {
            Passage { store: store.access, load: self.loads[term.value], rate }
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
        let vertex = |load: usize| self.interface.inputs[load].op.kind.index();
        let read_alike = match (a.load, b.load) {
            (Some(x), Some(y)) => a.rate == b.rate && vertex(x) == vertex(y),
            _ => is_rasterised(a.rate) && is_rasterised(b.rate),
        };
        let stores = &self.interface.outputs;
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
