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
    pub(crate) places: BTreeMap<(Space, u64), Scalar>,
}

impl Writes {
    pub(crate) fn add(&mut self, space: Space, address: u64, scalar: Scalar, word: Word) {
        self.bytes.write(space, address, stored_bits(scalar), word);
        self.places.insert((space, address), scalar);
    }

    /// What memory holds, where `initial` gives what it held before.
    pub(crate) fn over(
        &self,
        space: Space,
        address: u64,
        scalar: Scalar,
        initial: impl FnOnce() -> Word,
    ) -> Word {
        let (word, missing) = self.bytes.read_written(space, address, stored_bits(scalar));
        if missing == 0 {
            return word;
        }
        let old = initial();
        Word {
            bits: word.bits | old.bits & missing,
            undefined: word.undefined & !missing | old.undefined & missing,
        }
    }
}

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
    pub(crate) shared: Ram<Space>,
    pub(crate) open_shared_memory: bool,
    /// What the task shader wrote. Without one, the payload is an input.
    pub(crate) payload: Option<Writes>,
    /// Whether anything was reached by a number that only a driver can relate to the source.
    pub(crate) used_driver_numbers: bool,
    pub(crate) uniformity: Uniformity,
}

impl Device<'_> {
    #[inline]
    pub(crate) fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::StepLimit)?;
        Ok(())
    }

    /// Whether a space starts undefined, and ends with its workgroup.
    fn is_workgroups(&self, space: Space) -> bool {
        space == Space::SharedVariables || (space == Space::Shared && !self.open_shared_memory)
    }

    fn in_bounds(&mut self, space: Space, address: u64, scalar: Scalar) -> bool {
        self.used_driver_numbers |= matches!(space, Space::Numbered(..) | Space::UniformStorage);
        let end = address.saturating_add((stored_bits(scalar) / 8).into());
        self.world.ends.get(&space).is_none_or(|&size| end <= size)
    }

    pub(crate) fn read(&mut self, space: Space, address: u64, scalar: Scalar, role: Role) -> Word {
        let bits = stored_bits(scalar);
        let in_bounds = self.in_bounds(space, address, scalar);
        let word = match (space, &self.payload) {
            _ if !in_bounds => Word::UNDEFINED.field(0, bits),
            _ if self.is_workgroups(space) => self.shared.read(space, address, bits),
            (Space::Payload, Some(payload)) => payload.bytes.read(space, address, bits),
            _ => self.writes.over(space, address, scalar, || {
                self.world.initial(space, address, scalar, role)
            }),
        };
        if scalar == Scalar::Bool {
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
        match space {
            _ if self.is_workgroups(space) => {
                self.shared.write(space, address, stored_bits(scalar), word)
            }
            Space::Payload => self
                .payload
                .get_or_insert_default()
                .add(space, address, scalar, word),
            _ => self.writes.add(space, address, scalar, word),
        }
        Ok(())
    }
}
