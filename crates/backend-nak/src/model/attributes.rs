//! Attribute loads and stores, and the buffer between stages.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location, Stage, Value};
use ir_exec::{Invocation, Stop, Word};
use ir_passes::io::Direction;

use super::{NakModel, Space};
use crate::hardware::{address, isbe};
use crate::intrinsics::*;
use crate::layout::StageLayout;

/// Handles and physical addresses differ from plain numbers by these bits, so that code which
/// mistakes the one for the other goes wrong.
pub(super) const PHYSICAL: u32 = 0x8000;
const HANDLE: u32 = 0x80;
/// The entries that each primitive has in the map of vertices.
pub(super) const MAP_STRIDE: u32 = 32;

/// The primitive's place in the map of vertices.
pub(super) fn map_place(run: &dyn Invocation) -> u32 {
    1 + run.primitive() % 3
}

fn effective(
    run: &dyn Invocation,
    base: u32,
    offset: Value,
    flags: AttributeFlags,
) -> Result<u32, Stop> {
    let physical = if flags.contains(AttributeFlags::PHYS) {
        PHYSICAL
    } else {
        0
    };
    Ok((run.u32(offset)? ^ physical).wrapping_add(base))
}

fn check_alignment(address: u32, dwords: u32) -> Result<(), Stop> {
    match address.is_multiple_of(4 * dwords.next_power_of_two()) {
        true => Ok(()),
        false => Err(Stop::fault(format!(
            "{dwords} dwords at {address:#05x} are not aligned"
        ))),
    }
}

impl NakModel {
    pub(super) fn handle(&self, handle: u32) -> u32 {
        if handle == 0 {
            self.first_handle
        } else {
            handle
        }
    }

    /// One dword that the stage `of` left for its vertex `number`.
    pub(super) fn vertex_dword(&self, of: &StageLayout, number: u32, address: u32) -> Word {
        let place = match (&of.mesh, of.stage) {
            _ if !of.header.uses(Direction::Output, address) => None,
            (Some(mesh), _) => mesh
                .vertices
                .offset_of(number, address)
                .map(|at| (Space::Isbe(of.stage), at)),
            (_, Stage::Geometry) => self
                .emitted
                .get(number as usize)
                .map(|it| (Space::Vertex(of.stage, it.0), address)),
            _ => Some((Space::Vertex(of.stage, number), address)),
        };
        place.map_or(Word::UNDEFINED, |(space, address)| {
            self.dword(space, address)
        })
    }

    /// One dword that a mesh shader left for its primitive `number`, if primitives have it.
    pub(super) fn primitive_dword(&self, number: u32, address: u32) -> Option<Word> {
        let mesh = self.stage(Stage::Mesh).ok()?.mesh.as_ref()?;
        Some(self.dword(
            Space::Isbe(Stage::Mesh),
            mesh.primitives.offset_of(number, address)?,
        ))
    }

    pub(super) fn patch_dword(&self, patch: u32, address: u32) -> Word {
        let dwords = self
            .stage(Stage::TessControl)
            .ok()
            .and_then(|it| it.patch_dwords);
        let exists = dwords.is_some_and(|dwords| address / 4 < dwords);
        if exists {
            self.dword(Space::Patch(patch), address)
        } else {
            Word::UNDEFINED
        }
    }

    pub(super) fn load(&self, run: &mut dyn Invocation, it: AldNv) -> Result<(), Stop> {
        let (first, count) = (
            effective(run, it.base, it.offset, it.flags)?,
            run.result_type().components(),
        );
        check_alignment(first, count)?;
        let (vertex, own) = (run.u32(it.vertex)?, self.stage(run.stage())?);
        for component in 0..count {
            let address = first.wrapping_add(4 * component);
            let word = if it.flags.contains(AttributeFlags::PATCH) {
                self.patch_dword(run.primitive(), address)
            } else if it.flags.contains(AttributeFlags::OUTPUT) {
                self.output(run, own, vertex, address)
            } else if own.header.uses(Direction::Input, address) {
                self.input(run, vertex, address)
            } else {
                Word::UNDEFINED
            };
            run.set_result(component, word);
        }
        Ok(())
    }

    fn output(&self, run: &mut dyn Invocation, own: &StageLayout, lane: u32, address: u32) -> Word {
        let vertex = lane.wrapping_sub(run.lane()).wrapping_add(run.index());
        match (own.stage, address.wrapping_sub(address::TESS_COORD)) {
            (Stage::TessEval, bytes @ (0 | 4)) if lane == run.lane() => {
                run.system_value(BuiltIn::TESS_COORD, bytes / 4)
            }
            (Stage::TessControl, _) if vertex < MAP_STRIDE => {
                self.vertex_dword(own, run.primitive() * MAP_STRIDE + vertex, address)
            }
            _ => Word::UNDEFINED,
        }
    }

