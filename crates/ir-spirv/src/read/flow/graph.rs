//! Gives each block of a function its [`Role`] and its parent.
//!
//! Blocks are visited in reverse post-order, so all forward edges into a block are seen before the
//! block itself. The first merge instruction or branch that names a block decides its role. That is
//! the outermost one, as it should be: a `break` in an `if` does not own the loop's merge block.

use std::ops::Range;

use spirv::Op;

use super::{BlockId, Role, Scratch, UNSTRUCTURED};
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{first, word};
use crate::read::{Reader, limits};

/// A merge instruction.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub(super) block: BlockId,
    /// The continue target, if it is a loop's.
    pub(super) continue_target: Option<BlockId>,
    /// The bits of its loop control or selection control.
    pub(super) control: u32,
}

/// A step of the depth-first search that orders the blocks.
pub(super) enum SearchStep {
    Enter(BlockId),
    /// Comes off the stack once everything that the block leads to has been searched.
    Finish(BlockId),
}

impl Reader<'_> {
    /// The block whose label is `id`, which must belong to the current function.
    #[inline]
    pub(super) fn block_named(&self, id: u32) -> Fallible<BlockId> {
        match self.ids.def(id) {
            Def::Block(block) if self.scopes.blocks.contains(&(block.0 as usize)) => Ok(block),
            _ => Err(self.ids.misuse(id, "a block of this function")),
        }
    }

    /// The merge instruction of `block`, which becomes the instruction being read.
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
                continue_target: Some(self.block_named(second)?),
                control: word(rest, 0)?,
            }
        } else {
            Merge {
                block,
                continue_target: None,
                control: second,
            }
        }))
    }

    /// Fills `targets` with the successors of `block`. Returns whether they are the cases of a
    /// switch, which they are not if the switch has only one target.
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

    /// Gives a role and a parent to each reachable one of a function's `blocks`.
    pub(super) fn assign_roles(&mut self, blocks: Range<usize>, scratch: &mut Scratch) -> Fallible {
        let entry = BlockId::at(blocks.start);
        self.number_blocks(entry, scratch)?;
        self.block(entry).role = Role::Child;
        for &block in &scratch.order {
            self.link_to_parent(block);
            if let Some(merge) = self.merge_of(block)? {
                self.claim(merge.block, Role::Merge, block);
                if let Some(target) = merge.continue_target {
                    self.claim(target, Role::Continue, block);
                }
            }
            let is_switch = self.successors(block, &mut scratch.targets)?;
            for &target in &scratch.targets {
                self.record_edge(block, target, is_switch)?;
            }
        }
        Ok(())
    }

    /// Puts the reachable blocks in reverse post-order.
    fn number_blocks(&mut self, entry: BlockId, scratch: &mut Scratch) -> Fallible {
        scratch.order.clear();
        scratch.search.push(SearchStep::Enter(entry));
        while let Some(step) = scratch.search.pop() {
            match step {
                SearchStep::Enter(block) if self.block(block).is_reachable() => {}
                SearchStep::Enter(block) => {
                    // Marks the block as found. Its real number is known only at the end.
                    self.block(block).order = 1;
                    scratch.search.push(SearchStep::Finish(block));
                    self.successors(block, &mut scratch.targets)?;
                    let successors = scratch.targets.iter().copied();
                    scratch.search.extend(successors.map(SearchStep::Enter));
                }
                SearchStep::Finish(block) => scratch.order.push(block),
            }
        }
        scratch.order.reverse();
        for (order, &block) in (1..).zip(&scratch.order) {
            self.block(block).order = order;
        }
        Ok(())
    }

    /// Records what follows from the role and parent of `block`, which are final now that all of
    /// its forward edges have been seen.
    fn link_to_parent(&mut self, block: BlockId) {
        let Some(parent) = self.block(block).parent else {
            return;
        };
        let role = self.block(block).role;
        self.block(block).enclosing_case = if role == Role::Case {
            Some(block)
        } else {
            self.block(parent).enclosing_case
        };
        if role == Role::Join {
            let earlier = self.block(parent).last_join.replace(block);
            self.block(block).earlier_join = earlier;
        }
    }

    /// Gives `target` a role, unless an enclosing construct has given it one.
    fn claim(&mut self, target: BlockId, role: Role, parent: BlockId) {
        let target = self.block(target);
        if target.role == Role::Unseen {
            target.role = role;
            target.parent = Some(parent);
        }
    }

    /// Updates the role of `to` for a branch from `from`.
    fn record_edge(&mut self, from: BlockId, to: BlockId, is_switch: bool) -> Fallible {
        if self.block(to).order <= self.block(from).order {
            return self.check_back_edge(to);
        }
        match (self.block(to).role, self.block(to).parent) {
            (Role::Unseen, _) => {
                let role = if is_switch { Role::Case } else { Role::Child };
                self.claim(to, role, from);
            }
            // A second way in: the block has to come after a construct that holds both ways.
            (Role::Child | Role::Join, Some(parent)) => {
                let ancestor = self.common_ancestor(parent, from)?;
                self.block(to).role = Role::Join;
                self.block(to).parent = Some(ancestor);
            }
            // Only a fall-through reaches a case from anywhere but its switch.
            (Role::Case, Some(switch)) if switch != from => {
                let case = self.block(from).enclosing_case;
                let Some(case) = case.filter(|&case| self.block(case).parent == Some(switch))
                else {
                    fault!("it enters a case from outside its switch")
                };
                self.block(case).falls_into = Some(to);
                self.block(to).fallen_into = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_back_edge(&mut self, to: BlockId) -> Fallible {
        let branch_offset = self.offset;
        let merge = self.merge_of(to)?;
        if merge.is_none_or(|merge| merge.continue_target.is_none()) {
            self.offset = branch_offset;
            fault!("it branches back to a block that is not a loop header");
        }
        Ok(())
    }

    /// The nearest block that both `a` and `b` descend from. A parent precedes its children in
    /// reverse post-order, so the later of the two is never the answer and can move up.
    fn common_ancestor(&mut self, mut a: BlockId, mut b: BlockId) -> Fallible<BlockId> {
        while a != b {
            self.budget.spend(1, "structuring this branch")?;
            if self.block(a).order <= self.block(b).order {
                std::mem::swap(&mut a, &mut b);
            }
            let Some(parent) = self.block(a).parent else {
                fault!("{UNSTRUCTURED}")
            };
            a = parent;
        }
        Ok(a)
    }
}
