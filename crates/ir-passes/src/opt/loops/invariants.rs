//! How far out of its loops each instruction may move.
//!
//! An instruction's *depth* is the number of loops around it, and its *level* is the least depth at
//! which it could stand. That is no less than the levels of its sources. Beyond that:
//!
//! - One that has an effect, reads memory that can change or depends on other invocations stays.
//! - One that is safe to [speculate](crate::analysis::speculation) may leave any loop and any branch.
//! - Any other, such as a division or a load at a dynamic index, may leave only the loops whose
//!   first iteration is certain to run it. The same invocations then run it, on the same operands.

use ir_core::intrinsics::Load;
use ir_core::{Inst, Label, Mode, Op, Shader, Signature, Table, Traits, Value, Variable};
use smallvec::SmallVec;

use crate::analysis::draw_uniform::keeps_uniformity;
use crate::analysis::spans::{Position, Span};
use crate::analysis::speculation::{NO_WRAP, speculation_cost};
use crate::analysis::trips::TripCounts;

/// The most repeats of a loop that are counted.
const MAX_REPEATS: u32 = 64;
/// The most loops that one instruction leaves.
const MAX_LEVELS: u16 = 8;
/// The most instructions that move for the sake of one value.
const MAX_SLICE: usize = 64;

/// Where an instruction or a parameter stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub(super) depth: u16,
    pub(super) level: u16,
    /// Entering any loop around it that stands at this depth or deeper is certain to get to it.
    pub(super) certain_from: u16,
    /// The depth of the innermost branch around it.
    pub(super) branch_depth: u16,
    /// Whether its value is the same throughout a draw.
    pub(super) is_uniform: bool,
    /// The innermost loop around it.
    pub(super) innermost: Option<Label>,
}

/// The instructions that have to move for one value, each after its sources.
pub(super) type Slice = SmallVec<[Inst; 16]>;

pub(in crate::opt) struct Invariants {
    pub(super) standings: Table<Value, Standing>,
    /// For each loop whose trip count is known, the if that ends it.
    pub(super) counted_exits: Table<Label, Option<Label>>,
    /// The values that could leave a loop which one of their users cannot, in order of use.
    pub(super) frontier: Vec<Value>,
    /// The ifs whose conditions could leave a loop.
    pub(super) branches: Vec<Label>,
}

impl Invariants {
    pub(in crate::opt) fn of(shader: &Shader) -> Self {
        let mut invariants = Self {
            standings: Table::with_bound(shader.inst_bound()),
            counted_exits: Table::new(),
            frontier: Vec::new(),
            branches: Vec::new(),
        };
        let trip_counts = TripCounts::new(shader);
        for &head in trip_counts.loops() {
            // The first iteration of a loop that repeats gets past its exit test.
            let count = trip_counts.get(shader, head, MAX_REPEATS);
            invariants.counted_exits[head] = count
                .filter(|count| count.repeats > 0)
                .map(|count| count.test);
        }
        let mut walk = Walk {
            shader,
            invariants,
            here: Context::default(),
            open: Vec::new(),
            exits: 0,
            reads: Table::new(),
            is_open: Table::with_bound(shader.label_bound()),
        };
        shader.all_insts().for_each(|inst| walk.visit(inst));
        walk.invariants
    }

    /// The loop around `inst` that stands at `depth`.
    pub(super) fn loop_at(&self, shader: &Shader, mut inst: Inst, depth: u16) -> Label {
        loop {
            let head = self.standings[inst.value()].innermost;
            let head = head.expect("the instruction is deeper than that");
            inst = shader.marker(head);
            if self.standings[inst.value()].depth == depth {
                return head;
            }
        }
    }

    /// What has to move for `value` to stand at `depth`, unless that is too much.
    pub(super) fn slice(&self, shader: &Shader, value: Value, depth: u16) -> Option<Slice> {
        debug_assert!(self.standings[value].level <= depth);
        let mut slice = Slice::new();
        let mut room = MAX_SLICE;
        self.extend_slice(shader, value, depth, &mut slice, &mut room)?;
        Some(slice)
    }

    fn extend_slice(
        &self,
        shader: &Shader,
        value: Value,
        depth: u16,
        slice: &mut Slice,
        room: &mut usize,
    ) -> Option<()> {
        if self.standings[value].depth <= depth || slice.contains(&value.inst()) {
            return Some(());
        }
        *room = room.checked_sub(1)?;
        for src in shader.srcs(value) {
            self.extend_slice(shader, src, depth, slice, room)?;
        }
        slice.push(value.inst());
        Some(())
    }

