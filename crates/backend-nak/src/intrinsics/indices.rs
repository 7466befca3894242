//! The types of the intrinsics' indices.

ir_core::flags! {
    /// Which attributes an access reaches.
    pub struct AttributeFlags {
        /// The stage's outputs.
        OUTPUT = 0,
        /// The patch's own space.
        PATCH = 1,
        /// The offset is a physical address, from `al2p_nv`.
        PHYS = 2,
    }
}

ir_core::symbols! {
    /// A part of the buffer between stages.
    pub enum IsbeArea {
        /// Bytes that lead to vertices: their handles, or a mesh's indices.
        Map = "map",
        /// Attributes, and what a task shader launches.
        Attribute = "attr",
    }
}

ir_core::flags! {
    /// How the buffer between stages is reached.
    pub struct IsbeFlags {
        /// The stage's outputs.
        OUTPUT = 0,
        /// It is laid out in rows, each of which holds one attribute of 32 vertices.
        SKEW = 1,
        /// The attribute belongs to a primitive.
        PER_PRIMITIVE = 2,
    }
}

ir_core::symbols! {
    /// How an attribute varies across a primitive.
    pub enum IpaMode {
        /// It is the provoking vertex's.
        Constant = "constant",
        /// Each vertex's value is divided by its w first. The shader multiplies by w again.
        Perspective = "perspective",
        /// Linearly on the screen.
        ScreenLinear = "screen_linear",
    }
}

ir_core::symbols! {
    /// How often an attribute is evaluated.
    pub enum IpaFrequency {
        /// For each pass of the shader over a pixel.
        Pass = "pass",
        /// Once for the primitive.
        Constant = "constant",
    }
}

ir_core::symbols! {
    /// Where in a pixel an attribute is evaluated.
    pub enum IpaPlace {
        /// At the centre.
        Default = "default",
        /// At the centroid of the samples that this pass shades.
        Centroid = "centroid",
        /// At an offset from the centre.
        Offset = "offset",
    }
}

ir_core::symbols! {
    /// What `tex_nv` does.
    pub enum TexOp {
        /// Filters the texture: the instruction `tex`.
        Sample = "sample",
        /// Filters it by gradients: `txd`.
        Gradients = "gradients",
        /// Reads one texel: `tld`.
        Fetch = "fetch",
        /// Gives one component of four texels: `tld4`.
        Gather = "gather",
        /// Gives the level of detail in x, signed, and the mip level in y. Each is 16 bits, in
        /// 256ths of a level: `tmml`.
        QueryLod = "query_lod",
        /// Gives a level's size and layers, and in w the number of levels: `txq`.
        Dimension = "dimension",
        /// Gives the number of samples in z: `txq`.
        TextureType = "texture_type",
        /// Gives in x a sample's offset from the pixel's centre, packed as for `ipa_nv`: `txq`.
        SamplePosition = "sample_position",
    }
}

impl TexOp {
    /// Whether a bindless handle leads the `first` operands. Otherwise it leads the `second`.
    pub fn has_handle_first(self) -> bool {
        !matches!(
            self,
            Self::Sample | Self::Fetch | Self::Gather | Self::QueryLod
        )
    }
}

ir_core::symbols! {
    /// How `tex_nv` finds its level of detail.
    pub enum LodMode {
        /// From the quad's coordinates, or from the gradients.
        Auto = "auto",
        /// It is 0.
        Zero = "zero",
        /// From the quad's coordinates, plus an operand.
        Bias = "bias",
        /// It is an operand.
        Lod = "lod",
    }
}

ir_core::flags! {
    /// Which operands a texture or surface instruction has, and what it gives.
    pub struct TexOptions {
        /// It has a layer.
        ARRAY = 0,
        /// It has a lowest level of detail, in 256ths of a level, above the layer's 16 bits.
        CLAMP = 1,
        /// It has one offset, with 4 bits for each axis, or 8 in a gather.
        OFFSET = 2,
        /// A gather has an offset for each texel, with a byte for each axis, in two operands.
        TEXEL_OFFSETS = 3,
        /// It has a depth to compare with.
        COMPARE = 4,
        /// A fetch has a sample's number.
        MULTISAMPLE = 5,
        /// The result is a struct: a residency code, then the texel.
        SPARSE = 6,
        /// The handle is no operand. The hardware reads it from a constant bank.
        BANK = 7,
        /// The later half of what would be the `first` operands is in the `second`.
        SCALAR = 8,
    }
}
