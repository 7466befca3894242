//! Facts about a shader that passes share.
pub mod divergence;

pub(crate) mod calls;
pub(crate) mod lists;
pub(crate) mod regions;
mod uses;
pub(crate) mod writes;

pub use uses::UseCounts;
