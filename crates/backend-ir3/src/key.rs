//! The pipeline state that the code and the layout depend on.

use ir_backend::{Assumptions, NextStage, PipelineKey, TessDomain};
use serde::{Deserialize, Serialize};

/// The pipeline state that the code and the layout depend on. [`PipelineKey`] reads it from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// The lanes in a subgroup: 64 or 128.
    pub subgroup_size: u32,
    /// The vertices in an input patch. Only a stride in the layout depends on it. By default it is
    /// as many as the control shader makes, and at least 3.
    pub patch_vertices: Option<u32>,
    /// The domain, if no stage that is compiled declares one.
    pub tess_domain: TessDomain,
    /// What follows a vertex or evaluation shader that is the last of those compiled.
    pub next_stage: NextStage,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
    /// Whether the part is an a650 or later, whose control shaders have another header.
    pub a650: bool,
    /// Whether graphics stages share one copy of push constants that fit in 128 bytes.
    pub shared_push_constants: bool,
    /// Whether storage images are addressed by byte offset, as before the 6xx.
    pub image_offsets: bool,
}

impl Default for Key {
    fn default() -> Self {
        Self {
            subgroup_size: 64,
            patch_vertices: None,
            tess_domain: TessDomain::Triangles,
            next_stage: NextStage::Fragment,
            input_clip_distances: None,
            a650: false,
            shared_push_constants: false,
            image_offsets: false,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(self.subgroup_size);
        assumed.patch_vertices = self.patch_vertices;
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed
    }
}

impl PipelineKey for Key {}
