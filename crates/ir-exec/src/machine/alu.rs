//! Scalar arithmetic on words that may be partly undefined.
//!
//! The meaning of each operation is [`eval::scalar`]'s. This file adds what happens to undefined
//! bits, and the ways in which a run can bend float results.

use arrayvec::ArrayVec;
use ir_builder::eval::{self, Number};
use ir_core::{AluOp, Scalar, Signature};

use super::approximation::Approximation;
use crate::Word;
use crate::inputs::seed::Seed;

/// The units in the last place by which a nudge may move a float.
const NUDGES: [i64; 4] = [-2, -1, 1, 2];

/// How a run bends float arithmetic, to find the results that rounding decides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Alu {
    /// Exactly as [`eval::scalar`] defines it.
    #[default]
    Faithful,
    /// Each rounded result moves by a few units in the last place, and zeros may change sign.
    Nudged(Seed),
    /// Infinities and NaNs are undefined, and so are quotients that a reciprocal would make them.
    Finite,
    /// The operations that need not be correctly rounded are computed in another legal way.
    Approximate(Approximation),
}

impl Alu {
    /// A float that has been rounded, as this run sees it.
    pub(crate) fn rounded(self, scalar: Scalar, word: Word) -> Word {
        let Some(value) = word.float(scalar).filter(|_| scalar.is_float()) else {
            return word;
        };
        match self {
            Self::Finite if !value.is_finite() => Word::undefined_of_width(scalar.bits()),
            Self::Nudged(seed) if value == 0.0 => {
                let sign = seed.bits(0u8) >> 63;
                Word::new(sign << (scalar.bits() - 1))
            }
            Self::Nudged(seed) if value.is_finite() => {
                // Equal values move alike, so that what was uniform stays so.
                let ulps = NUDGES[seed.below(word.bits, NUDGES.len() as u32) as usize];
                let moved = word.bits.wrapping_add_signed(ulps) & scalar.mask();
                if scalar.float_value(moved).is_finite() {
                    Word::new(moved)
                } else {
                    word
                }
            }
            _ => word,
        }
    }

    /// [`Alu::scalar`], where the sources and the result all have one type.
    pub(super) fn same_type<const N: usize>(
        self,
        op: AluOp,
        scalar: Scalar,
        srcs: [Word; N],
    ) -> Word {
        self.scalar(op, scalar, &srcs.map(|word| TypedWord { scalar, word }))
    }

    /// A comparison of two words of type `scalar`.
    pub(super) fn compare(self, op: AluOp, scalar: Scalar, srcs: [Word; 2]) -> Word {
        self.scalar(
            op,
            Scalar::Bool,
            &srcs.map(|word| TypedWord { scalar, word }),
        )
    }

    /// A component-wise operation on scalars.
    #[inline]
    pub(crate) fn scalar(self, op: AluOp, result: Scalar, srcs: &[TypedWord]) -> Word {
        if srcs.iter().any(|src| src.word.undefined != 0) {
            let word = partly_undefined(op, result, srcs).unwrap_or(Word::UNDEFINED);
            return word.field(0, result.bits());
        }
        let numbers: ArrayVec<Number, 4> = srcs
            .iter()
            .map(|src| Number::new(src.scalar, src.word.bits))
            .collect();
        let Some(number) = eval::scalar(op, result, &numbers) else {
            return Word::undefined_of_width(result.bits());
        };
        let word = Word::new(number.bits());
        match self {
            Self::Faithful => word,
            Self::Approximate(how) => Word::new(how.result(op, &numbers, number).bits()),
            Self::Finite if op == AluOp::FDiv && lacks_reciprocal(numbers[1]) => {
                Word::undefined_of_width(result.bits())
            }
            Self::Nudged(_) if !may_round(op, &numbers, number) => word,
            _ => self.rounded(result, word),
        }
    }
}

