//! The order of the steps, over a whole pipeline.

use std::collections::BTreeMap;

use ir_builder::{Observer, PassError};
use ir_core::intrinsics::LoadBarycentric;
use ir_core::{Inst, IoForm, Location, Op, Shader, Stage};
use ir_passes::io::{
    Direction, Interface as Declared, has_unmodelled_io, lower_io_semantics, raise_io_to_variables,
    redeclare_locations, redeclare_varyings, vectorize_io,
};
use ir_passes::opt::{OptOptions, Optimizer};

use crate::check::{checked_declarations, handed_on};
use crate::declarations::{
    component_names, declared_pins, has_composite_varyings, surviving_names,
};
use crate::interface::Cell;
use crate::pair::{Changed, Pair};
use crate::position;
use crate::report::{Ledger, footprint};
use crate::steps::Step;
use crate::{Change, InterfaceReport, LinkError, LinkOptions, Pin, Report, StageReport, steps};

/// How long a chain of outputs that only feed each other, by being read back, is followed.
const MAX_READ_BACK_ROUNDS: usize = 4;

/// Optimises each stage, and what passes between them.
///
/// The stages are in pipeline order, with one entry point each and their I/O as variables or in
/// semantic form. They are left in semantic form, and work only with each other. The first stage's
/// inputs and the last one's outputs stay as they are. After an error, drop the stages.
#[tracing::instrument(level = "debug", skip_all)]
pub fn link(
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    link_into(IoForm::Semantic, stages, options, observer)
}

/// [`link`], which goes on to turn I/O back into variables, ready to be written as SPIR-V.
/// Each location between two stages is one variable, with the same name in both.
///
/// A stage with I/O that semantic form cannot express, such as a passthrough geometry shader, is
/// only optimised, and the varyings on both its sides stay as they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn link_to_variables(
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    link_into(IoForm::Variables, stages, options, observer)
}

fn link_into(
    form: IoForm,
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    let declared = checked_declarations(stages)?;
    let before: Vec<_> = stages.iter().map(instruction_count).collect();
    let exact = options.exact || options.optimizer.exact;
    let options = &LinkOptions {
        exact,
        ..options.clone()
    };
    let tuning = options.optimizer.clone().with_exact(exact);
    let mut tools = Tools {
        optimizer: Optimizer::new(),
        tuning,
        observer,
    };

    let mut links = plan_links(form, stages, &declared);
    // Those of the interfaces that are left alone, made while `declared` still fits the stages.
    let mut interfaces: BTreeMap<usize, InterfaceReport> = (1..stages.len())
        .filter(|&consumer| links.iter().all(|link| link.consumer != consumer))
        .map(|consumer| (consumer, report_untouched(consumer, stages, &declared)))
        .collect();
    // The size of each optimised stage, for as long as no step has rewritten its code.
    let mut optimized_sizes = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        // Asked first, since removing unused resources gives the variables new handles.
        let is_composite = has_composite_varyings(shader, &declared[position]);
        tools
            .optimizer
            .optimize(shader, &tools.tuning, tools.observer);
        optimized_sizes.push(Some(instruction_count(shader)));
        // With no varyings to look at, a stage's I/O can stay as variables.
        if form == IoForm::Semantic || links.iter().any(|link| link.has_stage(position)) {
            let lowered = tools
                .observer
                .try_run("lower_io_semantics", shader, lower_io_semantics);
            lowered.map_err(LinkError::in_stage(position))?;
        }
        if is_composite {
            tools.clean_up(shader);
        }
    }

    let must_keep_position = form == IoForm::Variables
        && stages
            .get(1)
            .is_some_and(|next| next.stage() != Some(Stage::Fragment))
        && position::is_stored(&stages[0]);

    // Constants travel down the pipeline, and then what is dead travels up.
    for link in links.iter_mut().rev().skip(1).rev() {
        let changed = push_down(link.pair(stages, options), &mut tools);
        link.forget(changed, &mut optimized_sizes);
    }
    for link in links.iter_mut().rev() {
        let changed = optimize_pair(link.pair(stages, options), &mut tools);
        link.forget(changed, &mut optimized_sizes);
    }

    if must_keep_position {
        position::restore(&mut stages[0]);
    }

    for link in &links {
        interfaces.insert(link.consumer, link.finish(stages, &declared, form)?);
    }
    for (position, shader) in stages.iter_mut().enumerate() {
        if shader.io_form == IoForm::Semantic {
            let finished = tools.finish(shader, form, options, optimized_sizes[position]);
            finished.map_err(LinkError::in_stage(position))?;
        }
    }
    let stage = |(shader, before): (&Shader, usize)| StageReport {
        stage: shader.entry_points[0].stage,
        instructions: Change {
            before,
            after: instruction_count(shader),
        },
    };
    let stages = stages.iter().zip(before).map(stage).collect();
    Ok(Report {
        stages,
        interfaces: interfaces.into_values().collect(),
    })
}

