//! Two neighbouring stages, as every step sees them.

use std::collections::BTreeMap;
use std::slice;

use ir_core::{ExecModeKind, Location, Shader, Stage};

use crate::Pin;
use crate::interface::{Interface, follows_rasteriser};
use crate::options::Settings;
use crate::report::Ledger;

ir_core::flags! {
    /// The stages of a pair whose code a step changed.
    pub(crate) struct Changed {
        /// The earlier stage.
        PRODUCER = 0,
        /// The later stage.
        CONSUMER = 1,
    }
}

/// A producer, its consumer and what lies between them.
pub(crate) struct Pair<'a> {
    pub(crate) producer: &'a mut Shader,
    pub(crate) consumer: &'a mut Shader,
    pub(crate) interface: Interface,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) options: &'a Settings,
    /// What the steps have changed since it was last cleaned up.
    changed: Changed,
    /// What the steps have changed, cleaned up or not.
    pub(crate) ever_changed: Changed,
    declared_pins: &'a BTreeMap<Location, Pin>,
    declared_slots: usize,
    /// Whether either stage has changed since `interface` was gathered.
    stale: bool,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        producer: &'a mut Shader,
        consumer: &'a mut Shader,
        declared_pins: &'a BTreeMap<Location, Pin>,
        declared_slots: usize,
        ledger: &'a mut Ledger,
        options: &'a Settings,
    ) -> Self {
        Self {
            producer,
            consumer,
            interface: Interface::default(),
            ledger,
            options,
            changed: Changed::NONE,
            ever_changed: Changed::NONE,
            declared_pins,
            declared_slots,
            stale: true,
        }
    }

    /// Runs a step on a fresh view of the interface.
    pub(crate) fn run(&mut self, step: impl FnOnce(&mut Self) -> Changed) -> Changed {
        if self.stale {
            let pins = self.declared_pins.clone();
            let consumers = slice::from_ref(self.consumer);
            self.interface =
                Interface::gather(self.producer, consumers, pins, self.options.packing);
        }
        let changed = step(self);
        self.changed |= changed;
        self.ever_changed |= changed;
        self.stale = !changed.is_empty();
        changed
    }

    /// Returns the stages among `sides` that need cleaning up, which the caller must then do.
    pub(crate) fn take_changed(&mut self, sides: Changed) -> Changed {
        let due = self.changed & sides;
        self.changed = self.changed.without(due);
        self.stale |= !due.is_empty();
        due
    }

    pub(crate) fn to_fragment(&self) -> bool {
        self.consumer.stage() == Some(Stage::Fragment)
    }

    /// See [`keeps_special_floats`].
    pub(crate) fn keeps_special_floats(&self) -> bool {
        keeps_special_floats(self.options, self.producer, slice::from_ref(self.consumer))
    }

    /// This pair, for a step that can serve any number of consumers.
    pub(crate) fn as_fan(&mut self) -> Fan<'_> {
        Fan {
            producer: self.producer,
            consumers: slice::from_mut(self.consumer),
            interface: &self.interface,
            declared_slots: self.declared_slots,
            ledger: self.ledger,
            options: self.options,
        }
    }
}

/// A producer with every stage that may follow it: one consumer, or any number of fragment shaders.
///
/// A step that takes one does only what suits all the consumers.
pub(crate) struct Fan<'a> {
    pub(crate) producer: &'a mut Shader,
    pub(crate) consumers: &'a mut [Shader],
    pub(crate) interface: &'a Interface,
    /// How many slots the source's outputs take. The result may take no more.
    pub(crate) declared_slots: usize,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) options: &'a Settings,
}

impl Fan<'_> {
    pub(crate) fn is_rasterised(&self) -> bool {
        follows_rasteriser(self.consumers)
    }

    /// See [`keeps_special_floats`].
    pub(crate) fn keeps_special_floats(&self) -> bool {
        keeps_special_floats(self.options, self.producer, self.consumers)
    }
}

/// Whether infinities, NaNs and the sign of zero must come out as they did. Interpolation turns an
/// infinity into NaN, and may turn -0 into 0, so then it can be neither added nor removed.
fn keeps_special_floats(options: &Settings, producer: &Shader, consumers: &[Shader]) -> bool {
    let asks = |shader: &Shader| {
        let mut modes = shader.entry_points.iter().flat_map(|entry| &entry.modes);
        modes.any(|mode| {
            matches!(
                mode.kind,
                ExecModeKind::SIGNED_ZERO_INF_NAN_PRESERVE | ExecModeKind::FP_FAST_MATH_DEFAULT
            )
        })
    };
    options.exact || asks(producer) || consumers.iter().any(asks)
}
