//! Phis, which become the parameters of labels and the arguments of jumps.

use ir_core::{Flags, Label, Value, Values};
use spirv::Op;

use super::{Block, BlockId};
use crate::read::Reader;
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first};

impl<'w> Reader<'w> {
    fn phis(&self, block: BlockId) -> impl Iterator<Item = Instruction<'w>> + use<'w> {
        let (
            words,
            &Block {
                start, phis_end, ..
            },
        ) = (self.words, &self.blocks[block.0 as usize]);
        let at = move |offset: usize| {
            if offset < phis_end as usize {
                Instruction::at(words, offset).ok()
            } else {
                None
            }
        };
        std::iter::successors(at(start as usize), move |inst| at(inst.end()))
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
        let (branch, from) = (self.offset, self.block(from).id);
        let mut arguments = Values::new();
        let (mut hint, phis_end) = (self.block(to).phi_hint as usize, self.block(to).phis_end);
        if phis_end != 0 {
            // Many branches to a block with other code among its phis would each walk all of it.
            let length = (phis_end - self.block(to).start) as usize;
            let in_phis: usize = self.phis(to).map(|phi| phi.operands.len() + 1).sum();
            self.budget
                .spend((length - in_phis) / 16, "finding the phis of this branch")?;
        }
        for phi in self.phis(to) {
            self.offset = phi.offset;
            let pairs = first::<2>(phi.operands)?.1.as_chunks::<2>().0;
            // Branches come in about the order of the pairs, or its reverse: look outwards.
            let mut near = (0..pairs.len().max(hint + 1))
                .flat_map(|step| [hint + step, hint.wrapping_sub(step)]);
            let Some(found) = near.find(|&at| pairs.get(at).is_some_and(|pair| pair[1] == from))
            else {
                fault!("it has no value for the branch from block %{from}");
            };
            hint = found;
            arguments.push(self.value(pairs[found][0])?);
        }
        self.block(to).phi_hint = hint as u32;
        self.offset = branch;
        Ok(arguments)
    }

    /// Makes each phi of `block` stand for its value in `values`.
    pub(super) fn bind_phis(&mut self, block: BlockId, values: &[Value]) -> Fallible {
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
