//! Facts about a shader that passes share.

pub(crate) mod calls;
pub mod divergence;
pub(crate) mod handles;
pub(crate) mod lists;
pub(crate) mod regions;
mod trips;
mod uses;
pub(crate) mod writes;

pub use trips::{TripCount, TripCounts};
pub use uses::UseCounts;
