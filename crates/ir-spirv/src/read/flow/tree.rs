//! The walk that builds a function's tree.

use ir_core::intrinsics::LoadParam;
use ir_core::{Construct, Flags, Function, Label, Loc, Op as IrOp, Type, Value, Values};
use spirv::Op;

use super::graph::Merge;
use super::{BlockId, Role, Scratch};
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::scan::FunctionOutline;
use crate::read::stream::{Instruction, first};
use crate::read::{Reader, limits};

pub(super) const UNSTRUCTURED: &str =
    "the control flow here is not structured: it leaves or enters a construct in the wrong place";

/// A branch from one block to another.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) loc: Loc,
}

/// What is left to do. Each task but `Block` starts a region, or resumes one after a construct.
#[derive(Clone, Copy)]
pub(super) enum Task {
    /// Builds a block whose phis have their values, and ends the current region or opens more.
    Block(BlockId),
    /// Fills the region of a label with a branch.
    Arm(Label, Edge),
    /// Fills a case that the one before it may fall into.
    Case(Label, BlockId),
    /// Fills a loop's continue part. With no target of its own, the part only goes round again.
    Continue {
        label: Label,
        header: BlockId,
        target: Option<BlockId>,
    },
    /// Leaves a construct by its end, and goes on with this block.
    Close(Label, Option<BlockId>),
}

impl<'w> Reader<'w> {
    pub(in crate::read) fn body(
        &mut self,
        outline: &FunctionOutline,
        function: Function,
        scratch: &mut Scratch,
    ) -> Fallible {
        self.enter_function(function, outline.blocks.clone());
        for (index, &offset) in (0..).zip(&outline.parameters) {
            let ([_, id], _) = first(self.visit(offset as usize)?.operands)?;
            let ty = self.shader[function].params[index as usize].ty;
            let value = self.emit_intrinsic(ty, LoadParam { index });
            self.add_flags(
                value,
                self.flags_of(id) & (Flags::RELAXED | Flags::NON_UNIFORM),
            );
            self.ids.define(id, Def::Value(value))?;
        }
        self.assign_roles(outline.blocks.clone(), scratch)?;
        let tasks = &mut scratch.tasks;
        self.start(BlockId::at(outline.blocks.start), &[], tasks)?;
        while let Some(task) = tasks.pop() {
            self.run(task, tasks)?;
        }
        self.leave_function();
        Ok(())
    }

    fn run(&mut self, task: Task, tasks: &mut Vec<Task>) -> Fallible {
        match task {
            Task::Block(block) => self.build(block, tasks),
            Task::Arm(label, edge) => {
                self.enter_region(label);
                self.follow(edge, tasks)
            }
            Task::Case(label, block) => {
                self.enter_region(label);
                self.start_at(label, block, tasks)
            }
            Task::Continue {
                label,
                header,
                target,
            } => {
                self.enter_region(label);
                let head = self.shader.head(label);
                self.block(header).label = Some(head);
                let carried = match target {
                    Some(target) if self.scopes.is_reached(label) => {
                        return self.start_at(label, target, tasks);
                    }
                    Some(_) => head,
                    None => label,
                };
                self.loc = Loc::NONE;
                self.jump(head, &Values::from(self.shader.params(carried)));
                Ok(())
            }
            Task::Close(end, next) => {
                self.leave_construct(end);
                if let Some(next) = next.filter(|_| self.scopes.is_reached(end)) {
                    return self.start_at(end, next, tasks);
                }
                self.loc = Loc::NONE;
                self.emit(IrOp::Unreachable, Type::VOID, &[]);
                Ok(())
            }
        }
    }

    /// Goes on with `block`, whose phis are the parameters of `label`.
    fn start_at(&mut self, label: Label, block: BlockId, tasks: &mut Vec<Task>) -> Fallible {
        self.block(block).label = None;
        self.start(block, &Values::from(self.shader.params(label)), tasks)
    }

