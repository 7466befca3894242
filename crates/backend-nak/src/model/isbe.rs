//! The buffer between stages: the handles of input vertices, and what task and mesh shaders write.

use ir_core::{BuiltIn, Stage, Type};
use ir_exec::{Invocation, Memory, Stop, Word};

use super::{NakModel, Space};
use crate::hardware::limits::LIMITS;
use crate::hardware::{DWORD_BYTES, isbe};
use crate::intrinsics::{IsbeArea, IsbeFlags, IsberdNv, IsbewrNv};

/// The model's own choice: a handle differs from its offset in the map area by this bit, so that
/// code which mistakes the one for the other goes wrong.
const HANDLE_TAG: u32 = 0x80;
/// The handles that each primitive has in the map area.
pub(super) const MAP_STRIDE: u32 = LIMITS.patch_vertices;
/// How many primitives have handles below [`HANDLE_TAG`].
const MAP_PRIMITIVES: u32 = HANDLE_TAG / MAP_STRIDE;

const LAUNCH_X: u32 = isbe::LAUNCH_SIZE;
const LAUNCH_Y: u32 = LAUNCH_X + DWORD_BYTES;
const LAUNCH_Z: u32 = LAUNCH_Y + DWORD_BYTES;

/// The running primitive's position in the map area. It is never 0, so that code which forgets it
/// goes wrong.
pub(super) fn map_index(run: &dyn Invocation) -> u32 {
    1 + run.primitive() % (MAP_PRIMITIVES - 1)
}

/// Which vertex of the running primitive `handle` stands for. It may be out of range.
pub(super) fn vertex_of_handle(run: &dyn Invocation, handle: u32) -> u32 {
    (handle ^ HANDLE_TAG).wrapping_sub(map_index(run) * MAP_STRIDE)
}

/// The workgroup's number in its grid, with x counting fastest.
fn workgroup_index(run: &mut dyn Invocation) -> Option<u32> {
    let mut index = 0u32;
    for axis in [2, 1, 0] {
        let size = run.system_value(BuiltIn::NUM_WORKGROUPS, axis).u32()?;
        let id = run.system_value(BuiltIn::WORKGROUP_ID, axis).u32()?;
        index = index.wrapping_mul(size).wrapping_add(id);
    }
    Some(index)
}

fn defined_count(word: Word) -> Result<u32, Stop> {
    word.u32()
        .ok_or_else(|| Stop::undefined("a count is undefined"))
}

/// The attribute area moves whole dwords.
fn check_size(area: IsbeArea, ty: Type, offset: u32) -> Result<(), Stop> {
    if area == IsbeArea::Attribute
        && (ty.bits() != u32::BITS || !offset.is_multiple_of(DWORD_BYTES))
    {
        return Err(Stop::fault(format!(
            "the attribute area has no access of {} bits at {offset:#x}",
            ty.bits()
        )));
    }
    Ok(())
}

impl NakModel {
    /// How far into the payload an access is, if it reaches that: among a task shader's outputs, or a
    /// mesh shader's inputs.
    fn in_payload(
        &self,
        stage: Stage,
        area: IsbeArea,
        flags: IsbeFlags,
        offset: u32,
    ) -> Option<u64> {
        let own = self.layout.stage(stage)?;
        let start = match (own.task, &own.mesh) {
            (Some(task), _) if flags.contains(IsbeFlags::OUTPUT) => task.payload_offset,
            (_, Some(mesh)) if !flags.contains(IsbeFlags::OUTPUT) => mesh.payload_offset,
            _ => return None,
        };
        let inside = offset.checked_sub(start)?;
        (area == IsbeArea::Attribute && inside < own.resources.payload_bytes)
            .then_some(inside.into())
    }

    pub(super) fn read_isbe(&self, run: &mut dyn Invocation, read: IsberdNv) -> Result<(), Stop> {
        let offset = run.u32(read.offset)?;
        check_size(read.area, run.result_type(), offset)?;
        let word = if let Some(inside) = self.in_payload(run.stage(), read.area, read.flags, offset)
        {
            let scalar = run.result_type().scalar().expect("it is a dword");
            run.read(Memory::TaskPayload, inside, scalar)
        } else if read.flags.contains(IsbeFlags::OUTPUT) {
            match read.area {
                IsbeArea::Map => {
                    let bits = run.result_type().bits();
                    self.ram.read(Space::MapArea, offset.into(), bits)
                }
                IsbeArea::Attribute => self.read_dword(Space::AttributeArea(run.stage()), offset),
            }
        } else {
            match (read.area, offset) {
                (IsbeArea::Map, _) => (offset ^ HANDLE_TAG).into(),
                (IsbeArea::Attribute, isbe::WORKGROUP_INDEX) => {
                    workgroup_index(run).map_or(Word::UNDEFINED, Word::from)
                }
                (IsbeArea::Attribute, LAUNCH_X | LAUNCH_Y | LAUNCH_Z) => {
                    run.system_value(BuiltIn::NUM_WORKGROUPS, (offset - LAUNCH_X) / DWORD_BYTES)
                }
                (IsbeArea::Attribute, _) => Word::UNDEFINED,
            }
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn write_isbe(
        &mut self,
        run: &mut dyn Invocation,
        write: IsbewrNv,
    ) -> Result<(), Stop> {
        let offset = run.u32(write.offset)?;
        let data = run.src(write.data)[0];
        let ty = run.shader().ty(write.data);
        check_size(write.area, ty, offset)?;
        if let Some(inside) = self.in_payload(run.stage(), write.area, write.flags, offset) {
            return run.write(
                Memory::TaskPayload,
                inside,
                ty.scalar().expect("it is a dword"),
                data,
            );
        }
        let space = match write.area {
            IsbeArea::Map => Space::MapArea,
            IsbeArea::Attribute => Space::AttributeArea(run.stage()),
        };
        if space == Space::MapArea && offset == isbe::PRIMITIVE_COUNT {
            self.has_primitive_count = true;
            run.set_mesh_primitives(defined_count(data)?);
            return Ok(());
        }
        self.ram.write(space, offset.into(), ty.bits(), data);

        // The lowering writes z last, so the grid's size is complete.
        if run.stage() == Stage::Task && offset == LAUNCH_Z {
            let size = |offset| defined_count(self.read_dword(space, offset));
            let grid = [size(LAUNCH_X)?, size(LAUNCH_Y)?, size(LAUNCH_Z)?];
            if size(isbe::LAUNCH_TOTAL)? != grid.into_iter().fold(1, u32::wrapping_mul) {
                return Err(Stop::fault(
                    "the number of mesh workgroups is not their grid's",
                ));
            }
            run.launch_meshes(grid);
        }
        Ok(())
    }
}
