//! Where a mesh shader's outputs lie in the buffer between stages.

use serde::Serialize;

use crate::hardware::WARP;

/// Where a mesh shader's outputs lie.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MeshLayout {
    /// The vertices' attributes.
    pub vertices: MeshArea,
    /// The primitives' attributes.
    pub primitives: MeshArea,
    /// The index bytes of each primitive.
    pub corners: u32,
    /// Where shared memory starts, after both areas.
    pub shared_offset: u32,
}

/// The attributes of all vertices, or of all primitives. Only the dwords in use take room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
    /// The bytes that one dword of 32 neighbours takes.
    pub(crate) const ROW: u32 = 4 * WARP;

    pub(crate) fn group_bytes(&self) -> u32 {
        Self::ROW * self.addresses.len() as u32
    }

    pub(crate) fn end(&self) -> u32 {
        self.offset + self.capacity.div_ceil(WARP) * self.group_bytes()
    }

    /// Where vertex or primitive `index` has the attribute at `address`, if it is in use.
    pub fn offset_of(&self, index: u32, address: u32) -> Option<u32> {
        let rank = self
            .addresses
            .binary_search(&address)
            .ok()
            .filter(|_| index < self.capacity)?;
        let group = self.offset + index / WARP * self.group_bytes();
        Some(group + Self::ROW * rank as u32 + 4 * (index % WARP))
    }
}
