//! The forward walk: folding, algebra, value numbering, load and store forwarding, and the pruning
//! of control flow.
//!
//! Each instruction is visited after its sources have been simplified, and each label after all the
//! jumps to it but a loop's own. What a rewrite adds is visited next.

mod conditions;
mod control;
mod extents;
mod flatten;
mod memory;
mod numbering;
mod params;
mod place;
mod scopes;
mod sink;

use ir_builder::{Progress, Rewrite, fold};
use ir_core::{AluOp, Inst, Label, Op, Scalar, Shader, Table, Traits, Type, Value};

use self::numbering::Context;
use super::OptOptions;
use super::narrow::may_be_narrowed;
use crate::algebra::{Algebra, is_aggregate_insert};
use crate::analysis::lists::Lists;
use crate::analysis::uniformity::inherit_non_uniform;
use crate::edit::replace_value;

/// How many algebraic rewrites a walk may make for each instruction, so that it ends even if two
/// rules undo each other.
const REWRITES_PER_INST: usize = 8;

/// The walk's tables, which outlive it.
#[derive(Default)]
pub(super) struct Simplifier {
    scopes: scopes::Scopes,
    numbering: numbering::Numbering,
    conditions: conditions::Conditions,
    memory: memory::Memory,
    extents: extents::Extents,
    frames: Vec<control::Frame>,
    /// For each open construct, by its head, its position in `frames`.
    depths: Table<Label, usize>,
    /// The jumps that have been passed, by target.
    jumps: Lists<Label, Inst>,
    srcs: Vec<Value>,
    /// How many walks there have been over this shader.
    walks: u8,
    visits: Table<Value, Visit>,
    /// What the latest walk left in the shader.
    pub(super) seen: Seen,
}

/// What earlier walks found of an instruction.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The latest walk that found it new or with other sources, if any has.
    changed_in: u8,
    /// The ALU operation that it had, since other passes edit those in place.
    alu_op: Option<AluOp>,
}

/// Constructs that other passes look for.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub(super) blocks: bool,
    pub(super) loops: bool,
    pub(super) extracts_from_loads: bool,
    /// Whether an extract's chain of inserts was too long for the walk to follow.
    pub(super) extracts_from_inserts: bool,
    /// Whether it changed something that it had already passed, so that another walk may find more.
    pub(super) looked_back: bool,
}

impl Simplifier {
    /// Forgets the shader that it has been walking.
    pub(super) fn start(&mut self, shader: &Shader) {
        self.walks = 0;
        self.visits.reset(shader.inst_bound());
    }

    pub(super) fn run(&mut self, shader: &mut Shader, options: &OptOptions) -> Progress {
        self.scopes.reset(shader.inst_bound());
        self.conditions.reset();
        self.memory.reset();
        self.extents.reset();
        self.depths.reset(shader.label_bound());
        self.jumps.reset(shader.label_bound());
        self.seen = Seen::default();
        self.numbering.reset(shader.inst_bound());
        self.walks = self.walks.saturating_add(1);
        let algebra = Algebra::new(shader, options.exact);
        let fuel = if options.restructure {
            shader.inst_bound() * REWRITES_PER_INST
        } else {
            0
        };
        let mut walk = Walk {
            shader,
            state: self,
            options,
            algebra,
            fuel,
            changed: false,
        };
        let mut srcs = std::mem::take(&mut walk.state.srcs);
        for function in walk.shader.functions_to_edit() {
            let mut next = Some(walk.shader.body_start(function));
            while let Some(inst) = next {
                next = walk.visit(inst, &mut srcs);
            }
        }
        walk.state.srcs = srcs;
        walk.changed.into()
    }
}

struct Walk<'a> {
    shader: &'a mut Shader,
    state: &'a mut Simplifier,
    options: &'a OptOptions,
    algebra: Algebra,
    fuel: usize,
    changed: bool,
}

