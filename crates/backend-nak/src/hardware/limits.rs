//! The hardware's limits, as NVK reports them in `nvk_physical_device.c`.

use ir_backend::Limits;
use ir_builder::PassError;

use crate::Key;

pub(crate) const LIMITS: Limits = {
    let mut limits = Limits::COMMON;
    limits.geometry_vertices = 1024;
    limits.shared_bytes = 48 * 1024;
    limits
};

/// The dwords in one vertex's record of transform feedback (`nak_xfb_info` in `nak.h`).
pub(crate) const FEEDBACK_DWORDS: u32 = 128;

/// The constant banks that a graphics stage can bind (`nvk_nir_lower_descriptors.c`).
pub(crate) const GRAPHICS_BANKS: u32 = 16;
/// The same for a compute shader.
pub(crate) const COMPUTE_BANKS: u32 = 8;
/// The most bytes that a bank shows of its buffer.
pub(crate) const BANK_BYTES: u32 = 64 * 1024;

/// The oldest shader model that this backend lowers for.
pub(crate) const TURING_SM: u32 = 75;

pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    if key.sm < TURING_SM {
        return Err(PassError::unsupported(
            format!("SM {}", key.sm),
            format!("set `sm` to {TURING_SM} or more"),
        ));
    }
    Ok(())
}
