//! Compiling for a GPU, and reading the result.

#![cfg_attr(
    not(any(feature = "nak", feature = "brw", feature = "ir3", feature = "aco")),
    allow(dead_code, reason = "the linker drops what no backend uses")
)]

pub mod compiled;
pub mod descriptors;
mod extras;
pub mod field;
pub mod io;
pub mod key;
pub mod store;
mod targets;
