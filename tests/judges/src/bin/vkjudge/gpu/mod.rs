//! Everything that talks to Vulkan.
//!
//! A process handles one case and then exits, so objects that are made once are never destroyed.

pub(crate) mod descriptors;
pub(crate) mod device;
pub(crate) mod layout;
pub(crate) mod memory;
pub(crate) mod pipeline;
pub(crate) mod runner;
