//! Control flow: one walk down the instruction list, for all lanes of a subgroup.
//!
//! A lane that branches is not followed. It is *parked* at its target label, and becomes active again
//! when the walk reaches that label's marker. With lanes 0 to 3, of which 0 and 1 take the branch:
//!
//! ```text
//! if %c {       0, 1 go on; 2, 3 are parked at the else
//!   ...         active: 0, 1. The jump that ends the region parks them at the end.
//! } else {      picks up 2, 3
//!   ...         active: 2, 3
//! }             picks up 0, 1, 2, 3
//! ```
//!
//! The only jump backwards is to a loop's head. So at the end of a loop the walk goes round again for
//! as long as any lane is parked there. A region with no active lane is skipped.

use std::mem::take;

use ir_core::{Inst, Label, Op, Value};

use super::{Lanes, Machine, Mask, OpenCall, OpenLoop, Pause};
use crate::Stop;

/// An instruction costs a step in each lane, and one more for each so many cells of its result.
pub(super) const CELLS_PER_STEP: u64 = 4;

impl Machine<'_, '_> {
    /// Runs the subgroup until it ends, or reaches a barrier.
    pub(super) fn run(&mut self) -> Result<Pause, Stop> {
        let shader = self.shader;
        let is_watched = self.device.watch.is_some();
        loop {
            let inst = self.subgroup.next;
            let active = self.subgroup.active;
            self.inst = inst;
            let steps_per_lane = 1 + u64::from(self.program.plans[inst].cells) / CELLS_PER_STEP;
            self.device
                .spend(1 + u64::from(active.count_ones()) * steps_per_lane)?;
            if is_watched {
                self.watch_before();
            }
            self.subgroup.next = match shader.op(inst) {
                // The end of a function.
                Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Body(_)) => {
                    let Some(call) = self.subgroup.calls.pop() else {
                        return Ok(Pause::Done);
                    };
                    self.subgroup.active = call.lanes & self.subgroup.alive;
                    shader.after(call.inst)
                }
                // The end of a loop that some lanes repeat.
                Op::End(end) if self.subgroup.waiting[shader.head(end)] != 0 => {
                    let open = self
                        .subgroup
                        .loops
                        .last_mut()
                        .expect("only a loop is entered again");
                    open.iteration += 1;
                    self.enter(shader.head(end))
                }
                Op::End(end) => {
                    // A loop that no lane entered was skipped, and never opened.
                    self.subgroup
                        .loops
                        .pop_if(|open| open.head == shader.head(end));
                    self.subgroup.active = take(&mut self.subgroup.waiting[end]);
                    shader.after(inst)
                }
                Op::Else(label) | Op::Continue(label) | Op::Case(label) => self.enter(label),
                // With no lane to run it, skip the instruction, or the whole construct that it opens.
                op if active == 0 => match op.label() {
                    Some(head) => shader.marker(shader.end(head)),
                    None => shader.after(inst),
                },
                Op::Body(_) | Op::Block(_) => shader.after(inst),
                Op::If(head) => {
                    self.park_by_condition(head)?;
                    self.enter(head)
                }
                Op::Switch(head) => {
                    self.park_by_selector(head)?;
                    shader.after(inst)
                }
                Op::Loop(head) => {
                    self.subgroup.loops.push(OpenLoop { head, iteration: 0 });
                    self.park(inst, head, active);
                    self.enter(head)
                }
                Op::Jump(target) => {
                    self.park(inst, target, active);
                    shader.after(inst)
                }
                Op::Call(function) => {
                    self.subgroup.calls.push(OpenCall {
                        inst,
                        lanes: active,
                    });
                    shader.body_start(function)
                }
                // The lanes are parked nowhere: the end of the function brings back all that called it.
                Op::Return => {
                    if let Some(call) = self.subgroup.calls.last()
                        && let Some(value) = shader.srcs(inst).next()
                    {
                        self.copy_value(value, call.inst.value());
                    }
                    shader.after(inst)
                }
                Op::Unreachable => {
                    self.for_each_lane(|_, _| Err(Stop::undefined("it reaches `unreachable`")))?;
                    shader.after(inst)
                }
                _ => {
                    let is_barrier = self.execute()?;
                    if is_watched {
                        self.watch_after();
                    }
                    if is_barrier {
                        self.subgroup.next = shader.after(inst);
                        return Ok(Pause::Barrier);
                    }
                    shader.after(inst)
                }
            };
        }
    }

    /// Parks each active lane at the side of the current `if` that it takes.
    fn park_by_condition(&mut self, head: Label) -> Result<(), Stop> {
        let condition = self.shader.src(self.inst, 0);
        let otherwise = self.shader.next_label(head);
        self.for_each_lane(|machine, lane| {
            let is_true = machine.defined(lane, condition)? != 0;
            let target = if is_true { head } else { otherwise };
            machine.subgroup.waiting[target] |= 1 << lane;
            Ok(())
        })
    }

    /// Parks each active lane at its case of the current `switch`.
    fn park_by_selector(&mut self, head: Label) -> Result<(), Stop> {
        let shader = self.shader;
        self.for_each_lane(|machine, lane| {
            let selector = machine.defined(lane, shader.src(machine.inst, 0))?;
            let case = shader
                .case_for(head, selector)
                .ok_or_else(|| machine.unsupported())?;
            machine.park(shader.marker(case), case, 1 << lane);
            Ok(())
        })
    }

    /// Picks up the lanes that wait at `label`. Returns the start of its region, or if there are none
    /// the marker that closes it.
    #[inline]
    fn enter(&mut self, label: Label) -> Inst {
        self.subgroup.active = take(&mut self.subgroup.waiting[label]);
        match self.subgroup.active {
            0 => self.shader.marker(self.shader.next_label(label)),
            _ => self.shader.after(self.shader.marker(label)),
        }
    }

    /// Parks `lanes` at `target`, with the sources of `from` as its arguments.
    #[inline]
    fn park(&mut self, from: Inst, target: Label, lanes: Mask) {
        self.subgroup.waiting[target] |= lanes;
        let params = self.shader.params(target);
        if params.is_empty() {
            return;
        }
        for lane in Lanes(lanes) {
            // An argument may be another of the parameters, so all are read before any is written.
            self.words.clear();
            for argument in self.shader.srcs(from) {
                let registers = self.registers_of(lane, argument);
                self.words
                    .extend_from_slice(&self.subgroup.registers[registers]);
            }
            let mut rest = &self.words[..];
            for &param in params {
                let registers = self.registers_of(lane, param);
                if let Some(words) = rest.split_off(..registers.len()) {
                    self.subgroup.registers[registers].copy_from_slice(words);
                }
            }
        }
    }

    /// Copies a value in each active lane.
    pub(super) fn copy_value(&mut self, from: Value, to: Value) {
        for lane in Lanes(self.subgroup.active) {
            let from = self.registers_of(lane, from);
            let to = self.registers_of(lane, to);
            self.subgroup.registers.copy_within(from, to.start);
        }
    }
}
