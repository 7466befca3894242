//! Ids, and runs of encoded instructions.

use std::ops::Range;

use ir_core::Type;
use smallvec::SmallVec;
use spirv::Op;

use crate::grammar::WORD_COUNT_SHIFT;

/// A result id. No id is 0.
pub(super) type Id = u32;

/// The operands of one instruction.
pub(super) type Operands = SmallVec<[u32; 16]>;

/// Hands out ids with no gaps.
#[derive(Default)]
pub(super) struct Ids {
    last: Id,
}

impl Ids {
    #[inline]
    pub(super) fn next(&mut self) -> Id {
        self.last += 1;
        self.last
    }

    pub(super) fn bound(&self) -> Id {
        self.last + 1
    }
}

/// Instructions, end to end.
#[derive(Default)]
pub(super) struct Section {
    words: Vec<u32>,
    /// The opcode of an instruction that was too long for its 16-bit word count, if there was one.
    pub(super) overlong: Option<u32>,
}

impl Section {
    pub(super) fn with_capacity(words: usize) -> Self {
        Self {
            words: Vec::with_capacity(words),
            overlong: None,
        }
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_raw(op as u32, operands);
    }

    #[inline]
    pub(super) fn push_raw(&mut self, opcode: u32, operands: &[u32]) {
        self.push_parts(opcode, &[], operands);
    }

    /// An instruction whose operands are `first` and then `rest`.
    #[inline]
    pub(super) fn push_parts<const N: usize>(
        &mut self,
        opcode: u32,
        first: &[u32; N],
        rest: &[u32],
    ) {
        let count = 1 + N + rest.len();
        if count > usize::from(u16::MAX) {
            self.overlong = Some(opcode);
        }
        self.words.reserve(count);
        self.words.push(opcode | (count as u32) << WORD_COUNT_SHIFT);
        self.words.extend_from_slice(first);
        // Lengths that the compiler knows need no call to `memcpy`.
        match *rest {
            [] => {}
            [a] => self.words.push(a),
            [a, b] => self.words.extend([a, b]),
            _ => self.words.extend_from_slice(rest),
        }
    }

    /// An instruction whose number of operands is not known beforehand.
    pub(super) fn push_all(&mut self, op: Op, operands: impl IntoIterator<Item = u32>) {
        let start = self.words.len();
        self.words.push(op as u32);
        self.words.extend(operands);
        self.seal(start);
    }

    /// An instruction whose last operand is a string.
    pub(super) fn push_text(&mut self, op: Op, operands: &[u32], last: &str) {
        self.push_all(op, operands.iter().copied().chain(text(last)));
    }

    /// Fills in the word count of the last instruction, which begins at `start`.
    #[inline]
    fn seal(&mut self, start: usize) {
        match u16::try_from(self.words.len() - start) {
            Ok(count) => self.words[start] |= u32::from(count) << WORD_COUNT_SHIFT,
            Err(_) => self.overlong = Some(self.words[start]),
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.append_part(other, 0..other.len());
    }

    pub(super) fn append_part(&mut self, other: &Self, part: Range<usize>) {
        self.words.extend_from_slice(&other.words[part]);
        self.overlong = self.overlong.or(other.overlong);
    }
}

/// The words of a string and its terminator. A NUL inside it would end it for any reader, so it
/// is cut there.
pub(super) fn text(text: &str) -> impl Iterator<Item = u32> {
    let text = text.split_once('\0').map_or(text, |(start, _)| start);
    let (whole, rest) = text.as_bytes().as_chunks::<4>();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    whole.iter().copied().chain([last]).map(u32::from_le_bytes)
}

/// A scalar's bits as a literal holds them: narrow signed integers are sign-extended.
pub(super) fn literal(ty: Type, bits: u64) -> u64 {
    ty.scalar()
        .filter(|scalar| scalar.is_signed())
        .map_or(bits, |scalar| scalar.sign_extend(bits) as u64)
}
