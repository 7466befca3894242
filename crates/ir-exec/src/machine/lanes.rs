//! Doing something in each active lane, and reaching a lane's registers.

use std::ops::Range;

use ir_core::{Inst, Scalar, Value};

use super::Machine;
use super::compute::cell_type;
use super::group::Member;
use crate::{Stop, Word};

/// A set of lanes.
pub(super) type Mask = u128;

/// The lanes of a mask, from the lowest.
#[derive(Clone, Copy)]
pub(super) struct Lanes(pub(super) Mask);

impl Iterator for Lanes {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl Machine<'_, '_> {
    /// Does `step` in each active lane. Undefined behaviour there costs only that lane, if it can.
    #[inline]
    pub(super) fn for_each_lane(
        &mut self,
        mut step: impl FnMut(&mut Self, u32) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut left = self.subgroup.active;
        while left != 0 {
            let lane = if self.device.reversed {
                left.ilog2()
            } else {
                left.trailing_zeros()
            };
            left ^= 1 << lane;
            if let Err(stop) = step(self, lane) {
                self.lose(lane, stop)?;
            }
        }
        Ok(())
    }

    /// Gives up on a lane whose behaviour is undefined. If nothing else can depend on it, the run goes
    /// on, and its outputs count as undefined. Any other `stop` ends the run.
    #[cold]
    pub(super) fn lose(&mut self, lane: u32, stop: Stop) -> Result<(), Stop> {
        self.stop_watching(lane);
        if self.is_spare(lane)
            && let Stop::Undefined(why) = &stop
        {
            return Err(Stop::fault(format!(
                "in a thread that has no invocation, {why}"
            )));
        }
        let affects_others = self.program.interacts && !self.is_helper(lane);
        if affects_others || !matches!(stop, Stop::Undefined(_)) {
            return Err(stop);
        }
        self.group.lost.push(self.index(lane));
        self.group.why_lost = Some(stop);
        self.terminate(lane);
        Ok(())
    }

    /// Ends an invocation.
    pub(super) fn terminate(&mut self, lane: u32) {
        self.subgroup.active &= !(1 << lane);
        self.subgroup.alive &= !(1 << lane);
    }

    /// Sets each scalar of the result in each active lane. `make` gets the lane and the component.
    pub(super) fn set_each(
        &mut self,
        mut make: impl FnMut(&mut Self, u32, u32) -> Word,
    ) -> Result<(), Stop> {
        let cells = self.program.plans[self.inst].cells;
        self.for_each_lane(|machine, lane| {
            for component in 0..cells {
                let word = make(machine, lane, component);
                machine.set(lane, component, word);
            }
            Ok(())
        })
    }

    /// Sets every scalar of the result to `word`, in each active lane.
    pub(super) fn set_all(&mut self, word: Word) -> Result<(), Stop> {
        self.set_each(|_, _, _| word)
    }

    /// Sets one scalar of the result, if it has that many.
    #[inline]
    pub(super) fn set(&mut self, lane: u32, component: u32, word: Word) {
        let bits = self.scalar_of(self.inst).bits();
        let mut result = self.registers_of(lane, self.inst.value());
        if let Some(register) = result.nth(component as usize) {
            self.subgroup.registers[register] = word.field(0, bits);
        }
    }

    /// How many cells a lane's frame lies past the first lane's.
    #[inline]
    pub(super) fn frame(&self, lane: u32) -> usize {
        lane as usize * self.program.frame_cells as usize
    }

    #[inline]
    pub(super) fn registers_of(&self, lane: u32, value: Value) -> Range<usize> {
        self.program.plans[value.inst()].registers(self.frame(lane))
    }

    /// All scalars of a value.
    #[inline]
    pub(super) fn get(&self, lane: u32, value: Value) -> &[Word] {
        &self.subgroup.registers[self.registers_of(lane, value)]
    }

    /// One scalar of a value; undefined if it has too few.
    #[inline]
    pub(super) fn word(&self, lane: u32, value: Value, component: u32) -> Word {
        let words = self.get(lane, value);
        words
            .get(component as usize)
            .copied()
            .unwrap_or(Word::UNDEFINED)
    }

    /// A scalar that decides what the instruction does, and so must be defined.
    #[inline]
    pub(super) fn defined(&self, lane: u32, value: Value) -> Result<u64, Stop> {
        self.word(lane, value, 0).bits().ok_or_else(|| {
            let name = self.shader.op_name(self.inst);
            Stop::undefined(format!("`{name}` depends on an undefined value"))
        })
    }

    /// One component of a float, if it is defined.
    pub(super) fn float(&self, lane: u32, value: Value, component: u32) -> Option<f64> {
        self.word(lane, value, component)
            .float(self.scalar_of(value))
    }

    /// One component of an integer, sign-extended, if it is defined.
    pub(super) fn signed(&self, lane: u32, value: Value, component: u32) -> Option<i64> {
        let bits = self.word(lane, value, component).bits()?;
        Some(self.scalar_of(value).sign_extend(bits))
    }

    /// [`Machine::signed`] for an optional operand, which is 0 where it is absent.
    pub(super) fn signed_or_zero(
        &self,
        lane: u32,
        value: Option<Value>,
        component: u32,
    ) -> Option<i64> {
        value.map_or(Some(0), |value| self.signed(lane, value, component))
    }

    #[inline]
    pub(super) fn scalar_of(&self, value: impl Into<Inst>) -> Scalar {
        cell_type(self.shader.ty(value))
    }

    /// A lane's index in its group.
    #[inline]
    pub(super) fn index(&self, lane: u32) -> u32 {
        self.subgroup.first + lane
    }

    /// The number of the vertex that a lane makes, or its invocation id.
    pub(super) fn vertex_number(&self, lane: u32) -> u32 {
        match self.member(lane) {
            Some(member) => member.id,
            None => self.group.first + self.index(lane),
        }
    }

    /// The number of the patch or primitive that a lane works on.
    pub(super) fn primitive(&self, lane: u32) -> u32 {
        self.member(lane)
            .map_or(self.group.primitive, |member| member.primitive)
    }

    pub(super) fn member(&self, lane: u32) -> Option<&Member> {
        self.group.members.get(self.index(lane) as usize)
    }

    /// Whether only a model has asked for this lane.
    pub(super) fn is_spare(&self, lane: u32) -> bool {
        self.index(lane) >= self.group.size - self.group.spare
    }

    pub(super) fn has_lane(&self, lane: u32) -> bool {
        self.subgroup.all.unbounded_shr(lane) & 1 == 1
    }

    pub(super) fn is_active(&self, lane: u32) -> bool {
        self.subgroup.active.unbounded_shr(lane) & 1 == 1
    }

    pub(super) fn is_helper(&self, lane: u32) -> bool {
        self.subgroup.helpers >> lane & 1 == 1
    }
}
