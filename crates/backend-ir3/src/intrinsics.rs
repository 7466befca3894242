//! Adreno's intrinsics, and the types of their indices.
//!
//! Most have the names of Mesa's own, in `nir_intrinsics.py`, where `vs` is the stage that writes
//! local memory, and `tcs` and `hs` are the control shader. Some exist only during lowering, and are
//! `load_const_ir3` in the result; the closed list has those that remain.
//!
//! A *handle* names a descriptor. It is the result of `bindless_resource_ir3`, or else an index into
//! one of the stage's own tables, of textures or of uniform buffers.

use ir_core::Dim;
use ir_core::intrinsics::{Access, Align, AtomicOp};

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

    /// Reads a register as the hardware filled it before the shader started. A 16-bit result is of
    /// the half register. It stands for Mesa's `load_input` and its loads of system values, whose
    /// registers the layout then names.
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

    /// Leaves a value in a register, which the hardware reads when the shader has ended. It stands
    /// for Mesa's `store_output`, and for the operands of `chmask`.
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

    /// Interpolates one dword of the varying store: Mesa's `load_interpolated_input`, or `bary.f`.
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

    /// Reads one flat dword of the varying store: Mesa's `load_input`, or `flat.b`.
    load_flat_varying_ir3 => LoadFlatVaryingIr3 {
        indices: {
            /// The dword.
            location: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [DRIVER_IO, CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Retired: `load_sample_offset_ir3` counts from the pixel's centre, as the hardware does. This
    /// gives where a sample lies from the corner of its pixel.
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

    /// Ends a geometry thread without a vertex: Mesa's `terminate_if`, or `kill`.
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
            /// Dwords to add to the offset. It is below 512 unless the offset is a constant.
            base: u32,
        },
        result: Scalar,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads from a storage buffer.
    load_ssbo_ir3 => LoadSsboIr3 {
        srcs: {
            /// The buffer's handle.
            buffer: U32,
            /// In bytes.
            offset: U32,
            /// The same offset in components, which is what the hardware takes.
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
            /// The buffer's handle.
            buffer: U32,
            /// In bytes.
            offset: U32,
            /// The same offset in components, which is what the hardware takes.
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
    /// Only the pass `lower_image_offsets_ir3` makes it, for a driver that keeps image values. In
    /// compiled code the offset is an operand of the access.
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

    /// Where a sample lies, from the centre of its pixel: `rgetpos`.
    load_sample_offset_ir3 => LoadSampleOffsetIr3 {
        srcs: {
            /// The sample's number.
            sample: U32,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Whether the draw runs the fragment shader for each sample, as 1 or 0. The driver supplies it.
    load_sample_shading_ir3 => LoadSampleShadingIr3 {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads an inline uniform block, until that has its place in the constant file.
    load_inline_block_ir3 => LoadInlineBlockIr3 {
        srcs: {
            /// In bytes.
            offset: U32,
        },
        indices: {
            /// The block's position among those that the stage reads.
            block: u32,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The handle of a descriptor in memory. It is no instruction: its users encode its operands.
    bindless_resource_ir3 => BindlessResourceIr3 {
        srcs: {
            /// In descriptors of 64 bytes.
            index: U32,
        },
        indices: {
            /// Which of the five base addresses it counts from.
            base: u32,
            /// Whether the index may differ between the invocations of a subgroup.
            non_uniform: bool,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Loads dwords from one vec4 of a uniform buffer: Mesa's `load_ubo_vec4`, or `ldc`.
    load_ubo_vec4_ir3 => LoadUboVec4Ir3 {
        srcs: {
            /// The buffer's handle.
            buffer: U32,
            /// In vec4s.
            offset: U32,
        },
        indices: {
            /// The first dword of the vec4 to load.
            component: u32,
        },
        result: Numbers,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// An atomic operation on a dword of a storage buffer. It orders no other access.
    ssbo_atomic_ir3 => SsboAtomicIr3 {
        srcs: {
            /// The buffer's handle.
            buffer: U32,
            /// The offset in dwords.
            element: U32,
            /// The operand.
            data: U32,
        },
        optional: {
            /// What compare-and-swap expects.
            compare: U32,
        },
        indices: {
            /// An exchange, a compare-and-swap, a sum, a minimum, a maximum or a bitwise operation.
            op: AtomicOp,
        },
        result: U32,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
    }

    /// The size of a storage buffer, in the units of its descriptor's format: `resinfo`.
    ssbo_size_ir3 => SsboSizeIr3 {
        srcs: {
            /// The buffer's handle.
            buffer: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Filters a texture, at the level of detail that the quad's coordinates give: `sam` or `samb`.
    sample_ir3 => SampleIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The sampler's handle.
            sampler: U32,
            /// Two coordinates, or three for a volume or a cube. A 1D texture has a y of 0.5.
            coord: Floats,
        },
        optional: {
            /// The depth to compare with.
            dref: F32,
            /// The layer, which the hardware rounds down.
            layer: F32,
            /// Texels to add, for each coordinate.
            offset: Ints,
            /// Added to the level of detail.
            bias: F32,
            /// The lowest level of detail. Past the texture's last level, the result is 0.
            min_lod: F32,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
            /// Whether the result is not the texel but a `u32`, which is 0 if it is resident.
            residency: bool,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Filters a texture, at a level of detail or with gradients: `saml` or `samgq`.
    sample_lod_ir3 => SampleLodIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The sampler's handle.
            sampler: U32,
            /// Two coordinates, or three for a volume or a cube. A 1D texture has a y of 0.5.
            coord: Floats,
        },
        optional: {
            /// The depth to compare with.
            dref: F32,
            /// The layer, which the hardware rounds down.
            layer: F32,
            /// Texels to add, for each coordinate.
            offset: Ints,
            /// The level of detail.
            lod: F32,
            /// How each coordinate changes along x.
            ddx: Floats,
            /// And along y.
            ddy: Floats,
            /// The lowest level of detail. Past the texture's last level, the result is 0.
            min_lod: F32,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
            /// Whether the result is not the texel but a `u32`, which is 0 if it is resident.
            residency: bool,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A plain sample of a 2D texture that the hardware took before the shader started: Mesa's
    /// `tex_prefetch`. It is no instruction. The layout has the registers with the texel, and the
    /// operands only show what was sampled.
    sample_prefetch_ir3 => SamplePrefetchIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The sampler's handle.
            sampler: U32,
            /// Two neighbouring dwords of the varying store.
            coord: F32x2,
        },
        indices: {
            /// Its position in the layout's prefetches.
            number: u32,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// One component, or the comparison, of each of four texels: `gather4r` and its kin.
    gather_ir3 => GatherIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The sampler's handle.
            sampler: U32,
            /// Two coordinates, or three for a volume or a cube. A 1D texture has a y of 0.5.
            coord: Floats,
        },
        optional: {
            /// The depth to compare with.
            dref: F32,
            /// The layer, which the hardware rounds down.
            layer: F32,
            /// Texels to add, for each coordinate.
            offset: Ints,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
            /// Which component.
            component: u32,
            /// Whether the result is not the texel but a `u32`, which is 0 if it is resident.
            residency: bool,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads one texel of a texture: `isam`, `isaml` or `isamm`.
    fetch_ir3 => FetchIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// Two coordinates, or three for a volume. A 1D texture or a buffer has a y of 0.
            coord: Ints,
        },
        optional: {
            /// The layer.
            layer: U32,
            /// Texels to add, for each coordinate.
            offset: Ints,
            /// The mip level, unless it is 0.
            lod: U32,
            /// Which sample of a multisampled texture.
            sample: U32,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
            /// Whether the result is not the texel but a `u32`, which is 0 if it is resident.
            residency: bool,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The mip level that sampling would use, and the level of detail before clamping. It is `getlod`,
    /// whose results the selector converts from 256ths.
    query_lod_ir3 => QueryLodIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The sampler's handle.
            sampler: U32,
            /// Two coordinates, or three for a volume or a cube. A 1D texture has a y of 0.5.
            coord: Floats,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// A texture's width, height and depth, and then its layers or cubes: `getsize`, or `getbuf`.
    texture_size_ir3 => TextureSizeIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
            /// The mip level.
            lod: U32,
        },
        indices: {
            /// The texture's kind.
            dim: Dim,
            /// Whether it is an array.
            arrayed: bool,
        },
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A texture's mip levels in z, and its samples in w: `getinfo`.
    texture_info_ir3 => TextureInfoIr3 {
        srcs: {
            /// The texture's handle.
            texture: U32,
        },
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a texel of a storage image: `ldib`.
    image_load_ir3 => ImageLoadIr3 {
        srcs: {
            /// The image's handle.
            image: U32,
            /// The texel, and then any layer. The faces of cubes are layers.
            coord: Ints,
        },
        optional: {
            /// The texel's place in memory, for parts before the 6xx.
            byte_offset: U32,
        },
        indices: {
            /// The image's kind.
            dim: Dim,
            /// Whether it is an array.
            arrayed: bool,
            /// How it is accessed.
            access: Access,
            /// Whether the result is not the texel but a `u32`, which is 0 if it is resident.
            residency: bool,
        },
        result: Numbers,
        reads: [IMAGE],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Writes a texel of a storage image: `stib`.
    image_store_ir3 => ImageStoreIr3 {
        srcs: {
            /// The image's handle.
            image: U32,
            /// The texel, and then any layer. The faces of cubes are layers.
            coord: Ints,
            /// The texel.
            value: Numbers,
        },
        optional: {
            /// The texel's place in memory, for parts before the 6xx.
            byte_offset: U32,
        },
        indices: {
            /// The image's kind.
            dim: Dim,
            /// Whether it is an array.
            arrayed: bool,
            /// How it is accessed.
            access: Access,
        },
        writes: [IMAGE],
    }

    /// An atomic operation on a texel. It orders no other access.
    image_atomic_ir3 => ImageAtomicIr3 {
        srcs: {
            /// The image's handle.
            image: U32,
            /// The texel, and then any layer. The faces of cubes are layers.
            coord: Ints,
            /// The operand.
            data: U32,
        },
        optional: {
            /// What compare-and-swap expects.
            compare: U32,
            /// The texel's place in memory, for parts before the 6xx.
            byte_offset: U32,
        },
        indices: {
            /// The image's kind.
            dim: Dim,
            /// Whether it is an array.
            arrayed: bool,
            /// An exchange, a compare-and-swap, a sum, a minimum, a maximum or a bitwise operation.
            op: AtomicOp,
        },
        result: U32,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
    }

    /// A storage image's size, and then any layers, with six for each cube: `resinfo`.
    image_size_ir3 => ImageSizeIr3 {
        srcs: {
            /// The image's handle.
            image: U32,
        },
        indices: {
            /// The image's kind.
            dim: Dim,
            /// Whether it is an array.
            arrayed: bool,
        },
        result: Ints,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The product of the low halves of two dwords: `mull.u`.
    umul_16x16_ir3 => Umul16x16Ir3 {
        srcs: {
            /// One factor.
            a: U32,
            /// The other.
            b: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The low half of `a` times the high half of `b`, shifted up by 16, plus a sum: `madsh.m16`.
    imadsh_mix16_ir3 => ImadshMix16Ir3 {
        srcs: {
            /// One factor.
            a: U32,
            /// The other.
            b: U32,
            /// What the product is added to.
            sum: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The product of the low 24 bits of two dwords, each sign-extended: `mul.s24`.
    imul24_ir3 => Imul24Ir3 {
        srcs: {
            /// One factor.
            a: U32,
            /// The other.
            b: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// `imul24_ir3`, plus a sum: `mad.s24`.
    imad24_ir3 => Imad24Ir3 {
        srcs: {
            /// One factor.
            a: U32,
            /// The other.
            b: U32,
            /// What the product is added to.
            sum: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
