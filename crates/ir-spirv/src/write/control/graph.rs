//! One function's blocks, held back until it is known which of them need to be written.

use std::ops::Range;

use spirv::Op;

use crate::write::words::{Id, Ids, Section};

/// A block of the function being written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::write) struct Block(usize);

/// The merge instruction of a header, with its control mask.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Header {
    #[default]
    None,
    Selection {
        merge: Block,
        control: u32,
    },
    Loop {
        merge: Block,
        next: Block,
        control: u32,
    },
}

/// How a block ends.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Branch {
    /// Its code ends in a terminator with no successor.
    #[default]
    None,
    Always,
    /// The first edge is for true.
    If(Id),
    /// The first edge is the default. `wide` selectors take two words.
    Switch {
        selector: Id,
        wide: bool,
    },
}

#[derive(Clone)]
struct Edge {
    to: Block,
    /// A value for each phi of `to`, in `Graph::arguments`.
    arguments: Range<usize>,
    /// The selector's value, on an edge of a switch.
    case: u64,
}

#[derive(Clone, Default)]
struct BlockData {
    /// Its code, after that of a block that it has absorbed.
    absorbed: Range<usize>,
    code: Range<usize>,
    phis: Range<usize>,
    edges: Range<usize>,
    header: Header,
    branch: Branch,
    /// The operands of an `OpLine` for the branch.
    line: Option<[u32; 3]>,
    /// The header of the innermost construct. A loop's header is its own.
    parent: Block,
    incoming: u32,
    /// A predecessor.
    from: Block,
    /// Whether a merge instruction names it.
    named: bool,
    is_continue_target: bool,
    dropped: bool,
    label: Id,
    /// The last of the edges to it, in `Graph::links`.
    last_link: Option<usize>,
}

#[derive(Default)]
pub(in crate::write) struct Graph {
    /// The instructions of all blocks, less labels, phis and branches.
    pub(in crate::write) code: Section,
    blocks: Vec<BlockData>,
    layout: Vec<Block>,
    edges: Vec<Edge>,
    arguments: Vec<Id>,
    /// The type and result of each phi.
    phis: Vec<[Id; 2]>,
    /// For each edge to a block with phis: its origin, its arguments, and the edge before it.
    links: Vec<(Id, usize, Option<usize>)>,
}

impl Graph {
    /// Room for the code of this many instructions.
    pub(in crate::write) fn with_capacity(insts: usize) -> Self {
        Self {
            code: Section::with_capacity(5 * insts),
            ..Self::default()
        }
    }

    /// Forgets the last function, and starts the entry block of the next.
    pub(super) fn begin(&mut self) {
        self.code.clear();
        self.blocks.clear();
        self.layout.clear();
        self.edges.clear();
        self.arguments.clear();
        self.phis.clear();
        self.links.clear();
        let entry = self.add();
        self.start(entry, entry);
    }

