//! The fixed-function work between stages: one draw or dispatch.

mod fragment;
mod geometry;
mod launch;
mod tessellation;
mod vertex;
mod workgroup;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use ir_core::{BuiltIn, ExecModeKind, Location, Shader, Stage};

use crate::inputs::world::{PrimitiveKey, World};
use crate::machine::alu::Alu;
use crate::pipeline::Chain;
use crate::program::Program;
use crate::state::addresses::Addresses;
use crate::state::choices::{Choices, Chooser};
use crate::state::device::{Device, Writes};
use crate::state::uniformity::{Uniformity, Violations};
use crate::state::watch::Watch;
use crate::{Options, Outputs, Pipeline, Ram, Source, Stop};

/// Something that has outputs. The same site in two runs is what a comparison matches up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Vertex(u32),
    Patch(u32),
    PatchVertex {
        patch: u32,
        vertex: u32,
    },
    /// Its only output is its number of vertices.
    Stream(GeometryStream),
    EmittedVertex {
        stream: GeometryStream,
        vertex: u32,
    },
    /// All that a geometry shader leaves to the rasteriser. Its only output is how many primitives.
    Assembled,
    AssembledVertex {
        primitive: u32,
        corner: u32,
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
        primitive: PrimitiveKey,
        index: u32,
    },
}

/// One vertex stream of one invocation of a geometry shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GeometryStream {
    /// The input primitive.
    pub(crate) primitive: u32,
    pub(crate) invocation: u32,
    pub(crate) stream: u32,
}

/// The outputs of one site, and the stage that made them.
#[derive(Debug)]
pub(crate) struct SiteOutputs {
    pub(crate) stage: Stage,
    pub(crate) outputs: Outputs,
}

/// All that a run did that can be seen from outside.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// In the order that they were made.
    pub(crate) sites: IndexMap<Site, SiteOutputs>,
    pub(crate) writes: Writes,
    /// Why some invocation's outputs are missing.
    pub(crate) why_lost: Option<Stop>,
    /// See [`Device::used_driver_numbers`].
    pub(crate) used_driver_numbers: bool,
    pub(crate) violations: Violations,
    /// Where the run could have behaved in another legal way.
    pub(crate) choices_met: Choices,
    /// See [`RunSettings::watched`].
    pub(crate) watch: Option<Box<Watch>>,
}

/// The ways in which one run may differ from another on the same inputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunSettings {
    pub(crate) alu: Alu,
    pub(crate) choices: Choices,
    /// See [`Device::reversed`].
    pub(crate) reversed: bool,
    /// Whether to log what the debug information says.
    pub(crate) watched: bool,
    pub(crate) step_limit: u64,
}

impl RunSettings {
    pub(crate) fn faithful(step_limit: u64) -> Self {
        Self {
            alu: Alu::Faithful,
            choices: Choices::default(),
            reversed: false,
            watched: false,
            step_limit,
        }
    }
}

/// How a run ended, and what it cost.
pub(crate) struct Run {
    pub(crate) result: Result<Observed, Stop>,
    pub(crate) steps: u64,
}

