//! How many times a loop goes round.
//!
//! ```text
//! loop ^0 (%step = 8) {
//!   %done = ieq %step, 0             ; false for 8, 4, 2 and 1, so the loop repeats four times
//!   if %done { break ^0 }
//!   ...
//! } continue {
//!   %half = ushr %step, 1
//!   yield %half
//! }
//! ```
//!
//! There is no formula for each kind of counter. The operations that an exit's condition depends on
//! are copied into a small [`Program`], which is run until the exit is taken. So any counter works
//! that starts from a constant: by steps, shifts or products, up or down, integer or float. The
//! evaluator is the one that folds constants, so the count agrees with the unrolled code.
//!
//! Only an exit that every iteration tests can give a count. Other exits may end the loop sooner.

use std::ops::Range;

use arrayvec::ArrayVec;
use ir_builder::eval::{Number, scalar};
use ir_core::{AluOp, FloatDefaults, Inst, Label, Op, Shader, Value};

use super::regions::{Edge, Regions};

/// The most constants, counters and operations that an exit's condition may depend on.
const MAX_STEPS: usize = 24;
/// The most sources of an ALU operation.
const MAX_SRCS: usize = 4;

/// The latest point at which a loop ends. Other exits may end it sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TripCount {
    /// How many times it goes back to its start.
    pub(crate) repeats: u32,
    /// The if that then leaves it.
    pub(crate) test: Label,
    /// The value of that if's condition when it does.
    pub(crate) leaves_on: bool,
}

/// Finds the trip counts of a shader's loops.
pub(crate) struct TripCounts {
    regions: Regions,
    loops: Vec<Label>,
    floats: FloatDefaults,
}

impl TripCounts {
    /// Indexes the control flow of `shader`.
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut regions = Regions::default();
        let mut loops = Vec::new();
        regions.reset(shader);
        for inst in shader.all_insts() {
            let op = shader.op(inst);
            if op.is_control() {
                regions.visit(shader, inst, op);
            } else {
                // Every instruction gets a position, so that a loop's span is its size.
                regions.next_point();
            }
            if let Op::End(end) = op
                && let Op::Loop(head) = shader.label_op(shader.head(end))
            {
                loops.push(head);
            }
        }
        Self {
            regions,
            loops,
            floats: FloatDefaults::of(shader),
        }
    }

    /// The heads of all loops, each after the loops inside it.
    pub(crate) fn loops(&self) -> &[Label] {
        &self.loops
    }

    /// Where a loop starts and ends, counted in instructions.
    pub(crate) fn span(&self, shader: &Shader, head: Label) -> Range<u32> {
        self.regions.position(head)..self.regions.position(shader.end(head))
    }

    /// The trip count of the loop `head`, if it is known to repeat at most `limit` times.
    pub(crate) fn get(&self, shader: &Shader, head: Label, limit: u32) -> Option<TripCount> {
        let continues = self.regions.jumps(shader.next_label(head));
        let first_continue = continues.map(|jump| jump.point.position).min();
        let counts = self.regions.jumps(shader.end(head)).filter_map(|exit| {
            let test = self.test_of(shader, head, exit, first_continue)?;
            // An if's head is also the label of its first arm.
            let leaves_on = exit.point.region == test;
            let condition = shader.src(shader.marker(test), 0);
            let repeats = Program::new(shader, self, head).run(condition, leaves_on, limit)?;
            Some(TripCount {
                repeats,
                test,
                leaves_on,
            })
        });
        counts.min_by_key(|count| count.repeats)
    }

    /// The if that has `exit` as all of one arm, if every iteration of the loop `head` runs that if.
    fn test_of(
        &self,
        shader: &Shader,
        head: Label,
        exit: Edge,
        first_continue: Option<u32>,
    ) -> Option<Label> {
        let arm = exit.point.region;
        let test = shader.head(arm);
        let is_if = matches!(shader.label_op(test), Op::If(_));
        if !is_if || shader.before(exit.inst) != shader.marker(arm) {
            return None;
        }
        let region = self.regions.entrance(shader, test).region;
        let may_be_skipped = first_continue.is_some_and(|jump| jump < exit.point.position);
        let always_runs = region == shader.next_label(head) || (region == head && !may_be_skipped);
        always_runs.then_some(test)
    }
}

/// A position in [`Program::steps`].
type StepIndex = usize;

