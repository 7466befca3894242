//! The pipeline state that the code and the layout depend on.

use ir_backend::{
    Assumptions, Neighbours, NextStage, PipelineKey, ProvokingVertex, Robustness, SampleShading,
    SubgroupSizes, TessDomain,
};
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
    /// Whether the part is an a650 or later. Those have another header in control shaders, obey a
    /// view mask with holes, and have an instruction for dot products.
    pub a650: bool,
    /// Whether graphics stages share one copy of push constants that fit in 128 bytes.
    pub shared_push_constants: bool,
    /// Whether storage images are addressed by byte offset, as before the 6xx.
    pub image_offsets: bool,
    /// The descriptors that the driver writes for a storage buffer.
    pub storage_descriptors: StorageDescriptors,
    /// Whether the part can sample textures before a fragment shader starts. The a610 cannot.
    pub texture_prefetch: bool,
    /// The address at which shaders can read the always-on counter: the kernel's UCHE trap base.
    pub clock_address: u64,
    /// The robustness features. The hardware checks every access against its descriptor, so they
    /// cost next to nothing.
    pub robustness: Robustness,
    /// Whether the state makes a fragment shader run for each sample.
    pub sample_shading: SampleShading,
    /// The vertex that flat inputs come from. It is a register's bit, and changes no code.
    pub provoking_vertex: ProvokingVertex,
    /// A bit for each view of multiview, or 0 without it.
    pub view_mask: u32,
    /// The stages whose subgroups have another size than `subgroup_size`.
    pub subgroup_sizes: SubgroupSizes,
    /// Whether a dispatch may have a base workgroup.
    pub dispatch_base: bool,
}

/// The descriptors of one storage buffer, by the units that their formats count in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StorageDescriptors {
    /// One of dwords, as up to the a640. Those parts have no 16-bit access.
    Dwords,
    /// One of 16-bit units and then one of dwords, as on the a650. The code uses only the first.
    HalvesAndDwords,
    /// One of 16-bit units, as on the a660.
    Halves,
}

impl StorageDescriptors {
    /// How many descriptors a buffer has.
    pub fn count(self) -> u32 {
        match self {
            Self::HalvesAndDwords => 2,
            Self::Dwords | Self::Halves => 1,
        }
    }

    /// The bytes in a unit of the first.
    pub fn unit_bytes(self) -> u32 {
        match self {
            Self::Dwords => 4,
            Self::HalvesAndDwords | Self::Halves => 2,
        }
    }
}

/// What Turnip takes where the kernel does not tell it (`tu_knl_drm_msm.cc`).
const DEFAULT_CLOCK_ADDRESS: u64 = 0x1_ffff_ffff_f000;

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
            storage_descriptors: StorageDescriptors::Halves,
            texture_prefetch: true,
            clock_address: DEFAULT_CLOCK_ADDRESS,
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
        let mut assumed = Assumptions::new(self.subgroup_size);
        assumed.patch_vertices = self.patch_vertices;
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
        assumed.robustness = self.robustness;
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
        // A vertex shader's strides depend on the patch, which it cannot see.
        let default_patch = neighbours.output_patch_vertices.map(|count| count.max(3));
        Self {
            patch_vertices: self.patch_vertices.or(default_patch),
            next_stage: neighbours.next_stage,
            tess_domain: neighbours.tess_domain.unwrap_or(self.tess_domain),
            ..self
        }
    }
}
