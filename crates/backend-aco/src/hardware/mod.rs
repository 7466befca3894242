//! Facts about the hardware, which the lowering, the layout and the model share.
//!
//! File names and names in capitals are Mesa's, under `src/amd`.

pub(crate) mod argument;
pub(crate) mod descriptor;
pub(crate) mod format;
pub(crate) mod instructions;
pub(crate) mod limits;
pub(crate) mod registers;

use ir_backend::Hardware;
use ir_builder::Builder;
use ir_core::{AluOp, Value};
use ir_passes::opt::Tuning;

pub(crate) const HARDWARE: Hardware = {
    let mut gpu = Hardware::new("AMD GFX10.3");
    gpu.tuning = Some(Tuning::Amd);
    gpu.subgroup_sizes = &[32, 64];
    gpu.limits = limits::LIMITS;
    // The shader picks the weights for each dword, but a whole input is flat or not.
    gpu.packing.mix_interpolation = true;
    gpu.packing.mix_sampling = true;
    // A flat load from an interpolated input gets the first corner's bits (Mesa's `ac_nir.c`).
    gpu.packing.mix_convergent_flat = true;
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

    /// A dword that has `value` in this field.
    pub(crate) const fn place(self, value: u32) -> u32 {
        assert!(value <= self.mask(), "the value fits its field");
        value << self.first
    }

    /// Builds the code that takes this field out of `word`.
    pub(crate) fn extract(self, b: &mut Builder<'_>, word: Value) -> Value {
        if self.first + self.count == u32::BITS {
            b.ushr_imm(word, self.first)
        } else if self.first == 0 {
            b.iand_imm(word, self.mask())
        } else {
            let first = b.imm_u32(self.first);
            let count = b.imm_u32(self.count);
            b.alu(AluOp::UBitfieldExtract, &[word, first, count])
        }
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

/// The fields of the other packed arguments (`ac_nir_lower_intrinsics_to_args.c`).
pub(crate) mod packed {
    use super::Bits;

    // `wave_info`. The lanes that run the first half are in its low byte.
    pub(crate) const SECOND_HALF_LANES: Bits = Bits::new(8, 8);
    pub(crate) const GEOMETRY_WAVE: Bits = Bits::new(16, 8);
    pub(crate) const WAVE: Bits = Bits::new(24, 4);
    pub(crate) const WAVES: Bits = Bits::new(28, 4);

    // `group_info`. With a geometry shader, the vertices are the most that it can emit.
    pub(crate) const GROUP_NUMBER: Bits = Bits::new(0, 12);
    pub(crate) const GROUP_VERTICES: Bits = Bits::new(12, 9);
    pub(crate) const GROUP_PRIMITIVES: Bits = Bits::new(22, 9);

    /// In `group_size`.
    pub(crate) const COMPUTE_WAVE: Bits = Bits::new(20, 5);

    // `patch_ids`.
    pub(crate) const PATCH: Bits = Bits::new(0, 8);
    pub(crate) const CONTROL_INVOCATION: Bits = Bits::new(8, 5);

    pub(crate) const GEOMETRY_INVOCATION: Bits = Bits::new(0, 5);
    /// In `geometry_state`.
    pub(crate) const PROVOKING_CORNER: Bits = Bits::new(3, 3);

    // `feedback_config`.
    pub(crate) const FEEDBACK_LANES: Bits = Bits::new(16, 7);
    pub(crate) const FEEDBACK_STREAM: Bits = Bits::new(24, 2);
}

/// The argument `tess_state`: `TCS_OFFCHIP_LAYOUT_*` in `radv_shader.h`.
pub(crate) mod tess_state {
    use super::Bits;

    pub(crate) const PATCHES: Bits = Bits::new(0, 7);
    /// One less than the vertices of the patches that the stage reads.
    pub(crate) const LAST_VERTEX: Bits = Bits::new(7, 5);
    /// The size of a per-vertex row of the off-chip ring, in units of its alignment.
    pub(crate) const ROW_SIZE: Bits = Bits::new(12, 5);
    pub(crate) const INPUT_SLOTS: Bits = Bits::new(17, 6);
    pub(crate) const OUTPUT_SLOTS: Bits = Bits::new(23, 6);
}

/// The argument `fragment_state`: `PS_STATE_*` in `radv_shader.h`.
pub(crate) mod fragment_state {
    use super::Bits;

    pub(crate) const SAMPLES: Bits = Bits::new(0, 4);
    /// The samples that the first invocation of a pixel shades.
    pub(crate) const SHADED_SAMPLES: Bits = Bits::new(6, 16);
    /// One less than the corners of the primitive.
    pub(crate) const LAST_CORNER: Bits = Bits::new(22, 2);
    /// Whether the shader runs for each sample. RADV always knows that, and has no such bit.
    pub(crate) const PER_SAMPLE: Bits = Bits::new(24, 1);
}

/// The messages of `sendmsg_amd`: `AC_SENDMSG_*`.
pub(crate) mod message {
    use super::Bits;

    /// A primitive shader asks for room for its exports.
    pub(crate) const ALLOCATE: u32 = 9;
    pub(crate) const ALLOCATED_VERTICES: Bits = Bits::new(0, 11);
    pub(crate) const ALLOCATED_PRIMITIVES: Bits = Bits::new(12, 11);

    // A legacy geometry shader's messages, whose payload is the geometry wave id.
    pub(crate) const CUT: u32 = 0x12;
    pub(crate) const EMIT: u32 = 0x22;
    pub(crate) const DONE: u32 = 3;
    /// The part of a cut or an emit that names its stream.
    pub(crate) const STREAM: Bits = Bits::new(8, 2);
}

/// An entry of the task draw ring: the size of the dispatch, and then a byte that says it is ready.
pub(crate) const TASK_DRAW_BYTES: u32 = 16;
/// The geometry ring interleaves the dwords of this many lanes (`radv_queue.c`).
pub(crate) const GEOMETRY_RING_LANES: u32 = 16;

/// The bits of `SPI_PS_INPUT_ENA`, which says what arguments a fragment shader gets.
pub(crate) mod input_enable {
    pub(crate) const PERSPECTIVE_SAMPLE: u32 = 1 << 0;
    pub(crate) const PERSPECTIVE_CENTRE: u32 = 1 << 1;
    pub(crate) const PERSPECTIVE_CENTROID: u32 = 1 << 2;
    pub(crate) const PULL_MODEL: u32 = 1 << 3;
    pub(crate) const LINEAR_SAMPLE: u32 = 1 << 4;
    pub(crate) const LINEAR_CENTRE: u32 = 1 << 5;
    pub(crate) const LINEAR_CENTROID: u32 = 1 << 6;
    pub(crate) const LINE_STIPPLE: u32 = 1 << 7;
    /// The bits of y, z and w follow it.
    pub(crate) const FRAG_COORD_X: u32 = 1 << 8;
    pub(crate) const FRAG_COORD_W: u32 = FRAG_COORD_X << 3;
    pub(crate) const FRONT_FACE: u32 = 1 << 12;
    pub(crate) const ANCILLARY: u32 = 1 << 13;
    pub(crate) const COVERAGE: u32 = 1 << 14;

    pub(crate) const ANY_WEIGHTS: u32 = 0x7f;

    /// How many registers one bit fills, or no bit.
    pub(crate) const fn registers(bit: u32) -> u32 {
        match bit {
            0 => 0,
            PULL_MODEL => 3,
            _ if bit & ANY_WEIGHTS != 0 => 2,
            _ => 1,
        }
    }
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
