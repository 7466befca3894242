//! The rings, and the transform feedback buffers.

use ir_core::intrinsics::{Access, WriteMask};
use ir_core::{Stage, Value};
use ir_exec::{Invocation, Memory, Outputs, Stop};

use super::arguments::workgroup_index;
use super::buffers::{Buffer, Descriptor, read_result, write_value};
use super::{AcoModel, Space, require, rule};
use crate::hardware::descriptor::Ring;
use crate::hardware::{
    DESCRIPTOR_BYTES, DWORD_BYTES, GEOMETRY_RING_LANES, TASK_DRAW_BYTES, limits,
};
use crate::intrinsics::AcoOp;

pub(super) const RINGS: [Ring; 7] = [
    Ring::GeometryRead,
    Ring::GeometryWrite,
    Ring::Factors,
    Ring::Offchip,
    Ring::TaskDraw,
    Ring::TaskPayload,
    Ring::MeshScratch,
];
/// Where each geometry wave's part of the ring starts. Any multiple of a dword would do.
pub(super) const GEOMETRY_RING_OFFSET: u32 = 1 << 12;

/// The sizes of the task rings, as `ac_gpu_info.c` has them for the smaller chips.
const TASK_ENTRIES: u32 = 256;
const PAYLOAD_ENTRY_BYTES: u32 = (16 << 10) + 256;
/// The last entry of a pass, so that the second workgroup starts the next.
pub(super) const FIRST_TASK_POINTER: u32 = 2 * TASK_ENTRIES - 1;
/// Where a draw entry has the byte that says it is ready.
const READY_BYTE: u64 = 12;

/// The operands that all accesses to rings have.
struct RingAccess {
    descriptor: Descriptor,
    index: u32,
    /// The bytes that an interleaved descriptor spreads out.
    offset: u32,
    scalar_offset: u32,
    access: Access,
}

impl RingAccess {
    fn of(run: &dyn Invocation, op: AcoOp) -> Result<Self, Stop> {
        let (descriptor, vector_offset, scalar_offset, index, base, access) = match op {
            AcoOp::LoadBufferAmd(op) => (
                op.descriptor,
                op.vector_offset,
                op.scalar_offset,
                run.u32(op.index)?,
                op.base,
                op.access,
            ),
            AcoOp::StoreBufferAmd(op) => (
                op.descriptor,
                op.vector_offset,
                op.scalar_offset,
                run.u32(op.index)?,
                op.base,
                op.access,
            ),
            AcoOp::LoadRingAmd(op) => (
                op.descriptor,
                op.vector_offset,
                op.scalar_offset,
                0,
                0,
                op.access,
            ),
            _ => unreachable!("other intrinsics are not sent here"),
        };
        run.require_uniform(scalar_offset)?;
        Ok(Self {
            descriptor: Descriptor::of(run, descriptor)?,
            index,
            offset: run.u32(vector_offset)?.wrapping_add(base),
            scalar_offset: run.u32(scalar_offset)?,
            access,
        })
    }

    /// Its byte, through a plain descriptor.
    fn byte(&self) -> u64 {
        let Descriptor { start, stride, .. } = self.descriptor;
        start
            + u64::from(self.scalar_offset)
            + u64::from(self.offset)
            + u64::from(self.index) * u64::from(stride)
    }

    /// Its byte, through a descriptor that gives each lane an element and interleaves their dwords.
    fn interleaved_byte(&self, lane: u32) -> Result<u64, Stop> {
        let Descriptor {
            start,
            stride,
            records,
            ..
        } = self.descriptor;
        rule(
            lane < records && self.offset < stride,
            "it writes past its lane's part of the geometry ring",
        )?;
        let block = lane / GEOMETRY_RING_LANES * stride + self.offset;
        let inside = block * GEOMETRY_RING_LANES + lane % GEOMETRY_RING_LANES * DWORD_BYTES;
        Ok(start + u64::from(self.scalar_offset) + u64::from(inside))
    }
}

impl AcoModel {
    /// The descriptor that lies `offset` bytes into the ring table.
    pub(super) fn ring_descriptor(&self, offset: u32) -> Result<[u32; 4], Stop> {
        let ring = require(
            RINGS
                .into_iter()
                .find(|&ring| DESCRIPTOR_BYTES * ring as u32 == offset),
        )?;
        let records = match ring {
            Ring::TaskDraw => TASK_ENTRIES * TASK_DRAW_BYTES,
            Ring::TaskPayload => TASK_ENTRIES * PAYLOAD_ENTRY_BYTES,
            // The shader fills in the stride and the count.
            Ring::GeometryWrite => 0,
            _ => u32::MAX,
        };
        Ok(Buffer::Ring(ring).descriptor(0, records))
    }

