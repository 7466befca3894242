//! Rewrites of single expressions, and specialisation.
//!
//! [`Algebra`] simplifies one instruction, by the table in `rules` or by merging the moves that
//! build and take apart vectors and composites. None of that adds an instruction, so it needs no
//! use counts. [`shrink_vectors`] has the rewrites that do. [`FloatRules`] and
//! [`spread_invariance`] decide where a float rewrite has to be exact.

mod composite;
mod float_rules;
mod invariance;
mod literal;
mod rules;
mod specialize;
mod vector;

pub(crate) use composite::{forward_inserts, is_aggregate_insert};
pub use float_rules::FloatRules;
pub use invariance::spread_invariance;
use ir_builder::{Builder, Pass, Progress, Rewrite, fold, rewrite_each};
use ir_core::{AluOp, Inst, Op, Shader, Type, Values};
pub use literal::{Dialect, LiteralError, parse_literal};
pub use specialize::{SpecKey, SpecValue, freeze_spec_constants, set_spec_defaults, specialize};
pub use vector::reshape::shrink_vectors;

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "algebra",
        "Folds constants and applies the rule table once; takes `exact`",
        |shader, args| {
            let exact = args.optional("exact")?.unwrap_or(false);
            Ok(apply_algebra(shader, exact))
        },
    ),
    Pass::new(
        "shrink_vectors",
        "Computes only the components that are used, in few instructions",
        |shader, _| Ok(shrink_vectors(shader)),
    ),
    Pass::new(
        "forward_inserts",
        "Takes extracts past chains of inserts",
        |shader, _| Ok(forward_inserts(shader)),
    ),
    Pass::new(
        "spread_invariance",
        "Marks all that feeds an invariant output",
        |shader, _| Ok(spread_invariance(shader)),
    ),
    Pass::new(
        "specialize",
        "Bakes specialisation constants; takes `ID=VALUE` or `NAME=VALUE`",
        |shader, args| {
            let values: Vec<_> = args
                .rest()
                .into_iter()
                .map(|(key, value)| SpecValue::new(key.into(), value))
                .collect();
            specialize(shader, &values)
        },
    ),
    Pass::new(
        "freeze_spec_constants",
        "Bakes every specialisation constant at its default",
        |shader, _| freeze_spec_constants(shader),
    ),
];

/// Simplifies one instruction at a time. No rewrite makes the code longer.
#[derive(Clone, Debug)]
pub struct Algebra {
    floats: FloatRules,
}

impl Algebra {
    /// The rewrites that suit `shader`'s float modes. With `exact`, none changes a result's bits.
    pub fn new(shader: &Shader, exact: bool) -> Self {
        Self {
            floats: FloatRules::new(shader, exact),
        }
    }

    /// Rewrites `inst`, whose sources are already simplified, and which does not [`fold`].
    ///
    /// Nothing is inserted: the instruction is edited in place, or a value that exists replaces it.
    /// After [`Rewrite::Changed`] it may fold or simplify further.
    #[inline]
    pub fn simplify(&self, shader: &mut Shader, inst: Inst) -> Rewrite {
        let ty = shader.ty(inst);
        match shader.op(inst) {
            Op::Alu(op) => match rules::apply(shader, inst, op, &self.floats, &|_, _| true) {
                Rewrite::Keep => vector::operand::simplify_alu(shader, inst, op),
                outcome => outcome,
            },
            Op::Construct | Op::Insert(_) | Op::Shuffle(_) if ty.is_vector() => {
                vector::gather::regather(shader, inst)
            }
            Op::Extract(index) => composite::simplify_extract(shader, inst, index),
            Op::Insert(index) => composite::simplify_insert(shader, inst, index),
            // An index may have either signedness.
            Op::Element => vector::operand::skip_sign_casts(shader, inst, 1..2),
            _ => Rewrite::Keep,
        }
    }

    /// [`Algebra::simplify`] for code that a target has lowered: it forms no vectors, and makes
    /// only operations that `is_legal` accepts for the type of their last source.
    pub fn simplify_lowered(
        &self,
        shader: &mut Shader,
        inst: Inst,
        is_legal: &dyn Fn(AluOp, Type) -> bool,
    ) -> Rewrite {
        match shader.op(inst) {
            Op::Alu(op) => rules::apply(shader, inst, op, &self.floats, is_legal),
            Op::Extract(index) => composite::simplify_extract(shader, inst, index),
            _ => Rewrite::Keep,
        }
    }
}

/// The most times that one instruction is rewritten in a row.
const MAX_STEPS: usize = 8;

#[tracing::instrument(level = "debug", skip_all)]
fn apply_algebra(shader: &mut Shader, exact: bool) -> Progress {
    let algebra = Algebra::new(shader, exact);
    rewrite_each(shader, |b: &mut Builder<'_>, inst| {
        let mut outcome = Rewrite::Keep;
        for _ in 0..MAX_STEPS {
            let op = b.op(inst);
            let ty = b.ty(inst);
            let srcs: Values = b.srcs(inst).collect();
            if let Some(folded) = fold(b, op, ty, &srcs) {
                return Rewrite::Value(folded);
            }
            match algebra.simplify(b, inst) {
                Rewrite::Keep => break,
                Rewrite::Changed => outcome = Rewrite::Changed,
                replaced => return replaced,
            }
        }
        outcome
    })
}

/// Gives `inst` this operation and these sources. Returns `Keep` if it has them already.
fn edit(shader: &mut Shader, inst: Inst, op: Op, srcs: &[ir_core::Value]) -> Rewrite {
    if shader.op(inst) == op && shader.srcs(inst).eq(srcs.iter().copied()) {
        return Rewrite::Keep;
    }
    shader.set_op(inst, op);
    shader.set_srcs(inst, srcs);
    Rewrite::Changed
}
