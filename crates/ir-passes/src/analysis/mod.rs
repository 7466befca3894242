//! Facts about a shader that passes share.
//!
//! Backends need [`components`] and [`divergence`], and instruction selectors need [`selection`].
//! The rest serve the passes of this crate.

pub(crate) mod calls;
pub mod components;
pub mod divergence;
pub(crate) mod draw_uniform;
pub(crate) mod globals;
pub(crate) mod handles;
pub(crate) mod inserts;
pub(crate) mod linear;
pub(crate) mod lists;
pub(crate) mod parts;
pub(crate) mod pressure;
pub(crate) mod regions;
pub mod selection;
pub(crate) mod spans;
pub(crate) mod speculation;
pub(crate) mod trips;
pub(crate) mod uniformity;
pub(crate) mod writes;
