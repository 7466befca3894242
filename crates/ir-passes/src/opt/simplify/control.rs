//! The walk's handling of markers and terminators: it opens and closes scopes, prunes branches that
//! are never taken, and dissolves constructs that are no longer needed.
//!
//! A construct goes in two steps. First it becomes a block:
//!
//! - an if or a switch on a constant, which keeps only the region that is taken;
//! - a loop that has no jump back to its start.
//!
//! Then, if nothing leaves the block early, its markers are removed:
//!
//! ```text
//! %r = if true {             %r = block {
//!   %x = a()                   %x = a()               %x = a()
//!   yield %x          =>       yield %x        =>     use(%x)
//! } else { ... }             }
//! use(%r)                    use(%r)
//! ```
//!
//! Dead regions are removed before the walk enters them, so their jumps are never recorded. By the
//! time that it gets to a label, it has therefore seen exactly the jumps that can reach it. A label
//! with none is unreachable, and a label with one takes its parameters from that jump.

use ir_core::{AluOp, Construct, Inst, Label, Op, Type, Values};

use super::Walk;
use super::scopes::{Epoch, Scope};
use crate::edit::add_param_like;

/// The depth of a function's body, which is the outermost construct.
const BODY_DEPTH: usize = 0;

/// A construct that the walk is inside.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The label of the region that the walk is in.
    region: Label,
    /// The scope around the construct.
    outer_scope: Scope,
    /// The scope around each of its regions. For a loop, that holds the loop's parameters. For any
    /// other construct it is `outer_scope`.
    shared_scope: Scope,
    /// The scope of its first region.
    first_scope: Scope,
    /// The scope of the region that the walk is in.
    latest_scope: Scope,
    /// The epoch just before the construct.
    outer_epoch: Epoch,
    /// The depth of the outermost construct that anything inside jumps to. That is its own depth if
    /// nothing leaves it early.
    exit_depth: usize,
    /// For a switch on a constant, the case that is taken.
    taken_case: Option<Label>,
}