    /// Moves `slice` to just before the loop `head`.
    pub(super) fn hoist(&mut self, shader: &mut Shader, slice: &[Inst], head: Label) {
        let marker = shader.marker(head);
        let outside = self.standings[marker.value()];
        for &inst in slice {
            shader.move_range(inst, inst, marker);
            shader.set_flags(inst, shader.flags(inst).without(NO_WRAP));
            let standing = &mut self.standings[inst.value()];
            standing.depth = outside.depth;
            standing.innermost = outside.innermost;
        }
    }
}

/// What holds at one point of the walk.
#[derive(Clone, Copy, Default)]
struct Context {
    region: Option<Label>,
    innermost: Option<Label>,
    depth: u16,
    /// See [`Standing::certain_from`].
    certain_from: u16,
    /// The same, but for branches that compare floats which differ between invocations.
    expected_from: u16,
    branch_depth: u16,
    /// The least level that is worth having. An arm that leaves its loop runs at most once.
    floor: u16,
}

impl Context {
    /// Notes that some invocations may not get here.
    fn lose_certainty(&mut self) {
        self.certain_from = self.depth;
        self.expected_from = self.depth;
    }
}

/// A construct that the walk is inside.
struct OpenConstruct {
    outside: Context,
    /// [`Walk::exits`] at its start.
    exits: u32,
}

/// The furthest load from a uniform buffer.
#[derive(Clone, Copy)]
struct Read {
    start: Position,
    region: Label,
    certain_from: u16,
}

struct Walk<'s> {
    shader: &'s Shader,
    invariants: Invariants,
    here: Context,
    open: Vec<OpenConstruct>,
    /// How many jumps and effects so far may keep an invocation from the code after them.
    exits: u32,
    reads: Table<Variable, Option<Read>>,
    /// By the label that opens a region, whether the walk is inside it.
    is_open: Table<Label, bool>,
}

