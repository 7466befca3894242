//! What to run, and how.

use std::rc::Rc;

use ir_core::{EntryPoint, Shader, Stage};

use crate::model::relay::Relay;
use crate::{Binding, Inputs, Model, Stop};

/// The stages that run together, in any order, with any hardware model that they need.
///
/// A pipeline may be partial. Its first stage then gets inputs made from the seed, and all outputs
/// of its last stage count. A lone module may have several entry points, which run apart.
#[derive(Clone)]
pub struct Pipeline<'a> {
    pub(crate) shaders: Vec<&'a Shader>,
    pub(crate) model: Option<ModelFactory<'a>>,
}

/// Makes a model in its initial state. Each run needs one of its own.
type ModelFactory<'a> = Rc<dyn Fn() -> Box<dyn Model + 'a> + 'a>;

impl std::fmt::Debug for Pipeline<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipeline")
            .field("shaders", &self.shaders)
            .finish_non_exhaustive()
    }
}

/// One stage: an entry point, and the module that has it.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) entry_point: &'a EntryPoint,
}

impl<'a> Entry<'a> {
    /// The entry point of `shader`, if it has exactly one.
    pub(crate) fn only(shader: &'a Shader) -> Option<Self> {
        let entry_point = shader.entry_point()?;
        Some(Self {
            shader,
            entry_point,
        })
    }

    pub(crate) fn stage(self) -> Stage {
        self.entry_point.stage
    }

    pub(crate) fn name(self) -> &'a str {
        self.shader.name(self.entry_point.name)
    }
}

/// The stages of one draw or dispatch, in the order that data flows through them.
#[derive(Clone, Copy)]
pub(crate) struct Chain<'c, 'a> {
    /// The pipeline that they are from, which has their hardware model.
    pub(crate) pipeline: &'c Pipeline<'a>,
    pub(crate) entries: &'c [Entry<'a>],
}

impl<'a> Pipeline<'a> {
    /// A pipeline of these stages.
    pub fn new(shaders: impl IntoIterator<Item = &'a Shader>) -> Self {
        Self {
            shaders: shaders.into_iter().collect(),
            model: None,
        }
    }

    /// One module by itself.
    pub fn of(shader: &'a Shader) -> Self {
        Self::new([shader])
    }

    /// This pipeline, on the hardware that `model` describes.
    #[must_use]
    pub fn with_model(self, model: impl Model + Clone + 'a) -> Self {
        Self {
            model: Some(Rc::new(move || Box::new(model.clone()))),
            ..self
        }
    }

    /// Stages that were compiled apart. Each part has the stages of one compilation, and the model
    /// of its layout. The models hand the hardware's memories on with [`Model::take_over`].
    pub fn of_parts<S, M>(parts: impl IntoIterator<Item = (S, M)>) -> Self
    where
        S: IntoIterator<Item = &'a Shader>,
        M: Model + Clone + 'a,
    {
        let mut shaders = Vec::new();
        let mut models = Vec::new();
        for (part, model) in parts {
            let start = shaders.len();
            shaders.extend(part);
            let entry_points = shaders[start..]
                .iter()
                .flat_map(|shader| &shader.entry_points);
            models.push((entry_points.map(|entry| entry.stage).collect(), model));
        }
        Self::new(shaders).with_model(Relay::new(models))
    }

    /// Other shaders, on this pipeline's hardware.
    pub(crate) fn with_shaders<'s>(
        &'s self,
        shaders: impl IntoIterator<Item = &'s Shader>,
    ) -> Pipeline<'s> {
        let mut pipeline = Pipeline::new(shaders);
        if let Some(make_model) = &self.model {
            pipeline.model = Some(Rc::new(|| make_model() as _));
        }
        pipeline
    }

    /// The stages of each [`Chain`]. A lone module has a chain for each entry point, and any other
    /// pipeline has one chain.
    pub(crate) fn chains(&self) -> Result<Vec<Vec<Entry<'a>>>, Stop> {
        if let [shader] = self.shaders[..]
            && !shader.entry_points.is_empty()
        {
            let alone = |entry_point| {
                vec![Entry {
                    shader,
                    entry_point,
                }]
            };
            return Ok(shader.entry_points.iter().map(alone).collect());
        }
        let entries: Option<Vec<_>> = self.shaders.iter().copied().map(Entry::only).collect();
        let Some(mut entries) = entries.filter(|entries| !entries.is_empty()) else {
            return Err(Stop::unsupported(
                "each stage needs exactly one entry point",
            ));
        };
        entries.sort_by_key(|entry| entry.stage());
        for pair in entries.windows(2) {
            let from = pair[0].stage();
            let to = pair[1].stage();
            if !from.can_precede(to) {
                return Err(Stop::unsupported(format!(
                    "a {to} shader cannot run after a {from} shader"
                )));
            }
        }
        Ok(vec![entries])
    }
}

