//! Building and taking apart values of opaque vector types, which have a cell for each component.

use ir_core::{Type, Value};

use super::Operation;
use crate::machine::Machine;
use crate::program::opaque_type::Number;
use crate::{Handled, Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn vector_op(&mut self, operation: &Operation<'_>) -> Result<Handled, Stop> {
        let shader = self.shader;
        let values = operation.srcs.iter().copied().chain([self.inst.value()]);
        if !values
            .map(|value| shader.ty(value))
            .all(|ty| self.program.knows(ty))
        {
            return Ok(Handled::No);
        }
        let path = &operation.literals;
        match (operation.name, &operation.srcs[..]) {
            ("CopyObject" | "ExpectKHR", &[value, ..]) => self.copy_value(value, self.inst.value()),
            ("CompositeConstruct", parts) => {
                self.set_each(|machine, lane, cell| machine.concatenated(lane, parts, cell))?
            }
            ("CompositeConstructReplicateEXT", &[part]) => {
                self.set_each(|machine, lane, cell| {
                    let words = machine.get(lane, part);
                    words
                        .iter()
                        .cycle()
                        .nth(cell as usize)
                        .copied()
                        .unwrap_or_default()
                })?
            }
            ("VectorShuffle", both) => self.set_each(|machine, lane, cell| {
                let pick = path.get(cell as usize).copied().unwrap_or(u32::MAX);
                machine.concatenated(lane, both, pick)
            })?,
            ("CompositeExtract", &[whole]) => {
                let start = self.first_cell(shader.ty(whole), path)?;
                self.set_each(|machine, lane, cell| machine.word(lane, whole, start + cell))?;
            }
            ("CompositeInsert", &[part, whole]) => {
                let start = self.first_cell(shader.ty(whole), path)?;
                self.set_each(|machine, lane, cell| {
                    machine.inserted(lane, whole, part, start, cell)
                })?;
            }
            ("VectorExtractDynamic", &[vector, index]) => self.set_each(|machine, lane, _| {
                let index = machine.word(lane, index, 0).u32();
                index.map_or(Word::UNDEFINED, |index| machine.word(lane, vector, index))
            })?,
            ("VectorInsertDynamic", &[vector, part, index]) => {
                self.set_each(|machine, lane, cell| {
                    let index = machine.word(lane, index, 0).u32();
                    match index.filter(|&index| (index as usize) < machine.get(lane, vector).len())
                    {
                        Some(index) => machine.inserted(lane, vector, part, index, cell),
                        None => Word::UNDEFINED,
                    }
                })?
            }
            ("Select", &[condition, if_true, if_false]) => {
                self.set_each(|machine, lane, cell| {
                    match machine.broadcast(lane, condition, cell).bits() {
                        Some(0) => machine.word(lane, if_false, cell),
                        Some(_) => machine.word(lane, if_true, cell),
                        None => Word::UNDEFINED,
                    }
                })?
            }
            ("Bitcast", &[value]) => self.regroup_bits(value)?,
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    /// One component of `value`. A scalar serves every component.
    pub(super) fn broadcast(&self, lane: u32, value: Value, component: u32) -> Word {
        match self.get(lane, value) {
            &[only] => only,
            _ => self.word(lane, value, component),
        }
    }

    fn concatenated(&self, lane: u32, parts: &[Value], cell: u32) -> Word {
        let mut words = parts.iter().flat_map(|&part| self.get(lane, part));
        words.nth(cell as usize).copied().unwrap_or_default()
    }

    /// One cell of `whole`, with `part` in place of the cells from `start`.
    fn inserted(&self, lane: u32, whole: Value, part: Value, start: u32, cell: u32) -> Word {
        let inside = cell.checked_sub(start);
        let new = inside.and_then(|inside| self.get(lane, part).get(inside as usize));
        new.copied().unwrap_or(self.word(lane, whole, cell))
    }

    /// The cell at which the part of a `ty` at `path` starts.
    fn first_cell(&self, mut ty: Type, path: &[u32]) -> Result<u32, Stop> {
        let types = &self.program.types;
        let mut cell = 0;
        for &index in path {
            let part = types.element(ty).or(self.shader.part_type(ty, index));
            let part = part.filter(|_| index < types.size(ty).parts);
            let part = part.ok_or_else(|| self.unsupported())?;
            cell += types.cells_before(ty, index);
            ty = part;
        }
        Ok(cell)
    }

    fn regroup_bits(&mut self, value: Value) -> Result<(), Stop> {
        // What is no number is a pointer.
        let width =
            |ty| Number::of(self.shader, ty).map_or(u64::BITS, |kind| kind.storage().bits());
        let from = width(self.shader.ty(value));
        let to = width(self.shader.ty(self.inst));
        let piece = from.min(to);
        self.set_each(|machine, lane, cell| {
            let mut word = Word::ZERO;
            for inside in (0..to).step_by(piece as usize) {
                let bit = cell * to + inside;
                let source = machine
                    .word(lane, value, bit / from)
                    .field(bit % from, piece);
                word = word.with_field(inside, piece, source);
            }
            word
        })
    }
}
