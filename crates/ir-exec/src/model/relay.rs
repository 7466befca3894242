//! One model made of several, for stages that were compiled apart.

use ir_core::intrinsics::BufferKind;
use ir_core::{Stage, Stages};

use crate::{Binding, Handled, Invocation, Model, Outputs, Part, Source, Stop, When, Word, Work};

/// Hands each question to the model of the stage that is running.
#[derive(Clone)]
pub(crate) struct Relay<M> {
    /// In the order that their stages run.
    models: Vec<(Stages, M)>,
    current: usize,
}

impl<M: Model> Relay<M> {
    pub(crate) fn new(mut models: Vec<(Stages, M)>) -> Self {
        let first_stage = |stages: Stages| Stage::ALL.iter().find(|&&one| stages.contains(one));
        models.sort_by_key(|&(stages, _)| first_stage(stages));
        Self { models, current: 0 }
    }

    fn position(&self, stage: Stage) -> Option<usize> {
        let mut models = self.models.iter();
        models.position(|(stages, _)| stages.contains(stage))
    }

    fn of(&self, stage: Stage) -> Option<&M> {
        Some(&self.models[self.position(stage)?].1)
    }

    fn running(&mut self) -> &mut M {
        &mut self.models[self.current].1
    }
}

impl<M: Model> Model for Relay<M> {
    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        let next = self.position(work.stage);
        let next = next.expect("each stage came with a model");
        if next > self.current {
            let (earlier, later) = self.models.split_at_mut(next);
            later[0].1.take_over(&earlier[self.current].1)?;
        }
        self.current = next;
        self.running().threads(work)
    }

    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        self.running().intrinsic(invocation)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.running().outputs(source, outputs)
    }

    fn begin(&mut self, invocation: &mut dyn Invocation) -> Result<(), Stop> {
        self.running().begin(invocation)
    }

    fn end(&mut self, invocation: &mut dyn Invocation) -> Result<(), Stop> {
        self.running().end(invocation)
    }

    fn runs_again(&mut self) -> bool {
        self.running().runs_again()
    }

    fn buffer(&self, stage: Stage, kind: BufferKind, index: u32) -> Option<Binding> {
        self.of(stage)?.buffer(stage, kind, index)
    }

    fn driver_dword(&mut self, invocation: &mut dyn Invocation, memory: u8, offset: u32) -> Word {
        self.running().driver_dword(invocation, memory, offset)
    }

    fn batch(&self, stage: Stage) -> Option<u32> {
        self.of(stage)?.batch(stage)
    }

    fn next_part(&mut self, stage: Stage, when: When) -> Option<Part> {
        self.running().next_part(stage, when)
    }

    fn end_group(&mut self, stage: Stage) -> Result<(), Stop> {
        self.running().end_group(stage)
    }

    fn has_four_pixel_rates(&self) -> bool {
        self.of(Stage::Fragment).is_none_or(M::has_four_pixel_rates)
    }

    fn assembles_primitives(&self) -> bool {
        self.of(Stage::Geometry)
            .is_some_and(M::assembles_primitives)
    }

    fn primitives(&mut self) -> Result<Vec<Vec<u32>>, Stop> {
        self.running().primitives()
    }
}
