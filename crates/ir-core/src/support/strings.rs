//! Interned strings, stored end to end.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{Entry, HashTable};

const USUAL_NAME_BYTES: usize = 16;

/// A set of strings that hands out the position of each, with no allocation of its own for any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strings {
    /// Every string, in order of position.
    text: String,
    /// Where in `text` each one ends.
    ends: Vec<usize>,
    /// The positions, hashed by their strings.
    positions: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Strings {
    /// Room for `count` strings as long as most names are.
    pub(crate) fn with_capacity(count: usize) -> Self {
        Self {
            text: String::with_capacity(count * USUAL_NAME_BYTES),
            ends: Vec::with_capacity(count),
            positions: HashTable::with_capacity(count),
            ..Self::default()
        }
    }

    pub(crate) fn insert(&mut self, string: &str) -> u32 {
        let Self {
            text,
            ends,
            positions,
            hasher,
        } = self;
        let string_at = |&position: &u32| &text[span(ends, position)];
        let is_same = |position: &u32| string_at(position) == string;
        let rehash = |position: &u32| hasher.hash_one(string_at(position));
        match positions.entry(hasher.hash_one(string), is_same, rehash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                text.push_str(string);
                ends.push(text.len());
                *free.insert(ends.len() as u32 - 1).get()
            }
        }
    }

    #[inline]
    pub(crate) fn get(&self, position: u32) -> &str {
        &self.text[span(&self.ends, position)]
    }
}

#[inline]
fn span(ends: &[usize], position: u32) -> std::ops::Range<usize> {
    let start = position
        .checked_sub(1)
        .map_or(0, |before| ends[before as usize]);
    start..ends[position as usize]
}
