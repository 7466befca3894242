//! Primitive maps, and the layout of local memory.
//!
//! A stage that passes its vertices through memory gives room only to the slots that it writes. Its
//! *primitive map* says where each lies. The driver copies the map into the next stage's constant
//! file, so that neither stage's code depends on the other.

use std::collections::BTreeMap;

use ir_backend::serialize::as_text;
use ir_backend::slot;
use ir_builder::PassError;
use ir_core::{IoKind, Location, Shader, Stage};
use serde::{Deserialize, Serialize};

use crate::hardware::VEC4_BYTES;

// The indices are those of `shader_io_get_unique_index` in `ir3_nir_lower_tess.c`. The gaps are for
// outputs that only OpenGL has.
const POSITION_INDEX: u32 = 0;
const POINT_SIZE_INDEX: u32 = 1;
const FIRST_DISTANCE_INDEX: u32 = 7;
const LAYER_INDEX: u32 = 10;
const VIEWPORT_INDEX: u32 = 11;
const SHADING_RATE_INDEX: u32 = 12;
const FIRST_GENERIC_INDEX: u32 = 13;

/// The index of a slot in any primitive map. Slots lie in the order of their indices.
pub(crate) fn map_index(location: Location) -> Result<u32, PassError> {
    Ok(match location {
        slot::POSITION => POSITION_INDEX,
        slot::POINT_SIZE => POINT_SIZE_INDEX,
        Location::ClipCull(number @ (0 | 1)) => FIRST_DISTANCE_INDEX + u32::from(number),
        slot::LAYER => LAYER_INDEX,
        slot::VIEWPORT => VIEWPORT_INDEX,
        slot::SHADING_RATE => SHADING_RATE_INDEX,
        Location::Generic(number) => FIRST_GENERIC_INDEX + u32::from(number),
        _ => {
            return Err(PassError::unsupported(
                format!("passing `{location}` on from each vertex"),
                "Adreno GPUs have no place for it",
            ));
        }
    })
}

/// Where a producer keeps one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapEntry {
    /// The slot.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// Which dword of the consumer's copy of the map gets the offset.
    pub index: u32,
    /// Bytes into a vertex in local memory, or dwords into a patch.
    pub offset: u32,
}

/// The offsets that a producer publishes, and its consumer reads from the constant file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PrimitiveMap {
    /// The slots that are written, in order.
    pub entries: Vec<MapEntry>,
}

impl PrimitiveMap {
    /// Lays out the slots that each vertex of `shader` has, `slot_size` apart from `start` on.
    pub(super) fn of(shader: &Shader, start: u32, slot_size: u32) -> Result<Self, PassError> {
        let is_control = shader.stage() == Some(Stage::TessControl);
        let mut slots_by_index = BTreeMap::new();
        for (_, access) in shader.io_accesses() {
            let needs_room = match access.kind {
                // In a control shader, an output with no vertex index belongs to the patch.
                IoKind::Output => !is_control && access.is_store(),
                kind => kind.is_output(),
            };
            if needs_room {
                for slot in access.io.locations() {
                    slots_by_index.insert(map_index(slot)?, slot);
                }
            }
        }
        let mut entries = Vec::with_capacity(slots_by_index.len());
        let mut offset = start;
        for (index, slot) in slots_by_index {
            entries.push(MapEntry {
                slot,
                index,
                offset,
            });
            offset += slot_size;
        }
        Ok(Self { entries })
    }

    /// The offset of a slot that is written.
    pub fn offset(&self, slot: Location) -> Option<u32> {
        let entry = self.entries.iter().find(|entry| entry.slot == slot)?;
        Some(entry.offset)
    }
}

/// What a stage leaves in local memory, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        let map = PrimitiveMap::of(shader, 0, VEC4_BYTES)?;
        let vertex_stride = VEC4_BYTES * map.entries.len() as u32;
        Ok(Self {
            map,
            vertex_stride,
            vertices,
            primitive_stride: vertex_stride * vertices,
        })
    }
}
