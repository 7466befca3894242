//! Sparse memory that starts undefined.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::Word;

/// Any number of byte-addressed spaces, one for each key, whose bytes are undefined until written.
///
/// A hardware model keeps its address spaces in these: a `Ram<u32>` keyed by vertex is an attribute
/// file, and a `Ram<()>` is a ring buffer.
///
/// ```
/// use ir_exec::{Ram, Word};
///
/// let mut attributes = Ram::new();
/// attributes.write(7, 0x80, 32, Word::from(0x1234_5678_u32));
/// assert_eq!(attributes.read(7, 0x82, 16).bits(), Some(0x1234));
/// assert_eq!(attributes.read(8, 0x80, 32).bits(), None);
/// ```
#[derive(Clone, Debug)]
pub struct Ram<K> {
    chunks: HashMap<(K, u64), Chunk>,
}

/// Eight aligned bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Chunk {
    contents: Word,
    /// The bits that were written, even if with something undefined.
    written: u64,
}

impl<K> Default for Ram<K> {
    fn default() -> Self {
        Self {
            chunks: HashMap::default(),
        }
    }
}

impl<K: Copy + Eq + Hash> Ram<K> {
    /// Memory with nothing written.
    pub fn new() -> Self {
        Self::default()
    }

    /// The `bits` bits (8, 16, 32 or 64) at a byte address, little-endian.
    #[inline]
    pub fn read(&self, key: K, address: u64, bits: u32) -> Word {
        self.read_written(key, address, bits).0
    }

    /// What [`Ram::read`] gives, and a mask of the bits of it that were never written.
    #[inline]
    pub(crate) fn read_written(&self, key: K, address: u64, bits: u32) -> (Word, u64) {
        let (mut word, mut missing) = (Word::ZERO, Word::ZERO);
        for (chunk, from, done, width) in pieces(address, bits) {
            let chunk = self.chunks.get(&(key, chunk)).copied().unwrap_or_default();
            word = word.with_field(done, width, chunk.contents.field(from, width));
            missing = missing.with_field(done, width, Word::new(!chunk.written >> from));
        }
        (word, missing.bits)
    }

    /// Writes the low `bits` bits (8, 16, 32 or 64) of `value` at a byte address.
    #[inline]
    pub fn write(&mut self, key: K, address: u64, bits: u32, value: Word) {
        for (chunk, from, done, width) in pieces(address, bits) {
            let chunk = self.chunks.entry((key, chunk)).or_default();
            chunk.contents = chunk
                .contents
                .with_field(from, width, value.field(done, width));
            chunk.written |= Word::ZERO.with_field(from, width, Word::new(u64::MAX)).bits;
        }
    }

    /// Moves the space of `from` to `to`, which leaves `from` undefined: what emitting a vertex does.
    pub fn rename(&mut self, from: K, to: K) {
        self.forget(|key| key == to && to != from);
        let moved: Vec<_> = self.chunks.extract_if(|&(key, _), _| key == from).collect();
        self.chunks
            .extend(moved.into_iter().map(|((_, at), chunk)| ((to, at), chunk)));
    }

    /// Makes the spaces whose keys `doomed` accepts undefined again.
    pub fn forget(&mut self, mut doomed: impl FnMut(K) -> bool) {
        self.chunks.retain(|&(key, _), _| !doomed(key));
    }
}

/// The one or two chunks of an access: number, first bit there, first bit in the value, and width.
#[inline]
fn pieces(address: u64, bits: u32) -> impl Iterator<Item = (u64, u32, u32, u32)> {
    let from = (address % 8) as u32 * 8;
    let width = bits.min(64 - from);
    let rest = (width < bits).then_some((address / 8 + 1, 0, width, bits - width));
    std::iter::once((address / 8, from, 0, width)).chain(rest)
}
