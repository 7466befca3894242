//! Ballots and masks, as lists of 32-bit words. Lane n is bit `n % 32` of word `n / 32`.

use ir_builder::Builder;
use ir_core::intrinsics::{Ballot, BallotBitCount, Scan, SubgroupOp};
use ir_core::{AluOp, BuiltIn, Scalar, Type, Value, Values};

use super::{Subgroup, SubgroupLowering, own_lane};

const WORD_BITS: u32 = 32;

/// What a search of an empty ballot gives.
pub(super) const NO_LANE: u32 = u32::MAX;

/// The lanes of a built-in mask, counted from the invocation's own. `None` is an open end.
struct MaskRange {
    start: Option<u32>,
    end: Option<u32>,
}

impl MaskRange {
    fn of(mask: BuiltIn) -> Option<Self> {
        let between = |start, end| Some(Self { start, end });
        match mask {
            BuiltIn::SUBGROUP_EQ_MASK => between(Some(0), Some(1)),
            BuiltIn::SUBGROUP_GE_MASK => between(Some(0), None),
            BuiltIn::SUBGROUP_GT_MASK => between(Some(1), None),
            BuiltIn::SUBGROUP_LE_MASK => between(None, Some(1)),
            BuiltIn::SUBGROUP_LT_MASK => between(None, Some(0)),
            _ => None,
        }
    }
}

impl Subgroup {
    /// The type of a ballot on the target.
    fn ballot_type(self) -> Type {
        Type::vector(Scalar::U32, self.size.div_ceil(WORD_BITS))
    }

    fn ballot(self, b: &mut Builder<'_>, condition: Value) -> Values {
        let ballot = b.emit(self.ballot_type(), Ballot { condition });
        b.components(ballot)
    }

    pub(super) fn active_lanes(self, b: &mut Builder<'_>) -> Values {
        let always = b.imm_bool(true);
        self.ballot(b, always)
    }

    /// The words of a ballot of the source, without the bits of lanes that do not exist.
    fn narrow(self, b: &mut Builder<'_>, ballot: Value) -> Values {
        let as_words = Type::vector(Scalar::U32, word_count(b.ty(ballot)));
        let ballot = b.bitcast(ballot, as_words);
        let words = b.components(ballot);
        let size = b.imm_u32(self.size);
        let kept = words.len().min(self.ballot_type().components() as usize);
        if self.size < WORD_BITS {
            bits_before(b, &words[..kept], size)
        } else {
            words[..kept].into()
        }
    }

    /// What replaces a load of the system value `which`, if that is a mask.
    pub(super) fn lower_mask(self, b: &mut Builder<'_>, which: BuiltIn) -> Option<Value> {
        let range = MaskRange::of(which)?;
        if !self.lowers(SubgroupLowering::MASKS) {
            if b.current_type() == self.ballot_type() {
                return None;
            }
            let mask = b.system_value(self.ballot_type(), which);
            let words = b.components(mask);
            return Some(widen(b, &words));
        }
        let own = own_lane(b);
        let ones = b.imm_int(self.ballot_type(), -1);
        let mut words = self.narrow(b, ones);
        if let Some(start) = range.start {
            let start = b.iadd_imm(own, start);
            words = bits_from(b, &words, start);
        }
        if let Some(end) = range.end {
            let end = b.iadd_imm(own, end);
            words = bits_before(b, &words, end);
        }
        Some(widen(b, &words))
    }

    pub(super) fn lower_ballot_operation(
        self,
        b: &mut Builder<'_>,
        op: SubgroupOp,
    ) -> Option<Value> {
        Some(match op {
            SubgroupOp::Ballot(ballot) if b.current_type() != self.ballot_type() => {
                let words = self.ballot(b, ballot.condition);
                widen(b, &words)
            }
            SubgroupOp::InverseBallot(inverse) => {
                let own = own_lane(b);
                self.has_bit(b, inverse.ballot, own)
            }
            SubgroupOp::BallotBitExtract(extract) => self.has_bit(b, extract.ballot, extract.lane),
            SubgroupOp::BallotBitCount(count) => self.count_bits(b, count),
            SubgroupOp::BallotFindLsb(find) => {
                let words = self.narrow(b, find.ballot);
                lowest_bit(b, &words)
            }
            SubgroupOp::BallotFindMsb(find) => {
                let words = self.narrow(b, find.ballot);
                highest_bit(b, &words)
            }
            _ => return None,
        })
    }

