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

const CHUNK_BYTES: u64 = 8;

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
        let mut word = Word::ZERO;
        let mut missing = Word::ZERO;
        for piece in pieces(address, bits) {
            let chunk = self
                .chunks
                .get(&(key, piece.chunk))
                .copied()
                .unwrap_or_default();
            let contents = chunk.contents.field(piece.bit_in_chunk, piece.width);
            let unwritten = Word::new(!chunk.written >> piece.bit_in_chunk);
            word = word.with_field(piece.bit_in_value, piece.width, contents);
            missing = missing.with_field(piece.bit_in_value, piece.width, unwritten);
        }
        (word, missing.bits)
    }

    /// Writes the low `bits` bits (8, 16, 32 or 64) of `value` at a byte address.
    #[inline]
    pub fn write(&mut self, key: K, address: u64, bits: u32, value: Word) {
        for piece in pieces(address, bits) {
            let chunk = self.chunks.entry((key, piece.chunk)).or_default();
            let part = value.field(piece.bit_in_value, piece.width);
            let mask = Word::ZERO.with_field(piece.bit_in_chunk, piece.width, Word::new(u64::MAX));
            chunk.contents = chunk
                .contents
                .with_field(piece.bit_in_chunk, piece.width, part);
            chunk.written |= mask.bits;
        }
    }

    /// Moves the space of `from` to `to`, which leaves `from` undefined: what emitting a vertex does.
    pub fn rename(&mut self, from: K, to: K) {
        if from == to {
            return;
        }
        self.forget(|key| key == to);
        let moved: Vec<_> = self.chunks.extract_if(|&(key, _), _| key == from).collect();
        for ((_, number), chunk) in moved {
            self.chunks.insert((to, number), chunk);
        }
    }

    /// Makes the spaces whose keys `doomed` accepts undefined again.
    pub fn forget(&mut self, mut doomed: impl FnMut(K) -> bool) {
        self.chunks.retain(|&(key, _), _| !doomed(key));
    }
}

/// The part of an access that falls in one chunk.
struct Piece {
    /// The chunk's address, divided by its size.
    chunk: u64,
    bit_in_chunk: u32,
    bit_in_value: u32,
    width: u32,
}

/// The one or two pieces of an access.
#[inline]
fn pieces(address: u64, bits: u32) -> impl Iterator<Item = Piece> {
    let bit_in_chunk = (address % CHUNK_BYTES) as u32 * 8;
    let first = Piece {
        chunk: address / CHUNK_BYTES,
        bit_in_chunk,
        bit_in_value: 0,
        width: bits.min(u64::BITS - bit_in_chunk),
    };
    let second = (first.width < bits).then_some(Piece {
        chunk: first.chunk + 1,
        bit_in_chunk: 0,
        bit_in_value: first.width,
        width: bits - first.width,
    });
    std::iter::once(first).chain(second)
}
