//! The walk that builds a function's tree from the roles of its blocks.
//!
//! It is a recursive descent with the recursion on a stack of [`Task`]s, so that no input can
//! overflow the real stack. Opening a construct pushes the task that closes it, and above that one
//! task for each of its regions.

use ir_core::intrinsics::LoadParam;
use ir_core::{Construct, Flags, Function, Label, Loc, LoopHints, Op as IrOp, Type, Value, Values};
use spirv::{LoopControl, Op, SelectionControl};

use super::graph::Merge;
use super::{BlockId, Role, Scratch, UNSTRUCTURED};
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::scan::FunctionOutline;
use crate::read::stream::{Instruction, first};
use crate::read::{Reader, limits};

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
    /// Fills a loop's continue part.
    Continue {
        label: Label,
        header: BlockId,
        /// The continue target, unless that is the header itself or belongs to an outer construct.
        target: Option<BlockId>,
    },
    /// Leaves a construct by its `end`, and goes on with the block `next`.
    Close { end: Label, next: Option<BlockId> },
}

impl<'w> Reader<'w> {
    /// Builds the body of `function`.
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
            let flags = self.flags_of(id) & (Flags::RELAXED | Flags::NON_UNIFORM);
            self.add_flags(value, flags);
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
            Task::Block(block) => self.build_block(block, tasks),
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
                // From here on, a branch to the header is the back edge.
                self.block(header).label = Some(head);
                // With no code of its own, the part only hands some parameters back to the header.
                let carried = match target {
                    Some(target) if self.scopes.is_reached(label) => {
                        return self.start_at(label, target, tasks);
                    }
                    // It never runs, so any values of the right types will do.
                    Some(_) => head,
                    // The body's jumps brought the next values of the header's phis.
                    None => label,
                };
                self.loc = Loc::NONE;
                self.jump(head, &Values::from(self.shader.params(carried)));
                Ok(())
            }
            Task::Close { end, next } => {
                self.leave_construct(end);
                if let Some(next) = next.filter(|_| self.scopes.is_reached(end)) {
                    return self.start_at(end, next, tasks);
                }
                // Nothing jumps to the construct's end, but the region around it needs a
                // terminator.
                self.loc = Loc::NONE;
                self.emit(IrOp::Unreachable, Type::VOID, &[]);
                Ok(())
            }
        }
    }

    /// Goes on with `block`, whose phis are the parameters of `label`.
    fn start_at(&mut self, label: Label, block: BlockId, tasks: &mut Vec<Task>) -> Fallible {
        // The label is behind the cursor now, so nothing may jump to it any more.
        self.block(block).label = None;
        self.start(block, &Values::from(self.shader.params(label)), tasks)
    }

    /// Goes on with `block`, whose phis come in with `values`.
    fn start(&mut self, block: BlockId, values: &[Value], tasks: &mut Vec<Task>) -> Fallible {
        if self.block(block).built {
            fault!("{UNSTRUCTURED}");
        }
        self.block(block).built = true;
        if let Some(merge) = self.merge_of(block)?
            && let Some(target) = merge.continue_target
        {
            // A loop header's phis are the loop's parameters, and `values` their first values.
            let head = self.open_loop(block, merge, target, values, tasks)?;
            self.bind_phis(block, &Values::from(self.shader.params(head)))?;
        } else {
            self.bind_phis(block, values)?;
        }
        tasks.push(Task::Block(block));
        Ok(())
    }

    /// Adds the loop that `header` heads, whose continue target is `target`, and enters its body.
    fn open_loop(
        &mut self,
        header: BlockId,
        merge: Merge,
        target: BlockId,
        values: &[Value],
        tasks: &mut Vec<Task>,
    ) -> Fallible<Label> {
        let exit = self.owned_by(merge.block, Role::Merge, header);
        let head = self.open_construct(Construct::Loop, values, exit, tasks)?;
        let control = LoopControl::from_bits_retain(merge.control);
        let hints = Flags::UNROLL.when(control.contains(LoopControl::UNROLL))
            | Flags::DONT_UNROLL.when(control.contains(LoopControl::DONT_UNROLL));
        self.add_flags(self.shader.marker(head).value(), hints);
        let mask = merge.control & !(LoopControl::UNROLL | LoopControl::DONT_UNROLL).bits();
        if mask != 0 {
            let offset = self.block(header).merge as usize;
            let ([_merge, _target, _mask], operands) = first(self.visit(offset)?.operands)?;
            let operands = operands.to_vec();
            self.shader
                .set_loop_hints(head, Some(LoopHints { mask, operands }));
        }
        self.add_phi_params(header, head)?;
        let label = self.shader.next_label(head);
        let target = self.owned_by(target, Role::Continue, header);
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

    /// `block`, if it got this role from `header` and not from a construct further out.
    pub(super) fn owned_by(
        &mut self,
        block: BlockId,
        role: Role,
        header: BlockId,
    ) -> Option<BlockId> {
        let found = self.block(block);
        (found.role == role && found.parent == Some(header)).then_some(block)
    }

    /// Makes branches to `block` jump to `label`.
    pub(super) fn route(&mut self, block: BlockId, label: Label) -> Fallible {
        self.block(block).label = Some(label);
        // The phis of an unreachable block are never read, and need no parameters.
        if !self.block(block).is_reachable() {
            return Ok(());
        }
        let offset = self.offset;
        self.add_phi_params(block, label)?;
        self.offset = offset;
        Ok(())
    }

    /// Adds a construct that `next` follows. Its regions are the caller's to fill.
    pub(super) fn open_construct(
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
        tasks.push(Task::Close { end, next });
        Ok(head)
    }

    /// Adds a `block` construct that `next` follows, and enters it.
    fn open_block(&mut self, next: Option<BlockId>, tasks: &mut Vec<Task>) -> Fallible {
        let head = self.open_construct(Construct::Block, &[], next, tasks)?;
        self.enter_region(head);
        Ok(())
    }

    /// Reads the instructions of `block`, and then its terminator.
    fn build_block(&mut self, block: BlockId, tasks: &mut Vec<Task>) -> Fallible {
        let mut offset = self.block(block).start as usize;
        let terminator = self.block(block).terminator as usize;
        self.loc = Loc::NONE;
        while offset < terminator {
            let inst = self.visit(offset)?;
            offset = inst.end();
            self.instruction(inst)?;
        }
        let selection = match self.merge_of(block)? {
            Some(merge) if merge.continue_target.is_some() => {
                // The loop was opened before its header was read, when its line was not known.
                let loop_marker = self.scopes.opening_marker(&self.shader);
                self.shader.set_loc(loop_marker, self.loc);
                None
            }
            selection => selection,
        };
        self.build_terminator(block, selection, tasks)
    }

    /// Reads the terminator of `block`. `selection` is its `OpSelectionMerge`, if it has one.
    fn build_terminator(
        &mut self,
        block: BlockId,
        selection: Option<Merge>,
        tasks: &mut Vec<Task>,
    ) -> Fallible {
        let terminator = self.block(block).terminator;
        let inst = self.visit(terminator as usize)?;
        let mut next = selection.and_then(|merge| self.owned_by(merge.block, Role::Merge, block));
        let hints = selection.map_or(Flags::NONE, |merge| selection_hints(merge.control));
        let only = self.only_target(inst)?;

        // The merge block usually follows the `if` or the switch itself. It needs a `block` of
        // its own if joins come before it, or if there is no choice to make an `if` of.
        let mut next_join = self.block(block).last_join;
        if next.is_some() && (next_join.is_some() || only.is_some()) {
            self.open_block(next.take(), tasks)?;
        }
        // The last join gets the outermost `block`, so that each earlier one can jump to it.
        while let Some(join) = next_join {
            self.open_block(Some(join), tasks)?;
            next_join = self.block(join).earlier_join;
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
                let then = edge(self.block_named(then)?);
                let otherwise = edge(self.block_named(otherwise)?);
                let condition = self.value(condition)?;
                if next.is_none()
                    && let Some(exits_when) = self.early_exit(then, otherwise)
                {
                    let (exit, rest) = if exits_when {
                        (then, otherwise)
                    } else {
                        (otherwise, then)
                    };
                    self.exit_if(condition, exits_when, exit, hints)?;
                    return self.follow(rest, tasks);
                }
                let head = self.open_construct(Construct::If, &[condition], next, tasks)?;
                tasks.push(Task::Arm(self.shader.next_label(head), otherwise));
                tasks.push(Task::Arm(head, then));
                head
            }
            Some(Op::Switch) => self.open_switch(block, inst, next, tasks)?,
            _ => return self.build_exit(inst, next),
        };
        self.add_flags(self.shader.marker(head).value(), hints);
        Ok(())
    }

    /// Reads a terminator that has no successor.
    fn build_exit(&mut self, inst: Instruction<'w>, next: Option<BlockId>) -> Fallible {
        if next.is_some() {
            fault!("it cannot follow a merge instruction");
        }
        let (op, srcs) = match inst.op() {
            Some(Op::Return | Op::ReturnValue) => (IrOp::Return, self.values(inst.operands)?),
            Some(Op::Unreachable) => (IrOp::Unreachable, Values::new()),
            // `OpKill` and its like become an instruction that never returns.
            _ => {
                self.instruction(inst)?;
                (IrOp::Unreachable, Values::new())
            }
        };
        self.emit(op, Type::VOID, &srcs);
        Ok(())
    }

    /// For a conditional branch with no merge block: the value of the condition for which it jumps
    /// away, if a side does. The other side can then go on in this region, and need not nest.
    fn early_exit(&mut self, then: Edge, otherwise: Edge) -> Option<bool> {
        match (self.block(then.to).label, self.block(otherwise.to).label) {
            // Both jump. The one that goes where the region would run anyway is left for last.
            (Some(then_label), Some(_)) => Some(!self.scopes.runs_into(&self.shader, then_label)),
            (Some(_), None) => Some(true),
            (None, Some(_)) => Some(false),
            (None, None) => None,
        }
    }

    /// Adds an `if` that takes `exit` when `condition` is `exits_when`, and otherwise does nothing.
    fn exit_if(
        &mut self,
        condition: Value,
        exits_when: bool,
        exit: Edge,
        hints: Flags,
    ) -> Fallible {
        let head = self.insert_construct(Construct::If, &[condition]);
        self.add_flags(self.shader.marker(head).value(), hints);
        let end = self.shader.end(head);
        for (runs_when, label) in [(true, head), (false, self.shader.next_label(head))] {
            self.enter_region(label);
            if runs_when == exits_when {
                let mut tasks = Vec::new();
                self.follow(exit, &mut tasks)?;
                debug_assert!(tasks.is_empty(), "an early exit is only a jump");
            } else {
                self.jump(end, &[]);
            }
        }
        self.leave_construct(end);
        Ok(())
    }

    /// Ends the region with a jump along `edge`, or goes on with its target.
    fn follow(&mut self, Edge { from, to, loc }: Edge, tasks: &mut Vec<Task>) -> Fallible {
        self.loc = loc;
        self.offset = self.block(from).terminator as usize;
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

/// The flags for the bits of a selection control.
fn selection_hints(control: u32) -> Flags {
    let control = SelectionControl::from_bits_retain(control);
    Flags::FLATTEN.when(control.contains(SelectionControl::FLATTEN))
        | Flags::DONT_FLATTEN.when(control.contains(SelectionControl::DONT_FLATTEN))
}
