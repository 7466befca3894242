//! The pipeline state that the code depends on.

use std::collections::BTreeMap;

use ir_backend::{Assumptions, NextStage, PipelineKey, TessDomain};
use serde::{Deserialize, Serialize};

use crate::{ColorFormat, VertexFormat};

/// The pipeline state that the code depends on. [`PipelineKey`] reads it from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// The lanes of a wave: 32 or 64.
    pub subgroup_size: u32,
    /// The vertex attributes, by location. One that is left out reads 0. Without any, location n
    /// is four 32-bit channels at the start of binding n.
    pub attributes: BTreeMap<u16, VertexAttribute>,
    /// The vertex buffers, by binding. One that is left out is tightly packed, and per vertex.
    pub bindings: BTreeMap<u32, VertexBinding>,
    /// The vertices of an input patch. Without it, as many as of an output patch, and at least 3.
    pub patch_vertices: Option<u32>,
    /// The patches in a workgroup. Without it, as many as fit.
    pub patches: Option<u32>,
    /// The tessellation domain, if no stage that is compiled declares one.
    pub tess_domain: TessDomain,
    /// What follows a vertex or evaluation shader that is the last one compiled.
    pub next_stage: NextStage,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
    /// How each colour attachment is exported.
    pub colors: [ColorFormat; 8],
}

impl Default for Key {
    fn default() -> Self {
        Self {
            subgroup_size: 64,
            attributes: BTreeMap::new(),
            bindings: BTreeMap::new(),
            patch_vertices: None,
            patches: None,
            tess_domain: TessDomain::Triangles,
            next_stage: NextStage::Fragment,
            input_clip_distances: None,
            colors: [ColorFormat::Rgba32; 8],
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

/// Where a vertex attribute is, and how it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The vertex buffer.
    pub binding: u32,
    /// Bytes from the start of an element.
    pub offset: u32,
    /// How it is stored.
    pub format: VertexFormat,
}

/// How a vertex buffer is stepped through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VertexBinding {
    /// Bytes from one element to the next. Without it, the end of the last attribute.
    pub stride: Option<u32>,
    /// If the buffer is per instance, how many instances share an element; 0 means all.
    pub divisor: Option<u32>,
}
