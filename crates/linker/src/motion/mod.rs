//! Moving code from one stage to another: what may move, what it costs, and the copying.

mod slice;
mod uniform;

use ir_core::{AluOp, ExecModeKind, Flags, Op, Shader, Signature, Type, Value};
use ir_passes::algebra::FloatRules;

pub(crate) use self::slice::{Slice, Transplant};
use self::uniform::Uniforms;
use crate::LinkOptions;
use crate::analysis::demand::LaneSet;
use crate::analysis::term::lane_count;

/// The rules for moving code from one stage to its neighbour.
pub(crate) struct Motion<'s> {
    pub(crate) from: &'s Shader,
    floats: FloatRules,
    /// Both stages round alike, and treat denormals alike.
    same_floats: bool,
    uniforms: Uniforms<'s>,
}

impl<'s> Motion<'s> {
    pub(crate) fn new(from: &'s Shader, to: &'s Shader, options: &LinkOptions) -> Self {
        Self {
            from,
            floats: FloatRules::new(from, options.exact),
            same_floats: float_modes(from).eq(float_modes(to))
                && float_modes(from).all(|mode| mode.0 != ExecModeKind::FP_FAST_MATH_DEFAULT),
            uniforms: Uniforms::new(from, to, options.move_uniforms),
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
        let Op::Alu(op) = shader.op(value) else { return false };
        let mut types = shader.srcs(value).chain([value]).map(|it| shader.ty(it));
        let bound = Flags::INVARIANT | Flags::OWN_FLOAT_MODE | Flags::NON_UNIFORM;
        !shader.is_global(value)
            && !matches!(op, UDiv | SDiv | UMod | SRem | SMod | ExtractDynamic | InsertDynamic)
            && !shader.flags(value).intersects(bound)
            && types.all(|ty| needs_no_capability(ty) && (self.same_floats || !ty.is_float()))
    }

    /// Whether interpolating the result of `value` is the same as interpolating the sources that
    /// `varies` marks, by the rules of real numbers, and those rules may be used.
    pub(crate) fn commutes_with_interpolation(&self, value: Value, varies: &[bool]) -> bool {
        use AluOp::*;
        let Op::Alu(op) = self.from.op(value) else { return false };
        let is_affine = match (op, varies) {
            (FNeg | FAdd | FSub | FRadians | FDegrees | Transpose, _) => true,
            (
                FMul | FFma | Scale | Dot | Cross | MatTimesVec | VecTimesMat | MatTimesMat,
                &[a, b, ..],
            ) => !(a && b),
            (FDiv, &[_, by]) => !by,
            (FMix, &[a, b, weight]) => !(weight && (a || b)),
            _ => false,
        };
        is_affine && self.floats.restrictions(self.from, value.inst()).is_empty()
    }

    /// About how many machine instructions `lanes` of `value` take.
    pub(crate) fn work(&self, value: Value, lanes: LaneSet) -> u32 {
        use AluOp::*;
        let Op::Alu(op) = self.from.op(value) else { return lanes.len() };
        let size = |position| lane_count(self.from.ty(self.from.src(value, position)));
        match op {
            // Hardware applies these as it reads an operand.
            FNeg | FAbs | Bitcast | Transpose => 0,
            FAdd | FSub | FMul | FFma | Scale | FMin | FMax | FSat | FFloor | FFract => lanes.len(),
            Dot | VecTimesMat => size(0) * lanes.len(),
            MatTimesVec => size(1) * lanes.len(),
            _ if !op.is_componentwise() => 4 * size(0).max(lanes.len()),
            _ if op.signature() == Signature::Float => 4 * lanes.len(),
            _ => lanes.len(),
        }
    }
}

fn needs_no_capability(ty: Type) -> bool {
    ty.is_numeric() && (ty.bits() == 32 || ty.is_bool())
}

fn float_modes(shader: &Shader) -> impl Iterator<Item = (ExecModeKind, &[u32])> {
    use ExecModeKind as Kind;
    let modes = shader.entry_points.iter().flat_map(|entry| &entry.modes);
    modes.map(|mode| (mode.kind, &mode.numbers[..])).filter(|&(kind, _)| {
        matches!(kind, Kind::DENORM_PRESERVE | Kind::DENORM_FLUSH_TO_ZERO)
            || matches!(kind, Kind::ROUNDING_MODE_RTE | Kind::ROUNDING_MODE_RTZ)
            || matches!(kind, Kind::SIGNED_ZERO_INF_NAN_PRESERVE | Kind::FP_FAST_MATH_DEFAULT)
    })
}
