//! Many short lists that share one allocation.

use std::num::NonZeroU32;

use ir_core::{Handle, Table};

/// One more than a position in [`Lists::entries`], or nothing at the end of a list.
type Link = Option<NonZeroU32>;

#[derive(Clone, Copy)]
struct Entry<V> {
    value: V,
    /// The entry that was pushed before it for the same key.
    older: Link,
}

/// A list of `V`s for each handle, read newest first.
pub(crate) struct Lists<K, V> {
    heads: Table<K, Link>,
    entries: Vec<Entry<V>>,
}

impl<K, V> Default for Lists<K, V> {
    fn default() -> Self {
        Self {
            heads: Table::new(),
            entries: Vec::new(),
        }
    }
}

impl<K: Handle, V: Copy> Lists<K, V> {
    /// Empties every list, and keeps the allocations.
    pub(crate) fn reset(&mut self, bound: usize) {
        self.heads.reset(bound);
        self.entries.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, key: K, value: V) {
        let older = self.heads[key];
        self.entries.push(Entry { value, older });
        self.heads[key] = NonZeroU32::new(self.entries.len() as u32);
    }

    /// Empties the list of `key`.
    pub(crate) fn clear(&mut self, key: K) {
        self.heads[key] = None;
    }

    /// How many values have been pushed, for all keys.
    pub(crate) fn pushed(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self, key: K) -> bool {
        self.heads[key].is_none()
    }

    #[inline]
    pub(crate) fn get(&self, key: K) -> impl Iterator<Item = V> + Clone {
        let mut link = self.heads[key];
        std::iter::from_fn(move || {
            let entry = self.entries[link?.get() as usize - 1];
            link = entry.older;
            Some(entry.value)
        })
    }
}
