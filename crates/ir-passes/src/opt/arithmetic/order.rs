//! Loading each uniform matrix just before the product that needs it.
//!
//! ```text
//! %a = load %pa                        %a = load %pa
//! %b = load %pb                        %b = load %pb
//! %c = load %pc                 =>     %m = mat_times_mat %a, %b
//! %m = mat_times_mat %a, %b            %c = load %pc
//! %n = mat_times_mat %m, %c            %n = mat_times_mat %m, %c
//! ```
//!
//! A preamble's registers count against every invocation, and Adreno's compiler keeps much of the
//! order that it is given. With the order on the left it needs 8 registers, and with the other, 5.
//!
//! Each product moves up to the start of its run of straight code, behind what it is made of. Since
//! nothing moves down or past a branch, the same instructions run, and debug information stays true.

use ir_builder::Progress;
use ir_core::{AluOp, Inst, Op, Shader, Table, Value};

use super::may_have_alu;
use crate::analysis::draw_uniform::keeps_uniformity;

/// What the current run of straight code has to do with a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    /// It is defined before the run, or has been moved to its start.
    #[default]
    Ahead,
    /// It is an expression of uniforms, and could move there.
    Movable,
    Fixed,
}

/// Puts each product of uniform matrices right behind its factors, the left one first.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn order_uniform_products(shader: &mut Shader) -> Progress {
    if !may_have_alu(shader, |op| op == AluOp::MatTimesMat) {
        return Progress::Unchanged;
    }
    let insts: Vec<Inst> = shader.all_insts().collect();
    let mut places: Table<Value, Place> = Table::with_bound(shader.inst_bound());
    let mut progress = Progress::Unchanged;
    let mut run: Vec<Inst> = Vec::new();
    // The last instruction that is ahead, in the current run or before it.
    let mut last_ahead = None;
    for inst in insts {
        let op = shader.op(inst);
        // The invocation may end inside a call or an opaque instruction.
        if op.is_control() || matches!(op, Op::Call(_) | Op::Opaque(_)) {
            for earlier in run.drain(..) {
                places[earlier.value()] = Place::Ahead;
            }
            last_ahead = None;
            continue;
        }
        run.push(inst);
        let last_ahead = last_ahead.get_or_insert_with(|| shader.before(inst));
        let is_movable = keeps_uniformity(shader, inst)
            && shader.srcs(inst).all(|src| places[src] != Place::Fixed);
        places[inst.value()] = if is_movable {
            Place::Movable
        } else {
            Place::Fixed
        };
        if is_movable && op == Op::Alu(AluOp::MatTimesMat) {
            progress |= move_ahead(shader, inst, &mut places, last_ahead);
        }
    }
    progress
}

/// Moves `product` to just after `last_ahead`, behind those of its sources that are not there yet.
fn move_ahead(
    shader: &mut Shader,
    product: Inst,
    places: &mut Table<Value, Place>,
    last_ahead: &mut Inst,
) -> Progress {
    let mut progress = Progress::Unchanged;
    let mut pending = vec![product];
    while let Some(&inst) = pending.last() {
        if let Some(src) = shader.srcs(inst).find(|&src| places[src] == Place::Movable) {
            pending.push(src.inst());
            continue;
        }
        pending.pop();
        let next = shader.after(*last_ahead);
        if next != inst {
            shader.move_range(inst, inst, next);
            progress = Progress::Changed;
        }
        places[inst.value()] = Place::Ahead;
        *last_ahead = inst;
    }
    progress
}
