//! Runs a task or mesh workgroup of any size on the one warp that the hardware gives it.
//!
//! Each 32 invocations are a *slice*, which is one subgroup to the API. The code is cut into *runs*
//! at its barriers, and each run is repeated for each slice before the next run starts. So every
//! slice has reached a barrier before any passes it. With 64 invocations:
//!
//! ```text
//! A              A, with index = lane
//! barrier   =>   A, with index = lane + 32
//! B              B, with index = lane
//!                B, with index = lane + 32
//! ```
//!
//! A value that a later run needs waits in a local for each slice.
//!
//! A construct with a barrier inside is *cut* too, so a slice cannot jump to its labels: the other
//! slices have still to run. Instead the slice notes the label as its *goal*, and skips every run
//! until the code gets there. A cut `if` thus becomes its two sides in a row, and a cut loop goes
//! round while its head is the goal of any lane in any slice. Each invocation runs exactly the
//! instructions that it ran before, in the same order, so nothing is assumed to be uniform. The
//! spare lanes of the last slice start with a goal that never comes.

mod plan;

use std::collections::BTreeMap;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{
    Barrier, LoadScratch, LoadSystemValue, Scope, StoreScratch, Vote, VoteKind,
};
use ir_core::{
    BuiltIn, Construct, Copier, Handle, Inst, Label, Name, Op, Shader, Type, Value, Values,
};
use ir_passes::target::lower_switches;

use self::plan::{Plan, Run, Step};
use crate::hardware::access::MAX_BYTES;
use crate::hardware::{WARP_SIZE, register};
use crate::lower::special_register;

/// The goal of a slice that is skipping nothing.
const RUNNING: u32 = 0;
/// The goal of a slice that has returned.
const FINISHED: u32 = u32::MAX;

fn goal_of(label: Label) -> u32 {
    label.index() as u32 + 1
}

/// Replaces `local_invocation_index`, and returns the number of threads.
#[tracing::instrument(name = "run_on_one_warp", level = "debug", skip_all)]
pub(super) fn lower(shader: &mut Shader, invocations: u32) -> u32 {
    if invocations <= WARP_SIZE {
        rewrite(shader, |b, LoadSystemValue { which }| match which {
            BuiltIn::LOCAL_INVOCATION_INDEX => Rewrite::Value(special_register(b, register::LANE)),
            _ => Rewrite::Keep,
        });
        return invocations;
    }
    lower_switches(shader);
    let main = shader.entry_points[0].function;
    let first = shader.after(shader.body_start(main));
    let last = shader.before(shader.body_end(main));
    let plan = Plan::of(shader, first, last);

    // The new code is built before the old, which is then removed.
    let mut b = Builder::at(shader, first);
    let mut folder = Folder::new(&mut b, &plan, invocations);
    for step in &plan.steps {
        folder.build(&mut b, step);
    }
    b.ret(None);
    shader.remove_range(first, last);
    shader.storage.scratch_bytes = folder.scratch_stride * folder.slices.len() as u32;
    WARP_SIZE
}

/// The state of 32 invocations.
struct Slice {
    /// Each lane's local invocation index.
    index: Value,
    /// The local that holds the goal.
    goal: Value,
    /// The local for each carried value.
    locals: BTreeMap<Value, Value>,
    /// Where its part of the thread's scratch memory starts.
    scratch_start: u32,
}

impl Slice {
    /// This slice's version of a carried value or a constant.
    fn get(&self, b: &mut Builder<'_>, value: Value) -> Value {
        self.locals
            .get(&value)
            .map_or(value, |&local| b.load(local))
    }

    fn set_params(&self, b: &mut Builder<'_>, label: Label, arguments: &[Value]) {
        for (param, &argument) in Values::from(b.params(label)).iter().zip(arguments) {
            b.store(self.locals[param], argument);
        }
    }

    fn has_goal(&self, b: &mut Builder<'_>, goal: u32) -> Value {
        let current = b.load(self.goal);
        b.ieq_imm(current, goal)
    }

    fn set_goal_if(&self, b: &mut Builder<'_>, condition: Value, goal: u32) {
        let old = b.load(self.goal);
        let new = b.imm_u32(goal);
        let chosen = b.select(condition, new, old);
        b.store(self.goal, chosen);
    }
}

/// A goal starts as [`RUNNING`]. A slice that skipped a run may still look at its values, so those
/// start defined too.
fn zeroed_local(b: &mut Builder<'_>, ty: Type) -> Value {
    let local = b.local(Name::NONE, ty);
    let zero = b.zero(ty);
    b.store(local, zero);
    local
}

struct Folder<'a> {
    plan: &'a Plan,
    slices: Vec<Slice>,
    scratch_stride: u32,
    copier: Copier<'static>,
    /// The new loops that the cursor is in.
    loops: Vec<Label>,
}

impl<'a> Folder<'a> {
    fn new(b: &mut Builder<'_>, plan: &'a Plan, invocations: u32) -> Self {
        let scratch_stride = b.storage.scratch_bytes.next_multiple_of(MAX_BYTES);
        let lane = special_register(b, register::LANE);
        let mut slices = Vec::new();
        for number in 0..invocations.div_ceil(WARP_SIZE) {
            let goal = zeroed_local(b, Type::U32);
            let local_for = |&value| (value, zeroed_local(b, b.ty(value)));
            let slice = Slice {
                goal,
                locals: plan.carried.iter().map(local_for).collect(),
                index: b.iadd_imm(lane, WARP_SIZE * number),
                scratch_start: scratch_stride * number,
            };
            let lanes = invocations - WARP_SIZE * number;
            if lanes < WARP_SIZE {
                let first_spare = b.imm_u32(lanes);
                let is_spare = b.uge(lane, first_spare);
                slice.set_goal_if(b, is_spare, FINISHED);
            }
            slices.push(slice);
        }
        Self {
            plan,
            slices,
            scratch_stride,
            copier: Copier::within(),
            loops: Vec::new(),
        }
    }