    fn count_bits(self, b: &mut Builder<'_>, count: BallotBitCount) -> Value {
        let mut words = self.narrow(b, count.ballot);
        if count.scan != Scan::Reduce {
            let own = own_lane(b);
            let end = b.iadd_imm(own, u32::from(count.scan == Scan::Inclusive));
            words = bits_before(b, &words, end);
        }
        let count_word = |&word: &Value| b.alu(AluOp::BitCount, &[word]);
        let counts: Values = words.iter().map(count_word).collect();
        let mut sum = counts[0];
        for &count in &counts[1..] {
            sum = b.iadd(sum, count);
        }
        sum
    }

    fn has_bit(self, b: &mut Builder<'_>, ballot: Value, lane: Value) -> Value {
        let words = self.narrow(b, ballot);
        let lane = b.convert(lane, Scalar::U32);
        let mut word_of_lane = words[0];
        for (index, &word) in (1..).zip(&words[1..]) {
            let is_in_earlier_word = b.ult_imm(lane, WORD_BITS * index);
            word_of_lane = b.select(is_in_earlier_word, word_of_lane, word);
        }
        let position = b.iand_imm(lane, WORD_BITS - 1);
        let shifted = b.ushr(word_of_lane, position);
        let bit = b.iand_imm(shifted, 1);
        b.ine_imm(bit, 0)
    }
}

fn word_count(ty: Type) -> u32 {
    ty.components() * ty.bits() / WORD_BITS
}

/// The bits of `words` for lanes before `end`.
pub(super) fn bits_before(b: &mut Builder<'_>, words: &[Value], end: Value) -> Values {
    let later_words = bits_from(b, words, end);
    let pairs = words.iter().zip(&later_words);
    pairs.map(|(&all, &later)| b.ixor(all, later)).collect()
}

/// The bits of `words` for lanes from `start` on.
pub(super) fn bits_from(b: &mut Builder<'_>, words: &[Value], start: Value) -> Values {
    let ones = b.imm_u32(u32::MAX);
    let zero = b.imm_u32(0);
    let position = b.iand_imm(start, WORD_BITS - 1);
    // The mask for the word that `start` is in. Earlier words keep nothing, and later ones all.
    let partial = b.ishl(ones, position);
    let mut kept = Values::new();
    for (index, &word) in (0..).zip(words) {
        let keeps_all = b.ult_imm(start, WORD_BITS * index);
        let keeps_some = b.ult_imm(start, WORD_BITS * (index + 1));
        let mut mask = b.select(keeps_some, partial, zero);
        if index > 0 {
            mask = b.select(keeps_all, ones, mask);
        }
        kept.push(b.iand(word, mask));
    }
    kept
}

/// The lowest lane whose bit is set, or [`NO_LANE`].
pub(super) fn lowest_bit(b: &mut Builder<'_>, words: &[Value]) -> Value {
    // `NO_LANE` is the largest unsigned number, so any real lane beats it.
    find_bit(b, AluOp::FindLsb, AluOp::UMin, words)
}

/// The highest lane whose bit is set, or [`NO_LANE`].
pub(super) fn highest_bit(b: &mut Builder<'_>, words: &[Value]) -> Value {
    // `NO_LANE` is -1 as a signed number, so any real lane beats it.
    find_bit(b, AluOp::FindUMsb, AluOp::SMax, words)
}

fn find_bit(b: &mut Builder<'_>, find: AluOp, choose: AluOp, words: &[Value]) -> Value {
    let mut best = b.alu(find, &words[..1]);
    for (index, &word) in (1..).zip(&words[1..]) {
        let position = b.alu(find, &[word]);
        // An or adds the word's first lane to a position, and leaves `NO_LANE` as it is.
        let lane = b.ior_imm(position, WORD_BITS * index);
        best = b.alu(choose, &[best, lane]);
    }
    best
}

/// A ballot of the type that the current instruction has, padded with zeros.
fn widen(b: &mut Builder<'_>, words: &[Value]) -> Value {
    let ty = b.current_type();
    let zero = b.imm_u32(0);
    let padded = words.iter().copied().chain([zero; 4]);
    let words: Values = padded.take(word_count(ty) as usize).collect();
    let ballot = b.vector(&words);
    b.bitcast(ballot, ty)
}
