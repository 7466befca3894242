//! Markers and terminators, as blocks and edges.

use ir_core::{Flags, Function, Inst, Label, Op, Table, Type};
use spirv::{LoopControl, Op as Spv, SelectionControl};

use super::Block;
use super::flow::{is_back_edge_test, is_selected, lone_jump};
use super::graph::{Branch, Header};
use crate::write::debug::Remark;
use crate::write::shapes::{Phi, signed};
use crate::write::words::{Id, Operands, literal};
use crate::write::{Cause, Writer};

/// The deepest nesting of constructs that every consumer has to take.
const MAX_NESTING: u32 = 1023;

/// Where the walk over a function is.
#[derive(Default)]
pub(in crate::write) struct Cursor {
    /// The block of each label that has one. A label without one continues the current block.
    blocks: Table<Label, Option<Block>>,
    /// For each construct that is written with a header.
    headers: Table<Label, Headers>,
    /// Whether the current block has its terminator.
    ended: bool,
    /// Whether a jump has been written already, as one side of a conditional branch.
    taken: Table<Inst, bool>,
    /// How many constructs with a header are open.
    depth: u32,
    /// How many loops are open.
    pub(in crate::write) loops: u32,
    /// The regions that the walk is in, outermost first.
    regions: Vec<Label>,
    open_regions: Table<Label, bool>,
}

/// The header block of a construct, and that of the construct around it.
#[derive(Clone, Copy, Default)]
struct Headers {
    own: Block,
    outer: Block,
}

/// One side of a conditional branch.
struct Successor {
    block: Block,
    arguments: Operands,
}

impl Cursor {
    pub(in crate::write) fn is_in_function(&self) -> bool {
        !self.regions.is_empty()
    }

    /// The innermost region. What is written now dominates the rest of it.
    pub(in crate::write) fn region(&self) -> Label {
        *self.regions.last().expect("the walk is inside a body")
    }

    pub(in crate::write) fn is_open(&self, region: Label) -> bool {
        self.open_regions[region]
    }

    fn open_region(&mut self, region: Label) {
        self.regions.push(region);
        self.open_regions[region] = true;
    }

    fn close_region(&mut self) {
        let region = self.regions.pop().expect("the walk is inside a body");
        self.open_regions[region] = false;
    }
}

