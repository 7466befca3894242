//! The SPIR-V reader and writer for the slotwise shader IR.

#[allow(dead_code)]
mod grammar;
#[allow(dead_code, unused_imports)]
mod tables;
mod write;

pub use write::{WriteError, write};
