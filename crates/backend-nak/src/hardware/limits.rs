//! The hardware's limits, as NVK reports them in `nvk_physical_device.c`.

use ir_backend::{Limits, lacks_feature};
use ir_builder::PassError;
use ir_core::Shader;
use ir_core::intrinsics::{AtomicOp, BeginInterlock, ImageAtomic, MemoryOp};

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

/// The descriptor sets, and the dynamic buffers in all of them (`nvk_private.h`).
pub(crate) const SETS: u32 = 32;
pub(crate) const DYNAMIC_BUFFERS: u32 = 64;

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

/// Refuses the features that NVK does not report.
pub(crate) fn check_features(shader: &Shader) -> Result<(), PassError> {
    let lacks = |feature: &str| Err(lacks_feature(feature, super::HARDWARE.name));
    for inst in shader.all_insts() {
        if shader.is::<BeginInterlock>(inst) {
            return lacks("VK_EXT_fragment_shader_interlock");
        }
        if !shader.ty(inst).is_float() {
            continue;
        }
        let operation = match shader.index_of::<AtomicOp>(inst) {
            Some(AtomicOp::FAdd) => "AtomicAdd",
            Some(AtomicOp::FMin | AtomicOp::FMax) => "AtomicMinMax",
            Some(_) if shader.ty(inst).bits() == 16 => "Atomics",
            _ => continue,
        };
        let memory = match shader.intrinsic_of(inst) {
            Some(MemoryOp::SharedAtomic(_) | MemoryOp::TaskPayloadAtomic(_)) => "Shared",
            _ if shader.is::<ImageAtomic>(inst) => "Image",
            _ => "Buffer",
        };
        let bits = shader.ty(inst).bits();
        return lacks(&format!("shader{memory}Float{bits}{operation}"));
    }
    Ok(())
}
