//! Links a producer against several fragment shaders at once, or against none.
//!
//! ```text
//!              before                         after
//! producer     out a = x; b = 0.5; c; d       out a, c     (one slot, if they fit)
//! fragment 1   f(in a, in b)                  f(in a, 0.5)
//! fragment 2   g(in c)                        g(in c)
//! ```
//!
//! The steps are those of a pair, in two groups:
//!
//! - A step that rewrites only the consumer, such as handing it a constant, runs on each fragment
//!   shader by itself. That is sound because the producer stays as it is.
//! - A step that rewrites the producer sees the loads of all the fragment shaders as if they were
//!   one shader's. So an output stays if any reads it, and all agree on where it goes.
//!
//! No code moves back into the producer: every pipeline would pay for what one of them needs.

use std::collections::BTreeMap;
use std::ops::Range;

use ir_core::{IoForm, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface as Declared, redeclare_shared_locations};

use crate::declarations::{capture_pins, component_names, declared_pins};
use crate::interface::{Cell, Interface};
use crate::options::Settings;
use crate::pair::{Fan, Pair};
use crate::pipeline::{MAX_READ_BACK_ROUNDS, push_down};
use crate::report::{Ledger, output_slots};
use crate::runner::PassRunner;
use crate::steps::{self, FanStep};
use crate::{InterfaceReport, LinkError, LinkOptions, Pin};

/// The interface between the last of the shared stages and the fragment shaders, which are all the
/// stages after it.
pub(crate) struct SharedLink {
    producer: usize,
    fragments: Vec<Fragment>,
    /// The slots that any stage's declarations hold in place.
    declared_pins: BTreeMap<Location, Pin>,
    declared_slots: usize,
    /// What was done for all the fragment shaders.
    ledger: Ledger,
}

/// What belongs to one fragment shader alone.
struct Fragment {
    /// Those of the pipeline that it makes with the shared stages.
    settings: Settings,
    declared_pins: BTreeMap<Location, Pin>,
    ledger: Ledger,
}

impl SharedLink {
    /// `stages` have not been optimised yet.
    pub(crate) fn new(
        producer: usize,
        stages: &[Shader],
        declared: &[Declared],
        options: &LinkOptions,
    ) -> Self {
        let shared = &stages[..=producer];
        let mut all_pins = BTreeMap::new();
        let mut fragments = Vec::new();
        for (shader, own) in stages.iter().zip(declared).skip(shared.len()) {
            let declared_pins = declared_pins(&declared[producer], own, shader);
            all_pins.extend(&declared_pins);
            fragments.push(Fragment {
                // One fragment shader's pipeline layout need not have what another one reads.
                settings: Settings::new(options, IoForm::Variables, shared.iter().chain([shader])),
                declared_pins,
                ledger: Ledger::default(),
            });
        }
        all_pins.extend(capture_pins(&declared[producer]));
        Self {
            producer,
            fragments,
            declared_pins: all_pins,
            declared_slots: output_slots(&declared[producer]),
            ledger: Ledger::default(),
        }
    }

    /// The positions of the producer and the fragment shaders.
    pub(crate) fn positions(&self) -> Range<usize> {
        self.producer..self.producer + 1 + self.fragments.len()
    }

    fn stages<'a>(&self, stages: &'a mut [Shader]) -> (&'a mut Shader, &'a mut [Shader]) {
        let own = stages[self.positions()].split_first_mut();
        own.expect("there is a producer")
    }

    /// Runs every step that is sound here, and leaves the producer cleaned up.
    pub(crate) fn optimize(
        &mut self,
        stages: &mut [Shader],
        settings: &Settings,
        runner: &mut PassRunner<'_>,
    ) {
        if self.step(stages, settings, runner, steps::LOCALIZE_READ_BACKS) {
            runner.clean_up(&mut stages[self.producer]);
        }
        let (producer, consumers) = self.stages(stages);
        for (consumer, own) in consumers.iter_mut().zip(&mut self.fragments) {
            let pins = &own.declared_pins;
            let slots = self.declared_slots;
            let pair = Pair::new(
                producer,
                consumer,
                pins,
                slots,
                &mut own.ledger,
                &own.settings,
            );
            push_down(pair, runner);
        }
        for _ in 0..MAX_READ_BACK_ROUNDS {
            if !self.step(stages, settings, runner, steps::REMOVE_UNREAD) {
                break;
            }
        }
        self.step(stages, settings, runner, steps::COMPACT);
        // The stage before it needs to see which inputs are now unread.
        if self.producer > 0 {
            runner.clean_up(&mut stages[self.producer]);
        }
    }

    /// Runs a step on a fresh view of the interface. Returns whether it changed any stage.
    fn step(
        &mut self,
        stages: &mut [Shader],
        settings: &Settings,
        runner: &mut PassRunner<'_>,
        step: FanStep,
    ) -> bool {
        let (producer, consumers) = self.stages(stages);
        let pins = self.declared_pins.clone();
        let interface = Interface::gather(producer, consumers, pins, settings.packing);
        let mut fan = Fan {
            producer,
            consumers,
            interface: &interface,
            declared_slots: self.declared_slots,
            ledger: &mut self.ledger,
            options: settings,
        };
        runner.shared_step(&mut fan, step)
    }

    /// Declares the varyings as they now are, and reports on each fragment shader's, or on the
    /// producer's alone if there is no fragment shader.
    pub(crate) fn finish(
        self,
        stages: &mut [Shader],
        declared: &[Declared],
    ) -> Result<Vec<InterfaceReport>, LinkError> {
        let old_producer = &declared[self.producer];
        let old_consumers = &declared[self.producer + 1..];
        let output_names = component_names(&old_producer.outputs, &self.ledger);
        let input_names: BTreeMap<_, _> = old_consumers
            .iter()
            .flat_map(|consumer| component_names(&consumer.inputs, &self.ledger))
            .collect();
        let name = |side, location, component| {
            let names = if side == Direction::Output {
                &output_names
            } else {
                &input_names
            };
            Some(names.get(&Cell::new(location, component))?.to_string())
        };
        let blame = LinkError::in_stage(self.producer);
        let (producer, consumers) = self.stages(stages);
        redeclare_shared_locations(producer, consumers, &name).map_err(&blame)?;

        let new_producer = Declared::of_side(producer, Direction::Output).map_err(blame)?;
        let kinds = [producer.entry_points[0].stage, Stage::Fragment];
        let report = |ledger: &Ledger, old_consumer: &Declared| {
            ledger.report(kinds, old_producer, old_consumer, &new_producer)
        };
        if self.fragments.is_empty() {
            return Ok(vec![report(&self.ledger, &Declared::default())]);
        }
        let mut reports = Vec::with_capacity(self.fragments.len());
        for (mut own, old_consumer) in self.fragments.into_iter().zip(old_consumers) {
            own.ledger.add_shared(&self.ledger);
            reports.push(report(&own.ledger, old_consumer));
        }
        Ok(reports)
    }
}
