//! Textures and storage images.

use ir_core::intrinsics::{Access, ImageAtomic, ImageOp, Scope, TexFlags};
use ir_core::{Op, Type, Value};
use spirv::{ImageOperands as Bit, Op as Spv, StorageClass};

use super::Outcome::{self, New};
use super::memory::Atomic;
use crate::tables::sampling;
use crate::write::Writer;
use crate::write::words::{Id, Operands};

/// The optional operands of an image instruction.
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
    flags: TexFlags,
    access: Access,
    scope: Scope,
}

/// The opcode of a filtered sample.
fn sample_op(flags: TexFlags, has_explicit_lod: bool, dref: Option<Value>) -> Spv {
    let first = plain_or_sparse(
        flags,
        Spv::ImageSampleImplicitLod,
        Spv::ImageSparseSampleImplicitLod,
    );
    let mut position = 0;
    if has_explicit_lod {
        position |= sampling::EXPLICIT_LOD;
    }
    if dref.is_some() {
        position |= sampling::COMPARES;
    }
    if flags.contains(TexFlags::PROJECTIVE) {
        position |= sampling::PROJECTIVE;
    }
    Spv::from_u32(first as u32 + position).expect("both runs of sampling opcodes are complete")
}

fn plain_or_sparse(flags: TexFlags, plain: Spv, sparse: Spv) -> Spv {
    if flags.contains(TexFlags::SPARSE) {
        sparse
    } else {
        plain
    }
}

/// A read or a write of texels, as SPIR-V lays it out.
struct TexelAccess {
    op: Spv,
    image: Value,
    coord: Value,
    /// The depth reference, the component to gather, or the texel to write.
    third: Option<Value>,
    optional: ImageOperands,
}

impl TexelAccess {
    fn of(op: ImageOp) -> Option<Self> {
        let none = ImageOperands::default();
        Some(match op {
            ImageOp::TexSample(tex) => Self {
                op: sample_op(tex.flags, false, tex.dref),
                image: tex.texture,
                coord: tex.coord,
                third: tex.dref,
                optional: ImageOperands {
                    bias: tex.bias,
                    offset: tex.offset,
                    min_lod: tex.min_lod,
                    flags: tex.flags,
                    ..none
                },
            },
            ImageOp::TexSampleLod(tex) => Self {
                op: sample_op(tex.flags, true, tex.dref),
                image: tex.texture,
                coord: tex.coord,
                third: tex.dref,
                optional: ImageOperands {
                    lod: tex.lod,
                    ddx: tex.ddx,
                    ddy: tex.ddy,
                    offset: tex.offset,
                    min_lod: tex.min_lod,
                    flags: tex.flags,
                    ..none
                },
            },
            ImageOp::TexGather(tex) => Self {
                op: match tex.dref {
                    Some(_) => {
                        plain_or_sparse(tex.flags, Spv::ImageDrefGather, Spv::ImageSparseDrefGather)
                    }
                    None => plain_or_sparse(tex.flags, Spv::ImageGather, Spv::ImageSparseGather),
                },
                image: tex.texture,
                coord: tex.coord,
                third: tex.dref.or(tex.component),
                optional: ImageOperands {
                    offset: tex.offset,
                    offsets: tex.offsets,
                    flags: tex.flags,
                    ..none
                },
            },
            ImageOp::TexFetch(fetch) => Self {
                op: plain_or_sparse(fetch.flags, Spv::ImageFetch, Spv::ImageSparseFetch),
                image: fetch.image,
                coord: fetch.coord,
                third: None,
                optional: ImageOperands {
                    lod: fetch.lod,
                    sample: fetch.sample,
                    offset: fetch.offset,
                    flags: fetch.flags,
                    ..none
                },
            },
            ImageOp::ImageLoad(load) => Self {
                op: plain_or_sparse(load.flags, Spv::ImageRead, Spv::ImageSparseRead),
                image: load.image,
                coord: load.coord,
                third: None,
                optional: ImageOperands {
                    sample: load.sample,
                    flags: load.flags,
                    access: load.access,
                    scope: load.scope,
                    ..none
                },
            },
            ImageOp::ImageStore(store) => Self {
                op: Spv::ImageWrite,
                image: store.image,
                coord: store.coord,
                third: Some(store.value),
                optional: ImageOperands {
                    sample: store.sample,
                    flags: store.flags,
                    access: store.access,
                    scope: store.scope,
                    ..none
                },
            },
            _ => return None,
        })
    }
}

