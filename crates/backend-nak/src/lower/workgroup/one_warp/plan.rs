//! Cuts the code at its barriers, and finds the values that cross the cuts.

use std::collections::BTreeSet;

use ir_core::intrinsics::{Barrier, Scope};
use ir_core::{Inst, Label, Op, Shader, Table, Value};

/// A part of the old code.
pub(super) enum Step {
    Run(Run),
    Barrier(Barrier),
    /// A marker of a cut construct.
    Marker(Inst),
}

/// Instructions in a row, with whole constructs among them and no barrier.
pub(super) struct Run {
    pub(super) first: Inst,
    pub(super) last: Inst,
    /// The values of other steps that it uses.
    pub(super) imports: BTreeSet<Value>,
    /// Its values that other steps use.
    pub(super) exports: BTreeSet<Value>,
}

pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    /// The heads of the cut constructs.
    cut: BTreeSet<Label>,
    /// The values that pass from one step to another.
    pub(super) carried: BTreeSet<Value>,
}

fn workgroup_barrier(shader: &Shader, inst: Inst) -> Option<Barrier> {
    let barrier: Barrier = shader.intrinsic(inst)?;
    (barrier.execution >= Scope::Workgroup).then_some(barrier)
}

fn cut_constructs(shader: &Shader, first: Inst, last: Inst) -> BTreeSet<Label> {
    let mut cut = BTreeSet::new();
    let mut open = Vec::new();
    for inst in shader.range(first, last) {
        match shader.op(inst) {
            op if op.is_head() => open.extend(op.label()),
            Op::End(_) => {
                let closed = open.pop().expect("constructs nest");
                if cut.contains(&closed) {
                    cut.extend(open.last().copied());
                }
            }
            _ if workgroup_barrier(shader, inst).is_some() => cut.extend(open.last().copied()),
            _ => {}
        }
    }
    cut
}

impl Plan {
    pub(super) fn of(shader: &Shader, first: Inst, last: Inst) -> Self {
        let mut plan = Self {
            steps: Vec::new(),
            cut: cut_constructs(shader, first, last),
            carried: BTreeSet::new(),
        };
        let mut step_of = Table::<Value, Option<usize>>::with_bound(shader.inst_bound());
        for inst in shader.range(first, last) {
            plan.add(shader, inst);
            let current = plan.steps.len() - 1;
            for src in shader.srcs(inst) {
                if let Some(origin) = step_of[src].filter(|&origin| origin != current) {
                    plan.carry(src, origin, current);
                }
            }
            step_of[inst.value()] = Some(current);
            for &param in shader
                .op(inst)
                .label()
                .map_or(&[][..], |label| shader.params(label))
            {
                step_of[param] = Some(current);
            }
        }
        plan
    }

    pub(super) fn is_cut(&self, shader: &Shader, label: Label) -> bool {
        self.cut.contains(&shader.head(label))
    }

    /// Makes `inst` part of the last step, which may be a new one.
    fn add(&mut self, shader: &Shader, inst: Inst) {
        let label = shader.op(inst).label();
        if let Some(label) = label.filter(|&label| self.is_cut(shader, label)) {
            self.carried.extend(shader.params(label));
            self.steps.push(Step::Marker(inst));
        } else if let Some(barrier) = workgroup_barrier(shader, inst) {
            self.steps.push(Step::Barrier(barrier));
        } else if let Some(Step::Run(run)) = self.steps.last_mut() {
            run.last = inst;
        } else {
            self.steps.push(Step::Run(Run {
                first: inst,
                last: inst,
                imports: BTreeSet::new(),
                exports: BTreeSet::new(),
            }));
        }
    }

    fn carry(&mut self, value: Value, origin: usize, user: usize) {
        self.carried.insert(value);
        if let Step::Run(run) = &mut self.steps[origin] {
            run.exports.insert(value);
        }
        if let Step::Run(run) = &mut self.steps[user] {
            run.imports.insert(value);
        }
    }
}