/// The interfaces to work on. A backend needs semantic I/O, so it gets an error from lowering where
/// SPIR-V gets an interface that is left alone.
fn plan_links(form: IoForm, stages: &[Shader], declared: &[Declared]) -> Vec<Link> {
    let may_stay = form == IoForm::Variables && stages.len() > 1;
    let stays: Vec<bool> = stages
        .iter()
        .map(|stage| may_stay && has_unmodelled_io(stage))
        .collect();
    let consumers = (1..stages.len()).filter(|&consumer| !stays[consumer - 1] && !stays[consumer]);
    consumers
        .map(|consumer| Link::new(consumer, stages, declared))
        .collect()
}

/// The report on the interface before the stage at `consumer`, if nothing is done to it.
fn report_untouched(consumer: usize, stages: &[Shader], declared: &[Declared]) -> InterfaceReport {
    let producer = consumer - 1;
    let mut written = Declared::default();
    written.outputs = handed_on(&stages[producer], &declared[producer])
        .cloned()
        .collect();
    let (slots, components) = footprint(&written);
    let ledger = Ledger::untouched(&written.outputs, Pin::Extension);
    InterfaceReport {
        producer: stages[producer].entry_points[0].stage,
        consumer: stages[consumer].entry_points[0].stage,
        slots: Change {
            before: slots,
            after: slots,
        },
        components: Change {
            before: components,
            after: components,
        },
        varyings: ledger.rows(&written, &declared[consumer]),
        sources: ledger.sources(),
    }
}

/// Hands the consumer what it can know by itself, so that it can hand that on in turn.
fn push_down(mut pair: Pair<'_>, tools: &mut Tools<'_>) -> Changed {
    tools.step(&mut pair, steps::PROPAGATE);
    tools.step(&mut pair, steps::MOVE_FORWARD);
    pair.settle(Changed::CONSUMER, |shader| tools.clean_up(shader));
    pair.ever_changed
}

/// Returns the sides that had more done to them than a move of their varyings.
fn optimize_pair(mut pair: Pair<'_>, tools: &mut Tools<'_>) -> Changed {
    if tools.step(&mut pair, steps::LOCALIZE_READ_BACKS) {
        pair.settle(Changed::PRODUCER, |shader| tools.clean_up(shader));
    }
    // A constant may decide a branch, and so leave other inputs unread.
    tools.step(&mut pair, steps::PROPAGATE);
    pair.settle(Changed::CONSUMER, |shader| tools.clean_up(shader));
    tools.step(&mut pair, steps::MOVE_FORWARD);
    if tools.step(&mut pair, steps::MOVE_BACK) {
        // The producer may already pass what it now computes.
        pair.settle(Changed::ALL, |shader| tools.clean_up(shader));
        tools.step(&mut pair, steps::PROPAGATE);
        tools.step(&mut pair, steps::MOVE_FORWARD);
    }
    for _ in 0..MAX_READ_BACK_ROUNDS {
        if !tools.step(&mut pair, steps::REMOVE_UNREAD) {
            break;
        }
    }
    let rewritten = pair.ever_changed;
    tools.step(&mut pair, steps::COMPACT);
    // The next pair has this producer as its consumer. Every stage is cleaned up at the end.
    if !matches!(
        pair.producer.stage(),
        Some(Stage::Vertex | Stage::Mesh | Stage::LegacyMesh)
    ) {
        pair.settle(Changed::PRODUCER, |shader| tools.clean_up(shader));
    }
    rewritten
}

/// What runs passes on single stages.
struct Tools<'a> {
    optimizer: Optimizer,
    tuning: OptOptions,
    observer: &'a mut dyn Observer,
}

