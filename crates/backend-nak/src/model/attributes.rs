//! Attribute loads and stores.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location, Stage, Value};
use ir_exec::{Invocation, Stop, Word};
use ir_passes::io::Direction;

use super::isbe::vertex_of_handle;
use super::{NakModel, Space};
use crate::hardware::limits::LIMITS;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, address};
use crate::intrinsics::{Al2pNv, AldNv, AstNv, AttributeFlags};
use crate::layout::StageLayout;

/// The model's own choice: a physical address differs from a plain one by this bit, so that code
/// which mistakes the one for the other goes wrong.
const PHYSICAL_TAG: u32 = 0x8000;

pub(super) fn to_physical(run: &mut dyn Invocation, convert: Al2pNv) -> Result<(), Stop> {
    let address = run.u32(convert.offset)?.wrapping_add(convert.base);
    run.set_result(0, (address ^ PHYSICAL_TAG).into());
    Ok(())
}

/// The address that an access of `dwords` starts at, which must be aligned for that many.
fn first_address(
    run: &dyn Invocation,
    base: u32,
    offset: Value,
    flags: AttributeFlags,
    dwords: u32,
) -> Result<u32, Stop> {
    let mut offset = run.u32(offset)?;
    if flags.contains(AttributeFlags::PHYS) {
        offset ^= PHYSICAL_TAG;
    }
    let address = offset.wrapping_add(base);
    if !address.is_multiple_of(DWORD_BYTES * dwords.next_power_of_two()) {
        return Err(Stop::fault(format!(
            "{dwords} dwords at {address:#05x} are not aligned"
        )));
    }
    Ok(address)
}

/// The model's number for one output vertex of the running patch, if a patch can have that vertex.
fn patch_vertex(run: &dyn Invocation, vertex: u32) -> Option<u32> {
    (vertex < LIMITS.patch_vertices).then(|| run.primitive() * LIMITS.patch_vertices + vertex)
}

impl NakModel {
    /// One dword that `producer` left for its vertex `number`.
    pub(super) fn vertex_dword(&self, producer: &StageLayout, number: u32, address: u32) -> Word {
        if !producer.header.uses(Direction::Output, address) {
            return Word::UNDEFINED;
        }
        let stage = producer.stage;
        let word = if let Some(mesh) = &producer.mesh {
            let offset = mesh.vertices.offset_of(number, address);
            offset.map(|offset| self.read_dword(Space::AttributeArea(stage), offset))
        } else if stage == Stage::Geometry {
            let vertex = self.emitted.get(number as usize);
            vertex.map(|vertex| self.read_dword(Space::Vertex(stage, vertex.handle), address))
        } else {
            Some(self.read_dword(Space::Vertex(stage, number), address))
        };
        word.unwrap_or(Word::UNDEFINED)
    }

    /// One dword that a mesh shader left for its primitive `number`, if primitives have it.
    pub(super) fn primitive_dword(&self, number: u32, address: u32) -> Option<Word> {
        let mesh = self.layout.stage(Stage::Mesh)?.mesh.as_ref()?;
        let offset = mesh.primitives.offset_of(number, address)?;
        Some(self.read_dword(Space::AttributeArea(Stage::Mesh), offset))
    }

    /// One dword of a patch's own space, which is as large as the control shader's layout says.
    pub(super) fn patch_dword(&self, patch: u32, address: u32) -> Word {
        let control = self.layout.stage(Stage::TessControl);
        match control.and_then(|control| control.patch_dwords) {
            Some(dwords) if address / DWORD_BYTES < dwords => {
                self.read_dword(Space::Patch(patch), address)
            }
            _ => Word::UNDEFINED,
        }
    }

