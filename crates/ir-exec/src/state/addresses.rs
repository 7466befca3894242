//! The global addresses at which lowered code finds buffers and a driver's memory.
//!
//! Each memory has a window of 8 GiB, so that no 32-bit offset leads from one into another. The
//! windows lie above all addresses that a seed makes.

use indexmap::IndexSet;

use crate::Memory;

const WINDOW_BITS: u32 = 33;
const FIRST_WINDOW: u64 = 0x800;
/// The windows of [`Memory::Driver`] come first, so that their addresses are constants.
const DRIVER_WINDOWS: u64 = 1 << u8::BITS;
/// How far into its window any other memory starts. It is aligned to 64 bytes, which is the most
/// that any backend's GPU demands of a buffer, and leaves room for a dynamic offset before it.
const START: u64 = 0x12_3440;

/// The address of [`Memory::Driver`] with this number. It is a multiple of 4 GiB.
pub const fn driver_address(memory: u8) -> u64 {
    (FIRST_WINDOW + memory as u64) << WINDOW_BITS
}

/// The memories that have been given an address.
#[derive(Default)]
pub(crate) struct Addresses(IndexSet<Memory>);

impl Addresses {
    pub(crate) fn of(&mut self, memory: Memory) -> u64 {
        match memory {
            Memory::Global => 0,
            Memory::Driver(number) => driver_address(number),
            _ => {
                let (index, _) = self.0.insert_full(memory);
                (FIRST_WINDOW + DRIVER_WINDOWS + index as u64) << WINDOW_BITS | START
            }
        }
    }

    /// The memory that `address` is in, and the offset there. An address outside all of them stays
    /// a global one.
    pub(crate) fn resolve(&self, address: u64) -> (Memory, u64) {
        let inside = || {
            let window = (address >> WINDOW_BITS).checked_sub(FIRST_WINDOW)?;
            let offset = address % (1 << WINDOW_BITS);
            let Some(index) = window.checked_sub(DRIVER_WINDOWS) else {
                return Some((Memory::Driver(window as u8), offset));
            };
            let &memory = self.0.get_index(index as usize)?;
            Some((memory, offset.checked_sub(START)?))
        };
        inside().unwrap_or((Memory::Global, address))
    }
}
