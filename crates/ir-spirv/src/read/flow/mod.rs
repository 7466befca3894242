//! From a function's graph of blocks to the IR's tree.
//!
//! [`graph`] gives each reachable block a role and a parent. [`tree`] then walks from the entry
//! with a stack of tasks: a branch to a block whose construct is open becomes a jump, and any
//! other block goes where its one predecessor ends. [`scope`] brings values out of closed regions.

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

/// How control comes to a block, back edges aside.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    /// It is not known to be reached or named.
    #[default]
    Unseen,
    /// From its parent alone.
    Child,
    /// From several blocks under its parent, although no merge instruction says so.
    Join,
    /// As the merge block of its parent.
    Merge,
    /// As the continue target of its parent.
    Continue,
    /// As a case of its parent.
    Case,
}

#[derive(Clone, Default)]
pub(super) struct Block {
    id: u32,
    /// The offsets of its first instruction, and of the one after its last phi.
    start: u32,
    pub(super) phis_end: u32,
    /// The offsets of its merge instruction, or 0, and of its terminator.
    pub(super) merge: u32,
    pub(super) terminator: u32,

    /// Its place in reverse post-order, from 1; 0 if it is unreachable.
    order: u32,
    role: Role,
    parent: Option<BlockId>,
    /// The last of the joins that it is the parent of; and for a join, the one before it.
    last_join: Option<BlockId>,
    earlier_join: Option<BlockId>,
    /// The innermost case that it lies in.
    case: Option<BlockId>,
    /// For a case: the one that it falls into, and whether another falls into it.
    falls_into: Option<BlockId>,
    fallen_into: bool,

    /// Where a branch to it goes, while the construct that it belongs to is open.
    label: Option<Label>,
    built: bool,
    /// Which pair of its phis the last branch to it matched.
    phi_hint: u32,
}

impl Block {
    pub(super) fn new(id: u32, start: usize) -> Self {
        Self {
            id,
            start: start as u32,
            ..Self::default()
        }
    }
}

/// Buffers that outlive a function.
#[derive(Default)]
pub(super) struct Scratch {
    search: Vec<(BlockId, bool)>,
    order: Vec<BlockId>,
    targets: Vec<BlockId>,
    tasks: Vec<tree::Task>,
}

impl Reader<'_> {
    #[inline]
    fn block(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}
