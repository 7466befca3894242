//! Facts about the hardware, which the lowering, the layout and the model share.
//!
//! File names and names in capitals are Mesa's, under `src/amd`.

pub(crate) mod argument;
pub(crate) mod format;
pub(crate) mod instructions;
pub(crate) mod limits;

use ir_backend::Hardware;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("AMD GFX10.3");
    gpu.subgroup_sizes = &[32, 64];
    gpu.limits = limits::LIMITS;
    // The shader picks the weights for each dword, but a whole input is flat or not.
    gpu.packing.mix_interpolation = true;
    gpu.packing.mix_sampling = true;
    gpu.packing.mix_types = true;
    gpu.packing.separate_patch_locations = true;
    gpu.packing.vectorize = true;
    gpu
};

pub(crate) const DWORD_BYTES: u32 = 4;
/// The dwords in a slot of LDS or of a ring, and in an export.
pub(crate) const SLOT_DWORDS: u32 = 4;
pub(crate) const SLOT_BYTES: u32 = SLOT_DWORDS * DWORD_BYTES;
/// The size of a buffer descriptor.
pub(crate) const DESCRIPTOR_BYTES: u32 = 16;
/// The vertex streams of a geometry shader.
pub(crate) const STREAMS: [u8; 4] = [0, 1, 2, 3];
/// The half of the first dword of a compressed depth export that has the stencil reference.
pub(crate) const COMPRESSED_STENCIL: Bits = Bits::half(1);

/// Export targets: `V_008DFC_SQ_EXP_*`. The colours start at 0.
pub(crate) mod target {
    pub(crate) const DEPTH: u32 = 8;
    /// Takes no data, and only says which fragments survive.
    pub(crate) const NULL: u32 = 9;
    /// The first of four.
    pub(crate) const POSITION: u32 = 12;
    pub(crate) const PRIMITIVE: u32 = 20;
    /// The first of 32.
    pub(crate) const PARAMETER: u32 = 32;
}

/// A field of a dword: `count` bits, from bit `first` up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

impl Bits {
    pub(crate) const fn new(first: u32, count: u32) -> Self {
        assert!(count > 0 && first + count <= u32::BITS);
        Self { first, count }
    }

    /// The low (0) or the high (1) 16 bits.
    pub(crate) const fn half(which: u32) -> Self {
        Self::new(u16::BITS * which, u16::BITS)
    }

    /// The largest value that the field holds.
    pub(crate) const fn mask(self) -> u32 {
        u32::MAX >> (u32::BITS - self.count)
    }
}

/// The primitive export (`ac_nir_prerast_utils.c`, `ac_nir_lower_ngg_mesh.c`).
pub(crate) mod primitive {
    use super::Bits;

    pub(crate) const MAX_CORNERS: u32 = 3;

    /// In the first dword: the thread that exports the vertex of this corner.
    pub(crate) const fn corner(corner: u32) -> Bits {
        Bits::new(10 * corner, 9)
    }

    /// In the first dword.
    pub(crate) const CULLED: Bits = Bits::new(31, 1);

    // In the second dword, which only a mesh shader exports.
    pub(crate) const LAYER: Bits = Bits::new(17, 3);
    pub(crate) const VIEWPORT: Bits = Bits::new(20, 4);
    pub(crate) const RATE: Bits = Bits::new(28, 4);
}

/// The position export that has the point size in dword 0 (`ac_nir_prerast_utils.c`).
pub(crate) mod misc {
    use super::Bits;

    pub(crate) const RATE_DWORD: u32 = 1;
    pub(crate) const RATE: Bits = Bits::new(2, 4);

    /// The dword that has both the layer and the viewport.
    pub(crate) const LAYER_DWORD: u32 = 2;
    pub(crate) const LAYER: Bits = Bits::half(0);
    pub(crate) const VIEWPORT: Bits = Bits::half(1);
}

/// A shading rate: the logarithms of a fragment's width and height. An export has them in the
/// opposite order to Vulkan.
pub(crate) mod rate {
    use super::Bits;

    pub(crate) const X: Bits = Bits::new(0, 2);
    pub(crate) const Y: Bits = Bits::new(2, 2);
    pub(crate) const API_X: Bits = Bits::new(2, 2);
    pub(crate) const API_Y: Bits = Bits::new(0, 2);
}

/// A fragment's ancillary argument (`ac_nir_lower_intrinsics_to_args.c`).
pub(crate) mod ancillary {
    use super::Bits;

    pub(crate) const RATE_X: Bits = Bits::new(2, 2);
    pub(crate) const RATE_Y: Bits = Bits::new(4, 2);
    pub(crate) const SAMPLE: Bits = Bits::new(8, 4);
    pub(crate) const LAYER: Bits = Bits::new(16, 13);
}

/// The bits of `SPI_PS_INPUT_ENA`, which says what arguments a fragment shader gets.
pub(crate) mod input_enable {
    pub(crate) const PERSPECTIVE_SAMPLE: u32 = 1 << 0;
    pub(crate) const PERSPECTIVE_CENTRE: u32 = 1 << 1;
    pub(crate) const PERSPECTIVE_CENTROID: u32 = 1 << 2;
    pub(crate) const LINEAR_SAMPLE: u32 = 1 << 4;
    pub(crate) const LINEAR_CENTRE: u32 = 1 << 5;
    pub(crate) const LINEAR_CENTROID: u32 = 1 << 6;
    /// The bits of y, z and w follow it.
    pub(crate) const FRAG_COORD_X: u32 = 1 << 8;
    pub(crate) const FRAG_COORD_W: u32 = FRAG_COORD_X << 3;
    pub(crate) const FRONT_FACE: u32 = 1 << 12;
    pub(crate) const ANCILLARY: u32 = 1 << 13;
    pub(crate) const COVERAGE: u32 = 1 << 14;

    pub(crate) const ANY_PERSPECTIVE: u32 = 0xf;
    pub(crate) const ANY_WEIGHTS: u32 = 0x7f;
}

/// The byte that each stream has after a geometry shader's vertex in LDS. Only the shader reads it,
/// so these bits are this backend's choice.
pub(crate) mod vertex_flag {
    /// The vertex is the last corner of a primitive.
    pub(crate) const ENDS_PRIMITIVE: u32 = 1;
    /// That primitive is the second, fourth and so on triangle of its strip.
    pub(crate) const ODD: u32 = 2;
    /// The record holds a vertex of this stream.
    pub(crate) const EMITTED: u32 = 4;
    pub(crate) const STARTS_STRIP: u32 = 8;
}
