//! Values and memory.

pub(crate) mod addresses;
pub(crate) mod choices;
pub(crate) mod device;
pub(crate) mod ram;
pub(crate) mod small_float;
pub(crate) mod uniformity;
pub(crate) mod watch;
pub(crate) mod word;
