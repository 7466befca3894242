//! What the driver knows of a pipeline, besides its shaders.

use ir_backend::{
    Assumptions, Neighbours, PipelineKey, ProvokingVertex, Robustness, SampleShading,
    SubgroupSizes, TessDomain,
};
use serde::{Deserialize, Serialize};

use crate::hardware::OFFSET_STEPS;

/// Which GPUs of generation 12.5 the code must run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Chip {
    /// Any that has the features which the shaders use. Every workaround is applied.
    #[default]
    Any,
    /// DG2 (Arc A-series), which has no doubles.
    Dg2,
    /// Meteor Lake, which has no cooperative matrices.
    MeteorLake,
}

// The facts are those of Mesa's `intel_device_info.c` and `mesa_defs.json`.
impl Chip {
    pub(crate) fn has_doubles(self) -> bool {
        self != Self::Dg2
    }

    pub(crate) fn has_cooperative_matrices(self) -> bool {
        self != Self::MeteorLake
    }

    /// Whether a mesh's clip distances corrupt its per-primitive varyings (Wa_18019110168).
    pub(crate) fn loses_primitive_varyings(self) -> bool {
        self != Self::MeteorLake
    }
}

/// What the driver knows of a pipeline, besides its shaders. [`PipelineKey`] reads it from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// The GPUs to compile for.
    pub chip: Chip,
    /// The subgroup size that shaders see: 8, 16 or 32.
    pub subgroup_size: u32,
    /// The stages that have a size of their own.
    pub subgroup_sizes: SubgroupSizes,
    /// What an access out of bounds does.
    pub robustness: Robustness,
    /// Whether the pipeline's state makes the fragment shader run for each sample.
    pub sample_shading: SampleShading,
    /// The vertex that flat inputs come from. Only a mesh shader's code can depend on it.
    pub provoking_vertex: ProvokingVertex,
    /// A bit for each view of multiview, or 0 without it.
    pub view_mask: u32,
    /// Whether a dispatch may have a base workgroup.
    pub dispatch_base: bool,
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
    /// Whether descriptors may go in binding tables. Those are filled when drawing, so turn this and
    /// `push_ubos` off if descriptors can be updated after they are bound.
    pub binding_tables: bool,
    /// Whether the driver also serves generations 7 and 8 (Mesa's `elk` and hasvk), which take a
    /// storage image's size from pushed parameters. Later ones ask the sampler.
    pub image_params: bool,
}

impl Default for Key {
    fn default() -> Self {
        Self {
            chip: Chip::Any,
            subgroup_size: 16,
            subgroup_sizes: SubgroupSizes::default(),
            robustness: Robustness::default(),
            sample_shading: SampleShading::Off,
            provoking_vertex: ProvokingVertex::First,
            view_mask: 0,
            dispatch_base: true,
            tess_domain: TessDomain::Triangles,
            mesh_shader: false,
            input_clip_distances: None,
            input_primitive_id: false,
            alpha_to_coverage: false,
            push_ubos: true,
            binding_tables: true,
            image_params: false,
        }
    }
}

impl Key {
    pub(crate) fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::new(self.subgroup_size);
        assumed.subgroup_sizes = self.subgroup_sizes;
        assumed.robustness = self.robustness;
        assumed.sample_shading = self.sample_shading;
        assumed.provoking_vertex = self.provoking_vertex;
        assumed.view_mask = self.view_mask;
        assumed.dispatch_base = self.dispatch_base;
        assumed.offset_steps = Some(OFFSET_STEPS);
        assumed.tess_domain = self.tess_domain;
        assumed.input_clip_distances = self.input_clip_distances;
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
