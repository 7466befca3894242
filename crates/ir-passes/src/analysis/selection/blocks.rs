//! A function's control-flow tree, seen as a graph of basic blocks.

use std::fmt;
use std::ops::Index;

use ir_core::{Function, Handle, Inst, Label, Op, Shader, Table, Value};

use super::Move;

/// A basic block. Blocks are numbered from 0 in program order, and print as `b0`, `b1` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);

impl Handle for BlockId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

/// Instructions that run one after another, and where control goes then.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// The label whose marker starts the block. [`Shader::label_op`] tells a loop's head from the
    /// point where a construct's invocations meet again. An empty block that only splits an edge
    /// has none.
    pub label: Option<Label>,
    /// The instructions, without markers and terminators.
    pub insts: Vec<Inst>,
    /// How it ends.
    pub exit: Exit,
    /// The blocks that can run just before it, in program order.
    pub predecessors: Vec<BlockId>,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Goes on to one block, after the moves of [`Blocks::copies`].
    Jump {
        /// The next block.
        target: BlockId,
        /// The instruction whose sources are the values of the target's parameters.
        arguments: Inst,
    },
    /// Goes one of two ways.
    Branch {
        /// A boolean.
        condition: Value,
        /// Where to go if it is true.
        then_block: BlockId,
        /// Where to go if it is false.
        else_block: BlockId,
    },
    /// Goes one of many ways.
    Switch {
        /// An integer.
        selector: Value,
        /// The ways. Exactly one is the default.
        arms: Vec<SwitchArm>,
    },
    /// Leaves the function, with its result if it has one.
    Return(Option<Value>),
    /// No invocation gets here.
    Unreachable,
}

/// One way out of an [`Exit::Switch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwitchArm {
    /// The case. [`Shader::selectors`] says when it is picked.
    pub case: Label,
    /// Where to go then.
    pub target: BlockId,
}

impl Block {
    /// The blocks that can run next.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let (targets, arms) = match &self.exit {
            Exit::Jump { target, .. } => ([Some(*target), None], &[][..]),
            Exit::Branch {
                then_block,
                else_block,
                ..
            } => ([Some(*then_block), Some(*else_block)], &[][..]),
            Exit::Switch { arms, .. } => ([None, None], &arms[..]),
            Exit::Return(_) | Exit::Unreachable => ([None, None], &[][..]),
        };
        targets
            .into_iter()
            .flatten()
            .chain(arms.iter().map(|arm| arm.target))
    }

    /// The values that its predecessors hand over: what other IRs call phis.
    pub fn params<'s>(&self, shader: &'s Shader) -> &'s [Value] {
        self.label.map_or(&[], |label| shader.params(label))
    }
}

/// The basic blocks of one function. Index it with a [`BlockId`].
///
/// - Blocks that no path from the entry reaches are left out.
/// - Every edge leads to a later block, except the one edge back to the head of each loop. The
///   blocks of the loop are those from its head to that edge.
/// - No edge is critical. A block with parameters or with several predecessors is reached only by
///   [`Exit::Jump`], so the moves for an edge always belong at the end of the block that it leaves.
#[derive(Clone, Debug)]
pub struct Blocks {
    blocks: Vec<Block>,
    by_label: Table<Label, Option<BlockId>>,
}

impl Blocks {
    /// Splits `function` into blocks.
    pub fn new(shader: &Shader, function: Function) -> Self {
        let mut graph = Self {
            blocks: Vec::new(),
            by_label: Table::new(),
        };
        // A block's successors get their numbers after it, so exits are filled in afterwards.
        let last_insts = graph.find_blocks(shader, function);
        for (id, last) in graph.ids().zip(last_insts) {
            graph.blocks[id.index()].exit = graph.exit_for(shader, id, last);
            let successors: Vec<_> = graph[id].successors().collect();
            for successor in successors {
                graph.blocks[successor.index()].predecessors.push(id);
            }
        }
        graph
    }

    /// The block where the function starts.
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    /// All blocks, in program order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The block that starts at the marker of `label`. There is none if the marker cannot be
    /// reached, or if it opens a `block` or a `switch`.
    pub fn starting_at(&self, label: Label) -> Option<BlockId> {
        self.by_label[label]
    }

