//! What the hardware has, and how much of it. File names are Mesa's, under `src/intel`.

pub(crate) mod features;
pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;
use ir_passes::opt::Tuning;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("Intel GPUs");
    gpu.tuning = Some(Tuning::Intel);
    gpu.subgroup_sizes = &[8, 16, 32];
    gpu.limits = limits::LIMITS;
    // The shader picks barycentrics for each dword, but flat is one bit for a whole slot.
    gpu.packing.mix_interpolation = true;
    gpu.packing.mix_sampling = true;
    gpu.packing.mix_types = true;
    gpu.packing.separate_patch_locations = true;
    gpu.packing.vectorize = true;
    gpu
};

pub(crate) const DWORD_BYTES: u32 = 4;
/// The dwords of a URB slot.
pub(crate) const SLOT_DWORDS: u32 = 4;
pub(crate) const SLOT_BYTES: u32 = SLOT_DWORDS * DWORD_BYTES;
/// Pushed inputs, headers and the vertices within an entry are measured in pairs of slots.
pub(crate) const PAIR_SLOTS: u32 = 2;
/// The size of an entry is programmed in units of this many bytes.
pub(crate) const ENTRY_UNIT_BYTES: u32 = 64;
/// The bytes of a register of pushed uniforms.
pub(crate) const REGISTER_BYTES: u32 = 32;
/// The steps into which an interpolation offset divides a pixel (`brw_nir.c`).
pub(crate) const OFFSET_STEPS: u32 = 16;
/// The slots of a task's entry that say how many mesh workgroups to launch.
pub(crate) const TASK_HEADER_SLOTS: u32 = 2;
/// The lanes of a vertex, tessellation or geometry thread (`brw_geometry_stage_dispatch_width`).
pub(crate) const GEOMETRY_WIDTH: u32 = 8;
/// The dwords of inline data that a compute, task or mesh thread gets.
pub(crate) const INLINE_DWORDS: usize = 8;
/// The bytes of a fragment's payload for each attribute: a plane of four dwords for each component.
pub(crate) const ATTRIBUTE_BYTES: u32 = 64;
/// Where a plane has the value at the provoking vertex.
pub(crate) const PLANE_ORIGIN_BYTE: u32 = 12;
/// Where the indices start in a mesh's entry, after the primitive count.
pub(crate) const FIRST_INDEX_DWORD: u32 = 1;

/// A shading rate. Vulkan gives the logarithms of a fragment's width and height, and the hardware
/// takes the sizes as two half floats. So each logarithm is added to the exponent of a 1.0.
pub(crate) mod rate {
    pub(crate) const ONE_BY_ONE: u32 = 0x3c00_3c00;

    pub(crate) const API_WIDTH_MASK: u32 = 0b1100;
    pub(crate) const API_HEIGHT_MASK: u32 = 0b0011;

    /// The lowest bit of a half float's exponent.
    const EXPONENT_BIT: u32 = 10;
    /// How far the API's width is below the exponent of the low half.
    pub(crate) const WIDTH_SHIFT: u32 = EXPONENT_BIT - API_WIDTH_MASK.trailing_zeros();
    /// How far the API's height is below the exponent of the high half.
    pub(crate) const HEIGHT_SHIFT: u32 = EXPONENT_BIT + u16::BITS;
}
