//! Intel's intrinsics, and the types of their indices.

mod indices;

use ir_core::intrinsics::{Access, Align, AtomicOp, Interpolation, Ordering, Sampling, Scope};
use ir_core::{Dim, ImageFormat};

pub use self::indices::{
    DriverField, Heap, ImageParam, Relocation, SamplerMessage, TessConfig, fs_config,
};

ir_core::intrinsics! {
    /// Intel's intrinsics. Hand this set to the parser to read them.
    pub static BRW: BrwOp = "brw";

    /// Reads a slot of a URB entry that an earlier stage wrote.
    load_urb_vec4_intel => LoadUrbVec4Intel {
        srcs: {
            /// The entry.
            handle: U32,
            /// The slot.
            offset: U32,
        },
        indices: {
            /// Added to the slot.
            base: u32,
        },
        result: U32x4,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Reads a slot of the stage's own entry, which may still change.
    load_urb_output_vec4_intel => LoadUrbOutputVec4Intel {
        srcs: {
            /// The entry.
            handle: U32,
            /// The slot.
            offset: U32,
        },
        indices: {
            /// Added to the slot.
            base: u32,
        },
        result: U32x4,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, DRIVER_IO, DIVERGENT],
    }

    /// Writes some dwords of one slot, or of two neighbours.
    store_urb_vec4_intel => StoreUrbVec4Intel {
        srcs: {
            /// The first slot's dwords.
            value: U32x4,
            /// The entry.
            handle: U32,
            /// The first slot.
            offset: U32,
            /// A bit for each dword to write.
            channels: U32,
        },
        optional: {
            /// The second slot's dwords.
            upper: U32x4,
        },
        indices: {
            /// Added to the slot.
            base: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// The patch entry that an evaluation shader reads, or the task's entry for a mesh shader.
    load_urb_input_handle_intel => LoadUrbInputHandleIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The entry of one input vertex of a control or geometry shader.
    load_urb_input_handle_indexed_intel => LoadUrbInputHandleIndexedIntel {
        srcs: {
            /// The vertex.
            vertex: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The entry that this invocation writes.
    load_urb_output_handle_intel => LoadUrbOutputHandleIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// Reads input that is already in registers: vertex elements, the pushed slots of a patch or of
    /// each input vertex in turn; or the record of a fragment's mesh primitive, and then 64 bytes for
    /// each of its attributes.
    load_attribute_payload_intel => LoadAttributePayloadIntel {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Reads a number that the driver supplies at draw time.
    load_tess_config_intel => LoadTessConfigIntel {
        indices: {
            /// Which.
            field: TessConfig,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// The plane `d` of an interpolated dword, whose value is `d.x + d.y * bary.y + d.z * bary.x`.
    load_fs_input_interp_deltas_intel => LoadFsInputInterpDeltasIntel {
        srcs: {
            /// The attribute.
            attribute: U32,
        },
        indices: {
            /// Its dword.
            component: u32,
        },
        result: Floats,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// One vertex's dword of a flat attribute.
    load_fs_input_flat_intel => LoadFsInputFlatIntel {
        srcs: {
            /// The attribute.
            attribute: U32,
            /// The vertex. Generation 12.5 has only 0, the provoking one.
            vertex: U32,
        },
        indices: {
            /// Its dword.
            component: u32,
        },
        result: U32,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Barycentrics from the thread's payload. The layout's mask must ask for them.
    load_barycentric_intel => LoadBarycentricIntel {
        indices: {
            /// With or without perspective.
            mode: Interpolation,
            /// Where in the pixel.
            place: Sampling,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// Asks the pixel interpolator for the barycentrics at a sample.
    load_barycentric_at_sample_intel => LoadBarycentricAtSampleIntel {
        srcs: {
            /// The sample, which is the same in all active lanes.
            sample: U32,
        },
        indices: {
            /// With or without perspective.
            mode: Interpolation,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Asks the pixel interpolator for the barycentrics near the centre.
    load_barycentric_at_offset_intel => LoadBarycentricAtOffsetIntel {
        srcs: {
            /// Sixteenths of a pixel, from -8 to 7.
            offset: U32x2,
        },
        indices: {
            /// With or without perspective.
            mode: Interpolation,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Sends a fragment to one render target.
    store_render_target_intel => StoreRenderTargetIntel {
        srcs: {
            /// The colour's dwords.
            color: U32x4,
        },
        optional: {
            /// The second source of dual-source blending.
            second: U32x4,
            /// The alpha of target 0, for coverage.
            alpha: Scalar,
            /// The sample mask.
            sample_mask: Scalar,
            /// The depth.
            depth: Scalar,
            /// The stencil reference.
            stencil: Scalar,
        },
        indices: {
            /// The render target.
            target: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Reads the uniforms that were pushed into registers.
    load_push_data_intel => LoadPushDataIntel {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset.
            base: u32,
            /// How many bytes from `base` it can reach.
            range: u32,
        },
        result: Vector,
        reads: [PUSH_CONSTANT],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// One field of a storage image's parameters, for generations 7 and 8. It resolves to pushed
    /// data, so it is not on the closed list.
    load_image_param_intel => LoadImageParamIntel {
        srcs: {
            /// The image's position in the layout's list.
            image: U32,
        },
        indices: {
            /// Which field.
            field: ImageParam,
        },
        result: Ints,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A dword that the driver pushes. It resolves to pushed data, so it is not on the closed list.
    load_driver_value_intel => LoadDriverValueIntel {
        srcs: {
            /// Added to `first`.
            offset: U32,
        },
        indices: {
            /// Which series.
            field: DriverField,
            /// The first of the series that it can read.
            first: u32,
            /// How many it can read.
            count: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads the 32 bytes that a compute, task or mesh thread gets in place of pushed registers.
    load_inline_data_intel => LoadInlineDataIntel {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Added to the offset.
            base: u32,
            /// How many bytes from `base` it can reach.
            range: u32,
        },
        result: Vector,
        reads: [PUSH_CONSTANT],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A constant that is known only once the code is uploaded.
    load_reloc_const_intel => LoadRelocConstIntel {
        indices: {
            /// Which.
            which: Relocation,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads memory that does not change, at an address. Mesa calls it `load_global_constant`.
    load_global_constant_intel => LoadGlobalConstantIntel {
        srcs: {
            /// The address.
            address: U64,
        },
        indices: {
            /// Its alignment.
            align: Align,
        },
        result: Numbers,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Marks a number as the offset of a state in a heap, and not an index of a table. It makes no
    /// instruction: the selector looks for it at each message that takes a surface or a sampler.
    resource_intel => ResourceIntel {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// Which heap.
            heap: Heap,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A sampler message that reads the coordinates of the whole quad.
    /// A result that is a struct also asks for residency: it has a bit for each lane, and then the texel.
    sample_intel => SampleIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// An index of the sampler table or a `resource_intel`, the same in all active lanes.
            sampler: U32,
            /// The coordinates, and then any layer. A cube's direction has a largest magnitude of 1.
            coord: Floats,
        },
        optional: {
            /// Added to the level of detail.
            bias: F32,
            /// The depth to compare with.
            reference: F32,
            /// The lowest level to read.
            min_lod: F32,
            /// Signed texel offsets for the header, the same in all active lanes: u in bits 8 to 11,
            /// v in 4 to 7 and r in 0 to 3.
            offset: U32,
        },
        indices: {
            /// Which message.
            message: SamplerMessage,
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// A sampler message that filters or gathers, and needs no other lane.
    /// A result that is a struct also asks for residency: it has a bit for each lane, and then the texel.
    sample_explicit_intel => SampleExplicitIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// An index of the sampler table or a `resource_intel`, the same in all active lanes.
            sampler: U32,
            /// The coordinates, and then any layer. A cube's direction has a largest magnitude of 1.
            coord: Floats,
        },
        optional: {
            /// The level of detail.
            lod: F32,
            /// How the coordinates change along x.
            ddx: Floats,
            /// How they change along y.
            ddy: Floats,
            /// The depth to compare with.
            reference: F32,
            /// Signed texel offsets for the header, the same in all active lanes: u in bits 8 to 11,
            /// v in 4 to 7 and r in 0 to 3.
            offset: U32,
        },
        indices: {
            /// Which message.
            message: SamplerMessage,
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
            /// The channel to gather.
            channel: u32,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A sampler message that reads one texel, with no sampler state.
    /// A result that is a struct also asks for residency: it has a bit for each lane, and then the texel.
    fetch_intel => FetchIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// The coordinates, and then any layer.
            coord: Ints,
        },
        optional: {
            /// The level.
            lod: U32,
            /// The sample.
            sample: Int,
            /// What `ld_mcs` gave for the texel, as four halves.
            mcs: Ints,
        },
        indices: {
            /// Which message.
            message: SamplerMessage,
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A sampler message that asks about a surface. A null one gives 0. A uniform or storage buffer
    /// gives its size rounded up to dwords, plus the number of bytes that rounding added.
    query_surface_intel => QuerySurfaceIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
        },
        indices: {
            /// Which message.
            message: SamplerMessage,
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
        },
        result: U32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a texel of a storage image, which the hardware converts. A cube is an array of faces.
    image_load_intel => ImageLoadIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// The coordinates, and then any layer.
            coord: Ints,
        },
        indices: {
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
            /// The format of the surface state, if the shader declares one.
            format: ImageFormat,
            /// How the access behaves.
            access: Access,
            /// The invocations that it is coherent among.
            scope: Scope,
        },
        result: Numbers,
        reads: [IMAGE],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Writes a texel of a storage image.
    image_store_intel => ImageStoreIntel {
        srcs: {
            /// The texel.
            value: Numbers,
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// The coordinates, and then any layer.
            coord: Ints,
        },
        indices: {
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
            /// The format of the surface state, if the shader declares one.
            format: ImageFormat,
            /// How the access behaves.
            access: Access,
            /// The invocations that it is coherent among.
            scope: Scope,
        },
        writes: [IMAGE],
    }

    /// A 32-bit atomic operation on a texel.
    image_atomic_intel => ImageAtomicIntel {
        srcs: {
            /// An index of the binding table or a `resource_intel`, the same in all active lanes.
            surface: U32,
            /// The coordinates, and then any layer.
            coord: Ints,
        },
        optional: {
            /// The operand.
            data: Scalar,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// How the image is addressed.
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
            /// The format of the surface state, if the shader declares one.
            format: ImageFormat,
            /// The operation.
            op: AtomicOp,
            /// The invocations that it is atomic among.
            scope: Scope,
            /// The order that it imposes.
            order: Ordering,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// Reads at most a dword of the thread's scratch memory, in which the lanes' dwords alternate.
    load_scratch_intel => LoadScratchIntel {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        result: Scalar,
        reads: [FUNCTION],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Writes at most a dword of the thread's scratch memory.
    store_scratch_intel => StoreScratchIntel {
        srcs: {
            /// What to write.
            value: Scalar,
            /// The offset in bytes.
            offset: U32,
        },
        writes: [FUNCTION],
    }

    /// The stage's `dispatch_width`.
    load_simd_width_intel => LoadSimdWidthIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// The state of a fragment shader that is known only when drawing. The module `fs_config` has its bits.
    load_fs_config_intel => LoadFsConfigIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// A fragment's pixel, as two 16-bit integers. Mesa calls it `load_pixel_coord`.
    load_pixel_coord_intel => LoadPixelCoordIntel {
        result: Ints,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// A fragment's depth. Mesa calls it `load_frag_coord_z`.
    load_frag_coord_z_intel => LoadFragCoordZIntel {
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The w of `frag_coord`. Mesa calls it `load_frag_coord_w`.
    load_frag_coord_w_intel => LoadFragCoordWIntel {
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The position of a task or mesh invocation among the lanes of its workgroup's threads.
    load_local_invocation_index_intel => LoadLocalInvocationIndexIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The number of a task or mesh workgroup in its grid, x fastest. Mesa calls it
    /// `load_workgroup_index`.
    load_workgroup_index_intel => LoadWorkgroupIndexIntel {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// A field of fewer than 32 bits: Mesa's `ubfe` and `ibfe`. Both counts are taken modulo 32.
    bitfield_extract_intel => BitfieldExtractIntel {
        srcs: {
            /// The word.
            value: U32,
            /// The field's lowest bit.
            offset: U32,
            /// Its width.
            bits: U32,
        },
        indices: {
            /// Whether it is sign-extended.
            signed: bool,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
