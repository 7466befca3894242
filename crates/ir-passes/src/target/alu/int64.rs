//! 64-bit integers as pairs of 32-bit words.
//!
//! Adreno has no 64-bit integer operations, and NVIDIA has only a few. Each recipe splits its
//! sources and joins its result, and the next recipe's split sees through that join.

use ir_core::AluOp::{self, *};
use ir_core::{Op, Scalar, Type, Value};

use super::{LegalBuilder, operands};

const TWO_WORDS: Type = Type::vector(Scalar::U32, 2);

/// 2³², the weight of the high word.
const HIGH_WORD_WEIGHT: f64 = 4_294_967_296.0;

/// The halves of a 64-bit value.
#[derive(Clone, Copy)]
pub(super) struct Words {
    pub(super) low: Value,
    pub(super) high: Value,
}

impl LegalBuilder<'_, '_> {
    pub(super) fn split(&mut self, mut value: Value) -> Words {
        while self.b.op(value) == Op::Alu(Bitcast) {
            value = self.b.src(value, 0);
        }
        let words = self.b.bitcast(value, TWO_WORDS);
        Words {
            low: self.b.extract(words, 0),
            high: self.b.extract(words, 1),
        }
    }

    pub(super) fn join(&mut self, low: Value, high: Value) -> Value {
        let low = self.bits_of(low);
        let high = self.bits_of(high);
        let words = self.b.vector(&[low, high]);
        self.b.bitcast(words, Type::U64)
    }

