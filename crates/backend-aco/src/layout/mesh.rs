//! The LDS of a mesh shader's workgroup.

use ir_backend::lowering::output_corners;
use ir_builder::PassError;
use ir_core::{ExecModeKind, IoFlags, Shader};
use serde::Serialize;

use super::slots::{SlotMap, Usage};
use crate::hardware::{DWORD_BYTES, limits};

/// The numbers of vertices and of primitives, which are stored together.
const COUNTS_BYTES: u32 = 2 * DWORD_BYTES;

/// Where a mesh waits in LDS until it is exported. The shader's own shared memory comes first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MeshArray {
    /// Where the first is.
    pub offset: u32,
    /// The most that there can be.
    pub length: u32,
    /// The slots of each.
    pub slots: SlotMap,
}

impl MeshArray {
    /// The byte after the last.
    fn end(&self) -> u32 {
        self.offset + self.length * self.slots.stride()
    }
}

impl MeshLayout {
    pub(super) fn new(shader: &Shader, outputs: &Usage) -> Result<Self, PassError> {
        let entry = &shader.entry_points[0];
        let array = |offset, length_mode, per_primitive| {
            let slots = outputs
                .iter()
                .filter(|(_, used)| used.flags.contains(IoFlags::PER_PRIMITIVE) == per_primitive)
                .map(|(&slot, _)| slot);
            MeshArray {
                offset,
                length: entry.mode_number(length_mode).unwrap_or(0),
                slots: SlotMap::dense(slots),
            }
        };
        let counts_offset = shader.storage.shared_bytes.next_multiple_of(COUNTS_BYTES);
        let vertices = array(
            counts_offset + COUNTS_BYTES,
            ExecModeKind::OUTPUT_VERTICES,
            false,
        );
        let primitives = array(vertices.end(), ExecModeKind::OUTPUT_PRIMITIVES, true);
        let lds_bytes = limits::allocate_lds(primitives.end())?;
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
}
