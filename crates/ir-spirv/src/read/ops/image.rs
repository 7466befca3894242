//! Textures and storage images.

use ir_core::intrinsics::{
    Access, CombineSampler, ImageLevels, ImageLoad, ImageOf, ImageSamples, ImageSize, ImageStore,
    Load, Scope, SparseResident, TexFetch, TexFlags, TexGather, TexQueryLod, TexSample,
    TexSampleLod,
};
use ir_core::{Type, Value};
use spirv::{ImageOperands as Mask, Op};

use super::{Modelled, or_opaque};
use crate::read::Reader;
use crate::read::error::Fallible;

/// The two ways to give one texel offset.
const OFFSET: Mask = Mask::CONST_OFFSET.union(Mask::OFFSET);
/// The operands that any access may have.
const TEXEL: Mask = Mask::SIGN_EXTEND
    .union(Mask::ZERO_EXTEND)
    .union(Mask::NONTEMPORAL);
/// The operands that both reads and writes of a storage image may have.
const STORAGE: Mask = Mask::SAMPLE
    .union(Mask::NON_PRIVATE_TEXEL)
    .union(Mask::VOLATILE_TEXEL);

/// The optional operands of an image access.
#[derive(Default)]
struct ImageOperands {
    bias: Option<Value>,
    lod: Option<Value>,
    ddx: Option<Value>,
    ddy: Option<Value>,
    offset: Option<Value>,
    offsets: Option<Value>,
    sample: Option<Value>,
    min_lod: Option<Value>,
    scope: Scope,
    access: Access,
    flags: TexFlags,
}

/// What a sampling opcode's name says.
struct Sampling {
    explicit_lod: bool,
    compares: bool,
    flags: TexFlags,
}

impl Sampling {
    /// Decodes `op`, if it is a sampling opcode.
    fn of(op: Op) -> Option<Self> {
        use crate::tables::sampling::{COMPARES, EXPLICIT_LOD, PROJECTIVE, RUN_LENGTH};
        let runs = [
            (Op::ImageSampleImplicitLod, TexFlags::NONE),
            (Op::ImageSparseSampleImplicitLod, TexFlags::SPARSE),
        ];
        runs.into_iter().find_map(|(first, sparse)| {
            let position = (op as u32).checked_sub(first as u32)?;
            (position < RUN_LENGTH).then(|| Self {
                explicit_lod: position & EXPLICIT_LOD != 0,
                compares: position & COMPARES != 0,
                flags: sparse | TexFlags::PROJECTIVE.when(position & PROJECTIVE != 0),
            })
        })
    }
}