    pub(super) fn int64(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            Select => {
                let if_true = self.split(b);
                let if_false = self.split(c);
                let low = self.select(a, if_true.low, if_false.low);
                let high = self.select(a, if_true.high, if_false.high);
                self.join(low, high)
            }
            IAnd | IOr | IXor | IAdd | ISub => self.word_by_word(op, a, b),
            IMul => self
                .scale_index(a, b)
                .unwrap_or_else(|| self.multiply_words(a, b)),
            IShl | UShr | SShr => self.shift_words(op, a, b),
            BitReverse => {
                let words = self.split(a);
                let low = self.op(BitReverse, &[words.high]);
                let high = self.op(BitReverse, &[words.low]);
                self.join(low, high)
            }
            U2U | S2S if self.ty(a).bits() == 64 => {
                let low = self.split(a).low;
                match ty.bits() {
                    64 => a,
                    32 => low,
                    _ => self.op_as(U2U, ty, &[low]),
                }
            }
            U2U | S2S => self.extend_to_64_bits(op, a),
            IEq | INe | ULt | SLt => self.compare_words(op, a, b),
            BitCount if ty.bits() == 32 => {
                let words = self.split(a);
                let in_low = self.op(BitCount, &[words.low]);
                let in_high = self.op(BitCount, &[words.high]);
                self.op(IAdd, &[in_low, in_high])
            }
            FindUMsb if ty.bits() == 32 => {
                let words = self.split(a);
                let in_low = self.op(FindUMsb, &[words.low]);
                let in_high = self.op(FindUMsb, &[words.high]);
                // This adds 32 to a position, and leaves the -1 of a word with no bit as it is.
                let in_high = self.op_int(IOr, in_high, 32);
                self.op(SMax, &[in_low, in_high])
            }
            F2U | F2S => self.exactly(|this| this.float_to_int64(op, a)),
            U2F | S2F => self.exactly(|this| this.int64_to_float(op, ty, a)),
            _ => return None,
        })
    }

    fn extend_to_64_bits(&mut self, op: AluOp, narrow: Value) -> Value {
        let low = match self.ty(narrow).bits() {
            32 => narrow,
            _ => self.op_as(op, Type::U32, &[narrow]),
        };
        let high = self.extension_of(low, op == S2S);
        self.join(low, high)
    }

    /// The word that would come above `word`: copies of its sign, or zeros.
    fn extension_of(&mut self, word: Value, is_signed: bool) -> Value {
        if is_signed {
            self.op_int(SShr, word, 31)
        } else {
            self.b.imm_u32(0)
        }
    }

    /// Logic, or a sum or difference with its carry.
    fn word_by_word(&mut self, op: AluOp, a: Value, b: Value) -> Value {
        let a = self.split(a);
        let b = self.split(b);
        let low = self.op(op, &[a.low, b.low]);
        let high = self.op(op, &[a.high, b.high]);
        let low_has_wrapped = match op {
            IAdd => self.op(ULt, &[low, a.low]),
            ISub => self.op(ULt, &[a.low, b.low]),
            _ => return self.join(low, high),
        };
        let with_carry = self.op_int(op, high, 1);
        let high = self.select(low_has_wrapped, with_carry, high);
        self.join(low, high)
    }

    fn multiply_words(&mut self, a: Value, b: Value) -> Value {
        let a = self.split(a);
        let b = self.split(b);
        let low = self.op(IMul, &[a.low, b.low]);
        let low_by_high = self.op(IMul, &[a.low, b.high]);
        let high_by_low = self.op(IMul, &[a.high, b.low]);
        let cross = self.op(IAdd, &[low_by_high, high_by_low]);
        let carry = self.op(UMulHigh, &[a.low, b.low]);
        let high = self.op(IAdd, &[cross, carry]);
        self.join(low, high)
    }

    /// A product with a constant, as an array's index and its stride make one, if that has a short form.
    fn scale_index(&mut self, index: Value, stride: Value) -> Option<Value> {
        let stride = self.b.const_bits(stride)?;
        if stride.is_power_of_two() {
            return Some(self.op_int(IShl, index, stride.ilog2().into()));
        }
        let multiply_high = match self.b.op(index) {
            Op::Alu(S2S) => SMulHigh,
            Op::Alu(U2U) => UMulHigh,
            _ => return None,
        };
        let word = self.b.src(index, 0);
        let stride = i32::try_from(stride)
            .ok()
            .filter(|_| self.ty(word).bits() == 32)?;
        let word = self.bits_of(word);
        let low = self.op_int(IMul, word, stride.into());
        let high = self.op_int(multiply_high, word, stride.into());
        Some(self.join(low, high))
    }

    fn compare_words(&mut self, op: AluOp, a: Value, b: Value) -> Value {
        let a = self.split(a);
        let b = self.split(b);
        // Only the high word has a sign.
        let unsigned_op = if op == SLt { ULt } else { op };
        let by_low = self.op(unsigned_op, &[a.low, b.low]);
        let by_high = self.op(op, &[a.high, b.high]);
        match op {
            IEq => self.op(And, &[by_low, by_high]),
            INe => self.op(Or, &[by_low, by_high]),
            _ => {
                let is_tied = self.op(IEq, &[a.high, b.high]);
                let by_tie_break = self.op(And, &[is_tied, by_low]);
                self.op(Or, &[by_tie_break, by_high])
            }
        }
    }

    /// Bits cross from one word, the donor, into the other, the receiver. In a left shift the donor
    /// is the low word. From a count of 32 on, the receiver holds only the donor's bits.
    fn shift_words(&mut self, op: AluOp, value: Value, count: Value) -> Value {
        let words = self.split(value);
        let is_left = op == IShl;
        let donor = if is_left { words.low } else { words.high };
        let receiver = if is_left { words.high } else { words.low };
        let forward = if is_left { IShl } else { UShr };
        let backward = if is_left { UShr } else { IShl };

        let is_short = self.op_int(ULt, count, 32);
        let count = self.op_int(IAnd, count, 31);
        // The bits that cross are the donor's, shifted back by `32 - count`. That would be undefined
        // for a count of 0, so they are shifted by 1 and then by `31 - count`.
        let shifted_once = self.op_int(backward, donor, 1);
        let remaining_count = self.op_int(IXor, count, 31);
        let staying = self.op(forward, &[receiver, count]);
        let crossing = self.op(backward, &[shifted_once, remaining_count]);
        let merged = self.op(IOr, &[staying, crossing]);
        let shifted_donor = self.op(op, &[donor, count]);
        let fill = self.extension_of(words.high, op == SShr);

        let donor = self.select(is_short, shifted_donor, fill);
        let receiver = self.select(is_short, merged, shifted_donor);
        if is_left {
            self.join(donor, receiver)
        } else {
            self.join(receiver, donor)
        }
    }

    fn float_to_int64(&mut self, op: AluOp, mut x: Value) -> Value {
        // A half cannot hold the weight of the high word.
        if self.ty(x) == Type::F16 {
            x = self.op_as(F2F, Type::F32, &[x]);
        }
        let magnitude = self.op(FAbs, &[x]);
        let scaled = self.op_float(FMul, magnitude, 1.0 / HIGH_WORD_WEIGHT);
        let high = self.op(FTrunc, &[scaled]);
        let minus_high_part = self.op_float(FMul, high, -HIGH_WORD_WEIGHT);
        let low = self.op(FAdd, &[magnitude, minus_high_part]);
        let low = self.op_as(F2U, Type::U32, &[low]);
        let high = self.op_as(F2U, Type::U32, &[high]);
        let unsigned = self.join(low, high);
        if op == F2U {
            return unsigned;
        }
        let is_negative = self.op_float(FLt, x, 0.0);
        let negated = self.op(INeg, &[unsigned]);
        self.select(is_negative, negated, unsigned)
    }

    fn int64_to_float(&mut self, op: AluOp, ty: Type, value: Value) -> Value {
        if ty == Type::F64 {
            // A double holds each word exactly, so only the sum rounds.
            let words = self.split(value);
            let low = self.op_as(U2F, ty, &[words.low]);
            let high = self.op_as(op, ty, &[words.high]);
            let high = self.op_float(FMul, high, HIGH_WORD_WEIGHT);
            return self.op(FAdd, &[high, low]);
        }
        if op == S2F {
            let magnitude = self.op(IAbs, &[value]);
            let converted = self.op_as(U2F, ty, &[magnitude]);
            let is_negative = self.op_int(SLt, value, 0);
            let negated = self.op(FNeg, &[converted]);
            return self.select(is_negative, negated, converted);
        }
        // Converts the top 32 significant bits. If any set bit is dropped, the lowest kept bit is
        // set, so that the conversion does not take the number for a tie.
        let high = self.split(value).high;
        let highest_bit = self.op(FindUMsb, &[high]);
        let dropped_bits = self.op_int(IAdd, highest_bit, 1);
        let top = self.op(UShr, &[value, dropped_bits]);
        let restored = self.op(IShl, &[top, dropped_bits]);
        let is_inexact = self.op(INe, &[restored, value]);
        let kept = self.split(top).low;
        let sticky = self.op_int(IOr, kept, 1);
        let kept = self.select(is_inexact, sticky, kept);
        let rounded = self.op_as(U2F, Type::F32, &[kept]);
        let single = self.op(FLdexp, &[rounded, dropped_bits]);
        self.op_as(F2F, ty, &[single])
    }
}
