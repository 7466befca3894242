//! The fixed-function work between stages: one draw or dispatch.

mod fragment;
mod vertex;
mod workgroup;

use indexmap::IndexMap;
use ir_core::{Location, Stage};

use crate::inputs::world::World;
use crate::machine::alu::Alu;
use crate::machine::group::Group;
use crate::machine::run_group;
use crate::model::outputs::Slot;
use crate::pipeline::Entry;
use crate::program::Program;
use crate::state::device::{Device, Writes};
use crate::state::uniformity::{Uniformity, Violations};
use crate::{Options, Outputs, Pipeline, Ram, Source, Stop};

/// Something that has outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Vertex(u32),
    Patch(u32),
    PatchVertex {
        patch: u32,
        vertex: u32,
    },
    Geometry {
        primitive: u32,
        invocation: u32,
        stream: u32,
    },
    Emitted {
        primitive: u32,
        invocation: u32,
        stream: u32,
        vertex: u32,
    },
    Task(u32),
    Mesh(u32),
    MeshVertex {
        mesh: u32,
        vertex: u32,
    },
    MeshPrimitive {
        mesh: u32,
        primitive: u32,
    },
    Fragment {
        batch: u32,
        primitive: u32,
        index: u32,
    },
}

/// All that a run did that can be seen from outside.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// In the order that they were made, each with the stage that made it.
    pub(crate) sites: IndexMap<Site, (Stage, Outputs)>,
    pub(crate) writes: Writes,
    /// Why some invocation's outputs are missing.
    pub(crate) why_lost: Option<Stop>,
    pub(crate) used_driver_numbers: bool,
    pub(crate) violations: Violations,
}

/// The ways in which one run may differ from another on the same inputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manner {
    pub(crate) alu: Alu,
    pub(crate) reversed: bool,
    pub(crate) step_limit: u64,
}

impl Manner {
    pub(crate) fn faithful(step_limit: u64) -> Self {
        Self {
            alu: Alu::Faithful,
            reversed: false,
            step_limit,
        }
    }
}

/// A chain of stages, ready for the inputs of one seed.
pub(crate) struct Prepared<'a> {
    pub(crate) programs: Vec<Program<'a>>,
    pipeline: Pipeline<'a>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(
        pipeline: &Pipeline<'a>,
        chain: &[Entry<'a>],
        world: &mut World,
    ) -> Result<Self, Stop> {
        let mut programs = Vec::new();
        for &(shader, entry) in chain {
            if matches!(entry.stage, Stage::LegacyTask | Stage::LegacyMesh)
                || entry.stage > Stage::Compute
            {
                return Err(Stop::unsupported(format!(
                    "the executor does not run {} shaders",
                    entry.stage
                )));
            }
            programs.push(Program::new(shader, entry, world)?);
        }
        Ok(Self {
            programs,
            pipeline: pipeline.clone(),
        })
    }

    /// Runs once, and also says how many steps that took.
    pub(crate) fn run(
        &self,
        world: &mut World,
        options: &Options,
        manner: Manner,
    ) -> (Result<Observed, Stop>, u64) {
        let device = Device {
            world,
            model: self.pipeline.model.as_ref().map(|fresh| fresh() as _),
            alu: manner.alu,
            subgroup_size: options.subgroup_size,
            offset_steps: options.offset_steps.map(|steps| steps as f32),
            reversed: manner.reversed,
            steps_left: manner.step_limit,
            writes: Writes::default(),
            shared: Ram::new(),
            open_shared_memory: options.open_shared_memory,
            payload: None,
            used_driver_numbers: false,
            uniformity: Uniformity::default(),
        };
        let mut draw = Draw {
            programs: &self.programs,
            options,
            device,
            observed: Observed::default(),
        };
        let outcome = draw.start();
        let Draw {
            device, observed, ..
        } = draw;
        let observed = Observed {
            writes: device.writes,
            used_driver_numbers: device.used_driver_numbers,
            violations: device.uniformity.violations,
            ..observed
        };
        let steps = if outcome == Err(Stop::StepLimit) {
            0
        } else {
            device.steps_left
        };
        (outcome.map(|()| observed), manner.step_limit - steps)
    }
}

struct Draw<'a, 'w> {
    programs: &'a [Program<'a>],
    options: &'a Options,
    device: Device<'w>,
    observed: Observed,
}

impl<'a> Draw<'a, '_> {
    fn start(&mut self) -> Result<(), Stop> {
        let (first, size) = (&self.programs[0], self.options.subgroup_size);
        if !size.is_power_of_two() || !(4..=64).contains(&size) {
            return Err(Stop::unsupported(
                "the subgroup size must be a power of two from 4 to 64",
            ));
        }
        match first.stage() {
            Stage::Compute => self.compute(first),
            Stage::Task => self.tasks(first),
            Stage::Mesh => self.meshes(first, 0, self.workgroups(first)),
            stage if stage != Stage::Vertex && self.device.model.is_some() => {
                Err(Stop::unsupported(format!(
                    "a {stage} shader in a driver's form needs the stages before it"
                )))
            }
            _ => self.vertex_pipeline(),
        }
    }

    fn stage(&self, stage: Stage) -> Option<&'a Program<'a>> {
        self.programs
            .iter()
            .find(|program| program.stage() == stage)
    }

    fn is_last(&self, stage: Stage) -> bool {
        self.programs
            .last()
            .is_some_and(|program| program.stage() == stage)
    }

    /// Whether the rasteriser, and no other shader, comes after `stage`.
    fn feeds_fragments(&self, stage: Stage) -> bool {
        self.programs
            .windows(2)
            .any(|pair| (pair[0].stage(), pair[1].stage()) == (stage, Stage::Fragment))
    }

    fn execute(&mut self, program: &Program<'_>, mut group: Group) -> Result<Group, Stop> {
        run_group(program, &mut self.device, &mut group)?;
        self.observed.why_lost = self.observed.why_lost.take().or(group.why_lost.take());
        Ok(group)
    }

    /// What fixed-function hardware finds: with a model, only what the model says.
    fn collect(&mut self, source: Source, stored: Option<Outputs>) -> Result<Outputs, Stop> {
        let Some(model) = &mut self.device.model else {
            return Ok(stored.unwrap_or_default());
        };
        let mut outputs = Outputs::default();
        match model.outputs(source, &mut outputs) {
            Ok(()) | Err(Stop::Undefined(_)) => Ok(outputs),
            Err(stop) => Err(stop),
        }
    }

    /// Records outputs. Varyings count only where no later stage is there to read them.
    fn observe(&mut self, stage: Stage, site: Site, outputs: &Outputs) {
        let mut outputs = outputs.clone();
        let is_varying = |slot: Slot| {
            use Location::*;
            matches!(
                slot.location(),
                Some(Generic(_) | Patch(_) | BuiltIn(ir_core::BuiltIn::PRIMITIVE_ID))
            )
        };
        if !self.is_last(stage) {
            outputs.show_only(|slot, _| !is_varying(slot));
        } else if self.device.model.is_some() {
            outputs.hide_varyings();
        }
        self.observed.sites.insert(site, (stage, outputs));
    }
}
