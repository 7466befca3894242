//! Measurements that share no code with the compiler.

pub(crate) mod process;
pub(crate) mod spirv;
mod varyings;
