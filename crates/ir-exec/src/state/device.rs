//! What one run of a pipeline changes.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use ir_core::{Location, Scalar, Stage};

use crate::inputs::seed::Role;
use crate::inputs::world::{Space, World, stored_bits};
use crate::machine::alu::Alu;
use crate::state::addresses::Addresses;
use crate::state::choices::Chooser;
use crate::state::uniformity::Uniformity;
use crate::state::watch::Watch;
use crate::{Model, Ram, Stop, Word};

/// The writes that outlast a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writes {
    pub(crate) bytes: Ram<Space>,
    /// The type of the scalar that was last written at each address, which is how it is compared.
    pub(crate) scalar_types: BTreeMap<(Space, u64), Scalar>,
}

impl Writes {
    pub(crate) fn add(&mut self, space: Space, address: u64, scalar: Scalar, word: Word) {
        self.bytes.write(space, address, stored_bits(scalar), word);
        self.scalar_types.insert((space, address), scalar);
    }

    /// What memory holds now. `initial` gives what it held before the run, for the bits not written.
    pub(crate) fn read_over(
        &self,
        space: Space,
        address: u64,
        scalar: Scalar,
        initial: impl FnOnce() -> Word,
    ) -> Word {
        let (written, missing) = self.bytes.read_written(space, address, stored_bits(scalar));
        if missing == 0 {
            return written;
        }
        written.with_bits_of(initial(), missing)
    }
}

/// The size of the largest vector, which a robust buffer may check as a whole.
const MAX_VECTOR_BYTES: u64 = 32;

/// Where a scalar lies in its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bounds {
    Inside,
    /// Past the end of memory that is not robust.
    Unchecked,
    /// Past the end of a robust buffer, but so near that a driver may take it to be inside.
    Doubtful,
    /// Past the end of a robust buffer.
    Checked,
}

/// The state that all stages and invocations of one run share.
pub(crate) struct Device<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) model: Option<Box<dyn Model + 'w>>,
    /// Whether there is a model, which `model` cannot say while that is being asked.
    pub(crate) is_lowered: bool,
    pub(crate) addresses: Addresses,
    /// What has been written to [`Memory::Driver`](crate::Memory::Driver).
    pub(crate) driver: Ram<u8>,
    /// Where a write was out of bounds. A compiler may forward its value to a later load, so that
    /// need not give 0.
    pub(crate) dropped: HashSet<(Space, u64)>,
    /// The slot that each driver location of legacy I/O has stood for, by stage and by whether it is
    /// an output.
    pub(crate) driver_locations: HashMap<(Stage, bool, u32), Location>,
    pub(crate) chooser: Chooser,
    pub(crate) alu: Alu,
    /// That of the stage that is running.
    pub(crate) subgroup_size: u32,
    pub(crate) offset_steps: Option<f32>,
    /// Whether invocations take their turns last to first, which shows what depends on the order.
    pub(crate) reversed: bool,
    pub(crate) steps_left: u64,
    pub(crate) writes: Writes,
    /// The current workgroup's shared memory.
    pub(crate) shared: Ram<Space>,
    pub(crate) open_shared_memory: bool,
    /// What the task shader wrote. Without one, the payload is an input.
    pub(crate) payload: Option<Writes>,
    /// Whether a buffer or uniform was reached by a number that a driver chose, and that the executor
    /// cannot trace to a binding of the source.
    pub(crate) used_driver_numbers: bool,
    pub(crate) uniformity: Uniformity,
    /// What a debugger would see, if that is asked for.
    pub(crate) watch: Option<Box<Watch>>,
}

impl Device<'_> {
    /// Counts `steps` against the step limit.
    #[inline]
    pub(crate) fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::StepLimit)?;
        Ok(())
    }

    /// Whether a space starts undefined, and ends with its workgroup.
    fn is_workgroup_memory(&self, space: Space) -> bool {
        space == Space::SharedVariables || (space == Space::Shared && !self.open_shared_memory)
    }

    #[inline]
    pub(crate) fn bounds(&self, space: Space, address: u64, scalar: Scalar) -> Bounds {
        let end = address.saturating_add((stored_bits(scalar) / 8).into());
        let Some(size) = self.world.end(space).filter(|&size| end > size) else {
            return Bounds::Inside;
        };
        match space {
            Space::Buffer(binding) if self.world.is_robust(space) => {
                let align = self.world.descriptors.size_align(binding);
                match address < size.next_multiple_of(align.into()) {
                    true => Bounds::Doubtful,
                    false => Bounds::Checked,
                }
            }
            _ => Bounds::Unchecked,
        }
    }

    /// For one access to scalars at `addresses`, those that are in bounds and yet may be treated as
    /// if they were not, since they can be in a vector that passes the end of a robust buffer.
    #[inline]
    pub(crate) fn straddled(
        &self,
        space: Space,
        addresses: impl Iterator<Item = u64>,
    ) -> Range<u64> {
        if self.is_lowered || !self.world.is_robust(space) {
            return 0..0;
        }
        let size = u64::from(self.world.buffer_size(space));
        match addresses.max() {
            Some(last) if last >= size => size.saturating_sub(MAX_VECTOR_BYTES)..size,
            _ => 0..0,
        }
    }

    fn note_access(&mut self, space: Space) {
        self.used_driver_numbers |= matches!(space, Space::Numbered(..) | Space::UniformStorage);
    }

    pub(crate) fn read(&mut self, space: Space, address: u64, scalar: Scalar, role: Role) -> Word {
        let bits = stored_bits(scalar);
        self.note_access(space);
        let bounds = self.bounds(space, address, scalar);
        let word = if bounds == Bounds::Checked && !self.dropped.contains(&(space, address)) {
            Word::ZERO
        } else if bounds != Bounds::Inside {
            Word::undefined_of_width(bits)
        } else if self.is_workgroup_memory(space) {
            self.shared.read(space, address, bits)
        } else if let (Space::Payload, Some(payload)) = (space, &self.payload) {
            payload.bytes.read(space, address, bits)
        } else {
            let initial = || self.world.initial(space, address, scalar, role);
            self.writes.read_over(space, address, scalar, initial)
        };
        if scalar == Scalar::Bool {
            // In memory, any value but zero is true.
            word.map(|bits| (bits != 0).into()).field(0, 1)
        } else {
            word
        }
    }

    pub(crate) fn write(
        &mut self,
        space: Space,
        address: u64,
        scalar: Scalar,
        word: Word,
    ) -> Result<(), Stop> {
        self.note_access(space);
        let word = match self.bounds(space, address, scalar) {
            Bounds::Inside => word.field(0, scalar.bits()),
            Bounds::Doubtful => Word::undefined_of_width(scalar.bits()),
            Bounds::Unchecked => return Err(Stop::undefined("it writes past the end of a buffer")),
            Bounds::Checked => {
                // Lowered code has been through its compiler, and must read 0.
                if !self.is_lowered {
                    self.dropped.insert((space, address));
                }
                return Ok(());
            }
        };
        if self.is_workgroup_memory(space) {
            self.shared.write(space, address, stored_bits(scalar), word);
        } else if let Space::Driver(memory) = space {
            self.driver
                .write(memory, address, stored_bits(scalar), word);
        } else if space == Space::Payload {
            let payload = self.payload.get_or_insert_default();
            payload.add(space, address, scalar, word);
        } else {
            self.writes.add(space, address, scalar, word);
        }
        Ok(())
    }
}
