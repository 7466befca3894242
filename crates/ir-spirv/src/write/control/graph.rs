//! One function's blocks, held back until it is known which of them need to be written.
//!
//! The tree gives each region a block, even an empty `else`. [`Graph::finish`] sends edges past
//! such idle blocks, and only then gives out labels and writes phis, branches and merge
//! instructions. An idle block has no code and no phis, so an edge that skips it runs the same
//! instructions. It is kept where SPIR-V needs it: if a merge instruction names it, or if two edges
//! from one block would bring different values to one phi.

use std::ops::Range;

use spirv::Op;

use super::remarks::Remarks;
use crate::write::debug::Remark;
use crate::write::words::{Id, Ids, Section};

/// A block of the function being written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::write) struct Block(usize);

impl Block {
    pub(super) fn index(self) -> usize {
        self.0
    }
}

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
        continue_target: Block,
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

/// The ranges here index the vectors of the [`Graph`].
#[derive(Clone, Default)]
struct BlockData {
    /// A dropped block whose code this one has taken over. That comes before `code`.
    absorbed: Option<Block>,
    code: Range<usize>,
    phis: Range<usize>,
    /// The edges that leave it.
    edges: Range<usize>,
    header: Header,
    /// The operands of its loop control, in `Graph::arguments`.
    control_operands: Range<usize>,
    branch: Branch,
    /// The operands of an `OpLine` for the branch.
    line: Option<[u32; 3]>,
    /// The header of the innermost construct around it. A loop's header is its own parent.
    parent: Block,
    /// How many edges come to it.
    incoming: u32,
    /// One of its predecessors. It is used only if there is no other.
    from: Block,
    /// Whether a merge instruction names it.
    named: bool,
    is_continue_target: bool,
    dropped: bool,
    label: Id,
    /// The head of the list of its predecessors, in `Graph::predecessors`.
    last_predecessor: Option<usize>,
}

#[derive(Clone, Copy)]
struct PhiResult {
    ty: Id,
    id: Id,
}

/// An entry of the list of a block's predecessors. Only blocks with phis have such a list.
#[derive(Clone, Copy)]
struct Predecessor {
    label: Id,
    /// Where its values for the phis start in `Graph::arguments`.
    first_argument: usize,
    earlier: Option<usize>,
}

#[derive(Default)]
pub(in crate::write) struct Graph {
    /// The instructions of all blocks, less labels, phis and branches.
    pub(in crate::write) code: Section,
    blocks: Vec<BlockData>,
    /// The blocks that have been started, in the order that they are written.
    layout: Vec<Block>,
    edges: Vec<Edge>,
    arguments: Vec<Id>,
    phis: Vec<PhiResult>,
    predecessors: Vec<Predecessor>,
    remarks: Remarks,
}

impl Graph {
    /// Room for the code of this many instructions, and the blocks of this many labels.
    pub(in crate::write) fn with_capacity(insts: usize, labels: usize) -> Self {
        Self {
            code: Section::with_capacity(5 * insts),
            blocks: Vec::with_capacity(labels),
            layout: Vec::with_capacity(labels),
            edges: Vec::with_capacity(2 * labels),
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
        self.predecessors.clear();
        self.remarks.clear();
        let entry = self.add();
        self.start(entry, entry);
    }

    /// A new block, which edges may go to before it is started.
    pub(super) fn add(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() - 1)
    }