impl Writer<'_> {
    pub(super) fn image_intrinsic(&mut self, value: Value, op: ImageOp) -> Outcome {
        match op {
            ImageOp::CombineSampler(_) => self.plain(Spv::SampledImage, value),
            ImageOp::ImageOf(_) => self.plain(Spv::Image, value),
            ImageOp::TexQueryLod(_) => self.plain(Spv::ImageQueryLod, value),
            ImageOp::SparseResident(_) => self.plain(Spv::ImageSparseTexelsResident, value),
            ImageOp::ImageSize(size) if size.lod.is_some() => {
                self.plain(Spv::ImageQuerySizeLod, value)
            }
            ImageOp::ImageSize(_) => self.plain(Spv::ImageQuerySize, value),
            ImageOp::ImageLevels(_) => self.plain(Spv::ImageQueryLevels, value),
            ImageOp::ImageSamples(_) => self.plain(Spv::ImageQuerySamples, value),
            ImageOp::ImageAtomic(atomic) => self.image_atomic(value, atomic),
            _ => match TexelAccess::of(op) {
                Some(access) => self.texel_access(value, &access),
                None => self.unwritable(value),
            },
        }
    }

    fn texel_access(&mut self, value: Value, access: &TexelAccess) -> Outcome {
        let mut operands =
            Operands::from_slice(&[self.value(access.image), self.value(access.coord)]);
        operands.extend(access.third.map(|third| self.value(third)));
        self.image_operands(&mut operands, &access.optional);
        match self.shader.ty(value) {
            Type::VOID => self.effect(access.op, &operands),
            ty => New(self.op(access.op, ty, &operands)),
        }
    }

    /// Appends the mask and its operands, which are in the order of its bits.
    fn image_operands(&mut self, operands: &mut Operands, optional: &ImageOperands) {
        let is_constant = |offset| self.shader.is_global(self.flow.resolve(offset));
        let constant = optional.offset.filter(|&offset| is_constant(offset));
        let computed = optional.offset.filter(|_| constant.is_none());
        let mut mask = Bit::NONE;
        let mask_position = operands.len();
        let values = [
            (Bit::BIAS, optional.bias),
            (Bit::LOD, optional.lod),
            (Bit::GRAD, optional.ddx),
            (Bit::GRAD, optional.ddy),
            (Bit::CONST_OFFSET, constant),
            (Bit::OFFSET, computed),
            (Bit::CONST_OFFSETS, optional.offsets),
            (Bit::SAMPLE, optional.sample),
            (Bit::MIN_LOD, optional.min_lod),
        ];
        for (bit, value) in values {
            mask.set(bit, value.is_some());
            operands.extend(value.map(|value| self.image_operand(value)));
        }
        let ImageOperands {
            access,
            flags,
            scope,
            ..
        } = *optional;
        for _ in (access & (Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE)).iter() {
            operands.push(self.scope(scope));
        }
        mask.set(
            Bit::MAKE_TEXEL_AVAILABLE,
            access.contains(Access::MAKE_AVAILABLE),
        );
        mask.set(
            Bit::MAKE_TEXEL_VISIBLE,
            access.contains(Access::MAKE_VISIBLE),
        );
        mask.set(Bit::NON_PRIVATE_TEXEL, access.contains(Access::NON_PRIVATE));
        mask.set(Bit::VOLATILE_TEXEL, access.contains(Access::VOLATILE));
        mask.set(Bit::SIGN_EXTEND, flags.contains(TexFlags::SIGN_EXTEND));
        mask.set(Bit::ZERO_EXTEND, flags.contains(TexFlags::ZERO_EXTEND));
        let is_non_temporal =
            flags.contains(TexFlags::NON_TEMPORAL) || access.contains(Access::NON_TEMPORAL);
        mask.set(Bit::NONTEMPORAL, is_non_temporal);
        if !mask.is_empty() {
            operands.insert(mask_position, mask.bits());
        }
    }

    /// `OpUndef` is no constant, and an offset may have to be one.
    fn image_operand(&mut self, value: Value) -> Id {
        let ty = self.shader.ty(value);
        if self.shader.op(self.flow.resolve(value)) == Op::Undef {
            return self.zero(ty);
        }
        self.value(value)
    }

    fn image_atomic(&mut self, value: Value, access: ImageAtomic) -> Outcome {
        // A store has no result to take the texel's type from, and a load has no data.
        let texel = self.ty(self.shader.ty(access.data.unwrap_or(value)));
        let ty = self.pointer_type(StorageClass::Image as u32, texel, None);
        let operands = [access.image, access.coord, access.sample].map(|src| self.value(src));
        let pointer = self.typed_op(Spv::ImageTexelPointer, ty, &operands);
        self.inherit_non_uniform(pointer, access.image);
        let atomic = Atomic {
            op: access.op,
            scope: access.scope,
            order: access.order,
            unequal_order: access.unequal_order,
            data: access.data,
            compare: access.compare,
        };
        self.atomic(value, pointer, atomic)
    }
}
