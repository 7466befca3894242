//! What a vertex shader's input slots hold, and the entries of geometry and mesh shaders.

use serde::{Deserialize, Serialize};

use crate::hardware::PAIR_SLOTS;

/// What vertex fetch puts in one input slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VertexElement {
    /// The attribute at this location.
    Attribute(u16),
    /// The first vertex, the base instance, the zero-based vertex id and the instance id.
    Ids,
    /// The draw id, and whether the draw is indexed.
    Draw,
}

impl VertexElement {
    // The dwords of `Ids`.
    pub(crate) const BASE_VERTEX: u32 = 0;
    pub(crate) const BASE_INSTANCE: u32 = 1;
    pub(crate) const VERTEX_ID: u32 = 2;
    pub(crate) const INSTANCE_ID: u32 = 3;
    // The dword of `Draw` that shaders read.
    pub(crate) const DRAW_INDEX: u32 = 0;
}

/// What a geometry shader's control bits say of each vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ControlFormat {
    /// There are none.
    None = 0,
    /// One bit: a strip ends after it.
    Cut = 1,
    /// Two bits: its stream.
    Stream = 2,
}

impl ControlFormat {
    /// How many bits each vertex has.
    pub(crate) fn bits(self) -> u32 {
        self as u32
    }
}

/// A geometry shader's entry: the vertex count, the control bits, then the vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GeometryLayout {
    /// What the control bits mean.
    pub control_format: ControlFormat,
    /// Their size, in units of 32 bytes.
    pub control_header_size: u32,
    /// A vertex's size, in units of 32 bytes.
    pub vertex_size: u32,
    /// The number of vertices, if it is always the same. The entry then does not hold it.
    pub static_vertex_count: Option<u32>,
    /// The most vertices that there can be.
    pub max_vertices: u32,
}

impl GeometryLayout {
    /// The first slot of the control bits.
    pub fn control_slot(&self) -> u32 {
        if self.static_vertex_count.is_some() {
            0
        } else {
            PAIR_SLOTS
        }
    }

    /// The first slot of a vertex.
    pub fn vertex_slot(&self, vertex: u32) -> u32 {
        self.control_slot() + PAIR_SLOTS * (self.control_header_size + vertex * self.vertex_size)
    }
}

/// How a mesh's entry holds the indices of a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IndexFormat {
    /// A dword for each corner.
    U32,
    /// One dword, with a byte for each corner.
    U888x,
}

/// A mesh shader's entry. Dword 0 is the primitive count, and the indices follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshLayout {
    /// The corners of a primitive.
    pub corners: u32,
    /// The form of its indices.
    pub index_format: IndexFormat,
    /// The most primitives that there can be.
    pub max_primitives: u32,
    /// The most vertices that there can be, with those that `remaps_primitives` adds.
    pub max_vertices: u32,
    /// The slot of the first primitive's record.
    pub primitive_slot: u32,
    /// The slot of the first VUE.
    pub vertex_slot: u32,
    /// Whether per-primitive varyings are in the VUE of a provoking vertex that each primitive has
    /// to itself (Wa_18019110168).
    pub remaps_primitives: bool,
}

impl MeshLayout {
    /// The dwords that the indices of one primitive take.
    pub fn index_dwords(&self) -> u32 {
        match self.index_format {
            IndexFormat::U32 => self.corners,
            IndexFormat::U888x => 1,
        }
    }
}
