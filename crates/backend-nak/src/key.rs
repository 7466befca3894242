//! The pipeline state that the code depends on.

use ir_backend::{Assumptions, PipelineKey, TessDomain};
use serde::{Deserialize, Serialize};

use crate::hardware::limits::TURING_SM;
use crate::hardware::{OFFSET_STEPS, WARP_SIZE};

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
}

impl Default for Key {
    fn default() -> Self {
        Self {
            sm: TURING_SM,
            tess_domain: TessDomain::Triangles,
            task_shader: false,
            input_clip_distances: None,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(WARP_SIZE);
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed.offset_steps = Some(OFFSET_STEPS);
        assumed
    }
}

impl PipelineKey for Key {}
