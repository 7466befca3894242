//! Ballots and masks, as lists of 32-bit words.

use ir_builder::Builder;
use ir_core::intrinsics::{Ballot, Scan, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Scalar, Type, Value, Values};

use super::{Lower, Subgroup, lane};

impl Subgroup {
    fn ballot_type(self) -> Type {
        Type::vector(Scalar::U32, self.size.div_ceil(32))
    }

    fn ballot(self, b: &mut Builder<'_>, condition: Value) -> Values {
        let ballot = b.emit(self.ballot_type(), Ballot { condition });
        b.components(ballot)
    }

    pub(super) fn active(self, b: &mut Builder<'_>) -> Values {
        let always = b.imm_bool(true);
        self.ballot(b, always)
    }

    /// The bits of the source's ballot that this subgroup has.
    fn narrow(self, b: &mut Builder<'_>, ballot: Value) -> Values {
        let ty = b.ty(ballot);
        let words = b.bitcast(
            ballot,
            Type::vector(Scalar::U32, ty.components() * ty.bits() / 32),
        );
        let (words, size) = (b.components(words), b.imm_u32(self.size));
        let kept = words.len().min(self.ballot_type().components() as usize);
        if self.size < 32 {
            self.below(b, &words[..kept], size)
        } else {
            words[..kept].into()
        }
    }

    /// The bits of `words` for invocations before `limit`.
    pub(super) fn below(self, b: &mut Builder<'_>, words: &[Value], limit: Value) -> Values {
        let upper = self.at_or_above(b, words, limit);
        words
            .iter()
            .zip(&upper)
            .map(|(&all, &upper)| b.ixor(all, upper))
            .collect()
    }

    /// The bits of `words` for invocations from `first` on.
    pub(super) fn at_or_above(self, b: &mut Builder<'_>, words: &[Value], first: Value) -> Values {
        let (ones, zero, bit) = (b.imm_u32(u32::MAX), b.imm_u32(0), b.iand_imm(first, 31));
        let partial = b.ishl(ones, bit);
        let keep = |(index, &word): (u32, &Value)| {
            let (all, some) = (
                b.ult_imm(first, 32 * index),
                b.ult_imm(first, 32 * index + 32),
            );
            let mask = b.select(some, partial, zero);
            let mask = if index == 0 {
                mask
            } else {
                b.select(all, ones, mask)
            };
            b.iand(word, mask)
        };
        (0..).zip(words).map(keep).collect()
    }

    pub(super) fn mask_value(self, b: &mut Builder<'_>, which: BuiltIn) -> Option<Value> {
        // The mask's ends, counted from this invocation.
        let (from, to) = match which {
            BuiltIn::SUBGROUP_EQ_MASK => (Some(0), Some(1)),
            BuiltIn::SUBGROUP_GE_MASK => (Some(0), None),
            BuiltIn::SUBGROUP_GT_MASK => (Some(1), None),
            BuiltIn::SUBGROUP_LE_MASK => (None, Some(1)),
            BuiltIn::SUBGROUP_LT_MASK => (None, Some(0)),
            _ => return None,
        };
        if !self.lowers(Lower::MASKS) {
            let is_narrow = b.current_type() == self.ballot_type();
            let mask = (!is_narrow).then(|| b.system_value(self.ballot_type(), which))?;
            let words = b.components(mask);
            return Some(widen(b, &words));
        }
        let (own, ones) = (lane(b), b.imm_int(self.ballot_type(), -1));
        let mut words = self.narrow(b, ones);
        if let Some(step) = from {
            let first = b.iadd_imm(own, step);
            words = self.at_or_above(b, &words, first);
        }
        if let Some(step) = to {
            let limit = b.iadd_imm(own, step);
            words = self.below(b, &words, limit);
        }
        Some(widen(b, &words))
    }

    pub(super) fn ballot_operation(self, b: &mut Builder<'_>, op: SubgroupOp) -> Option<Value> {
        Some(match op {
            SubgroupOp::Ballot(it) if b.current_type() != self.ballot_type() => {
                let words = self.ballot(b, it.condition);
                widen(b, &words)
            }
            SubgroupOp::InverseBallot(it) => {
                let own = lane(b);
                self.bit(b, it.ballot, own)
            }
            SubgroupOp::BallotBitExtract(it) => self.bit(b, it.ballot, it.lane),
            SubgroupOp::BallotBitCount(it) => {
                let mut words = self.narrow(b, it.ballot);
                if it.scan != Scan::Reduce {
                    let own = lane(b);
                    let limit = b.iadd_imm(own, (it.scan == Scan::Inclusive).into());
                    words = self.below(b, &words, limit);
                }
                let counts: Vec<_> = words
                    .iter()
                    .map(|&w| b.alu(AluOp::BitCount, &[w]))
                    .collect();
                counts.into_iter().reduce(|sum, count| b.iadd(sum, count))?
            }
            SubgroupOp::BallotFindLsb(it) => {
                let words = self.narrow(b, it.ballot);
                find(b, AluOp::FindLsb, &words)
            }
            SubgroupOp::BallotFindMsb(it) => {
                let words = self.narrow(b, it.ballot);
                find(b, AluOp::FindUMsb, &words)
            }
            _ => return None,
        })
    }

    fn bit(self, b: &mut Builder<'_>, ballot: Value, lane: Value) -> Value {
        let (words, lane) = (self.narrow(b, ballot), b.convert(lane, Scalar::U32));
        let word = (1..)
            .zip(&words[1..])
            .fold(words[0], |lower, (index, &word)| {
                let before = b.ult_imm(lane, 32 * index);
                b.select(before, lower, word)
            });
        let within = b.iand_imm(lane, 31);
        let shifted = b.ushr(word, within);
        let bit = b.iand_imm(shifted, 1);
        b.ine_imm(bit, 0)
    }
}

/// The lowest (`find_lsb`) or highest (`find_umsb`) set bit, or -1.
pub(super) fn find(b: &mut Builder<'_>, op: AluOp, words: &[Value]) -> Value {
    let best = if op == AluOp::FindLsb {
        AluOp::UMin
    } else {
        AluOp::SMax
    };
    let first = b.alu(op, &words[..1]);
    (1..)
        .zip(&words[1..])
        .fold(first, |so_far, (index, &word)| {
            let found = b.alu(op, &[word]);
            let found = b.ior_imm(found, 32 * index);
            b.alu(best, &[so_far, found])
        })
}

/// A ballot of the type that the current instruction has, padded with zeros.
fn widen(b: &mut Builder<'_>, words: &[Value]) -> Value {
    let (ty, zero) = (b.current_type(), b.imm_u32(0));
    let count = (ty.components() * ty.bits() / 32) as usize;
    let words: Values = words.iter().copied().chain([zero; 4]).take(count).collect();
    let words = b.vector(&words);
    b.bitcast(words, ty)
}
