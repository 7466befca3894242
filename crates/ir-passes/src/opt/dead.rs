//! Dead code: instructions, parameters, stores and whole constructs that nothing observable needs.
//!
//! One backward walk finds what is needed; only what a loop or a store needs late goes through a list.
//! Everything starts out dead, so cycles through loops go too. A loop with no effects is taken to end,
//! and is removed, unless it may be waiting for another invocation or for the clock.

use ir_builder::Progress;
use ir_core::intrinsics::{Access, Store};
use ir_core::{Effects, Inst, Label, Mode, Modes, Op, Shader, Table, Traits, Value};
use smallvec::SmallVec;

use crate::analysis::globals::{named_at_module_level, overlays_others};
use crate::analysis::lists::Lists;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// The walk has yet to get here.
    #[default]
    Ahead,
    /// Nothing is known to need it, and the walk will not come back for it.
    Passed,
    Live,
}

/// The pass's tables, which outlive it.
#[derive(Default)]
pub(super) struct DeadCode {
    states: Table<Inst, State>,
    /// For a parameter, its position.
    positions: Table<Value, u32>,
    /// For a jump, a head, or what was not needed when it was passed: the construct around it.
    parents: Table<Inst, Option<Label>>,
    jumps: Lists<Label, Inst>,
    /// The stores to each variable that nothing outside the shader sees. They matter only if
    /// something else uses it.
    stores: Lists<Value, Inst>,
    /// What became live after it was passed.
    pending: Vec<Inst>,
    /// What may be dead or have dead parameters, last first.
    doubtful: Vec<Inst>,
    /// The heads of the constructs around the walk.
    open: Vec<Label>,
    /// How many instructions the latest run left, and whether it took any from inside a construct.
    pub(super) live: usize,
    pub(super) thinned_construct: bool,
}

impl DeadCode {
    pub(super) fn run(&mut self, shader: &mut Shader) -> Progress {
        self.states.reset(shader.inst_bound());
        self.jumps.reset(shader.label_bound());
        self.stores.reset(0);
        self.doubtful.clear();
        (self.live, self.thinned_construct) = (0, false);
        for variable in shader.variables() {
            self.states[shader[variable].pointer().inst()] = State::Passed;
        }
        for value in shader
            .variables()
            .filter_map(|variable| shader[variable].initializer)
        {
            self.need(value.inst());
        }
        if shader
            .variables()
            .any(|it| matches!(shader[it].mode(), Mode::Private | Mode::Shared))
        {
            let named =
                named_at_module_level(shader).filter(|&it| shader.as_variable(it).is_some());
            named.for_each(|variable| self.need(variable.inst()));
        }
        for function in shader.functions() {
            for inst in shader.body(function).rev() {
                self.visit(shader, inst);
                while let Some(inst) = self.pending.pop() {
                    self.propagate(shader, inst, self.parents[inst]);
                }
            }
        }
        self.sweep(shader)
    }

    #[inline]
    fn need(&mut self, inst: Inst) {
        need(&mut self.states, &mut self.pending, inst);
    }

