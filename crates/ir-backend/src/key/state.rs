//! The types of the pipeline state that every backend's key has, under the same names.

use ir_core::Stage;
use serde::{Deserialize, Serialize};

/// What an access out of bounds must do: the robustness features that the application enabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Robustness {
    /// A load past a uniform buffer's end gives 0.
    pub uniform_buffers: bool,
    /// A load past a storage buffer's end gives 0, and a store or an atomic there does nothing.
    pub storage_buffers: bool,
    /// The same for the texels of images and texel buffers.
    pub images: bool,
    /// The same for vertex attributes.
    pub vertex_inputs: bool,
    /// A descriptor may be null. It then has no size, and every access to it is out of bounds.
    pub null_descriptors: bool,
}

impl Robustness {
    /// All of them.
    pub const FULL: Self = Self {
        uniform_buffers: true,
        storage_buffers: true,
        images: true,
        vertex_inputs: true,
        null_descriptors: true,
    };
}

/// Whether the pipeline's state makes a fragment shader run for each sample, although the shader
/// does not ask for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SampleShading {
    /// It does not.
    #[default]
    Off,
    /// It does.
    On,
    /// That is known only when drawing.
    Dynamic,
}

/// The vertex of a primitive that flat inputs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProvokingVertex {
    /// The first.
    #[default]
    First,
    /// The last.
    Last,
    /// That is known only when drawing.
    Dynamic,
}

/// The subgroup size that each stage must have, if the pipeline requires one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SubgroupSizes {
    /// That of the vertex shader.
    pub vertex: Option<u32>,
    /// That of the control shader.
    pub tess_control: Option<u32>,
    /// That of the evaluation shader.
    pub tess_eval: Option<u32>,
    /// That of the geometry shader.
    pub geometry: Option<u32>,
    /// That of the task shader.
    pub task: Option<u32>,
    /// That of the mesh shader.
    pub mesh: Option<u32>,
    /// That of the fragment shader.
    pub fragment: Option<u32>,
    /// That of the compute shader.
    pub compute: Option<u32>,
}

impl SubgroupSizes {
    /// That of `stage`.
    pub fn get(mut self, stage: Stage) -> Option<u32> {
        *self.field(stage)?
    }

    /// Changes that of `stage`. A stage that no backend has is ignored.
    pub fn set(&mut self, stage: Stage, size: u32) {
        if let Some(field) = self.field(stage) {
            *field = Some(size);
        }
    }

    /// Each stage that has one, with its size.
    pub fn iter(self) -> impl Iterator<Item = (Stage, u32)> {
        let stages = Stage::ALL.iter();
        stages.filter_map(move |&stage| Some((stage, self.get(stage)?)))
    }

    fn field(&mut self, stage: Stage) -> Option<&mut Option<u32>> {
        Some(match stage {
            Stage::Vertex => &mut self.vertex,
            Stage::TessControl => &mut self.tess_control,
            Stage::TessEval => &mut self.tess_eval,
            Stage::Geometry => &mut self.geometry,
            Stage::Task => &mut self.task,
            Stage::Mesh => &mut self.mesh,
            Stage::Fragment => &mut self.fragment,
            Stage::Compute => &mut self.compute,
            _ => return None,
        })
    }
}