/// GPUs divide by multiplying with the reciprocal, which overflows for the smallest denormals.
fn lacks_reciprocal(divisor: Number) -> bool {
    let scalar = divisor.scalar();
    !scalar
        .float_value(scalar.float_bits(1.0 / divisor.float()))
        .is_finite()
}

/// Whether another way of computing this result could give other bits.
fn may_round(op: AluOp, srcs: &[Number], result: Number) -> bool {
    use AluOp::*;
    let a = srcs[0].float();
    let b = srcs[srcs.len() - 1].float();
    let value = result.float();
    match op {
        // Repeating the operation in doubles shows whether it was exact. That cannot work for doubles
        // themselves, and a zero may have either sign.
        FAdd | FSub | FMul if result.scalar() == Scalar::F64 || value == 0.0 => true,
        FAdd => a + b != value || value - a != b,
        FSub => a - b != value || a - value != b,
        FMul => a * b != value,
        FNeg | FAbs | FSign | FFloor | FCeil | FTrunc | FRound | FRoundEven | FFract | FStep => {
            false
        }
        FMin | FMax | FClamp | NMin | NMax | NClamp | FSat | FQuantize16 | FSignificand => false,
        F2F => a != value,
        _ => op.signature() == Signature::Float,
    }
}

/// What is still known of a result when some bits of the sources are not. Code that packs several
/// values into one word depends on this.
#[cold]
fn partly_undefined(op: AluOp, result: Scalar, srcs: &[TypedWord]) -> Option<Word> {
    use AluOp::*;
    let src = |index: usize| srcs[index].word.field(0, srcs[index].scalar.bits());
    let bit_count = |index: usize| src(index).u32().filter(|&count| count <= result.bits());
    let partly = |bits: u64, undefined: u64| Word {
        bits: bits & !undefined,
        undefined,
    };
    let a = src(0);
    Some(match op {
        Bitcast | U2U => a,
        INot => partly(!a.bits, a.undefined),
        Select => {
            let if_true = src(1);
            let if_false = src(2);
            match a.bits() {
                Some(0) => if_false,
                Some(_) => if_true,
                None => {
                    let differing = if_true.bits ^ if_false.bits;
                    partly(
                        if_true.bits,
                        if_true.undefined | if_false.undefined | differing,
                    )
                }
            }
        }
        IAnd | And => {
            // A defined 0 decides its bit.
            let b = src(1);
            let may_be_one = (a.bits | a.undefined) & (b.bits | b.undefined);
            partly(a.bits & b.bits, (a.undefined | b.undefined) & may_be_one)
        }
        IOr | Or => {
            // A defined 1 decides its bit.
            let b = src(1);
            let ones = a.bits | b.bits;
            partly(ones, (a.undefined | b.undefined) & !ones)
        }
        IXor => partly(a.bits ^ src(1).bits, a.undefined | src(1).undefined),
        IMul if a == Word::ZERO || src(1) == Word::ZERO => Word::ZERO,
        IShl => Word::ZERO.with_field(bit_count(1)?, u64::BITS, a),
        UShr => a.field(bit_count(1)?, u64::BITS),
        UBitfieldExtract => a.field(bit_count(1)?, bit_count(2)?),
        BitfieldInsert => a.with_field(bit_count(2)?, bit_count(3)?, src(1)),
        _ => return None,
    })
}

/// A scalar with its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedWord {
    pub(crate) scalar: Scalar,
    pub(crate) word: Word,
}

impl eval::Machine for Alu {
    type Lane = TypedWord;

    fn apply(&mut self, op: AluOp, result: Scalar, srcs: &[TypedWord]) -> TypedWord {
        TypedWord {
            scalar: result,
            word: self.scalar(op, result, srcs),
        }
    }

    fn literal(&mut self, scalar: Scalar, bits: u64) -> TypedWord {
        TypedWord {
            scalar,
            word: Word::new(bits & scalar.mask()),
        }
    }
}
