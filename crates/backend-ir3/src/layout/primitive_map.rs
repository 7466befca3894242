//! Local memory and the tessellation buffers.

use std::collections::BTreeMap;

use ir_backend::TessDomain;
use ir_backend::serialize::as_text;
use ir_builder::PassError;
use ir_core::{BuiltIn, IoKind, Location, Shader};
use serde::Serialize;

/// The index of a slot in any primitive map. Slots lie in the order of their indices.
pub(crate) fn map_index(slot: Location) -> Result<u32, PassError> {
    Ok(match slot {
        Location::BuiltIn(BuiltIn::POSITION) => 0,
        Location::BuiltIn(BuiltIn::POINT_SIZE) => 1,
        Location::ClipCull(n @ 0..2) => 7 + u32::from(n),
        Location::BuiltIn(BuiltIn::LAYER) => 10,
        Location::BuiltIn(BuiltIn::VIEWPORT_INDEX) => 11,
        Location::BuiltIn(BuiltIn::PRIMITIVE_SHADING_RATE) => 12,
        Location::Generic(n) => 13 + u32::from(n),
        _ => {
            let construct = format!("passing `{slot}` on from each vertex");
            return Err(PassError::unsupported(
                construct,
                "Adreno GPUs have no place for it",
            ));
        }
    })
}

/// Where a producer keeps one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MapEntry {
    /// The slot.
    #[serde(serialize_with = "as_text")]
    pub slot: Location,
    /// Which dword of the consumer's copy of the map gets the offset.
    pub index: u32,
    /// Bytes into a vertex in local memory, or dwords into a patch.
    pub offset: u32,
}

/// The offsets that a producer publishes, and its consumer reads from the constant file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PrimitiveMap {
    /// The slots that are written, in order.
    pub entries: Vec<MapEntry>,
}

impl PrimitiveMap {
    /// Gives each slot that a vertex of `shader` has `size`, from `first` on.
    fn of(shader: &Shader, first: u32, size: u32) -> Result<Self, PassError> {
        let is_control = shader.stage() == Some(ir_core::Stage::TessControl);
        let mut slots = BTreeMap::new();
        for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
            let belongs = match access.kind {
                IoKind::Output => !is_control && access.value.is_some(),
                kind => kind.is_output(),
            };
            let reach = (0..access.io.slots).filter_map(|n| access.io.location.offset_by(n.into()));
            for slot in reach.filter(|_| belongs) {
                slots.insert(map_index(slot)?, slot);
            }
        }
        let entry = |(at, (index, slot)): (u32, _)| MapEntry {
            slot,
            index,
            offset: first + size * at,
        };
        Ok(Self {
            entries: (0..).zip(slots).map(entry).collect(),
        })
    }

    /// The offset of a slot that is written.
    pub fn offset(&self, slot: Location) -> Option<u32> {
        self.entries
            .iter()
            .find(|it| it.slot == slot)
            .map(|it| it.offset)
    }
}

/// What a stage leaves in local memory, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LocalLayout {
    /// Where each slot is in a vertex.
    pub map: PrimitiveMap,
    /// From one vertex to the next.
    pub vertex_stride: u32,
    /// The vertices in a primitive or patch.
    pub vertices: u32,
    /// From one primitive to the next.
    pub primitive_stride: u32,
}

impl LocalLayout {
    pub(crate) fn of(shader: &Shader, vertices: u32) -> Result<Self, PassError> {
        let map = PrimitiveMap::of(shader, 0, 16)?;
        let vertex_stride = 16 * map.entries.len() as u32;
        Ok(Self {
            map,
            vertex_stride,
            vertices,
            primitive_stride: vertex_stride * vertices,
        })
    }
}

/// What a control shader leaves in the buffer of varyings, in dwords. Patch location p is at 4p.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PatchLayout {
    /// Where each slot of the first vertex is. Each further vertex is 4 dwords on.
    pub map: PrimitiveMap,
    /// The vertices in the patch.
    pub vertices: u32,
    /// Room for the four outer and two inner levels, if the shader reads levels back. Only those
    /// that the domain lacks are kept here.
    pub spare_levels: Option<u32>,
    /// From one patch to the next.
    pub stride: u32,
    /// Whether the shader stores the primitive id before the levels.
    pub stores_primitive_id: bool,
}

impl PatchLayout {
    pub(crate) fn of(
        shader: &Shader,
        vertices: u32,
        stores_primitive_id: bool,
    ) -> Result<Self, PassError> {
        let (mut first, mut reads_levels) = (0, false);
        let accesses = shader.all_insts().filter_map(|inst| shader.io_access(inst));
        for access in accesses.filter(|it| it.kind == IoKind::Output) {
            match access.io.location {
                Location::Patch(n) => {
                    first = first.max(4 * (u32::from(n) + u32::from(access.io.slots)))
                }
                _ => reads_levels |= access.value.is_none(),
            }
        }
        let map = PrimitiveMap::of(shader, first, 4 * vertices)?;
        let end = first + 4 * vertices * map.entries.len() as u32;
        let stride = (end + if reads_levels { 6 } else { 0 }).next_multiple_of(16);
        Ok(Self {
            map,
            vertices,
            spare_levels: reads_levels.then_some(end),
            stride,
            stores_primitive_id,
        })
    }
}

/// A patch's record in the buffer of levels: the primitive id, the outer levels, the inner levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TessFactors {
    outer: u32,
    inner: u32,
}

impl TessFactors {
    /// The record for a domain.
    pub fn of(domain: TessDomain) -> Self {
        let (outer, inner) = match domain {
            TessDomain::Isolines => (2, 0),
            TessDomain::Triangles => (3, 1),
            TessDomain::Quads => (4, 2),
        };
        Self { outer, inner }
    }

    /// The dwords in a record.
    pub fn stride(self) -> u32 {
        1 + self.outer + self.inner
    }

    /// The dword of one level, if the domain has it.
    pub fn offset(self, which: BuiltIn, level: u32) -> Option<u32> {
        match which {
            BuiltIn::TESS_LEVEL_OUTER => (level < self.outer).then_some(1 + level),
            BuiltIn::TESS_LEVEL_INNER => (level < self.inner).then_some(1 + self.outer + level),
            _ => None,
        }
    }
}
