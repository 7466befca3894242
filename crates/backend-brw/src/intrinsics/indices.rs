//! The types of the intrinsics' indices.

use crate::hardware::SLOT_BYTES;

ir_core::symbols! {
    /// What a tessellation shader learns of its patch only when it runs.
    pub enum TessConfig {
        /// The slots before the first vertex.
        PatchSlots = "patch_slots",
        /// The slots of each vertex.
        VertexSlots = "vertex_slots",
        /// The slot of the first vertex's position, which the other built-ins follow.
        BuiltInSlot = "built_in_slot",
        /// The vertices of the patch that the control shader reads.
        InputVertices = "input_vertices",
        /// The vertices of the patch that it writes.
        OutputVertices = "output_vertices",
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

ir_core::symbols! {
    /// A heap that a `resource_intel` counts from.
    pub enum Heap {
        /// The bindless surface states.
        Surface = "surface",
        /// The bindless sampler states.
        Sampler = "sampler",
        /// The driver's own surface states.
        Internal = "internal",
    }
}

ir_core::symbols! {
    /// A number that the driver patches into the machine code when it uploads that.
    pub enum Relocation {
        /// The low half of the address of the shader's constant data.
        ConstantDataLow = "constant_data_low",
        /// The high half. The data must not cross a multiple of 4 GiB.
        ConstantDataHigh = "constant_data_high",
        /// An internal surface state, which shows the whole bindless surface heap as a buffer.
        HeapView = "heap_view",
    }
}

ir_core::symbols! {
    /// A series of dwords that the driver pushes.
    pub enum DriverField {
        /// For each slot, where its set starts in the bindless surface heap. It is a multiple of 64.
        SurfaceOffset = "surface_offset",
        /// For each slot, where its set starts in the bindless sampler heap.
        SamplerOffset = "sampler_offset",
        /// Each dynamic offset, in the order that `vkCmdBindDescriptorSets` takes them.
        DynamicOffset = "dynamic_offset",
        /// For each entry of the binding table, the bytes of its buffer; 0 if it is null.
        BufferSize = "buffer_size",
        /// For each axis, the first workgroup of the dispatch.
        BaseWorkgroup = "base_workgroup",
        /// For each axis, the number of workgroups.
        NumWorkgroups = "num_workgroups",
        /// The draw index of a task or mesh shader.
        DrawIndex = "draw_index",
        /// The corner of a mesh's primitives that flat inputs come from.
        ProvokingVertex = "provoking_vertex",
    }
}

ir_core::symbols! {
    /// A message to the sampler, by the name that Intel's manuals give it. A `c` compares with a
    /// reference depth.
    pub enum SamplerMessage {
        /// Filters, at the level that follows from the quad's coordinates.
        Sample = "sample",
        /// The same, with a bias.
        SampleB = "sample_b",
        /// `sample`, with a comparison.
        SampleC = "sample_c",
        /// `sample_b`, with a comparison. It takes no lowest level.
        SampleBC = "sample_b_c",
        /// Gives the level that `sample` would read, and then the one before any clamping.
        Lod = "lod",
        /// Filters at a given level.
        SampleL = "sample_l",
        /// The same, with a comparison.
        SampleLC = "sample_l_c",
        /// Filters at level 0.
        SampleLz = "sample_lz",
        /// The same, with a comparison.
        SampleCLz = "sample_c_lz",
        /// Filters by gradients. The image has one or two axes, and no layers.
        SampleD = "sample_d",
        /// The same, with a comparison.
        SampleDC = "sample_d_c",
        /// Gives one channel of four texels.
        Gather4 = "gather4",
        /// Compares four texels.
        Gather4C = "gather4_c",
        /// Reads a texel of a given level.
        Ld = "ld",
        /// Reads a texel of level 0.
        LdLz = "ld_lz",
        /// Reads the word that says how a multisampled texel is compressed. Its operands have 16 bits.
        LdMcs = "ld_mcs",
        /// Reads a sample, given that word. Its operands have 16 bits.
        Ld2dmsW = "ld2dms_w",
        /// Gives the size of level 0 with the layers after it, and the number of levels in w.
        Resinfo = "resinfo",
        /// Gives the number of samples.
        Sampleinfo = "sampleinfo",
    }
}

/// The bits of `load_fs_config_intel`, as in Mesa's `intel_shader_enums.h`.
pub mod fs_config {
    /// The shader runs for each sample.
    pub const PER_SAMPLE_DISPATCH: u32 = 1 << 2;
    /// The pipeline's state asks for that, so every input is interpolated at the sample.
    pub const PER_SAMPLE_INTERPOLATION: u32 = 1 << 3;
    /// The mesh shader passes its per-primitive varyings as flat attributes.
    pub const PER_PRIMITIVE_REMAPPING: u32 = 1 << 6;
    /// The lowest bit of the number of the attribute that holds the primitive id.
    pub const PRIMITIVE_ID_SHIFT: u32 = 25;
    /// The bits of that number, once it is shifted down.
    pub const PRIMITIVE_ID_MASK: u32 = 0x3f;
    /// The number that says that the id is in the record of a mesh's primitive.
    pub const PRIMITIVE_ID_IN_RECORD: u32 = 32;
}