    /// Goes on with `block`, whose phis come in with `values`.
    fn start(&mut self, block: BlockId, values: &[Value], tasks: &mut Vec<Task>) -> Fallible {
        if std::mem::replace(&mut self.block(block).built, true) {
            fault!("{UNSTRUCTURED}");
        }
        match self.merge_of(block)? {
            Some(
                merge @ Merge {
                    continuing: Some(target),
                    ..
                },
            ) => {
                let head = self.open_loop(block, merge, target, values, tasks)?;
                self.bind_phis(block, &Values::from(self.shader.params(head)))?;
            }
            _ => self.bind_phis(block, values)?,
        }
        tasks.push(Task::Block(block));
        Ok(())
    }

    fn open_loop(
        &mut self,
        header: BlockId,
        merge: Merge,
        target: BlockId,
        values: &[Value],
        tasks: &mut Vec<Task>,
    ) -> Fallible<Label> {
        let exit = self.owned(merge.block, Role::Merge, header);
        let head = self.open(Construct::Loop, values, exit, tasks)?;
        let hints = Flags::UNROLL.when(merge.control & 1 != 0)
            | Flags::DONT_UNROLL.when(merge.control & 2 != 0);
        self.add_flags(self.shader.marker(head).value(), hints);
        self.add_phi_params(header, head)?;
        let label = self.shader.next_label(head);
        let target = self.owned(target, Role::Continue, header);
        // A header that is its own continue target keeps its code in the body, where passes look.
        self.route(target.unwrap_or(header), label)?;
        tasks.push(Task::Continue {
            label,
            header,
            target,
        });
        self.enter_region(head);
        Ok(head)
    }

    /// `block`, if it is `header` and no enclosing construct that gave it this role.
    fn owned(&mut self, block: BlockId, role: Role, header: BlockId) -> Option<BlockId> {
        let found = self.block(block);
        (found.role == role && found.parent == Some(header)).then_some(block)
    }

    /// Makes branches to `block` jump to `label`.
    pub(super) fn route(&mut self, block: BlockId, label: Label) -> Fallible {
        self.block(block).label = Some(label);
        if self.block(block).order == 0 {
            return Ok(());
        }
        let offset = self.offset;
        self.add_phi_params(block, label)?;
        self.offset = offset;
        Ok(())
    }

    /// Adds a construct that `next` follows. Its regions are the caller's to fill.
    pub(super) fn open(
        &mut self,
        kind: Construct,
        srcs: &[Value],
        next: Option<BlockId>,
        tasks: &mut Vec<Task>,
    ) -> Fallible<Label> {
        limits::NESTING.check(self.scopes.depth() + 1)?;
        let head = self.insert_construct(kind, srcs);
        let end = self.shader.end(head);
        if let Some(next) = next {
            self.route(next, end)?;
        }
        tasks.push(Task::Close(end, next));
        Ok(head)
    }

    fn open_block(&mut self, next: Option<BlockId>, tasks: &mut Vec<Task>) -> Fallible {
        let head = self.open(Construct::Block, &[], next, tasks)?;
        self.enter_region(head);
        Ok(())
    }

    fn build(&mut self, block: BlockId, tasks: &mut Vec<Task>) -> Fallible {
        let (mut offset, terminator) = (
            self.block(block).start as usize,
            self.block(block).terminator as usize,
        );
        self.loc = Loc::NONE;
        while offset < terminator {
            let inst = self.visit(offset)?;
            offset = inst.end();
            self.instruction(inst)?;
        }
        let merge = self.merge_of(block)?;
        if merge.is_some_and(|merge| merge.continuing.is_some()) {
            self.shader
                .set_loc(self.scopes.opening_marker(&self.shader), self.loc);
        }
        self.branch(
            block,
            merge.filter(|merge| merge.continuing.is_none()),
            tasks,
        )
    }

