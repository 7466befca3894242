//! What a job is given: options, modules and shaders.

pub mod module;
mod names;
pub mod options;
pub mod resources;
pub mod shader;
pub mod specialization;
pub(crate) mod vulkan;

pub(crate) use self::names::Names;
