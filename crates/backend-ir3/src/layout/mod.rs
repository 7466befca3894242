//! All that the driver must program.

mod constants;
pub(crate) mod descriptors;
mod display;
mod locate;
mod primitive_map;
mod registers;
mod tessellation;
mod vpc;

use ir_backend::serialize::as_text;
pub use ir_backend::{
    BufferBinding, BufferTable, Capture, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
use ir_backend::{PipelineLayout, SampleShading, TessDomain};
use ir_core::Stage;
use serde::{Deserialize, Serialize};

use crate::StorageDescriptors;

pub use self::constants::{ConstantFile, ImageBinding, InlineBlock, Section, UboRange};
pub use self::descriptors::{
    CONSTANT_DATA_BUFFER, DESCRIPTOR_BYTES, DYNAMIC_BASE, Handle, TableBinding,
};
pub(crate) use self::primitive_map::map_index;
pub use self::primitive_map::{LocalLayout, MapEntry, PrimitiveMap};
pub use self::registers::{
    ColorRegister, FragmentOutputs, InputRegister, NO_REGISTER, OutputRegister, Preload,
    RegisterFile,
};
pub use self::tessellation::{PatchLayout, TessFactors};
pub use self::vpc::{FragmentInput, NO_LOCATION, Vpc, VpcEntry, VpcMode};

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes in a subgroup, unless a stage's part says otherwise.
    pub subgroup_size: u32,
    /// Where each input and output went.
    pub io: IoTable,
    /// The buffer bindings that the stages use.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// The descriptors at [`DYNAMIC_BASE`].
    pub dynamic_buffers: Vec<TableBinding>,
    /// The descriptors that the code expects for a storage buffer.
    pub storage_descriptors: StorageDescriptors,
    /// The address at which the code reads the clock.
    pub clock_address: u64,
    /// A bit for each view of multiview, or 0 without it.
    pub view_mask: u32,
    /// Whether the state makes the fragment shader run for each sample. If that is dynamic, the driver
    /// turns it on when drawing, and says so in the driver parameters.
    pub sample_shading: SampleShading,
    /// The stages, in pipeline order.
    pub stages: Vec<StageLayout>,
    /// Whether control shaders expect the a650's header.
    pub a650: bool,
    /// The varying store, if a stage reads or writes it.
    pub vpc: Option<Vpc>,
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
    /// The layout of one stage.
    pub fn stage(&self, stage: Stage) -> Option<&StageLayout> {
        self.stages.iter().find(|layout| layout.stage == stage)
    }

    /// The stage whose outputs `stage` reads.
    pub(crate) fn producer(&self, stage: Stage) -> Option<&StageLayout> {
        self.stages.iter().rfind(|layout| layout.stage < stage)
    }
}

/// The layout of one stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Its invocations and memory.
    pub resources: Resources,
    /// The lanes in a subgroup.
    pub subgroup_size: u32,
    /// The registers to fill before it starts.
    pub inputs: Vec<InputRegister>,
    /// What it leaves in local memory, if a control or geometry shader follows.
    pub local: Option<LocalLayout>,
    /// What a control shader leaves in the buffer of varyings.
    pub patch: Option<PatchLayout>,
    /// The domain of a tessellation stage, which decides the [`TessFactors`].
    pub domain: Option<TessDomain>,
    /// The registers that it leaves for the varying store, if the rasteriser follows.
    pub outputs: Option<Vec<OutputRegister>>,
    /// If a vertex shader runs once for all views: the first register of each view's position, from
    /// view 0 to the last. Otherwise it is empty, and the hardware runs the shader for each view.
    pub view_positions: Vec<u32>,
    /// A bit for each of the eight packed distances that clips.
    pub clip_mask: u8,
    /// A bit for each that culls.
    pub cull_mask: u8,
    /// What transform feedback takes from those registers. See [`StageLayout::captured_register`].
    pub captures: Vec<Capture>,
    /// What only a geometry shader has.
    pub geometry: Option<GeometryLayout>,
    /// What only a fragment shader has.
    pub fragment: Option<FragmentLayout>,
    /// What only a compute shader has.
    pub compute: Option<ComputeLayout>,
    /// The input attachments in its own table of textures. The driver writes that for each subpass,
    /// since an attachment may lie in tile memory. An odd entry is read as unsigned integers.
    pub input_attachments: Vec<TableBinding>,
    /// Its constant file.
    pub constants: ConstantFile,
}

impl StageLayout {
    pub(crate) fn new(stage: Stage, subgroup_size: u32) -> Self {
        Self {
            stage,
            resources: Resources::default(),
            subgroup_size,
            inputs: Vec::new(),
            local: None,
            patch: None,
            domain: None,
            outputs: None,
            view_positions: Vec::new(),
            clip_mask: 0,
            cull_mask: 0,
            captures: Vec::new(),
            geometry: None,
            fragment: None,
            compute: None,
            input_attachments: Vec::new(),
            constants: ConstantFile::default(),
        }
    }
}

/// How a geometry shader is launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GeometryLayout {
    /// The threads of each invocation: one for each vertex that it may emit.
    pub threads: u32,
    /// The invocations for each primitive.
    pub invocations: u32,
    /// The vertices in a primitive of its output: 1, 2 or 3.
    pub output_corners: u32,
    /// The register with a vertex's stream, plus 4 if it starts a strip.
    pub flags_register: u32,
}

/// A fragment shader's inputs and outputs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// What it has on any GPU. The second source of blending counts as colour 1.
    pub state: FragmentState,
    /// Its inputs, in the order that they lie in the varying store.
    pub varyings: Vec<FragmentInput>,
    /// Its outputs.
    pub outputs: FragmentOutputs,
    /// The samples to take before it starts, with the weights that are in `r0.x` and `r0.y`.
    pub prefetches: Vec<Prefetch>,
}

/// A sample of a 2D texture that the hardware takes before a fragment shader starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prefetch {
    /// The texture.
    pub texture: Handle,
    /// The sampler.
    pub sampler: Handle,
    /// The first of the two dwords of the varying store that are the coordinates.
    pub location: u32,
    /// The first of the four registers that get the texel.
    pub register: u32,
}

/// How a workgroup's invocations are dealt to lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComputeLayout {
    /// The order that the code needs.
    pub order: InvocationOrder,
    /// Whether the code works out its subgroup's number from that order.
    pub derives_subgroup_id: bool,
}

/// The order in which a workgroup's invocations fill subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InvocationOrder {
    /// The code does not depend on it.
    Any,
    /// That of their local index.
    Linear,
    /// Tile by tile, so that four lanes make a square. A tile has 4 invocations along an axis whose
    /// size is a multiple of 4, and otherwise 2.
    Tiled,
}
