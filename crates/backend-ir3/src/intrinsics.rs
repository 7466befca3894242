//! Adreno's intrinsics, and the types of their indices.
//!
//! Most have the names of Mesa's own, in `nir_intrinsics.py`, where `vs` is the stage that writes
//! local memory, and `tcs` and `hs` are the control shader. Those for the primitive map, the strides
//! and the buffers' addresses exist only during lowering: in the result they are `load_const_ir3`.

use ir_core::intrinsics::{Access, Align};

ir_core::symbols! {
    /// One of the three dimensions that the driver supplies for a storage image.
    pub enum StrideDim {
        /// The bytes in a pixel.
        Pixel = "pixel",
        /// The bytes from one row to the next.
        Y = "y",
        /// The bytes from one layer or slice to the next.
        Z = "z",
    }
}

ir_core::intrinsics! {
    /// Adreno's intrinsics. Hand this set to a parser to read them.
    pub static IR3: Ir3Op = "ir3";

    /// Reads a register as the hardware filled it before the shader started.
    load_input_reg_ir3 => LoadInputRegIr3 {
        indices: {
            /// Four times the register, plus the component.
            register: u32,
            /// Whether all lanes have the same value.
            uniform: bool,
        },
        result: Scalar,
        flags: [DRIVER_IO, CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Leaves a value in a register, which the hardware reads when the shader has ended.
    store_output_reg_ir3 => StoreOutputRegIr3 {
        srcs: {
            /// What to leave. A 16-bit value goes in the half register.
            value: Scalar,
        },
        indices: {
            /// Four times the register, plus the component.
            register: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Interpolates one dword of the varying store.
    load_varying_ir3 => LoadVaryingIr3 {
        srcs: {
            /// The weight of the second vertex.
            i: F32,
            /// The weight of the third vertex.
            j: F32,
        },
        indices: {
            /// The dword.
            location: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [DRIVER_IO, CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Reads one flat dword of the varying store.
    load_flat_varying_ir3 => LoadFlatVaryingIr3 {
        indices: {
            /// The dword.
            location: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [DRIVER_IO, CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Where a sample lies, from the corner of its pixel.
    load_sample_position_ir3 => LoadSamplePositionIr3 {
        srcs: {
            /// The sample's number.
            sample: U32,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads dwords that the stage before left in local memory.
    load_shared_ir3 => LoadSharedIr3 {
        srcs: {
            /// In bytes.
            offset: U32,
        },
        indices: {
            /// Bytes to add to the offset.
            base: u32,
        },
        result: Vector,
        reads: [INPUT],
        flags: [DRIVER_IO, CAN_ELIMINATE, CAN_REORDER],
    }

    /// Stores dwords in local memory, for the next stage. There is no write mask.
    store_shared_ir3 => StoreSharedIr3 {
        srcs: {
            /// What to store.
            value: Vector,
            /// In bytes.
            offset: U32,
        },
        indices: {
            /// Bytes to add to the offset.
            base: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Loads dwords from a tessellation buffer.
    load_global_ir3 => LoadGlobalIr3 {
        srcs: {
            /// The buffer's address.
            address: U32x2,
            /// In dwords.
            offset: U32,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [DRIVER_IO, CAN_ELIMINATE],
    }

    /// Stores dwords in a tessellation buffer. There is no write mask.
    store_global_ir3 => StoreGlobalIr3 {
        srcs: {
            /// What to store.
            value: Vector,
            /// The buffer's address.
            address: U32x2,
            /// In dwords.
            offset: U32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// The header of a control shader or of the stage before it. Bits 0 to 5 are the local primitive
    /// (16 to 21 in a control shader on an a650), 6 to 10 the vertex, and 11 to 15 the invocation.
    load_tcs_header_ir3 => LoadTcsHeaderIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The header of a geometry shader or of the stage before it. Bits 0 to 5 are the local
    /// primitive, 6 to 10 the vertex, 11 to 15 the invocation, and 16 to 25 the thread.
    load_gs_header_ir3 => LoadGsHeaderIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The patch's number in the tessellation buffers.
    load_rel_patch_id_ir3 => LoadRelPatchIdIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// Where the stage before keeps a slot: an entry of its primitive map.
    load_primitive_location_ir3 => LoadPrimitiveLocationIr3 {
        srcs: {
            /// Entries past the index; less than the count.
            offset: U32,
        },
        indices: {
            /// The map index of the slot.
            index: u32,
            /// How many entries the offset can reach.
            count: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The bytes that a primitive takes in local memory.
    load_vs_primitive_stride_ir3 => LoadVsPrimitiveStrideIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The bytes that a vertex takes in local memory.
    load_vs_vertex_stride_ir3 => LoadVsVertexStrideIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The dwords that a patch takes in the buffer of varyings.
    load_hs_patch_stride_ir3 => LoadHsPatchStrideIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The address of the buffer of varyings.
    load_tess_param_base_ir3 => LoadTessParamBaseIr3 {
        result: U32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The address of the buffer of tessellation levels.
    load_tess_factor_base_ir3 => LoadTessFactorBaseIr3 {
        result: U32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Ends a geometry thread without a vertex.
    kill_thread_ir3 => KillThreadIr3 {
        srcs: {
            /// Whether the thread ends.
            condition: Bool,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Reads one dword of the constant file.
    load_const_ir3 => LoadConstIr3 {
        srcs: {
            /// In dwords.
            offset: U32,
        },
        indices: {
            /// Dwords to add to the offset.
            base: u32,
        },
        result: Scalar,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads from a storage buffer.
    load_ssbo_ir3 => LoadSsboIr3 {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// In bytes.
            offset: U32,
            /// The same offset in dwords, or in components if those are narrower.
            element: U32,
        },
        indices: {
            /// What the offset is a multiple of.
            align: Align,
            /// How it is accessed.
            access: Access,
        },
        result: Vector,
        reads: [SSBO],
        flags: [CAN_ELIMINATE],
    }

    /// Stores to a storage buffer. There is no write mask.
    store_ssbo_ir3 => StoreSsboIr3 {
        srcs: {
            /// What to store.
            value: Vector,
            /// The buffer's index.
            buffer: U32,
            /// In bytes.
            offset: U32,
            /// The same offset in dwords, or in components if those are narrower.
            element: U32,
        },
        indices: {
            /// What the offset is a multiple of.
            align: Align,
            /// How it is accessed.
            access: Access,
        },
        writes: [SSBO],
    }

    /// One stride of a storage image, in bytes. The driver supplies it.
    load_image_stride_ir3 => LoadImageStrideIr3 {
        srcs: {
            /// The image's index in the stage's table.
            image: U32,
        },
        indices: {
            /// Bytes per pixel, y stride or z stride.
            dim: StrideDim,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Pairs a coordinate with its byte offset, as the coordinate of an image load, store or atomic.
    /// The hardware checks the one against the image's size, and goes to the other.
    texel_address_ir3 => TexelAddressIr3 {
        srcs: {
            /// The storage image.
            image: Image,
            /// The texel.
            coord: Ints,
            /// Its offset in bytes.
            offset: U32,
        },
        result: Ints,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
