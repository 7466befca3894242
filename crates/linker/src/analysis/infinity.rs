//! Which floats a shader's own arithmetic may have made infinite.
//!
//! `clamp(depth / width, 0, 1)` with a width of 0 is a hard edge. Interpolating the quotient
//! instead mixes infinities of both signs, which gives NaN. So an operand that may be infinite
//! keeps code from crossing interpolation. What the application supplies in buffers, images and
//! attributes is taken to be finite, as Vulkan allows.

use ir_core::intrinsics::Load;
use ir_core::{AluOp, Inst, Location, Mode, Op, Shader, Table, Value};

use super::term::{Term, lane_count};

/// A constant factor beyond this, or a divisor below its reciprocal, is there to overflow: it is
/// the square root of the largest 32-bit float.
const HUGE: f64 = (1u128 << 64) as f64;

/// The values of a stage that are known to be finite.
pub(crate) struct Finite(Table<Value, bool>);

impl Finite {
    /// One forward walk. What a branch or a loop hands on is not known to be finite.
    pub(crate) fn of(shader: &Shader) -> Self {
        let mut finite = Self(Table::with_bound(shader.inst_bound()));
        for inst in shader.all_insts() {
            finite.0[inst.value()] = !may_make_infinity(shader, inst)
                && shader.srcs(inst).all(|src| finite.holds(shader, src));
        }
        finite
    }

    pub(crate) fn holds(&self, shader: &Shader, value: Value) -> bool {
        let ty = shader.ty(value);
        // Integers, booleans and derefs.
        if !ty.is_float() && (ty.is_numeric() || shader.mode(value).is_some()) {
            return true;
        }
        match shader.op(value) {
            Op::Const(_) | Op::Composite if ty.is_numeric() => {
                all_constants(shader, value, |number| number.abs() <= HUGE)
            }
            _ => self.0[value] || shader.is_global(value),
        }
    }
}

/// Whether `inst` may give an infinity although its sources are finite and of a moderate size.
pub(crate) fn may_make_infinity(shader: &Shader, inst: Inst) -> bool {
    use AluOp::*;
    match shader.op(inst) {
        Op::Alu(FDiv) => !is_safe_divisor(shader, shader.src(inst, 1)),
        Op::Alu(FRcp | FRsq | FLog | FLog2 | FTan | FAtanh | Inverse) => true,
        Op::Alu(FExp | FExp2 | FPow | FLdexp | FSinh | FCosh) => true,
        Op::Alu(Bitcast | UnpackHalf2x16 | FQuantize16 | F2F | F2FRte) => true,
        Op::Opaque(_) | Op::Call(_) => true,
        Op::Intrinsic(..) => reads_computed_value(shader, inst),
        _ => false,
    }
}

/// Whether `inst` loads something that this stage or an earlier one may have computed.
fn reads_computed_value(shader: &Shader, inst: Inst) -> bool {
    if let Some(access) = shader.io_access(inst) {
        return !matches!(access.io.location, Location::Attribute(_));
    }
    shader.intrinsic::<Load>(inst).is_some_and(|load| {
        let mode = shader.mode(load.pointer);
        !matches!(
            mode,
            Some(Mode::Ubo | Mode::PushConstant | Mode::Ssbo | Mode::Uniform)
        )
    })
}

fn is_safe_divisor(shader: &Shader, divisor: Value) -> bool {
    all_constants(shader, divisor, |number| number.abs() >= HUGE.recip())
}

/// Whether each scalar of the float `value` is a constant that passes `test`.
pub(crate) fn all_constants(shader: &Shader, value: Value, test: impl Fn(f64) -> bool) -> bool {
    let ty = shader.ty(value);
    let scalar = ty.scalar().expect("a float value");
    (0..lane_count(ty)).all(|lane| {
        let bits = shader.const_bits(Term::trace(shader, value, lane).value);
        bits.is_some_and(|bits| test(scalar.float_value(bits)))
    })
}
