//! From a function's graph of blocks to the IR's tree.
//!
//! # The model
//!
//! SPIR-V has blocks, branches and phis. The IR has nested constructs, and a jump can only go to a
//! label of a construct around it: its end, its continue part, or its next case. So each reachable
//! block gets a [`Role`] and a *parent*, which together say where in the tree its code goes:
//!
//! | role | where its code goes | a branch to it becomes |
//! |---|---|---|
//! | `Child` | where its only predecessor branches to it | the code itself |
//! | `Merge` | after the construct that its parent heads | a jump to that construct's end |
//! | `Continue` | in the continue part of its parent's loop | a jump to that part |
//! | `Case` | in a case of its parent's switch | the code itself, or a fall-through |
//! | `Join` | after a new `block` around its parent's branch | a jump to that block's end |
//!
//! [`graph`] assigns the roles, and [`tree`] then builds the function from its entry. [`phi`] turns
//! phis into the parameters of labels, and [`escape`] does the same for any other value that is
//! used after its region has ended.
//!
//! # Example
//!
//! The two sides meet at `%join`, which no merge instruction names. The inner `block` ends at
//! `%join`, and the outer one at `%end`.
//!
//! ```text
//!         OpSelectionMerge %end               block ^0 {
//!         OpBranchConditional %c %then %else    %x = block ^1 {
//! %then:  OpBranch %join                          if %c { break ^1, %a }
//! %else:  OpBranch %join                          else { break ^1, %b }
//! %join:  %x = OpPhi %a %then %b %else            unreachable
//!         OpStore %out %x                       }
//!         OpBranch %end                         store %out, %x
//! %end:   OpReturn                            }
//! ```
//!
//! # Why it is sound
//!
//! Each block is built at most once, and each branch becomes either its target's code or a jump to
//! the label at which that code starts. Every path through the tree is therefore the same path
//! through the graph. No code is copied, and each merge instruction still ends a construct at its
//! merge block, so invocations reconverge where the module says that they do.
//!
//! None of this trusts the roles. A block has a label to jump to only while the builder is inside
//! the construct that owns it. Any other branch, and any second attempt to build a block, is
//! refused as unstructured. The validator then checks the finished tree.

mod escape;
mod graph;
mod phi;
mod scope;
mod switch;
mod tree;

use ir_core::Label;

pub(super) use self::scope::{RegionId, Scopes};
use super::Reader;

/// A block, by its position among all of the module's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BlockId(u32);

impl BlockId {
    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

/// How control reaches a block, not counting back edges.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    /// No reachable branch or merge instruction has named it yet.
    #[default]
    Unseen,
    /// From its parent alone.
    Child,
    /// From several blocks, although no merge instruction says so. Its parent is their nearest
    /// common ancestor.
    Join,
    /// As the merge block of its parent.
    Merge,
    /// As the continue target of its parent.
    Continue,
    /// As a case of its parent.
    Case,
}

/// A SPIR-V block. Offsets count words from the start of the module.
#[derive(Clone, Default)]
pub(super) struct Block {
    // Found by the first scan.
    /// The id of its `OpLabel`.
    id: u32,
    /// The offset of the instruction after its `OpLabel`.
    start: u32,
    /// The offset of the instruction after its last phi, or 0 if it has no phi.
    pub(super) phis_end: u32,
    /// The offset of its merge instruction, or 0 if it has none.
    pub(super) merge: u32,
    /// The offset of its terminator.
    pub(super) terminator: u32,

    // Filled in by `graph`.
    /// Its position in reverse post-order, from 1. It stays 0 if the block is unreachable.
    order: u32,
    role: Role,
    parent: Option<BlockId>,
    /// The head of a list of the joins whose parent this is, latest first.
    last_join: Option<BlockId>,
    /// For a join: the next entry of its parent's list.
    earlier_join: Option<BlockId>,
    /// The first block of the innermost case that it lies in.
    enclosing_case: Option<BlockId>,
    /// For a case: the case that it falls through to.
    falls_into: Option<BlockId>,
    /// For a case: whether another falls through to it.
    fallen_into: bool,

    // Updated while the tree is built.
    /// What a branch to it jumps to, while the construct that owns it is open.
    label: Option<Label>,
    built: bool,
    /// Which (value, predecessor) pair of its phis the last branch to it matched.
    phi_hint: u32,
}

impl Block {
    fn is_reachable(&self) -> bool {
        self.order != 0
    }

    pub(super) fn new(id: u32, start: usize) -> Self {
        Self {
            id,
            start: start as u32,
            ..Self::default()
        }
    }
}

/// Buffers that are reused from one function to the next.
#[derive(Default)]
pub(super) struct Scratch {
    search: Vec<graph::SearchStep>,
    /// The reachable blocks, in reverse post-order.
    order: Vec<BlockId>,
    /// The successors of one block.
    targets: Vec<BlockId>,
    tasks: Vec<tree::Task>,
}

/// The message for a branch that the tree cannot express.
const UNSTRUCTURED: &str =
    "the control flow here is not structured: it leaves or enters a construct in the wrong place";

impl Reader<'_> {
    #[inline]
    fn block(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}
