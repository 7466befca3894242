//! The forward walk, which does most of the optimiser's work in one pass over the code.
//!
//! Its optimisations feed each other. Here a forwarded store lets a comparison fold, which prunes a
//! branch, which makes a parameter redundant:
//!
//! ```text
//! store @n, 4
//! %n = load @n
//! %big = ugt %n, 8                                      store @n, 4
//! %r = if %big { yield %a } else { yield %b }     =>    store @out, %b
//! store @out, %r
//! ```
//!
//! One walk finds all that, because it visits each instruction after its sources have been
//! simplified, and each label after all the jumps to it (except a loop's back edge). What a rewrite
//! adds is visited next.
//!
//! Control flow is a tree, so there is no dominator analysis. Whatever the walk learns is tagged
//! with the region in which it learnt it, and holds only while it is still inside that region.
//! Read [`scopes`] first: every other part builds on it, and says why its own rewrites are sound.
//!
//! | module | what it does |
//! |---|---|
//! | [`numbering`] | merges equal instructions, and hoists them out of constructs |
//! | [`conditions`] | knows the booleans that a branch has settled |
//! | [`memory`], [`alias`] | forwards loads and stores, and removes overwritten stores |
//! | [`widen`], [`extents`] | loads whole vectors, where enough of the buffer is known to be bound |
//! | [`control`], [`params`] | prunes branches, dissolves constructs and removes parameters |
//! | [`sink`], [`flatten`] | merges the ends of an if's arms, and turns small ifs into selects |

mod alias;
mod conditions;
mod control;
mod extents;
mod flatten;
mod memory;
mod numbering;
mod params;
mod scopes;
mod sink;
mod widen;

use ir_builder::{Builder, Progress, Rewrite, fold};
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

/// What one walk did.
pub(super) struct Simplified {
    pub(super) progress: Progress,
    pub(super) found: Findings,
}

/// What a walk left in the shader that may be work for another pass.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    /// There is a block that it could not dissolve, and that no earlier walk saw.
    pub(super) new_blocks: bool,
    pub(super) loops: bool,
    /// There is a product of two matrices.
    pub(super) matrix_products: bool,
    /// A vector that is the result of a product is scaled, or the reverse.
    pub(super) scaled_products: bool,
    /// There is an extract from a load that might be narrowed.
    pub(super) extracts_from_loads: bool,
    /// There is an extract from a chain of inserts that was too long for the walk to follow.
    pub(super) extracts_from_inserts: bool,
    /// It changed code that it had already passed, so another walk may find more.
    pub(super) changed_visited_code: bool,
}

/// The pass, with tables that it keeps from one walk to the next.
#[derive(Default)]
pub(super) struct Simplifier {
    scopes: scopes::Scopes,
    numbering: numbering::Numbering,
    conditions: conditions::Conditions,
    memory: memory::Memory,
    extents: extents::Extents,
    /// The constructs that the walk is inside, outermost first.
    frames: Vec<control::Frame>,
    /// For the head of each of those, its position in `frames`.
    depths: Table<Label, usize>,
    /// The jumps that have been passed, by target.
    jumps: Lists<Label, Inst>,
    /// Room for the sources of the instruction being visited.
    srcs: Vec<Value>,
    /// Which walk over this shader is the current one, counting from 1.
    walk_number: u8,
    history: Table<Value, History>,
}

/// What earlier walks saw of an instruction. A later walk tries folding and the algebraic rules
/// only on those that have changed since, or whose sources have.
#[derive(Clone, Copy, Default)]
struct History {
    /// The latest walk that found it new or with other sources, or 0 if none has visited it.
    changed_in_walk: u8,
    /// The ALU operation that it had, since other passes edit those in place.
    alu_op: Option<AluOp>,
}

/// Whether visiting an instruction put new code in front of it, which the walk has to go back for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Added {
    Nothing,
    CodeBefore,
}

