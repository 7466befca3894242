//! The two buffers between the control and evaluation shaders, in dwords.

use ir_backend::TessDomain;
use ir_builder::PassError;
use ir_core::{BuiltIn, ExecModeKind, IoKind, Location, Shader};
use serde::{Deserialize, Serialize};

use super::PrimitiveMap;
use crate::hardware::VEC4_DWORDS;

/// Patches start at multiples of 64 bytes. Mesa found that stale data is read otherwise
/// (`ir3_nir_lower_tess.c`).
const PATCH_ALIGN_DWORDS: u32 = 16;

/// What a control shader leaves in the buffer of varyings, in dwords.
///
/// A patch starts with its patch varyings, with location p at 4p. The slots of its vertices follow,
/// each with 4 dwords for every vertex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PatchLayout {
    /// Where each slot of the first vertex is. Each further vertex is 4 dwords on.
    pub map: PrimitiveMap,
    /// The vertices in the patch.
    pub vertices: u32,
    /// The start of room for the four outer and two inner levels, if the shader reads levels back.
    /// Only those that the domain lacks are kept here.
    pub spare_levels: Option<u32>,
    /// From one patch to the next.
    pub stride: u32,
    /// Whether the shader stores the primitive id before the levels.
    pub stores_primitive_id: bool,
}

impl PatchLayout {
    pub(crate) fn of(shader: &Shader, stores_primitive_id: bool) -> Result<Self, PassError> {
        let Some(vertices) = shader.entry_points[0].mode_number(ExecModeKind::OUTPUT_VERTICES)
        else {
            return Err(PassError::unsupported(
                "a control shader without a patch size",
                "declare its output vertices",
            ));
        };
        let mut patch_slots = 0;
        let mut reads_levels = false;
        for (_, access) in shader.io_accesses() {
            if access.kind != IoKind::Output {
                continue;
            }
            // What belongs to the patch is a patch varying or the levels.
            if let Location::Patch(first) = access.io.location {
                patch_slots = patch_slots.max(u32::from(first) + u32::from(access.io.slots));
            } else if !access.is_store() {
                reads_levels = true;
            }
        }

        let vertices_start = VEC4_DWORDS * patch_slots;
        let slot_dwords = VEC4_DWORDS * vertices;
        let map = PrimitiveMap::of(shader, vertices_start, slot_dwords)?;
        let vertices_end = vertices_start + slot_dwords * map.entries.len() as u32;
        let spare_dwords = if reads_levels {
            TessFactors::ALL.levels()
        } else {
            0
        };
        Ok(Self {
            map,
            vertices,
            spare_levels: reads_levels.then_some(vertices_end),
            stride: (vertices_end + spare_dwords).next_multiple_of(PATCH_ALIGN_DWORDS),
            stores_primitive_id,
        })
    }

    /// The dword of the patch for a level that the domain lacks, if there is room for those.
    pub(crate) fn spare_level(&self, which: BuiltIn, level: u32) -> Option<u32> {
        Some(self.spare_levels? + TessFactors::ALL.position(which, level)?)
    }
}

/// A patch's record in the buffer of levels: the primitive id, the outer levels, the inner levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TessFactors {
    outer: u32,
    inner: u32,
}

impl TessFactors {
    /// The dword of the primitive id.
    pub(crate) const PRIMITIVE_ID: u32 = 0;
    const FIRST_LEVEL: u32 = 1;
    /// Every level that the API has.
    const ALL: Self = Self { outer: 4, inner: 2 };

    /// The record for a domain.
    pub fn of(domain: TessDomain) -> Self {
        match domain {
            TessDomain::Isolines => Self { outer: 2, inner: 0 },
            TessDomain::Triangles => Self { outer: 3, inner: 1 },
            TessDomain::Quads => Self::ALL,
        }
    }

    fn levels(self) -> u32 {
        self.outer + self.inner
    }

    /// The dwords in a record.
    pub fn stride(self) -> u32 {
        Self::FIRST_LEVEL + self.levels()
    }

    /// The dword of one level, if the domain has it.
    pub fn offset(self, which: BuiltIn, level: u32) -> Option<u32> {
        Some(Self::FIRST_LEVEL + self.position(which, level)?)
    }

    /// How many of the record's levels come before this one.
    fn position(self, which: BuiltIn, level: u32) -> Option<u32> {
        match which {
            BuiltIn::TESS_LEVEL_OUTER if level < self.outer => Some(level),
            BuiltIn::TESS_LEVEL_INNER if level < self.inner => Some(self.outer + level),
            _ => None,
        }
    }
}
