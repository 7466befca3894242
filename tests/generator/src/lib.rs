//! Seeded random programs: nested control flow, calls, locals, buffers and I/O.
//!
//! Every program ends, and does nothing that Vulkan leaves undefined. Floats that can reach an
//! integer or a branch are small whole numbers, so no legal rewrite changes them.

mod compute;
mod control;
mod expression;
pub mod glsl;
mod pipeline;
mod program;

pub use compute::{BUFFER_WORDS, compute};
pub use pipeline::pipeline;
