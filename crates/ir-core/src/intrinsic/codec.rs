//! Between an intrinsic's struct and its instruction.
//!
//! The struct's sources become the instruction's sources, with the optional ones last. Its indices
//! are encoded one after another into eight words. If it has optional sources, the first word is a
//! mask of those that are present, and the indices follow that.
//!
//! The items that are hidden here serve only the expansion of [`intrinsics!`](crate::intrinsics!).

use std::any::TypeId;

use super::{Index, IndexInfo, IntrinsicInfo, IntrinsicSet, SrcInfo};
use crate::intrinsics::Access;
use crate::{Inst, Op, Shader, Srcs, Value, Values};

pub(crate) const MAX_INDEX_WORDS: usize = 8;
pub(crate) type IndexWords = [u32; MAX_INDEX_WORDS];

/// Which intrinsic: one of the shader's sets, and a position in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode {
    set: u8,
    position: u8,
}

impl Opcode {
    /// The position in its set.
    #[inline]
    pub fn position(self) -> usize {
        self.position.into()
    }
}

/// An intrinsic's constant indices. Equal indices have equal handles.
// The first word itself if the others are zero; otherwise a position in `Shader::index_words`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indices(u32);

/// Set in [`Indices`] that are a position.
const INTERNED: u32 = 1 << 31;

/// The struct of one intrinsic: what a builder emits and what a pass matches.
pub trait Intrinsic: Copy {
    #[doc(hidden)]
    const POSITION: usize;
    /// The set that declares it.
    fn set() -> &'static IntrinsicSet;
    /// Its declaration.
    fn info() -> &'static IntrinsicInfo {
        &Self::set().intrinsics()[Self::POSITION]
    }
    #[doc(hidden)]
    fn encode(self, encoder: &mut Encoder);
    #[doc(hidden)]
    fn decode(decoder: &mut Decoder<'_>) -> Self;
}

/// The enum of a whole set, for code that handles many of its intrinsics.
pub trait IntrinsicEnum: Copy {
    /// The set.
    fn set() -> &'static IntrinsicSet;
    #[doc(hidden)]
    fn decode(position: usize, decoder: &mut Decoder<'_>) -> Self;
}

#[doc(hidden)]
#[derive(Default)]
pub struct Encoder {
    srcs: Values,
    words: IndexWords,
    words_used: usize,
    optional_srcs_seen: u32,
}

impl Encoder {
    #[inline]
    pub fn src(&mut self, src: Value) {
        self.srcs.push(src);
    }

    #[inline]
    pub fn optional(&mut self, src: Option<Value>) {
        self.words[0] |= u32::from(src.is_some()) << self.optional_srcs_seen;
        self.srcs.extend(src);
        self.optional_srcs_seen += 1;
        self.words_used = 1;
    }

    #[inline]
    pub fn index<T: Index>(&mut self, index: T) {
        index.encode(&mut self.words[self.words_used..self.words_used + T::WORDS]);
        self.words_used += T::WORDS;
    }
}

#[doc(hidden)]
pub struct Decoder<'s> {
    srcs: Srcs<'s>,
    words: IndexWords,
    words_used: usize,
}

impl Decoder<'_> {
    #[inline]
    pub fn src(&mut self) -> Value {
        self.srcs
            .next()
            .expect("an intrinsic has the sources that it declares")
    }

    #[inline]
    pub fn optional(&mut self) -> Option<Value> {
        let present = self.words[0] & 1 == 1;
        self.words[0] >>= 1;
        self.words_used = 1;
        present.then(|| self.src())
    }

    #[inline]
    pub fn index<T: Index>(&mut self) -> T {
        self.words_used += T::WORDS;
        T::decode(&self.words[self.words_used - T::WORDS..self.words_used])
    }
}

