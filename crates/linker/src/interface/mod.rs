//! What passes between two stages, a scalar at a time.
//!
//! A *slot* is one location, with four 32-bit components. A [`Cell`] is one component of one slot, and
//! a [`Varying`] is the scalar that lies there. An [`Access`] is a load or a store, and its *lanes* are
//! the components of the value that it moves. So a `vec2` that is stored at `generic3.zw` is one
//! access, whose lanes 0 and 1 write the varyings in cells `generic3.z` and `generic3.w`.

mod access;
mod cell;
mod class;
pub(crate) mod relocate;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use ir_core::intrinsics::Sampling;
use ir_core::{Flags, IoFlags, IoSemantics, Location, Scalar, Shader, Stage, Type};
use ir_passes::io::Direction;
use smallvec::SmallVec;

pub(crate) use self::access::{Access, Rate};
pub(crate) use self::cell::Cell;
pub(crate) use self::class::{Class, Precision, SlotUsage};
use crate::analysis::convergence::Convergence;
use crate::analysis::demand::Demand;
use crate::analysis::term::Term;
use crate::{PackingRules, Pin};

/// The 32-bit components of a slot.
pub(crate) const SLOT_COMPONENTS: u32 = 4;

/// One lane of one of an interface's accesses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AccessLane {
    /// The position among the outputs for a store, and among the inputs for a load.
    pub(crate) access: usize,
    pub(crate) lane: u32,
}

/// One scalar that is written, read or both.
#[derive(Clone, Debug)]
pub(crate) struct Varying {
    pub(crate) scalar: Scalar,
    pub(crate) rate: Rate,
    /// The geometry stream that it is emitted to.
    pub(crate) stream: u8,
    /// The flags of any of its accesses.
    pub(crate) flags: IoFlags,
    /// Its stores that are not opaque, in program order.
    pub(crate) stores: SmallVec<[AccessLane; 1]>,
    /// Its first load that is not opaque.
    pub(crate) load: Option<AccessLane>,
    pub(crate) written: bool,
    /// The next stage uses it.
    pub(crate) read: bool,
    /// Its own stage uses it.
    pub(crate) read_back: bool,
    /// Transform feedback records it.
    pub(crate) captured: bool,
    /// Some access to it cannot be followed a component at a time.
    pub(crate) opaque: bool,
    /// The next stage marks a load of it `NonUniform`, which code put in its place would not be.
    pub(crate) non_uniform: bool,
    /// Two consumers read it at different rates.
    disputed: bool,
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
            disputed: false,
        }
    }

    /// Whether its stores have to stay.
    pub(crate) fn is_needed(&self) -> bool {
        self.read || self.read_back || self.captured
    }

    /// Whether the next stage's loads may be replaced by something that gives the same value. A load for
    /// each sample may not, since it is what makes the shader run for each sample.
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

    /// The components that it takes: two if it has 64 bits.
    pub(crate) fn width(&self) -> u8 {
        IoSemantics::width(Type::of(self.scalar)) as u8
    }
}

/// A snapshot of the varyings between two stages. Any edit to either stage makes it stale.
#[derive(Default)]
pub(crate) struct Interface {
    /// The producer's stores and read-backs, built-ins included.
    pub(crate) outputs: Vec<Access>,
    /// The loads of each consumer in turn, built-ins included.
    pub(crate) inputs: Vec<Access>,
    /// The application's own varyings.
    pub(crate) varyings: BTreeMap<Cell, Varying>,
    /// The slots whose contents stay where they are.
    pub(crate) pins: BTreeMap<Location, Pin>,
    /// What matters of the first consumer's values, once something has asked.
    pub(crate) demand: OnceCell<Demand>,
    /// Which of the producer's values are the same at every vertex, once something has asked.
    convergence: OnceCell<Convergence>,
}

impl Interface {
    /// Looks at both sides. `pins` has the slots that the declarations hold in place.
    /// There is one consumer, or there are any number of fragment shaders.
    pub(crate) fn gather(
        producer: &Shader,
        consumers: &[Shader],
        pins: BTreeMap<Location, Pin>,
        rules: PackingRules,
    ) -> Self {
        let mut interface = Self {
            outputs: Access::collect(producer, Direction::Output, &OnceCell::new()),
            pins,
            ..Self::default()
        };
        if let Some(first) = consumers.first() {
            interface.inputs = Access::collect(first, Direction::Input, &interface.demand);
        }
        for (consumer, shader) in consumers.iter().enumerate().skip(1) {
            let loads = Access::collect(shader, Direction::Input, &OnceCell::new());
            let loads = loads.into_iter().map(|load| Access { consumer, ..load });
            interface.inputs.extend(loads);
        }
        // Loads come first, since the first access to a varying sets its rate.
        for position in 0..interface.inputs.len() {
            let load = interface.inputs[position];
            interface.add_access(&consumers[load.consumer], load, position);
        }
        for position in 0..interface.outputs.len() {
            interface.add_access(producer, interface.outputs[position], position);
        }
        interface.add_pins(follows_rasteriser(consumers), rules);
        interface
    }

