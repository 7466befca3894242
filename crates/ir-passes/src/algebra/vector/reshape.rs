//! The vector rewrites that pay only when values have no other users.
//!
//! This file has the use counts and the work list. [`narrow`](super::narrow) and
//! [`widen`](super::widen) have the rewrites, each of which first counts the instructions that it
//! would add and make dead.

use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Inst, Op, Shader, Table, Type, Value, Values};

use super::gather::Gather;

/// Gives vector operations the width that takes fewest instructions: narrows them to the components
/// that are used, and joins scalar ones whose results are only gathered into a vector or a matrix.
#[tracing::instrument(level = "debug", skip_all)]
pub fn shrink_vectors(shader: &mut Shader) -> Progress {
    let mut uses = Table::with_bound(shader.inst_bound());
    let mut pending = Vec::with_capacity(32);
    for inst in shader.all_insts() {
        for src in shader.srcs(inst) {
            uses[src] += 1;
        }
        if is_candidate(shader, inst) {
            pending.push(inst);
        }
    }
    let mut state = Reshape {
        shader,
        uses,
        pending,
    };
    let mut progress = Progress::Unchanged;
    // Users come off the stack before their sources, so narrowing works its way up a chain.
    while let Some(inst) = state.pending.pop() {
        if state.shader.is_removed(inst) || state.uses[inst.value()] == 0 {
            continue;
        }
        let changed = match state.shader.op(inst) {
            Op::Construct if state.shader.ty(inst).is_matrix() => state.transpose(inst),
            Op::Construct => state.widen(inst),
            _ => is_candidate(state.shader, inst) && state.absorb(inst),
        };
        progress |= changed.into();
    }
    progress
}

/// Whether `inst` is a move or a cast that one of the rewrites could start from.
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
    /// How often each value is a source. It may count dead users, but never misses a live one.
    pub(super) uses: Table<Value, u32>,
    /// The candidates that are still to be tried.
    pending: Vec<Inst>,
}

/// A source that a rewritten instruction will have, and how to get it.
pub(super) struct PlannedSource {
    pub(super) ty: Type,
    pub(super) plan: Gather,
}

impl Reshape<'_> {
    /// Whether `value` goes when one use of it does.
    pub(super) fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] == 1 && !self.shader.is_global(value)
    }

    /// Turns `inst` into `op` on the `planned` sources. The moves that they need go just before it.
    pub(super) fn rebuild(&mut self, inst: Inst, op: AluOp, planned: Vec<PlannedSource>) {
        self.release_sources(inst);
        let mut srcs = Values::new();
        for PlannedSource { ty, plan } in planned {
            let src = match plan {
                Gather::Exists(existing) => existing,
                Gather::Move(op, from) => self.add_move(inst, op, ty, &from),
            };
            self.uses[src] += 1;
            srcs.push(src);
        }
        self.shader.set_op(inst, Op::Alu(op));
        self.shader.set_srcs(inst, &srcs);
    }

    /// Stops counting `inst` as a user of its sources.
    pub(super) fn release_sources(&mut self, inst: Inst) {
        for src in self.shader.srcs(inst) {
            self.uses[src] -= 1;
        }
    }

    fn add_move(&mut self, before: Inst, op: Op, ty: Type, srcs: &[Value]) -> Value {
        for &src in srcs {
            self.uses[src] += 1;
        }
        let inst = Builder::at(self.shader, before).push(op, ty, srcs);
        if is_candidate(self.shader, inst) {
            self.pending.push(inst);
        }
        inst.value()
    }
}
