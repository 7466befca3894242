//! Where the outputs and the memory of task and mesh shaders lie in the buffer between stages.

use serde::{Deserialize, Serialize};

use crate::hardware::{DWORD_BYTES, WARP_SIZE};

/// Where a task shader's memory lies among its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskLayout {
    /// Where the payload starts, after the words that launch the mesh workgroups.
    pub payload_offset: u32,
    /// Where shared memory starts, after the payload.
    pub shared_offset: u32,
}

/// Where a mesh shader's outputs lie.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshLayout {
    /// The vertices' attributes.
    pub vertices: MeshArea,
    /// The primitives' attributes.
    pub primitives: MeshArea,
    /// The vertices of each primitive. Each has an index byte in the map area.
    pub corners: u32,
    /// Where shared memory starts, after both areas.
    pub shared_offset: u32,
    /// Where the payload starts among its inputs.
    pub payload_offset: u32,
}

/// The attributes of all vertices, or of all primitives.
///
/// They lie in groups of 32. A group has a row of 128 bytes for each attribute in use, which holds
/// that dword of each of its 32 members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshArea {
    /// Where it starts, in bytes.
    pub offset: u32,
    /// The most vertices or primitives.
    pub capacity: u32,
    /// The attribute address of each dword in use, in rising order.
    pub addresses: Vec<u32>,
}

impl MeshArea {
    pub(crate) const ROW_BYTES: u32 = DWORD_BYTES * WARP_SIZE;

    pub(crate) fn group_bytes(&self) -> u32 {
        Self::ROW_BYTES * self.addresses.len() as u32
    }

    /// The byte after the last group.
    pub(crate) fn end(&self) -> u32 {
        self.offset + self.capacity.div_ceil(WARP_SIZE) * self.group_bytes()
    }

    /// Where the first group has its row for the attribute at `address`, if that is in use.
    pub(crate) fn row_offset(&self, address: u32) -> Option<u32> {
        let row = self.addresses.binary_search(&address).ok()?;
        Some(self.offset + Self::ROW_BYTES * row as u32)
    }

    /// Where vertex or primitive `index` has the attribute at `address`, if it is in use.
    pub fn offset_of(&self, index: u32, address: u32) -> Option<u32> {
        if index >= self.capacity {
            return None;
        }
        let group = index / WARP_SIZE;
        let column = index % WARP_SIZE;
        Some(self.row_offset(address)? + group * self.group_bytes() + DWORD_BYTES * column)
    }
}
