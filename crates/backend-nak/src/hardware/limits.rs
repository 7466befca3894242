//! The hardware's limits.

use ir_backend::Limits;
use ir_builder::PassError;

use crate::Key;

pub(crate) const LIMITS: Limits = {
    let mut most = Limits::COMMON;
    (most.geometry_vertices, most.shared_bytes) = (1024, 48 << 10);
    most
};
pub(crate) const FEEDBACK_DWORDS: u32 = 128;
const OLDEST_SM: u32 = 75;

pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    if key.sm < OLDEST_SM {
        return Err(PassError::unsupported(
            format!("SM {}", key.sm),
            "set `sm` to 75 or more",
        ));
    }
    Ok(())
}
