//! The pipeline state that the code depends on.

use ir_backend::{
    Assumptions, Neighbours, PipelineKey, ProvokingVertex, Robustness, SampleShading,
    SubgroupSizes, TessDomain,
};
use serde::{Deserialize, Serialize};

use crate::hardware::limits::TURING_SM;
use crate::hardware::{OFFSET_STEPS, WARP_SIZE, access};

/// The pipeline state that the code depends on. [`PipelineKey`] reads it from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// The shader model: 75 for Turing, 86 for Ampere, and so on.
    pub sm: u32,
    /// The domain of an evaluation shader, if no stage that is compiled with it declares one.
    pub tess_domain: TessDomain,
    /// Whether a task shader launches a mesh shader that is compiled without it.
    pub task_shader: bool,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
    /// What an access out of bounds does.
    pub robustness: Robustness,
    /// Whether the pipeline's state makes the fragment shader run for each sample.
    pub sample_shading: SampleShading,
    /// The vertex that flat inputs come from. The rasteriser picks it, so no code changes.
    pub provoking_vertex: ProvokingVertex,
    /// A bit for each view of multiview. The driver draws once for each, so no code changes.
    pub view_mask: u32,
    /// The subgroup size that each stage requires. It can only be 32.
    pub subgroup_sizes: SubgroupSizes,
    /// Whether a dispatch may have a base workgroup, as `vkCmdDispatchBase` gives.
    pub dispatch_base: bool,
}

impl Default for Key {
    fn default() -> Self {
        Self {
            sm: TURING_SM,
            tess_domain: TessDomain::Triangles,
            task_shader: false,
            input_clip_distances: None,
            robustness: Robustness::default(),
            sample_shading: SampleShading::Off,
            provoking_vertex: ProvokingVertex::First,
            view_mask: 0,
            subgroup_sizes: SubgroupSizes::default(),
            dispatch_base: true,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(WARP_SIZE);
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed.offset_steps = Some(OFFSET_STEPS);
        assumed.robustness = self.robustness;
        assumed.robustness.storage_buffers = access::checks_storage_buffers(self);
        assumed.sample_shading = self.sample_shading;
        assumed.provoking_vertex = self.provoking_vertex;
        assumed.view_mask = self.view_mask;
        assumed.subgroup_sizes = self.subgroup_sizes;
        assumed.dispatch_base = self.dispatch_base;
        assumed
    }
}

impl PipelineKey for Key {
    fn beside(self, neighbours: Neighbours) -> Self {
        Self {
            tess_domain: neighbours.tess_domain.unwrap_or(self.tess_domain),
            ..self
        }
    }
}
