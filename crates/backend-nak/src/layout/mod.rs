//! All that the driver must program.

mod display;
mod feedback;
mod header;
mod locate;
mod mesh;
mod root;
mod stage;

use ir_backend::PipelineLayout;
use ir_backend::serialize::as_text;
pub use ir_backend::{
    BufferBinding, BufferTable, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
use ir_core::Stage;
use serde::{Deserialize, Serialize};

pub use self::feedback::FeedbackBuffer;
pub use self::header::Header;
pub(crate) use self::locate::locate;
pub use self::mesh::{MeshArea, MeshLayout, TaskLayout};
pub use self::root::{Bank, BankAddress, RootTable, SetBank};

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes in a subgroup.
    pub subgroup_size: u32,
    /// Where each input and output is.
    pub io: IoTable,
    /// The buffer bindings that the code uses.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// Each stage, in pipeline order.
    pub stages: Vec<StageLayout>,
    /// The shader model that the code is for.
    pub sm: u32,
    /// Where the code looks for the draw's parameters and the push constants.
    pub root_table: RootTable,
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

    /// The stage whose outputs `stage` reads.
    #[cfg(feature = "model")]
    pub(crate) fn producer(&self, stage: Stage) -> Option<&StageLayout> {
        self.stages.iter().rfind(|layout| layout.stage < stage)
    }
}

/// One stage's part of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// The lanes in its subgroups.
    pub subgroup_size: u32,
    /// Its threads and memory. The workgroup size is the one to launch, and may differ from the
    /// source's.
    pub resources: Resources,
    /// The masks of the attributes that it uses.
    pub header: Header,
    /// The lowest and the highest output attribute that it stores, outside the patch's space. Each
    /// is an address over 4.
    pub stored_dwords: Option<[u32; 2]>,
    /// For a control shader, the dwords in a patch's own space.
    pub patch_dwords: Option<u32>,
    /// For a control shader, the vertices in a patch; for a geometry or mesh shader, the most
    /// vertices that it makes.
    pub output_vertices: Option<u32>,
    /// A bit for each of the eight distances that clips.
    pub clip_mask: u8,
    /// A bit for each that culls.
    pub cull_mask: u8,
    /// Whether it picks a viewport.
    pub writes_viewport: bool,
    /// Whether it sets the shading rate.
    pub writes_shading_rate: bool,
    /// What transform feedback captures.
    pub feedback_buffers: Vec<FeedbackBuffer>,
    /// The uniform buffers to bind to constant banks.
    pub banks: Vec<Bank>,
    /// The descriptor sets whose memory is to be bound to constant banks.
    pub set_banks: Vec<SetBank>,
    /// The bank to bind the shader's constant data to, if it has any and that fits a bank.
    pub constant_data_bank: Option<u32>,
    /// What only a geometry shader has.
    pub geometry: Option<GeometryLayout>,
    /// What only a task shader has.
    pub task: Option<TaskLayout>,
    /// What only a mesh shader has.
    pub mesh: Option<MeshLayout>,
    /// What only a fragment shader has.
    pub fragment: Option<FragmentLayout>,
}

/// What a geometry shader makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GeometryLayout {
    /// The kind of primitive.
    pub topology: Topology,
    /// How often it runs for each input primitive.
    pub invocations: u32,
    /// A bit for each stream that it emits to.
    pub stream_mask: u8,
}

/// The primitives that a geometry shader makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topology {
    /// Points.
    Points,
    /// Line strips.
    LineStrip,
    /// Triangle strips.
    TriangleStrip,
}

/// How a fragment shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// What it has on any GPU. The second source of blending counts as colour 1.
    pub state: FragmentState,
}
