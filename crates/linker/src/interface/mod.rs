//! What passes between two stages, a scalar at a time.

mod access;
mod cell;
mod class;
pub(crate) mod relocate;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use ir_core::intrinsics::Sampling;
use ir_core::{Flags, IoFlags, IoSemantics, Location, Scalar, Shader, Stage, Type};
use smallvec::SmallVec;

pub(crate) use self::access::{Access, Rate};
pub(crate) use self::cell::Cell;
pub(crate) use self::class::{Census, Class, Precision};
use crate::analysis::convergence::Convergence;
use crate::analysis::demand::Demand;
use crate::analysis::term::Term;
use crate::{PackingRules, Pin};

/// One component of one of an interface's accesses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// The position among the outputs for a store, and among the inputs for a load.
    pub(crate) access: usize,
    pub(crate) lane: u32,
}

/// One scalar that is written, read or both.
#[derive(Clone, Debug)]
pub(crate) struct Varying {
    pub(crate) scalar: Scalar,
    pub(crate) rate: Rate,
    pub(crate) stream: u8,
    /// The flags of any of its accesses.
    pub(crate) flags: IoFlags,
    /// Its stores that are not opaque, in program order.
    pub(crate) stores: SmallVec<[Use; 1]>,
    /// Its first load that is not opaque.
    pub(crate) load: Option<Use>,
    pub(crate) written: bool,
    /// The next stage uses it.
    pub(crate) read: bool,
    /// Its own stage uses it.
    pub(crate) read_back: bool,
    pub(crate) captured: bool,
    /// Some access to it cannot be followed a component at a time.
    pub(crate) opaque: bool,
    /// The next stage marks a load of it `NonUniform`, which code put in its place would not be.
    pub(crate) non_uniform: bool,
}

impl Varying {
    fn new(access: &Access, rate: Rate) -> Self {
        Self {
            scalar: access.scalar(),
            rate,
            stream: 0,
            flags: IoFlags::NONE,
            stores: SmallVec::new(),
            load: None,
            written: false,
            read: false,
            read_back: false,
            captured: false,
            opaque: false,
            non_uniform: false,
        }
    }

    /// Whether its stores have to stay.
    pub(crate) fn is_needed(&self) -> bool {
        self.read || self.read_back || self.captured
    }

    /// Whether the next stage's loads may be replaced by something that gives the same value.
    pub(crate) fn is_replaceable(&self) -> bool {
        self.read && !self.opaque && !matches!(self.rate, Rate::Interpolated(_, Sampling::Sample))
    }

    /// Medium if either stage says so, since either may then drop the other bits.
    pub(crate) fn precision(&self) -> Precision {
        let is_medium = self.flags.contains(IoFlags::MEDIUM_PRECISION);
        if is_medium {
            Precision::Medium
        } else {
            Precision::Full
        }
    }

    pub(crate) fn width(&self) -> u8 {
        IoSemantics::width(Type::of(self.scalar)) as u8
    }
}

/// A snapshot of the varyings between two stages. Any edit to either stage makes it stale.
#[derive(Default)]
pub(crate) struct Interface {
    /// The producer's stores and read-backs, built-ins included.
    pub(crate) outputs: Vec<Access>,
    /// The consumer's loads, built-ins included.
    pub(crate) inputs: Vec<Access>,
    /// The application's own varyings.
    pub(crate) varyings: BTreeMap<Cell, Varying>,
    /// The slots whose contents stay where they are.
    pub(crate) pins: BTreeMap<Location, Pin>,
    /// What matters of the consumer's values, once something has asked.
    pub(crate) demand: OnceCell<Demand>,
    convergence: OnceCell<Convergence>,
}

impl Interface {
    /// Looks at both sides. `pins` has the slots that the declarations hold in place.
    pub(crate) fn gather(
        producer: &Shader,
        consumer: &Shader,
        pins: BTreeMap<Location, Pin>,
        rules: PackingRules,
    ) -> Self {
        let demand = OnceCell::new();
        let mut interface = Self {
            outputs: Access::collect(producer, true, &OnceCell::new()),
            inputs: Access::collect(consumer, false, &demand),
            demand,
            convergence: OnceCell::new(),
            varyings: BTreeMap::new(),
            pins,
        };
        for position in 0..interface.inputs.len() {
            interface.note(consumer, interface.inputs[position], position);
        }
        for position in 0..interface.outputs.len() {
            interface.note(producer, interface.outputs[position], position);
        }
        let mut last = None;
        for (cell, varying) in &interface.varyings {
            let mut pin = pin_of(varying, consumer.stage() == Some(Stage::Fragment));
            if varying.is_needed() {
                // The source shares a slot that the rules would not: apart, they might need more.
                let class = Class::of(varying, rules);
                let before = last.replace((cell.location(), class));
                let mixed =
                    before.is_some_and(|(at, other)| at == cell.location() && other != class);
                pin = pin.or(mixed.then_some(Pin::Mixed));
            }
            if let Some(pin) = pin {
                interface.pins.entry(cell.location()).or_insert(pin);
            }
        }
        interface
    }

