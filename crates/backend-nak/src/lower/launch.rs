//! How a task shader launches mesh workgroups, and how those learn which they are.
//!
//! The hardware launches a row of workgroups, not a grid. A task shader writes the length of the row
//! to the [buffer between stages](isbe), and after it the grid's size, from which each mesh
//! workgroup works out its id. Only the first invocation writes them, since only its operands count.
//!
//! ```text
//! emit_mesh_tasks 2, 3, 1    =>    isbewr_nv 6, 4
//!                                  isbewr_nv 2, 8
//!                                  isbewr_nv 3, 12
//!                                  isbewr_nv 1, 16
//! ```

use ir_backend::lowering::lower_launches;
use ir_builder::Builder;
use ir_core::{Shader, Stage, Type, Value};

use super::{Context, workgroup};
use crate::hardware::{DWORD_BYTES, address, isbe};
use crate::intrinsics::{IsbeArea, IsbeFlags, IsberdNv, IsbewrNv};
use crate::layout::TaskLayout;

pub(super) fn lower_task(shader: &mut Shader) -> TaskLayout {
    lower_launches(shader, |b, [x, y, z]| {
        workgroup::in_first_invocation(b, |b| {
            let per_layer = b.imul(x, y);
            let total = b.imul(per_layer, z);
            write_count(b, IsbeArea::Attribute, isbe::LAUNCH_TOTAL, total);
            for (axis, size) in (0..).zip([x, y, z]) {
                write_count(b, IsbeArea::Attribute, grid_size_offset(axis), size);
            }
        });
    });
    let payload_end = isbe::PAYLOAD + shader.storage.payload_bytes;
    let shared_offset = payload_end.next_multiple_of(isbe::LINE_BYTES);
    workgroup::memory::lower(shader, Stage::Task, shared_offset);
    TaskLayout {
        payload_offset: isbe::PAYLOAD,
        shared_offset,
    }
}

fn grid_size_offset(axis: u32) -> u32 {
    isbe::LAUNCH_SIZE + DWORD_BYTES * axis
}

/// Writes a dword that is no attribute, so that its range is empty and sets no bit of the header.
pub(super) fn write_count(b: &mut Builder<'_>, area: IsbeArea, byte: u32, data: Value) {
    let offset = b.imm_u32(byte);
    b.effect(IsbewrNv {
        data,
        offset,
        range_base: 0,
        range: 0,
        area,
        flags: IsbeFlags::OUTPUT,
    });
}

/// In a mesh shader, the size along one axis of the grid that the task shader launched.
pub(super) fn grid_size(b: &mut Builder<'_>, axis: u32) -> Value {
    let read = IsberdNv {
        offset: b.imm_u32(grid_size_offset(axis)),
        range_base: 0,
        range: 0,
        area: IsbeArea::Attribute,
        flags: IsbeFlags::NONE,
    };
    b.emit(Type::U32, read)
}

/// The workgroup's number in its row. The header counts it as the vertex id, and the pipeline's
/// first stage finds it in skewed form (`nak_nir_lower_mesh_intrinsics.c`).
pub(super) fn workgroup_index(b: &mut Builder<'_>, context: &Context<'_>) -> Value {
    let is_first_stage = context.stage() == Stage::Task || !context.has_task;
    let read = IsberdNv {
        offset: b.imm_u32(isbe::WORKGROUP_INDEX),
        range_base: address::VERTEX_ID,
        range: DWORD_BYTES,
        area: IsbeArea::Attribute,
        flags: IsbeFlags::SKEW.when(is_first_stage),
    };
    b.emit(Type::U32, read)
}
