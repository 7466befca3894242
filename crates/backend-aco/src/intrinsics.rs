//! AMD's intrinsics, and the types of their indices.

use ir_core::intrinsics::{Access, Align, AtomicOp, Interpolation, Ordering, Scope, WriteMask};

use crate::{Channels, Numeric, Packing};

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

ir_core::symbols! {
    /// The shape that an image instruction takes its image to have, which fixes its coordinates.
    pub enum ImageDim {
        /// x.
        D1 = "d1",
        /// x and y.
        D2 = "d2",
        /// x, y and z.
        D3 = "d3",
        /// Two coordinates from 1 to 2 within a face, and then 8 × layer + face.
        Cube = "cube",
        /// x and the layer.
        D1Array = "d1_array",
        /// x, y and the layer. A cube that is not sampled has this shape.
        D2Array = "d2_array",
        /// x, y and the sample.
        D2Msaa = "d2_msaa",
        /// x, y, the layer and the sample.
        D2MsaaArray = "d2_msaa_array",
        /// The element of a texel buffer.
        Buffer = "buffer",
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

    /// Reads a vertex buffer, or a ring that an earlier stage wrote, at `base` + both offsets +
    /// `index` × stride.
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
            /// How it is cached.
            access: Access,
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
            /// How it is cached.
            access: Access,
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

    /// Reads push constants, descriptors or an inline block. It is ACO's `load_global_amd`, once
    /// the high half that all the driver's tables share is added to the address.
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

    /// Interpolates a dword of a fragment input: ACO's `load_interpolated_input`.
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

    /// A dword of a fragment input, as the provoking vertex or the primitive has it: ACO's
    /// `load_input`.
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

    /// A dword of a fragment input, as one vertex has it: ACO's `load_input_vertex`.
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

    /// Sends one message from the wave to fixed-function hardware.
    sendmsg_amd => SendmsgAmd {
        srcs: {
            /// What goes in `m0`, which must be the same in all lanes.
            payload: U32,
        },
        indices: {
            /// The message: 9 asks for room for exports; 0x22 emits, 0x12 cuts and 3 ends a
            /// legacy geometry shader, with the stream at bit 8.
            base: u32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO, CONVERGENT],
    }

    /// Counts the bits of `mask` that belong to lower lanes, and adds `start`.
    mbcnt_amd => MbcntAmd {
        srcs: {
            /// A bit for each lane of the wave.
            mask: Int,
            /// What to add.
            start: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Whether this is one of the first lanes of its wave.
    is_subgroup_invocation_lt_amd => IsSubgroupInvocationLtAmd {
        srcs: {
            /// How many, in its low byte. It must be the same in all lanes.
            count: U32,
        },
        result: Bool,
        flags: [CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Leaves a dword in a register, for the part of the shader that runs next.
    store_vector_arg_amd => StoreVectorArgAmd {
        srcs: {
            /// The dword.
            value: Scalar,
        },
        indices: {
            /// Its position among the stage's arguments in the layout.
            base: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Reads the ring table. It is ACO's `load_global_amd`, for memory that never changes.
    load_global_constant_amd => LoadGlobalConstantAmd {
        srcs: {
            /// Where the table is.
            address: U64,
            /// Bytes.
            offset: U32,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a ring that this draw is still writing. It is ACO's `load_buffer_amd`, but keeps
    /// its place among stores and barriers.
    load_ring_amd => LoadRingAmd {
        srcs: {
            /// The buffer, which must be the same in all lanes.
            descriptor: U32x4,
            /// Bytes, for each lane.
            vector_offset: U32,
            /// Bytes, for the whole wave.
            scalar_offset: U32,
        },
        indices: {
            /// How it is cached and ordered.
            access: Access,
        },
        result: Numbers,
        reads: [OUTPUT, TASK_PAYLOAD],
        flags: [CAN_ELIMINATE],
    }

    /// Reads a uniform buffer: ACO's `load_ubo`. Each dword past its end is 0.
    load_ubo_amd => LoadUboAmd {
        srcs: {
            /// The buffer, which must be the same in all lanes.
            descriptor: U32x4,
            /// Bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
        },
        result: Numbers,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a storage buffer: ACO's `load_ssbo`. Each dword past its end is 0.
    load_ssbo_amd => LoadSsboAmd {
        srcs: {
            /// The buffer, which must be the same in all lanes.
            descriptor: U32x4,
            /// Bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
            /// How it is cached and ordered.
            access: Access,
        },
        result: Numbers,
        reads: [SSBO],
        flags: [CAN_ELIMINATE],
    }

    /// Writes a storage buffer: ACO's `store_ssbo`. Each dword past its end is dropped.
    store_ssbo_amd => StoreSsboAmd {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The buffer, which must be the same in all lanes.
            descriptor: U32x4,
            /// Bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
            /// How it is cached and ordered.
            access: Access,
        },
        writes: [SSBO],
    }

    /// An atomic operation on a buffer: ACO's `ssbo_atomic`. Past its end, it does nothing.
    ssbo_atomic_amd => SsboAtomicAmd {
        srcs: {
            /// The buffer, which must be the same in all lanes.
            descriptor: U32x4,
            /// Bytes.
            offset: U32,
        },
        optional: {
            /// The operand.
            data: Numbers,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// The operation.
            op: AtomicOp,
            /// Who sees it as atomic.
            scope: Scope,
            /// The order that it imposes.
            order: Ordering,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
    }

    /// Filters a texture, or gathers one channel of four texels. With no `lod` and no
    /// gradients, the level of detail comes from the quad; a gather takes the first level.
    image_sample_amd => ImageSampleAmd {
        srcs: {
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The other four.
            image_high: U32x4,
            /// The sampler, which must be the same in all lanes.
            sampler: U32x4,
            /// The coordinates that `dim` has. A layer is a whole number.
            coords: Floats,
        },
        optional: {
            /// Texels to add: 6 signed bits in a byte for each axis.
            offset: U32,
            /// What to add to the level of detail.
            bias: F32,
            /// The depth to compare with.
            dref: F32,
            /// How the coordinates change along x; for a cube, within its face.
            ddx: Floats,
            /// The same along y.
            ddy: Floats,
            /// The level of detail.
            lod: F32,
            /// The lowest level of detail to use.
            min_lod: F32,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
            /// A bit for each channel that the result has, or for the one to gather.
            channels: u32,
            /// Whether it gathers.
            gather: bool,
            /// Whether the result is only the residency code, which is 0 if all texels are
            /// there.
            residency: bool,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT],
    }

    /// The mip level that sampling would use, and the level of detail before clamping.
    image_query_lod_amd => ImageQueryLodAmd {
        srcs: {
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The other four.
            image_high: U32x4,
            /// The sampler, which must be the same in all lanes.
            sampler: U32x4,
            /// The coordinates that `dim` has. A layer is a whole number.
            coords: Floats,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT],
    }

    /// Reads a texel of a texture, an input attachment, a fragment mask or a uniform texel
    /// buffer.
    image_fetch_amd => ImageFetchAmd {
        srcs: {
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The coordinates that `dim` has.
            coords: Ints,
        },
        optional: {
            /// The other four, unless it is a texel buffer.
            image_high: U32x4,
            /// The mip level.
            lod: U32,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
            /// A bit for each channel that the result has.
            channels: u32,
            /// Whether the result is only the residency code, which is 0 if all texels are
            /// there.
            residency: bool,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a texel of a storage image or a storage texel buffer.
    image_load_amd => ImageLoadAmd {
        srcs: {
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The coordinates that `dim` has.
            coords: Ints,
        },
        optional: {
            /// The other four, unless it is a texel buffer.
            image_high: U32x4,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
            /// A bit for each channel that the result has.
            channels: u32,
            /// Whether the result is only the residency code, which is 0 if all texels are
            /// there.
            residency: bool,
            /// How it is cached and ordered.
            access: Access,
        },
        result: Vector,
        reads: [IMAGE],
        flags: [CAN_ELIMINATE],
    }

    /// Writes a texel.
    image_store_amd => ImageStoreAmd {
        srcs: {
            /// Its channels.
            value: Vector,
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The coordinates that `dim` has.
            coords: Ints,
        },
        optional: {
            /// The other four, unless it is a texel buffer.
            image_high: U32x4,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
            /// How it is cached and ordered.
            access: Access,
        },
        writes: [IMAGE],
    }

    /// An atomic operation on a texel.
    image_atomic_amd => ImageAtomicAmd {
        srcs: {
            /// The first four dwords of its descriptor, which must be the same in all lanes.
            image: U32x4,
            /// The coordinates that `dim` has.
            coords: Ints,
        },
        optional: {
            /// The other four, unless it is a texel buffer.
            image_high: U32x4,
            /// The operand.
            data: Numbers,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// The shape of the image.
            dim: ImageDim,
            /// The operation.
            op: AtomicOp,
            /// Who sees it as atomic.
            scope: Scope,
            /// The order that it imposes.
            order: Ordering,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
    }

    /// Projects a direction onto a cube. It gives the face's t and s before they are divided,
    /// twice the major axis, and the face's number.
    cube_amd => CubeAmd {
        srcs: {
            /// The direction along x.
            x: F32,
            /// Along y.
            y: F32,
            /// Along z.
            z: F32,
        },
        result: F32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The sine: ACO's `fsin_normalized_2_pi`.
    sin_amd => SinAmd {
        srcs: {
            /// The angle, divided by 2π.
            turns: Float,
        },
        result: Float,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The cosine: ACO's `fcos_normalized_2_pi`.
    cos_amd => CosAmd {
        srcs: {
            /// The angle, divided by 2π.
            turns: Float,
        },
        result: Float,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Packs two channels of a colour: ACO's `pack_half_2x16_rtz_split`, `pack_unorm_2x16` and
    /// the like.
    pack_amd => PackAmd {
        srcs: {
            /// The bits of the first.
            low: U32,
            /// The bits of the second.
            high: U32,
        },
        indices: {
            /// What they become.
            packing: Packing,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Retired: every thread now runs `export_amd` for itself. Opens one trip of a loop that
    /// exports more vertices than the shader has invocations.
    export_as_thread_amd => ExportAsThreadAmd {
        srcs: {
            /// The thread whose exports follow.
            thread: U32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Retired: `sendmsg_amd` asks for the room. Asks for room for all that the workgroup
    /// exports.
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

    /// Retired: `store_buffer_amd` writes the task draw ring. Launches mesh workgroups, as a
    /// task shader ends.
    launch_meshes_amd => LaunchMeshesAmd {
        srcs: {
            /// Workgroups along x, y and z.
            count: Ints,
        },
        reads: [VISIBLE],
        writes: [OUTPUT],
        flags: [DRIVER_IO, CONVERGENT],
    }

    /// Retired: the code computes it with `derivative`. The weights of the second and third
    /// vertex, away from the pixel's centre.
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

    /// Retired: `load_global_constant_amd` reads the ring table. Where a sample is, from its
    /// pixel's corner.
    load_sample_position_amd => LoadSamplePositionAmd {
        srcs: {
            /// The sample's number.
            sample: U32,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Retired: `load_global_constant_amd` reads the ring table. The descriptor of the ring
    /// between the control and the evaluation shader.
    load_ring_tess_offchip_amd => LoadRingTessOffchipAmd {
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: `load_global_constant_amd` reads the ring table. The descriptor of the ring
    /// that the tessellator reads.
    load_ring_tess_factors_amd => LoadRingTessFactorsAmd {
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. Where this workgroup's patches start in
    /// that ring.
    load_ring_tess_offchip_offset_amd => LoadRingTessOffchipOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. Where this workgroup's factors start in
    /// that ring.
    load_ring_tess_factors_offset_amd => LoadRingTessFactorsOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. The patches in a workgroup.
    load_tcs_num_patches_amd => LoadTcsNumPatchesAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. Where a workgroup's per-patch data starts
    /// in its part of the ring.
    load_hs_out_patch_data_offset_amd => LoadHsOutPatchDataOffsetAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. The bytes of LDS for each vertex of a
    /// control shader's input.
    load_lshs_vertex_stride_amd => LoadLshsVertexStrideAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. The bytes of LDS for each vertex of a
    /// geometry shader's input.
    load_esgs_vertex_stride_amd => LoadEsgsVertexStrideAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, UNIFORM],
    }

    /// Retired: it comes from `load_scalar_arg_amd`. The record of the transform feedback
    /// buffers that this thread's vertex gets.
    load_streamout_index_amd => LoadStreamoutIndexAmd {
        indices: {
            /// The stream.
            stream: u32,
        },
        result: U32,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Retired: it comes from `load_vector_arg_amd`. The patch's number in the control shader's
    /// workgroup.
    load_tess_rel_patch_id_amd => LoadTessRelPatchIdAmd {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// Retired: it comes from `load_vector_arg_amd`. The threads that made two of a geometry
    /// shader's input vertices, 16 bits each.
    load_gs_vertex_offset_amd => LoadGsVertexOffsetAmd {
        indices: {
            /// Which pair.
            base: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }
}
