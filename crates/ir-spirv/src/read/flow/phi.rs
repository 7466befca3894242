//! Phis, which become the parameters of labels and the arguments of jumps.

use ir_core::{Flags, Label, Value, Values};
use spirv::Op;

use super::BlockId;
use crate::read::Reader;
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first};

/// Skipping this many words that lie between a block's phis costs one step of the budget.
const SKIPPED_WORDS_PER_STEP: usize = 16;

impl<'w> Reader<'w> {
    /// The phis of `block`. Other instructions, such as `OpLine`, may stand between them.
    fn phis(&self, block: BlockId) -> impl Iterator<Item = Instruction<'w>> + use<'w> {
        let block = &self.blocks[block.0 as usize];
        let words = &self.words[..block.phis_end as usize];
        let at = move |offset: usize| {
            // The test comes first, since making a fault allocates.
            if offset < words.len() {
                Instruction::at(words, offset).ok()
            } else {
                None
            }
        };
        std::iter::successors(at(block.start as usize), move |inst| at(inst.end()))
            .filter(|inst| inst.opcode == Op::Phi as u32)
    }

    /// Gives `label` a parameter for each phi of `block`.
    pub(super) fn add_phi_params(&mut self, block: BlockId, label: Label) -> Fallible {
        for phi in self.phis(block) {
            let ([ty, id], _) = first(self.visit(phi.offset)?.operands)?;
            let param = self.shader.add_param(label, self.ty(ty)?);
            self.add_flags(param, self.flags_of(id));
        }
        Ok(())
    }

    /// The values that the phis of `to` take when control comes from `from`.
    pub(super) fn phi_arguments(&mut self, from: BlockId, to: BlockId) -> Fallible<Values> {
        let mut arguments = Values::new();
        let phis_end = self.block(to).phis_end;
        if phis_end == 0 {
            return Ok(arguments);
        }

        // Each branch to the block walks over any other code that lies among its phis.
        let walked = (phis_end - self.block(to).start) as usize;
        let in_phis: usize = self.phis(to).map(|phi| phi.operands.len() + 1).sum();
        let steps = (walked - in_phis) / SKIPPED_WORDS_PER_STEP;
        self.budget
            .spend(steps, "finding the phis of this branch")?;

        let branch_offset = self.offset;
        let predecessor = self.block(from).id;
        let mut position = self.block(to).phi_hint as usize;
        for phi in self.phis(to) {
            self.offset = phi.offset;
            let ([_type, _id], incoming) = first(phi.operands)?;
            let (pairs, _) = incoming.as_chunks();
            let Some(found) = find_pair(pairs, predecessor, position) else {
                fault!("it has no value for the branch from block %{predecessor}");
            };
            position = found;
            let [value, _] = pairs[found];
            arguments.push(self.value(value)?);
        }
        self.block(to).phi_hint = position as u32;
        self.offset = branch_offset;
        Ok(arguments)
    }

    /// Makes each phi of `block` stand for its value in `values`.
    pub(super) fn bind_phis(&mut self, block: BlockId, values: &[Value]) -> Fallible {
        // Every block but the first is reached by a branch, which brings a value for each phi.
        if self.phis(block).count() != values.len() {
            fault!("the first block of a function has a phi");
        }
        for (phi, &value) in self.phis(block).zip(values) {
            let ([ty, id], _) = first(self.visit(phi.offset)?.operands)?;
            if self.ty(ty)? != self.shader.ty(value) {
                fault!("a value does not have its type");
            }
            self.add_flags(value, self.flags_of(id) & Flags::NON_UNIFORM);
            self.ids.define(id, Def::Value(value))?;
        }
        Ok(())
    }
}

/// The position of `predecessor` among a phi's (value, predecessor) pairs.
///
/// The search goes outwards from `hint`. Branches are read in about the order of the pairs, or its
/// reverse, so this keeps a phi with thousands of pairs from taking quadratic time.
fn find_pair(pairs: &[[u32; 2]], predecessor: u32, hint: usize) -> Option<usize> {
    let distances = 0..pairs.len().max(hint + 1);
    distances
        .flat_map(|distance| [hint + distance, hint.wrapping_sub(distance)])
        .find(|&position| {
            pairs
                .get(position)
                .is_some_and(|&[_, block]| block == predecessor)
        })
}
