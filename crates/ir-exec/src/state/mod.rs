//! Values and memory.

pub(crate) mod ram;
pub(crate) mod word;