    fn note(&mut self, shader: &Shader, access: Access, position: usize) {
        if !access.is_generic() {
            return;
        }
        if access.storage_only && !access.live.is_empty() {
            self.pins
                .entry(access.op.io.location)
                .or_insert(Pin::StorageOnly);
        }
        let (rate, io, opaque) = (access.rate(shader), access.op.io, access.is_opaque());
        for lane in access.live.iter() {
            let this = Some(Use {
                access: position,
                lane,
            })
            .filter(|_| !opaque);
            for cell in access.reach(lane) {
                let varying = self
                    .varyings
                    .entry(cell)
                    .or_insert_with(|| Varying::new(&access, rate));
                varying.flags |= io.flags;
                varying.opaque |= opaque || varying.scalar.bits() != access.ty.bits();
                if access.is_store() {
                    varying.stores.extend(this);
                    varying.written = true;
                    varying.captured |= io.xfb.is_some();
                    varying.stream = varying.stream.max(io.stream);
                } else if access.op.kind.is_output() {
                    varying.read_back = true;
                } else {
                    varying.load = varying.load.or(this);
                    varying.read = true;
                    varying.non_uniform |= shader.flags(access.inst).contains(Flags::NON_UNIFORM);
                    if varying.rate != rate {
                        varying.rate = Rate::InterpolatedAt;
                    }
                }
            }
        }
    }

    /// What one store writes to its cell.
    pub(crate) fn stored(&self, producer: &Shader, store: Use) -> Term {
        let value = self.outputs[store.access].op.value.expect("a store");
        Term::trace(producer, producer.resolve(value), store.lane)
    }

    /// Whether one of the producer's scalars is the same at every vertex of a primitive.
    pub(crate) fn is_convergent(&self, producer: &Shader, term: Term) -> bool {
        self.convergence
            .get_or_init(|| Convergence::of(producer))
            .holds(producer, term.value)
    }

    /// What every store writes to `varying`, if they all write the same. On a path with no store
    /// the varying is undefined, so it may as well be this too.
    pub(crate) fn only_value(&self, producer: &Shader, varying: &Varying) -> Option<Term> {
        let mut terms = varying
            .stores
            .iter()
            .map(|&store| self.stored(producer, store));
        terms
            .next()
            .filter(|&first| !varying.opaque && terms.all(|term| term == first))
    }

    /// Whether code may move across a varying: it is read, it need not be computed alike in other
    /// pipelines, and its place is freed when the reads go.
    pub(crate) fn is_free(&self, cell: Cell) -> bool {
        self.varyings.get(&cell).is_some_and(|varying| {
            varying.is_replaceable()
                && !varying.read_back
                && !varying.non_uniform
                && !varying.flags.contains(IoFlags::INVARIANT)
                && varying.scalar.bits() == 32
                && !self.pins.contains_key(&cell.location())
        })
    }

    /// The store of a free varying, if it has just one.
    pub(crate) fn sole_store(&self, cell: Cell) -> Option<Use> {
        let &[only] = &self.varyings.get(&cell)?.stores[..] else {
            return None;
        };
        self.is_free(cell).then_some(only)
    }

    /// The varyings that take room, and may move.
    pub(crate) fn movable(&self) -> impl Iterator<Item = (Cell, &Varying)> {
        let all = self.varyings.iter().map(|(&cell, varying)| (cell, varying));
        all.filter(|(cell, varying)| {
            varying.is_needed() && !self.pins.contains_key(&cell.location())
        })
    }
}

fn pin_of(varying: &Varying, to_fragment: bool) -> Option<Pin> {
    Some(match varying.rate {
        _ if varying.captured => Pin::TransformFeedback,
        // Even an element that nothing reads is written through the index.
        _ if varying.opaque => Pin::Indexed,
        _ if !varying.is_needed() => return None,
        _ if varying.stream != 0 => Pin::Stream,
        _ if to_fragment && !varying.read => Pin::ReadBack,
        Rate::InterpolatedAt => Pin::InterpolateAt,
        Rate::Interpolated(_, Sampling::Sample) => Pin::SampleShading,
        _ => return None,
    })
}
