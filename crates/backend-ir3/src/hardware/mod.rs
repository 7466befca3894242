//! Facts about the hardware that lowering and the model share.

pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;

pub(crate) const HARDWARE: Hardware = {
    use ir_core::Stage::*;
    let mut gpu = Hardware::new("Adreno GPUs");
    gpu.stages = &[Vertex, TessControl, TessEval, Geometry, Fragment, Compute];
    (gpu.subgroup_sizes, gpu.limits) = (&[64, 128], limits::LIMITS);
    // Every dword of the varying store has its own mode, and each load brings its own weights.
    let rules = &mut gpu.packing;
    (rules.mix_flat, rules.mix_interpolation, rules.mix_sampling) = (true, true, true);
    (rules.mix_types, rules.separate_patch_locations) = (true, true);
    gpu
};

/// A field of the header that local memory is addressed by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeaderField {
    pub(crate) shift: u32,
    pub(crate) bits: u32,
}

impl HeaderField {
    pub(crate) const VERTEX: Self = Self { shift: 6, bits: 5 };
    pub(crate) const INVOCATION: Self = Self { shift: 11, bits: 5 };
    pub(crate) const THREAD: Self = Self {
        shift: 16,
        bits: 10,
    };

    /// The primitive's place in local memory.
    pub(crate) fn primitive(stage: ir_core::Stage, a650: bool) -> Self {
        Self {
            shift: if a650 && stage == ir_core::Stage::TessControl {
                16
            } else {
                0
            },
            bits: 6,
        }
    }

    pub(crate) fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }
}

/// In a geometry thread's flags, whose low bits are the stream.
pub(crate) const STARTS_STRIP: u32 = 4;

/// Dwords of the driver parameters.
pub(crate) mod parameter {
    pub(crate) const DRAW_ID: u32 = 0;
    pub(crate) const BASE_VERTEX: u32 = 1;
    pub(crate) const BASE_INSTANCE: u32 = 2;

    pub(crate) const GROUP_COUNT: u32 = 0;
    pub(crate) const BASE_GROUP: u32 = 4;
}

/// Dwords of the primitive parameters.
pub(crate) mod primitive {
    pub(crate) const PRIMITIVE_STRIDE: u32 = 0;
    pub(crate) const VERTEX_STRIDE: u32 = 1;
    pub(crate) const PATCH_STRIDE: u32 = 2;
    pub(crate) const PATCH_VERTICES: u32 = 3;
    pub(crate) const PARAM_BASE: u32 = 4;
    pub(crate) const FACTOR_BASE: u32 = 6;
}
