//! The pipeline state that the code depends on.

use std::collections::BTreeMap;

use ir_backend::{
    Assumptions, Neighbours, NextStage, PipelineKey, ProvokingVertex, Robustness, SampleShading,
    SubgroupSizes, TessDomain,
};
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
    /// Whether the topology or the polygon mode may be points. If not, the point size is dropped,
    /// unless the last stage itself makes points.
    pub may_draw_points: bool,
    /// The stages whose waves have another size than `subgroup_size`.
    pub subgroup_sizes: SubgroupSizes,
    /// What an access out of bounds does. The hardware checks every access against its descriptor,
    /// so only `vertex_inputs` changes the code: each attribute then has a descriptor of its own.
    pub robustness: Robustness,
    /// Whether the state makes the fragment shader run for each sample.
    pub sample_shading: SampleShading,
    /// The vertex that flat inputs come from.
    pub provoking_vertex: ProvokingVertex,
    /// A bit for each view of multiview, or 0 without it.
    pub view_mask: u32,
    /// Whether a dispatch may have a base workgroup. The hardware adds it, so the code is the same.
    pub dispatch_base: bool,
    /// Whether `attributes` and `bindings` are known only when drawing. A prolog then fetches.
    pub dynamic_vertex_input: bool,
    /// Whether `colors` is known only when drawing. An epilog then exports.
    pub dynamic_color_formats: bool,
    /// Whether `patch_vertices` is known only when drawing. An argument then gives it.
    pub dynamic_patch_vertices: bool,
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
            may_draw_points: true,
            subgroup_sizes: SubgroupSizes::default(),
            robustness: Robustness::default(),
            sample_shading: SampleShading::Off,
            provoking_vertex: ProvokingVertex::First,
            view_mask: 0,
            dispatch_base: true,
            dynamic_vertex_input: false,
            dynamic_color_formats: false,
            dynamic_patch_vertices: false,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(self.subgroup_size);
        assumed.patch_vertices = self.patch_vertices;
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed.subgroup_sizes = self.subgroup_sizes;
        assumed.robustness = self.robustness;
        assumed.sample_shading = self.sample_shading;
        assumed.provoking_vertex = self.provoking_vertex;
        assumed.view_mask = self.view_mask;
        assumed.dispatch_base = self.dispatch_base;
        assumed
    }
}

impl PipelineKey for Key {
    fn beside(self, neighbours: Neighbours) -> Self {
        Self {
            next_stage: neighbours.next_stage,
            tess_domain: neighbours.tess_domain.unwrap_or(self.tess_domain),
            ..self
        }
    }
}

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
