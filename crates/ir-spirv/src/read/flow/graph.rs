//! The role of each block in its function's graph.

use std::ops::Range;

use spirv::Op;

use super::{BlockId, Role, Scratch};
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first, word};
use crate::read::{Reader, limits};

/// A merge instruction.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub(super) block: BlockId,
    /// The continue target, if it is a loop's.
    pub(super) continuing: Option<BlockId>,
    pub(super) control: u32,
}

impl Reader<'_> {
    #[inline]
    pub(super) fn block_named(&self, id: u32) -> Fallible<BlockId> {
        match self.ids.def(id) {
            Def::Block(block) if self.scopes.blocks.contains(&(block.0 as usize)) => Ok(block),
            _ => Err(self.ids.misuse(id, "a block of this function")),
        }
    }

    #[inline]
    pub(super) fn merge_of(&mut self, block: BlockId) -> Fallible<Option<Merge>> {
        let offset @ 1.. = self.block(block).merge else {
            return Ok(None);
        };
        let inst = self.visit(offset as usize)?;
        let ([merge, second], rest) = first(inst.operands)?;
        let block = self.block_named(merge)?;
        Ok(Some(if inst.op() == Some(Op::LoopMerge) {
            Merge {
                block,
                continuing: Some(self.block_named(second)?),
                control: word(rest, 0)?,
            }
        } else {
            Merge {
                block,
                continuing: None,
                control: second,
            }
        }))
    }

    /// How many words each literal of a switch has. Its selector may not have been read yet, so
    /// this is 1 if that reading names only blocks: a 64-bit switch would put a literal there.
    pub(super) fn literal_words(&self, switch: Instruction) -> usize {
        let cases = switch.operands.get(2..).unwrap_or_default();
        let fits = |width: usize| {
            cases.len().is_multiple_of(width + 1)
                && cases
                    .chunks(width + 1)
                    .all(|case| matches!(self.ids.def(case[width]), Def::Block(_)))
        };
        match (fits(1), fits(2) && !cases.is_empty()) {
            (true, true) => self.declared_width(switch),
            (false, true) => 2,
            _ => 1,
        }
    }

    /// Settles the rare switch that reads both ways, from the type of its selector's definition.
    #[cold]
    fn declared_width(&self, switch: Instruction) -> usize {
        let ty = match self.ids.def(switch.operands[0]) {
            Def::Value(value) => Some(self.shader.ty(value)),
            _ => self
                .result_types()
                .get(&switch.operands[0])
                .and_then(|&ty| self.ty(ty).ok()),
        };
        if ty.is_some_and(|ty| ty.bits() == 64) {
            2
        } else {
            1
        }
    }

    /// The id of each result's type.
    fn result_types(&self) -> &hashbrown::HashMap<u32, u32> {
        self.scopes.result_types.get_or_init(|| {
            let at = |offset| Instruction::at(self.words, offset).ok();
            std::iter::successors(at(crate::read::stream::HEADER_WORDS), |inst| at(inst.end()))
                .filter(|inst| crate::grammar::layout(inst.opcode).is_some_and(|it| it.has_type))
                .filter_map(|inst| Some((*inst.operands.get(1)?, inst.operands[0])))
                .collect()
        })
    }

    /// Fills `targets` with the successors of `block`. Returns whether it ends in a switch.
    fn successors(&mut self, block: BlockId, targets: &mut Vec<BlockId>) -> Fallible<bool> {
        let offset = self.block(block).terminator;
        let inst = self.visit(offset as usize)?;
        targets.clear();
        match inst.op() {
            Some(Op::Branch) => targets.push(self.block_named(word(inst.operands, 0)?)?),
            Some(Op::BranchConditional) => {
                let ([_, then, otherwise], _) = first(inst.operands)?;
                targets.extend([self.block_named(then)?, self.block_named(otherwise)?]);
                targets.dedup();
            }
            Some(Op::Switch) => {
                let ([_, default], cases) = first(inst.operands)?;
                let width = self.literal_words(inst);
                limits::CASES.check(cases.len() / (width + 1))?;
                targets.push(self.block_named(default)?);
                for case in cases.chunks(width + 1) {
                    targets.push(self.block_named(word(case, width)?)?);
                }
                targets.dedup();
                return Ok(targets.len() > 1);
            }
            _ => {}
        }
        Ok(false)
    }

    pub(super) fn assign_roles(&mut self, blocks: Range<usize>, scratch: &mut Scratch) -> Fallible {
        let entry = BlockId::at(blocks.start);
        self.number_blocks(entry, scratch)?;
        self.block(entry).role = Role::Child;
        for &block in &scratch.order {
            self.settle(block);
            if let Some(merge) = self.merge_of(block)? {
                self.claim(merge.block, Role::Merge, block);
                if let Some(target) = merge.continuing {
                    self.claim(target, Role::Continue, block);
                }
            }
            let is_switch = self.successors(block, &mut scratch.targets)?;
            for &target in &scratch.targets {
                self.edge(block, target, is_switch)?;
            }
        }
        Ok(())
    }

    /// Puts the reachable blocks in reverse post-order.
    fn number_blocks(&mut self, entry: BlockId, scratch: &mut Scratch) -> Fallible {
        scratch.order.clear();
        scratch.search.push((entry, false));
        while let Some((block, finished)) = scratch.search.pop() {
            if finished {
                scratch.order.push(block);
            } else if std::mem::replace(&mut self.block(block).order, 1) == 0 {
                scratch.search.push((block, true));
                self.successors(block, &mut scratch.targets)?;
                scratch
                    .search
                    .extend(scratch.targets.iter().map(|&target| (target, false)));
            }
        }
        scratch.order.reverse();
        for (order, &block) in (1..).zip(&scratch.order) {
            self.block(block).order = order;
        }
        Ok(())
    }

    /// Completes `block`, all of whose forward edges are now known.
    fn settle(&mut self, block: BlockId) {
        let (role, Some(parent)) = (self.block(block).role, self.block(block).parent) else {
            return;
        };
        self.block(block).case = if role == Role::Case {
            Some(block)
        } else {
            self.block(parent).case
        };
        if role == Role::Join {
            self.block(block).earlier_join = self.block(parent).last_join.replace(block);
        }
    }

    /// Gives `target` a role, unless an enclosing construct has given it one.
    fn claim(&mut self, target: BlockId, role: Role, parent: BlockId) {
        let target = self.block(target);
        if target.role == Role::Unseen {
            (target.role, target.parent) = (role, Some(parent));
        }
    }

    fn edge(&mut self, from: BlockId, to: BlockId, is_switch: bool) -> Fallible {
        let (role, parent) = (self.block(to).role, self.block(to).parent);
        if self.block(to).order <= self.block(from).order {
            let offset = self.offset;
            if self
                .merge_of(to)?
                .is_none_or(|merge| merge.continuing.is_none())
            {
                self.offset = offset;
                fault!("it branches back to a block that is not a loop header");
            }
            return Ok(());
        }
        match (role, parent) {
            (Role::Unseen, _) => {
                self.claim(to, if is_switch { Role::Case } else { Role::Child }, from)
            }
            (Role::Child | Role::Join, Some(parent)) => {
                let parent = self.common_parent(parent, from)?;
                let to = self.block(to);
                (to.role, to.parent) = (Role::Join, Some(parent));
            }
            (Role::Case, Some(switch)) if switch != from => {
                let case = self
                    .block(from)
                    .case
                    .filter(|&case| self.block(case).parent == Some(switch));
                let Some(case) = case else {
                    fault!("it enters a case from outside its switch")
                };
                self.block(case).falls_into = Some(to);
                self.block(to).fallen_into = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn common_parent(&mut self, mut a: BlockId, mut b: BlockId) -> Fallible<BlockId> {
        while a != b {
            self.budget.spend(1, "structuring this branch")?;
            let later = if self.block(a).order > self.block(b).order {
                &mut a
            } else {
                &mut b
            };
            let Some(parent) = self.block(*later).parent else {
                fault!("{}", super::tree::UNSTRUCTURED)
            };
            *later = parent;
        }
        Ok(a)
    }
}
