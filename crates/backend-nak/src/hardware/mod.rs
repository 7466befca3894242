//! Facts about the hardware.

pub(crate) mod address;
pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("NVIDIA GPUs");
    gpu.limits = limits::LIMITS;
    // Each component has its own mode in the header, and all are untyped dwords.
    let rules = &mut gpu.packing;
    (rules.mix_flat, rules.mix_interpolation, rules.mix_sampling) = (true, true, true);
    (
        rules.mix_types,
        rules.separate_patch_locations,
        rules.vectorize,
    ) = (true, true, true);
    gpu
};

/// The invocations in a subgroup.
pub(crate) const WARP: u32 = 32;
/// An interpolation offset is in these parts of a pixel.
pub(crate) const OFFSET_STEPS: u32 = 4096;

/// The special registers.
pub(crate) mod register {
    pub(crate) const LANE: u32 = 0x00;
    /// Byte 1 is the number of vertices in an input patch.
    pub(crate) const PRIMITIVE_TYPE: u32 = 0x10;
    pub(crate) const INVOCATION_ID: u32 = 0x11;
    pub(crate) const HELPER: u32 = 0x13;
    /// Byte 0 is the primitive's place in the map of vertices, and byte 2 its size there.
    pub(crate) const INVOCATION_INFO: u32 = 0x1d;
    pub(crate) const LOCAL_ID: u32 = 0x21;
    pub(crate) const WORKGROUP_ID: u32 = 0x25;
    /// The eq, lt, le, gt and ge masks.
    pub(crate) const MASKS: u32 = 0x38;
    pub(crate) const CLOCK: u32 = 0x50;
    /// Bytes 1 and 2 are a fragment's width and height in pixels.
    pub(crate) const SHADING_RATE: u32 = 0x84;

    use ir_core::BuiltIn;

    pub(crate) const MASK_ORDER: [BuiltIn; 5] = [
        BuiltIn::SUBGROUP_EQ_MASK,
        BuiltIn::SUBGROUP_LT_MASK,
        BuiltIn::SUBGROUP_LE_MASK,
        BuiltIn::SUBGROUP_GT_MASK,
        BuiltIn::SUBGROUP_GE_MASK,
    ];
}

/// Byte offsets in the buffer between a task or mesh shader and the next stage.
pub(crate) mod isbe {
    /// In the attribute area: the workgroup's number in its grid.
    pub(crate) const WORKGROUP_INDEX: u32 = 0;
    /// In the attribute area: how many workgroups a task shader launches.
    pub(crate) const LAUNCH_TOTAL: u32 = 4;
    /// In the attribute area: that grid's size along x, y and z.
    pub(crate) const LAUNCH_SIZE: u32 = 8;
    /// In the map area. A whole dword goes there, but it does not reach the indices.
    pub(crate) const PRIMITIVE_COUNT: u32 = 3;
    /// In the map area.
    pub(crate) const INDICES: u32 = 4;
}
