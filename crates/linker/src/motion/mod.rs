//! Moving code from one stage to another: what may move, what it costs, and the copying.

mod cost;
mod interpolation;
mod slice;
mod uniform;

use std::cell::OnceCell;

use ir_core::{AluOp, ExecModeKind, Flags, Op, Shader, Type, Value};
use ir_passes::algebra::FloatRules;

pub(crate) use self::cost::work;
pub(crate) use self::interpolation::{Operand, only_scales, stays_in_range};
pub(crate) use self::slice::{Slice, SliceCopier};
use self::uniform::Uniforms;
use crate::analysis::infinity::Finite;
use crate::options::Settings;

/// The rules for moving code from one stage to its neighbour.
pub(crate) struct MotionRules<'s> {
    pub(crate) from: &'s Shader,
    floats: FloatRules,
    /// Both stages round alike, and treat denormals alike.
    same_floats: bool,
    uniforms: Uniforms<'s>,
    finite: OnceCell<Finite>,
}

impl<'s> MotionRules<'s> {
    pub(crate) fn new(from: &'s Shader, to: &'s Shader, options: &'s Settings) -> Self {
        // The operands of a default fast-math mode are values, which two shaders cannot compare.
        let has_fast_math_default =
            float_modes(from).any(|(kind, _)| kind == ExecModeKind::FP_FAST_MATH_DEFAULT);
        Self {
            from,
            floats: FloatRules::new(from, options.exact),
            same_floats: !has_fast_math_default && float_modes(from).eq(float_modes(to)),
            uniforms: Uniforms::new(from, to, &options.resources),
            finite: OnceCell::new(),
        }
    }

    /// Whether the other stage can have `value` without being told: a constant or a uniform.
    /// The application specialises each stage apart, so specialisation constants stay.
    pub(crate) fn is_shared(&self, value: Value) -> bool {
        let is_known = matches!(self.from.op(value), Op::Const(_) | Op::Undef);
        needs_no_capability(self.from.ty(value)) && (is_known || self.uniforms.can_read(value))
    }

    /// Whether `value` is an operation that gives the same result in the other stage, and is safe
    /// to run there even where this stage would have skipped it.
    pub(crate) fn can_move(&self, value: Value) -> bool {
        use AluOp::*;
        let shader = self.from;
        let Op::Alu(op) = shader.op(value) else {
            return false;
        };
        // A branch may be all that keeps a divisor from zero, or an index in bounds.
        let may_need_guard = matches!(
            op,
            UDiv | SDiv | UMod | SRem | SMod | ExtractDynamic | InsertDynamic
        );
        let tied_to_stage = Flags::INVARIANT | Flags::OWN_FLOAT_MODE | Flags::NON_UNIFORM;
        let computes_alike = |value| {
            let ty = shader.ty(value);
            needs_no_capability(ty) && (self.same_floats || !ty.is_float())
        };
        !shader.is_global(value)
            && !may_need_guard
            && !shader.flags(value).intersects(tied_to_stage)
            && shader.srcs(value).chain([value]).all(computes_alike)
    }

    /// Whether `value` is known not to be infinite.
    pub(crate) fn is_finite(&self, value: Value) -> bool {
        self.finite
            .get_or_init(|| Finite::of(self.from))
            .holds(self.from, value)
    }

    /// Whether negating a float in one stage and again in the other gives the same bits back.
    pub(crate) fn negation_is_lossless(&self) -> bool {
        self.same_floats
            && !self
                .from
                .has_float_mode(ExecModeKind::DENORM_FLUSH_TO_ZERO, 32)
    }

    /// Whether interpolating the result of `value` is the same as interpolating its `operands`, by
    /// the rules of real numbers, and those rules may be used.
    pub(crate) fn commutes_with_interpolation(&self, value: Value, operands: &[Operand]) -> bool {
        // Float controls bind arithmetic, but interpolation may still flush a denormal.
        interpolation::is_affine(self.from, value, operands)
            && self.floats.restrictions(self.from, value.inst()).is_empty()
            && !self.from.has_float_mode(ExecModeKind::DENORM_PRESERVE, 32)
    }
}

/// Whether every stage can compute with `ty`, whatever capabilities it declares.
fn needs_no_capability(ty: Type) -> bool {
    ty.is_numeric() && (ty.bits() == 32 || ty.is_bool())
}

/// The execution modes that affect float arithmetic, with their operands.
fn float_modes(shader: &Shader) -> impl Iterator<Item = (ExecModeKind, &[u32])> {
    const KINDS: [ExecModeKind; 6] = [
        ExecModeKind::DENORM_PRESERVE,
        ExecModeKind::DENORM_FLUSH_TO_ZERO,
        ExecModeKind::ROUNDING_MODE_RTE,
        ExecModeKind::ROUNDING_MODE_RTZ,
        ExecModeKind::SIGNED_ZERO_INF_NAN_PRESERVE,
        ExecModeKind::FP_FAST_MATH_DEFAULT,
    ];
    let modes = shader.entry_points.iter().flat_map(|entry| &entry.modes);
    modes
        .filter(|mode| KINDS.contains(&mode.kind))
        .map(|mode| (mode.kind, &mode.numbers[..]))
}
