//! Intel's intrinsics, and the types of their indices.

use ir_core::intrinsics::{Interpolation, Sampling};

use crate::hardware::SLOT_BYTES;

ir_core::symbols! {
    /// How a patch entry is laid out, for an evaluation shader that was compiled without knowing.
    pub enum TessConfig {
        /// The slots before the first vertex.
        PatchSlots = "patch_slots",
        /// The slots of each vertex.
        VertexSlots = "vertex_slots",
        /// The slot of the first vertex's position, which the other built-ins follow.
        BuiltInSlot = "built_in_slot",
    }
}

ir_core::symbols! {
    /// A field of an image's parameters.
    pub enum ImageParam {
        /// The x and y offset of the view.
        Offset = "offset",
        /// Its size, as `image_size` gives it.
        Size = "size",
        /// Bytes per pixel; then the row, horizontal slice and vertical slice strides in pixels.
        Stride = "stride",
        /// The logarithms of a tile's size.
        Tiling = "tiling",
        /// Two shifts whose results are XORed into address bit 6; 0xff turns one off.
        Swizzling = "swizzling",
    }
}

impl ImageParam {
    /// The bytes that one image's parameters take: 16 for each field.
    pub const BYTES: u32 = 80;

    /// Where this field is among them.
    pub const fn offset(self) -> u32 {
        SLOT_BYTES * self as u32
    }
}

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

    /// The patch entry that an evaluation shader reads.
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
    /// each input vertex in turn, or the record of a fragment's mesh primitive.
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
            /// The vertex: 0 is the provoking one.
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
            /// The sample.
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

    /// One field of a storage image's parameters. It resolves to `load_push_data_intel`.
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
}
