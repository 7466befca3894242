//! The intrinsics of semantic I/O. [`IoAccess`](crate::IoAccess) reads any load or store of them.

use super::WriteMask;
use crate::IoSemantics;

crate::symbols! {
    /// How a value varies across a primitive.
    pub enum Interpolation {
        /// Linearly in clip space.
        Perspective = "perspective",
        /// Linearly on the screen.
        Linear = "linear",
    }
}

crate::symbols! {
    /// Where in a pixel a value is taken.
    pub enum Sampling {
        /// At its centre.
        Pixel = "pixel",
        /// Inside the area that the primitive covers.
        Centroid = "centroid",
        /// At the sample being shaded.
        Sample = "sample",
    }
}

crate::intrinsics! {
    /// Semantic I/O: inputs and outputs by API location, in vec4 slots. An access stays within one
    /// slot, where a 64-bit value takes two components and a 16-bit value takes one.
    pub static IO: IoOp = "io";

    /// Reads a vertex attribute, a patch input or a flat fragment input.
    load_input => LoadInput {
        srcs: {
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads an input of one vertex of a patch or a primitive.
    load_per_vertex_input => LoadPerVertexInput {
        srcs: {
            /// Which vertex.
            vertex: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Interpolates a fragment input.
    load_interpolated_input => LoadInterpolatedInput {
        srcs: {
            /// Where and how to interpolate: the result of a `load_barycentric` intrinsic.
            barycentric: F32x2,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads a fragment input as one vertex of the primitive wrote it.
    load_input_vertex => LoadInputVertex {
        srcs: {
            /// Which vertex.
            vertex: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads a fragment input that a mesh shader wrote for the whole primitive.
    load_per_primitive_input => LoadPerPrimitiveInput {
        srcs: {
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads back an output, or with framebuffer fetch the colour already there.
    load_output => LoadOutput {
        srcs: {
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads back an output of one vertex, which another invocation may have written.
    load_per_vertex_output => LoadPerVertexOutput {
        srcs: {
            /// Which vertex.
            vertex: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads back an output of one primitive of a mesh.
    load_per_primitive_output => LoadPerPrimitiveOutput {
        srcs: {
            /// Which primitive.
            primitive: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Reads back an output for one view.
    load_per_view_output => LoadPerViewOutput {
        srcs: {
            /// Which view.
            view: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, SEMANTIC_IO, DIVERGENT],
        check: |_, this, ty| this.io.check(ty),
    }

    /// Writes an output of this vertex, patch or fragment.
    store_output => StoreOutput {
        srcs: {
            /// What to write.
            value: Vector,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
            /// Which of the value's components to write.
            mask: WriteMask,
        },
        writes: [OUTPUT],
        flags: [SEMANTIC_IO],
        check: |shader, this, _| this.io.check(shader.ty(this.value)),
    }

    /// Writes an output of one vertex of a patch or a mesh.
    store_per_vertex_output => StorePerVertexOutput {
        srcs: {
            /// What to write.
            value: Vector,
            /// Which vertex.
            vertex: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
            /// Which of the value's components to write.
            mask: WriteMask,
        },
        writes: [OUTPUT],
        flags: [SEMANTIC_IO],
        check: |shader, this, _| this.io.check(shader.ty(this.value)),
    }

    /// Writes an output of one primitive of a mesh.
    store_per_primitive_output => StorePerPrimitiveOutput {
        srcs: {
            /// What to write.
            value: Vector,
            /// Which primitive.
            primitive: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
            /// Which of the value's components to write.
            mask: WriteMask,
        },
        writes: [OUTPUT],
        flags: [SEMANTIC_IO],
        check: |shader, this, _| this.io.check(shader.ty(this.value)),
    }

    /// Writes an output for one view.
    store_per_view_output => StorePerViewOutput {
        srcs: {
            /// What to write.
            value: Vector,
            /// Which view.
            view: U32,
            /// Slots past the location; less than the slot count.
            offset: U32,
        },
        indices: {
            /// Which input or output.
            io: IoSemantics,
            /// Which of the value's components to write.
            mask: WriteMask,
        },
        writes: [OUTPUT],
        flags: [SEMANTIC_IO],
        check: |shader, this, _| this.io.check(shader.ty(this.value)),
    }

    /// The weights of the second and third vertex, at a standard place in the pixel.
    load_barycentric => LoadBarycentric {
        indices: {
            /// How to interpolate.
            mode: Interpolation,
            /// Where in the pixel.
            place: Sampling,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The weights of the second and third vertex, at one sample.
    load_barycentric_at_sample => LoadBarycentricAtSample {
        srcs: {
            /// The sample's number.
            sample: U32,
        },
        indices: {
            /// How to interpolate.
            mode: Interpolation,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// The weights of the second and third vertex, at an offset from the pixel's centre.
    load_barycentric_at_offset => LoadBarycentricAtOffset {
        srcs: {
            /// The offset from the pixel's centre, in pixels.
            offset: F32x2,
        },
        indices: {
            /// How to interpolate.
            mode: Interpolation,
        },
        result: F32x2,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }
}
