//! Intrinsics on textures and storage images.

use super::{Access, AtomicOp, Ordering, Scope};
use crate::validate::require;
use crate::{Shader, Type, TypeKind};

crate::flags! {
    /// Variations of an image access.
    pub struct TexFlags {
        /// The coordinates are divided by the component that follows them.
        PROJECTIVE = 0,
        /// The result is a struct: a residency code, then the texel.
        SPARSE = 1,
        /// Narrow integer texels are sign-extended.
        SIGN_EXTEND = 2,
        /// Narrow integer texels are zero-extended.
        ZERO_EXTEND = 3,
        /// The data is unlikely to be used again soon.
        NON_TEMPORAL = 4,
    }
}

impl TexFlags {
    fn check(self, shader: &Shader, result: Type) -> Result<(), &'static str> {
        let fits = match shader.as_struct(result).map(|decl| &decl.members[..]) {
            Some([code, texel]) => {
                self.contains(Self::SPARSE) && code.ty.is_int() && texel.ty.is_scalar_or_vector()
            }
            _ => !self.contains(Self::SPARSE) && result.is_scalar_or_vector(),
        };
        require(
            fits,
            "its result is not a texel, or for a sparse access a code and a texel",
        )
    }
}

crate::intrinsics! {
    /// Textures and storage images. An image is a value, loaded from its variable.
    pub static IMAGE: ImageOp = "image";

    /// Pairs an image with a sampler.
    combine_sampler => CombineSampler {
        srcs: {
            /// The image.
            image: Image,
            /// The sampler.
            sampler: Sampler,
        },
        result: SampledImage,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The image of a pair.
    image_of => ImageOf {
        srcs: {
            /// The image and its sampler.
            texture: SampledImage,
        },
        result: Image,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Filters a texture, at the level of detail that the coordinates' derivatives give.
    tex_sample => TexSample {
        srcs: {
            /// The image and its sampler.
            texture: SampledImage,
            /// The coordinates, then the layer or the projective divisor. Further components are ignored.
            coord: Floats,
        },
        optional: {
            /// The depth to compare with.
            dref: Float,
            /// Added to the level of detail.
            bias: Float,
            /// Added to the texel coordinates. It may have to stay a constant.
            offset: Ints,
            /// The lowest level of detail to use.
            min_lod: Float,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| this.flags.check(shader, ty),
    }

    /// Filters a texture, at a given level of detail or with given derivatives.
    tex_sample_lod => TexSampleLod {
        srcs: {
            /// The image and its sampler.
            texture: SampledImage,
            /// The coordinates, then the layer or the projective divisor. Further components are ignored.
            coord: Floats,
        },
        optional: {
            /// The depth to compare with.
            dref: Float,
            /// The level of detail.
            lod: Float,
            /// How the coordinates change along x.
            ddx: Floats,
            /// How the coordinates change along y.
            ddy: Floats,
            /// Added to the texel coordinates. It may have to stay a constant.
            offset: Ints,
            /// The lowest level of detail to use.
            min_lod: Float,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER],
        check: |shader, this, ty| {
            let one_way = this.lod.is_some() != this.ddx.is_some() && this.ddx.is_some() == this.ddy.is_some();
            require(one_way, "it needs either `lod`, or `ddx` and `ddy`")?;
            this.flags.check(shader, ty)
        },
    }

    /// One component, or the depth comparison, of each of the four texels that filtering would use.
    tex_gather => TexGather {
        srcs: {
            /// The image and its sampler.
            texture: SampledImage,
            /// The coordinates, then the layer or the projective divisor. Further components are ignored.
            coord: Floats,
        },
        optional: {
            /// The constant number of the component to gather.
            component: U32,
            /// The depth to compare with.
            dref: Float,
            /// Added to the texel coordinates. It may have to stay a constant.
            offset: Ints,
            /// A constant array of four offsets, one for each texel.
            offsets: Any,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER],
        check: |shader, this, ty| {
            require(this.component.is_some() != this.dref.is_some(), "it needs either `component` or `dref`")?;
            this.flags.check(shader, ty)
        },
    }

    /// One texel of a texture, unfiltered.
    tex_fetch => TexFetch {
        srcs: {
            /// The image.
            image: Image,
            /// The texel's coordinates, then its layer.
            coord: Ints,
        },
        optional: {
            /// The mip level.
            lod: Int,
            /// Which sample of a multisampled image.
            sample: Int,
            /// Added to the texel coordinates. It may have to stay a constant.
            offset: Ints,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER],
        check: |shader, this, ty| this.flags.check(shader, ty),
    }

    /// The mip level that sampling would use, and the level of detail before clamping.
    tex_query_lod => TexQueryLod {
        srcs: {
            /// The image and its sampler.
            texture: SampledImage,
            /// The coordinates, then the layer or the projective divisor. Further components are ignored.
            coord: Floats,
        },
        result: Floats,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// Whether every texel of a sparse access was resident.
    sparse_resident => SparseResident {
        srcs: {
            /// The first member of a sparse result.
            code: Int,
        },
        result: Bool,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a texel of a storage image or an input attachment.
    image_load => ImageLoad {
        srcs: {
            /// The image.
            image: Image,
            /// The texel's coordinates, then its layer.
            coord: Ints,
        },
        optional: {
            /// Which sample of a multisampled image.
            sample: Int,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
            /// How the access behaves.
            access: Access,
            /// The scope of `make_available` or `make_visible`.
            scope: Scope,
        },
        result: Any,
        reads: [IMAGE],
        flags: [CAN_ELIMINATE, DIVERGENT],
        check: |shader, this, ty| this.flags.check(shader, ty),
    }

    /// Writes a texel of a storage image.
    image_store => ImageStore {
        srcs: {
            /// The image.
            image: Image,
            /// The texel's coordinates, then its layer.
            coord: Ints,
            /// The texel.
            value: Vector,
        },
        optional: {
            /// Which sample of a multisampled image.
            sample: Int,
        },
        indices: {
            /// Variations.
            flags: TexFlags,
            /// How the access behaves.
            access: Access,
            /// The scope of `make_available` or `make_visible`.
            scope: Scope,
        },
        writes: [IMAGE],
    }

    /// An atomic operation on a texel.
    image_atomic => ImageAtomic {
        srcs: {
            /// The deref of the image.
            image: Pointer,
            /// The texel's coordinates, then its layer.
            coord: Ints,
            /// Which sample of a multisampled image.
            sample: Int,
        },
        optional: {
            /// The operand.
            data: Vector,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// The operation.
            op: AtomicOp,
            /// The invocations that it is atomic among.
            scope: Scope,
            /// The order that it imposes.
            order: Ordering,
            /// The order when compare-and-swap finds something else.
            unequal_order: Ordering,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| {
            let is_image = shader.pointee(this.image).is_some_and(|ty| matches!(shader.kind(ty), TypeKind::Image(_)));
            require(is_image, "its deref does not point at an image")?;
            this.op.check(shader, [this.data, this.compare], ty)
        },
    }

    /// The size in texels, then the number of layers.
    image_size => ImageSize {
        srcs: {
            /// The image.
            image: Image,
        },
        optional: {
            /// The mip level.
            lod: Int,
        },
        result: Ints,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The number of mip levels.
    image_levels => ImageLevels {
        srcs: {
            /// The image.
            image: Image,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The number of samples in each texel.
    image_samples => ImageSamples {
        srcs: {
            /// The image.
            image: Image,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
