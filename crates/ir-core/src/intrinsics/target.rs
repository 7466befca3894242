//! Intrinsics that exist only on the way to a GPU. SPIR-V cannot be written from them.

use super::Align;

crate::symbols! {
    /// Which part of a descriptor is read.
    pub enum DescriptorPart {
        /// The image, the texel buffer or the input attachment.
        Image = "image",
        /// The sampler.
        Sampler = "sampler",
    }
}

crate::symbols! {
    /// How the operands of a `packed_dot` are cut into numbers.
    pub enum DotPacking {
        /// Four unsigned bytes each.
        U8 = "u8",
        /// Four signed bytes each.
        S8 = "s8",
        /// Four signed bytes in `a`, and four unsigned ones in `b`.
        S8U8 = "s8_u8",
        /// Two unsigned 16-bit numbers each.
        U16 = "u16",
        /// Two signed 16-bit numbers each.
        S16 = "s16",
    }
}

crate::intrinsics! {
    /// What several GPUs have in common, and SPIR-V spells in another way.
    pub static TARGET: TargetOp = "target";

    /// What the hardware needs of an image's or a sampler's descriptor. A backend's image lowering
    /// asks with this, and the lowering of descriptors answers, so that none is left afterwards.
    load_descriptor => LoadDescriptor {
        srcs: {
            /// The element of the binding's array.
            element: U32,
        },
        indices: {
            /// The descriptor set.
            set: u32,
            /// The binding.
            binding: u32,
            /// The image or the sampler.
            part: DescriptorPart,
            /// Which of its words or properties, as the backend numbers them.
            field: u32,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// An address, as the pointer that a cooperative matrix's load or store takes.
    global_pointer => GlobalPointer {
        srcs: {
            /// The address.
            address: U64,
        },
        indices: {
            /// Its alignment.
            align: Align,
        },
        result: Pointer,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The dot product of the small integers in two words, plus a third. It is signed if `a` is.
    packed_dot => PackedDot {
        srcs: {
            /// The first vector, with its first component lowest.
            a: U32,
            /// The second vector.
            b: U32,
            /// What the product is added to.
            sum: U32,
        },
        indices: {
            /// How `a` and `b` are cut.
            packing: DotPacking,
            /// Whether the exact result is clamped to 32 bits. Otherwise it wraps.
            saturate: bool,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Waits until the earlier fragments of this pixel or sample have left their critical section.
    begin_interlock => BeginInterlock {
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [CONVERGENT],
    }

    /// Leaves the critical section of `begin_interlock`.
    end_interlock => EndInterlock {
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [CONVERGENT],
    }
}