impl Simplifier {
    /// Makes the next walk look at every instruction. Call it before the first walk over a shader.
    pub(super) fn forget_earlier_walks(&mut self, shader: &Shader) {
        self.walk_number = 0;
        self.history.reset(shader.inst_bound());
    }

    pub(super) fn run(&mut self, shader: &mut Shader, options: &OptOptions) -> Simplified {
        self.scopes.reset(shader.inst_bound());
        self.numbering.reset(shader.inst_bound());
        self.conditions.reset();
        self.memory.reset();
        self.extents.reset();
        self.depths.reset(shader.label_bound());
        self.jumps.reset(shader.label_bound());
        self.walk_number = self.walk_number.saturating_add(1);

        let rewrites_left = if options.restructure {
            shader.inst_bound() * REWRITES_PER_INST
        } else {
            0
        };
        let mut srcs = std::mem::take(&mut self.srcs);
        let mut walk = Walk {
            algebra: Algebra::new(shader, options.exact),
            shader,
            state: self,
            options,
            rewrites_left,
            changed: false,
            found: Findings::default(),
        };
        for function in walk.shader.functions_to_edit() {
            let mut next = Some(walk.shader.body_start(function));
            while let Some(inst) = next {
                next = walk.visit(inst, &mut srcs);
            }
            debug_assert!(walk.state.frames.is_empty(), "a construct was left open");
        }
        walk.state.srcs = srcs;
        Simplified {
            progress: walk.changed.into(),
            found: walk.found,
        }
    }
}

/// One walk over a shader. The other modules add their methods to it.
struct Walk<'a> {
    shader: &'a mut Shader,
    state: &'a mut Simplifier,
    options: &'a OptOptions,
    algebra: Algebra,
    /// How many more times an algebraic rule may be applied.
    rewrites_left: usize,
    changed: bool,
    found: Findings,
}

