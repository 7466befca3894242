//! How many times a loop goes round.
//!
//! The values that decide an exit are run on constants, so any counter works: by steps, shifts or
//! products, up or down, integer or float.

use arrayvec::ArrayVec;
use ir_builder::eval::{Number, scalar};
use ir_core::{FloatDefaults, Inst, Label, Op, Shader, Value};

use super::regions::Regions;

/// The most operations and counters that an exit's condition may depend on.
const MAX_STEPS: usize = 24;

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
        let (mut regions, mut loops) = (Regions::default(), Vec::new());
        regions.reset(shader);
        for inst in shader.all_insts() {
            match shader.op(inst) {
                op if op.is_control() => regions.visit(shader, inst, op),
                _ => _ = regions.here(),
            }
            if let Op::End(end) = shader.op(inst)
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
    pub(crate) fn span(&self, shader: &Shader, head: Label) -> std::ops::Range<u32> {
        self.regions.position(head)..self.regions.position(shader.end(head))
    }

    /// The trip count of the loop `head`, if it is known to repeat at most `limit` times.
    pub(crate) fn get(&self, shader: &Shader, head: Label, limit: u32) -> Option<TripCount> {
        let (second, end) = (shader.next_label(head), shader.end(head));
        // A test that an earlier `continue` skips says nothing.
        let skips = self
            .regions
            .jumps(second)
            .map(|(_, point)| point.position)
            .min();
        let exits = self.regions.jumps(end).filter_map(|(jump, point)| {
            let test = shader.head(point.region);
            let is_arm = matches!(shader.label_op(test), Op::If(_));
            let place = is_arm.then(|| self.regions.entrance(shader, test))?;
            let always_run = place.region == second
                || (place.region == head && skips.is_none_or(|skip| skip > point.position));
            let straight = shader.before(jump) == shader.marker(point.region);
            (always_run && straight).then_some((test, point.region == test))
        });
        let counts = exits.filter_map(|(test, leaves_on)| {
            let mut program = Program {
                shader,
                regions: &self.regions,
                floats: self.floats,
                head,
                steps: ArrayVec::new(),
            };
            let condition = program.add(shader.src(shader.marker(test), 0), MAX_STEPS)?;
            let repeats = program.run(condition, leaves_on, limit)?;
            Some(TripCount {
                repeats,
                test,
                leaves_on,
            })
        });
        counts.min_by_key(|count| count.repeats)
    }
}

/// One value of a [`Program`]. Steps name each other by position.
enum Step {
    Constant(Number),
    /// A parameter of the loop, with its first value and the argument that it gets after that.
    Counter(Number, Value),
    Alu(ir_core::AluOp, ArrayVec<usize, 4>),
}

/// The scalar operations that a condition depends on, each after its sources.
struct Program<'s> {
    shader: &'s Shader,
    regions: &'s Regions,
    floats: FloatDefaults,
    head: Label,
    steps: ArrayVec<(Value, Step), MAX_STEPS>,
}

impl Program<'_> {
    fn constant(&self, value: Value) -> Option<Number> {
        Some(Number::new(
            self.shader.ty(value).scalar()?,
            self.shader.const_bits(value)?,
        ))
    }

    fn add(&mut self, value: Value, depth: usize) -> Option<usize> {
        let (shader, depth) = (self.shader, depth.checked_sub(1)?);
        if let Some(known) = self.steps.iter().position(|step| step.0 == value) {
            return Some(known);
        }
        let argument = |label: Label, edge: Inst| {
            Some(shader.src(
                edge,
                shader.params(label).iter().position(|&it| it == value)?,
            ))
        };
        // The evaluator rounds to nearest and keeps denormals.
        let ty = shader.ty(value);
        if ty.is_float() && self.floats.rounds_otherwise(ty.bits()) {
            return None;
        }
        let second = shader.next_label(self.head);
        let step = match shader.op(value) {
            Op::Const(_) => Step::Constant(self.constant(value)?),
            Op::Param(label) if label == self.head => {
                let (back, _) = self.regions.jumps(label).next()?;
                let first = self.constant(argument(label, shader.marker(label))?)?;
                Step::Counter(first, argument(label, back)?)
            }
            Op::Param(label) if label == second => {
                let mut arguments = self
                    .regions
                    .jumps(label)
                    .map(|(jump, _)| argument(label, jump));
                let first = arguments.next()??;
                return arguments
                    .all(|it| it == Some(first))
                    .then(|| self.add(first, depth))?;
            }
            Op::Alu(op) if op.is_componentwise() && shader.ty(value).is_scalar() => {
                let srcs = shader.srcs(value).map(|src| self.add(src, depth));
                Step::Alu(op, srcs.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        self.steps.try_push((value, step)).ok()?;
        Some(self.steps.len() - 1)
    }

    /// The first iteration in which the step `condition` has the value `wanted`.
    fn run(&mut self, condition: usize, wanted: bool, limit: u32) -> Option<u32> {
        let mut updates = ArrayVec::<(usize, usize), MAX_STEPS>::new();
        for at in 0..MAX_STEPS {
            if let Some(&(_, Step::Counter(_, next))) = self.steps.get(at) {
                updates.push((at, self.add(next, MAX_STEPS)?));
            }
        }
        let mut previous = ArrayVec::<Number, MAX_STEPS>::new();
        for iteration in 0..=limit {
            let mut values = ArrayVec::new();
            for (at, (value, step)) in self.steps.iter().enumerate() {
                let number = match step {
                    Step::Counter(..) if iteration > 0 => {
                        previous[updates.iter().find(|update| update.0 == at)?.1]
                    }
                    Step::Constant(number) | Step::Counter(number, _) => *number,
                    Step::Alu(op, srcs) => {
                        let srcs: ArrayVec<Number, 4> =
                            srcs.iter().map(|&src| values[src]).collect();
                        scalar(*op, self.shader.ty(*value).scalar()?, &srcs)?
                    }
                };
                values.push(number);
            }
            if (values[condition].bits() != 0) == wanted {
                return Some(iteration);
            }
            previous = values;
        }
        None
    }
}
