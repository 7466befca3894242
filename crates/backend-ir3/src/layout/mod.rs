//! All that the driver must program.

mod constants;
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
use ir_backend::{PipelineLayout, TessDomain};
use ir_core::Stage;
use serde::Serialize;

pub use self::constants::{ConstantFile, ImageBinding, Section, UboRange};
pub(crate) use self::primitive_map::map_index;
pub use self::primitive_map::{LocalLayout, MapEntry, PrimitiveMap};
pub use self::registers::{
    ColorRegister, FragmentOutputs, InputRegister, NO_REGISTER, OutputRegister, Preload,
};
pub use self::tessellation::{PatchLayout, TessFactors};
pub use self::vpc::{FragmentInput, NO_LOCATION, Vpc, VpcEntry, VpcMode};

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes in a subgroup.
    pub subgroup_size: u32,
    /// Where each input and output went.
    pub io: IoTable,
    /// The buffers that loads and stores name by index.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Its invocations and memory.
    pub resources: Resources,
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
    /// Its constant file.
    pub constants: ConstantFile,
}

impl StageLayout {
    pub(crate) fn new(stage: Stage) -> Self {
        Self {
            stage,
            resources: Resources::default(),
            inputs: Vec::new(),
            local: None,
            patch: None,
            domain: None,
            outputs: None,
            clip_mask: 0,
            cull_mask: 0,
            captures: Vec::new(),
            geometry: None,
            fragment: None,
            constants: ConstantFile::default(),
        }
    }
}

/// How a geometry shader is launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// What it has on any GPU. The second source of blending counts as colour 1.
    pub state: FragmentState,
    /// Its inputs, in the order that they lie in the varying store.
    pub varyings: Vec<FragmentInput>,
    /// Its outputs.
    pub outputs: FragmentOutputs,
}
