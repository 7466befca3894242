//! The LDS of a mesh shader's workgroup.

use ir_backend::lowering::output_corners;
use ir_builder::PassError;
use ir_core::{ExecModeKind as Kind, IoFlags, Shader};
use serde::Serialize;

use super::slots::{SlotMap, Usage};
use crate::hardware::limits;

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
    /// One of them.
    pub slots: SlotMap,
}

impl MeshLayout {
    pub(super) fn new(shader: &Shader, outputs: &Usage) -> Result<Self, PassError> {
        let entry = &shader.entry_points[0];
        let counts_offset = shader.storage.shared_bytes.next_multiple_of(8);
        let mut end = counts_offset + 8;
        let [vertices, primitives] = [Kind::OUTPUT_VERTICES, Kind::OUTPUT_PRIMITIVES].map(|kind| {
            let belongs = |flags: IoFlags| {
                flags.contains(IoFlags::PER_PRIMITIVE) == (kind == Kind::OUTPUT_PRIMITIVES)
            };
            let slots = outputs
                .iter()
                .filter(|it| belongs(it.1.flags))
                .map(|it| *it.0);
            let length = entry.mode_number(kind).unwrap_or(0);
            let array = MeshArray {
                offset: end,
                length,
                slots: SlotMap::dense(slots),
            };
            end += length * array.slots.stride();
            array
        });
        let invocations: u32 = shader.workgroup_size(entry).into_iter().flatten().product();
        Ok(Self {
            threads: invocations.max(vertices.length).max(primitives.length),
            corners: output_corners(entry),
            counts_offset,
            vertices,
            primitives,
            lds_bytes: limits::allocate_lds(end)?,
        })
    }
}