    pub(super) fn add(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() - 1)
    }

    /// The block that was started last.
    pub(in crate::write) fn current(&self) -> Block {
        self.layout.last().copied().unwrap_or_default()
    }

    pub(super) fn parent(&self, block: Block) -> Block {
        self.blocks[block.0].parent
    }

    pub(super) fn is_header(&self, block: Block) -> bool {
        self.blocks[block.0].header != Header::None
    }

    /// Makes `block` the one that code goes to. The one before must have been ended.
    pub(super) fn start(&mut self, block: Block, parent: Block) {
        let data = &mut self.blocks[block.0];
        data.parent = parent;
        data.code = self.code.len()..self.code.len();
        data.phis = self.phis.len()..self.phis.len();
        data.edges = self.edges.len()..self.edges.len();
        self.layout.push(block);
    }

    pub(super) fn phi(&mut self, ty: Id, result: Id) {
        let block = self.current();
        self.phis.push([ty, result]);
        self.blocks[block.0].phis.end += 1;
    }

    pub(super) fn set_header(&mut self, header: Header) {
        let block = self.current();
        self.blocks[block.0].header = header;
        if let Header::Selection { merge, .. } | Header::Loop { merge, .. } = header {
            self.blocks[merge.0].named = true;
        }
        if let Header::Loop { next, .. } = header {
            self.blocks[next.0].named = true;
            self.blocks[next.0].is_continue_target = true;
        }
    }

    /// Ends the current block. Its edges are added next.
    pub(super) fn end(&mut self, branch: Branch, line: Option<[u32; 3]>) {
        let block = self.current();
        let data = &mut self.blocks[block.0];
        (data.code.end, data.branch, data.line) = (self.code.len(), branch, line);
    }

    pub(super) fn edge(&mut self, to: Block, arguments: &[Id], case: u64) {
        let (from, first) = (self.current(), self.arguments.len());
        self.arguments.extend_from_slice(arguments);
        self.edges.push(Edge {
            to,
            arguments: first..self.arguments.len(),
            case,
        });
        self.blocks[from.0].edges.end += 1;
        self.blocks[to.0].incoming += 1;
        self.blocks[to.0].from = from;
    }

    fn edges(&self, block: Block) -> &[Edge] {
        &self.edges[self.blocks[block.0].edges.clone()]
    }

    /// The one edge of a block that does nothing but branch.
    fn passage(&self, block: Block) -> Option<Edge> {
        let data = &self.blocks[block.0];
        let idle = data.code.is_empty() && data.absorbed.is_empty() && data.phis.is_empty();
        (idle && data.branch == Branch::Always && data.header == Header::None)
            .then(|| self.edges(block)[0].clone())
    }

    /// Sends the edge at `index`, which leaves `from`, past the idle block that it goes to.
    fn bypass(&mut self, from: Block, index: usize, onward: Edge) {
        let idle = self.edges[index].to;
        self.blocks[idle.0].dropped = true;
        self.blocks[onward.to.0].from = from;
        self.edges[index] = Edge {
            case: self.edges[index].case,
            ..onward
        };
    }

    fn bypass_in_conditional(&mut self, block: Block) {
        let first = self.blocks[block.0].edges.start;
        // SPIRV-Cross can leave out the `continue` of a selection. A loop's own test is the other
        // way round: after an empty body, the continue part would all go into the `for` line.
        let may_continue = matches!(self.blocks[block.0].header, Header::Loop { .. });
        for (index, other) in [(first, first + 1), (first + 1, first)] {
            let to = self.edges[index].to;
            if let Some(onward) = self.passage(to)
                && !self.blocks[to.0].named
                && self.blocks[to.0].incoming == 1
                && onward.to != self.edges[other].to
                && (may_continue || !self.blocks[onward.to.0].is_continue_target)
            {
                self.bypass(block, index, onward);
            }
        }
    }

    /// Empty cases go straight to the merge block, as long as they all bring it the same values.
    fn bypass_in_switch(&mut self, block: Block, merge: Block) {
        let mut brought: Option<Range<usize>> = None;
        let edges = self.blocks[block.0].edges.clone();
        let mut index = edges.start;
        while index < edges.end {
            let to = self.edges[index].to;
            let count = self.edges[index..edges.end]
                .iter()
                .take_while(|e| e.to == to)
                .count();
            if let Some(onward) = self.passage(to)
                && onward.to == merge
                && self.blocks[to.0].incoming as usize == count
                && self.arguments[brought.get_or_insert(onward.arguments.clone()).clone()]
                    == self.arguments[onward.arguments.clone()]
            {
                (index..index + count).for_each(|at| self.bypass(block, at, onward.clone()));
            }
            index += count;
        }
    }

    /// Where only one side of an if goes on, or neither, one side can be the merge block.
    fn shorten_selection(&mut self, block: Block, merge: Block, control: u32) {
        let is_side = |side: Block| {
            let data = &self.blocks[side.0];
            data.parent == block && data.incoming == 1 && !data.named
        };
        let BlockData { incoming, from, .. } = self.blocks[merge.0];
        let edges = self.blocks[block.0].edges.clone();
        let last = self.edges[edges.end - 1].to;
        if incoming == 0 && is_side(last) {
            self.blocks[merge.0].dropped = true;
            self.blocks[last.0].named = true;
            self.blocks[block.0].header = Header::Selection {
                merge: last,
                control,
            };
        } else if incoming == 1
            && is_side(from)
            && self.blocks[from.0].branch == Branch::Always
            && let Some(edge) = self.edges[edges].iter_mut().find(|edge| edge.to == from)
        {
            edge.to = merge;
            self.blocks[from.0].dropped = true;
            self.blocks[merge.0].absorbed = self.blocks[from.0].code.clone();
        }
    }

    fn simplify(&mut self) {
        for index in 0..self.layout.len() {
            let block = self.layout[index];
            match (self.blocks[block.0].branch, self.blocks[block.0].header) {
                (Branch::If(_), header) => {
                    self.bypass_in_conditional(block);
                    if let Header::Selection { merge, control } = header {
                        self.shorten_selection(block, merge, control);
                    }
                }
                (Branch::Switch { .. }, Header::Selection { merge, .. }) => {
                    self.bypass_in_switch(block, merge);
                }
                _ => {}
            }
        }
        self.layout.retain(|block| !self.blocks[block.0].dropped);
    }

    /// Writes the blocks, with `locals` at the start of the first.
    pub(super) fn finish(&mut self, locals: &Section, ids: &mut Ids, out: &mut Section) {
        self.simplify();
        for &block in &self.layout {
            let label = ids.next();
            self.blocks[block.0].label = label;
            for edge in &self.edges[self.blocks[block.0].edges.clone()] {
                let to = &mut self.blocks[edge.to.0];
                let is_listed = to.last_link.is_some_and(|link| self.links[link].0 == label);
                if !to.phis.is_empty() && !is_listed {
                    let earlier = to.last_link.replace(self.links.len());
                    self.links.push((label, edge.arguments.start, earlier));
                }
            }
        }
        for (position, &block) in self.layout.iter().enumerate() {
            let data = &self.blocks[block.0];
            out.push(Op::Label, &[data.label]);
            if position == 0 {
                out.append(locals);
            }
            for (index, phi) in self.phis[data.phis.clone()].iter().enumerate() {
                let links = std::iter::successors(data.last_link, |&link| self.links[link].2);
                let pairs = links.map(|link| self.links[link]);
                let pairs =
                    pairs.flat_map(|(from, first, _)| [self.arguments[first + index], from]);
                out.push_all(Op::Phi, phi.iter().copied().chain(pairs));
            }
            out.append_part(&self.code, data.absorbed.clone());
            out.append_part(&self.code, data.code.clone());
            self.write_branch(block, out);
        }
    }

    fn write_branch(&self, block: Block, out: &mut Section) {
        let (data, edges) = (&self.blocks[block.0], self.edges(block));
        let label = |block: Block| self.blocks[block.0].label;
        if let Some(line) = data.line {
            out.push(Op::Line, &line);
        }
        match data.header {
            Header::None => {}
            Header::Selection { merge, control } => {
                out.push(Op::SelectionMerge, &[label(merge), control]);
            }
            Header::Loop {
                merge,
                next,
                control,
            } => {
                out.push(Op::LoopMerge, &[label(merge), label(next), control]);
            }
        }
        let to = |index: usize| label(edges[index].to);
        match data.branch {
            Branch::None => {}
            Branch::Always => out.push(Op::Branch, &[to(0)]),
            Branch::If(condition) => out.push(Op::BranchConditional, &[condition, to(0), to(1)]),
            Branch::Switch { selector, wide } => {
                let cases = edges[1..]
                    .iter()
                    .filter(|edge| edge.to != edges[0].to)
                    .flat_map(|edge| {
                        let high = wide.then_some((edge.case >> 32) as u32);
                        [Some(edge.case as u32), high, Some(label(edge.to))]
                            .into_iter()
                            .flatten()
                    });
                out.push_all(Op::Switch, [selector, to(0)].into_iter().chain(cases));
            }
        }
    }
}
