//! Which of the consumer's values the producer could compute instead.
//!
//! One walk down the consumer gives each value a [`Dependence`]. An operation can move if:
//!
//! - it reads only constants, uniforms, varyings and other operations that can move, and computes alike
//!   in both stages, by [`MotionRules`];
//! - its varyings are each stored once, in one segment and for one vertex, so that there is a place in
//!   the producer where all their values are at hand;
//! - they are all read in the same way, so that one load can give the result;
//! - it is affine in those that are interpolated.
//!
//! So `a + b` moves if both are smooth, and `a * b` only if one of them is the same at every vertex. On
//! flat varyings nearly any operation moves.

use std::cell::OnceCell;

use ir_core::{Flags, Op, Table, Value};
use smallvec::SmallVec;

use crate::analysis::demand::{Demand, terms_read};
use crate::analysis::infinity::{Finite, may_make_infinity};
use crate::analysis::term::{Term, is_copy};
use crate::interface::{Cell, Precision, Rate};
use crate::motion::{self, MotionRules, Operand};
use crate::pair::Pair;

/// How many scalar results are considered for moving: the first in program order. Finding the cut
/// takes a pass over them for each varying component, so this bounds the time.
const MAX_MOVABLE_SCALARS: u32 = 512;

/// What one of the consumer's scalars depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Dependence {
    /// Something that only the consumer has.
    #[default]
    Fixed,
    /// Constants and uniforms.
    Shared,
    /// Those, and varyings that are all written together and read alike.
    Passed(Transport),
}

/// How a value would be passed, if it became a varying.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transport {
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

pub(super) struct MovableOperation {
    pub(super) value: Value,
    pub(super) transport: Transport,
}

/// The [`Dependence`] of each of the consumer's values.
pub(super) struct Mobility<'a> {
    pub(super) motion: MotionRules<'a>,
    pub(super) demand: &'a Demand,
    /// The operations that depend on a varying and can move, in program order.
    pub(super) operations: Vec<MovableOperation>,
    pair: &'a Pair<'a>,
    /// For a load, its position among the inputs.
    loads: Table<Value, Option<u32>>,
    /// For each input, the dependence of each lane that has been asked for.
    input_lanes: Vec<[OnceCell<Dependence>; 4]>,
    dependences: Table<Value, Dependence>,
    finite_in_producer: OnceCell<Finite>,
}

impl<'a> Mobility<'a> {
    /// The values in `held` are taken not to move.
    pub(super) fn of(pair: &'a Pair<'a>, held: &[Value]) -> Self {
        let consumer = &*pair.consumer;
        let mut mobility = Self {
            motion: MotionRules::new(consumer, pair.producer, pair.options),
            demand: pair.interface.demand.get_or_init(|| Demand::of(consumer)),
            operations: Vec::new(),
            pair,
            loads: Table::with_bound(consumer.inst_bound()),
            input_lanes: vec![Default::default(); pair.interface.inputs.len()],
            dependences: Table::with_bound(consumer.inst_bound()),
            finite_in_producer: OnceCell::new(),
        };
        for (position, load) in (0..).zip(&pair.interface.inputs) {
            mobility.loads[load.inst.value()] = Some(position);
        }
        let mut movable_scalars = 0;
        for value in consumer.all_insts().map(|inst| inst.value()) {
            if movable_scalars >= MAX_MOVABLE_SCALARS {
                break;
            }
            if mobility.demand.lanes(value).is_empty() {
                continue;
            }
            let dependence = match consumer.op(value) {
                Op::Alu(_) => mobility.of_operation(value),
                _ => Dependence::Fixed,
            };
            if matches!(dependence, Dependence::Fixed) {
                if mobility.motion.is_shared(value) {
                    mobility.dependences[value] = Dependence::Shared;
                }
            } else if mobility.motion.can_move(value) && !held.contains(&value) {
                mobility.dependences[value] = dependence;
                if let Dependence::Passed(transport) = dependence {
                    mobility
                        .operations
                        .push(MovableOperation { value, transport });
                    movable_scalars += mobility.demand.lanes(value).len();
                }
            }
        }
        mobility
    }

    /// The varying that `term` is loaded from.
    pub(super) fn cell(&self, term: Term) -> Option<Cell> {
        Some(self.pair.interface.inputs[self.loads[term.value]? as usize].cell(term.lane))
    }

    /// Whether any scalar of `value` may be [`Dependence::Passed`].
    pub(super) fn may_be_passed(&self, value: Value) -> bool {
        self.loads[value].is_some()
            || matches!(self.dependences[value], Dependence::Passed(_))
            || is_copy(self.motion.from, value)
    }

    #[inline]
    pub(super) fn dependence(&self, term: Term) -> Dependence {
        match self.loads[term.value].map(|load| load as usize) {
            Some(load) => *self.input_lanes[load][term.lane as usize]
                .get_or_init(|| self.of_input(load, term.lane)),
            None if !self.motion.from.is_global(term.value) => self.dependences[term.value],
            None if self.motion.is_shared(term.value) => Dependence::Shared,
            None => Dependence::Fixed,
        }
    }

