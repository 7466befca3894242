//! Unrolls the loops that keep a flaw alive.
//!
//! An offset or an index that comes from a loop's counter is a constant in each copy of the loop. The
//! search goes back from each flaw through all that its cause is computed from, and through the
//! stores to any local on the way, so other loops keep their size.

use hashbrown::{HashMap, HashSet};
use ir_builder::Progress;
use ir_core::intrinsics::{Load, Store};
use ir_core::{Label, Mode, Op, Shader, Value};

use super::Flaw;
use crate::growth::Budget;
use crate::opt::unroll::unroll_needed;

pub(super) fn unroll_for_flaws(
    shader: &mut Shader,
    flaws: &[Flaw],
    budget: &mut Budget,
) -> Progress {
    let loops = loops_behind(shader, flaws);
    if loops.is_empty() {
        return Progress::Unchanged;
    }
    unroll_needed(shader, &loops, budget)
}

fn loops_behind(shader: &Shader, flaws: &[Flaw]) -> HashSet<Label> {
    let sources = indirect_sources(shader);
    let mut loops = HashSet::new();
    let mut seen = HashSet::new();
    let mut pending: Vec<Value> = flaws.iter().map(|flaw| flaw.cause).collect();
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        pending.extend(sources.get(&value).into_iter().flatten());
        match shader.op(value) {
            Op::Param(label) if matches!(shader.label_op(label), Op::Loop(_)) => {
                loops.insert(label);
            }
            Op::Param(_) => {}
            _ => pending.extend(shader.srcs(value)),
        }
    }
    loops
}

/// What else a value depends on than its sources: for a parameter, the arguments and the conditions
/// that choose between them, and for a local, its accesses.
fn indirect_sources(shader: &Shader) -> HashMap<Value, Vec<Value>> {
    let mut sources: HashMap<Value, Vec<Value>> = HashMap::new();
    // The condition or the selector of each construct that is open.
    let mut conditions: Vec<Option<Value>> = Vec::new();
    for inst in shader.all_insts() {
        let op = shader.op(inst);
        match op {
            Op::If(_) | Op::Switch(_) => conditions.push(Some(shader.src(inst, 0))),
            Op::End(_) => drop(conditions.pop()),
            _ if op.is_head() => conditions.push(None),
            _ => {}
        }
        let condition = conditions.last().copied().flatten();
        if let Op::Jump(label) | Op::Loop(label) | Op::Case(label) = op {
            for (&param, argument) in shader.params(label).iter().zip(shader.srcs(inst)) {
                let of_param = sources.entry(param).or_default();
                of_param.extend(condition.into_iter().chain([argument]));
            }
        } else if shader.is::<Load>(inst) || shader.is::<Store>(inst) {
            let root = shader.deref_root(shader.src(inst, 0));
            if matches!(shader.mode(root), Some(Mode::Function | Mode::Private)) {
                let of_local = sources.entry(root).or_default();
                of_local.extend(shader.srcs(inst).chain(condition));
            }
        }
    }
    sources
}
