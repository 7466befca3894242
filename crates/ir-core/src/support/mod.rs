//! Handles, side tables and the macros that give enums and flag sets their text form.

pub(crate) mod handle;
pub(crate) mod strings;
pub(crate) mod symbols;

/// A set that hands out the position of each member.
pub(crate) type Interner<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;
