//! What the driver knows of a pipeline, besides its shaders.

use ir_backend::{Assumptions, PipelineKey, TessDomain};
use serde::{Deserialize, Serialize};

use crate::hardware::OFFSET_STEPS;

/// What the driver knows of a pipeline, besides its shaders. [`PipelineKey`] reads it from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// The lanes of a thread: 8, 16 or 32.
    pub subgroup_size: u32,
    /// The tessellator's domain, where no stage at hand declares it.
    pub tess_domain: TessDomain,
    /// Whether a separate fragment shader may follow a mesh shader. Give all stages the same value.
    pub mesh_shader: bool,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
    /// Whether an absent geometry shader writes the primitive id, which moves its varyings.
    pub input_primitive_id: bool,
    /// Whether coverage comes from the alpha of target 0, which every write must then carry.
    pub alpha_to_coverage: bool,
    /// Whether parts of uniform buffers may be pushed into registers.
    pub push_ubos: bool,
    /// Whether a storage image's size is read from its parameters, and not asked of the sampler.
    pub image_params: bool,
}

impl Default for Key {
    fn default() -> Self {
        Self {
            subgroup_size: 16,
            tess_domain: TessDomain::Triangles,
            mesh_shader: false,
            input_clip_distances: None,
            input_primitive_id: false,
            alpha_to_coverage: false,
            push_ubos: true,
            image_params: true,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(self.subgroup_size);
        assumed.offset_steps = Some(OFFSET_STEPS);
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed
    }
}

impl PipelineKey for Key {}
