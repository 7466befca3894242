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
use ir_core::{Inst, Label, Op, Shader, Table, Type, Value};

use super::invariants::Invariants;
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
        let live =
            &mut live_scalars.get_or_insert_with(|| peak_live_scalars(shader, &invariants))[head];
        if *live + scalars(ty) <= costs.max_live_scalars {
            *live += scalars(ty);
            invariants.hoist(shader, &slice, head);
            progress = Progress::Changed;
        }
    }
    progress
}

/// The registers that a value takes. Aggregates are taken apart at once, so their parts count.
fn scalars(ty: Type) -> u32 {
    if ty.is_numeric() {
        ty.components() * ty.columns()
    } else {
        0
    }
}

/// About how many scalar operations `inst` takes.
fn work(shader: &Shader, inst: Inst) -> u32 {
    let width = scalars(shader.ty(inst));
    match shader.op(inst) {
        Op::Alu(_) => match speculation_cost(shader, inst, |_| false) {
            // A reduction takes an operation for each component of its source.
            Some(1) => width.max(scalars(shader.ty(shader.src(inst, 0)))),
            cost => cost.unwrap_or(SLOW) * width,
        },
        Op::Intrinsic(..) if !shader.is::<Load>(inst) => SLOW,
        _ => 0,
    }
}

/// For each loop, about the most scalars that are live in it at once. Uniforms take no register of
/// an invocation's own.
fn peak_live_scalars(shader: &Shader, invariants: &Invariants) -> Table<Label, u32> {
    let size = |value: Value| {
        let is_shared = shader.is_global(value) || invariants.standings[value].is_uniform;
        if is_shared {
            0
        } else {
            scalars(shader.ty(value))
        }
    };
    let mut peaks = Table::new();
    let mut is_live: Table<Value, bool> = Table::with_bound(shader.inst_bound());
    let mut live = 0;
    // The peak so far in the innermost loop, and in each one around it.
    let mut peak = 0;
    let mut outer_peaks = Vec::new();
    for inst in shader
        .functions()
        .flat_map(|function| shader.body(function).rev())
    {
        let op = shader.op(inst);
        let params = op.label().map_or(&[][..], |label| shader.params(label));
        match op {
            Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => {
                outer_peaks.push(std::mem::take(&mut peak));
            }
            Op::Loop(head) => {
                peaks[head] = peak;
                peak = peak.max(outer_peaks.pop().expect("the loop's end came first"));
            }
            _ => {}
        }
        for &defined in params.iter().chain([&inst.value()]) {
            if std::mem::take(&mut is_live[defined]) {
                live -= size(defined);
            }
        }
        for src in shader.srcs(inst) {
            if !std::mem::replace(&mut is_live[src], true) {
                live += size(src);
            }
        }
        peak = peak.max(live);
    }
    peaks
}
