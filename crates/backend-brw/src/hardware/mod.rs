//! What the hardware has, and how much of it.

pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("Intel GPUs");
    (gpu.subgroup_sizes, gpu.limits) = (&[8, 16, 32], limits::LIMITS);
    // The shader picks barycentrics for each dword, but flat is one bit for a whole slot.
    let rules = &mut gpu.packing;
    (rules.mix_interpolation, rules.mix_sampling, rules.mix_types) = (true, true, true);
    (rules.separate_patch_locations, rules.vectorize) = (true, true);
    gpu
};

/// The bytes of a URB slot.
pub(crate) const SLOT_BYTES: u32 = 16;
/// The bytes of a register of pushed uniforms.
pub(crate) const REGISTER_BYTES: u32 = 32;
/// A shading rate is a width and a height as half floats. This is one pixel by one.
pub(crate) const RATE_1X1: u32 = 0x3c00_3c00;
/// Where the exponents of that width and height start.
pub(crate) const RATE_EXPONENTS: [u32; 2] = [10, 26];