    pub(super) fn access_ring(&mut self, run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
        let access = RingAccess::of(run, op)?;
        let stored = match op {
            AcoOp::StoreBufferAmd(store) => Some((store.value, store.mask)),
            _ => None,
        };
        let mut byte = access.byte();
        let space = match access.descriptor.buffer {
            Buffer::Vertices(position) if stored.is_none() => {
                return self.fetch(
                    run,
                    position,
                    access.index,
                    access.offset.wrapping_add(access.scalar_offset),
                    None,
                );
            }
            Buffer::Feedback(number) => Space::Feedback(number),
            Buffer::Ring(ring) => {
                rule(
                    access.access.contains(Access::COHERENT),
                    "an access to a ring stays in its own compute unit's cache",
                )?;
                match ring {
                    Ring::TaskPayload => return self.access_payload(run, byte, stored),
                    Ring::GeometryWrite => {
                        byte = access.interleaved_byte(self.lane(run)?)?;
                        Space::Ring(Ring::GeometryRead)
                    }
                    _ => Space::Ring(ring),
                }
            }
            _ => return Err(Stop::fault("it takes the application's buffer for a ring")),
        };
        let Some((value, mask)) = stored else {
            self.load_words(run, space, byte);
            return Ok(());
        };
        self.check_ring_store(space, byte)?;
        self.store_words(run, space, byte, value, mask);
        if space == Space::Ring(Ring::TaskDraw) {
            self.watch_draw_ring(run, byte)?;
        }
        Ok(())
    }

    /// Checks that a store is to the workgroup's own part of a ring.
    fn check_ring_store(&self, space: Space, byte: u64) -> Result<(), Stop> {
        let (own_part, part_bytes) = match space {
            Space::Ring(Ring::Offchip | Ring::Factors) => (
                self.work().first_primitive / self.tessellation()?.patches,
                limits::RING_BYTES,
            ),
            Space::Ring(Ring::MeshScratch) => (self.group_number(), limits::MESH_SCRATCH_BYTES),
            Space::Ring(Ring::TaskDraw) => (self.task_pointer % TASK_ENTRIES, TASK_DRAW_BYTES),
            _ => return Ok(()),
        };
        rule(
            byte / u64::from(part_bytes) == u64::from(own_part),
            "it writes another workgroup's part of a ring",
        )
    }

    pub(super) fn load_words(&self, run: &mut dyn Invocation, space: Space, start: u64) {
        let ty = run.result_type();
        for component in 0..ty.components() {
            let byte = start + u64::from(component * ty.bits() / u8::BITS);
            run.set_result(component, self.ram.read(space, byte, ty.bits()));
        }
    }

    pub(super) fn store_words(
        &mut self,
        run: &dyn Invocation,
        space: Space,
        start: u64,
        value: Value,
        mask: WriteMask,
    ) {
        let ty = run.shader().ty(value);
        for component in (0..ty.components()).filter(|&component| mask.contains(component)) {
            let byte = start + u64::from(component * ty.bits() / u8::BITS);
            self.ram
                .write(space, byte, ty.bits(), run.src(value)[component as usize]);
        }
    }

    pub(super) fn begin_task(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        self.task_pointer = FIRST_TASK_POINTER.wrapping_add(workgroup_index(run)?);
        Ok(())
    }

    /// The byte of the executor's payload that a byte of the payload ring is.
    pub(super) fn payload_byte(&self, in_ring: u64) -> Result<u64, Stop> {
        let entry_bytes = u64::from(PAYLOAD_ENTRY_BYTES);
        if in_ring / entry_bytes != u64::from(self.task_pointer % TASK_ENTRIES) {
            return Err(Stop::undefined("it reaches another workgroup's payload"));
        }
        Ok(in_ring % entry_bytes)
    }

    fn access_payload(
        &self,
        run: &mut dyn Invocation,
        in_ring: u64,
        stored: Option<(Value, WriteMask)>,
    ) -> Result<(), Stop> {
        let byte = self.payload_byte(in_ring)?;
        match stored {
            Some((value, _)) => write_value(run, Memory::TaskPayload, byte, value)?,
            None => read_result(run, Memory::TaskPayload, byte),
        }
        Ok(())
    }

    /// The firmware launches an entry's meshes as soon as its ready bit is that of this pass.
    fn watch_draw_ring(&self, run: &mut dyn Invocation, written: u64) -> Result<(), Stop> {
        let entry = written - written % u64::from(TASK_DRAW_BYTES);
        let read = |byte: u64, bits| {
            self.ram
                .read(Space::Ring(Ring::TaskDraw), entry + byte, bits)
                .u32()
        };
        let Some(ready) = read(READY_BYTE, u8::BITS) else {
            return Ok(());
        };
        rule(
            run.stage() == Stage::Task && ready == self.task_pointer / TASK_ENTRIES % 2,
            "the draw ring's ready bit is that of another pass",
        )?;
        let sizes = [0, 1, 2].map(|axis| read(axis * u64::from(DWORD_BYTES), u32::BITS));
        let [Some(x), Some(y), Some(z)] = sizes else {
            return Err(Stop::undefined("it launches an undefined number of meshes"));
        };
        run.launch_meshes([x, y, z]);
        Ok(())
    }

    /// What the tessellator reads from the factor ring.
    pub(super) fn patch_outputs(&self, patch: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let layout = self.tessellation()?;
        let patch_bytes = DWORD_BYTES * layout.factors().len() as u32;
        let workgroup_start = patch / layout.patches * limits::RING_BYTES;
        let mut byte = u64::from(workgroup_start + patch % layout.patches * patch_bytes);
        for &(slot, component) in layout.factors() {
            let level = self.ram.read(Space::Ring(Ring::Factors), byte, u32::BITS);
            outputs.set(slot, component.into(), level);
            byte += u64::from(DWORD_BYTES);
        }
        Ok(())
    }
}
