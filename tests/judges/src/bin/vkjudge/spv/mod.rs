//! Reading SPIR-V: as much of it as an application's reflection needs.

pub(crate) mod decls;
pub(crate) mod module;
pub(crate) mod shader;
pub(crate) mod types;
pub(crate) mod usage;
