//! Facts about a shader that passes share.
pub mod divergence;