impl Walk<'_> {
    fn visit(&mut self, inst: Inst) {
        let shader = self.shader;
        let op = shader.op(inst);
        let here = self.here;
        let mut standing = self.fixed_standing();
        let mut level = 0;
        let mut has_uniform_sources = true;
        for src in shader.srcs(inst) {
            let source = self.invariants.standings[src];
            level = level.max(source.level);
            has_uniform_sources &= source.is_uniform || shader.is_global(src);
        }
        standing.is_uniform = has_uniform_sources && keeps_uniformity(shader, inst);
        if level < here.depth {
            let floor = here.floor.max(here.depth.saturating_sub(MAX_LEVELS));
            standing.level = level.max(floor).max(self.own_level(inst));
            if let Op::If(head) = op {
                self.invariants.branches.push(head);
            }
        }
        self.invariants.standings[inst.value()] = standing;
        if here.depth > 0 {
            for src in shader.srcs(inst) {
                let source = self.invariants.standings[src];
                if source.level < source.depth.min(standing.level) {
                    self.invariants.frontier.push(src);
                }
            }
        }

        match op {
            Op::Intrinsic(..) | Op::Opaque(_) | Op::Call(_) => self.visit_effects(inst),
            _ if op.is_terminator() => self.visit_terminator(inst),
            _ => {
                if let Some(label) = op.label() {
                    self.visit_marker(op, label);
                }
            }
        }
    }

    /// The standing of something that stays here.
    fn fixed_standing(&self) -> Standing {
        Standing {
            depth: self.here.depth,
            level: self.here.depth,
            certain_from: self.here.certain_from,
            branch_depth: self.here.branch_depth,
            is_uniform: false,
            innermost: self.here.innermost,
        }
    }

    /// The level of `inst`, leaving aside its sources.
    fn own_level(&self, inst: Inst) -> u16 {
        let shader = self.shader;
        let effects = shader.effects(inst);
        let is_pure = effects.has(Traits::CAN_REORDER | Traits::CAN_ELIMINATE)
            && !effects.has(Traits::CONVERGENT)
            && !matches!(shader.op(inst), Op::Opaque(_));
        if !is_pure {
            return self.here.depth;
        }
        let mut safe_from = 0;
        let is_bound = |pointer| {
            self.bound_from(pointer)
                .map(|level| safe_from = level)
                .is_some()
        };
        match speculation_cost(shader, inst, is_bound) {
            Some(_) => safe_from.min(self.here.certain_from),
            None => self.here.certain_from,
        }
    }

    /// The least depth at which the part of a uniform buffer that `pointer` points at is bound.
    ///
    /// It is if something further into the buffer is certain to be read. An application binds less
    /// than a block declares where its own uniforms and indices keep the shader from the rest. So a
    /// member that is no array also counts as bound if any of its buffer is certain to be read, and
    /// only a comparison of each invocation's own floats guards it.
    fn bound_from(&self, pointer: Value) -> Option<u16> {
        let span = Span::of(self.shader, pointer)?;
        let read = self.reads[span.buffer].filter(|read| self.is_open[read.region])?;
        if span.last < read.start {
            return Some(read.certain_from);
        }
        let steps = self.shader.deref_path(pointer).steps;
        let is_array = |&step: &Value| {
            let pointee = self.shader.pointee(step).expect("a step is a deref");
            self.shader.as_array(pointee).is_some()
        };
        let is_plain = !steps.iter().any(is_array)
            && self
                .shader
                .pointee(pointer)
                .is_some_and(|ty| ty.is_numeric());
        is_plain.then_some(read.certain_from.max(self.here.expected_from))
    }

    fn visit_effects(&mut self, inst: Inst) {
        let shader = self.shader;
        let effects = shader.effects(inst);
        if effects.has(Traits::CONVERGENT) && !effects.has(Traits::CAN_ELIMINATE) {
            // A discard or a call may end the invocation.
            self.exits += 1;
            self.here.lose_certainty();
        } else if let Some(Load { pointer, .. }) = shader.intrinsic(inst)
            && shader.mode(pointer) == Some(Mode::Ubo)
            && let Some(span) = Span::of(shader, pointer)
        {
            let read = Read {
                start: span.first,
                region: self.here.region.expect("the walk is inside a body"),
                certain_from: self.here.certain_from,
            };
            let known = self.reads[span.buffer].filter(|known| self.is_open[known.region]);
            let is_better =
                |known: Read| known.start < read.start && read.certain_from <= known.certain_from;
            if known.is_none_or(is_better) {
                self.reads[span.buffer] = Some(read);
            }
        }
    }

    fn visit_terminator(&mut self, inst: Inst) {
        let region = self.here.region.expect("the walk is inside a body");
        if leaves_early(self.shader, region) && !self.is_counted_exit(region) {
            debug_assert_eq!(self.shader.terminator(region), inst);
            self.exits += 1;
        }
    }

    /// Whether `region` is the arm by which the innermost loop ends once it has been counted out.
    fn is_counted_exit(&self, region: Label) -> bool {
        let shader = self.shader;
        self.here.innermost.is_some_and(|head| {
            self.invariants.counted_exits[head] == Some(shader.head(region))
                && shader.op(shader.terminator(region)) == Op::Jump(shader.end(head))
                && !leaves_early(shader, other_arm(shader, region))
        })
    }

    fn visit_marker(&mut self, op: Op, label: Label) {
        let shader = self.shader;
        if op.is_head() {
            self.open.push(OpenConstruct {
                outside: self.here,
                exits: self.exits,
            });
        } else {
            self.is_open[shader.prev_label(label)] = false;
        }
        let construct = self.open.last().expect("a head opened the construct");
        let has_exits = construct.exits != self.exits;
        self.here = construct.outside;
        match op {
            Op::End(_) => _ = self.open.pop(),
            Op::Loop(_) | Op::Continue(_) => {
                self.here.depth += 1;
                self.here.innermost = Some(shader.head(label));
            }
            Op::If(_) | Op::Else(_) | Op::Case(_) => self.enter_arm(label),
            _ => {}
        }
        if has_exits {
            self.here.lose_certainty();
        }
        if !matches!(op, Op::End(_)) {
            self.here.region = Some(label);
            self.is_open[label] = true;
        }
        for &param in shader.params(label) {
            self.invariants.standings[param] = self.fixed_standing();
        }
    }

    fn enter_arm(&mut self, arm: Label) {
        let shader = self.shader;
        let condition = shader.src(shader.marker(shader.head(arm)), 0);
        let compares_own_floats = !self.invariants.standings[condition].is_uniform
            && matches!(shader.op(condition), Op::Alu(op) if op.signature() == Signature::FloatTest);
        self.here.certain_from = self.here.depth;
        self.here.branch_depth = self.here.depth;
        if !compares_own_floats {
            self.here.expected_from = self.here.depth;
        }
        if leaves_early(shader, arm) {
            self.here.floor = self.here.depth;
        }
    }
}

/// Whether `region` ends in some other way than by going on to what follows it.
fn leaves_early(shader: &Shader, region: Label) -> bool {
    shader.op(shader.terminator(region)) != Op::Jump(shader.natural_target(region))
}

/// The other arm of the if that `arm` belongs to.
pub(super) fn other_arm(shader: &Shader, arm: Label) -> Label {
    let head = shader.head(arm);
    if arm == head {
        shader.next_label(head)
    } else {
        head
    }
}