/// A chain of stages, ready for the inputs of one seed.
pub(crate) struct Prepared<'a> {
    pub(crate) programs: Vec<Program<'a>>,
    pipeline: Pipeline<'a>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(chain: Chain<'_, 'a>, world: &mut World) -> Result<Self, Stop> {
        let mut programs = Vec::new();
        for entry in chain.entries {
            let stage = entry.stage();
            let is_ray_tracing = stage > Stage::Compute;
            if is_ray_tracing || matches!(stage, Stage::LegacyTask | Stage::LegacyMesh) {
                return Err(Stop::unsupported(format!(
                    "the executor does not run {stage} shaders"
                )));
            }
            let program = Program::new(entry.shader, entry.entry_point, world)?;
            if program.sees_subgroup && chain.pipeline.model.is_none() {
                world.sees_subgroup.push(stage);
            }
            world.has_feedback |= program.has_mode(ExecModeKind::XFB);
            programs.push(program);
        }
        if let Some(make_model) = &chain.pipeline.model {
            world.has_model = true;
            let model = make_model();
            world.compares_primitives |= model.assembles_primitives();
            world.lacks_four_pixel_rates |= !model.has_four_pixel_rates();
        }
        Ok(Self {
            programs,
            pipeline: chain.pipeline.clone(),
        })
    }

    /// Whether it is a backend's output.
    pub(crate) fn has_model(&self) -> bool {
        self.pipeline.model.is_some()
    }

    pub(crate) fn has_debug_info(&self) -> bool {
        let mut programs = self.programs.iter();
        programs.any(|program| program.shader.has_debug_info())
    }

    pub(crate) fn shader_of(&self, stage: Stage) -> Option<&'a Shader> {
        let mut programs = self.programs.iter();
        let program = programs.find(|program| program.stage() == stage)?;
        Some(program.shader)
    }

    /// Draws or dispatches once.
    pub(crate) fn run(&self, world: &mut World, options: &Options, settings: RunSettings) -> Run {
        let device = Device {
            world,
            model: self
                .pipeline
                .model
                .as_ref()
                .map(|make_model| make_model() as _),
            is_lowered: self.has_model(),
            addresses: Addresses::default(),
            driver: Ram::new(),
            dropped: HashSet::new(),
            driver_locations: HashMap::new(),
            chooser: Chooser::new(settings.choices),
            alu: settings.alu,
            subgroup_size: options.subgroup_size,
            offset_steps: options.offset_steps.map(|steps| steps as f32),
            reversed: settings.reversed,
            steps_left: settings.step_limit,
            writes: Writes::default(),
            shared: Ram::new(),
            open_shared_memory: options.open_shared_memory,
            payload: None,
            used_driver_numbers: false,
            uniformity: Uniformity::default(),
            watch: settings.watched.then(Box::default),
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
            choices_met: device.chooser.met(),
            writes: device.writes,
            used_driver_numbers: device.used_driver_numbers,
            violations: device.uniformity.violations,
            watch: device.watch,
            ..observed
        };
        let steps = match outcome {
            Err(Stop::StepLimit) => settings.step_limit,
            _ => settings.step_limit - device.steps_left,
        };
        Run {
            result: outcome.map(|()| observed),
            steps,
        }
    }
}

/// A run in progress.
struct Draw<'a, 'w> {
    programs: &'a [Program<'a>],
    options: &'a Options,
    device: Device<'w>,
    observed: Observed,
}

impl<'a> Draw<'a, '_> {
    fn start(&mut self) -> Result<(), Stop> {
        let first = &self.programs[0];
        for program in self.programs {
            let size = self.options.subgroup_size_of(program.stage());
            if !size.is_power_of_two() || !(4..=128).contains(&size) {
                return Err(Stop::unsupported(
                    "the subgroup size must be a power of two from 4 to 128",
                ));
            }
        }
        match first.stage() {
            Stage::Compute => self.compute(first),
            Stage::Task => self.tasks(first),
            Stage::Mesh => {
                let count = self.workgroup_count(first);
                self.meshes(first, 0, count)
            }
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
            .any(|pair| pair[0].stage() == stage && pair[1].stage() == Stage::Fragment)
    }

    /// The outputs that fixed-function hardware finds. Those are what the shader `stored`, unless there
    /// is a model: then only the model knows where they are.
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
        if !self.is_last(stage) {
            outputs.show_only(|slot, _| !slot.location().is_some_and(is_only_for_next_stage));
        } else if self.device.model.is_some() {
            outputs.hide_varyings();
        }
        self.observed
            .sites
            .insert(site, SiteOutputs { stage, outputs });
    }
}

/// Whether fixed-function hardware has no use for an output.
fn is_only_for_next_stage(location: Location) -> bool {
    location.is_varying() || location == Location::BuiltIn(BuiltIn::PRIMITIVE_ID)
}
