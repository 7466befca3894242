//! Facts about a shader that passes share.

pub(crate) mod calls;
pub mod divergence;
pub(crate) mod globals;
pub(crate) mod handles;
pub(crate) mod inserts;
pub(crate) mod lists;
pub(crate) mod parts;
pub(crate) mod regions;
mod trips;
pub(crate) mod uniformity;
pub(crate) mod writes;

pub(crate) use trips::{TripCount, TripCounts};
