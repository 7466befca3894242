//! The GPU's own I/O.

ir_core::intrinsics! {
    /// The example GPU's intrinsics. Hand this set to the parser to read them.
    pub static DEMO: DemoOp = "demo";

    /// Reads one word of the vertex attributes.
    load_attribute_demo => LoadAttributeDemo {
        indices: {
            /// Four times the location, plus the component.
            word: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Writes one word of this vertex.
    store_varying_demo => StoreVaryingDemo {
        srcs: {
            /// What to write.
            value: Scalar,
        },
        indices: {
            /// The word's address in the vertex.
            word: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }

    /// Interpolates one word of the primitive's vertices.
    load_varying_demo => LoadVaryingDemo {
        optional: {
            /// The weights. Without them, the word is the provoking vertex's.
            barycentric: F32x2,
        },
        indices: {
            /// The word's address in each vertex.
            word: u32,
        },
        result: Scalar,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DRIVER_IO, DIVERGENT],
    }

    /// Writes one component of a colour.
    store_color_demo => StoreColorDemo {
        srcs: {
            /// What to write.
            value: Scalar,
        },
        indices: {
            /// Four times the location, plus the component.
            word: u32,
        },
        writes: [OUTPUT],
        flags: [DRIVER_IO],
    }
}
