//! NVIDIA's intrinsics, and the types of their indices.
//!
//! They have the names of Mesa's own, in `nir_intrinsics.py`. Most follow an instruction: `ald` and
//! `ast` load and store attributes, `ipa` interpolates one, `ldc` loads a constant, and `isberd` and
//! `isbewr` read and write the ISBE, which is the buffer between stages. Where Mesa has a texture
//! instruction, an image intrinsic or arithmetic, the name is that of the hardware's instruction.

mod indices;

use ir_core::Dim;
use ir_core::intrinsics::{Access, Align, AtomicOp};

pub use self::indices::{
    AttributeFlags, IpaFrequency, IpaMode, IpaPlace, IsbeArea, IsbeFlags, LodMode, TexOp,
    TexOptions,
};

ir_core::intrinsics! {
    /// NVIDIA's intrinsics. Hand this set to a parser to read them.
    pub static NAK: NakOp = "nak";

    /// Loads 1 to 4 dwords of attributes.
    ald_nv => AldNv {
        srcs: {
            /// An input vertex's handle, an output vertex's lane, or 0.
            vertex: U32,
            /// Bytes past `base`.
            offset: U32,
        },
        indices: {
            /// The address.
            base: u32,
            /// The first address that it can reach.
            range_base: u32,
            /// How many bytes from there it can reach.
            range: u32,
            /// Which attributes.
            flags: AttributeFlags,
        },
        result: Vector,
        reads: [INPUT, OUTPUT],
        flags: [CAN_ELIMINATE, DRIVER_IO, DIVERGENT],
    }

    /// Stores 1 to 4 dwords of attributes.
    ast_nv => AstNv {
        srcs: {
            /// What to store.
            data: Vector,
            /// A control shader's vertex, a geometry shader's handle, or 0.
            vertex: U32,
            /// Bytes past `base`.
            offset: U32,
        },
        indices: {
            /// The address.
            base: u32,
            /// The first address that it can reach.
            range_base: u32,
            /// How many bytes from there it can reach.
            range: u32,
            /// Which attributes.
            flags: AttributeFlags,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// The physical address of an attribute.
    al2p_nv => Al2pNv {
        srcs: {
            /// Bytes past `base`.
            offset: U32,
        },
        indices: {
            /// The address.
            base: u32,
            /// Which attributes.
            flags: AttributeFlags,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO],
    }

    /// Reads a byte or a dword of the buffer between stages.
    isberd_nv => IsberdNv {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The first attribute address that it stands for.
            range_base: u32,
            /// How many bytes of attributes it can stand for.
            range: u32,
            /// Which part of the buffer.
            area: IsbeArea,
            /// How that is reached.
            flags: IsbeFlags,
        },
        result: Scalar,
        reads: [INPUT, OUTPUT],
        flags: [CAN_ELIMINATE, DRIVER_IO, DIVERGENT],
    }

    /// Writes a byte or a dword of the buffer between stages.
    isbewr_nv => IsbewrNv {
        srcs: {
            /// What to write.
            data: Scalar,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The first attribute address that it stands for.
            range_base: u32,
            /// How many bytes of attributes it can stand for.
            range: u32,
            /// Which part of the buffer.
            area: IsbeArea,
            /// How that is reached.
            flags: IsbeFlags,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Interpolates one dword of a fragment's attributes.
    ipa_nv => IpaNv {
        srcs: {
            /// Always 0. Only GPUs before Volta multiply the result by it.
            inverse_w: F32,
            /// For the place `offset`: x and y in 4096ths of a pixel, 16 bits each, x lowest.
            offset: U32,
        },
        indices: {
            /// The address.
            base: u32,
            /// How it varies.
            mode: IpaMode,
            /// How often it is evaluated.
            frequency: IpaFrequency,
            /// Where it is evaluated.
            place: IpaPlace,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// One dword of a fragment's attributes, as vertices 0 and 1 wrote it.
    ldtram_nv => LdtramNv {
        indices: {
            /// The address.
            base: u32,
            /// Gives vertex 2's instead, in x.
            third: bool,
        },
        result: U32x2,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Sets one dword of a fragment's outputs.
    fs_out_nv => FsOutNv {
        srcs: {
            /// Its value.
            data: Scalar,
        },
        indices: {
            /// 16 × colour + 4 × component; 0x80 for the sample mask; 0x84 for depth.
            base: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Hands a fragment's outputs over. It ends the shader.
    copy_fs_outputs_nv => CopyFsOutputsNv {
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Emits the vertex that was stored through a handle, and gives the next handle.
    emit_vertex_nv => EmitVertexNv {
        srcs: {
            /// The current handle, which starts as 0.
            handle: U32,
        },
        indices: {
            /// The stream.
            stream: u32,
        },
        result: U32,
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO, DIVERGENT],
    }

    /// Ends the current strip, and gives the next handle.
    end_primitive_nv => EndPrimitiveNv {
        srcs: {
            /// The current handle.
            handle: U32,
        },
        indices: {
            /// The stream.
            stream: u32,
        },
        result: U32,
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO, DIVERGENT],
    }

    /// Ends a geometry shader.
    final_primitive_nv => FinalPrimitiveNv {
        srcs: {
            /// The last handle.
            handle: U32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Reads a special register. The clock and the helper flag change as the shader runs.
    load_sysval_nv => LoadSysvalNv {
        indices: {
            /// The register's number.
            base: u32,
            /// Whether it can differ within a warp.
            divergent: bool,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CONVERGENT, SYSTEM_VALUE, DIVERGENT],
    }

    /// Loads up to 8 bytes of a constant buffer.
    ldc_nv => LdcNv {
        srcs: {
            /// The bank that the buffer is bound to.
            bank: U32,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset.
            base: u32,
            /// The alignment of their sum.
            align: Align,
        },
        result: Vector,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads up to 8 bytes of a constant buffer that no bank holds. Past its end it gives 0.
    ldcx_nv => LdcxNv {
        srcs: {
            /// The buffer's address and size. It is the same throughout the warp.
            handle: U64,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
        },
        result: Numbers,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads 1, 2, 4, 8 or 16 bytes from an address that is a multiple of that.
    load_global_nv => LoadGlobalNv {
        srcs: {
            /// The address.
            address: U64,
            /// If it is false, nothing is read and the result is 0.
            predicate: Bool,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [GLOBAL],
        flags: [CAN_ELIMINATE],
    }

    /// Stores to an address, in the sizes of `load_global_nv`.
    store_global_nv => StoreGlobalNv {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The address.
            address: U64,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        writes: [GLOBAL],
    }

    /// An atomic operation on 32 or 64 bits at an address.
    global_atomic_nv => GlobalAtomicNv {
        srcs: {
            /// The address.
            address: U64,
            /// The operand.
            data: Scalar,
        },
        optional: {
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The operation: an exchange, a compare-and-swap, a sum, a minimum, a maximum or logic.
            op: AtomicOp,
        },
        result: Scalar,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [Some(this.data), this.compare], ty),
    }

    /// Loads from a compute shader's shared memory, in the sizes of `load_global_nv`.
    load_shared_nv => LoadSharedNv {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [SHARED],
        flags: [CAN_ELIMINATE],
    }

    /// Stores to a compute shader's shared memory, in the sizes of `load_global_nv`.
    store_shared_nv => StoreSharedNv {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        writes: [SHARED],
    }

    /// An atomic operation on shared memory. Only compare-and-swap can have 64 bits.
    shared_atomic_nv => SharedAtomicNv {
        srcs: {
            /// The offset in bytes.
            offset: U32,
            /// The operand.
            data: Scalar,
        },
        optional: {
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The operation: an exchange, a compare-and-swap, a sum, a minimum, a maximum or logic.
            op: AtomicOp,
        },
        result: Scalar,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [Some(this.data), this.compare], ty),
    }

    /// Loads from the thread's own memory, in the sizes of `load_global_nv`.
    load_scratch_nv => LoadScratchNv {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
        },
        result: Numbers,
        reads: [FUNCTION],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Stores to the thread's own memory, in the sizes of `load_global_nv`.
    store_scratch_nv => StoreScratchNv {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset or address.
            base: u32,
            /// The alignment of their sum.
            align: Align,
        },
        writes: [FUNCTION],
    }

    /// Samples, fetches from or asks about a texture. It gives four dwords.
    ///
    /// Its operands fill two vectors of registers. Those that it lacks take no room:
    ///
    /// | `op` | `first` | `second` |
    /// |---|---|---|
    /// | sample, fetch, gather, query_lod | layer and clamp, coordinates | handle, level or bias, offsets, depth, sample |
    /// | gradients | handle, coordinates, layer with the offset above its 16 bits | for each axis, the gradient along x and along y |
    /// | the other queries | handle, level or sample; 0 if there is neither | |
    tex_nv => TexNv {
        srcs: {
            /// The first vector.
            first: Ints,
        },
        optional: {
            /// The second vector.
            second: Ints,
        },
        indices: {
            /// What it does.
            op: TexOp,
            /// `1d`, `2d`, `3d`, `cube` or `buffer`. A cube's longest coordinate is 1 or -1.
            dim: Dim,
            /// How it finds its level of detail.
            lod: LodMode,
            /// Which operands it has.
            options: TexOptions,
            /// The component that a gather gives.
            component: u32,
            /// With `bank`: the bank that holds the handle, above 16 bits of its offset.
            bank_handle: u32,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CONVERGENT],
    }

    /// Loads the first 1, 2 or 4 dwords of a storage image's texel. Out of bounds it gives 0.
    suld_nv => SuldNv {
        srcs: {
            /// The image's index, in the low 20 bits.
            handle: U32,
            /// The texel, and then any layer.
            coords: Ints,
        },
        indices: {
            /// `1d`, `2d`, `3d` or `buffer`.
            dim: Dim,
            /// Whether it has a layer, and whether a load is sparse.
            options: TexOptions,
            /// How the access behaves.
            access: Access,
        },
        result: Any,
        reads: [IMAGE],
        flags: [CAN_ELIMINATE],
    }

    /// Stores the first 1, 2 or 4 dwords of a storage image's texel, unless that is out of bounds.
    sust_nv => SustNv {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The image's index, in the low 20 bits.
            handle: U32,
            /// The texel, and then any layer.
            coords: Ints,
        },
        indices: {
            /// `1d`, `2d`, `3d` or `buffer`.
            dim: Dim,
            /// Whether it has a layer, and whether a load is sparse.
            options: TexOptions,
            /// How the access behaves.
            access: Access,
        },
        writes: [IMAGE],
    }

    /// An atomic operation on a texel of 32 or 64 bits.
    suatom_nv => SuatomNv {
        srcs: {
            /// The image's index, in the low 20 bits.
            handle: U32,
            /// The texel, and then any layer.
            coords: Ints,
            /// The operand.
            data: Scalar,
        },
        optional: {
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// `1d`, `2d`, `3d` or `buffer`.
            dim: Dim,
            /// Whether it has a layer, and whether a load is sparse.
            options: TexOptions,
            /// The operation: an exchange, a compare-and-swap, a sum, a minimum, a maximum or logic.
            op: AtomicOp,
        },
        result: Scalar,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [Some(this.data), this.compare], ty),
    }

    /// A product that is rounded towards zero.
    fmul_rtz_nv => FmulRtzNv {
        srcs: {
            /// One factor.
            a: F32,
            /// The other.
            b: F32,
        },
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The sine of an angle in whole turns.
    sin_nv => SinNv {
        srcs: {
            /// The angle over 2π.
            turns: F32,
        },
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The cosine of an angle in whole turns.
    cos_nv => CosNv {
        srcs: {
            /// The angle over 2π.
            turns: F32,
        },
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The low 32 bits of `a * b + c`.
    imad_nv => ImadNv {
        srcs: {
            /// One factor.
            a: U32,
            /// The other.
            b: U32,
            /// What the product is added to.
            c: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// `a + (b << shift)`, in 32 or 64 bits.
    lea_nv => LeaNv {
        srcs: {
            /// What is not shifted.
            a: Int,
            /// What is shifted.
            b: Int,
        },
        indices: {
            /// By how many bits.
            shift: u32,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A bit for each active lane that has the same value as this one.
    match_any_nv => MatchAnyNv {
        srcs: {
            /// The value.
            value: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Waits until a value has arrived, so that the next instruction starts after that.
    ssa_bar_nv => SsaBarNv {
        srcs: {
            /// The value.
            value: U32,
        },
        flags: [CONVERGENT],
    }
}
