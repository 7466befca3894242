//! What to run, and how.

use ir_core::{EntryPoint, Shader};

use crate::{Inputs, Model, Stop};

/// The stages that run together, in any order, with any hardware model that they need.
///
/// A pipeline may be partial. Its first stage then gets inputs made from the seed, and all outputs
/// of its last stage count. A lone module may have several entry points, which run apart.
#[derive(Clone)]
pub struct Pipeline<'a> {
    pub(crate) shaders: Vec<&'a Shader>,
    pub(crate) model: Option<std::rc::Rc<dyn Fn() -> Box<dyn Model + 'a> + 'a>>,
}

impl std::fmt::Debug for Pipeline<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipeline")
            .field("shaders", &self.shaders)
            .finish_non_exhaustive()
    }
}

/// One stage.
pub(crate) type Entry<'a> = (&'a Shader, &'a EntryPoint);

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
            model: Some(std::rc::Rc::new(move || Box::new(model.clone()))),
            ..self
        }
    }

    /// Another module by itself, on this pipeline's hardware.
    pub(crate) fn with_shader<'s>(&'s self, shader: &'s Shader) -> Pipeline<'s> {
        let mut pipeline = Pipeline::of(shader);
        if let Some(fresh) = &self.model {
            pipeline.model = Some(std::rc::Rc::new(|| fresh() as _));
        }
        pipeline
    }

    /// Each list of stages that runs by itself, in the order that data flows.
    pub(crate) fn chains(&self) -> Result<Vec<Vec<Entry<'a>>>, Stop> {
        if let [shader] = self.shaders[..]
            && !shader.entry_points.is_empty()
        {
            return Ok(shader
                .entry_points
                .iter()
                .map(|entry| vec![(shader, entry)])
                .collect());
        }
        let entries = self
            .shaders
            .iter()
            .map(|&shader| Some((shader, shader.entry_point()?)));
        let mut chain = entries
            .collect::<Option<Vec<_>>>()
            .filter(|chain| !chain.is_empty())
            .ok_or_else(|| Stop::unsupported("each stage needs exactly one entry point"))?;
        chain.sort_by_key(|(_, entry)| entry.stage);
        for pair in chain.windows(2) {
            let (from, to) = (pair[0].1.stage, pair[1].1.stage);
            if !from.can_precede(to) {
                return Err(Stop::unsupported(format!(
                    "a {to} shader cannot run after a {from} shader"
                )));
            }
        }
        Ok(vec![chain])
    }
}

/// How to run and compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether floats must agree bit for bit, apart from which NaN they are.
    pub exact: bool,
    /// Otherwise, the share of a float's magnitude by which it may differ.
    pub tolerance: f64,
    /// The first seed that a comparison tries.
    pub first_seed: u64,
    /// How many seeds it tries. It tries as many again if those show nothing.
    pub seeds: u32,
    /// The steps after which it starts no further seed, once it has seen something.
    pub effort: u64,
    /// The most steps in one run. A step is about one instruction in one invocation.
    pub step_limit: u64,
    /// The lanes of a subgroup: a power of two from 4 to 64.
    pub subgroup_size: u32,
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
            offset_steps: None,
            patch_vertices: None,
            open_shared_memory: false,
            inputs: Inputs::default(),
        }
    }
}
