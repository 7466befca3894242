//! Facts about the hardware that the lowerings, the layout and the model share.
//!
//! Their source is Mesa: its compiler ir3 in `src/freedreno/ir3`, and its Vulkan driver Turnip in
//! `src/freedreno/vulkan`. File names in this crate's comments are of those two folders.

pub(crate) mod accesses;
pub(crate) mod features;
pub(crate) mod header;
pub(crate) mod instructions;
pub(crate) mod limits;
pub(crate) mod parameters;

use ir_backend::Hardware;
use ir_core::Stage;
use ir_passes::opt::Tuning;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("Adreno GPUs");
    gpu.tuning = Some(Tuning::Adreno);
    gpu.stages = &[
        Stage::Vertex,
        Stage::TessControl,
        Stage::TessEval,
        Stage::Geometry,
        Stage::Fragment,
        Stage::Compute,
    ];
    gpu.subgroup_sizes = &[64, 128];
    gpu.limits = limits::LIMITS;
    // Every dword of the varying store has its own mode, each load brings its own weights, and
    // dwords have no type. So any varyings may share a slot.
    gpu.packing.mix_flat = true;
    gpu.packing.mix_interpolation = true;
    gpu.packing.mix_sampling = true;
    gpu.packing.mix_types = true;
    // Patch varyings have a part of the tessellation buffer to themselves.
    gpu.packing.separate_patch_locations = true;
    gpu
};

pub(crate) const DWORD_BYTES: u32 = 4;
/// A slot, a register and a row of the constant file are each a vec4.
pub(crate) const VEC4_DWORDS: u32 = 4;
pub(crate) const VEC4_BYTES: u32 = VEC4_DWORDS * DWORD_BYTES;

/// The bits of a geometry thread's flags that hold its vertex's stream (`ir3_nir_lower_tess.c`).
#[cfg(feature = "model")]
pub(crate) const STREAM_MASK: u32 = 0b011;
/// The bit of a geometry thread's flags that says that its vertex starts a strip.
pub(crate) const STARTS_STRIP: u32 = 0b100;

/// The constant file is uploaded, and its length is given, in units of this many vec4s
/// (`const_upload_unit` in `ir3_compiler.c`).
pub(crate) const UPLOAD_VEC4S: u32 = 4;

/// A mask of the lowest `count` components.
pub(crate) fn component_mask(count: u32) -> u32 {
    (1 << count) - 1
}