impl Walk<'_> {
    /// Simplifies `inst`, and returns what to visit next.
    #[inline]
    fn visit(&mut self, inst: Inst, srcs: &mut Vec<Value>) -> Option<Inst> {
        use AluOp::{And, BEq, BNe, Not, Or, Select};
        let op = self.shader.op(inst);
        let alu_op = if let Op::Alu(op) = op { Some(op) } else { None };
        srcs.clear();
        let replaced = self.shader.settle_srcs(inst, |src| srcs.push(src));
        let visit = &mut self.state.visits[inst.value()];
        if replaced || visit.changed_in == 0 || visit.alu_op != alu_op {
            *visit = Visit {
                changed_in: self.state.walks,
                alu_op,
            };
        }
        if let Op::If(_) | Op::Jump(_) | Op::Alu(Select | Not | And | Or | BEq | BNe) = op {
            self.use_known_conditions(inst, srcs);
        }
        if op.is_control() {
            self.control(inst, op)
        } else {
            Some(self.plain(inst, op, srcs))
        }
    }

    #[inline]
    fn mark_changed(&mut self, inst: Inst) {
        self.state.visits[inst.value()].changed_in = self.state.walks;
    }

    /// Whether folding and algebra may find something that they did not in an earlier walk.
    #[inline]
    fn looks_new(&self, inst: Inst, srcs: &[Value]) -> bool {
        let changed = |value: Value| self.state.visits[value].changed_in == self.state.walks;
        changed(inst.value()) || srcs.iter().any(|&src| changed(src))
    }

    #[inline]
    fn use_known_conditions(&mut self, inst: Inst, srcs: &mut [Value]) {
        for (position, src) in srcs.iter_mut().enumerate() {
            if self.shader.ty(*src) == Type::BOOL
                && let Some(truth) = self.state.conditions.known(&self.state.scopes, *src)
                && !self.shader.is_constant(*src)
            {
                *src = self.shader.constant(Scalar::Bool, truth.into());
                self.shader.set_src(inst, position, *src);
                self.mark_changed(inst);
                self.changed = true;
            }
        }
    }

    #[inline]
    fn plain(&mut self, inst: Inst, op: Op, srcs: &[Value]) -> Inst {
        let (previous, next) = (self.shader.before(inst), self.shader.after(inst));
        self.state.scopes.define(inst.value());
        if !matches!(op, Op::Intrinsic(..) | Op::Member(_)) && self.looks_new(inst, srcs) {
            if let Some(value) = fold(self.shader, op, self.shader.ty(inst), srcs) {
                self.replace(inst, value);
                return next;
            }
            if self.fuel > 0 && self.apply_algebra(inst) {
                self.fuel -= 1;
                self.mark_changed(inst);
                return self.shader.after(previous);
            }
        }
        if let Op::Member(_) | Op::Element | Op::Offset | Op::Intrinsic(..) = op {
            self.changed |= inherit_non_uniform(self.shader, inst, srcs);
        }
        if let Op::Extract(_) = op {
            self.state.seen.extracts_from_loads |= may_be_narrowed(self.shader, srcs[0]);
            self.state.seen.extracts_from_inserts |= is_aggregate_insert(self.shader, srcs[0]);
        }
        match op {
            Op::Intrinsic(..) | Op::Opaque(_) | Op::Call(_) => {
                if self.with_effects(inst, op, srcs) {
                    return self.shader.after(previous);
                }
            }
            Op::Local(_) => {}
            _ => _ = self.number(inst, srcs, Context::Nothing),
        }
        next
    }

    #[inline]
    fn apply_algebra(&mut self, inst: Inst) -> bool {
        match self.algebra.simplify(self.shader, inst) {
            Rewrite::Keep => return false,
            Rewrite::Value(value) => {
                let ty = self.shader.ty(inst);
                let value = ir_builder::Builder::at(self.shader, inst).bitcast(value, ty);
                self.replace(inst, value);
            }
            Rewrite::Remove => self.shader.remove(inst),
            _ => {}
        }
        self.changed = true;
        true
    }

    /// Visits an instruction that may touch memory or depend on other invocations. Returns whether
    /// it added code before the instruction.
    fn with_effects(&mut self, inst: Inst, op: Op, srcs: &[Value]) -> bool {
        let effects = self.shader.effects(inst);
        let (removable, convergent) = (
            effects.has(Traits::CAN_ELIMINATE),
            effects.has(Traits::CONVERGENT),
        );
        if convergent && !removable {
            self.leave_to(0);
            self.state.scopes.next_epoch();
        }
        if removable && effects.has(Traits::CAN_REORDER) && !convergent {
            if self.widen_load(inst) {
                return true;
            }
            if !self.number(inst, srcs, Context::Nothing) {
                self.note_constant_load(inst, effects);
            }
        } else if !effects.reads.is_empty() || !effects.writes.is_empty() {
            return self.access_memory(inst, effects, srcs);
        } else if removable && convergent && matches!(op, Op::Intrinsic(..)) {
            self.number(inst, srcs, Context::Invocations(self.state.scopes.epoch));
        }
        false
    }

    #[inline]
    fn replace(&mut self, inst: Inst, value: Value) {
        replace_value(self.shader, inst.value(), value);
        self.changed = true;
    }
}