/// How to run and compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether floats must agree bit for bit, apart from which NaN they are.
    pub exact: bool,
    /// Unless `exact` is set, the share of a float's magnitude by which it may differ.
    pub tolerance: f64,
    /// The first seed that a comparison tries.
    pub first_seed: u64,
    /// How many seeds a comparison tries. If none of them gives a defined output, it tries up to as
    /// many again.
    pub seeds: u32,
    /// A budget of steps for slow shaders. Once a comparison has spent it, and has compared some
    /// value, it tries no further seed.
    pub effort: u64,
    /// The most steps in one run. A step is about one instruction in one invocation.
    pub step_limit: u64,
    /// The lanes of a subgroup: a power of two from 4 to 128.
    pub subgroup_size: u32,
    /// The stages whose subgroups have another size.
    pub stage_subgroup_sizes: Vec<(Stage, u32)>,
    /// Whether the draw makes a fragment shader run for each sample although it does not ask to.
    /// Without an answer, the seed decides.
    pub forces_sample_shading: Option<bool>,
    /// Whether flat inputs come from a primitive's last vertex. Without an answer, the seed decides.
    pub provokes_last: Option<bool>,
    /// A bit for each view that multiview draws, or 0 for a draw without multiview.
    pub view_mask: u32,
    /// Whether a dispatch may start at another workgroup than the first.
    pub dispatch_base: bool,
    /// Whether uniform buffers have an end, past which a load gives 0.
    pub robust_uniform_buffers: bool,
    /// Whether storage buffers have an end, past which a load gives 0 and nothing is written.
    pub robust_storage_buffers: bool,
    /// The same for the texels of images and texel buffers.
    pub robust_images: bool,
    /// Whether a run-time array reports as many elements as fill 2 GiB. Code that clamps indices to
    /// that length then agrees with code that does not, but a loop over a whole array is too long to run.
    pub long_arrays: bool,
    /// Whether a descriptor may be null. Every access to it is then out of bounds, and its size is 0.
    pub null_descriptors: bool,
    /// The bindings that are inline uniform blocks, which are neither robust nor null.
    pub inline_blocks: Vec<Binding>,
    /// If set, an interpolation offset is rounded towards zero, to this many steps in a pixel.
    pub offset_steps: Option<u32>,
    /// The vertices of an input patch. By default, as many as the control shader makes, or three.
    pub patch_vertices: Option<u32>,
    /// Whether shared memory that is reached by offset acts like a buffer: made from the seed, and
    /// compared. That lets a fragment of code be checked without declaring any resource.
    pub open_shared_memory: bool,
    /// The inputs that are not left to the seed.
    pub inputs: Inputs,
}

impl Options {
    pub(crate) fn subgroup_size_of(&self, stage: Stage) -> u32 {
        let own = self
            .stage_subgroup_sizes
            .iter()
            .find(|&&(other, _)| other == stage);
        own.map_or(self.subgroup_size, |&(_, size)| size)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            exact: false,
            tolerance: 1e-4,
            first_seed: 0,
            seeds: 24,
            effort: 500_000,
            step_limit: 4_000_000,
            subgroup_size: 32,
            stage_subgroup_sizes: Vec::new(),
            forces_sample_shading: Some(false),
            provokes_last: Some(false),
            view_mask: 0,
            dispatch_base: false,
            robust_uniform_buffers: false,
            robust_storage_buffers: false,
            robust_images: false,
            long_arrays: false,
            null_descriptors: false,
            inline_blocks: Vec::new(),
            offset_steps: None,
            patch_vertices: None,
            open_shared_memory: false,
            inputs: Inputs::default(),
        }
    }
}