impl Reader<'_> {
    pub(super) fn image(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        match op {
            Op::SampledImage => {
                let ([image, sampler], _) = self.first_values(operands)?;
                self.intrinsic(ty, CombineSampler { image, sampler })
            }
            Op::Image => {
                let ([texture], _) = self.first_values(operands)?;
                self.intrinsic(ty, ImageOf { texture })
            }
            Op::ImageQueryLod => {
                let ([texture, coord], _) = self.first_values(operands)?;
                self.intrinsic(ty, TexQueryLod { texture, coord })
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let ([image], rest) = self.first_values(operands)?;
                let lod = self.values(rest)?.first().copied();
                self.intrinsic(ty, ImageSize { image, lod })
            }
            Op::ImageQueryLevels => {
                let ([image], _) = self.first_values(operands)?;
                self.intrinsic(ty, ImageLevels { image })
            }
            Op::ImageQuerySamples => {
                let ([image], _) = self.first_values(operands)?;
                self.intrinsic(ty, ImageSamples { image })
            }
            Op::ImageSparseTexelsResident => {
                let ([code], _) = self.first_values(operands)?;
                self.intrinsic(ty, SparseResident { code })
            }
            Op::ImageFetch | Op::ImageSparseFetch => {
                let ([image, coord], rest) = self.first_values(operands)?;
                let ImageOperands {
                    lod,
                    sample,
                    offset,
                    flags,
                    ..
                } = or_opaque!(self.image_operands(rest, Mask::LOD | Mask::SAMPLE | OFFSET)?);
                let flags = flags | TexFlags::SPARSE.when(op == Op::ImageSparseFetch);
                self.intrinsic(
                    ty,
                    TexFetch {
                        image,
                        coord,
                        lod,
                        sample,
                        offset,
                        flags,
                    },
                )
            }
            Op::ImageGather
            | Op::ImageDrefGather
            | Op::ImageSparseGather
            | Op::ImageSparseDrefGather => self.gather(op, ty, operands),
            Op::ImageRead | Op::ImageSparseRead => {
                let ([image, coord], rest) = self.first_values(operands)?;
                let ImageOperands {
                    sample,
                    flags,
                    access,
                    scope,
                    ..
                } = or_opaque!(self.image_operands(rest, STORAGE | Mask::MAKE_TEXEL_VISIBLE)?);
                let flags = flags | TexFlags::SPARSE.when(op == Op::ImageSparseRead);
                let access = access | self.image_access(image);
                self.intrinsic(
                    ty,
                    ImageLoad {
                        image,
                        coord,
                        sample,
                        flags,
                        access,
                        scope,
                    },
                )
            }
            Op::ImageWrite => {
                let ([image, coord, value], rest) = self.first_values(operands)?;
                let ImageOperands {
                    sample,
                    flags,
                    access,
                    scope,
                    ..
                } = or_opaque!(self.image_operands(rest, STORAGE | Mask::MAKE_TEXEL_AVAILABLE)?);
                let access = access | self.image_access(image);
                self.intrinsic(
                    ty,
                    ImageStore {
                        image,
                        coord,
                        value,
                        sample,
                        flags,
                        access,
                        scope,
                    },
                )
            }
            _ => self.sample(or_opaque!(Sampling::of(op)), ty, operands),
        }
    }

    fn sample(&mut self, sampling: Sampling, ty: Type, operands: &[u32]) -> Modelled {
        let ([texture, coord], mut rest) = self.first_values(operands)?;
        let dref = if sampling.compares {
            Some(self.value(*or_opaque!(rest.split_off_first()))?)
        } else {
            None
        };
        let level = if sampling.explicit_lod {
            Mask::LOD | Mask::GRAD
        } else {
            Mask::BIAS
        };
        let ImageOperands {
            bias,
            lod,
            ddx,
            ddy,
            offset,
            min_lod,
            flags,
            ..
        } = or_opaque!(self.image_operands(rest, level | OFFSET | Mask::MIN_LOD)?);
        let flags = flags | sampling.flags;
        if sampling.explicit_lod {
            self.intrinsic(
                ty,
                TexSampleLod {
                    texture,
                    coord,
                    dref,
                    lod,
                    ddx,
                    ddy,
                    offset,
                    min_lod,
                    flags,
                },
            )
        } else {
            self.intrinsic(
                ty,
                TexSample {
                    texture,
                    coord,
                    dref,
                    bias,
                    offset,
                    min_lod,
                    flags,
                },
            )
        }
    }

    fn gather(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        let ([texture, coord, component_or_dref], rest) = self.first_values(operands)?;
        let ImageOperands {
            offset,
            offsets,
            flags,
            ..
        } = or_opaque!(self.image_operands(rest, OFFSET | Mask::CONST_OFFSETS)?);
        let compares = matches!(op, Op::ImageDrefGather | Op::ImageSparseDrefGather);
        let sparse = matches!(op, Op::ImageSparseGather | Op::ImageSparseDrefGather);
        let component = (!compares).then_some(component_or_dref);
        let dref = compares.then_some(component_or_dref);
        let flags = flags | TexFlags::SPARSE.when(sparse);
        self.intrinsic(
            ty,
            TexGather {
                texture,
                coord,
                component,
                dref,
                offset,
                offsets,
                flags,
            },
        )
    }

    /// What the variable or the parameter that `image` comes from declares about its texels.
    fn image_access(&self, image: Value) -> Access {
        let load = self.shader.intrinsic::<Load>(image);
        self.declared_access(load.map_or(image, |load| load.pointer))
    }

    /// The operands that `words` give, unless they hold one that is not `allowed`.
    fn image_operands(&mut self, words: &[u32], allowed: Mask) -> Fallible<Option<ImageOperands>> {
        let mut found = ImageOperands::default();
        let Some((&mask, mut ids)) = words.split_first() else {
            return Ok(Some(found));
        };
        let mask =
            or_opaque!(Mask::from_bits(mask).filter(|&mask| (allowed | TEXEL).contains(mask)));
        // The ids follow the mask in the order of its bits.
        for (bits, operand) in [
            (Mask::BIAS, &mut found.bias),
            (Mask::LOD, &mut found.lod),
            (Mask::GRAD, &mut found.ddx),
            (Mask::GRAD, &mut found.ddy),
            (OFFSET, &mut found.offset),
            (Mask::CONST_OFFSETS, &mut found.offsets),
            (Mask::SAMPLE, &mut found.sample),
            (Mask::MIN_LOD, &mut found.min_lod),
        ] {
            if mask.intersects(bits) {
                *operand = Some(self.value(*or_opaque!(ids.split_off_first()))?);
            }
        }
        if mask.intersects(Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE) {
            found.scope = or_opaque!(self.scope(*or_opaque!(ids.split_off_first())));
        }
        found.access = Access::MAKE_AVAILABLE.when(mask.contains(Mask::MAKE_TEXEL_AVAILABLE))
            | Access::MAKE_VISIBLE.when(mask.contains(Mask::MAKE_TEXEL_VISIBLE))
            | Access::NON_PRIVATE.when(mask.contains(Mask::NON_PRIVATE_TEXEL))
            | Access::VOLATILE.when(mask.contains(Mask::VOLATILE_TEXEL));
        found.flags = TexFlags::SIGN_EXTEND.when(mask.contains(Mask::SIGN_EXTEND))
            | TexFlags::ZERO_EXTEND.when(mask.contains(Mask::ZERO_EXTEND))
            | TexFlags::NON_TEMPORAL.when(mask.contains(Mask::NONTEMPORAL));
        Ok(ids.is_empty().then_some(found))
    }
}
