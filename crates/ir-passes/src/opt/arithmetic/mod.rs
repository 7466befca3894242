//! Regrouping float arithmetic, so that the GPU has fewer scalar operations to do.
//!
//! Each rewrite here is an identity of real numbers, and changes only rounding. Vulkan allows that
//! unless an operation is `precise`, feeds an `invariant` output, or has a fast-math mode that
//! forbids it. [`may_regroup`] is the one place that asks. Each rewrite counts the work
//! before and after by the [`CostModel`](super::CostModel), and is made only if that falls.
//!
//! A rewrite gives an old value an equal replacement, and changes none of the old steps towards it. So
//! debug information stays true without any help.

mod chains;
mod close;
mod open;
mod order;
mod reflections;
mod scales;
mod share;
mod terms;

use ir_builder::Progress;
use ir_core::intrinsics::Load;
use ir_core::{AluOp, Flags, Inst, Modes, Op, Shader, Table, Traits, Value};

use self::open::Opening;
pub(super) use self::order::order_uniform_products;
pub(super) use self::reflections::expand_reflections;
pub(super) use self::scales::defer_scales;
pub(super) use self::terms::{Regrouped, regroup_terms};
use super::{OptOptions, UniformWork};
use crate::algebra::FloatRules;
use crate::analysis::draw_uniform::keeps_uniformity;
use crate::analysis::writes::Writes;

/// Multiplies each chain of matrices and a vector in the order that suits the GPU.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn regroup_matrices(shader: &mut Shader, options: &OptOptions) -> Progress {
    let uniform_work = options.costs().uniform_work;
    let is_candidate = |op| match op {
        AluOp::MatTimesMat => true,
        AluOp::MatTimesVec | AluOp::VecTimesMat => uniform_work == UniformWork::OncePerDraw,
        _ => false,
    };
    if !may_have_alu(shader, is_candidate) {
        return Progress::Unchanged;
    }
    let facts = Facts::of(shader, options);
    match uniform_work {
        // Which products to open can be judged only once the shared ones have been merged.
        UniformWork::EachInvocation => match share::share_products(shader, &facts) {
            Progress::Changed => Progress::Changed,
            Progress::Unchanged => open::open_products(shader, &facts, Opening::All),
        },
        UniformWork::OncePerDraw => {
            let opened = open::open_products(shader, &facts, Opening::Varying);
            let facts = Facts::of(shader, options);
            opened | close::group_uniform_matrices(shader, facts)
        }
        // One touches only uniform products and the other only the rest, so `facts` serves both.
        UniformWork::Unknown => {
            open::open_products(shader, &facts, Opening::Varying)
                | share::share_products(shader, &facts)
        }
    }
}

/// Whether the shader may have such an operation. That is far quicker to find than the [`Facts`].
fn may_have_alu(shader: &Shader, is_wanted: impl Fn(AluOp) -> bool) -> bool {
    let mut ops = shader.arena_ops();
    ops.any(|(_, op)| matches!(op, Op::Alu(op) if is_wanted(op)))
}

/// What is known of one value.
#[derive(Clone, Copy, Default)]
struct Fact {
    uses: u32,
    /// How many instructions come before its own.
    position: u32,
    /// How many loops its instruction is in.
    loop_depth: u16,
    /// Whether it is the same throughout a draw.
    is_uniform: bool,
}

/// What the rewrites need to know, from one walk. It does not follow later edits.
struct Facts {
    values: Table<Value, Fact>,
    floats: FloatRules,
}

impl Facts {
    fn of(shader: &Shader, options: &OptOptions) -> Self {
        let mut values: Table<Value, Fact> = Table::with_bound(shader.inst_bound());
        let mut loop_depth = 0;
        // A preamble can read a buffer too, if the shader writes to none.
        let mut writes = Writes::default();
        let mut loads_constant_buffer = |inst| {
            let effects = shader.effects(inst);
            shader.is::<Load>(inst)
                && effects.has(Traits::CAN_ELIMINATE)
                && Modes::DEVICE.contains(effects.reads)
                && !writes.any_to_device_memory(shader)
        };
        for (position, inst) in (0..).zip(shader.all_insts()) {
            let mut has_uniform_sources = true;
            for src in shader.srcs(inst) {
                values[src].uses += 1;
                has_uniform_sources &= values[src].is_uniform || shader.is_global(src);
            }
            match shader.op(inst) {
                Op::Loop(_) => loop_depth += 1,
                Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => {
                    loop_depth -= 1;
                }
                _ => {}
            }
            let fact = &mut values[inst.value()];
            fact.position = position;
            fact.loop_depth = loop_depth;
            fact.is_uniform = has_uniform_sources
                && (keeps_uniformity(shader, inst) || loads_constant_buffer(inst));
        }
        Self {
            values,
            floats: FloatRules::new(shader, options.exact),
        }
    }

    fn is_uniform(&self, shader: &Shader, value: Value) -> bool {
        self.values[value].is_uniform || shader.is_global(value)
    }

    fn may_regroup(&self, shader: &Shader, inst: Inst) -> bool {
        may_regroup(shader, &self.floats, inst)
    }
}

/// Whether the float operation `inst` may be regrouped with others that may.
///
/// At half precision it may not: a new intermediate result could overflow at a mere 65,504.
fn may_regroup(shader: &Shader, floats: &FloatRules, inst: Inst) -> bool {
    shader.ty(inst).bits() >= 32
        && !shader.flags(inst).contains(Flags::RELAXED)
        && floats.restrictions(shader, inst).is_empty()
}
