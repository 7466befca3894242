//! Integer dot products, and the functions of `SPV_INTEL_shader_integer_functions2`.

use ir_builder::{Builder, Signedness};
use ir_core::intrinsics::{DotPacking, PackedDot};
use ir_core::{AluOp, Scalar, Type, Value};
use spirv::Op as Spv;

use super::operation::Operation;
use super::vectors::{lanes, shape};

pub(super) fn lower(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    use Signedness::{Signed, Unsigned};
    let signs = match operation.opcode? {
        Spv::SDot | Spv::SDotAccSat => [Signed, Signed],
        Spv::UDot | Spv::UDotAccSat => [Unsigned, Unsigned],
        Spv::SUDot | Spv::SUDotAccSat => [Signed, Unsigned],
        opcode => return intel_function(b, opcode, operation),
    };
    dot_product(b, operation, signs)
}

/// The product wraps at the result's width, and only adding the accumulator saturates.
fn dot_product(
    b: &mut Builder<'_>,
    operation: &Operation,
    signs: [Signedness; 2],
) -> Option<Value> {
    let ty = operation.ty;
    let &[x, y, ref accumulator @ ..] = &operation.srcs[..] else {
        return None;
    };
    let accumulator = accumulator.first().copied();
    // A literal says that the operands are words, with four bytes in each.
    let is_packed = !operation.words.is_empty();
    let shape_of = |value| {
        shape(b, b.ty(value))
            .filter(|(lane, _)| lane.is_int())
            .map(|(lane, count)| (lane.bits(), count))
    };
    let (bits, count) = shape_of(x)?;
    let fits = ty.is_int()
        && ty.is_scalar()
        && shape_of(y) == Some((bits, count))
        && (!is_packed || (bits, count) == (32, 1))
        && accumulator.is_none_or(|sum| b.ty(sum) == ty);
    if !fits {
        return None;
    }

    let is_four_bytes = is_packed || (bits, count) == (8, 4);
    // The sum of two 16-bit products can need more than 32 bits.
    let is_two_halves = (bits, count) == (16, 2) && ty.bits() <= 32;
    let packing = match signs {
        [Signedness::Unsigned, _] if is_four_bytes => Some(DotPacking::U8),
        [_, Signedness::Signed] if is_four_bytes => Some(DotPacking::S8),
        _ if is_four_bytes => Some(DotPacking::S8U8),
        [Signedness::Unsigned, _] if is_two_halves => Some(DotPacking::U16),
        [_, Signedness::Signed] if is_two_halves => Some(DotPacking::S16),
        _ => None,
    };
    let product = match packing {
        Some(packing) => {
            let fused_sum = accumulator.filter(|_| ty.bits() == 32);
            let dot = PackedDot {
                a: b.bitcast(x, Type::U32),
                b: b.bitcast(y, Type::U32),
                sum: fused_sum.unwrap_or_else(|| b.imm_u32(0)),
                packing,
                saturate: fused_sum.is_some(),
            };
            let word = b.emit(Type::U32, dot);
            if fused_sum.is_some() {
                return Some(word);
            }
            b.resize(word, ty, signs[0])
        }
        None => {
            let mut sum = b.zero(ty);
            for (x, y) in lanes(b, x)?.into_iter().zip(lanes(b, y)?) {
                let x = b.resize(x, ty, signs[0]);
                let y = b.resize(y, ty, signs[1]);
                let product = b.imul(x, y);
                sum = b.iadd(sum, product);
            }
            sum
        }
    };
    Some(accumulator.map_or(product, |sum| b.add_saturated(sum, product, signs[0])))
}

fn intel_function(b: &mut Builder<'_>, opcode: Spv, operation: &Operation) -> Option<Value> {
    use Signedness::{Signed, Unsigned};
    let family = Spv::UCountLeadingZerosINTEL as u32..=Spv::UMul32x16INTEL as u32;
    let ty = operation.ty;
    let is_alike = |&src: &Value| {
        b.ty(src).is_int()
            && b.ty(src).with_scalar(Scalar::U32) == ty.with_scalar(Scalar::U32)
            && b.ty(src).bits() == ty.bits()
    };
    if !family.contains(&(opcode as u32)) || !ty.is_int() || !operation.srcs.iter().all(is_alike) {
        return None;
    }
    let x = b.bitcast(*operation.srcs.first()?, ty);
    let y = b.bitcast(*operation.srcs.last()?, ty);
    Some(match opcode {
        // The search gives -1 if no bit is set, and both counts are then the width.
        Spv::UCountLeadingZerosINTEL => {
            let highest = b.alu(AluOp::FindUMsb, &[x]);
            let last = b.imm_int(ty, i64::from(ty.bits()) - 1);
            b.isub(last, highest)
        }
        Spv::UCountTrailingZerosINTEL => {
            let lowest = b.alu(AluOp::FindLsb, &[x]);
            let width = b.imm_int(ty, ty.bits().into());
            b.umin(lowest, width)
        }
        Spv::AbsISubINTEL => distance(b, x, y, [AluOp::SMax, AluOp::SMin]),
        Spv::AbsUSubINTEL => distance(b, x, y, [AluOp::UMax, AluOp::UMin]),
        Spv::IAddSatINTEL => b.add_saturated(x, y, Signed),
        Spv::UAddSatINTEL => b.add_saturated(x, y, Unsigned),
        // `x - y` is `~(~x + y)`, and flipping all bits swaps the two limits.
        Spv::ISubSatINTEL | Spv::USubSatINTEL => {
            let sign = if opcode == Spv::ISubSatINTEL {
                Signed
            } else {
                Unsigned
            };
            let flipped = b.inot(x);
            let sum = b.add_saturated(flipped, y, sign);
            b.inot(sum)
        }
        // `x + y` is `2 * (x & y) + (x ^ y)`, and also `2 * (x | y) - (x ^ y)`.
        Spv::IAverageINTEL => average(b, x, y, [AluOp::IAnd, AluOp::IAdd, AluOp::SShr]),
        Spv::UAverageINTEL => average(b, x, y, [AluOp::IAnd, AluOp::IAdd, AluOp::UShr]),
        Spv::IAverageRoundedINTEL => average(b, x, y, [AluOp::IOr, AluOp::ISub, AluOp::SShr]),
        Spv::UAverageRoundedINTEL => average(b, x, y, [AluOp::IOr, AluOp::ISub, AluOp::UShr]),
        Spv::IMul32x16INTEL | Spv::UMul32x16INTEL => {
            let sign = if opcode == Spv::IMul32x16INTEL {
                Signed
            } else {
                Unsigned
            };
            let low_half = b.resize(y, ty.with_scalar(Scalar::U16), sign);
            let factor = b.resize(low_half, ty, sign);
            b.imul(x, factor)
        }
        _ => return None,
    })
}

fn distance(b: &mut Builder<'_>, x: Value, y: Value, [max, min]: [AluOp; 2]) -> Value {
    let greater = b.alu(max, &[x, y]);
    let lesser = b.alu(min, &[x, y]);
    b.isub(greater, lesser)
}

fn average(b: &mut Builder<'_>, x: Value, y: Value, [merge, correct, halve]: [AluOp; 3]) -> Value {
    let merged = b.alu(merge, &[x, y]);
    let differing = b.ixor(x, y);
    let one = b.imm_int(b.ty(x), 1);
    let half = b.alu(halve, &[differing, one]);
    b.alu(correct, &[merged, half])
}