impl Writer<'_> {
    /// Writes the blocks of a function.
    pub(in crate::write) fn body(&mut self, function: Function) {
        self.graph.begin();
        self.locals.clear();
        self.cursor.ended = false;
        self.forget_block();
        let has_debug_info = self.shader.has_debug_info();
        if has_debug_info {
            self.graph.add_remark(Remark::Function(function));
        }
        for &inst in self.flow.body(function) {
            let op = self.shader.op(inst);
            self.loc = self.shader.loc(inst);
            if has_debug_info {
                self.leave_remarks(inst, op);
            }
            match op.label() {
                Some(label) => self.marker(inst, op, label),
                None if op.is_terminator() => self.control(inst, op),
                None => self.inst(inst, op),
            }
        }
        self.graph.finish(
            &self.locals,
            &mut self.ids,
            &mut self.sections.functions,
            &mut self.debug.remarks,
        );
    }

    /// Whether what stands before `inst` goes into the current block. A jump that is one side of a
    /// conditional branch has no block of its own.
    pub(in crate::write) fn is_written_in_place(&self, inst: Inst) -> bool {
        !self.cursor.ended && !self.cursor.taken[inst]
    }

    /// Leaves what is still true of `remark`, which stands on a way to `target` that has no block.
    pub(in crate::write) fn remark_on_the_way(&mut self, target: Label, remark: &Remark) {
        if let Some(block) = self.cursor.blocks[target] {
            self.graph.add_remark_on_the_way(block, remark);
        }
    }

    /// Writes a marker. The old region closes first and the new one opens last, since the operands
    /// of a construct's head belong to the region around it.
    fn marker(&mut self, inst: Inst, op: Op, label: Label) {
        if !op.is_head() {
            self.cursor.close_region();
        }
        self.control(inst, op);
        if op != Op::End(label) {
            self.cursor.open_region(label);
        }
    }

    /// Writes a marker or a terminator.
    fn control(&mut self, inst: Inst, op: Op) {
        let shader = self.shader;
        match op {
            Op::Block(head) if self.flow.is_left_early(head) => self.open_breakable_block(head),
            Op::If(head) => self.open_if(head),
            Op::Loop(head) => self.open_loop(head),
            Op::Switch(head) => self.open_switch(head),
            Op::Else(label) | Op::Case(label) => {
                if let Some(block) = self.cursor.blocks[label] {
                    self.enter(label, block, self.cursor.headers[shader.head(label)].own);
                }
            }
            Op::Continue(label) => {
                let head = shader.head(label);
                self.enter(label, self.block_of(label), self.cursor.headers[head].own);
                // SPIR-V wants a back edge even from a continue target that nothing reaches.
                if !self.flow.is_reached(shader, label) {
                    self.branch(self.block_of(head), &[]);
                }
            }
            Op::End(label) => {
                let head = shader.head(label);
                if shader.label_op(head) == Op::Loop(head) {
                    self.cursor.loops -= 1;
                }
                if let Some(block) = self.cursor.blocks[label] {
                    self.cursor.depth -= 1;
                    self.enter(label, block, self.cursor.headers[head].outer);
                    if !self.flow.is_reached(shader, label) {
                        self.exit(Spv::Unreachable as u32, &[]);
                    }
                }
            }
            Op::Jump(target) if !self.cursor.taken[inst] => {
                if let Some(block) = self.cursor.blocks[target] {
                    let arguments = self.arguments(inst, target);
                    self.branch(block, &arguments);
                }
            }
            Op::Return => match shader.srcs(inst).next().map(|result| self.value(result)) {
                Some(result) => self.exit(Spv::ReturnValue as u32, &[result]),
                None => self.exit(Spv::Return as u32, &[]),
            },
            Op::Unreachable if !self.cursor.ended => self.exit(Spv::Unreachable as u32, &[]),
            _ => {}
        }
    }

    /// Opens a `block` as a switch that has only a default case.
    fn open_breakable_block(&mut self, head: Label) {
        let selector = self.small_int(0);
        let inside = self.graph.add();
        self.open_selection(
            head,
            Branch::Switch {
                selector,
                wide: false,
            },
        );
        self.graph.edge(inside, &[]);
        self.start(inside, self.graph.current());
    }

    fn block_of(&self, label: Label) -> Block {
        self.cursor.blocks[label].expect("a label that is jumped to has a block")
    }

    fn add_block(&mut self, label: Label) -> Block {
        *self.cursor.blocks[label].insert(self.graph.add())
    }

    fn start(&mut self, block: Block, parent: Block) {
        self.graph.start(block, parent);
        self.cursor.ended = false;
        self.forget_block();
    }

    /// Starts the block of `label`, with its phis.
    fn enter(&mut self, label: Label, block: Block, parent: Block) {
        self.start(block, parent);
        if self.shader.params(label).is_empty() || !self.flow.is_reached(self.shader, label) {
            return;
        }
        for phi in self.phi_order.of(self.shader, self.flow, label) {
            let param = self.shader.params(label)[phi.position];
            let ty = self.shader.ty(param);
            self.check_selectable(ty, self.shader.marker(label));
            // A type that is only for storage can have no phi, so it travels at 32 bits.
            let wide = self.widened(ty);
            let type_id = self.ty(wide.unwrap_or(ty));
            let mut result = self.ids.next();
            self.graph.phi(type_id, result);
            if wide.is_some() {
                result = self.convert_width(result, ty);
            }
            self.define(param, result);
        }
    }

    /// What a jump or a marker brings to the phis of `target`.
    fn arguments(&mut self, edge: Inst, target: Label) -> Operands {
        let mut arguments = Operands::new();
        if !self.shader.params(target).is_empty() {
            for &phi in &self.phi_order.of(self.shader, self.flow, target) {
                arguments.push(self.argument(edge, phi));
            }
        }
        arguments
    }

    /// What `edge` brings to `phi`, in the type that the phi has.
    fn argument(&mut self, edge: Inst, phi: Phi) -> Id {
        let source = self.flow.resolve(self.shader.src(edge, phi.position));
        let mut ty = self.shader.ty(source);
        let mut id = match self.widened(ty) {
            Some(wide) if self.shader.op(source) == Op::Undef => return self.zero(wide),
            _ => self.value(source),
        };
        if let Some(wide) = self.widened(ty) {
            ty = wide;
            id = self.convert_width(id, ty);
        }
        let is_back_edge = self.shader.op(edge).is_terminator();
        if phi.is_copied && is_back_edge {
            id = self.op(Spv::CopyObject, ty, &[id]);
        }
        id
    }

    fn end(&mut self, branch: Branch) {
        let line = if branch == Branch::Always {
            None
        } else {
            self.new_line()
        };
        self.graph.end(branch, line);
        self.cursor.ended = true;
    }

    fn branch(&mut self, to: Block, arguments: &[Id]) {
        self.end(Branch::Always);
        self.graph.edge(to, arguments);
    }

    /// Moves on to a new block if the current one is a loop's header, which has its merge
    /// instruction already and can end only in a branch.
    fn leave_loop_header(&mut self) {
        let header = self.graph.current();
        if self.graph.is_header(header) {
            let next = self.graph.add();
            self.branch(next, &[]);
            self.start(next, header);
        }
    }

    /// Ends the block with a terminator that has no successor.
    pub(in crate::write) fn exit(&mut self, opcode: u32, operands: &[u32]) {
        self.leave_loop_header();
        self.code().push_raw(opcode, operands);
        self.end(Branch::None);
    }

    /// Ends the block as the header of a selection.
    fn end_as_selection(&mut self, merge: Block, control: u32, branch: Branch) -> Headers {
        self.leave_loop_header();
        let header = self.graph.current();
        self.graph.set_header(Header::Selection { merge, control });
        self.end(branch);
        Headers {
            own: header,
            outer: self.graph.parent(header),
        }
    }

    /// Counts one more open construct against SPIR-V's limit.
    fn nest(&mut self) {
        self.cursor.depth += 1;
        if self.cursor.depth > MAX_NESTING {
            self.fail(Cause::TooDeep(MAX_NESTING));
        }
    }

    fn open_selection(&mut self, head: Label, branch: Branch) {
        self.nest();
        let control = selection_control(self.shader.flags(self.shader.marker(head))).bits();
        let merge = self.add_block(self.shader.end(head));
        self.cursor.headers[head] = self.end_as_selection(merge, control, branch);
    }

    fn open_if(&mut self, head: Label) {
        let shader = self.shader;
        let condition = Branch::If(self.value(shader.src(shader.marker(head), 0)));
        let otherwise = shader.next_label(head);
        if let Some(exit) = [head, otherwise]
            .into_iter()
            .find(|&arm| self.is_loop_test(arm))
        {
            return self.loop_test(condition, exit);
        }
        let first = self.graph.add();
        let second = self.add_block(otherwise);
        self.open_selection(head, condition);
        self.graph.edge(first, &[]);
        self.graph.edge(second, &[]);
        self.start(first, self.graph.current());
    }

    /// Whether `arm` only leaves the loop around its if, at that loop's start or on its back edge.
    ///
    /// SPIR-V needs no merge block for any conditional exit. But without one, translators nest all
    /// that follows it, and naga takes a case that has one for a fall-through.
    fn is_loop_test(&self, arm: Label) -> bool {
        let shader = self.shader;
        let region = self.cursor.region();
        let exit = shader.end(region);
        if lone_jump(shader, arm) != Some(exit) {
            return false;
        }
        match shader.label_op(region) {
            Op::Loop(head) => self.graph.current() == self.block_of(head),
            Op::Continue(_) => is_back_edge_test(shader, arm, exit),
            _ => false,
        }
    }

    /// Ends the block with a branch out of the loop for the arm `exit`. The other arm just goes on.
    fn loop_test(&mut self, condition: Branch, exit: Label) {
        let shader = self.shader;
        let region = self.cursor.region();
        let away = self.take_jump(shader.terminator(exit), shader.end(region));
        // The test has to be in the back edge's own block, so that edge's arguments come first.
        let goes_back = shader.label_op(region) == Op::Continue(region);
        let onward = match goes_back {
            true => self.take_jump(shader.terminator(region), shader.head(region)),
            false => Successor {
                block: self.graph.add(),
                arguments: Operands::new(),
            },
        };
        let next = onward.block;
        let exits_when_true = exit == shader.head(exit);
        let edges = if exits_when_true {
            [away, onward]
        } else {
            [onward, away]
        };
        self.end(condition);
        for successor in edges {
            self.graph.edge(successor.block, &successor.arguments);
        }
        if !goes_back {
            self.start(next, self.graph.parent(self.graph.current()));
        }
    }

    /// Makes `jump` one side of a conditional branch, so that it is not written again in its turn.
    fn take_jump(&mut self, jump: Inst, target: Label) -> Successor {
        self.cursor.taken[jump] = true;
        Successor {
            block: self.block_of(target),
            arguments: self.arguments(jump, target),
        }
    }

    fn open_loop(&mut self, head: Label) {
        let shader = self.shader;
        let header = self.add_block(head);
        let continue_target = self.add_block(shader.next_label(head));
        let merge = self.add_block(shader.end(head));
        self.cursor.headers[head] = Headers {
            own: header,
            outer: self.graph.parent(self.graph.current()),
        };
        self.cursor.loops += 1;
        self.nest();
        let arguments = self.arguments(shader.marker(head), head);
        self.branch(header, &arguments);
        self.enter(head, header, header);
        let mut control = loop_control(shader.flags(shader.marker(head))).bits();
        if let Some(hints) = shader.loop_hints(head) {
            control |= hints.mask;
            self.graph.set_control_operands(&hints.operands);
        }
        self.graph.set_header(Header::Loop {
            merge,
            continue_target,
            control,
        });
    }

    fn open_switch(&mut self, head: Label) {
        let shader = self.shader;
        let flow = self.flow;
        let source = shader.src(shader.marker(head), 0);
        let mut ty = shader.ty(source);
        // SPIRV-Cross sets the phis of a case that is fallen into by comparing the selector with
        // signed literals, and GLSL ES converts nothing by itself.
        let is_fallen_into = |case| flow.is_jumped_to(case) && !shader.params(case).is_empty();
        if shader.origin.can_compute(ty) && shader.cases(head).any(is_fallen_into) {
            ty = signed(ty);
        }
        let selector = self.value_as(source, ty);
        // The default comes first. Its own values need no mention.
        let is_default = |&case: &Label| shader.selectors(case).default;
        let others = shader.cases(head).filter(|case| !is_default(case));
        let cases = shader.cases(head).filter(is_default).chain(others);
        // An argument may take an instruction, which has to come before the branch.
        let selected: Vec<(Label, Operands)> = cases
            .filter(|&case| is_selected(shader, case))
            .map(|case| (case, self.arguments(shader.marker(case), case)))
            .collect();
        self.open_selection(
            head,
            Branch::Switch {
                selector,
                wide: ty.bits() == 64,
            },
        );
        for case in shader.cases(head) {
            if flow.is_reached(shader, case) {
                self.add_block(case);
            }
        }
        for (case, arguments) in selected {
            // The default gets one edge, whose value is never written.
            let values = if is_default(&case) {
                &[0]
            } else {
                &shader.selectors(case).values[..]
            };
            for &value in values {
                self.graph
                    .case_edge(self.block_of(case), &arguments, literal(ty, value));
            }
        }
    }

    /// Runs what `then` writes only if `condition` holds.
    pub(in crate::write) fn only_if(&mut self, condition: Id, then: impl FnOnce(&mut Self)) {
        self.small_if(condition, then, &[], &[]);
    }

    /// Picks one of two values with a branch, for types that `OpSelect` does not take.
    pub(in crate::write) fn select_by_branch(
        &mut self,
        ty: Type,
        [condition, if_true, if_false]: [Id; 3],
    ) -> Id {
        self.small_if(condition, |_| {}, &[if_true], &[if_false]);
        let ty = self.ty(ty);
        let result = self.ids.next();
        self.graph.phi(ty, result);
        result
    }

    /// Writes an `if` that the IR does not have, and goes on in its merge block. `if_true` and
    /// `if_false` are the arguments for the phis that the caller adds there.
    fn small_if(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self),
        if_true: &[Id],
        if_false: &[Id],
    ) {
        let inside = self.graph.add();
        let merge = self.graph.add();
        let headers =
            self.end_as_selection(merge, SelectionControl::NONE.bits(), Branch::If(condition));
        self.graph.edge(inside, &[]);
        self.graph.edge(merge, if_false);
        self.start(inside, headers.own);
        then(self);
        if !self.cursor.ended {
            self.branch(merge, if_true);
        }
        self.start(merge, headers.outer);
    }
}

/// SPIR-V forbids a hint together with its opposite. Here and for loops, the "don't" wins.
fn selection_control(flags: Flags) -> SelectionControl {
    if flags.contains(Flags::DONT_FLATTEN) {
        SelectionControl::DONT_FLATTEN
    } else if flags.contains(Flags::FLATTEN) {
        SelectionControl::FLATTEN
    } else {
        SelectionControl::NONE
    }
}

fn loop_control(flags: Flags) -> LoopControl {
    if flags.contains(Flags::DONT_UNROLL) {
        LoopControl::DONT_UNROLL
    } else if flags.contains(Flags::UNROLL) {
        LoopControl::UNROLL
    } else {
        LoopControl::NONE
    }
}
