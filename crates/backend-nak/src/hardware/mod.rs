//! Facts about the hardware that the lowerings, the layout and the model share.
//!
//! Their source is Mesa: its compiler NAK in `src/nouveau/compiler`, and its Vulkan driver NVK in
//! `src/nouveau/vulkan`. File names in this crate's comments are of those two folders.

pub(crate) mod access;
pub(crate) mod address;
pub(crate) mod descriptor;
pub(crate) mod instructions;
pub(crate) mod isbe;
pub(crate) mod limits;
pub(crate) mod register;
pub(crate) mod texture;

use ir_backend::Hardware;
use ir_passes::opt::Tuning;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("NVIDIA GPUs");
    gpu.tuning = Some(Tuning::Nvidia);
    gpu.limits = limits::LIMITS;
    // The program header has an interpolation mode for each dword, each `ipa_nv` says where it
    // samples, and dwords have no type. So any varyings may share a slot.
    gpu.packing.mix_flat = true;
    gpu.packing.mix_interpolation = true;
    gpu.packing.mix_sampling = true;
    gpu.packing.mix_types = true;
    // Patch varyings have an address space of their own.
    gpu.packing.separate_patch_locations = true;
    // One `ald_nv` or `ast_nv` can move a whole slot.
    gpu.packing.vectorize = true;
    gpu
};

/// The invocations in a warp, which is NVIDIA's subgroup.
pub(crate) const WARP_SIZE: u32 = 32;

/// An attribute is one dword.
pub(crate) const DWORD_BYTES: u32 = 4;
/// The dwords of one location.
pub(crate) const SLOT_DWORDS: u32 = 4;
pub(crate) const SLOT_BYTES: u32 = SLOT_DWORDS * DWORD_BYTES;

/// `ipa_nv` takes an offset in 4096ths of a pixel (`nak_nir_lower_fs_inputs.c`).
pub(crate) const OFFSET_STEPS: u32 = 4096;
/// The bits of an offset along one axis. x is below y.
pub(crate) const OFFSET_BITS: u32 = 16;
/// The driver gives a sample's position in sixteenths of a pixel (`nak_nir_lower_fs_inputs.c`).
pub(crate) const SAMPLE_STEPS: u32 = 16;
/// The bits of a sample's position along one axis. x is below y.
pub(crate) const SAMPLE_BITS: u32 = SAMPLE_STEPS.ilog2();

/// Vulkan's shading rate is log2 of the width above log2 of the height, in this many bits each.
pub(crate) const SHADING_RATE_BITS: u32 = 2;
