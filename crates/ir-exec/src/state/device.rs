//! What one run of a pipeline changes.

use std::collections::BTreeMap;

use ir_core::Scalar;

use crate::inputs::seed::Role;
use crate::inputs::world::{Space, World, stored_bits};
use crate::machine::alu::Alu;
use crate::state::uniformity::Uniformity;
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
        let old = initial();
        Word {
            bits: written.bits | (old.bits & missing),
            undefined: (written.undefined & !missing) | (old.undefined & missing),
        }
    }
}

/// The state that all stages and invocations of one run share.
pub(crate) struct Device<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) model: Option<Box<dyn Model + 'w>>,
    pub(crate) alu: Alu,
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

    fn in_bounds(&mut self, space: Space, address: u64, scalar: Scalar) -> bool {
        self.used_driver_numbers |= matches!(space, Space::Numbered(..) | Space::UniformStorage);
        let end = address.saturating_add((stored_bits(scalar) / 8).into());
        self.world.ends.get(&space).is_none_or(|&size| end <= size)
    }

    pub(crate) fn read(&mut self, space: Space, address: u64, scalar: Scalar, role: Role) -> Word {
        let bits = stored_bits(scalar);
        let word = if !self.in_bounds(space, address, scalar) {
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
        if !self.in_bounds(space, address, scalar) {
            return Err(Stop::undefined("it writes past the end of a buffer"));
        }
        let word = word.field(0, scalar.bits());
        if self.is_workgroup_memory(space) {
            self.shared.write(space, address, stored_bits(scalar), word);
        } else if space == Space::Payload {
            let payload = self.payload.get_or_insert_default();
            payload.add(space, address, scalar, word);
        } else {
            self.writes.add(space, address, scalar, word);
        }
        Ok(())
    }
}
