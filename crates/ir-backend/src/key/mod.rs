//! Pipeline state that shaders do not declare.

#[cfg(feature = "json")]
mod json;
pub(crate) mod state;

use std::hash::Hash;

use ir_core::{ExecModeKind, Shader, Stage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[cfg(feature = "json")]
pub use self::json::KeyError;
use crate::{ProvokingVertex, Robustness, SampleShading, SubgroupSizes};

/// A backend's struct of pipeline state. Derive `Eq`, `Hash` and serde's traits for it, with
/// `#[serde(default, deny_unknown_fields)]`, and implement this one with an empty body.
pub trait PipelineKey:
    Clone + Default + Eq + Hash + Serialize + DeserializeOwned + Send + Sync
{
    /// This key, for a stage that is compiled by itself and will run among `neighbours`.
    #[must_use]
    fn beside(self, _neighbours: Neighbours) -> Self {
        self
    }

    /// Reads a JSON object. Fields that it leaves out keep their defaults, and unknown ones are errors.
    #[cfg(feature = "json")]
    fn from_json(text: &str) -> Result<Self, KeyError> {
        serde_json::from_str(text).map_err(KeyError::new)
    }

    /// The key as a JSON object, which shows every field that can be set.
    #[cfg(feature = "json")]
    fn to_json(&self) -> String {
        crate::serialize::to_json(self)
    }

    /// Applies `name=value`. The value is JSON or a bare word, and the name may be a path into
    /// objects and lists, such as `colors.0`.
    #[cfg(feature = "json")]
    fn set(&mut self, setting: &str) -> Result<(), KeyError> {
        *self = json::with_setting(self, setting)
            .map_err(|why| KeyError::new(format_args!("`{setting}`: {why}")))?;
        Ok(())
    }
}

/// What any backend's key says, and lowered code takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumptions {
    /// The invocations in a subgroup, in the stages that have no size of their own.
    pub subgroup_size: u32,
    /// The stages that have one.
    pub subgroup_sizes: SubgroupSizes,
    /// What an access out of bounds does.
    pub robustness: Robustness,
    /// Whether the state makes a fragment shader run for each sample.
    pub sample_shading: SampleShading,
    /// The vertex that flat inputs come from.
    pub provoking_vertex: ProvokingVertex,
    /// A bit for each view of multiview, or 0 without it.
    pub view_mask: u32,
    /// Whether a dispatch may have a base workgroup, as `vkCmdDispatchBase` gives.
    pub dispatch_base: bool,
    /// The vertices in an input patch, if the key gives them.
    pub patch_vertices: Option<u32>,
    /// The steps in a pixel that interpolation offsets are rounded to, if they are coarse.
    pub offset_steps: Option<u32>,
    /// The domain, if no stage that is compiled declares one.
    pub tess_domain: TessDomain,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
}

impl Assumptions {
    /// Assumes a subgroup size, and triangles.
    pub fn new(subgroup_size: u32) -> Self {
        Self {
            subgroup_size,
            subgroup_sizes: SubgroupSizes::default(),
            robustness: Robustness::default(),
            sample_shading: SampleShading::Off,
            provoking_vertex: ProvokingVertex::First,
            view_mask: 0,
            dispatch_base: false,
            patch_vertices: None,
            offset_steps: None,
            tess_domain: TessDomain::Triangles,
            input_clip_distances: None,
        }
    }

    /// The invocations in a subgroup of `stage`.
    pub fn subgroup_size_of(&self, stage: Stage) -> u32 {
        self.subgroup_sizes.get(stage).unwrap_or(self.subgroup_size)
    }

    /// Makes the executor assume the same, so that it can compare lowered code with its source.
    #[cfg(feature = "model")]
    pub fn configure(&self, executor: &mut ir_exec::Options) {
        // A target's division and interpolation round in their own way, even if it is exact.
        executor.exact = false;
        executor.subgroup_size = self.subgroup_size;
        executor.stage_subgroup_sizes = self.subgroup_sizes.iter().collect();
        executor.robust_uniform_buffers = self.robustness.uniform_buffers;
        executor.robust_storage_buffers = self.robustness.storage_buffers;
        executor.robust_images = self.robustness.images;
        executor.null_descriptors = self.robustness.null_descriptors;
        executor.forces_sample_shading = match self.sample_shading {
            SampleShading::Off => Some(false),
            SampleShading::On => Some(true),
            SampleShading::Dynamic => None,
        };
        executor.provokes_last = match self.provoking_vertex {
            ProvokingVertex::First => Some(false),
            ProvokingVertex::Last => Some(true),
            ProvokingVertex::Dynamic => None,
        };
        executor.view_mask = self.view_mask;
        executor.dispatch_base = self.dispatch_base;
        executor.patch_vertices = self.patch_vertices;
        executor.offset_steps = self.offset_steps;
    }
}

/// What the tessellator divides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TessDomain {
    /// Triangles.
    Triangles,
    /// Quads.
    Quads,
    /// Isolines.
    Isolines,
}

impl TessDomain {
    /// The domain that either tessellation stage among `stages` declares.
    pub(crate) fn declared_by<'s>(stages: impl IntoIterator<Item = &'s Shader>) -> Option<Self> {
        stages
            .into_iter()
            .flat_map(|shader| &shader.entry_points)
            .filter(|entry| matches!(entry.stage, Stage::TessControl | Stage::TessEval))
            .flat_map(|entry| &entry.modes)
            .find_map(|mode| match mode.kind {
                ExecModeKind::TRIANGLES => Some(Self::Triangles),
                ExecModeKind::QUADS => Some(Self::Quads),
                ExecModeKind::ISOLINES => Some(Self::Isolines),
                _ => None,
            })
    }
}

/// What can follow a vertex or evaluation shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NextStage {
    /// A control shader.
    TessControl,
    /// A geometry shader.
    Geometry,
    /// The rasteriser.
    Fragment,
}

/// What an application says of the other stages when it makes a shader object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neighbours {
    /// What follows, if the stage is a vertex or an evaluation shader.
    pub next_stage: NextStage,
    /// The tessellator's domain, if any stage declares one.
    pub tess_domain: Option<TessDomain>,
    /// The vertices that the control shader makes, if there is one.
    pub output_patch_vertices: Option<u32>,
}

impl Neighbours {
    /// Those of the stage at `position` in a pipeline.
    pub fn of(stages: &[&Shader], position: usize) -> Self {
        let next_stage = match stages.get(position + 1).and_then(|next| next.stage()) {
            Some(Stage::TessControl) => NextStage::TessControl,
            Some(Stage::Geometry) => NextStage::Geometry,
            _ => NextStage::Fragment,
        };
        let mut entries = stages.iter().flat_map(|shader| &shader.entry_points);
        let control = entries.find(|entry| entry.stage == Stage::TessControl);
        Self {
            next_stage,
            output_patch_vertices: control
                .and_then(|entry| entry.mode_number(ExecModeKind::OUTPUT_VERTICES)),
            tess_domain: TessDomain::declared_by(stages.iter().copied()),
        }
    }
}
