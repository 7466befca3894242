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
    /// What its word means.
    const KIND: IndexKind = IndexKind::Other;

    /// Writes the value into `WORDS` zeroed words.
    fn encode(self, words: &mut [u32]);

    /// Reads what [`Index::encode`] wrote, or zeroes if the index is optional.
    fn decode(words: &[u32]) -> Self;
}

/// What the word of an [`Index`] means, for code that does not know its type, such as a binding to
/// another language.
#[derive(Clone, Copy, Debug)]
pub enum IndexKind {
    /// A number, or a truth value.
    Number,
    /// One of these values. A later release may number them otherwise.
    Symbol(Vocabulary),
    /// Any of these bits. A later release may number them otherwise.
    Flags(Vocabulary),
    /// A number of the Khronos registry, of which these have names.
    Registered(Vocabulary),
    /// Only the type knows.
    Other,
}

/// The named values of one type of index.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    /// The path of the module that declares the type.
    pub module: &'static str,
    /// The type's name.
    pub name: &'static str,
    /// Each value's name, in either letter case, and its word.
    pub words: &'static [(&'static str, u32)],
}

impl Index for u32 {
    const KIND: IndexKind = IndexKind::Number;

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
    const KIND: IndexKind = IndexKind::Number;

    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self.into();
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        words[0] != 0
    }
}
