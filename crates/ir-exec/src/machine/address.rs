//! Global memory as lowered code sees it: buffers and a driver's own memory have addresses there.
//!
//! Nothing checks the bounds of an access by address, even if the buffer is robust.

use ir_core::Scalar;

use super::Machine;
use super::invocation::Lane;
use crate::inputs::seed::Role;
use crate::inputs::world::{Space, stored_bits};
use crate::state::device::Bounds;
use crate::{Memory, Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn read_by_address(&mut self, lane: u32, address: u64, scalar: Scalar) -> Word {
        let (memory, offset) = self.device.addresses.resolve(address);
        if self.is_wild(memory, offset, scalar) {
            return Word::undefined_of_width(stored_bits(scalar));
        }
        match memory {
            Memory::Global => self.device.read(Space::Global, offset, scalar, Role::Plain),
            _ => self.read(lane, memory.into(), offset, scalar),
        }
    }

    pub(super) fn write_by_address(
        &mut self,
        lane: u32,
        address: u64,
        scalar: Scalar,
        word: Word,
    ) -> Result<(), Stop> {
        let (memory, offset) = self.device.addresses.resolve(address);
        if self.is_wild(memory, offset, scalar) {
            return Err(Stop::fault(
                "it writes past the end of a buffer, by its address",
            ));
        }
        match memory {
            Memory::Global => self.device.write(Space::Global, offset, scalar, word),
            _ => self.write(lane, memory.into(), offset, scalar, word),
        }
    }

    /// Whether an access lies where only a bounds check would make it harmless.
    fn is_wild(&self, memory: Memory, offset: u64, scalar: Scalar) -> bool {
        self.device.bounds(memory.into(), offset, scalar) == Bounds::Checked
    }

    /// Reads a driver's memory. What no shader has written there comes from the model, unless it is
    /// the model that reads.
    pub(super) fn read_driver(
        &mut self,
        lane: u32,
        memory: u8,
        offset: u64,
        scalar: Scalar,
    ) -> Word {
        let bits = stored_bits(scalar);
        let (written, missing) = self.device.driver.read_written(memory, offset, bits);
        let Some(mut model) = self.device.model.take_if(|_| missing != 0) else {
            return written;
        };
        let mut filled = Word::ZERO;
        let mut done = 0;
        while done < bits {
            let byte = (offset as u32).wrapping_add(done / 8);
            let skipped = byte % 4 * 8;
            let invocation = &mut Lane::new(self, lane);
            let dword = model.driver_dword(invocation, memory, byte - byte % 4);
            filled = filled.with_field(done, 32 - skipped, dword.field(skipped, 32));
            done += 32 - skipped;
        }
        self.device.model = Some(model);
        written.with_bits_of(filled, missing)
    }

    /// A scalar of the shader's constant data. It is undefined out of bounds.
    pub(super) fn read_constant_data(&self, offset: u64, scalar: Scalar) -> Word {
        let data = &self.shader.storage.constant_data;
        let mut word = Word::ZERO;
        for index in 0..stored_bits(scalar) / 8 {
            let byte = data.get(offset.saturating_add(index.into()) as usize);
            word = word.with_field(8 * index, 8, byte.map(|&byte| u64::from(byte)).into());
        }
        match scalar {
            Scalar::Bool => word.map(|bits| (bits != 0).into()),
            _ => word,
        }
    }
}
