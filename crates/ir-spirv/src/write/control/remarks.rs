//! The debug remarks of one function, while it is not known which of its blocks stay.

use std::ops::Range;

use super::Block;
use crate::write::debug::Remark;

/// The remarks of each block, by its number. It is empty for a shader without debug information.
#[derive(Default)]
pub(super) struct Remarks(Vec<BlockRemarks>);

#[derive(Default)]
struct BlockRemarks {
    /// Those that stand before all its code, from paths that have no block of their own.
    on_entry: Vec<Remark>,
    /// Each with the position in the function's code that it stands before.
    in_code: Vec<(usize, Remark)>,
}

impl Remarks {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn of(&mut self, block: Block) -> &mut BlockRemarks {
        if self.0.len() <= block.index() {
            self.0.resize_with(block.index() + 1, Default::default);
        }
        &mut self.0[block.index()]
    }

    pub(super) fn add(&mut self, block: Block, position: usize, remark: Remark) {
        self.of(block).in_code.push((position, remark));
    }

    /// Says at the start of `block` what is still true of a remark on one of the ways to it.
    pub(super) fn add_on_the_way(&mut self, block: Block, remark: &Remark) {
        self.of(block).on_entry.extend(remark.blurred());
    }

    /// Hands the remarks of `idle`, which is skipped, to the block that it went to.
    pub(super) fn bypass(&mut self, idle: Block, onward: Block) {
        if self.is_empty() {
            return;
        }
        let BlockRemarks { on_entry, in_code } = std::mem::take(self.of(idle));
        for remark in on_entry
            .iter()
            .chain(in_code.iter().map(|(_, remark)| remark))
        {
            self.add_on_the_way(onward, remark);
        }
    }

    /// Takes the remarks of `block`, whose `code` is about to be written at the position `start`.
    pub(super) fn take(
        &mut self,
        block: Block,
        code: &Range<usize>,
        start: usize,
        out: &mut Vec<(usize, Remark)>,
    ) {
        let BlockRemarks { on_entry, in_code } = std::mem::take(self.of(block));
        out.extend(on_entry.into_iter().map(|remark| (start, remark)));
        for (position, remark) in in_code {
            out.push((start + position - code.start, remark));
        }
    }
}