    fn branch(
        &mut self,
        block: BlockId,
        selection: Option<Merge>,
        tasks: &mut Vec<Task>,
    ) -> Fallible {
        let terminator = self.block(block).terminator;
        let inst = self.visit(terminator as usize)?;
        let mut next = selection.and_then(|merge| self.owned(merge.block, Role::Merge, block));
        let control = selection.map_or(0, |merge| merge.control);
        let hints =
            Flags::FLATTEN.when(control & 1 != 0) | Flags::DONT_FLATTEN.when(control & 2 != 0);
        let only = self.only_target(inst)?;
        let mut join = self.block(block).last_join;
        if next.is_some() && (join.is_some() || only.is_some()) {
            self.open_block(next.take(), tasks)?;
        }
        while let Some(block) = join {
            self.open_block(join, tasks)?;
            join = self.block(block).earlier_join;
        }
        let loc = self.loc;
        let edge = |to| Edge {
            from: block,
            to,
            loc,
        };
        if let Some(to) = only {
            return self.follow(edge(to), tasks);
        }
        let head = match inst.op() {
            Some(Op::BranchConditional) => {
                let ([condition, then, otherwise], _) = first(inst.operands)?;
                let edges = [
                    edge(self.block_named(then)?),
                    edge(self.block_named(otherwise)?),
                ];
                let condition = self.value(condition)?;
                if next.is_none()
                    && let Some(side) = self.exit_among(edges)
                {
                    self.exit_if(condition, side, edges[side], hints)?;
                    return self.follow(edges[1 - side], tasks);
                }
                let head = self.open(Construct::If, &[condition], next, tasks)?;
                tasks.extend([
                    Task::Arm(self.shader.next_label(head), edges[1]),
                    Task::Arm(head, edges[0]),
                ]);
                head
            }
            Some(Op::Switch) => self.switch(block, inst, next, tasks)?,
            _ => return self.leave(inst, next),
        };
        self.add_flags(self.shader.marker(head).value(), hints);
        Ok(())
    }

    /// Reads a terminator that has no successor.
    fn leave(&mut self, inst: Instruction<'w>, next: Option<BlockId>) -> Fallible {
        if next.is_some() {
            fault!("it cannot follow a merge instruction");
        }
        let (op, srcs) = match inst.op() {
            Some(Op::Return | Op::ReturnValue) => (IrOp::Return, self.values(inst.operands)?),
            Some(Op::Unreachable) => (IrOp::Unreachable, Values::new()),
            _ => {
                self.instruction(inst)?;
                (IrOp::Unreachable, Values::new())
            }
        };
        self.emit(op, Type::VOID, &srcs);
        Ok(())
    }

    /// Which side of a branch with no merge of its own leaves early, so that the other can go on
    /// in the same region.
    fn exit_among(&mut self, edges: [Edge; 2]) -> Option<usize> {
        match edges.map(|edge| self.block(edge.to).label) {
            [Some(first), Some(_)] => Some(usize::from(self.scopes.runs_into(&self.shader, first))),
            [first, second] => first.map(|_| 0).or(second.map(|_| 1)),
        }
    }

    /// Adds an `if` that takes `exit` on one side, and does nothing on the other.
    fn exit_if(&mut self, condition: Value, side: usize, exit: Edge, hints: Flags) -> Fallible {
        let head = self.insert_construct(Construct::If, &[condition]);
        self.add_flags(self.shader.marker(head).value(), hints);
        let end = self.shader.end(head);
        for (at, label) in [head, self.shader.next_label(head)].into_iter().enumerate() {
            self.enter_region(label);
            if at == side {
                self.follow(exit, &mut Vec::new())?;
            } else {
                self.jump(end, &[]);
            }
        }
        self.leave_construct(end);
        Ok(())
    }

    /// Ends the region with a jump along `edge`, or goes on with its target.
    fn follow(&mut self, Edge { from, to, loc }: Edge, tasks: &mut Vec<Task>) -> Fallible {
        (self.loc, self.offset) = (loc, self.block(from).terminator as usize);
        let arguments = self.phi_arguments(from, to)?;
        let target = self.block(to);
        match target.label {
            Some(label) => self.jump(label, &arguments),
            None if matches!(target.role, Role::Child | Role::Case)
                && target.parent == Some(from) =>
            {
                self.start(to, &arguments, tasks)?;
            }
            None => fault!("{UNSTRUCTURED}"),
        }
        Ok(())
    }
}
