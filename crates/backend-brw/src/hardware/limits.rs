//! The hardware's limits. Those that Vulkan names are as Mesa's ANV driver reports them.

use ir_backend::Limits;
use ir_core::Stage;

use super::{SLOT_BYTES, TASK_HEADER_SLOTS};

pub(crate) const LIMITS: Limits = {
    let mut limits = Limits::COMMON;
    limits.attributes = 29;
    limits.patch_components = 128;
    limits.fragment_input_components = 116;
    limits.payload_bytes = entry_bytes(Stage::Task) - TASK_HEADER_SLOTS * SLOT_BYTES;
    limits
};

/// The attributes of a fragment shader: one for each bit of the flat mask.
pub(crate) const FRAGMENT_ATTRIBUTES: u32 = 32;
/// The ranges of memory that a stage can have pushed (`anv_nir_compute_push_layout.c`).
pub(crate) const PUSH_RANGES: usize = 4;
/// The registers that those ranges can fill together.
pub(crate) const PUSH_REGISTERS: u32 = 64;

/// The registers of a thread.
pub(crate) const REGISTERS: u32 = 128;
/// The views of multiview.
pub(crate) const VIEWS: u32 = 16;

// These are from `anv_private.h` and `anv_nir_apply_pipeline_layout.c`.
pub(crate) const DESCRIPTOR_SETS: u32 = 32;
pub(crate) const DYNAMIC_BUFFERS: u32 = 16;
pub(crate) const INLINE_BLOCK_BYTES: u32 = 4096;
pub(crate) const BINDING_TABLE_ENTRIES: usize = 240;
pub(crate) const SAMPLER_TABLE_ENTRIES: usize = 128;

/// The most that a stage's URB entry holds.
pub(crate) const fn entry_bytes(stage: Stage) -> u32 {
    match stage {
        Stage::Task | Stage::Mesh => 64 << 10,
        _ => 32 << 10,
    }
}
