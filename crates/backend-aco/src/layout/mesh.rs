//! The LDS of a mesh shader's workgroup, and its part of the scratch ring.

use ir_backend::lowering::output_corners;
use ir_builder::PassError;
use ir_core::{ExecModeKind, IoFlags, Shader};
use serde::{Deserialize, Serialize};

use super::slots::{SlotMap, Usage};
use crate::hardware::{DWORD_BYTES, limits};

/// The dwords through which the waves of a workgroup tell each other something.
#[derive(Clone, Copy)]
pub(crate) enum MeshWord {
    Vertices,
    Primitives,
    WorkgroupIndex,
    /// How many barriers the API's invocations pass in all. It is 0 until they are at the last.
    Barriers,
}

const WORDS_BYTES: u32 = 4 * DWORD_BYTES;

/// Where a mesh waits in LDS until it is exported. The shader's own shared memory comes first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshLayout {
    /// The threads to launch: one for each invocation, vertex and primitive.
    pub threads: u32,
    /// The vertices of a primitive.
    pub corners: u32,
    /// Where the numbers of vertices and of primitives are.
    pub counts_offset: u32,
    /// The vertices.
    pub vertices: MeshArray,
    /// The primitives.
    pub primitives: MeshArray,
    /// The LDS of a workgroup.
    pub lds_bytes: u32,
}

/// The vertices or the primitives of a mesh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshArray {
    /// Whether they are in the mesh scratch ring, for lack of LDS.
    pub is_in_ring: bool,
    /// Where the first is.
    pub offset: u32,
    /// The most that there can be.
    pub length: u32,
    /// The slots of each.
    pub slots: SlotMap,
}

impl MeshArray {
    fn bytes(&self) -> u32 {
        self.length * self.slots.stride()
    }
}

impl MeshLayout {
    pub(super) fn new(shader: &Shader, outputs: &Usage) -> Result<Self, PassError> {
        let entry = &shader.entry_points[0];
        let array = |length_mode, per_primitive| {
            let slots = outputs
                .iter()
                .filter(|(_, used)| used.flags.contains(IoFlags::PER_PRIMITIVE) == per_primitive)
                .map(|(&slot, _)| slot);
            MeshArray {
                is_in_ring: false,
                offset: 0,
                length: entry.mode_number(length_mode).unwrap_or(0),
                slots: SlotMap::dense(slots),
            }
        };
        let counts_offset = shader.storage.shared_bytes.next_multiple_of(WORDS_BYTES);
        let mut vertices = array(ExecModeKind::OUTPUT_VERTICES, false);
        let mut primitives = array(ExecModeKind::OUTPUT_PRIMITIVES, true);

        let mut lds_end = counts_offset + WORDS_BYTES;
        let mut ring_end = 0;
        PassError::check_limit(
            "bytes of LDS in a mesh shader",
            lds_end,
            limits::MESH_LDS_BYTES,
        )?;
        // An array moves whole, so that a dynamic index of its slots stays within one memory.
        for array in [&mut vertices, &mut primitives] {
            array.is_in_ring = lds_end + array.bytes() > limits::MESH_LDS_BYTES;
            let end = if array.is_in_ring {
                &mut ring_end
            } else {
                &mut lds_end
            };
            array.offset = *end;
            *end += array.bytes();
        }
        PassError::check_limit(
            "bytes of mesh outputs",
            ring_end,
            limits::MESH_SCRATCH_BYTES,
        )?;
        let lds_bytes = limits::allocate_lds(lds_end)?;
        let invocations: u32 = shader.workgroup_size(entry).into_iter().flatten().product();
        Ok(Self {
            threads: invocations.max(vertices.length).max(primitives.length),
            corners: output_corners(entry),
            counts_offset,
            vertices,
            primitives,
            lds_bytes,
        })
    }

    /// Where `word` is in LDS.
    pub(crate) fn offset_of(&self, word: MeshWord) -> u32 {
        self.counts_offset + DWORD_BYTES * word as u32
    }
}
