//! Loop-invariant code motion, with a limit on live values.
//!
//! ```text
//! loop {                               %n = normalize %v
//!   if %lit {                          loop {
//!     %n = normalize %v         =>       if %lit {
//!     use(%n, %i)                          use(%n, %i)
//!   }                                    }
//! }                                    }
//! ```
//!
//! [`Invariants`] says what may move, and why that is sound. A value that moves holds its registers
//! throughout the loop. So it moves only if it saves enough work for its size, and while the loop
//! has registers to spare.

use ir_builder::Progress;
use ir_core::intrinsics::Load;
use ir_core::{AluOp, Inst, Op, Shader, Table, Value};

use super::invariants::Invariants;
use crate::analysis::pressure::{peak_live_scalars, scalars};
use crate::analysis::speculation::speculation_cost;
use crate::opt::{CostModel, UniformWork};

/// The operations that a value under a branch has to save, for each register that it takes. No
/// driver can merge the copies that unrolling makes of it, so little is asked.
const MIN_CONDITIONAL_WORK: u32 = 2;
/// The cost of what has none in [`speculation_cost`]: a division, or a query of an image.
const SLOW: u32 = 4;

/// Moves out of each loop the invariant values that are worth their registers.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn hoist_invariants(
    shader: &mut Shader,
    mut invariants: Invariants,
    costs: CostModel,
) -> Progress {
    // Few shaders get as far as to need it.
    let mut live_scalars = None;
    let mut progress = Progress::Unchanged;
    let mut is_tried: Table<Value, bool> = Table::new();
    for value in std::mem::take(&mut invariants.frontier) {
        let standing = invariants.standings[value];
        let is_free = standing.is_uniform && costs.uniform_work == UniformWork::OncePerDraw;
        let ty = shader.ty(value);
        if is_tried[value] || is_free || standing.depth <= standing.level || !ty.is_numeric() {
            continue;
        }
        is_tried[value] = true;
        let Some(slice) = invariants.slice(shader, value, standing.level) else {
            continue;
        };
        let saved: u32 = slice.iter().map(|&inst| work(shader, inst)).sum();
        let is_conditional = standing.branch_depth > standing.level;
        let min_work = if is_conditional {
            MIN_CONDITIONAL_WORK
        } else {
            costs.min_hoisted_work
        };
        if saved < min_work * scalars(ty) {
            continue;
        }
        let head = invariants.loop_at(shader, value.inst(), standing.level);
        let is_uniform = |value| invariants.standings[value].is_uniform;
        let live =
            &mut live_scalars.get_or_insert_with(|| peak_live_scalars(shader, is_uniform))[head];
        if *live + scalars(ty) <= costs.max_live_scalars {
            *live += scalars(ty);
            invariants.hoist(shader, &slice, head);
            progress = Progress::Changed;
        }
    }
    progress
}

/// About how many scalar operations `inst` takes.
fn work(shader: &Shader, inst: Inst) -> u32 {
    let width = scalars(shader.ty(inst));
    let has_power_of_two = || {
        let divisor = shader.splat_bits(shader.src(inst, 1));
        divisor.is_some_and(u64::is_power_of_two)
    };
    match shader.op(inst) {
        // Drivers make a shift or a mask of these.
        Op::Alu(AluOp::UDiv | AluOp::UMod) if has_power_of_two() => width,
        Op::Alu(_) => match speculation_cost(shader, inst, |_| false) {
            // A reduction takes an operation for each component of its source.
            Some(1) => width.max(scalars(shader.ty(shader.src(inst, 0)))),
            cost => cost.unwrap_or(SLOW) * width,
        },
        Op::Intrinsic(..) if !shader.is::<Load>(inst) => SLOW,
        _ => 0,
    }
}
