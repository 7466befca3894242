//! Interned strings, stored end to end.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{Entry, HashTable};

/// A set of strings that hands out the position of each, with no allocation of its own for any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
    positions: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Strings {
    /// Room for `count` strings as long as most names are.
    pub(crate) fn with_capacity(count: usize) -> Self {
        Self {
            text: String::with_capacity(count * 16),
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
        let at = |&position: &u32| &text[span(ends, position)];
        let hash = |string: &str| hasher.hash_one(string);
        match positions.entry(hash(string), |it| at(it) == string, |it| hash(at(it))) {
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
