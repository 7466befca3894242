//! AMD's intrinsics, and the types of their indices.

use ir_core::intrinsics::{Align, Interpolation, WriteMask};

use crate::{Channels, Numeric};

ir_core::flags! {
    /// What else an export says.
    pub struct ExportFlags {
        /// Each of the first two dwords holds two 16-bit channels.
        COMPRESSED = 0,
        /// It is the last position, the primitive, or a fragment's last export.
        DONE = 1,
        /// The lanes that run it are the fragments that survive.
        VALID_MASK = 2,
    }
}

ir_core::intrinsics! {
    /// AMD's intrinsics. Hand this set to the parser to read them.
    pub static ACO: AcoOp = "aco";

    /// Hands up to four dwords to fixed-function hardware.
    export_amd => ExportAmd {
        srcs: {
            /// The dwords.
            value: U32x4,
        },
        indices: {
            /// Colour 0 to 7, depth 8, null 9, position 12 to 15, primitive 20, parameter 32 to 63.
            target: u32,
            /// A bit for each dword that counts; if compressed, for each 16 bits.
            channels: u32,
            /// What else it says.
            flags: ExportFlags,
        },
        reads: [VISIBLE],
        writes: [OUTPUT],
        flags: [DRIVER_IO, CONVERGENT],
    }

    /// Opens one trip of a loop that exports more vertices than the shader has invocations. The trip
    /// depends only on `thread` and LDS, and the driver runs it on that thread of the workgroup.
    export_as_thread_amd => ExportAsThreadAmd {
        srcs: {
            /// The thread whose exports follow.
            thread: U32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Asks for room for all that the workgroup exports. Its first thread does this, once.
    allocate_exports_amd => AllocateExportsAmd {
        srcs: {
            /// How many threads export a vertex.
            vertices: U32,
            /// How many export a primitive.
            primitives: U32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Launches mesh workgroups, as a task shader ends. Its first thread has the counts.
    launch_meshes_amd => LaunchMeshesAmd {
        srcs: {
            /// Workgroups along x, y and z.
            count: Ints,
        },
        reads: [VISIBLE],
        writes: [OUTPUT],
        flags: [DRIVER_IO, CONVERGENT],
    }

    /// Reads a ring that an earlier stage wrote, at `base` + both offsets + `index` × stride.
    load_buffer_amd => LoadBufferAmd {
        srcs: {
            /// The buffer, with its stride.
            descriptor: U32x4,
            /// Bytes, for each lane.
            vector_offset: U32,
            /// Bytes, for the whole wave.
            scalar_offset: U32,
            /// Strides.
            index: U32,
        },
        indices: {
            /// Bytes.
            base: u32,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO],
    }

    /// Writes a ring or a transform feedback buffer, addressed as by `load_buffer_amd`.
    store_buffer_amd => StoreBufferAmd {
        srcs: {
            /// What to write.
            value: Vector,
            /// The buffer, with its stride.
            descriptor: U32x4,
            /// Bytes, for each lane.
            vector_offset: U32,
            /// Bytes, for the whole wave.
            scalar_offset: U32,
            /// Strides.
            index: U32,
        },
        indices: {
            /// Bytes.
            base: u32,
            /// Which of the value's components to write.
            mask: WriteMask,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Fetches the first channels of a vertex attribute, each converted to 32 bits.
    load_typed_buffer_amd => LoadTypedBufferAmd {
        srcs: {
            /// The buffer, with its stride.
            descriptor: U32x4,
            /// Bytes, for each lane.
            vector_offset: U32,
            /// Bytes, for the whole wave.
            scalar_offset: U32,
            /// Strides.
            index: U32,
        },
        indices: {
            /// Bytes.
            base: u32,
            /// The widths of the channels in memory.
            channels: Channels,
            /// What their bits mean.
            numeric: Numeric,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO],
    }

    /// Reads a table that the driver filled: push constants, or descriptors.
    load_constant_amd => LoadConstantAmd {
        srcs: {
            /// The low half of its address, which is an argument.
            table: U32,
            /// Bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// An argument that the whole wave shares.
    load_scalar_arg_amd => LoadScalarArgAmd {
        indices: {
            /// Its position among the stage's arguments in the layout.
            base: u32,
        },
        result: Scalar,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// An argument that each lane has its own of.
    load_vector_arg_amd => LoadVectorArgAmd {
        indices: {
            /// Its position among the stage's arguments in the layout.
            base: u32,
        },
        result: Scalar,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// Interpolates a dword of a fragment input.
    load_interpolated_input_amd => LoadInterpolatedInputAmd {
        srcs: {
            /// The weights of the second and third vertex.
            barycentric: F32x2,
        },
        indices: {
            /// The input's number.
            base: u32,
            /// Which of its four dwords.
            component: u32,
        },
        result: F32,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// A dword of a fragment input, as the provoking vertex or the primitive has it.
    load_flat_input_amd => LoadFlatInputAmd {
        indices: {
            /// The input's number.
            base: u32,
            /// Which of its four dwords.
            component: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// A dword of a fragment input, as one vertex has it.
    load_input_vertex_amd => LoadInputVertexAmd {
        indices: {
            /// The input's number.
            base: u32,
            /// Which of its four dwords.
            component: u32,
            /// Which vertex.
            vertex: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// The weights of the second and third vertex, away from the pixel's centre.
    load_barycentric_at_offset_amd => LoadBarycentricAtOffsetAmd {
        srcs: {
            /// How far, in pixels.
            offset: F32x2,
        },
        indices: {
            /// How to interpolate.
            mode: Interpolation,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Where a sample is, from its pixel's corner.
    load_sample_position_amd => LoadSamplePositionAmd {
        srcs: {
            /// The sample's number.
            sample: U32,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The descriptor of the ring between the control and the evaluation shader.
    load_ring_tess_offchip_amd => LoadRingTessOffchipAmd {
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Where this workgroup's patches start in that ring.
    load_ring_tess_offchip_offset_amd => LoadRingTessOffchipOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// The descriptor of the ring that the tessellator reads.
    load_ring_tess_factors_amd => LoadRingTessFactorsAmd {
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Where this workgroup's factors start in that ring.
    load_ring_tess_factors_offset_amd => LoadRingTessFactorsOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// The patches in a workgroup.
    load_tcs_num_patches_amd => LoadTcsNumPatchesAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Where a workgroup's per-patch data starts in its part of the ring.
    load_hs_out_patch_data_offset_amd => LoadHsOutPatchDataOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// The bytes of LDS for each vertex of a control shader's input.
    load_lshs_vertex_stride_amd => LoadLshsVertexStrideAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// The bytes of LDS for each vertex of a geometry shader's input.
    load_esgs_vertex_stride_amd => LoadEsgsVertexStrideAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// The patch's number in the control shader's workgroup.
    load_tess_rel_patch_id_amd => LoadTessRelPatchIdAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The threads that made two of a geometry shader's input vertices, 16 bits each.
    load_gs_vertex_offset_amd => LoadGsVertexOffsetAmd {
        indices: {
            /// Which pair.
            base: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The record of the transform feedback buffers that this thread's vertex gets.
    load_streamout_index_amd => LoadStreamoutIndexAmd {
        indices: {
            /// The stream.
            stream: u32,
        },
        result: U32,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }
}