    fn build(&mut self, b: &mut Builder<'_>, step: &Step) {
        match step {
            Step::Run(run) => {
                for slice in &self.slices {
                    let is_running = slice.has_goal(b, RUNNING);
                    b.if_then(is_running, |b| {
                        b.block(&[], |b, exit| {
                            copy_run(b, &mut self.copier, self.plan, run, slice, exit);
                            Values::new()
                        });
                    });
                }
            }
            Step::Barrier(barrier) => {
                b.effect(Barrier {
                    execution: Scope::Subgroup,
                    ..*barrier
                });
            }
            Step::Marker(marker) => self.pass_marker(b, *marker),
        }
    }

    fn pass_marker(&mut self, b: &mut Builder<'_>, marker: Inst) {
        let op = b.op(marker);
        let label = op.label().expect("a marker has a label");
        match op {
            Op::If(_) => {
                let other_side = goal_of(b.next_label(label));
                for slice in &self.slices {
                    let condition = slice.get(b, b.src(marker, 0));
                    let fails = b.not(condition);
                    let is_running = slice.has_goal(b, RUNNING);
                    let skips = b.and(is_running, fails);
                    slice.set_goal_if(b, skips, other_side);
                }
            }
            Op::Loop(_) => self.open_loop(b, marker, label),
            Op::End(_) if matches!(b.label_op(b.head(label)), Op::Loop(_)) => {
                self.close_loop(b, b.head(label));
            }
            _ => {}
        }
        for slice in &self.slices {
            let has_arrived = slice.has_goal(b, goal_of(label));
            slice.set_goal_if(b, has_arrived, RUNNING);
        }
    }

    fn open_loop(&mut self, b: &mut Builder<'_>, marker: Inst, head: Label) {
        let sources: Values = b.srcs(marker).collect();
        for slice in &self.slices {
            let arguments: Values = sources.iter().map(|&src| slice.get(b, src)).collect();
            slice.set_params(b, head, &arguments);
        }
        let new_head = b.open(Construct::Loop, &[], &[]);
        let continue_part = b.next_label(new_head);
        b.fill(continue_part, |_| Values::new());
        b.move_before(b.marker(continue_part));
        self.loops.push(new_head);
    }

    fn close_loop(&mut self, b: &mut Builder<'_>, head: Label) {
        let new_head = self.loops.pop().expect("constructs nest");
        let mut value = b.imm_bool(false);
        for slice in &self.slices {
            let goes_round = slice.has_goal(b, goal_of(head));
            value = b.or(value, goes_round);
        }
        let any_goes_round = b.emit(
            Type::BOOL,
            Vote {
                value,
                kind: VoteKind::Any,
            },
        );
        let is_over = b.not(any_goes_round);
        let end = b.end(new_head);
        b.jump_if(is_over, end, &[]);
        b.jump(b.next_label(new_head), &[]);
        b.move_after(b.marker(end));
    }
}

/// Copies `run` for one slice into the block that `exit` ends.
fn copy_run(
    b: &mut Builder<'_>,
    copier: &mut Copier<'_>,
    plan: &Plan,
    run: &Run,
    slice: &Slice,
    exit: Label,
) {
    for &value in &run.imports {
        copier.map_value(value, slice.get(b, value));
    }
    let end = b.cursor();
    let before_copy = b.before(end);
    copier.copy_range(b, run.first, run.last, end);
    let copies: Vec<Inst> = b.range(b.after(before_copy), b.before(end)).collect();
    // A value leaves its region only as an argument, so a run that ends in a jump exports nothing.
    for &value in &run.exports {
        let copy = copier.mapped(value).expect("the run made it");
        b.store(slice.locals[&value], copy);
    }
    for inst in copies {
        adapt(&mut Builder::at(b, inst), plan, slice, exit);
    }
}

/// Makes the current instruction, which is a copy, one of `slice`.
fn adapt(b: &mut Builder<'_>, plan: &Plan, slice: &Slice, exit: Label) {
    let inst = b.current();
    let goal = match b.op(inst) {
        Op::Return => FINISHED,
        Op::Jump(target) if plan.is_cut(b, target) => {
            let arguments: Values = b.srcs(inst).collect();
            slice.set_params(b, target, &arguments);
            goal_of(target)
        }
        _ => {
            if let Some(load) = b.intrinsic::<LoadScratch>(inst) {
                let offset = b.iadd_imm(load.offset, slice.scratch_start);
                b.set_intrinsic(inst, LoadScratch { offset, ..load });
            } else if let Some(store) = b.intrinsic::<StoreScratch>(inst) {
                let offset = b.iadd_imm(store.offset, slice.scratch_start);
                b.set_intrinsic(inst, StoreScratch { offset, ..store });
            } else if let Some(LoadSystemValue {
                which: BuiltIn::LOCAL_INVOCATION_INDEX,
            }) = b.intrinsic(inst)
            {
                b.replace(inst.value(), slice.index);
            }
            return;
        }
    };
    let goal = b.imm_u32(goal);
    b.store(slice.goal, goal);
    b.set_op(inst, Op::Jump(exit));
    b.set_srcs(inst, &[]);
}