    /// Pins each slot that has a varying which cannot move. The first reason stands.
    fn add_pins(&mut self, to_fragment: bool, rules: PackingRules) {
        let mut previous = None;
        for (cell, varying) in &self.varyings {
            let location = cell.location();
            let mut pin = pin_of(varying, to_fragment);
            if varying.is_needed() {
                // If the source shares a slot that the rules would not, its varyings might need more
                // slots apart than they have now.
                let class = Class::of(varying, rules);
                if let Some((previous_location, previous_class)) = previous
                    && previous_location == location
                    && previous_class != class
                {
                    pin = pin.or(Some(Pin::Mixed));
                }
                previous = Some((location, class));
            }
            if let Some(pin) = pin {
                self.pins.entry(location).or_insert(pin);
            }
        }
    }

    /// Adds what `access`, which is at `position` in its list, says about each varying that it reaches.
    fn add_access(&mut self, shader: &Shader, access: Access, position: usize) {
        if !access.is_varying() {
            return;
        }
        if access.storage_only && !access.live.is_empty() {
            self.pins
                .entry(access.op.io.location)
                .or_insert(Pin::StorageOnly);
        }
        let rate = access.rate(shader);
        let io = access.op.io;
        let opaque = access.is_opaque();
        for lane in access.live.iter() {
            let this = (!opaque).then_some(AccessLane {
                access: position,
                lane,
            });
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
                        let first = varying.load.map(|load| self.inputs[load.access].consumer);
                        varying.disputed |= first != Some(access.consumer);
                    }
                }
            }
        }
    }

    /// What one store writes to its cell.
    pub(crate) fn stored(&self, producer: &Shader, store: AccessLane) -> Term {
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
        if varying.opaque {
            return None;
        }
        let mut terms = varying
            .stores
            .iter()
            .map(|&store| self.stored(producer, store));
        let first = terms.next()?;
        terms.all(|term| term == first).then_some(first)
    }

    /// Whether code may move across a varying. Its loads must be replaceable, it must not be `invariant`,
    /// which promises the same code in other pipelines, and its cell must come free when the loads go.
    pub(crate) fn lets_code_cross(&self, cell: Cell) -> bool {
        self.varyings.get(&cell).is_some_and(|varying| {
            varying.is_replaceable()
                && !varying.read_back
                && !varying.non_uniform
                && !varying.flags.contains(IoFlags::INVARIANT)
                && varying.scalar.bits() == 32
                && !self.pins.contains_key(&cell.location())
        })
    }

    /// The store of a varying that lets code cross, if it has just one.
    pub(crate) fn sole_store(&self, cell: Cell) -> Option<AccessLane> {
        let &[only] = &self.varyings.get(&cell)?.stores[..] else {
            return None;
        };
        self.lets_code_cross(cell).then_some(only)
    }

    /// The varyings that take room, and may move.
    pub(crate) fn movable(&self) -> impl Iterator<Item = (Cell, &Varying)> {
        let all = self.varyings.iter().map(|(&cell, varying)| (cell, varying));
        all.filter(|(cell, varying)| {
            varying.is_needed() && !self.pins.contains_key(&cell.location())
        })
    }
}

/// Whether the rasteriser comes between a producer and these consumers. It does if there are none.
pub(crate) fn follows_rasteriser(consumers: &[Shader]) -> bool {
    let mut stages = consumers.iter().map(Shader::stage);
    stages.all(|stage| stage == Some(Stage::Fragment))
}

/// Why the slot of `varying` cannot be rearranged, if that varying is a reason.
fn pin_of(varying: &Varying, to_fragment: bool) -> Option<Pin> {
    if varying.captured {
        Some(Pin::TransformFeedback)
    } else if varying.opaque {
        // Even an element that nothing reads is written through the index.
        Some(Pin::Indexed)
    } else if !varying.is_needed() {
        None
    } else if varying.stream != 0 {
        Some(Pin::Stream)
    } else if to_fragment && !varying.read {
        // With no load in the fragment shader, nothing says which class it belongs to.
        Some(Pin::ReadBack)
    } else {
        match varying.rate {
            Rate::InterpolatedAt if varying.disputed => Some(Pin::Disputed),
            Rate::InterpolatedAt => Some(Pin::InterpolateAt),
            Rate::Interpolated(_, Sampling::Sample) => Some(Pin::SampleShading),
            _ => None,
        }
    }
}
