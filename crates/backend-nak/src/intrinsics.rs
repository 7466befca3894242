//! NVIDIA's intrinsics, and the types of their indices.
//!
//! They have the names of Mesa's own, in `nir_intrinsics.py`. Most follow an instruction: `ald` and
//! `ast` load and store attributes, `ipa` interpolates one, `ldc` loads a constant, and `isberd` and
//! `isbewr` read and write the ISBE, which is the buffer between stages.

ir_core::flags! {
    /// Which attributes an access reaches.
    pub struct AttributeFlags {
        /// The stage's outputs.
        OUTPUT = 0,
        /// The patch's own space.
        PATCH = 1,
        /// The offset is a physical address, from `al2p_nv`.
        PHYS = 2,
    }
}

ir_core::symbols! {
    /// A part of the buffer between stages.
    pub enum IsbeArea {
        /// Bytes that lead to vertices: their handles, or a mesh's indices.
        Map = "map",
        /// Attributes, and what a task shader launches.
        Attribute = "attr",
    }
}

ir_core::flags! {
    /// How the buffer between stages is reached.
    pub struct IsbeFlags {
        /// The stage's outputs.
        OUTPUT = 0,
        /// It is laid out in rows, each of which holds one attribute of 32 vertices.
        SKEW = 1,
        /// The attribute belongs to a primitive.
        PER_PRIMITIVE = 2,
    }
}

ir_core::symbols! {
    /// How an attribute varies across a primitive.
    pub enum IpaMode {
        /// It is the provoking vertex's.
        Constant = "constant",
        /// Each vertex's value is divided by its w first. The shader multiplies by w again.
        Perspective = "perspective",
        /// Linearly on the screen.
        ScreenLinear = "screen_linear",
    }
}

ir_core::symbols! {
    /// How often an attribute is evaluated.
    pub enum IpaFrequency {
        /// For each pass of the shader over a pixel.
        Pass = "pass",
        /// Once for the primitive.
        Constant = "constant",
    }
}

ir_core::symbols! {
    /// Where in a pixel an attribute is evaluated.
    pub enum IpaPlace {
        /// At the centre.
        Default = "default",
        /// At the centroid of the samples that this pass shades.
        Centroid = "centroid",
        /// At an offset from the centre.
        Offset = "offset",
    }
}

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
            align: ir_core::intrinsics::Align,
        },
        result: Vector,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