    fn input(&self, run: &mut dyn Invocation, handle: u32, address: u32) -> Word {
        let stage = run.stage();
        match (stage, address) {
            (Stage::Vertex, address::VERTEX_ID) => run.system_value(BuiltIn::VERTEX_INDEX, 0),
            (Stage::Vertex, address::INSTANCE_ID) => {
                let both = [BuiltIn::INSTANCE_INDEX, BuiltIn::BASE_INSTANCE];
                let [index, base] = both.map(|which| run.system_value(which, 0).u32());
                index
                    .zip(base)
                    .map_or(Word::UNDEFINED, |it| it.0.wrapping_sub(it.1).into())
            }
            (Stage::Vertex, address::GENERIC..address::GENERIC_END) => {
                let (slot, component) = ((address - address::GENERIC) / 16, address / 4 % 4);
                let fetched = run.attribute(slot, component);
                widened(
                    &self.layout.io,
                    Location::Attribute(slot as u16),
                    component,
                    fetched,
                )
            }
            (_, address::PRIMITIVE_ID) => run.system_value(BuiltIn::PRIMITIVE_ID, 0),
            _ => {
                let vertex = (handle ^ HANDLE).wrapping_sub(map_place(run) * MAP_STRIDE);
                let number = match stage {
                    Stage::TessEval => {
                        (vertex < MAP_STRIDE).then(|| run.primitive() * MAP_STRIDE + vertex)
                    }
                    _ => run.input_vertices().get(vertex as usize).copied(),
                };
                let source = self.layout.producer(stage).zip(number);
                source.map_or(Word::UNDEFINED, |(of, number)| {
                    self.vertex_dword(of, number, address)
                })
            }
        }
    }

    pub(super) fn store(&mut self, run: &mut dyn Invocation, it: AstNv) -> Result<(), Stop> {
        let (first, data) = (
            effective(run, it.base, it.offset, it.flags)?,
            run.src(it.data),
        );
        check_alignment(first, data.len() as u32)?;
        let (stage, vertex) = (run.stage(), run.u32(it.vertex)?);
        let space = match stage {
            _ if it.flags.contains(AttributeFlags::PATCH) => Space::Patch(run.primitive()),
            Stage::TessControl => {
                Space::Vertex(stage, run.primitive() * MAP_STRIDE + vertex % MAP_STRIDE)
            }
            Stage::Geometry => Space::Vertex(stage, self.handle(vertex)),
            _ => Space::Vertex(stage, run.index()),
        };
        for (address, &word) in (u64::from(first)..).step_by(4).zip(data) {
            self.ram.write(space, address, 32, word);
        }
        Ok(())
    }

    pub(super) fn read_isbe(&self, run: &mut dyn Invocation, it: IsberdNv) -> Result<(), Stop> {
        let (offset, stage) = (run.u32(it.offset)?, run.stage());
        let word = match (it.area, it.flags.contains(IsbeFlags::OUTPUT)) {
            (IsbeArea::Map, false) => (offset ^ HANDLE).into(),
            (IsbeArea::Map, true) => {
                self.ram
                    .read(Space::Indices, offset.into(), run.result_type().bits())
            }
            (IsbeArea::Attribute, true) => self.dword(Space::Isbe(stage), offset),
            (IsbeArea::Attribute, false) if offset == isbe::WORKGROUP_INDEX => {
                let mut along = |which, axis| run.system_value(which, axis).u32();
                let index = (0..3).rev().try_fold(0u32, |index, axis| {
                    let before = index.wrapping_mul(along(BuiltIn::NUM_WORKGROUPS, axis)?);
                    Some(before.wrapping_add(along(BuiltIn::WORKGROUP_ID, axis)?))
                });
                index.map_or(Word::UNDEFINED, Word::from)
            }
            (IsbeArea::Attribute, false) => match offset.wrapping_sub(isbe::LAUNCH_SIZE) {
                bytes @ (0 | 4 | 8) => run.system_value(BuiltIn::NUM_WORKGROUPS, bytes / 4),
                _ => Word::UNDEFINED,
            },
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn write_isbe(
        &mut self,
        run: &mut dyn Invocation,
        it: IsbewrNv,
    ) -> Result<(), Stop> {
        let (offset, stage, data) = (run.u32(it.offset)?, run.stage(), run.src(it.data)[0]);
        let space = if it.area == IsbeArea::Map {
            Space::Indices
        } else {
            Space::Isbe(stage)
        };
        let known = |word: Word| {
            word.u32()
                .ok_or_else(|| Stop::undefined("a count is undefined"))
        };
        if (space, offset) == (Space::Indices, isbe::PRIMITIVE_COUNT) {
            run.set_mesh_primitives(known(data)?);
            return Ok(());
        }
        self.ram
            .write(space, offset.into(), run.shader().ty(it.data).bits(), data);
        if (stage, offset) == (Stage::Task, isbe::LAUNCH_SIZE + 8) {
            let [x, y, z] = [0, 4, 8].map(|at| known(self.dword(space, isbe::LAUNCH_SIZE + at)));
            run.launch_meshes([x?, y?, z?]);
        }
        Ok(())
    }
}
