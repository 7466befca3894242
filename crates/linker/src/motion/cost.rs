//! What an operation costs, counted in float additions.

use ir_core::{AluOp, Op, Shader, Signature, Value};

use crate::analysis::demand::LaneSet;
use crate::analysis::term::lane_count;

/// An operation that GPUs run at a quarter of the full rate, or as several instructions.
const SLOW: u32 = 4;

/// About how long `lanes` of `value` take.
pub(crate) fn work(shader: &Shader, value: Value, lanes: LaneSet) -> u32 {
    use AluOp::*;
    let Op::Alu(op) = shader.op(value) else {
        // A load of a uniform.
        return lanes.len();
    };
    let size = |position| lane_count(shader.ty(shader.src(value, position)));
    let each_lane = match op {
        // Hardware applies these as it reads an operand.
        FNeg | FAbs | Bitcast | Transpose => 0,
        FAdd | FSub | FMul | FFma | Scale | FMin | FMax | FSat | FFloor | FFract => 1,
        INeg | IAbs | IAdd | ISub | UMin | UMax | SMin | SMax | INot | IAnd | IOr | IXor => 1,
        ISign | UClamp | SClamp => 2,
        UMulHigh | SMulHigh => 2 * SLOW,
        Dot | VecTimesMat => size(0),
        MatTimesVec => size(1),
        _ if !op.is_componentwise() => return SLOW * size(0).max(lanes.len()),
        _ => match op.signature() {
            Signature::Bool | Signature::FloatTest | Signature::IntTest => 1,
            Signature::Select | Signature::Shift => 1,
            // Integer products, conversions, bit fields and counts, and the other float functions.
            _ => SLOW,
        },
    };
    each_lane * lanes.len()
}
