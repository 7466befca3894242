//! The walk's handling of markers and terminators: it prunes branches that are never taken, and
//! dissolves constructs that are no longer needed.

use ir_core::{AluOp, Construct, Inst, Label, Op, Type, Values};

use super::Walk;
use super::scopes::{Epoch, Scope};
use crate::edit::add_param_like;

/// A construct that the walk is inside.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The label of the region that the walk is in.
    region: Label,
    /// The scope around the construct, and the one that all its regions share.
    outer: Scope,
    shared: Scope,
    /// The scopes of its first and its latest region.
    first: Scope,
    latest: Scope,
    outer_epoch: Epoch,
    /// The outermost open construct that anything inside jumps to, by its depth.
    leaves_to: usize,
    /// The case that a constant selector picks.
    picked: Option<Label>,
}

impl Walk<'_> {
    /// Visits a marker or a terminator, and returns what to visit next.
    pub(super) fn control(&mut self, inst: Inst, op: Op) -> Option<Inst> {
        match op {
            Op::Jump(target) => {
                self.state.jumps.push(target, inst);
                self.leave_to(self.state.depths[self.shader.head(target)]);
            }
            Op::Return | Op::Unreachable => self.leave_to(0),
            Op::Body(head) => {
                self.state.scopes.next_epoch();
                self.state.memory.forget_all();
                self.enter(head);
            }
            Op::Block(head) => self.enter(head),
            Op::If(head) => self.enter_if(inst, head),
            Op::Else(label) => {
                self.next_region(label);
                self.assume(label, false);
            }
            Op::Loop(head) => self.enter_loop(head),
            Op::Continue(label) => self.enter_continue(label),
            Op::Switch(head) => self.enter_switch(inst, head),
            Op::Case(label) => return Some(self.enter_case(inst, label)),
            Op::End(label) => return self.end(label),
            _ => {}
        }
        self.shader.next(inst)
    }

    fn frame(&mut self) -> &mut Frame {
        self.state
            .frames
            .last_mut()
            .expect("the walk is inside a body")
    }

    /// Notes that some invocations may go from here to a label of the construct at `depth`.
    pub(super) fn leave_to(&mut self, depth: usize) {
        let frame = self.frame();
        frame.leaves_to = frame.leaves_to.min(depth);
    }

    fn enter(&mut self, head: Label) {
        let scopes = &mut self.state.scopes;
        let (outer, outer_epoch, depth) = (scopes.current, scopes.epoch, self.state.frames.len());
        let op = self.shader.label_op(head);
        if !matches!(op, Op::Block(_)) {
            scopes.next_epoch();
        }
        if let Op::Loop(_) = op {
            scopes.open(Some(head), outer_epoch);
            self.shader
                .params(head)
                .iter()
                .for_each(|&param| scopes.define(param));
        }
        let shared = scopes.current;
        scopes.open(Some(head), outer_epoch);
        let first = scopes.current;
        self.state.depths[head] = depth;
        self.state.frames.push(Frame {
            region: head,
            outer,
            shared,
            first,
            latest: first,
            outer_epoch,
            leaves_to: depth,
            picked: None,
        });
    }

    fn next_region(&mut self, label: Label) {
        let Frame {
            shared,
            outer_epoch,
            ..
        } = *self.frame();
        self.state.scopes.close_to(shared);
        self.simplify_params(label);
        let scopes = &mut self.state.scopes;
        scopes.next_epoch();
        scopes.open(Some(label), outer_epoch);
        self.shader
            .params(label)
            .iter()
            .for_each(|&param| scopes.define(param));
        let latest = scopes.current;
        let frame = self.frame();
        (frame.region, frame.latest) = (label, latest);
    }

    /// Notes the value of the condition of the if that `label` belongs to.
    fn assume(&mut self, label: Label, truth: bool) {
        let condition = self
            .shader
            .src(self.shader.marker(self.shader.head(label)), 0);
        self.state
            .conditions
            .assume(self.shader, &self.state.scopes, condition, truth);
    }

    fn enter_if(&mut self, inst: Inst, head: Label) {
        let (condition, otherwise) = (self.shader.src(inst, 0), self.shader.next_label(head));
        let undefined = (self.shader.op(condition) == Op::Undef).then_some(false);
        if let Some(truth) = self.shader.const_bool(condition).or(undefined)
            && self.options.restructure
        {
            self.shader
                .reduce_to_block(if truth { head } else { otherwise });
            self.changed = true;
            return self.enter(head);
        }
        if self.shader.op(condition) == Op::Alu(AluOp::Not) {
            let shader = &mut *self.shader;
            let (middle, end) = (shader.marker(otherwise), shader.marker(shader.end(head)));
            let (first, last) = (shader.after(middle), shader.before(end));
            shader.move_range(shader.after(inst), shader.before(middle), end);
            shader.move_range(first, last, middle);
            shader.set_src(inst, 0, shader.src(condition, 0));
            self.changed = true;
        }
        self.enter(head);
        self.assume(head, true);
    }

    fn enter_loop(&mut self, head: Label) {
        self.state.memory.enter_loop(self.shader, head);
        self.enter(head);
    }

    fn enter_continue(&mut self, label: Label) {
        if self.state.jumps.is_empty(label) && self.options.restructure {
            self.truncate(self.shader.marker(label), label);
        }
        self.next_region(label);
    }

    fn enter_switch(&mut self, inst: Inst, head: Label) {
        self.enter(head);
        let selector = self
            .shader
            .const_bits(self.shader.src(inst, 0))
            .filter(|_| self.options.restructure);
        self.frame().picked = selector.and_then(|bits| self.shader.case_for(head, bits));
    }

    fn enter_case(&mut self, inst: Inst, case: Label) -> Inst {
        let Some(picked) = self.frame().picked.filter(|&picked| picked != case) else {
            self.next_region(case);
            return self.shader.after(inst);
        };
        let fallthrough = self.shader.before(inst);
        let mut next = self.shader.marker(self.shader.next_label(case));
        if self.only_jump(case) == Some(fallthrough) {
            // The case just continues the one before it.
            self.bind_params(case, fallthrough);
            let (first, last) = (self.shader.after(inst), self.shader.before(next));
            self.shader.move_range(first, last, fallthrough);
            self.shader.remove(fallthrough);
            next = first;
        } else if !self.state.jumps.is_empty(case) {
            self.next_region(case);
            return self.shader.after(inst);
        }
        self.shader.selectors_mut(picked).default |= self.shader.selectors(case).default;
        self.shader.remove_case(case);
        self.changed = true;
        next
    }

    /// The jump to `label`, if there is exactly one.
    fn only_jump(&self, label: Label) -> Option<Inst> {
        let mut jumps = self.state.jumps.get(label);
        jumps.next().filter(|_| jumps.next().is_none())
    }

    /// Makes `unreachable` of all that follows `inst` in the region that `region` opens.
    fn truncate(&mut self, inst: Inst, region: Label) {
        let (first, last) = (self.shader.after(inst), self.shader.terminator(region));
        if self.shader.op(first) != Op::Unreachable {
            let closing = self.shader.after(last);
            self.shader.remove_range(first, last);
            self.shader
                .insert(closing, Op::Unreachable, Type::VOID, &[]);
            self.changed = true;
        }
    }

    fn end(&mut self, end: Label) -> Option<Inst> {
        let frame = self.state.frames.pop().expect("an open construct");
        self.state.scopes.close_to(frame.outer);
        if self.state.frames.is_empty() {
            return None;
        }
        self.state.scopes.epoch = frame.outer_epoch;
        if frame.leaves_to < self.state.frames.len() {
            self.leave_to(frame.leaves_to);
            self.state.scopes.next_epoch();
        }
        let head = self.shader.head(end);
        let mut sole_scope = Some(frame.latest);
        match self.shader.label_op(head) {
            _ if !self.options.restructure && self.state.jumps.is_empty(head) => {}
            Op::Loop(_) if self.state.jumps.is_empty(head) => {
                self.loop_to_block(head);
                sole_scope = None;
            }
            Op::Loop(_) => self.simplify_params(head),
            Op::Switch(_) if self.shader.prev_label(frame.region) == head => {
                self.bind_params(frame.region, self.shader.marker(frame.region));
                self.shader.reduce_to_block(frame.region);
                self.changed = true;
            }
            _ => {}
        }
        self.simplify_params(end);
        let marker = self.shader.marker(end);
        if self.state.jumps.is_empty(end) {
            let region = self.frame().region;
            self.truncate(marker, region);
        }
        let resumed = match self.shader.label_op(head) {
            Op::Block(_) => self.dissolve(head, sole_scope),
            Op::If(_) => self.end_if(head, frame),
            _ => None,
        };
        if resumed.is_some() {
            (self.changed, self.state.seen.looked_back) = (true, true);
            return resumed;
        }
        let seen = &mut self.state.seen;
        match self.shader.label_op(head) {
            Op::Block(_) => seen.blocks = true,
            Op::Loop(_) => seen.loops = true,
            _ => {}
        }
        self.shader
            .params(end)
            .iter()
            .for_each(|&param| self.state.scopes.define(param));
        self.shader.next(marker)
    }

    /// Turns a loop that never goes round again into a block, whose first part is another block
    /// that holds the body.
    fn loop_to_block(&mut self, head: Label) {
        self.bind_params(head, self.shader.marker(head));
        let (second, shader) = (self.shader.next_label(head), &mut *self.shader);
        let (start, middle) = (shader.marker(head), shader.marker(second));
        let inner = shader.insert_construct(shader.after(middle), Construct::Block, &[]);
        let inner_end = shader.end(inner);
        shader.move_range(
            shader.after(start),
            shader.before(middle),
            shader.marker(inner_end),
        );
        for &param in &Values::from(shader.params(second)) {
            let result = add_param_like(shader, inner_end, param);
            shader.replace(param, result);
            self.state
                .scopes
                .rehome(result, self.state.scopes.home(param));
        }
        self.state
            .jumps
            .get(second)
            .for_each(|jump| shader.set_op(jump, Op::Jump(inner_end)));
        shader.reduce_to_block(second);
        (
            self.changed,
            self.state.seen.blocks,
            self.state.seen.looked_back,
        ) = (true, true, true);
    }

    /// Removes the markers of a block that nothing leaves early, and returns what to visit next.
    fn dissolve(&mut self, head: Label, scope: Option<Scope>) -> Option<Inst> {
        let end = self.shader.end(head);
        let (marker, last) = (self.shader.marker(end), self.shader.terminator(head));
        let mut next = self.shader.after(marker);
        if self.state.jumps.is_empty(end) {
            // The block's own terminator takes the place of the `unreachable` after it.
            let unreachable = next;
            next = self.shader.after(unreachable);
            self.shader.remove(unreachable);
        } else if self.only_jump(end) == Some(last) {
            self.bind_params(end, last);
            self.shader.remove(last);
        } else {
            return None;
        }
        self.shader.remove(self.shader.marker(head));
        self.shader.remove(marker);
        scope
            .into_iter()
            .for_each(|scope| self.state.scopes.merge(scope));
        Some(next)
    }

    /// Flattens an if, or moves out the only arm that reaches its end. Returns what to visit next
    /// if the construct is gone.
    fn end_if(&mut self, head: Label, frame: Frame) -> Option<Inst> {
        let (otherwise, end) = (self.shader.next_label(head), self.shader.end(head));
        let Some(jump) = self.only_jump(end) else {
            self.sink_common_code(head);
            return self.flatten(head);
        };
        let truth = jump == self.shader.terminator(head);
        let (arm, scope) = if truth {
            (head, frame.first)
        } else {
            (otherwise, frame.latest)
        };
        if jump != self.shader.terminator(arm) {
            return None;
        }
        let (first, marker) = (
            self.shader.after(self.shader.marker(arm)),
            self.shader.marker(end),
        );
        let next = self.shader.after(marker);
        self.state.scopes.merge(scope);
        self.assume(head, truth);
        if first == jump && self.shader.params(end).is_empty() {
            return None;
        }
        self.bind_params(end, jump);
        self.shader.set_srcs(jump, &[]);
        if first != jump {
            self.shader
                .move_range(first, self.shader.before(jump), next);
        }
        self.state.seen.looked_back = true;
        Some(next)
    }
}