/// How a [`Program`] computes one value.
enum Step {
    Constant(Number),
    /// A parameter of the loop.
    Counter {
        initial: Number,
        /// Its argument on the back edge.
        next: Value,
    },
    Alu(AluOp, ArrayVec<StepIndex, MAX_SRCS>),
}

/// The scalar operations that a condition depends on, each after its sources.
struct Program<'s> {
    shader: &'s Shader,
    analysis: &'s TripCounts,
    /// The loop.
    head: Label,
    steps: ArrayVec<(Value, Step), MAX_STEPS>,
}

impl<'s> Program<'s> {
    fn new(shader: &'s Shader, analysis: &'s TripCounts, head: Label) -> Self {
        Self {
            shader,
            analysis,
            head,
            steps: ArrayVec::new(),
        }
    }

    fn constant(&self, value: Value) -> Option<Number> {
        let scalar = self.shader.ty(value).scalar()?;
        Some(Number::new(scalar, self.shader.const_bits(value)?))
    }

    /// What `edge` passes to `param`, which is a parameter of `label`.
    fn argument(&self, label: Label, param: Value, edge: Inst) -> Value {
        let mut params = self.shader.params(label).iter();
        let position = params.position(|&other| other == param);
        self.shader
            .src(edge, position.expect("a label lists its parameters"))
    }

    /// Adds the steps that compute `value`, unless it depends on something that is not known.
    fn add(&mut self, value: Value, depth_left: usize) -> Option<StepIndex> {
        let shader = self.shader;
        let regions = &self.analysis.regions;
        let depth_left = depth_left.checked_sub(1)?;
        if let Some(known) = self.steps.iter().position(|(other, _)| *other == value) {
            return Some(known);
        }
        // The evaluator rounds to nearest and keeps denormals.
        let ty = shader.ty(value);
        if ty.is_float() && self.analysis.floats.rounds_otherwise(ty.bits()) {
            return None;
        }

        let step = match shader.op(value) {
            Op::Const(_) => Step::Constant(self.constant(value)?),
            Op::Param(label) if label == self.head => {
                let back_edge = regions.jumps(label).next()?;
                Step::Counter {
                    initial: self.constant(self.argument(label, value, shader.marker(label)))?,
                    next: self.argument(label, value, back_edge.inst),
                }
            }
            // A parameter of the continue part is known if every way there passes the same value.
            Op::Param(label) if label == shader.next_label(self.head) => {
                let mut jumps = regions.jumps(label);
                let argument = self.argument(label, value, jumps.next()?.inst);
                if jumps.any(|jump| self.argument(label, value, jump.inst) != argument) {
                    return None;
                }
                return self.add(argument, depth_left);
            }
            Op::Alu(op) if op.is_componentwise() && ty.is_scalar() => {
                let srcs = shader.srcs(value).map(|src| self.add(src, depth_left));
                Step::Alu(op, srcs.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        self.steps.try_push((value, step)).ok()?;
        Some(self.steps.len() - 1)
    }

    /// The first iteration in which `condition` is `wanted`, counting from 0 and up to `limit`.
    fn run(mut self, condition: Value, wanted: bool, limit: u32) -> Option<u32> {
        let condition = self.add(condition, MAX_STEPS)?;
        // For each counter, the step that gives its next value. Adding those may add counters.
        let mut next_steps = [None::<StepIndex>; MAX_STEPS];
        for (index, next_step) in next_steps.iter_mut().enumerate() {
            if let Some(&(_, Step::Counter { next, .. })) = self.steps.get(index) {
                *next_step = Some(self.add(next, MAX_STEPS)?);
            }
        }

        let mut previous = ArrayVec::<Number, MAX_STEPS>::new();
        for iteration in 0..=limit {
            let mut numbers = ArrayVec::<Number, MAX_STEPS>::new();
            for ((value, step), next_step) in self.steps.iter().zip(next_steps) {
                let number = match step {
                    Step::Constant(number) => *number,
                    Step::Counter { initial, .. } if iteration == 0 => *initial,
                    Step::Counter { .. } => {
                        previous[next_step.expect("a counter has a next value")]
                    }
                    Step::Alu(op, srcs) => {
                        let operands: ArrayVec<Number, MAX_SRCS> =
                            srcs.iter().map(|&src| numbers[src]).collect();
                        scalar(*op, self.shader.ty(*value).scalar()?, &operands)?
                    }
                };
                numbers.push(number);
            }
            if (numbers[condition].bits() != 0) == wanted {
                return Some(iteration);
            }
            previous = numbers;
        }
        None
    }
}