    #[inline]
    fn is_live(&self, inst: impl Into<Inst>) -> bool {
        self.states[inst.into()] == State::Live
    }

    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst) {
        let op = shader.op(inst);
        let mut live = self.is_live(inst);
        match op {
            Op::End(end) => return self.enter(shader, end),
            Op::Jump(target) => {
                self.need_arguments(shader, inst, target);
                self.jumps.push(target, inst);
                live = self.is_live(shader.marker(shader.head(target)));
            }
            Op::Body(_) => return self.open.clear(),
            Op::Block(_) | Op::If(_) | Op::Switch(_) | Op::Loop(_) => _ = self.open.pop(),
            Op::Else(_) | Op::Continue(_) | Op::Case(_) | Op::Unreachable => return,
            Op::Return | Op::Call(_) => live = true,
            // What is live already keeps the loops around it.
            Op::Intrinsic(..) | Op::Opaque(_) => live = live || self.has_effect(shader, inst),
            _ => {}
        }
        let parent = self.open.last().copied();
        self.live += 1;
        if live {
            self.states[inst] = State::Live;
            self.propagate(shader, inst, parent);
        } else {
            (self.states[inst], self.parents[inst]) = (State::Passed, parent);
            if !op.is_terminator() {
                self.doubtful.push(inst);
            }
        }
    }

    fn enter(&mut self, shader: &Shader, end: Label) {
        let head = shader.head(end);
        self.open.push(head);
        for label in shader
            .labels(head)
            .filter(|&label| !shader.params(label).is_empty())
        {
            self.doubtful.push(shader.marker(label));
            for (position, &param) in (0..).zip(shader.params(label)) {
                (self.positions[param], self.parents[param.inst()]) = (position, None);
                match self.states[param.inst()] {
                    State::Live => self.pending.push(param.inst()),
                    _ => self.states[param.inst()] = State::Passed,
                }
            }
        }
    }

    /// Marks the arguments of the parameters that are live so far. Later ones find their own.
    #[inline]
    fn need_arguments(&mut self, shader: &Shader, edge: Inst, target: Label) {
        for (argument, &param) in shader.srcs(edge).zip(shader.params(target)) {
            if self.is_live(param) {
                self.need(argument.inst());
            }
        }
    }

    fn has_effect(&mut self, shader: &Shader, inst: Inst) -> bool {
        let Some(store) = shader.intrinsic::<Store>(inst) else {
            let effects = shader.effects(inst);
            if may_be_waited_on(shader, inst, effects) {
                self.need_innermost_loop(shader);
            }
            return !effects.has(Traits::CAN_ELIMINATE);
        };
        let root = shader.deref_root(store.pointer);
        if store.access.is_volatile() || !is_own_memory(shader, root) || self.is_live(root) {
            return true;
        }
        self.stores.push(root, inst);
        false
    }

    fn need_innermost_loop(&mut self, shader: &Shader) {
        let is_loop = |head: &&Label| matches!(shader.label_op(**head), Op::Loop(_));
        if let Some(&head) = self.open.iter().rev().find(is_loop) {
            self.need(shader.marker(head));
        }
    }

    /// Marks what the live `inst` needs.
    #[inline(always)]
    fn propagate(&mut self, shader: &Shader, inst: Inst, parent: Option<Label>) {
        let Self {
            states,
            pending,
            jumps,
            stores,
            positions,
            ..
        } = self;
        let mut need = |inst: Inst| need(states, pending, inst);
        let op = shader.op(inst);
        if let Some(head) = parent.filter(|_| !matches!(op, Op::Variable(_))) {
            need(shader.marker(head));
        }
        match op {
            Op::Param(label) => {
                need(shader.marker(shader.head(label)));
                let entered = matches!(shader.label_op(label), Op::Loop(_) | Op::Case(_));
                for edge in jumps
                    .get(label)
                    .chain(entered.then(|| shader.marker(label)))
                {
                    need(shader.src(edge, positions[inst.value()] as usize).inst());
                }
            }
            // Arguments are needed by parameters, and not by the jump.
            Op::Jump(_) => {}
            Op::Block(head) | Op::If(head) | Op::Loop(head) | Op::Switch(head) => {
                if let Op::If(_) | Op::Switch(_) = op {
                    need(shader.src(inst, 0).inst());
                }
                shader
                    .labels(head)
                    .flat_map(|label| jumps.get(label))
                    .for_each(need);
            }
            Op::Local(_) | Op::Variable(_) => {
                stores
                    .get(inst.value())
                    .chain(shader.srcs(inst).map(Value::inst))
                    .for_each(need);
            }
            _ => shader.srcs(inst).for_each(|src| need(src.inst())),
        }
    }

    fn sweep(&mut self, shader: &mut Shader) -> Progress {
        let mut progress = Progress::Unchanged;
        for &inst in self.doubtful.iter().rev() {
            let op = shader.op(inst);
            match op.label() {
                _ if shader.is_removed(inst) => continue,
                None if self.is_live(inst) => continue,
                None => shader.remove(inst),
                Some(head) if op.is_head() && !self.is_live(inst) => shader.remove_construct(head),
                Some(label) if !self.sweep_params(shader, label) => continue,
                Some(_) => {}
            }
            let in_body = |head| matches!(shader.label_op(head), Op::Body(_));
            self.thinned_construct |= op.is_control() || !self.parents[inst].is_some_and(in_body);
            self.live -= usize::from(op.label().is_none());
            progress = Progress::Changed;
        }
        progress
    }

    /// Removes the dead parameters of `label`, and returns whether it had any.
    fn sweep_params(&self, shader: &mut Shader, label: Label) -> bool {
        let is_live = |param: &Value| self.is_live(*param);
        if shader.params(label).iter().all(is_live) {
            return false;
        }
        let kept: SmallVec<[bool; 16]> = shader.params(label).iter().map(is_live).collect();
        shader.retain_params(label, |position| kept[position]);
        self.jumps
            .get(label)
            .for_each(|jump| shader.retain_srcs(jump, |position| kept[position]));
        true
    }
}

#[inline]
fn need(states: &mut Table<Inst, State>, pending: &mut Vec<Inst>, inst: Inst) {
    if std::mem::replace(&mut states[inst], State::Live) == State::Passed {
        pending.push(inst);
    }
}

/// Whether `inst` could go if unused, but gives something that changes by no doing of this
/// invocation. A loop that holds it may end only when that happens.
fn may_be_waited_on(shader: &Shader, inst: Inst, effects: Effects) -> bool {
    // Shared memory is coherent without saying so, and the clock counts as reading it.
    effects.has(Traits::CAN_ELIMINATE)
        && effects.reads.intersects(Modes::VISIBLE)
        && (effects.reads.contains(Modes::SHARED)
            || shader.access(inst).is_some_and(Access::is_ordered))
}

/// Whether only this shader's code can read the variable `root`.
fn is_own_memory(shader: &Shader, root: Value) -> bool {
    match shader.op(root) {
        Op::Local(_) => true,
        Op::Variable(variable) => {
            matches!(shader[variable].mode(), Mode::Private | Mode::Shared)
                && !overlays_others(shader, variable)
        }
        _ => false,
    }
}
