//! Running passes and steps, each under the observer's eyes.

use ir_builder::{Observer, PassError};
use ir_core::intrinsics::LoadBarycentric;
use ir_core::{Inst, IoForm, Op, Shader};
use ir_passes::io::{lower_io_semantics, raise_io_to_variables, vectorize_io};
use ir_passes::opt::{OptOptions, Optimizer};

use crate::options::Settings;
use crate::pair::{Changed, Fan, Pair};
use crate::steps::{FanStep, Step};

pub(crate) struct PassRunner<'a> {
    optimizer: Optimizer,
    options: OptOptions,
    observer: &'a mut dyn Observer,
}

impl<'a> PassRunner<'a> {
    pub(crate) fn new(options: OptOptions, observer: &'a mut dyn Observer) -> Self {
        Self {
            optimizer: Optimizer::new(),
            options,
            observer,
        }
    }

    pub(crate) fn optimize(&mut self, shader: &mut Shader) {
        self.optimizer
            .optimize(shader, &self.options, self.observer);
    }

    pub(crate) fn clean_up(&mut self, shader: &mut Shader) {
        self.optimizer
            .clean_up(shader, &self.options, self.observer);
    }

    /// Cleans up the stages among `sides` that steps have changed.
    pub(crate) fn clean_up_changed(&mut self, pair: &mut Pair<'_>, sides: Changed) {
        let due = pair.take_changed(sides);
        if due.contains(Changed::PRODUCER) {
            self.clean_up(pair.producer);
        }
        if due.contains(Changed::CONSUMER) {
            self.clean_up(pair.consumer);
        }
    }

    pub(crate) fn lower_io(&mut self, shader: &mut Shader) -> Result<(), PassError> {
        self.observer
            .try_run("lower_io_semantics", shader, lower_io_semantics)?;
        Ok(())
    }

    /// Runs a step, which the observer sees as a pass on each of the two stages. Returns whether it
    /// changed either.
    pub(crate) fn step(&mut self, pair: &mut Pair<'_>, step: Step) -> bool {
        self.observer.before_pass(step.name, pair.producer);
        let changed = pair.run(step.run);
        self.show(step.name, &pair.as_fan(), changed)
    }

    /// [`PassRunner::step`], for one that could serve more consumers.
    pub(crate) fn fan_step(&mut self, pair: &mut Pair<'_>, step: FanStep) -> bool {
        self.observer.before_pass(step.name, pair.producer);
        let changed = pair.run(|pair| (step.run)(&mut pair.as_fan()));
        self.show(step.name, &pair.as_fan(), changed)
    }

    /// [`PassRunner::step`], for all the consumers of a shared producer.
    pub(crate) fn shared_step(&mut self, fan: &mut Fan<'_>, step: FanStep) -> bool {
        self.observer.before_pass(step.name, fan.producer);
        let changed = (step.run)(fan);
        self.show(step.name, fan, changed)
    }

    /// Tells the observer that a step has ended, and returns whether it changed any stage.
    fn show(&mut self, name: &'static str, fan: &Fan<'_>, changed: Changed) -> bool {
        let producer_progress = changed.contains(Changed::PRODUCER).into();
        let consumer_progress = changed.contains(Changed::CONSUMER).into();
        self.observer
            .after_pass(name, fan.producer, producer_progress);
        for consumer in fan.consumers.iter() {
            self.observer.before_pass(name, consumer);
            self.observer.after_pass(name, consumer, consumer_progress);
        }
        !changed.is_empty()
    }

    /// Takes a linked stage from semantic I/O to `form`, and cleans it up. `optimized_size` is its
    /// size before it was lowered, unless a step has rewritten its code since.
    pub(crate) fn finish(
        &mut self,
        shader: &mut Shader,
        form: IoForm,
        options: &Settings,
        optimized_size: Option<usize>,
    ) -> Result<(), PassError> {
        if options.packing.vectorize {
            self.clean_up_and_tune(shader);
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
            let is_as_it_was = optimized_size.is_some_and(|size| instruction_count(shader) <= size);
            if is_as_it_was && self.options.tuning.is_none() {
                return Ok(());
            }
        }
        if options.packing.vectorize {
            self.clean_up(shader);
        } else {
            self.clean_up_and_tune(shader);
        }
        Ok(())
    }

    /// The cheapest grouping of a stage's arithmetic depends on what linking has left of it.
    fn clean_up_and_tune(&mut self, shader: &mut Shader) {
        match self.options.tuning {
            Some(_) => self.optimize(shader),
            None => self.clean_up(shader),
        }
    }
}

/// The size of a stage. It leaves out what is only notation: closing markers, jumps and barycentrics.
pub(crate) fn instruction_count(shader: &Shader) -> usize {
    let counts = |&inst: &Inst| match shader.op(inst) {
        Op::If(_) | Op::Loop(_) | Op::Switch(_) => true,
        Op::Intrinsic(..) => !shader.is::<LoadBarycentric>(inst),
        op => !op.is_control(),
    };
    shader.all_insts().filter(counts).count()
}
