//! Textures and storage images.

use ir_core::intrinsics::{Access, ImageAtomic, ImageOp, Scope, TexFlags};
use ir_core::{Op, Type, Value};
use spirv::{ImageOperands as Bit, Op as Spv, StorageClass};

use super::Outcome::{self, New};
use super::memory::Atomic;
use crate::write::Writer;
use crate::write::words::{Id, Operands};

/// The optional operands of an image instruction.
#[derive(Default)]
struct Extras {
    bias: Option<Value>,
    lod: Option<Value>,
    gradients: [Option<Value>; 2],
    offset: Option<Value>,
    offsets: Option<Value>,
    sample: Option<Value>,
    min_lod: Option<Value>,
    flags: TexFlags,
    access: Access,
    scope: Scope,
}

/// The opcode of a filtered sample. They run implicit then explicit, plain then depth-compared,
/// and then the same again projective.
fn sample_op(flags: TexFlags, explicit: bool, dref: Option<Value>) -> Option<Spv> {
    let sparse = flags.contains(TexFlags::SPARSE);
    let first = if sparse {
        Spv::ImageSparseSampleImplicitLod
    } else {
        Spv::ImageSampleImplicitLod
    };
    let projective = u32::from(flags.contains(TexFlags::PROJECTIVE));
    Spv::from_u32(
        first as u32 + u32::from(explicit) + 2 * u32::from(dref.is_some()) + 4 * projective,
    )
}

impl Writer<'_> {
    pub(super) fn image_intrinsic(&mut self, value: Value, op: ImageOp) -> Outcome {
        let sparse = |flags: TexFlags, dense, sparse| {
            Some(if flags.contains(TexFlags::SPARSE) {
                sparse
            } else {
                dense
            })
        };
        let none = Extras::default();
        let (op, fixed, extras) = match op {
            ImageOp::CombineSampler(_) => return self.plain(Spv::SampledImage, value),
            ImageOp::ImageOf(_) => return self.plain(Spv::Image, value),
            ImageOp::TexQueryLod(_) => return self.plain(Spv::ImageQueryLod, value),
            ImageOp::SparseResident(_) => return self.plain(Spv::ImageSparseTexelsResident, value),
            ImageOp::ImageSize(it) if it.lod.is_some() => {
                return self.plain(Spv::ImageQuerySizeLod, value);
            }
            ImageOp::ImageSize(_) => return self.plain(Spv::ImageQuerySize, value),
            ImageOp::ImageLevels(_) => return self.plain(Spv::ImageQueryLevels, value),
            ImageOp::ImageSamples(_) => return self.plain(Spv::ImageQuerySamples, value),
            ImageOp::ImageAtomic(it) => return self.image_atomic(value, it),
            ImageOp::TexSample(it) => (
                sample_op(it.flags, false, it.dref),
                (it.texture, it.coord, it.dref),
                Extras {
                    bias: it.bias,
                    offset: it.offset,
                    min_lod: it.min_lod,
                    flags: it.flags,
                    ..none
                },
            ),
            ImageOp::TexSampleLod(it) => {
                let (lod, gradients, offset, min_lod) =
                    (it.lod, [it.ddx, it.ddy], it.offset, it.min_lod);
                let extras = Extras {
                    lod,
                    gradients,
                    offset,
                    min_lod,
                    flags: it.flags,
                    ..none
                };
                (
                    sample_op(it.flags, true, it.dref),
                    (it.texture, it.coord, it.dref),
                    extras,
                )
            }
            ImageOp::TexGather(it) => (
                match it.dref {
                    Some(_) => sparse(it.flags, Spv::ImageDrefGather, Spv::ImageSparseDrefGather),
                    None => sparse(it.flags, Spv::ImageGather, Spv::ImageSparseGather),
                },
                (it.texture, it.coord, it.dref.or(it.component)),
                Extras {
                    offset: it.offset,
                    offsets: it.offsets,
                    flags: it.flags,
                    ..none
                },
            ),
            ImageOp::TexFetch(it) => (
                sparse(it.flags, Spv::ImageFetch, Spv::ImageSparseFetch),
                (it.image, it.coord, None),
                Extras {
                    lod: it.lod,
                    sample: it.sample,
                    offset: it.offset,
                    flags: it.flags,
                    ..none
                },
            ),
            ImageOp::ImageLoad(it) => (
                sparse(it.flags, Spv::ImageRead, Spv::ImageSparseRead),
                (it.image, it.coord, None),
                Extras {
                    sample: it.sample,
                    flags: it.flags,
                    access: it.access,
                    scope: it.scope,
                    ..none
                },
            ),
            ImageOp::ImageStore(it) => (
                Some(Spv::ImageWrite),
                (it.image, it.coord, Some(it.value)),
                Extras {
                    sample: it.sample,
                    flags: it.flags,
                    access: it.access,
                    scope: it.scope,
                    ..none
                },
            ),
            _ => return self.unwritable(value),
        };
        let Some(op) = op else {
            return self.unwritable(value);
        };
        let mut operands = Operands::from_slice(&[self.value(fixed.0), self.value(fixed.1)]);
        operands.extend(fixed.2.map(|third| self.value(third)));
        self.image_operands(&mut operands, &extras);
        match self.shader.ty(value) {
            Type::VOID => self.effect(op, &operands),
            ty => New(self.op(op, ty, &operands)),
        }
    }

    /// Appends the mask and its operands, which are in the order of its bits.
    fn image_operands(&mut self, operands: &mut Operands, extras: &Extras) {
        let is_constant = |offset| self.shader.is_global(self.flow.resolve(offset));
        let (constant, computed) = match extras.offset {
            Some(offset) if is_constant(offset) => (Some(offset), None),
            offset => (None, offset),
        };
        let (mut mask, at) = (Bit::NONE, operands.len());
        let values = [
            (Bit::BIAS, extras.bias),
            (Bit::LOD, extras.lod),
            (Bit::GRAD, extras.gradients[0]),
            (Bit::GRAD, extras.gradients[1]),
            (Bit::CONST_OFFSET, constant),
            (Bit::OFFSET, computed),
            (Bit::CONST_OFFSETS, extras.offsets),
            (Bit::SAMPLE, extras.sample),
            (Bit::MIN_LOD, extras.min_lod),
        ];
        for (bit, value) in values {
            mask.set(bit, value.is_some());
            operands.extend(value.map(|value| self.image_operand(value)));
        }
        let Extras {
            access,
            flags,
            scope,
            ..
        } = *extras;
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
        let once = flags.contains(TexFlags::NON_TEMPORAL) || access.contains(Access::NON_TEMPORAL);
        mask.set(Bit::NONTEMPORAL, once);
        if !mask.is_empty() {
            operands.insert(at, mask.bits());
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

    fn image_atomic(&mut self, value: Value, it: ImageAtomic) -> Outcome {
        let texel = self.ty(self.shader.ty(it.data.unwrap_or(value)));
        let ty = self.pointer_type(StorageClass::Image as u32, texel, None);
        let place = [it.image, it.coord, it.sample].map(|src| self.value(src));
        let pointer = self.typed_op(Spv::ImageTexelPointer, ty, &place);
        self.inherit_non_uniform(pointer, it.image);
        let (orders, operands) = ([it.order, it.unequal_order], [it.data, it.compare]);
        self.atomic(
            value,
            pointer,
            Atomic {
                op: it.op,
                scope: it.scope,
                orders,
                operands,
            },
        )
    }
}
