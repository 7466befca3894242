//! Constant operands of intrinsics.

use std::fmt::Display;
use std::str::FromStr;

/// A type that can be a constant index of an intrinsic. [`symbols!`](crate::symbols) and
/// [`flags!`](crate::flags) implement it.
///
/// Its text is one word of letters, digits and `_ . | + - #`.
pub trait Index: Copy + Display + FromStr<Err: Display> + 'static {
    /// How many words it takes. An intrinsic has eight.
    const WORDS: usize = 1;
    /// Whether the text form leaves it out while its words are zero.
    const OPTIONAL: bool = true;

    /// Writes the value into `WORDS` zeroed words.
    fn encode(self, words: &mut [u32]);

    /// Reads what [`Index::encode`] wrote, or zeroes if the index is optional.
    fn decode(words: &[u32]) -> Self;
}

impl Index for u32 {
    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self;
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        words[0]
    }
}

impl Index for bool {
    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self.into();
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        words[0] != 0
    }
}
