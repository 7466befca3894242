//! All that the driver must program.

mod display;
mod fragment;
mod geometry;
mod mesh;
mod places;
mod plan;
mod raster;
mod slots;
mod tessellation;
mod vertex_input;

pub use crate::hardware::argument::Argument;
pub use fragment::{FragmentInput, FragmentLayout};
pub use geometry::GeometryLayout;
pub use ir_backend::{
    BufferBinding, BufferTable, Capture, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
pub use mesh::{MeshArray, MeshLayout};
pub use raster::RasterLayout;
pub use slots::SlotMap;
pub use tessellation::TessellationLayout;
pub use vertex_input::{VertexBuffer, VertexInput};

use ir_backend::PipelineLayout;
use ir_backend::serialize::as_text;
use ir_core::Stage;
use serde::Serialize;

use crate::NextStage;
use crate::intrinsics::ExportFlags;

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes of a wave.
    pub subgroup_size: u32,
    /// Where each input and output is.
    pub io: IoTable,
    /// What the buffer index of a `load_ubo`, a `load_ssbo` and the like stands for.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// Each stage, in pipeline order.
    pub stages: Vec<StageLayout>,
    /// What the vertex shader fetches.
    pub vertex_input: VertexInput,
    /// The memory of the tessellation stages.
    pub tessellation: Option<TessellationLayout>,
    /// The memory of the geometry shader and the stage before it.
    pub geometry: Option<GeometryLayout>,
    /// The memory of the mesh shader.
    pub mesh: Option<MeshLayout>,
    /// What goes to the rasteriser.
    pub raster: Option<RasterLayout>,
    /// The fragment shader's inputs and exports.
    pub fragment: Option<FragmentLayout>,
}

impl PipelineLayout for Layout {
    fn io(&self) -> &IoTable {
        &self.io
    }

    fn buffers(&self) -> &BufferTable {
        &self.buffers
    }

    fn descriptors(&self) -> &DescriptorTable {
        &self.descriptors
    }
}

impl Layout {
    /// One stage's part.
    pub fn stage(&self, stage: Stage) -> Option<&StageLayout> {
        self.stages.iter().find(|layout| layout.stage == stage)
    }
}

/// What every stage has in a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Its invocations and memory, as the source has them.
    pub resources: Resources,
    /// For a vertex or evaluation shader, what it hands its outputs to.
    pub feeds: Option<NextStage>,
    /// What `load_scalar_arg_amd` and `load_vector_arg_amd` read, by base.
    pub arguments: Vec<Argument>,
    /// Its exports, in the order of the code.
    pub exports: Vec<Export>,
    /// The LDS of the workgroup that it runs in, in steps of 1 KiB.
    pub lds_bytes: u32,
}

/// The indices of one `export_amd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Export {
    /// Its target.
    pub target: u32,
    /// A bit for each channel.
    pub channels: u32,
    /// Its flags.
    #[serde(with = "as_text")]
    pub flags: ExportFlags,
}
