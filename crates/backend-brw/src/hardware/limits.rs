//! The hardware's limits.

use ir_backend::Limits;
use ir_core::Stage;

pub(crate) const LIMITS: Limits = {
    let mut most = Limits::COMMON;
    (
        most.attributes,
        most.patch_components,
        most.fragment_input_components,
    ) = (29, 128, 116);
    // The payload shares a task's entry with two slots.
    most.payload_bytes = entry_bytes(Stage::Task) - 2 * super::SLOT_BYTES;
    most
};
pub(crate) const FRAGMENT_ATTRIBUTES: u32 = 32;
pub(crate) const PUSH_RANGES: usize = 4;
pub(crate) const PUSH_REGISTERS: u32 = 64;

/// The most that a stage's URB entry holds.
pub(crate) const fn entry_bytes(stage: Stage) -> u32 {
    if matches!(stage, Stage::Task | Stage::Mesh) {
        64 << 10
    } else {
        32 << 10
    }
}
