//! Which instructions may run where the source did not run them, and what that costs.
//!
//! Such an instruction has no effect and does not depend on other invocations. Whatever its
//! operands are, it at worst gives a useless result.

use ir_core::intrinsics::Load;
use ir_core::{AluOp, Flags, Inst, Mode, Op, Shader, Signature, Traits, Value};

use super::parts::known_index;

/// What a speculated instruction loses. Overflow under these flags is undefined behaviour, which a
/// branch may have ruled out.
pub(crate) const NO_WRAP: Flags = Flags::NO_SIGNED_WRAP.with(Flags::NO_UNSIGNED_WRAP);

/// The cost of a move, or of what a GPU does as part of another instruction.
const FREE: u32 = 0;
/// The cost of a simple operation, which is the unit of `flatten_limit`.
const SIMPLE: u32 = 1;
/// The cost of a division or a transcendental function.
const EXPENSIVE: u32 = 4;
/// The cost of what takes several of those, or of a product with a matrix.
const VERY_EXPENSIVE: u32 = 16;

/// What it costs to run `inst` where the source did not, if that is safe. `is_bound` says whether
/// the part of a uniform buffer that a pointer points at is known to be there.
pub(crate) fn speculation_cost(
    shader: &Shader,
    inst: Inst,
    is_bound: impl FnOnce(Value) -> bool,
) -> Option<u32> {
    match shader.op(inst) {
        Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Member(_) => {
            Some(FREE)
        }
        Op::Element if known_index(shader, inst.value()).is_some() => Some(FREE),
        Op::Alu(op) => alu_cost(shader, inst, op),
        Op::Intrinsic(..) => is_safe_read(shader, inst, is_bound).then_some(SIMPLE),
        _ => None,
    }
}

/// Whether the intrinsic `inst` reads something that never changes, and is certainly there.
fn is_safe_read(shader: &Shader, inst: Inst, is_bound: impl FnOnce(Value) -> bool) -> bool {
    let effects = shader.effects(inst);
    if !effects.has(Traits::CAN_REORDER) {
        false
    } else if let Some(Load { pointer, .. }) = shader.intrinsic(inst) {
        is_always_readable(shader, pointer, is_bound)
    } else if let Some(access) = shader.io_access(inst) {
        shader.is_constant(access.offset) && access.kind.index().is_none()
    } else {
        effects.has(Traits::SYSTEM_VALUE) && shader.srcs(inst).len() == 0
    }
}

/// Whether a load through `pointer` is in bounds, of something that is certainly bound.
fn is_always_readable(
    shader: &Shader,
    pointer: Value,
    is_bound: impl FnOnce(Value) -> bool,
) -> bool {
    let path = shader.deref_path(pointer);
    let Some(variable) = shader.as_variable(path.root) else {
        return false;
    };
    let is_there = match shader[variable].mode() {
        Mode::PushConstant => true,
        // A patch may have fewer vertices than its inputs declare.
        Mode::Input => shader.as_array(shader[variable].ty()).is_none(),
        Mode::Ubo => is_bound(pointer),
        _ => false,
    };
    let is_in_range = |&step: &Value| known_index(shader, step).is_some();
    is_there && path.steps.iter().all(is_in_range)
}

/// The cost of an ALU operation, unless some operands make its behaviour undefined, and not only
/// its result.
fn alu_cost(shader: &Shader, inst: Inst, op: AluOp) -> Option<u32> {
    use AluOp::*;
    match op {
        UDiv | SDiv | UMod | SRem | SMod => {
            // Dividing the most negative integer by -1 overflows.
            let divisor = shader.splat_bits(shader.src(inst, 1))?;
            let minus_one = shader.ty(inst).scalar()?.mask();
            (divisor != 0 && divisor != minus_one).then_some(EXPENSIVE)
        }
        ExtractDynamic | InsertDynamic | Inverse | F2U | F2S => None,
        FNeg | FAbs | Bitcast | Not => Some(FREE),
        FDiv | FRem | FMod | FSqrt | FRsq | FExp | FExp2 | FLog | FLog2 | FPow | FSin | FCos
        | FSmoothstep | Length | Distance | Refract => Some(EXPENSIVE),
        FTan | FAsin | FAcos | FAtan | FAtan2 | FSinh | FCosh | FTanh | FAsinh | FAcosh
        | FAtanh | MatTimesVec | VecTimesMat | MatTimesMat | OuterProduct | Determinant => {
            Some(VERY_EXPENSIVE)
        }
        _ if op.signature() == Signature::FloatVector => Some(EXPENSIVE),
        _ => Some(SIMPLE),
    }
}
