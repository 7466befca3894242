//! Dead code: instructions, parameters, stores and whole constructs that nothing observable needs.
//!
//! Everything starts out dead. Returns, calls and instructions with effects are live, and so is
//! whatever something live needs:
//!
//! | what is live | what it needs |
//! |---|---|
//! | any instruction | its sources, and the construct around it |
//! | a parameter | its construct, and the argument that each jump passes for it |
//! | a construct | its condition, and the jumps to its labels, but not their arguments |
//! | a local, private or shared variable | the stores to it, which do not themselves make it live |
//!
//! So values that only feed each other are removed too. Here `%sum` and `%more` go:
//!
//! ```text
//! loop (%i = 0, %sum = 0) {                 loop (%i = 0) {
//!   %more = iadd %sum, %i          =>         ...
//!   ...                                       yield %next
//!   yield %next, %more                      }
//! }
//! ```
//!
//! Uses come after definitions, so one backward walk settles nearly everything. The exceptions are
//! what becomes live after the walk has passed it, such as an argument on a loop's back edge. Those
//! go through a work list.
//!
//! A construct with nothing live inside can be skipped without any effect, provided that it ends.
//! Loops are taken to end, unless they may be waiting for another invocation or for the clock.

use ir_builder::Progress;
use ir_core::intrinsics::{Access, Store};
use ir_core::{Effects, Inst, Label, Mode, Modes, Op, Shader, Table, Traits, Value, Variable};
use smallvec::SmallVec;

use crate::analysis::globals::{named_at_module_level, overlays_others};
use crate::analysis::lists::Lists;

/// What one run of the pass did.
pub(super) struct Swept {
    pub(super) progress: Progress,
    /// About how many instructions are left. What was inside a removed construct still counts.
    pub(super) remaining_insts: usize,
    /// Whether it removed a construct, a parameter, or code inside a construct. What is left may
    /// then be small enough to flatten or dissolve.
    pub(super) thinned_construct: bool,
    /// Whether it left a private or shared variable that nothing needs.
    pub(super) left_dead_variable: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Nothing is known to need it, and the walk has yet to get here.
    #[default]
    Ahead,
    /// Nothing is known to need it, and the walk will not come back for it.
    Passed,
    Live,
}

/// Which instructions are known to be live.
#[derive(Default)]
struct Liveness {
    states: Table<Inst, State>,
    /// What became live after it was passed, and whose own needs have yet to be marked.
    work_list: Vec<Inst>,
}

impl Liveness {
    #[inline]
    fn mark(&mut self, inst: impl Into<Inst>) {
        let inst = inst.into();
        if std::mem::replace(&mut self.states[inst], State::Live) == State::Passed {
            self.work_list.push(inst);
        }
    }

    #[inline]
    fn is_live(&self, inst: impl Into<Inst>) -> bool {
        self.states[inst.into()] == State::Live
    }
}

/// The pass, with tables that it keeps from one run to the next.
#[derive(Default)]
pub(super) struct DeadCode {
    liveness: Liveness,
    /// For each parameter, its position among those of its label.
    param_positions: Table<Value, u32>,
    /// For what was not live when it was passed, the head of the construct around it.
    parents: Table<Inst, Option<Label>>,
    /// The jumps that have been passed, by target.
    jumps: Lists<Label, Inst>,
    /// The stores that have been passed, by variable, where that was not live yet.
    stores: Lists<Value, Inst>,
    /// What may be dead or have dead parameters, last first.
    candidates: Vec<Inst>,
    /// The heads of the constructs around the walk.
    open: Vec<Label>,
    /// Whether the innermost of them is known to be live, so that it need not be marked again.
    is_in_live_construct: bool,
    /// How many instructions the walk has passed. A construct's markers count as one.
    inst_count: usize,
}

impl DeadCode {
    pub(super) fn run(&mut self, shader: &mut Shader) -> Swept {
        self.liveness.states.reset(shader.inst_bound());
        self.jumps.reset(shader.label_bound());
        self.stores.reset(0);
        self.candidates.clear();
        self.inst_count = 0;

        self.visit_variables(shader);
        for function in shader.functions() {
            for inst in shader.body(function).rev() {
                self.visit(shader, inst);
                while let Some(late) = self.liveness.work_list.pop() {
                    self.mark_needs(shader, late, self.parents[late]);
                }
            }
        }
        self.sweep(shader)
    }

