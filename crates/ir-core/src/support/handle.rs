//! `u32` handles into a shader's arenas, and tables keyed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A handle into one of a shader's arenas. It means nothing in another shader, or after a sweep.
pub trait Handle: Copy {
    /// The position in the arena. Positions are dense, so they can key a vector.
    fn index(self) -> usize;
}

macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        // One more than the position, so that an `Option` is four bytes too.
        pub struct $name(pub(crate) std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::Handle for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}#{}", stringify!($name), $crate::Handle::index(*self))
            }
        }
    };
}
pub(crate) use handle;

/// What a pass knows about each handle of one kind. Every entry starts as `V::default()`, and the
/// table grows when it is written to.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for Table<K, V> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            default: V::default(),
            key: PhantomData,
        }
    }
}

impl<K, V: Default> Table<K, V> {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table that need not grow for handles below `bound`.
    pub fn with_bound(bound: usize) -> Self {
        let mut table = Self::default();
        table.reset(bound);
        table
    }

    /// Sets every entry back to the default, keeping the allocation.
    pub fn reset(&mut self, bound: usize) {
        self.entries.clear();
        self.entries
            .resize_with(Self::with_slack(bound), V::default);
    }

    #[cold]
    fn grow_to(&mut self, index: usize) -> &mut V {
        self.entries
            .resize_with(Self::with_slack(index + 1), V::default);
        &mut self.entries[index]
    }

    /// Passes add handles as they go, and each growth may move the whole table.
    fn with_slack(bound: usize) -> usize {
        /// Small tables get about this much besides their share.
        const SPARE_BYTES: usize = 128;
        if bound == 0 {
            return 0;
        }
        let spare_entries = SPARE_BYTES / size_of::<V>().max(4);
        bound + bound / 16 + spare_entries
    }
}

impl<K: Handle, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Handle, V: Default> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            return self.grow_to(key.index());
        }
        &mut self.entries[key.index()]
    }
}
