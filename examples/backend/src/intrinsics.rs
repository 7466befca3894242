//! Toy's instructions for I/O. Each moves one word, at an address that is part of the instruction.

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
}
