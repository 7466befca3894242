//! All that the driver must program.

mod display;
mod entries;
mod fragment;
pub(crate) mod map;
mod places;
pub(crate) mod plan;
mod push;
mod tables;

use std::collections::BTreeSet;

use ir_backend::PipelineLayout;
use ir_backend::serialize::as_text;
pub use ir_backend::{
    BufferBinding, BufferTable, Capture, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
use ir_core::{Location, Stage};
use serde::{Deserialize, Serialize};

pub use self::entries::{ControlFormat, GeometryLayout, IndexFormat, MeshLayout, VertexElement};
pub use self::fragment::{FragmentLayout, UrbSetup};
pub use self::map::{Arrangement, SlotMap};
pub use self::push::{DriverValue, ImageBinding, InlineData, PushLayout, PushSource, UboRange};
pub use self::tables::{BindingTables, TableEntry};
use crate::Chip;
use crate::hardware::SLOT_BYTES;

/// A compiled pipeline's state. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The GPUs that the code runs on.
    pub chip: Chip,
    /// The subgroup size of the stages that have none of their own.
    pub subgroup_size: u32,
    /// How the views of multiview are drawn, if there are any.
    pub multiview: Option<Multiview>,
    /// Where each input and output is.
    pub io: IoTable,
    /// The bindings of uniform and storage buffers that are in use.
    pub buffers: BufferTable,
    /// Where each descriptor lies in the bindless surface heap.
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

/// How a draw reaches the views of multiview. Each view goes to the layer of its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Multiview {
    /// A bit for each view.
    pub view_mask: u32,
    /// Whether a VUE has a position for each view, for `3DSTATE_PRIMITIVE_REPLICATION`. Otherwise
    /// the driver multiplies the instance count and each divisor by the number of views.
    pub replicates: bool,
}

impl Multiview {
    /// The views, in order.
    pub fn views(self) -> impl Iterator<Item = u32> {
        (0..u32::BITS).filter(move |view| self.view_mask >> view & 1 == 1)
    }
}

/// One stage's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// The subgroup size that its code sees.
    pub subgroup_size: u32,
    /// The lanes of each thread. If they are fewer, the rest of each subgroup is inactive.
    pub dispatch_width: u32,
    /// Whether the compute walker must generate local ids, x fastest.
    pub generates_local_ids: bool,
    /// Its binding table and sampler table.
    pub tables: BindingTables,
    /// Its invocations and memory.
    pub resources: Resources,
    /// The VUE or patch entry that it expects.
    pub inputs: SlotMap,
    /// The VUE or patch entry that it writes.
    pub outputs: SlotMap,
    /// The record of each mesh primitive, which a mesh shader writes and a fragment shader reads.
    pub primitives: SlotMap,
    /// The built-ins and varyings that it writes.
    #[serde(with = "as_list")]
    pub written: BTreeSet<Location>,
    /// The slots of its output entry. A vertex shader's holds its inputs first, so it fits those too.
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
    /// A vertex shader's elements.
    pub elements: Vec<VertexElement>,
    /// For each element, a bit for each component that is stored. Those lie end to end in the payload
    /// (`3DSTATE_VF_COMPONENT_PACKING`).
    pub element_masks: Vec<u8>,
    /// A geometry shader's entry.
    pub geometry: Option<GeometryLayout>,
    /// A mesh shader's entry.
    pub mesh: Option<MeshLayout>,
    /// A fragment shader's state.
    pub fragment: Option<FragmentLayout>,
}

impl StageLayout {
    pub(crate) fn new(stage: Stage, subgroup_size: u32) -> Self {
        Self {
            stage,
            subgroup_size,
            dispatch_width: subgroup_size,
            generates_local_ids: false,
            tables: BindingTables::default(),
            element_masks: Vec::new(),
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

/// Stores a set of locations as a list of their names.
mod as_list {
    use std::collections::BTreeSet;

    use ir_core::Location;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(
        locations: &BTreeSet<Location>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(locations.iter().map(Location::to_string))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeSet<Location>, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        let locations = names
            .iter()
            .map(|name| name.parse().map_err(D::Error::custom));
        locations.collect()
    }
}
