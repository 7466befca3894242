//! Operations that put several components into one integer, or take them out again.

use ir_core::AluOp::{self, *};
use ir_core::Scalar::{self, F16, F32, I32, U16, U32};

use super::expand::{Lanes, Machine};

/// How a pack or an unpack divides a 32-bit word into fields.
struct Format<L> {
    field_bits: u64,
    is_signed: bool,
    /// The range of a normalised value, as floats: from -1 or 0, to 1.
    low: L,
    high: L,
    /// The integer that stands for 1, as a float.
    scale: L,
}

impl<L> Format<L> {
    fn new<M: Machine<Lane = L>>(machine: &mut M, op: AluOp, fields: usize) -> Self {
        let field_bits = u64::from(u32::BITS) / fields as u64;
        let is_signed = matches!(
            op,
            PackSnorm4x8 | PackSnorm2x16 | UnpackSnorm4x8 | UnpackSnorm2x16
        );
        let magnitude_bits = field_bits - u64::from(is_signed);
        let largest = (1u32 << magnitude_bits) - 1;
        let mut float = |value| machine.literal(F32, F32.float_bits(value));
        Self {
            field_bits,
            is_signed,
            low: float(if is_signed { -1.0 } else { 0.0 }),
            high: float(1.0),
            scale: float(largest.into()),
        }
    }
}

/// Packs `floats` into one integer of type `result`, the first in its lowest bits.
///
/// This and [`unpack`] use no narrow integers, apart from the bits of a half.
pub(super) fn pack<M: Machine>(
    machine: &mut M,
    op: AluOp,
    result: Scalar,
    floats: &[M::Lane],
) -> M::Lane {
    let format = Format::new(machine, op, floats.len());
    let mut word = machine.literal(result, 0);
    for (position, &float) in (0..).zip(floats) {
        let offset = machine.literal(U32, position * format.field_bits);
        let width = machine.literal(U32, format.field_bits);
        let field = if op == PackHalf2x16 {
            let half = machine.apply(F2F, F16, &[float]);
            let bits = machine.apply(Bitcast, U16, &[half]);
            machine.apply(U2U, U32, &[bits])
        } else {
            let clamped = machine.apply(FClamp, F32, &[float, format.low, format.high]);
            let scaled = machine.apply(FMul, F32, &[clamped, format.scale]);
            let rounded = machine.apply(FRoundEven, F32, &[scaled]);
            machine.apply(F2S, I32, &[rounded])
        };
        word = machine.apply(BitfieldInsert, result, &[word, field, offset, width]);
    }
    word
}

/// The `count` floats that `word` holds.
pub(super) fn unpack<M: Machine>(
    machine: &mut M,
    op: AluOp,
    count: usize,
    word: M::Lane,
) -> Lanes<M::Lane> {
    let format = Format::new(machine, op, count);
    let extract = if format.is_signed {
        SBitfieldExtract
    } else {
        UBitfieldExtract
    };
    let mut floats = Lanes::new();
    for position in 0..count as u64 {
        let offset = machine.literal(U32, position * format.field_bits);
        let width = machine.literal(U32, format.field_bits);
        let field = machine.apply(extract, I32, &[word, offset, width]);
        if op == UnpackHalf2x16 {
            let bits = machine.apply(U2U, U16, &[field]);
            let half = machine.apply(Bitcast, F16, &[bits]);
            floats.push(machine.apply(F2F, F32, &[half]));
            continue;
        }
        let scaled = machine.apply(S2F, F32, &[field]);
        let mut float = machine.apply(FDiv, F32, &[scaled, format.scale]);
        if format.is_signed {
            // The most negative field would come out a little below -1.
            float = machine.apply(FMax, F32, &[float, format.low]);
        }
        floats.push(float);
    }
    floats
}

/// The bits of `lanes`, which have the type `from`, as scalars of the type `to`. Where the widths
/// differ, earlier components are the lower bits.
pub(super) fn bitcast<M: Machine>(
    machine: &mut M,
    from: Scalar,
    to: Scalar,
    lanes: &[M::Lane],
) -> Lanes<M::Lane> {
    if from.bits() == to.bits() {
        return lanes
            .iter()
            .map(|&lane| retype(machine, lane, from, to))
            .collect();
    }
    let integers = if to.bits() < from.bits() {
        split(machine, from, to.unsigned(), lanes)
    } else {
        join(machine, from, to.unsigned(), lanes)
    };
    integers
        .into_iter()
        .map(|integer| retype(machine, integer, to.unsigned(), to))
        .collect()
}

/// Cuts each of `lanes` into integers of the type `narrow`.
fn split<M: Machine>(
    machine: &mut M,
    from: Scalar,
    narrow: Scalar,
    lanes: &[M::Lane],
) -> Lanes<M::Lane> {
    let wide = from.unsigned();
    let mut pieces = Lanes::new();
    for &lane in lanes {
        let bits = retype(machine, lane, from, wide);
        for piece in 0..wide.bits() / narrow.bits() {
            let shifted = shift(machine, UShr, wide, bits, piece * narrow.bits());
            pieces.push(machine.apply(U2U, narrow, &[shifted]));
        }
    }
    pieces
}

/// Puts runs of `lanes` together as integers of the type `wide`.
fn join<M: Machine>(
    machine: &mut M,
    from: Scalar,
    wide: Scalar,
    lanes: &[M::Lane],
) -> Lanes<M::Lane> {
    let mut joined = Lanes::new();
    for pieces in lanes.chunks((wide.bits() / from.bits()) as usize) {
        let mut so_far = None;
        for (position, &piece) in (0..).zip(pieces) {
            let bits = retype(machine, piece, from, from.unsigned());
            let widened = machine.apply(U2U, wide, &[bits]);
            let placed = shift(machine, IShl, wide, widened, position * from.bits());
            so_far = match so_far {
                Some(lower) => Some(machine.apply(IOr, wide, &[lower, placed])),
                None => Some(placed),
            };
        }
        joined.extend(so_far);
    }
    joined
}

/// A bitcast between two scalars of one width, unless they are the same.
fn retype<M: Machine>(machine: &mut M, lane: M::Lane, from: Scalar, to: Scalar) -> M::Lane {
    if from == to {
        lane
    } else {
        machine.apply(Bitcast, to, &[lane])
    }
}

/// `lane` shifted by `op`, unless `distance` is zero.
fn shift<M: Machine>(
    machine: &mut M,
    op: AluOp,
    scalar: Scalar,
    lane: M::Lane,
    distance: u32,
) -> M::Lane {
    let amount = machine.literal(U32, distance.into());
    if distance == 0 {
        lane
    } else {
        machine.apply(op, scalar, &[lane, amount])
    }
}
