//! From sets, bindings and image values to what the hardware takes.
//!
//! Each stage goes through three steps:
//!
//! 1. [`Backend::lower_images`](crate::Backend::lower_images) turns each texture and image operation
//!    into the backend's own intrinsics, with [`rewrite_images`]. Where it needs something of a
//!    descriptor, it asks with [`DescriptorRef::load`].
//! 2. Loads and stores are fitted to the sizes that the hardware has.
//! 3. [`Backend::lower_descriptors`](crate::Backend::lower_descriptors), or a driver's own step,
//!    replaces each `load_descriptor`, and each access to a buffer. [`DescriptorRef::of`] tells it
//!    the binding, which is always known by then, and where that lies.

pub(crate) mod buffers;
mod gradients;
mod handles;
mod image_access;
mod images;
mod reference;
pub(crate) mod table;

pub use image_access::{ImageAccess, ImageOperation, ImageResult, Level};
pub use images::rewrite_images;
pub use reference::DescriptorRef;
pub use table::{DescriptorByte, DescriptorTable, Footprint, PlacedBinding, PlacedSet};