    /// The block that was started last.
    pub(in crate::write) fn current(&self) -> Block {
        *self.layout.last().expect("`begin` starts the entry block")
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

    /// Gives the current block a phi. Each edge to the block brings one argument for it.
    pub(super) fn phi(&mut self, ty: Id, result: Id) {
        let block = self.current();
        self.phis.push(PhiResult { ty, id: result });
        self.blocks[block.0].phis.end += 1;
    }

    pub(super) fn set_header(&mut self, header: Header) {
        let block = self.current();
        self.blocks[block.0].header = header;
        if let Header::Selection { merge, .. } | Header::Loop { merge, .. } = header {
            self.blocks[merge.0].named = true;
        }
        if let Header::Loop {
            continue_target, ..
        } = header
        {
            let target = &mut self.blocks[continue_target.0];
            target.named = true;
            target.is_continue_target = true;
        }
    }

    /// Gives the current block's loop control its operands.
    pub(super) fn set_control_operands(&mut self, operands: &[u32]) {
        let block = self.current();
        let first = self.arguments.len();
        self.arguments.extend_from_slice(operands);
        self.blocks[block.0].control_operands = first..self.arguments.len();
    }

    /// Adds a remark at the end of the current block's code. It does not keep the block alive.
    pub(in crate::write) fn add_remark(&mut self, remark: Remark) {
        self.remarks.add(self.current(), self.code.len(), remark);
    }

    pub(super) fn add_remark_on_the_way(&mut self, block: Block, remark: &Remark) {
        self.remarks.add_on_the_way(block, remark);
    }

    /// Ends the current block. Its edges are added next.
    pub(super) fn end(&mut self, branch: Branch, line: Option<[u32; 3]>) {
        let block = self.current();
        let data = &mut self.blocks[block.0];
        data.code.end = self.code.len();
        data.branch = branch;
        data.line = line;
    }

    /// Adds an edge from the current block, with an argument for each phi of `to`.
    pub(super) fn edge(&mut self, to: Block, arguments: &[Id]) {
        self.case_edge(to, arguments, 0);
    }

    /// Adds the edge that a switch takes when its selector is `case`.
    pub(super) fn case_edge(&mut self, to: Block, arguments: &[Id], case: u64) {
        let from = self.current();
        let first = self.arguments.len();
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
    fn edge_of_idle(&self, block: Block) -> Option<Edge> {
        let data = &self.blocks[block.0];
        let has_no_code = |block: Block| self.blocks[block.0].code.is_empty();
        let idle =
            has_no_code(block) && data.absorbed.is_none_or(has_no_code) && data.phis.is_empty();
        (idle && data.branch == Branch::Always && data.header == Header::None)
            .then(|| self.edges(block)[0].clone())
    }

    /// Sends the edge at `index`, which leaves `from`, past the idle block that it goes to.
    fn bypass(&mut self, from: Block, index: usize, onward: Edge) {
        let idle = self.edges[index].to;
        self.blocks[idle.0].dropped = true;
        self.blocks[onward.to.0].from = from;
        self.remarks.bypass(idle, onward.to);
        self.edges[index] = Edge {
            case: self.edges[index].case,
            ..onward
        };
    }

    /// Sends each side of the conditional branch that ends `block` past an idle block, where it
    /// may.
    fn bypass_in_conditional(&mut self, block: Block) {
        let first = self.blocks[block.0].edges.start;
        // A selection must not branch straight to a continue target: SPIRV-Cross can lose that
        // `continue`. A loop's own test should: after an empty body, SPIRV-Cross would put the
        // whole continue part into the `for` line.
        let may_continue = matches!(self.blocks[block.0].header, Header::Loop { .. });
        for (index, other) in [(first, first + 1), (first + 1, first)] {
            let to = self.edges[index].to;
            if let Some(onward) = self.edge_of_idle(to)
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
        let mut agreed_arguments: Option<Range<usize>> = None;
        let edges = self.blocks[block.0].edges.clone();
        let mut start = edges.start;
        while start < edges.end {
            // A case has one edge for each of its values, and they stand together.
            let case = self.edges[start].to;
            let rest = self.edges[start..edges.end].iter();
            let count = rest.take_while(|edge| edge.to == case).count();
            let is_fallen_into = self.blocks[case.0].incoming as usize != count;
            if let Some(onward) = self.edge_of_idle(case)
                && onward.to == merge
                && !is_fallen_into
            {
                let agreed = agreed_arguments.get_or_insert(onward.arguments.clone());
                if self.arguments[agreed.clone()] == self.arguments[onward.arguments.clone()] {
                    for index in start..start + count {
                        self.bypass(block, index, onward.clone());
                    }
                }
            }
            start += count;
        }
    }

    /// Saves a block in an `if` like `if (c) return; else rest;`, by making one side the merge
    /// block.
    fn shorten_selection(&mut self, block: Block, merge: Block, control: u32) {
        let is_side = |side: Block| {
            let data = &self.blocks[side.0];
            data.parent == block && data.incoming == 1 && !data.named
        };
        let BlockData { incoming, from, .. } = self.blocks[merge.0];
        let edges = self.blocks[block.0].edges.clone();
        let last = self.edges[edges.end - 1].to;
        if incoming == 0 && is_side(last) {
            // Neither side goes on, so the merge block is unreachable. The `else` takes its place.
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
            // Only the side `from` goes on, so its code can move to the top of the merge block.
            edge.to = merge;
            self.blocks[from.0].dropped = true;
            self.blocks[merge.0].absorbed = Some(from);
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

    /// Writes the blocks, with `locals` at the start of the first. Each remark goes to `remarks`,
    /// with the position in `out` that it stands before.
    pub(super) fn finish(
        &mut self,
        locals: &Section,
        ids: &mut Ids,
        out: &mut Section,
        remarks: &mut Vec<(usize, Remark)>,
    ) {
        self.simplify();
        self.assign_labels(ids);
        let has_remarks = !self.remarks.is_empty();
        for (position, &block) in self.layout.iter().enumerate() {
            let data = &self.blocks[block.0];
            out.push(Op::Label, &[data.label]);
            if position == 0 {
                out.append(locals);
            }
            self.write_phis(data, out);
            if has_remarks {
                remarks.push((out.len(), Remark::Block));
            }
            for part in data.absorbed.into_iter().chain([block]) {
                let code = &self.blocks[part.0].code;
                if has_remarks {
                    self.remarks.take(part, code, out.len(), remarks);
                }
                out.append_part(&self.code, code.clone());
            }
            self.write_branch(block, out);
        }
    }

    /// Gives each block its label, and lists it as a predecessor of the blocks that it goes to.
    fn assign_labels(&mut self, ids: &mut Ids) {
        for &block in &self.layout {
            let label = ids.next();
            self.blocks[block.0].label = label;
            for edge in &self.edges[self.blocks[block.0].edges.clone()] {
                let to = &mut self.blocks[edge.to.0];
                // A switch may have several edges to one block, but a phi names it only once.
                let earlier = to.last_predecessor;
                let is_listed = earlier.is_some_and(|last| self.predecessors[last].label == label);
                if !to.phis.is_empty() && !is_listed {
                    to.last_predecessor = Some(self.predecessors.len());
                    self.predecessors.push(Predecessor {
                        label,
                        first_argument: edge.arguments.start,
                        earlier,
                    });
                }
            }
        }
    }

    fn write_phis(&self, block: &BlockData, out: &mut Section) {
        let entry = |index: Option<usize>| index.map(|index| self.predecessors[index]);
        for (position, phi) in self.phis[block.phis.clone()].iter().enumerate() {
            let predecessors =
                std::iter::successors(entry(block.last_predecessor), |later| entry(later.earlier));
            let pairs = predecessors
                .flat_map(|from| [self.arguments[from.first_argument + position], from.label]);
            out.push_all(Op::Phi, [phi.ty, phi.id].into_iter().chain(pairs));
        }
    }

    fn write_branch(&self, block: Block, out: &mut Section) {
        let data = &self.blocks[block.0];
        let edges = self.edges(block);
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
                continue_target,
                control,
            } => {
                let first = [label(merge), label(continue_target), control];
                let operands = &self.arguments[data.control_operands.clone()];
                out.push_parts(Op::LoopMerge as u32, &first, operands);
            }
        }
        let to = |index: usize| label(edges[index].to);
        match data.branch {
            Branch::None => {}
            Branch::Always => out.push(Op::Branch, &[to(0)]),
            Branch::If(condition) => out.push(Op::BranchConditional, &[condition, to(0), to(1)]),
            Branch::Switch { selector, wide } => {
                // A value that goes where the default does needs no mention.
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
