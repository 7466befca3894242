//! What a declaration says about an intrinsic, as data.

use std::any::TypeId;
use std::fmt;
use std::ops::Range;

use super::codec::{IndexWords, MAX_INDEX_WORDS};
use super::{Class, Index, IndexKind};
use crate::{Effects, Inst, Shader};

/// The intrinsics of one [`intrinsics!`](crate::intrinsics!) declaration.
pub struct IntrinsicSet {
    name: &'static str,
    doc: &'static str,
    intrinsics: &'static [IntrinsicInfo],
}

impl IntrinsicSet {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        intrinsics: &'static [IntrinsicInfo],
    ) -> Self {
        assert!(
            intrinsics.len() <= 256,
            "a set holds at most 256 intrinsics"
        );
        Self {
            name,
            doc,
            intrinsics,
        }
    }

    /// The set's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc.trim()
    }

    /// Its members, in declaration order.
    #[inline]
    pub fn intrinsics(&self) -> &'static [IntrinsicInfo] {
        self.intrinsics
    }
}

impl fmt::Debug for IntrinsicSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IntrinsicSet({})", self.name)
    }
}

/// A rule that relates an intrinsic's operands, with what to say if it is broken.
type Check = fn(&Shader, Inst) -> Result<(), &'static str>;

/// One intrinsic.
#[derive(Debug)]
pub struct IntrinsicInfo {
    name: &'static str,
    doc: &'static str,
    srcs: &'static [SrcInfo],
    optional: &'static [SrcInfo],
    indices: &'static [IndexInfo],
    result: Class,
    effects: Effects,
    pub(crate) check: Check,
}

impl IntrinsicInfo {
    #[doc(hidden)]
    pub const fn new(
        (name, doc): (&'static str, &'static str),
        [srcs, optional]: [&'static [SrcInfo]; 2],
        indices: &'static [IndexInfo],
        result: Class,
        effects: Effects,
        check: Check,
    ) -> Self {
        // The mask of optional sources takes the first word. A `const fn` has no `for`.
        let mut words = if optional.is_empty() { 0 } else { 1 };
        let mut position = 0;
        while position < indices.len() {
            words += indices[position].words;
            position += 1;
        }
        assert!(
            words <= MAX_INDEX_WORDS,
            "an intrinsic's indices take at most eight words"
        );
        Self {
            name,
            doc,
            srcs,
            optional,
            indices,
            result,
            effects,
            check,
        }
    }

    /// Its name in the stored forms.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc.trim()
    }

    /// The sources that it always has.
    pub fn srcs(&self) -> &'static [SrcInfo] {
        self.srcs
    }

    /// The sources that may follow those.
    pub fn optional_srcs(&self) -> &'static [SrcInfo] {
        self.optional
    }

    /// Its constant indices.
    pub fn indices(&self) -> &'static [IndexInfo] {
        self.indices
    }

    /// What its result may be.
    pub fn result(&self) -> Class {
        self.result
    }

    /// The most that it can do.
    #[inline]
    pub fn effects(&self) -> Effects {
        self.effects
    }

    /// The name and the text of each index that a stored form has to give.
    pub(crate) fn spell(&self, words: IndexWords) -> impl Iterator<Item = (&'static str, String)> {
        self.index_spans().filter_map(move |(index, span)| {
            let needed = !index.optional || words[span.clone()].iter().any(|&word| word != 0);
            needed.then(|| (index.name, (index.print)(&words[span])))
        })
    }

    /// Reads the text of the index called `key` into its place among `words`.
    pub(crate) fn parse_index(
        &self,
        key: &str,
        text: &str,
        words: &mut IndexWords,
    ) -> Result<(), String> {
        let found = self.index_spans().find(|(index, _)| index.name == key);
        let (index, span) = found.ok_or_else(|| format!("`{}` has no `{key}`", self.name))?;
        (index.parse)(text, &mut words[span])
    }

    /// Checks that every index which has no default is among `given`.
    pub(crate) fn check_given(&self, given: &[&str]) -> Result<(), String> {
        let missing = self
            .indices
            .iter()
            .find(|index| !index.optional && !given.contains(&index.name));
        missing.map_or(Ok(()), |index| {
            Err(format!("`{}` needs `{}=`", self.name, index.name))
        })
    }

    pub(crate) fn optional_position(&self, name: &str) -> Option<usize> {
        self.optional.iter().position(|src| src.name == name)
    }

    /// Each index with its place among the words. If there are optional sources, the first word
    /// says which are present.
    pub(crate) fn index_spans(
        &self,
    ) -> impl Iterator<Item = (&'static IndexInfo, Range<usize>)> + use<> {
        let mut next_word = usize::from(!self.optional.is_empty());
        self.indices.iter().map(move |index| {
            let start = next_word;
            next_word += index.words;
            (index, start..next_word)
        })
    }
}

/// One source of an intrinsic.
#[derive(Debug)]
pub struct SrcInfo {
    name: &'static str,
    doc: &'static str,
    class: Class,
}

impl SrcInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, doc: &'static str, class: Class) -> Self {
        Self { name, doc, class }
    }

    /// The name of its field.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc.trim()
    }

    /// What its type may be.
    pub fn class(&self) -> Class {
        self.class
    }
}

/// One constant index of an intrinsic.
#[derive(Debug)]
pub struct IndexInfo {
    name: &'static str,
    doc: &'static str,
    type_name: &'static str,
    words: usize,
    pub(crate) type_id: TypeId,
    optional: bool,
    kind: &'static IndexKind,
    print: fn(&[u32]) -> String,
    parse: fn(&str, &mut [u32]) -> Result<(), String>,
}

impl IndexInfo {
    #[doc(hidden)]
    pub const fn new<T: Index>(
        name: &'static str,
        doc: &'static str,
        type_name: &'static str,
    ) -> Self {
        Self {
            name,
            doc,
            type_name,
            words: T::WORDS,
            type_id: TypeId::of::<T>(),
            optional: T::OPTIONAL,
            kind: const { &T::KIND },
            print: |words| T::decode(words).to_string(),
            parse: |text, words| match text.parse::<T>() {
                Ok(value) => {
                    words.fill(0);
                    value.encode(words);
                    Ok(())
                }
                Err(error) => Err(error.to_string()),
            },
        }
    }

    /// The name of its field.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc.trim()
    }

    /// Its Rust type, as the declaration spells it.
    pub fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// What its word means.
    pub fn kind(&self) -> IndexKind {
        *self.kind
    }
}