    /// If `block` is the head of a loop, the block that jumps back to it.
    pub fn back_edge_to(&self, block: BlockId) -> Option<BlockId> {
        let last = self[block].predecessors.last().copied();
        last.filter(|&predecessor| predecessor >= block)
    }

    /// The parallel copy at the end of `block`: each parameter of the next block gets its value.
    ///
    /// All sources are read before any parameter is written. [`sequence_copies`](super::sequence_copies)
    /// turns that into single moves. A source may be a constant or undefined.
    pub fn copies(&self, shader: &Shader, block: BlockId) -> impl Iterator<Item = Move<Value>> {
        let pairs = match self[block].exit {
            Exit::Jump { target, arguments } => Some(
                self[target]
                    .params(shader)
                    .iter()
                    .zip(shader.srcs(arguments)),
            ),
            _ => None,
        };
        pairs
            .into_iter()
            .flatten()
            .map(|(&to, from)| Move { to, from })
    }

    /// Makes the blocks, without their edges. Returns the marker or terminator that ends each.
    fn find_blocks(&mut self, shader: &Shader, function: Function) -> Vec<Inst> {
        let mut last_insts = Vec::new();
        // The labels that some block found so far leads to.
        let mut is_reached = Table::<Label, bool>::new();
        is_reached[shader[function].body()] = true;
        for inst in shader.body(function) {
            let op = shader.op(inst);
            let is_in_block = last_insts.len() < self.blocks.len();
            if is_in_block {
                match op {
                    Op::Block(_) => continue,
                    Op::If(head) => {
                        is_reached[head] = true;
                        is_reached[shader.next_label(head)] = true;
                    }
                    Op::Loop(target) | Op::Jump(target) => is_reached[target] = true,
                    Op::Switch(_) | Op::Return | Op::Unreachable => {}
                    _ => {
                        let open = self.blocks.last_mut().expect("the walk is in a block");
                        open.insts.push(inst);
                        continue;
                    }
                }
                last_insts.push(inst);
                if let Op::Switch(head) = op {
                    // The previous case may fall into a case, so each arm gets a block of its own.
                    for case in shader.cases(head) {
                        is_reached[case] = true;
                        self.add_block(None);
                        last_insts.push(shader.marker(case));
                    }
                }
            }
            if let Some(label) = op.label().filter(|&label| is_reached[label]) {
                self.by_label[label] = Some(self.add_block(Some(label)));
            }
        }
        assert_eq!(
            last_insts.len(),
            self.blocks.len(),
            "every region has a terminator"
        );
        last_insts
    }

    fn add_block(&mut self, label: Option<Label>) -> BlockId {
        let id = BlockId(self.blocks.len() as u32);
        self.blocks.push(Block {
            label,
            insts: Vec::new(),
            exit: Exit::Unreachable,
            predecessors: Vec::new(),
        });
        id
    }

    /// The exit of `block`, which ends at `last`.
    fn exit_for(&self, shader: &Shader, block: BlockId, last: Inst) -> Exit {
        let block_at = |label| self.by_label[label].expect("what a block leads to is reached");
        match shader.op(last) {
            Op::Jump(label) | Op::Loop(label) | Op::Case(label) => Exit::Jump {
                target: block_at(label),
                arguments: last,
            },
            Op::If(head) => Exit::Branch {
                condition: shader.src(last, 0),
                then_block: block_at(head),
                else_block: block_at(shader.next_label(head)),
            },
            Op::Switch(head) => {
                // The blocks of the arms follow at once.
                let targets = (block.0 + 1..).map(BlockId);
                let arms = shader.cases(head).zip(targets);
                Exit::Switch {
                    selector: shader.src(last, 0),
                    arms: arms
                        .map(|(case, target)| SwitchArm { case, target })
                        .collect(),
                }
            }
            Op::Return => Exit::Return(shader.srcs(last).next()),
            Op::Unreachable => Exit::Unreachable,
            op => unreachable!("{op:?} ends no block"),
        }
    }
}

impl Index<BlockId> for Blocks {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}
