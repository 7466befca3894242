//! What is remembered about one interface, from its old declarations to its new ones.

use std::collections::BTreeMap;

use ir_core::{IoForm, Location, Shader};
use ir_passes::io::{Direction, Interface as Declared, redeclare_locations, redeclare_varyings};

use crate::check::handed_on;
use crate::declarations::{component_names, declared_pins, surviving_names};
use crate::interface::Cell;
use crate::options::Settings;
use crate::pair::{Changed, Pair};
use crate::report::{Ledger, output_slots};
use crate::{InterfaceReport, LinkError, Pin};

/// An interface that is being linked. It knows its two stages by position, so that it can outlast the
/// [`Pair`]s that borrow them.
pub(crate) struct Link {
    producer: usize,
    pub(crate) consumer: usize,
    declared_pins: BTreeMap<Location, Pin>,
    declared_slots: usize,
    ledger: Ledger,
}

impl Link {
    pub(crate) fn new(consumer: usize, stages: &[Shader], declared: &[Declared]) -> Self {
        let producer = consumer - 1;
        Self {
            producer,
            consumer,
            declared_pins: declared_pins(
                &declared[producer],
                &declared[consumer],
                &stages[consumer],
            ),
            declared_slots: output_slots(&declared[producer]),
            ledger: Ledger::default(),
        }
    }

    pub(crate) fn has_stage(&self, position: usize) -> bool {
        position == self.producer || position == self.consumer
    }

    /// Drops the known sizes of the stages that were `rewritten`.
    pub(crate) fn forget_sizes(&self, rewritten: Changed, sizes: &mut [Option<usize>]) {
        if rewritten.contains(Changed::PRODUCER) {
            sizes[self.producer] = None;
        }
        if rewritten.contains(Changed::CONSUMER) {
            sizes[self.consumer] = None;
        }
    }

    fn stages<'a>(&self, stages: &'a mut [Shader]) -> [&'a mut Shader; 2] {
        stages
            .get_disjoint_mut([self.producer, self.consumer])
            .expect("a link joins two stages of the pipeline")
    }

    pub(crate) fn pair<'a>(
        &'a mut self,
        stages: &'a mut [Shader],
        options: &'a Settings,
    ) -> Pair<'a> {
        let [producer, consumer] = self.stages(stages);
        Pair::new(
            producer,
            consumer,
            &self.declared_pins,
            self.declared_slots,
            &mut self.ledger,
            options,
        )
    }

    /// Declares the varyings as they now are, and says what became of the old ones.
    pub(crate) fn finish(
        &self,
        stages: &mut [Shader],
        declared: &[Declared],
        form: IoForm,
    ) -> Result<InterfaceReport, LinkError> {
        let old_producer = &declared[self.producer];
        let old_consumer = &declared[self.consumer];
        let [producer, consumer] = self.stages(stages);

        // A backend's layout names each vector, where SPIR-V has one variable for a whole location.
        let by_location = form == IoForm::Variables;
        let names_of = if by_location {
            component_names
        } else {
            surviving_names
        };
        let redeclare = if by_location {
            redeclare_locations
        } else {
            redeclare_varyings
        };
        let output_names = names_of(&old_producer.outputs, &self.ledger);
        let input_names = names_of(&old_consumer.inputs, &self.ledger);
        let name = |side: Direction, location, component| {
            let names = if side == Direction::Output {
                &output_names
            } else {
                &input_names
            };
            let name = names.get(&Cell::new(location, component))?;
            Some(name.to_string())
        };
        let blame = LinkError::in_stage(self.producer);
        redeclare(producer, consumer, &name).map_err(&blame)?;

        let new_producer = Declared::of_side(producer, Direction::Output).map_err(blame)?;
        let stages = [&*producer, &*consumer].map(|shader| shader.entry_points[0].stage);
        Ok(self
            .ledger
            .report(stages, old_producer, old_consumer, &new_producer))
    }
}

/// The report on the interface between two stages, if nothing is done to it.
pub(crate) fn report_untouched(
    [producer, consumer]: [usize; 2],
    stages: &[Shader],
    declared: &[Declared],
) -> InterfaceReport {
    let mut written = Declared::default();
    written.outputs = handed_on(&stages[producer], &declared[producer])
        .cloned()
        .collect();
    let ledger = Ledger::untouched(&written.outputs, Pin::Extension);
    let stages = [producer, consumer].map(|position| stages[position].entry_points[0].stage);
    ledger.report(stages, &written, &declared[consumer], &written)
}
