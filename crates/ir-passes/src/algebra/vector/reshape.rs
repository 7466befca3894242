//! The vector rewrites that pay only when values have no other users.

use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Inst, Op, Shader, Table, Type, Value, Values};

use super::gather::Gather;

/// Gives vector operations the width that takes fewest instructions: narrows them to the components
/// that are used, and joins scalar ones whose results are only gathered into a vector or a matrix.
#[tracing::instrument(level = "debug", skip_all)]
pub fn shrink_vectors(shader: &mut Shader) -> Progress {
    let (mut uses, mut pending) = (
        Table::with_bound(shader.inst_bound()),
        Vec::with_capacity(32),
    );
    for inst in shader.all_insts() {
        shader.srcs(inst).for_each(|src| uses[src] += 1);
        if is_candidate(shader, inst) {
            pending.push(inst);
        }
    }
    let (mut state, mut progress) = (
        Reshape {
            shader,
            uses,
            pending,
        },
        Progress::Unchanged,
    );
    while let Some(inst) = state.pending.pop() {
        progress |= match state.shader.op(inst) {
            _ if state.shader.is_removed(inst) || state.uses[inst.value()] == 0 => false,
            Op::Construct if state.shader.ty(inst).is_matrix() => state.transpose(inst),
            Op::Construct => state.widen(inst),
            _ => is_candidate(state.shader, inst) && state.absorb(inst),
        }
        .into();
    }
    progress
}

#[inline]
fn is_candidate(shader: &Shader, inst: Inst) -> bool {
    let of_alu = || matches!(shader.op(shader.src(inst, 0)), Op::Alu(_));
    match shader.op(inst) {
        Op::Extract(_) | Op::Shuffle(_) | Op::Alu(AluOp::Bitcast) => of_alu(),
        Op::Construct => shader.ty(inst).is_matrix() || (shader.ty(inst).is_vector() && of_alu()),
        _ => false,
    }
}

pub(super) struct Reshape<'s> {
    pub(super) shader: &'s mut Shader,
    /// Never less than the number of live users.
    pub(super) uses: Table<Value, u32>,
    pending: Vec<Inst>,
}

impl Reshape<'_> {
    /// Whether `value` goes when one use of it does.
    pub(super) fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] == 1 && !self.shader.is_global(value)
    }

    /// Makes each planned value before `inst`, and makes them its sources for `op`.
    pub(super) fn rebuild(&mut self, inst: Inst, op: AluOp, plans: Vec<(Type, Gather)>) {
        self.shader.srcs(inst).for_each(|src| self.uses[src] -= 1);
        let mut srcs = Values::new();
        for (ty, plan) in plans {
            srcs.push(match plan {
                Gather::Exists(existing) => existing,
                Gather::Move(op, from) => {
                    from.iter().for_each(|&src| self.uses[src] += 1);
                    let moved = Builder::at(self.shader, inst).push(op, ty, &from);
                    self.pending
                        .extend(is_candidate(self.shader, moved).then_some(moved));
                    moved.value()
                }
            });
        }
        srcs.iter().for_each(|&src| self.uses[src] += 1);
        self.shader.set_op(inst, Op::Alu(op));
        self.shader.set_srcs(inst, &srcs);
    }
}