    fn of_input(&self, load: usize, lane: u32) -> Dependence {
        let Pair {
            interface,
            producer,
            ..
        } = self.pair;
        let cell = interface.inputs[load].cell(lane);
        let Some(store) = interface.sole_store(cell) else {
            return Dependence::Fixed;
        };
        let rate = interface.varyings[&cell].rate;
        let precision = interface.varyings[&cell].precision();
        let stored = interface.stored(producer, store);
        // A value that is the same at every vertex can serve as a factor, like a uniform.
        let can_be_flat = is_rasterised(rate)
            && self.pair.to_fragment()
            && !self.pair.keeps_special_floats()
            && interface.is_convergent(producer, stored);
        let store = store.access;
        let as_read = Transport {
            store,
            load: Some(load),
            rate,
            precision,
            may_be_infinite: false,
        };
        if !can_be_flat {
            return Dependence::Passed(as_read);
        }
        let finite = self.finite_in_producer.get_or_init(|| Finite::of(producer));
        let may_be_infinite = !finite.holds(producer, stored.value);
        Dependence::Passed(Transport {
            load: None,
            rate: Rate::Flat,
            may_be_infinite,
            ..as_read
        })
    }

    fn of_operation(&self, value: Value) -> Dependence {
        let shader = self.motion.from;
        let mut dependence = Dependence::Shared;
        for position in 0..shader.srcs(value).len() {
            for term in terms_read(shader, value, self.demand.lanes(value), position) {
                dependence = self.join(dependence, self.dependence(term));
            }
            if matches!(dependence, Dependence::Fixed) {
                return dependence;
            }
        }
        let Dependence::Passed(mut transport) = dependence else {
            return dependence;
        };
        if !shader.flags(value).contains(Flags::RELAXED) || !shader.ty(value).is_float() {
            transport.precision = Precision::Full;
        }
        if transport.rate.is_interpolated() {
            let operands = self.operands(value);
            let may_move = self.motion.commutes_with_interpolation(value, &operands)
                && (transport.precision == Precision::Full
                    || motion::stays_in_range(shader, value, &operands));
            if !may_move {
                return Dependence::Fixed;
            }
        } else if transport.load.is_none() {
            transport.may_be_infinite = shader.ty(value).is_float()
                && (may_make_infinity(shader, value.inst())
                    || self.operands(value).contains(&Operand::MaybeInfinite));
        }
        Dependence::Passed(transport)
    }

    /// What each source of the operation `value` is like across a primitive.
    fn operands(&self, value: Value) -> SmallVec<[Operand; 4]> {
        let shader = self.motion.from;
        let operand = |position| {
            let mut operand = Operand::Convergent;
            for term in terms_read(shader, value, self.demand.lanes(value), position) {
                let may_be_infinite = match self.dependence(term) {
                    Dependence::Passed(transport) if transport.rate.is_interpolated() => {
                        operand = Operand::Varies;
                        false
                    }
                    Dependence::Passed(transport) => transport.may_be_infinite,
                    Dependence::Shared | Dependence::Fixed => !self.motion.is_finite(term.value),
                };
                if may_be_infinite {
                    return Operand::MaybeInfinite;
                }
            }
            operand
        };
        (0..shader.srcs(value).len()).map(operand).collect()
    }

    /// The dependence of an operation that reads both `first` and `second`.
    fn join(&self, first: Dependence, second: Dependence) -> Dependence {
        match (first, second) {
            (Dependence::Fixed, _) | (_, Dependence::Fixed) => Dependence::Fixed,
            (Dependence::Shared, other) | (other, Dependence::Shared) => other,
            (Dependence::Passed(first), Dependence::Passed(second)) => self
                .common_transport(first, second)
                .map_or(Dependence::Fixed, Dependence::Passed),
        }
    }

    /// How to pass a value that depends on both, if one varying can do it.
    fn common_transport(&self, first: Transport, second: Transport) -> Option<Transport> {
        let interface = &self.pair.interface;
        let vertex = |load: usize| interface.inputs[load].op.kind.index();
        let are_read_alike = match (first.load, second.load) {
            (Some(first_load), Some(second_load)) => {
                first.rate == second.rate && vertex(first_load) == vertex(second_load)
            }
            // What is the same at every vertex goes with any kind of interpolation.
            _ => is_rasterised(first.rate) && is_rasterised(second.rate),
        };
        let first_store = &interface.outputs[first.store];
        let second_store = &interface.outputs[second.store];
        let are_stored_together = first_store.segment == second_store.segment
            && first_store.op.kind == second_store.op.kind;
        if !are_read_alike || !are_stored_together {
            return None;
        }
        let mut common = if first.load.is_some() { first } else { second };
        common.store = first.store.max(second.store);
        if first.precision != second.precision {
            common.precision = Precision::Full;
        }
        Some(common)
    }
}

/// Whether a fragment gets one value that the rasteriser makes from the vertices' values.
fn is_rasterised(rate: Rate) -> bool {
    rate.is_interpolated() || rate == Rate::Flat
}
