//! Brings semantic I/O into the shapes that hardware takes.

pub(super) mod gather;
pub(super) mod indirect;
pub(super) mod words;
