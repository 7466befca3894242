//! LDS, buffers and the driver's tables.

use ir_core::intrinsics::{MemoryOp, WriteMask};
use ir_core::{Scalar, Value};
use ir_exec::{Handled, Invocation, Memory, Outputs, Stop};

use super::{AcoModel, Space, require};
use crate::hardware::{DESCRIPTOR_BYTES, DWORD_BYTES, limits};
use crate::intrinsics::{LoadBufferAmd, LoadConstantAmd, StoreBufferAmd};

/// The addresses of the driver's tables. Any distinct numbers would do.
pub(super) mod table {
    pub(crate) const PUSH_CONSTANTS: u32 = 0x1000;
    pub(crate) const VERTEX_BUFFERS: u32 = 0x2000;
    pub(crate) const FEEDBACK_BUFFERS: u32 = 0x3000;
}

/// What a descriptor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Buffer {
    /// The ring between the control and the evaluation shader.
    Offchip,
    /// The ring that the tessellator reads.
    Factors,
    /// A vertex buffer, by its position in the layout.
    Vertices(u8),
    /// A transform feedback buffer, by its number.
    Feedback(u8),
}

impl Buffer {
    /// What each dword of its descriptor holds here: a made-up tag, above the buffer's number.
    pub(super) fn descriptor(self) -> u32 {
        match self {
            Self::Offchip => 0x100,
            Self::Factors => 0x200,
            Self::Vertices(position) => 0x300 | u32::from(position),
            Self::Feedback(number) => 0x400 | u32::from(number),
        }
    }

    pub(super) fn of(run: &dyn Invocation, descriptor: Value) -> Result<Self, Stop> {
        let word = run.u32(descriptor)?;
        let number = word as u8;
        let candidates = [
            Self::Offchip,
            Self::Factors,
            Self::Vertices(number),
            Self::Feedback(number),
        ];
        require(
            candidates
                .into_iter()
                .find(|buffer| buffer.descriptor() == word),
        )
    }
}

/// Where an access starts.
#[derive(Clone, Copy)]
struct Address {
    space: Space,
    byte: u64,
    /// The first byte that the workgroup or the vertex may not write.
    end: u64,
}

impl AcoModel {
    /// Executes `op` if it is a load or store of LDS.
    pub(super) fn access_lds(
        &mut self,
        run: &mut dyn Invocation,
        op: MemoryOp,
    ) -> Result<Handled, Stop> {
        match op {
            MemoryOp::LoadShared(load) => {
                let address = self.lds_address(run, load.offset)?;
                self.load(run, address);
            }
            MemoryOp::StoreShared(store) => {
                let address = self.lds_address(run, store.offset)?;
                self.store(run, address, store.value, store.mask)?;
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    pub(super) fn load_buffer(
        &self,
        run: &mut dyn Invocation,
        load: LoadBufferAmd,
    ) -> Result<(), Stop> {
        let mut address =
            self.buffer_start(run, load.descriptor, load.scalar_offset, load.index)?;
        address.byte += u64::from(run.u32(load.vector_offset)?) + u64::from(load.base);
        self.load(run, address);
        Ok(())
    }

    pub(super) fn store_buffer(
        &mut self,
        run: &dyn Invocation,
        store: StoreBufferAmd,
    ) -> Result<(), Stop> {
        let mut address =
            self.buffer_start(run, store.descriptor, store.scalar_offset, store.index)?;
        address.byte += u64::from(run.u32(store.vector_offset)?) + u64::from(store.base);
        self.store(run, address, store.value, store.mask)
    }

    fn lds_address(&self, run: &dyn Invocation, offset: Value) -> Result<Address, Stop> {
        Ok(Address {
            space: self.lds(run)?,
            byte: run.u32(offset)?.into(),
            end: self.stage(run)?.lds_bytes.into(),
        })
    }

    /// The start of the workgroup's part of a ring, or of the vertex's part of a feedback buffer.
    fn buffer_start(
        &self,
        run: &dyn Invocation,
        descriptor: Value,
        scalar_offset: Value,
        index: Value,
    ) -> Result<Address, Stop> {
        let buffer = Buffer::of(run, descriptor)?;
        let mut byte = u64::from(run.u32(scalar_offset)?);
        let size = match buffer {
            Buffer::Feedback(number) => {
                let captures = &self.raster()?.captures;
                let capture = captures.iter().find(|capture| capture.buffer == number);
                let stride = require(capture)?.stride;
                byte += u64::from(run.u32(index)?) * u64::from(stride);
                stride
            }
            Buffer::Offchip => self.tessellation()?.ring_bytes(),
            Buffer::Factors | Buffer::Vertices(_) => limits::RING_BYTES,
        };
        Ok(Address {
            space: Space::Buffer(buffer),
            byte,
            end: byte + u64::from(size),
        })
    }

    fn load(&self, run: &mut dyn Invocation, address: Address) {
        let ty = run.result_type();
        for component in 0..ty.components() {
            let byte = address.byte + u64::from(component * ty.bits() / u8::BITS);
            run.set_result(component, self.ram.read(address.space, byte, ty.bits()));
        }
    }

    fn store(
        &mut self,
        run: &dyn Invocation,
        address: Address,
        value: Value,
        mask: WriteMask,
    ) -> Result<(), Stop> {
        let Address { space, end, .. } = address;
        let ty = run.shader().ty(value);
        for component in (0..ty.components()).filter(|&component| mask.contains(component)) {
            let byte = address.byte + u64::from(component * ty.bits() / u8::BITS);
            if byte >= end {
                let why = format!("it writes byte {byte} of {space:?}, which has {end}");
                return Err(Stop::fault(why));
            }
            let word = run.src(value)[component as usize];
            self.ram.write(space, byte, ty.bits(), word);
        }
        Ok(())
    }

    /// What the tessellator reads from the factor ring.
    pub(super) fn patch_outputs(&self, patch: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let layout = self.tessellation()?;
        let patch_bytes = DWORD_BYTES * layout.factors().len() as u32;
        let workgroup_start = patch / layout.patches * limits::RING_BYTES;
        let mut byte = u64::from(workgroup_start + patch % layout.patches * patch_bytes);
        for &(slot, component) in layout.factors() {
            let level = self
                .ram
                .read(Space::Buffer(Buffer::Factors), byte, u32::BITS);
            outputs.set(slot, component.into(), level);
            byte += u64::from(DWORD_BYTES);
        }
        Ok(())
    }
}

/// Reads one of the driver's tables.
pub(super) fn load_constant(run: &mut dyn Invocation, load: LoadConstantAmd) -> Result<(), Stop> {
    let table = run.u32(load.table)?;
    let offset = run.u32(load.offset)?;
    let ty = run.result_type();
    let descriptor = (offset / DESCRIPTOR_BYTES) as u8;
    for component in 0..ty.components() {
        let word = match table {
            table::VERTEX_BUFFERS => Buffer::Vertices(descriptor).descriptor().into(),
            table::FEEDBACK_BUFFERS => Buffer::Feedback(descriptor).descriptor().into(),
            table::PUSH_CONSTANTS => {
                let byte = u64::from(offset) + u64::from(component * ty.bits() / u8::BITS);
                let scalar = ty.scalar().unwrap_or(Scalar::U32);
                run.read(Memory::PushConstants, byte, scalar)
            }
            _ => {
                return Err(Stop::fault(
                    "it reads a table that the driver does not have",
                ));
            }
        };
        run.set_result(component, word);
    }
    Ok(())
}