impl Tools<'_> {
    /// Runs a step, which the observer sees as a pass on each of the two stages.
    fn step(&mut self, pair: &mut Pair<'_>, Step { name, run }: Step) -> bool {
        self.observer.before_pass(name, pair.producer);
        let changed = pair.run(run);
        self.observer.after_pass(
            name,
            pair.producer,
            changed.contains(Changed::PRODUCER).into(),
        );
        self.observer.run(name, pair.consumer, |_| {
            changed.contains(Changed::CONSUMER).into()
        });
        !changed.is_empty()
    }

    fn clean_up(&mut self, shader: &mut Shader) {
        self.optimizer.clean_up(shader, &self.tuning, self.observer);
    }

    fn finish(
        &mut self,
        shader: &mut Shader,
        form: IoForm,
        options: &LinkOptions,
        optimized_size: Option<usize>,
    ) -> Result<(), PassError> {
        if options.packing.vectorize {
            self.clean_up(shader);
            let joined = self
                .observer
                .try_run("vectorize_io", shader, vectorize_io)?;
            if !joined.changed() && form == IoForm::Semantic {
                return Ok(());
            }
        }
        if form == IoForm::Variables {
            self.observer
                .try_run("raise_io_to_variables", shader, raise_io_to_variables)?;
            // Half of all stages come back as they were, with nothing to clean up.
            if optimized_size.is_some_and(|size| instruction_count(shader) <= size) {
                return Ok(());
            }
        }
        self.clean_up(shader);
        Ok(())
    }
}

/// What is remembered about the stage at `consumer` and the one before it.
struct Link {
    consumer: usize,
    pins: BTreeMap<Location, Pin>,
    ledger: Ledger,
}

impl Link {
    fn new(consumer: usize, stages: &[Shader], declared: &[Declared]) -> Self {
        let pins = declared_pins(
            &declared[consumer - 1],
            &declared[consumer],
            &stages[consumer],
        );
        Self {
            consumer,
            pins,
            ledger: Ledger::default(),
        }
    }

    fn has_stage(&self, position: usize) -> bool {
        position == self.consumer || position == self.consumer - 1
    }

    /// Drops what is known of the stages on `sides`.
    fn forget(&self, sides: Changed, sizes: &mut [Option<usize>]) {
        sizes[self.consumer - 1].take_if(|_| sides.contains(Changed::PRODUCER));
        sizes[self.consumer].take_if(|_| sides.contains(Changed::CONSUMER));
    }

    fn stages<'a>(&self, stages: &'a mut [Shader]) -> [&'a mut Shader; 2] {
        stages
            .get_disjoint_mut([self.consumer - 1, self.consumer])
            .expect("two stages")
    }

    fn pair<'a>(&'a mut self, stages: &'a mut [Shader], options: &'a LinkOptions) -> Pair<'a> {
        Pair::new(self.stages(stages), &self.pins, &mut self.ledger, options)
    }

    /// Declares the varyings as they now are, and says what became of the old ones.
    fn finish(
        &self,
        stages: &mut [Shader],
        declared: &[Declared],
        form: IoForm,
    ) -> Result<InterfaceReport, LinkError> {
        let (outputs, inputs) = (&declared[self.consumer - 1], &declared[self.consumer]);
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
        let output_names = names_of(&outputs.outputs, &self.ledger);
        let input_names = names_of(&inputs.inputs, &self.ledger);
        let name = |side: Direction, location, component| {
            let names = if side == Direction::Output {
                &output_names
            } else {
                &input_names
            };
            names
                .get(&Cell::new(location, component))
                .map(|name| name.to_string())
        };
        let blame = LinkError::in_stage(self.consumer - 1);
        redeclare(producer, consumer, &name).map_err(&blame)?;
        let now = Declared::of_side(producer, Direction::Output).map_err(blame)?;
        let (old, new) = (footprint(outputs), footprint(&now));
        Ok(InterfaceReport {
            producer: producer.entry_points[0].stage,
            consumer: consumer.entry_points[0].stage,
            slots: Change {
                before: old.0,
                after: new.0,
            },
            components: Change {
                before: old.1,
                after: new.1,
            },
            varyings: self.ledger.rows(outputs, inputs),
            sources: self.ledger.sources(),
        })
    }
}

/// Leaves out what is only notation: closing markers, jumps and barycentrics.
fn instruction_count(shader: &Shader) -> usize {
    let counts = |&inst: &Inst| match shader.op(inst) {
        Op::If(_) | Op::Loop(_) | Op::Switch(_) => true,
        Op::Intrinsic(..) => !shader.is::<LoadBarycentric>(inst),
        op => !op.is_control(),
    };
    shader.all_insts().filter(counts).count()
}