impl Walk<'_> {
    /// Visits a marker or a terminator, and returns what to visit next.
    pub(super) fn visit_control(&mut self, inst: Inst, op: Op) -> Option<Inst> {
        match op {
            Op::Jump(target) => {
                self.state.jumps.push(target, inst);
                self.note_exit_to(self.state.depths[self.shader.head(target)]);
            }
            Op::Return | Op::Unreachable => self.note_exit_from_function(),
            Op::Body(head) => {
                self.state.scopes.next_epoch();
                self.state.memory.forget_all();
                self.enter_construct(head);
            }
            Op::Block(head) => self.enter_construct(head),
            Op::If(head) => self.enter_if(head),
            Op::Else(label) => {
                self.enter_next_region(label);
                self.assume_condition(self.shader.head(label), false);
            }
            Op::Loop(head) => {
                self.state.memory.enter_loop(self.shader, head);
                self.enter_construct(head);
            }
            Op::Continue(label) => self.enter_continue(label),
            Op::Switch(head) => self.enter_switch(head),
            Op::Case(label) => return Some(self.enter_case(label)),
            Op::End(label) => return self.leave_construct(label),
            _ => {}
        }
        self.shader.next(inst)
    }

    /// The innermost construct around the walk.
    fn frame(&mut self) -> &mut Frame {
        let frames = &mut self.state.frames;
        frames.last_mut().expect("the walk is inside a body")
    }

    /// Notes that some invocations may go from here to a label of the construct at `depth`.
    fn note_exit_to(&mut self, depth: usize) {
        let frame = self.frame();
        frame.exit_depth = frame.exit_depth.min(depth);
    }

    /// Notes that some invocations may go no further in this function.
    pub(super) fn note_exit_from_function(&mut self) {
        self.note_exit_to(BODY_DEPTH);
    }

    /// The jump to `label`, if there is exactly one.
    fn only_jump(&self, label: Label) -> Option<Inst> {
        let mut jumps = self.state.jumps.get(label);
        let first = jumps.next()?;
        jumps.next().is_none().then_some(first)
    }

    /// The terminators of the arms of the if `head`, if both go to its end.
    pub(super) fn arm_yields(&self, head: Label) -> Option<[Inst; 2]> {
        let shader = &*self.shader;
        let terminators = [head, shader.next_label(head)].map(|arm| shader.terminator(arm));
        let is_yield = |&inst: &Inst| shader.op(inst) == Op::Jump(shader.end(head));
        terminators.iter().all(is_yield).then_some(terminators)
    }

    /// Enters the first region of a construct.
    fn enter_construct(&mut self, head: Label) {
        let scopes = &mut self.state.scopes;
        let outer_scope = scopes.current();
        let outer_epoch = scopes.epoch();
        let op = self.shader.label_op(head);
        // All invocations that get to a block enter it, once.
        if !matches!(op, Op::Block(_)) {
            scopes.next_epoch();
        }
        if let Op::Loop(_) = op {
            scopes.open(Some(head), outer_epoch);
            scopes.define_all(self.shader.params(head));
        }
        let shared_scope = scopes.current();
        let first_scope = scopes.open(Some(head), outer_epoch);

        let depth = self.state.frames.len();
        self.state.depths[head] = depth;
        self.state.frames.push(Frame {
            region: head,
            outer_scope,
            shared_scope,
            first_scope,
            latest_scope: first_scope,
            outer_epoch,
            exit_depth: depth,
            taken_case: None,
        });
    }

    /// Goes from one region of a construct to the next, which `label` opens.
    fn enter_next_region(&mut self, label: Label) {
        let shared_scope = self.frame().shared_scope;
        let outer_epoch = self.frame().outer_epoch;
        self.state.scopes.close_to(shared_scope);
        self.simplify_params(label);

        let scopes = &mut self.state.scopes;
        scopes.next_epoch();
        let scope = scopes.open(Some(label), outer_epoch);
        scopes.define_all(self.shader.params(label));
        let frame = self.frame();
        frame.region = label;
        frame.latest_scope = scope;
    }

    /// Notes that the condition of the if `head` is `truth` in the current scope.
    fn assume_condition(&mut self, head: Label, truth: bool) {
        let condition = self.shader.src(self.shader.marker(head), 0);
        let state = &mut *self.state;
        state
            .conditions
            .assume(self.shader, &state.scopes, condition, truth);
    }

    fn enter_if(&mut self, head: Label) {
        let condition = self.shader.src(self.shader.marker(head), 0);
        let known = match self.shader.op(condition) {
            // Either arm will do.
            Op::Undef => Some(false),
            _ => self.shader.const_bool(condition),
        };
        if let Some(truth) = known
            && self.options.restructure
        {
            let else_arm = self.shader.next_label(head);
            let taken_arm = if truth { head } else { else_arm };
            self.reduce_to_block(taken_arm);
            self.enter_construct(head);
            return;
        }
        if self.shader.op(condition) == Op::Alu(AluOp::Not) {
            self.swap_arms(head);
            let operand = self.shader.src(condition, 0);
            self.shader.set_src(self.shader.marker(head), 0, operand);
            self.changed = true;
        }
        self.enter_construct(head);
        self.assume_condition(head, true);
    }

    /// Makes a block of the construct that has `region`, and drops its other regions.
    fn reduce_to_block(&mut self, region: Label) {
        let head = self.shader.reduce_to_block(region);
        self.mark_changed(self.shader.marker(head));
        self.changed = true;
    }

    fn swap_arms(&mut self, head: Label) {
        let shader = &mut *self.shader;
        let else_marker = shader.marker(shader.next_label(head));
        let end_marker = shader.marker(shader.end(head));
        let then_first = shader.after(shader.marker(head));
        let then_last = shader.before(else_marker);
        let else_first = shader.after(else_marker);
        let else_last = shader.before(end_marker);
        shader.move_range(then_first, then_last, end_marker);
        shader.move_range(else_first, else_last, else_marker);
    }

    fn enter_continue(&mut self, label: Label) {
        // If nothing gets here, the back edge goes too, and the loop becomes a block at its end.
        if self.state.jumps.is_empty(label) && self.options.restructure {
            self.make_rest_unreachable(self.shader.marker(label), label);
        }
        self.enter_next_region(label);
    }

    fn enter_switch(&mut self, head: Label) {
        self.enter_construct(head);
        let selector = self.shader.src(self.shader.marker(head), 0);
        if self.options.restructure
            && let Some(bits) = self.shader.const_bits(selector)
        {
            self.frame().taken_case = self.shader.case_for(head, bits);
        }
    }

    /// Enters a case, or removes it if the selector picks another. Returns what to visit next.
    fn enter_case(&mut self, case: Label) -> Inst {
        let marker = self.shader.marker(case);
        let first = self.shader.after(marker);
        let next_marker = self.shader.marker(self.shader.next_label(case));

        if let Some(taken) = self.frame().taken_case
            && taken != case
        {
            // Only a fall-through can get here.
            if self.state.jumps.is_empty(case) {
                self.remove_case(case, taken);
                return next_marker;
            }
            let fallthrough = self.shader.before(marker);
            if self.only_jump(case) == Some(fallthrough) {
                // The case just continues the one before it, so its code joins that one.
                self.bind_params(case, fallthrough);
                let last = self.shader.before(next_marker);
                self.shader.move_debug_records(fallthrough, first);
                self.shader.move_range(first, last, fallthrough);
                self.shader.remove(fallthrough);
                self.remove_case(case, taken);
                return first;
            }
        }
        self.enter_next_region(case);
        first
    }

    /// Removes `case`. A switch needs a default, so if that was it, `taken` becomes the default.
    fn remove_case(&mut self, case: Label, taken: Label) {
        let was_default = self.shader.selectors(case).default;
        self.shader.selectors_mut(taken).default |= was_default;
        self.shader.remove_case(case);
        self.changed = true;
    }

    /// Replaces all that follows `inst`, in the region that `region` opens, by `unreachable`.
    fn make_rest_unreachable(&mut self, inst: Inst, region: Label) {
        let shader = &mut *self.shader;
        let first = shader.after(inst);
        if shader.op(first) == Op::Unreachable {
            return;
        }
        let last = shader.terminator(region);
        let region_close = shader.after(last);
        shader.remove_debug_records(first, last);
        shader.remove_range(first, last);
        shader.insert(region_close, Op::Unreachable, Type::VOID, &[]);
        self.changed = true;
    }

    /// Visits the end of a construct, and returns what to visit next, unless it was the body.
    fn leave_construct(&mut self, end: Label) -> Option<Inst> {
        let frame = self.state.frames.pop().expect("an end has a head");
        self.state.scopes.close_to(frame.outer_scope);
        let depth = self.state.frames.len();
        if depth == BODY_DEPTH {
            return None;
        }
        if frame.exit_depth < depth {
            // Not all invocations that entered the construct get to its end.
            self.note_exit_to(frame.exit_depth);
            self.state.scopes.next_epoch();
        } else {
            self.state.scopes.resume_epoch(frame.outer_epoch);
        }

        let head = self.shader.head(end);
        // If the construct is or becomes a block, the scope that holds all its code.
        let mut block_scope = Some(frame.latest_scope);
        match self.shader.label_op(head) {
            Op::Loop(_) if !self.state.jumps.is_empty(head) => self.simplify_params(head),
            Op::Loop(_) if self.options.restructure => {
                self.loop_to_block(head);
                block_scope = None;
            }
            Op::Switch(_) if self.options.restructure => {
                let is_only_case = self.shader.prev_label(frame.region) == head;
                if is_only_case {
                    self.bind_params(frame.region, self.shader.marker(frame.region));
                    self.reduce_to_block(frame.region);
                }
            }
            _ => {}
        }

        self.simplify_params(end);
        let end_marker = self.shader.marker(end);
        if self.state.jumps.is_empty(end) {
            let region = self.frame().region;
            self.make_rest_unreachable(end_marker, region);
        }

        let op = self.shader.label_op(head);
        let resume_at = match op {
            Op::Block(_) => self.dissolve_block(head, block_scope),
            Op::If(_) => self.simplify_finished_if(head, frame),
            _ => None,
        };
        if resume_at.is_some() {
            self.changed = true;
            self.found.changed_visited_code = true;
            return resume_at;
        }
        self.found.new_blocks |= matches!(op, Op::Block(_))
            && self.changed_since_last_walk(self.shader.marker(head), &[]);
        self.found.loops |= matches!(op, Op::Loop(_));
        self.state.scopes.define_all(self.shader.params(end));
        self.shader.next(end_marker)
    }

    /// Turns a loop that never goes round again into a block. The body becomes an inner block, so
    /// that a `continue` has somewhere to go, and the continue part follows that.
    fn loop_to_block(&mut self, head: Label) {
        self.bind_params(head, self.shader.marker(head));
        let shader = &mut *self.shader;
        let scopes = &mut self.state.scopes;
        let continue_part = shader.next_label(head);
        let continue_marker = shader.marker(continue_part);

        let inner = shader.insert_construct(shader.after(continue_marker), Construct::Block, &[]);
        let inner_end = shader.end(inner);
        let body_first = shader.after(shader.marker(head));
        let body_last = shader.before(continue_marker);
        shader.move_range(body_first, body_last, shader.marker(inner_end));

        for &param in &Values::from(shader.params(continue_part)) {
            let result = add_param_like(shader, inner_end, param);
            shader.replace(param, result);
            scopes.define_in(result, scopes.home(param));
        }
        for jump in self.state.jumps.get(continue_part) {
            shader.set_op(jump, Op::Jump(inner_end));
        }
        shader.reduce_to_block(continue_part);

        self.changed = true;
        self.found.new_blocks = true;
        self.found.changed_visited_code = true;
    }

    /// Removes the markers of the block `head` if nothing leaves it early, and then returns what to
    /// visit next.
    fn dissolve_block(&mut self, head: Label, scope: Option<Scope>) -> Option<Inst> {
        let end = self.shader.end(head);
        let end_marker = self.shader.marker(end);
        let terminator = self.shader.terminator(head);
        let mut next = self.shader.after(end_marker);
        if self.state.jumps.is_empty(end) {
            // The block's own terminator takes the place of the `unreachable` after it.
            let unreachable = next;
            debug_assert_eq!(self.shader.op(unreachable), Op::Unreachable);
            next = self.shader.after(unreachable);
            self.shader.remove(unreachable);
        } else if self.only_jump(end) == Some(terminator) {
            self.bind_params(end, terminator);
            self.shader.remove(terminator);
        } else {
            return None;
        }
        self.shader.remove(self.shader.marker(head));
        self.shader.remove(end_marker);
        if let Some(scope) = scope {
            self.state.scopes.merge_into_parent(scope);
        }
        Some(next)
    }

    /// Simplifies an if whose arms have been visited. Returns what to visit next if it moved their
    /// code out.
    fn simplify_finished_if(&mut self, head: Label, frame: Frame) -> Option<Inst> {
        if let Some(jump) = self.only_jump(self.shader.end(head)) {
            return self.move_out_surviving_arm(head, frame, jump);
        }
        self.sink_common_code(head);
        self.flatten(head)
    }

    /// Where only one arm gets to the end of an if, by `jump`, moves that arm's code after the if:
    /// `if c { a } else { return }` becomes `if c { } else { return }; a`. What is known in the arm
    /// then holds for the rest of the region.
    fn move_out_surviving_arm(&mut self, head: Label, frame: Frame, jump: Inst) -> Option<Inst> {
        let is_then_arm = jump == self.shader.terminator(head);
        let (arm, scope) = if is_then_arm {
            (head, frame.first_scope)
        } else {
            (self.shader.next_label(head), frame.latest_scope)
        };
        if jump != self.shader.terminator(arm) {
            return None;
        }
        self.state.scopes.merge_into_parent(scope);
        self.assume_condition(head, is_then_arm);

        let end = self.shader.end(head);
        let first = self.shader.after(self.shader.marker(arm));
        let has_code = first != jump;
        if !has_code && self.shader.params(end).is_empty() {
            return None;
        }
        let next = self.shader.after(self.shader.marker(end));
        self.bind_params(end, jump);
        self.shader.set_srcs(jump, &[]);
        if has_code {
            let last = self.shader.before(jump);
            self.shader.move_range(first, last, next);
            self.shader.move_debug_records(jump, next);
        }
        Some(next)
    }
}
