//! The walk over the instruction list.

use std::mem::take;

use ir_core::{Inst, Label, Op};

use super::{Lanes, Machine, Mask, OpenLoop, Pause};
use crate::Stop;

impl Machine<'_, '_> {
    pub(super) fn run(&mut self) -> Result<Pause, Stop> {
        let shader = self.shader;
        loop {
            let (inst, active) = (self.sub.next, self.sub.active);
            self.inst = inst;
            let weight = 1 + u64::from(self.program.plans[inst].cells / 4);
            self.device
                .spend(1 + u64::from(active.count_ones()) * weight)?;
            self.sub.next = match shader.op(inst) {
                Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Body(_)) => {
                    let Some((call, lanes)) = self.sub.calls.pop() else {
                        return Ok(Pause::Done);
                    };
                    self.sub.active = lanes & self.sub.alive;
                    shader.after(call)
                }
                Op::End(end) if self.sub.waiting[shader.head(end)] != 0 => {
                    self.sub
                        .loops
                        .last_mut()
                        .expect("only a loop is entered again")
                        .iteration += 1;
                    self.enter(shader.head(end))
                }
                Op::End(end) => {
                    // A loop that no lane entered was skipped, and never opened.
                    self.sub.loops.pop_if(|open| open.head == shader.head(end));
                    self.sub.active = take(&mut self.sub.waiting[end]);
                    shader.after(inst)
                }
                Op::Else(label) | Op::Continue(label) | Op::Case(label) => self.enter(label),
                op if active == 0 => match op.label() {
                    Some(head) => shader.marker(shader.end(head)),
                    None => shader.after(inst),
                },
                Op::Body(_) | Op::Block(_) => shader.after(inst),
                Op::If(head) => {
                    let (condition, otherwise) = (shader.src(inst, 0), shader.next_label(head));
                    self.each(|machine, lane| {
                        let target = if machine.defined(lane, condition)? != 0 {
                            head
                        } else {
                            otherwise
                        };
                        machine.sub.waiting[target] |= 1 << lane;
                        Ok(())
                    })?;
                    self.enter(head)
                }
                Op::Switch(head) => {
                    self.each(|machine, lane| {
                        let selector = machine.defined(lane, shader.src(inst, 0))?;
                        let case = shader
                            .case_for(head, selector)
                            .ok_or_else(|| machine.unsupported())?;
                        machine.send(shader.marker(case), case, 1 << lane);
                        Ok(())
                    })?;
                    shader.after(inst)
                }
                Op::Loop(head) => {
                    self.sub.loops.push(OpenLoop { head, iteration: 0 });
                    self.send(inst, head, active);
                    self.enter(head)
                }
                Op::Jump(target) => {
                    self.send(inst, target, active);
                    shader.after(inst)
                }
                Op::Call(function) => {
                    self.sub.calls.push((inst, active));
                    shader.body_start(function)
                }
                Op::Return => {
                    if let (Some(&(call, _)), Some(value)) =
                        (self.sub.calls.last(), shader.srcs(inst).next())
                    {
                        self.copy_value(value, call.value());
                    }
                    shader.after(inst)
                }
                Op::Unreachable => {
                    self.each(|_, _| Err(Stop::undefined("it reaches `unreachable`")))?;
                    shader.after(inst)
                }
                _ if self.execute()? => {
                    self.sub.next = shader.after(inst);
                    return Ok(Pause::Barrier);
                }
                _ => shader.after(inst),
            };
        }
    }

    /// Picks up the lanes that wait at `label`. Returns the start of its region, or if there are none
    /// the marker that closes it.
    #[inline]
    fn enter(&mut self, label: Label) -> Inst {
        self.sub.active = take(&mut self.sub.waiting[label]);
        match self.sub.active {
            0 => self.shader.marker(self.shader.next_label(label)),
            _ => self.shader.after(self.shader.marker(label)),
        }
    }

    /// Parks `lanes` at `target`, with the sources of `from` as its arguments.
    #[inline]
    fn send(&mut self, from: Inst, target: Label, lanes: Mask) {
        self.sub.waiting[target] |= lanes;
        let params = self.shader.params(target);
        for lane in Lanes(if params.is_empty() { 0 } else { lanes }) {
            // An argument may be another of the parameters, so all are read before any is written.
            self.words.clear();
            for argument in self.shader.srcs(from) {
                let regs = self.regs_of(lane, argument);
                self.words.extend_from_slice(&self.sub.regs[regs]);
            }
            let mut rest = &self.words[..];
            for &param in params {
                let regs = self.regs_of(lane, param);
                if let Some(words) = rest.split_off(..regs.len()) {
                    self.sub.regs[regs].copy_from_slice(words);
                }
            }
        }
    }

    pub(super) fn copy_value(&mut self, from: ir_core::Value, to: ir_core::Value) {
        for lane in Lanes(self.sub.active) {
            let (from, to) = (self.regs_of(lane, from), self.regs_of(lane, to));
            self.sub.regs.copy_within(from, to.start);
        }
    }
}
