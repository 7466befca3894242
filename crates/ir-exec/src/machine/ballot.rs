//! A bit for each lane of a subgroup, which may be undefined.

use super::Mask;
use crate::Word;

#[derive(Clone, Copy, Default)]
pub(super) struct Ballot {
    bits: Mask,
    undefined: Mask,
}

impl Ballot {
    /// Adds `part` at bit `offset`, where nothing has been added yet.
    pub(super) fn add(&mut self, offset: u32, part: Word) {
        self.bits |= Mask::from(part.bits).unbounded_shl(offset);
        self.undefined |= Mask::from(part.undefined).unbounded_shl(offset);
    }

    /// The `width` bits from bit `offset`.
    pub(super) fn field(self, offset: u32, width: u32) -> Word {
        let word = Word {
            bits: self.bits.unbounded_shr(offset) as u64,
            undefined: self.undefined.unbounded_shr(offset) as u64,
        };
        word.field(0, width)
    }

    /// The bits of the first `lanes` lanes, if those are defined.
    pub(super) fn below(self, lanes: u32) -> Option<Mask> {
        let mask = !Mask::MAX.unbounded_shl(lanes);
        (self.undefined & mask == 0).then_some(self.bits & mask)
    }
}