    /// Marks the variables that something outside the functions refers to.
    fn visit_variables(&mut self, shader: &Shader) {
        // No walk comes to a module-level variable, so it has to go through the work list.
        let mut any_removable = false;
        for variable in shader.variables() {
            let decl = &shader[variable];
            self.liveness.states[decl.pointer().inst()] = State::Passed;
            any_removable |= matches!(decl.mode(), Mode::Private | Mode::Shared);
        }
        for variable in shader.variables() {
            if let Some(initializer) = shader[variable].initializer {
                self.liveness.mark(initializer);
            }
        }
        if any_removable {
            for value in named_at_module_level(shader) {
                if shader.as_variable(value).is_some() {
                    self.liveness.mark(value);
                }
            }
        }
    }

    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst) {
        let op = shader.op(inst);
        let is_used = self.liveness.is_live(inst);
        let needs_only_sources = matches!(
            op,
            Op::Alu(_)
                | Op::Construct
                | Op::Extract(_)
                | Op::Shuffle(_)
                | Op::Member(_)
                | Op::Element
                | Op::Intrinsic(..)
        );
        if is_used && needs_only_sources && self.is_in_live_construct {
            self.inst_count += 1;
            shader.srcs(inst).for_each(|src| self.liveness.mark(src));
        } else {
            self.visit_in_full(shader, inst, op, is_used);
        }
    }

    /// Visits any instruction. [`DeadCode::visit`] has a shorter way for the commonest.
    #[inline]
    fn visit_in_full(&mut self, shader: &Shader, inst: Inst, op: Op, is_used: bool) {
        let is_live = match op {
            Op::End(end) => return self.enter_construct(shader, end),
            Op::Body(_) => return self.open.clear(),
            Op::Else(_) | Op::Continue(_) | Op::Case(_) | Op::Unreachable => return,
            Op::Block(_) | Op::If(_) | Op::Switch(_) | Op::Loop(_) => {
                self.open.pop();
                self.is_in_live_construct = false;
                is_used
            }
            Op::Jump(target) => {
                self.mark_arguments(shader, inst, target);
                self.jumps.push(target, inst);
                self.liveness.is_live(shader.marker(shader.head(target)))
            }
            Op::Return | Op::Call(_) => true,
            Op::Intrinsic(..) | Op::Opaque(_) => is_used || self.visit_unused(shader, inst),
            _ => is_used,
        };

        self.inst_count += 1;
        let parent = self.open.last().copied();
        if is_live {
            self.liveness.states[inst] = State::Live;
            self.mark_needs(shader, inst, parent);
            self.is_in_live_construct = true;
        } else {
            self.liveness.states[inst] = State::Passed;
            self.parents[inst] = parent;
            // A terminator goes only with its construct.
            if !op.is_terminator() {
                self.candidates.push(inst);
            }
        }
    }

    /// Enters a construct by its end, and passes the parameters of all its labels.
    fn enter_construct(&mut self, shader: &Shader, end: Label) {
        let head = shader.head(end);
        self.open.push(head);
        self.is_in_live_construct = false;
        for label in shader.labels(head) {
            let params = shader.params(label);
            if !params.is_empty() {
                self.candidates.push(shader.marker(label));
            }
            for (position, &param) in (0..).zip(params) {
                self.param_positions[param] = position;
                self.parents[param.inst()] = None;
                if self.liveness.is_live(param) {
                    self.liveness.work_list.push(param.inst());
                } else {
                    self.liveness.states[param.inst()] = State::Passed;
                }
            }
        }
    }

    /// Marks what `jump` passes to the parameters that are live so far. A parameter that becomes
    /// live later finds the jump in [`DeadCode::jumps`].
    #[inline]
    fn mark_arguments(&mut self, shader: &Shader, jump: Inst, target: Label) {
        for (argument, &param) in shader.srcs(jump).zip(shader.params(target)) {
            if self.liveness.is_live(param) {
                self.liveness.mark(argument);
            }
        }
    }

    /// Visits an intrinsic or opaque instruction that nothing uses so far. Returns whether it is
    /// live for its effects.
    fn visit_unused(&mut self, shader: &Shader, inst: Inst) -> bool {
        if let Some(store) = shader.intrinsic::<Store>(inst) {
            let variable = shader.deref_root(store.pointer);
            let is_live = store.access.is_volatile()
                || !is_internal_variable(shader, variable)
                || self.liveness.is_live(variable);
            if !is_live {
                self.stores.push(variable, inst);
            }
            return is_live;
        }
        let effects = shader.effects(inst);
        if may_be_waited_on(shader, inst, effects) {
            self.mark_innermost_loop(shader);
        }
        !effects.has(Traits::CAN_ELIMINATE)
    }

    fn mark_innermost_loop(&mut self, shader: &Shader) {
        let mut heads = self.open.iter().rev().copied();
        if let Some(head) = heads.find(|&head| matches!(shader.label_op(head), Op::Loop(_))) {
            self.liveness.mark(shader.marker(head));
        }
    }

    /// Marks what the live `inst` needs. `parent` is the construct around it.
    #[inline(always)]
    fn mark_needs(&mut self, shader: &Shader, inst: Inst, parent: Option<Label>) {
        let liveness = &mut self.liveness;
        let op = shader.op(inst);
        // A variable is in no construct: its entry in `parents` is left over from another shader.
        if let Some(head) = parent
            && !matches!(op, Op::Variable(_))
        {
            liveness.mark(shader.marker(head));
        }
        match op {
            Op::Param(label) => {
                liveness.mark(shader.marker(shader.head(label)));
                let position = self.param_positions[inst.value()] as usize;
                for jump in self.jumps.get(label) {
                    liveness.mark(shader.src(jump, position));
                }
                // These markers hold the arguments for entering from above.
                if let Op::Loop(_) | Op::Case(_) = shader.label_op(label) {
                    liveness.mark(shader.src(shader.marker(label), position));
                }
            }
            // Arguments are needed by parameters, and not by the jump.
            Op::Jump(_) => {}
            Op::Block(head) | Op::If(head) | Op::Loop(head) | Op::Switch(head) => {
                if let Op::If(_) | Op::Switch(_) = op {
                    liveness.mark(shader.src(inst, 0));
                }
                for label in shader.labels(head) {
                    self.jumps.get(label).for_each(|jump| liveness.mark(jump));
                }
            }
            Op::Local(_) | Op::Variable(_) => {
                for store in self.stores.get(inst.value()) {
                    liveness.mark(store);
                }
                shader.srcs(inst).for_each(|src| liveness.mark(src));
            }
            _ => shader.srcs(inst).for_each(|src| liveness.mark(src)),
        }
    }

    /// Removes the candidates that are still dead, in program order.
    fn sweep(&self, shader: &mut Shader) -> Swept {
        let is_dead_variable = |variable: Variable| {
            matches!(shader[variable].mode(), Mode::Private | Mode::Shared)
                && !self.liveness.is_live(shader[variable].pointer())
        };
        let mut swept = Swept {
            left_dead_variable: shader.variables().any(is_dead_variable),
            progress: Progress::Unchanged,
            remaining_insts: self.inst_count,
            thinned_construct: false,
        };
        for &inst in self.candidates.iter().rev() {
            if shader.is_removed(inst) {
                continue;
            }
            let op = shader.op(inst);
            let is_dead = !self.liveness.is_live(inst);
            match op.label() {
                None if is_dead => {
                    shader.remove(inst);
                    swept.remaining_insts -= 1;
                }
                None => continue,
                Some(head) if op.is_head() && is_dead => shader.remove_construct(head),
                Some(label) => {
                    if !self.remove_dead_params(shader, label).changed() {
                        continue;
                    }
                }
            }
            let is_body = |head| matches!(shader.label_op(head), Op::Body(_));
            swept.thinned_construct |= op.is_control() || !self.parents[inst].is_some_and(is_body);
            swept.progress = Progress::Changed;
        }
        swept
    }

    fn remove_dead_params(&self, shader: &mut Shader, label: Label) -> Progress {
        let is_live = |param: &Value| self.liveness.is_live(*param);
        if shader.params(label).iter().all(is_live) {
            return Progress::Unchanged;
        }
        let kept: SmallVec<[bool; 16]> = shader.params(label).iter().map(is_live).collect();
        shader.retain_params(label, |position| kept[position]);
        for jump in self.jumps.get(label) {
            shader.retain_srcs(jump, |position| kept[position]);
        }
        Progress::Changed
    }
}

/// Whether `inst` could go if unused, but reads something that changes by no doing of this
/// invocation. A loop that holds it may end only when that happens.
fn may_be_waited_on(shader: &Shader, inst: Inst, effects: Effects) -> bool {
    // Shared memory is coherent without saying so, and the clock counts as reading it.
    effects.has(Traits::CAN_ELIMINATE)
        && effects.reads.intersects(Modes::VISIBLE)
        && (effects.reads.contains(Modes::SHARED)
            || shader.access(inst).is_some_and(Access::is_ordered))
}

/// Whether the memory of `root` can be read only by this shader's code, and only through `root`.
fn is_internal_variable(shader: &Shader, root: Value) -> bool {
    match shader.op(root) {
        Op::Local(_) => true,
        Op::Variable(variable) => {
            matches!(shader[variable].mode(), Mode::Private | Mode::Shared)
                && !overlays_others(shader, variable)
        }
        _ => false,
    }
}
