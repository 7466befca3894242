//! Dead code: instructions, parameters, stores and whole constructs that nothing observable needs.
//!
//! Everything starts out dead, so cycles through loops go too. A loop with no effects is taken to end.

use ir_builder::Progress;
use ir_core::intrinsics::Store;
use ir_core::{Inst, Label, Mode, Op, Shader, Table, Traits, Value, Values};
use smallvec::SmallVec;

use super::simplify::overlays_others;
use crate::analysis::lists::Lists;

#[derive(Clone, Copy, Default)]
struct Mark {
    live: bool,
    /// For an instruction or a head, the head of the construct around it.
    parent: Option<Label>,
    /// For a parameter, its position.
    position: u32,
}

/// The pass's tables, which outlive it.
#[derive(Default)]
pub(super) struct DeadCode {
    marks: Table<Inst, Mark>,
    jumps: Lists<Label, Inst>,
    /// The stores to each variable that nothing outside the shader sees. They matter only if
    /// something else uses it.
    stores: Lists<Value, Inst>,
    pending: Vec<Inst>,
    /// What may turn out to be dead, in program order.
    candidates: Vec<Inst>,
}

impl DeadCode {
    pub(super) fn run(&mut self, shader: &mut Shader) -> Progress {
        self.marks.reset(shader.inst_bound());
        self.jumps.reset(shader.label_bound());
        self.stores.reset(0);
        self.candidates.clear();
        for function in shader.functions() {
            self.find_roots(shader, function);
        }
        for value in shader.variables().filter_map(|variable| shader[variable].initializer) {
            self.mark(value.inst());
        }
        while let Some(inst) = self.pending.pop() {
            self.propagate(shader, inst);
        }
        self.sweep(shader)
    }

    #[inline]
    fn mark(&mut self, inst: Inst) {
        mark(&mut self.marks, &mut self.pending, inst);
    }

    fn find_roots(&mut self, shader: &Shader, function: ir_core::Function) {
        let mut parent = None;
        for inst in shader.body(function) {
            let op = shader.op(inst);
            self.marks[inst].parent = parent;
            match op {
                Op::Body(_) | Op::Unreachable => {}
                Op::Jump(target) => self.jumps.push(target, inst),
                Op::Return | Op::Call(_) => self.mark(inst),
                Op::Intrinsic(..) | Op::Opaque(_) => self.intrinsic(shader, inst),
                _ => {
                    self.candidates.push(inst);
                    let Some(label) = op.label() else { continue };
                    for (position, &param) in (0..).zip(shader.params(label)) {
                        self.marks[param.inst()].position = position;
                    }
                    if op.is_head() {
                        parent = Some(label);
                    } else if let Op::End(_) = op {
                        parent = self.marks[shader.marker(shader.head(label))].parent;
                    }
                }
            }
        }
    }

    fn intrinsic(&mut self, shader: &Shader, inst: Inst) {
        if let Some(store) = shader.intrinsic::<Store>(inst) {
            let root = shader.deref_root(store.pointer);
            if store.access.is_volatile() || !is_own_memory(shader, root) {
                return self.mark(inst);
            }
            self.stores.push(root, inst);
        } else if !shader.effects(inst).has(Traits::CAN_ELIMINATE) {
            return self.mark(inst);
        }
        self.candidates.push(inst);
    }

    /// Marks what the live `inst` needs.
    #[inline]
    fn propagate(&mut self, shader: &Shader, inst: Inst) {
        let Self { marks, pending, jumps, stores, .. } = self;
        let Mark { parent, position, .. } = marks[inst];
        let mut need = |inst: Inst| mark(marks, pending, inst);
        parent.into_iter().for_each(|head| need(shader.marker(head)));
        match shader.op(inst) {
            Op::Param(label) => {
                need(shader.marker(shader.head(label)));
                let entered = matches!(shader.label_op(label), Op::Loop(_) | Op::Case(_));
                for edge in jumps.get(label).chain(entered.then(|| shader.marker(label))) {
                    need(shader.src(edge, position as usize).inst());
                }
            }
            // Arguments are needed by parameters, and not by the jump.
            Op::Jump(_) => {}
            op @ (Op::Block(head) | Op::If(head) | Op::Loop(head) | Op::Switch(head)) => {
                if let Op::If(_) | Op::Switch(_) = op {
                    need(shader.src(inst, 0).inst());
                }
                shader.labels(head).flat_map(|label| jumps.get(label)).for_each(need);
            }
            Op::Local(_) | Op::Variable(_) => {
                stores.get(inst.value()).chain(shader.srcs(inst).map(Value::inst)).for_each(need);
            }
            Op::Composite => {}
            _ => shader.srcs(inst).for_each(|src| need(src.inst())),
        }
    }

    fn sweep(&self, shader: &mut Shader) -> Progress {
        let mut progress = Progress::Unchanged;
        for &inst in &self.candidates {
            let op = shader.op(inst);
            if (self.marks[inst].live && op.label().is_none()) || shader.is_removed(inst) {
                continue;
            }
            match op.label() {
                None => shader.remove(inst),
                Some(head) if op.is_head() && !self.marks[inst].live => {
                    shader.remove_construct(head)
                }
                Some(label) if !self.sweep_params(shader, label) => continue,
                Some(_) => {}
            }
            progress = Progress::Changed;
        }
        progress
    }

    /// Removes the dead parameters of `label`, and returns whether it had any.
    fn sweep_params(&self, shader: &mut Shader, label: Label) -> bool {
        let is_live = |param: &Value| self.marks[param.inst()].live;
        if shader.params(label).iter().all(is_live) {
            return false;
        }
        let kept: SmallVec<[bool; 16]> =
            Values::from(shader.params(label)).iter().map(is_live).collect();
        shader.retain_params(label, |position| kept[position]);
        self.jumps.get(label).for_each(|jump| shader.retain_srcs(jump, |position| kept[position]));
        true
    }
}

#[inline]
fn mark(marks: &mut Table<Inst, Mark>, pending: &mut Vec<Inst>, inst: Inst) {
    if !std::mem::replace(&mut marks[inst].live, true) {
        pending.push(inst);
    }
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
