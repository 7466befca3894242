//! Facts about the hardware, which the lowering, the layout and the model share.

pub(crate) mod argument;
pub(crate) mod format;
pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("AMD GFX10.3");
    (gpu.subgroup_sizes, gpu.limits) = (&[32, 64], limits::LIMITS);
    // The shader picks the weights for each dword, but a whole input is flat or not.
    let rules = &mut gpu.packing;
    (rules.mix_interpolation, rules.mix_sampling, rules.mix_types) = (true, true, true);
    (rules.separate_patch_locations, rules.vectorize) = (true, true);
    gpu
};

/// The bytes in a slot of LDS or of a ring, and in a buffer descriptor.
pub(crate) const SLOT_BYTES: u32 = 16;

/// Export targets.
pub(crate) mod target {
    pub(crate) const DEPTH: u32 = 8;
    pub(crate) const NULL: u32 = 9;
    pub(crate) const POSITION: u32 = 12;
    pub(crate) const PRIMITIVE: u32 = 20;
    pub(crate) const PARAMETER: u32 = 32;
}

/// Some bits of a dword.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

impl Bits {
    pub(crate) const fn new(first: u32, count: u32) -> Self {
        Self { first, count }
    }

    pub(crate) const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.count)
    }
}

/// The two dwords of the primitive export.
pub(crate) mod primitive {
    use super::Bits;

    pub(crate) const fn corner(corner: u32) -> Bits {
        Bits::new(10 * corner, 9)
    }

    pub(crate) const CULLED: Bits = Bits::new(31, 1);
    pub(crate) const LAYER: Bits = Bits::new(17, 3);
    pub(crate) const VIEWPORT: Bits = Bits::new(20, 4);
    pub(crate) const RATE: Bits = Bits::new(28, 4);
}

/// The position export that has the point size in x.
pub(crate) mod misc {
    use super::Bits;

    /// In y.
    pub(crate) const RATE: Bits = Bits::new(2, 4);
    /// In z.
    pub(crate) const LAYER: Bits = Bits::new(0, 16);
    pub(crate) const VIEWPORT: Bits = Bits::new(16, 16);
}

/// A fragment's ancillary argument.
pub(crate) mod ancillary {
    use super::Bits;

    pub(crate) const RATE_X: Bits = Bits::new(2, 2);
    pub(crate) const RATE_Y: Bits = Bits::new(4, 2);
    pub(crate) const SAMPLE: Bits = Bits::new(8, 4);
    pub(crate) const LAYER: Bits = Bits::new(16, 13);
}

/// The byte that each stream has after a geometry shader's vertex in LDS.
pub(crate) mod vertex_flag {
    pub(crate) const ENDS_PRIMITIVE: u32 = 1;
    pub(crate) const ODD: u32 = 2;
    pub(crate) const EMITTED: u32 = 4;
    pub(crate) const STARTS_STRIP: u32 = 8;
}
