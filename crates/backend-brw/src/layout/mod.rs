//! All that the driver must program.

mod display;
mod entries;
mod fragment;
pub(crate) mod map;
mod places;
pub(crate) mod plan;
mod push;

use std::collections::BTreeSet;

use ir_backend::PipelineLayout;
use ir_backend::serialize::as_text;
pub use ir_backend::{
    BufferBinding, BufferTable, Capture, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
use ir_core::{Location, Stage};
use serde::{Serialize, Serializer};

pub use self::entries::{ControlFormat, GeometryLayout, MeshLayout, VertexElement};
pub use self::fragment::{FragmentLayout, UrbSetup};
pub use self::map::{Arrangement, SlotMap};
pub use self::push::{ImageBinding, PushLayout, UboRange};
use crate::hardware::SLOT_BYTES;

/// A compiled pipeline's state. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes of a thread.
    pub subgroup_size: u32,
    /// Where each input and output is.
    pub io: IoTable,
    /// The indices of uniform and storage buffers.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// The stages, in pipeline order.
    pub stages: Vec<StageLayout>,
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

/// One stage's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Its invocations and memory.
    pub resources: Resources,
    /// The VUE or patch entry that it expects.
    pub inputs: SlotMap,
    /// The VUE or patch entry that it writes.
    pub outputs: SlotMap,
    /// The record of each mesh primitive, which a mesh shader writes and a fragment shader reads.
    pub primitives: SlotMap,
    /// The built-ins and varyings that it writes.
    #[serde(serialize_with = "as_list")]
    pub written: BTreeSet<Location>,
    /// The slots of its output entry.
    pub entry_slots: u32,
    /// The size of that entry in units of 64 bytes.
    pub entry_size: u32,
    /// The pairs of input slots that arrive in registers; in a geometry shader, for each vertex.
    pub pushed_pairs: u32,
    /// How many clip distances come before the cull distances.
    pub clip_distances: u8,
    /// Which of the eight distances clip.
    pub clip_mask: u8,
    /// Which of them cull.
    pub cull_mask: u8,
    /// What transform feedback captures. [`SlotMap::dword`] finds each in the VUE.
    pub captures: Vec<Capture>,
    /// The uniforms that arrive in registers.
    pub push: PushLayout,
    /// A vertex shader's input slots.
    pub elements: Vec<VertexElement>,
    /// A geometry shader's entry.
    pub geometry: Option<GeometryLayout>,
    /// A mesh shader's entry.
    pub mesh: Option<MeshLayout>,
    /// A fragment shader's state.
    pub fragment: Option<FragmentLayout>,
}

impl StageLayout {
    pub(crate) fn new(stage: Stage) -> Self {
        Self {
            stage,
            resources: Resources::default(),
            inputs: SlotMap::default(),
            outputs: SlotMap::default(),
            primitives: SlotMap::default(),
            written: BTreeSet::new(),
            entry_slots: 0,
            entry_size: 0,
            pushed_pairs: 0,
            clip_distances: 0,
            clip_mask: 0,
            cull_mask: 0,
            captures: Vec::new(),
            push: PushLayout::default(),
            elements: Vec::new(),
            geometry: None,
            mesh: None,
            fragment: None,
        }
    }

    /// The bytes of its output entry.
    pub fn entry_bytes(&self) -> u32 {
        SLOT_BYTES * self.entry_slots
    }
}

fn as_list<S: Serializer>(
    locations: &BTreeSet<Location>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(locations.iter().map(Location::to_string))
}