    pub(super) fn load_attributes(
        &self,
        run: &mut dyn Invocation,
        load: AldNv,
    ) -> Result<(), Stop> {
        let count = run.result_type().components();
        let first = first_address(run, load.base, load.offset, load.flags, count)?;
        let vertex = run.u32(load.vertex)?;
        let own = self.stage(run.stage())?;
        for component in 0..count {
            let address = first.wrapping_add(DWORD_BYTES * component);
            let word = if load.flags.contains(AttributeFlags::PATCH) {
                Some(self.patch_dword(run.primitive(), address))
            } else if load.flags.contains(AttributeFlags::OUTPUT) {
                self.output_of_lane(run, own, vertex, address)
            } else if own.header.uses(Direction::Input, address) {
                self.input(run, vertex, address)
            } else {
                None
            };
            run.set_result(component, word.unwrap_or(Word::UNDEFINED));
        }
        Ok(())
    }

    fn output_of_lane(
        &self,
        run: &mut dyn Invocation,
        own: &StageLayout,
        lane: u32,
        address: u32,
    ) -> Option<Word> {
        match own.stage {
            Stage::TessEval if lane == run.lane() => {
                let axis = address.checked_sub(address::TESS_COORD)? / DWORD_BYTES;
                (axis < 2).then(|| run.system_value(BuiltIn::TESS_COORD, axis))
            }
            Stage::TessControl => {
                let first_lane = run.lane().wrapping_sub(run.index());
                let number = patch_vertex(run, lane.wrapping_sub(first_lane))?;
                Some(self.vertex_dword(own, number, address))
            }
            _ => None,
        }
    }

    fn input(&self, run: &mut dyn Invocation, handle: u32, address: u32) -> Option<Word> {
        let stage = run.stage();
        Some(match (stage, address) {
            (Stage::Vertex, address::VERTEX_ID) => run.system_value(BuiltIn::VERTEX_INDEX, 0),
            // The hardware counts instances from 0.
            (Stage::Vertex, address::INSTANCE_ID) => {
                let index = run.system_value(BuiltIn::INSTANCE_INDEX, 0).u32()?;
                let base = run.system_value(BuiltIn::BASE_INSTANCE, 0).u32()?;
                index.wrapping_sub(base).into()
            }
            (Stage::Vertex, address::GENERIC..address::GENERIC_END) => {
                let location = (address - address::GENERIC) / SLOT_BYTES;
                let component = address % SLOT_BYTES / DWORD_BYTES;
                let fetched = run.attribute(location, component);
                let slot = Location::Attribute(location as u16);
                widened(&self.layout.io, slot, component, fetched)
            }
            (_, address::PRIMITIVE_ID) => run.system_value(BuiltIn::PRIMITIVE_ID, 0),
            _ => {
                let vertex = vertex_of_handle(run, handle);
                let number = match stage {
                    Stage::TessEval => patch_vertex(run, vertex)?,
                    _ => *run.input_vertices().get(vertex as usize)?,
                };
                self.vertex_dword(self.layout.producer(stage)?, number, address)
            }
        })
    }

    pub(super) fn store_attributes(
        &mut self,
        run: &mut dyn Invocation,
        store: AstNv,
    ) -> Result<(), Stop> {
        let data = run.src(store.data);
        let first = first_address(
            run,
            store.base,
            store.offset,
            store.flags,
            data.len() as u32,
        )?;
        let vertex = run.u32(store.vertex)?;
        let stage = run.stage();
        let space = if store.flags.contains(AttributeFlags::PATCH) {
            Space::Patch(run.primitive())
        } else {
            let number = match stage {
                Stage::TessControl => patch_vertex(run, vertex % LIMITS.patch_vertices)
                    .expect("the remainder is within the limit"),
                Stage::Geometry => self.resolve_handle(vertex),
                _ => run.index(),
            };
            Space::Vertex(stage, number)
        };
        // An aligned access does not cross the end of the address space.
        for (component, &word) in (0..).zip(data) {
            self.write_dword(space, first + DWORD_BYTES * component, word);
        }
        Ok(())
    }
}
