//! Toy's instructions for I/O and for resources. Each load and store moves one word.

ir_backend::ir_core::intrinsics! {
    /// Toy's intrinsics. Hand this set to the parser to read them.
    pub static TOY: ToyOp = "toy";

    /// Reads a word of this vertex's attributes.
    load_attribute_toy => LoadAttributeToy {
        indices: {
            /// Its address among the attributes.
            word: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Writes a word of this vertex's record.
    store_vertex_toy => StoreVertexToy {
        srcs: {
            /// What to write.
            value: Scalar,
        },
        indices: {
            /// Its address in the record.
            word: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Interpolates a word between the records of the primitive's vertices.
    load_varying_toy => LoadVaryingToy {
        optional: {
            /// The weights of the second and third vertex. Without them, it is the first's word.
            barycentric: F32x2,
        },
        indices: {
            /// Its address in each record.
            word: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Writes a word of this fragment's colours.
    store_color_toy => StoreColorToy {
        srcs: {
            /// What to write.
            value: Scalar,
        },
        indices: {
            /// Its address among the colours.
            word: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Reads the handle of a buffer, an image or a sampler from a table that the driver has bound.
    load_handle_toy => LoadHandleToy {
        srcs: {
            /// Where it lies in the table, in bytes.
            offset: U32,
        },
        indices: {
            /// Which table.
            table: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a word of a uniform buffer.
    load_buffer_toy => LoadBufferToy {
        srcs: {
            /// The buffer's handle.
            handle: U32,
            /// The word's offset in bytes, which is a multiple of 4.
            offset: U32,
        },
        result: Scalar,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Filters a 2D texture, at the level of detail that the quad's coordinates give.
    sample_toy => SampleToy {
        srcs: {
            /// The image's handle.
            image: U32,
            /// The sampler's handle.
            sampler: U32,
            /// From 0 to 1 across the image.
            u: F32,
            /// From 0 to 1 down the image.
            v: F32,
        },
        result: Floats,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }
}