impl Shader {
    /// The set that declares an intrinsic.
    #[inline]
    pub fn intrinsic_set(&self, opcode: Opcode) -> &'static IntrinsicSet {
        self.sets[usize::from(opcode.set)]
    }

    /// An intrinsic's declaration.
    #[inline]
    pub fn intrinsic_info(&self, opcode: Opcode) -> &'static IntrinsicInfo {
        &self.intrinsic_set(opcode).intrinsics()[opcode.position()]
    }

    /// Whether `inst` is the intrinsic `I`.
    #[inline]
    pub fn is<I: Intrinsic>(&self, inst: impl Into<Inst>) -> bool {
        matches!(self.op(inst), Op::Intrinsic(opcode, _)
            if opcode.position() == I::POSITION && std::ptr::eq(self.intrinsic_set(opcode), I::set()))
    }

    /// Whether `inst` belongs to the set whose enum is `E`.
    #[inline]
    pub fn is_of<E: IntrinsicEnum>(&self, inst: impl Into<Inst>) -> bool {
        matches!(self.op(inst), Op::Intrinsic(opcode, _)
            if std::ptr::eq(self.intrinsic_set(opcode), E::set()))
    }

    /// `inst` as the intrinsic `I`, if it is one.
    #[inline(always)]
    pub fn intrinsic<I: Intrinsic>(&self, inst: impl Into<Inst>) -> Option<I> {
        let inst = inst.into();
        self.is::<I>(inst)
            .then(|| self.decode(inst, |_, decoder| I::decode(decoder)))
    }

    /// `inst` as the enum of a set, if it belongs to that set.
    #[inline(always)]
    pub fn intrinsic_of<E: IntrinsicEnum>(&self, inst: impl Into<Inst>) -> Option<E> {
        let inst = inst.into();
        self.is_of::<E>(inst).then(|| self.decode(inst, E::decode))
    }

    /// The first index of type `T`, if `inst` is any intrinsic that has one.
    pub fn index_of<T: Index>(&self, inst: impl Into<Inst>) -> Option<T> {
        let Op::Intrinsic(opcode, indices) = self.op(inst) else {
            return None;
        };
        let mut spans = self.intrinsic_info(opcode).index_spans();
        let (_, span) = spans.find(|(index, _)| index.type_id == TypeId::of::<T>())?;
        Some(T::decode(&self.words(indices)[span]))
    }

    /// The index called `name`, if `inst` is any intrinsic that has one of type `T`.
    pub fn index_named<T: Index>(&self, inst: impl Into<Inst>, name: &str) -> Option<T> {
        let Op::Intrinsic(opcode, indices) = self.op(inst) else {
            return None;
        };
        let mut spans = self.intrinsic_info(opcode).index_spans();
        let (_, span) =
            spans.find(|(index, _)| index.name() == name && index.type_id == TypeId::of::<T>())?;
        Some(T::decode(&self.words(indices)[span]))
    }

    /// The name of each source of any intrinsic, in the order of [`Shader::srcs`]. The optional ones
    /// that it has come last.
    pub fn src_names(
        &self,
        opcode: Opcode,
        indices: Indices,
    ) -> impl Iterator<Item = &'static str> {
        self.present_srcs(opcode, indices).map(SrcInfo::name)
    }

    /// The name and the value of each index of any intrinsic, as the text form spells them. Those
    /// that have their default are left out.
    pub fn spelled_indices(
        &self,
        opcode: Opcode,
        indices: Indices,
    ) -> impl Iterator<Item = (&'static str, String)> {
        self.intrinsic_info(opcode).spell(self.words(indices))
    }

    /// The declaration and the first word of each index of any intrinsic. [`IndexInfo::kind`] says
    /// what the word means.
    pub fn encoded_indices(
        &self,
        opcode: Opcode,
        indices: Indices,
    ) -> impl Iterator<Item = (&'static IndexInfo, u32)> {
        let words = self.words(indices);
        let spans = self.intrinsic_info(opcode).index_spans();
        spans.map(move |(index, span)| (index, words[span.start]))
    }

    /// The access qualifiers of any intrinsic that has them.
    pub fn access(&self, inst: impl Into<Inst>) -> Option<Access> {
        self.index_of(inst)
    }

    /// The operation and sources of an instruction that is `intrinsic`.
    #[inline]
    pub fn encode<I: Intrinsic>(&mut self, intrinsic: I) -> (Op, Values) {
        let mut encoder = Encoder::default();
        intrinsic.encode(&mut encoder);
        (
            self.intrinsic_op(I::set(), I::POSITION, encoder.words),
            encoder.srcs,
        )
    }

    /// Turns `inst` into `intrinsic`, keeping its result, type, flags and place.
    pub fn set_intrinsic<I: Intrinsic>(&mut self, inst: Inst, intrinsic: I) {
        let (op, srcs) = self.encode(intrinsic);
        self.set_op(inst, op);
        self.set_srcs(inst, &srcs);
    }

    #[inline]
    pub(crate) fn intrinsic_op(
        &mut self,
        set: &'static IntrinsicSet,
        position: usize,
        words: IndexWords,
    ) -> Op {
        let known = self.sets.iter().position(|&other| std::ptr::eq(other, set));
        let set_position = known.unwrap_or_else(|| {
            self.sets.push(set);
            self.sets.len() - 1
        });
        let opcode = Opcode {
            set: set_position
                .try_into()
                .expect("a shader uses at most 256 sets"),
            position: position
                .try_into()
                .expect("a set holds at most 256 intrinsics"),
        };
        let indices = match words {
            [first @ ..INTERNED, 0, 0, 0, 0, 0, 0, 0] => first,
            _ => self.index_words.insert_full(words).0 as u32 | INTERNED,
        };
        Op::Intrinsic(opcode, Indices(indices))
    }

    #[inline]
    pub(crate) fn words(&self, Indices(indices): Indices) -> IndexWords {
        match indices {
            ..INTERNED => [indices, 0, 0, 0, 0, 0, 0, 0],
            _ => self.index_words[(indices - INTERNED) as usize],
        }
    }

    /// The declarations of the sources that an instruction with this operation has, in order.
    pub(crate) fn present_srcs(
        &self,
        opcode: Opcode,
        indices: Indices,
    ) -> impl Iterator<Item = &'static SrcInfo> {
        let info = self.intrinsic_info(opcode);
        let mask = self.words(indices)[0];
        let present = info
            .optional_srcs()
            .iter()
            .enumerate()
            .filter(move |(bit, _)| mask >> bit & 1 == 1)
            .map(|(_, src)| src);
        info.srcs().iter().chain(present)
    }

    #[inline]
    fn decode<T>(&self, inst: Inst, decode: impl FnOnce(usize, &mut Decoder<'_>) -> T) -> T {
        let Op::Intrinsic(opcode, indices) = self.op(inst) else {
            unreachable!("the caller has checked that this is an intrinsic")
        };
        let mut decoder = Decoder {
            srcs: self.srcs(inst),
            words: self.words(indices),
            words_used: 0,
        };
        decode(opcode.position(), &mut decoder)
    }
}
