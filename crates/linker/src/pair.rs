//! Two neighbouring stages, as every step sees them.

use std::collections::BTreeMap;

use ir_core::{ExecModeKind, Location, Shader, Stage};

use crate::interface::Interface;
use crate::report::Ledger;
use crate::{LinkOptions, Pin};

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
    pub(crate) options: &'a LinkOptions,
    /// What the steps have changed since it was last cleaned up.
    pub(crate) changed: Changed,
    /// What the steps have changed, cleaned up or not.
    pub(crate) ever_changed: Changed,
    declared_pins: &'a BTreeMap<Location, Pin>,
    stale: bool,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        [producer, consumer]: [&'a mut Shader; 2],
        declared_pins: &'a BTreeMap<Location, Pin>,
        ledger: &'a mut Ledger,
        options: &'a LinkOptions,
    ) -> Self {
        let (interface, changed, ever_changed) = Default::default();
        Self {
            producer,
            consumer,
            interface,
            ledger,
            options,
            changed,
            ever_changed,
            declared_pins,
            stale: true,
        }
    }

    /// Runs a step on a fresh view of the interface.
    pub(crate) fn run(&mut self, step: fn(&mut Self) -> Changed) -> Changed {
        if self.stale {
            let (pins, rules) = (self.declared_pins.clone(), self.options.packing);
            self.interface = Interface::gather(self.producer, self.consumer, pins, rules);
        }
        let changed = step(self);
        self.changed |= changed;
        self.ever_changed |= changed;
        self.stale = !changed.is_empty();
        changed
    }

    /// Cleans up the stages among `sides` that steps have changed.
    pub(crate) fn settle(&mut self, sides: Changed, mut clean_up: impl FnMut(&mut Shader)) {
        let due = self.changed & sides;
        for (side, shader) in [
            (Changed::PRODUCER, &mut *self.producer),
            (Changed::CONSUMER, self.consumer),
        ] {
            if due.contains(side) {
                clean_up(shader);
                self.stale = true;
            }
        }
        self.changed = self.changed.without(due);
    }

    pub(crate) fn to_fragment(&self) -> bool {
        self.consumer.stage() == Some(Stage::Fragment)
    }

    /// Whether it shows that interpolation turns an infinity into NaN, and -0 into 0.
    pub(crate) fn keeps_special_floats(&self) -> bool {
        let modes = [
            ExecModeKind::SIGNED_ZERO_INF_NAN_PRESERVE,
            ExecModeKind::FP_FAST_MATH_DEFAULT,
        ];
        let entries = self
            .producer
            .entry_points
            .iter()
            .chain(&self.consumer.entry_points);
        self.options.exact
            || entries
                .flat_map(|entry| &entry.modes)
                .any(|mode| modes.contains(&mode.kind))
    }
}