impl Walk<'_> {
    /// Simplifies `inst`, and returns what to visit next, unless the function has ended.
    #[inline]
    fn visit(&mut self, inst: Inst, srcs: &mut Vec<Value>) -> Option<Inst> {
        use AluOp::{And, BEq, BNe, Not, Or, Select};

        let op = self.shader.op(inst);
        srcs.clear();
        let has_new_srcs = self.shader.settle_srcs(inst, |src| srcs.push(src));

        let alu_op = if let Op::Alu(op) = op { Some(op) } else { None };
        let history = &mut self.state.history[inst.value()];
        if has_new_srcs || history.changed_in_walk == 0 || history.alu_op != alu_op {
            history.changed_in_walk = self.state.walk_number;
            history.alu_op = alu_op;
        }

        if let Op::If(_) | Op::Jump(_) | Op::Alu(Select | Not | And | Or | BEq | BNe) = op {
            self.use_known_conditions(inst, srcs);
        }
        if op.is_control() {
            self.visit_control(inst, op)
        } else {
            Some(self.visit_operation(inst, op, srcs))
        }
    }

    #[inline]
    fn mark_changed(&mut self, inst: Inst) {
        self.state.history[inst.value()].changed_in_walk = self.state.walk_number;
    }

    /// Whether folding and algebra may find something that they did not in an earlier walk.
    #[inline]
    fn changed_since_last_walk(&self, inst: Inst, srcs: &[Value]) -> bool {
        let state = &*self.state;
        let changed = |value: Value| state.history[value].changed_in_walk == state.walk_number;
        changed(inst.value()) || srcs.iter().any(|&src| changed(src))
    }

    /// Replaces each source that a branch has settled by a constant, in `inst` and in `srcs`.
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

    /// Visits an instruction that is neither a marker nor a terminator, and returns what to visit
    /// next.
    #[inline]
    fn visit_operation(&mut self, inst: Inst, op: Op, srcs: &[Value]) -> Inst {
        // `inst` may be removed, and new code may appear between it and `previous`.
        let previous = self.shader.before(inst);
        let next = self.shader.after(inst);
        self.state.scopes.define(inst.value());

        let has_rules = !matches!(op, Op::Intrinsic(..) | Op::Member(_));
        if has_rules && self.changed_since_last_walk(inst, srcs) {
            if let Some(value) = fold(self.shader, op, self.shader.ty(inst), srcs) {
                self.replace(inst, value);
                return next;
            }
            if self.rewrites_left > 0 && self.apply_algebra(inst) {
                self.rewrites_left -= 1;
                self.mark_changed(inst);
                return self.shader.after(previous);
            }
        }

        match op {
            Op::Member(_) | Op::Element | Op::Offset | Op::Intrinsic(..) => {
                self.changed |= inherit_non_uniform(self.shader, inst, srcs);
            }
            Op::Alu(AluOp::MatTimesMat) => self.found.matrix_products = true,
            Op::Alu(AluOp::Scale) => {
                let scaled = self.shader.op(srcs[0]);
                self.found.scaled_products |=
                    matches!(scaled, Op::Alu(AluOp::Scale | AluOp::FMul | AluOp::FDiv));
            }
            Op::Alu(AluOp::FMul | AluOp::FDiv) => {
                let is_scaled = |&src: &Value| matches!(self.shader.op(src), Op::Alu(AluOp::Scale));
                self.found.scaled_products |= srcs.iter().any(is_scaled);
            }
            Op::Extract(_) => {
                let whole = srcs[0];
                self.found.extracts_from_loads |= may_be_narrowed(self.shader, whole);
                self.found.extracts_from_inserts |= is_aggregate_insert(self.shader, whole);
            }
            _ => {}
        }
        match op {
            Op::Intrinsic(..) | Op::Opaque(_) | Op::Call(_) => {
                if self.visit_effects(inst, op, srcs) == Added::CodeBefore {
                    return self.shader.after(previous);
                }
            }
            // Two locals are different memory, however alike they look.
            Op::Local(_) => {}
            _ => {
                self.merge_with_equal(inst, srcs, Context::Pure);
            }
        }
        next
    }

    /// Applies an algebraic rule to `inst`, and returns whether one matched.
    #[inline]
    fn apply_algebra(&mut self, inst: Inst) -> bool {
        match self.algebra.simplify(self.shader, inst) {
            Rewrite::Keep => return false,
            Rewrite::Value(value) => {
                // A rule may give a value of the other signedness.
                let ty = self.shader.ty(inst);
                let value = Builder::at(self.shader, inst).bitcast(value, ty);
                self.replace(inst, value);
            }
            Rewrite::Remove => self.shader.remove(inst),
            // The rule has edited the instruction in place.
            _ => {}
        }
        self.changed = true;
        true
    }

    /// Visits an instruction that may touch memory or depend on other invocations.
    fn visit_effects(&mut self, inst: Inst, op: Op, srcs: &[Value]) -> Added {
        let effects = self.shader.effects(inst);
        let removable = effects.has(Traits::CAN_ELIMINATE);
        let convergent = effects.has(Traits::CONVERGENT);
        if convergent && !removable {
            // A discard, a demotion or a call may change which invocations go on from here.
            self.note_exit_from_function();
            self.state.scopes.next_epoch();
        }

        let is_pure = removable && effects.has(Traits::CAN_REORDER) && !convergent;
        if is_pure {
            if self.widen_load(inst) {
                return Added::CodeBefore;
            }
            if !self.merge_with_equal(inst, srcs, Context::Pure) {
                self.note_uniform_load(inst, effects);
            }
        } else if !effects.reads.is_empty() || !effects.writes.is_empty() {
            return self.visit_memory_access(inst, effects, srcs);
        } else if removable && convergent && matches!(op, Op::Intrinsic(..)) {
            // A derivative or a subgroup operation depends on which invocations run it.
            let context = Context::Invocations(self.state.scopes.epoch());
            self.merge_with_equal(inst, srcs, context);
        }
        Added::Nothing
    }

    #[inline]
    fn replace(&mut self, inst: Inst, value: Value) {
        replace_value(self.shader, inst.value(), value);
        self.changed = true;
    }
}
