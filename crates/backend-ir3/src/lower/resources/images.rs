//! Lowers loads, stores, atomics and queries of storage images (`ir3_a6xx.c`).
//!
//! The hardware takes a storage image's layer as one more coordinate, and sees a cube as six layers.

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult};
use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{DescriptorPart, Ordering};
use ir_core::{Dim, ImageTraits, Type, Value};

use super::image_offsets::texel_offset;
use super::{full_scalar, is_arrayed, read_texel};
use crate::hardware::features::{check_atomic, lacks};
use crate::intrinsics::{ImageAtomicIr3, ImageLoadIr3, ImageSizeIr3, ImageStoreIr3, StrideDim};
use crate::lower::atomics::{Atomic, Form, PLAIN_ACCESS};
use crate::{Key, descriptor_field};

const CUBE_FACES: u32 = 6;

/// Whether the operation is one that only a storage image has, whatever the image's type says.
pub(super) fn needs_storage(access: &ImageAccess) -> bool {
    matches!(
        access.operation,
        ImageOperation::Load | ImageOperation::Store { .. } | ImageOperation::Atomic { .. }
    )
}

pub(super) fn lower(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    key: &Key,
) -> Result<ImageResult, PassError> {
    if access.ty.traits.contains(ImageTraits::MULTISAMPLED) {
        return Err(lacks("shaderStorageImageMultisample"));
    }
    let field = |b: &mut Builder<'_>, field| {
        access
            .image
            .load(b, Type::U32, DescriptorPart::Image, field)
    };
    let image = field(b, descriptor_field::HANDLE);
    match access.operation {
        ImageOperation::Size { .. } => return Ok(size(b, access, image).into()),
        ImageOperation::Levels | ImageOperation::Samples => return Ok(b.imm_u32(1).into()),
        _ => {}
    }

    let mut axes = access.coords.clone();
    axes.extend(access.layer);
    let coord = b.vector(&axes);
    let byte_offset = key.image_offsets.then(|| {
        texel_offset(b, coord, |b, dim| match dim {
            StrideDim::Pixel => field(b, descriptor_field::PIXEL_STRIDE),
            StrideDim::Y => field(b, descriptor_field::Y_STRIDE),
            StrideDim::Z => field(b, descriptor_field::Z_STRIDE),
        })
    });
    let dim = access.ty.dim;
    let arrayed = is_arrayed(access);
    let load = |access, residency| ImageLoadIr3 {
        image,
        coord,
        byte_offset,
        dim,
        arrayed,
        access,
        residency,
    };
    let store = |access, value| ImageStoreIr3 {
        image,
        coord,
        value,
        byte_offset,
        dim,
        arrayed,
        access,
    };

    Ok(match access.operation {
        ImageOperation::Store { value } => {
            let texel = b.convert(value, full_scalar(b.ty(value)));
            b.effect(store(access.access, texel));
            ImageResult::default()
        }
        ImageOperation::Atomic {
            op,
            data,
            compare,
            order,
        } => {
            check_atomic("Image", op, data.map_or(access.result, |data| b.ty(data)))?;
            let atomic = Atomic {
                op,
                data,
                compare,
                scope: access.scope,
                order,
            };
            // A load or a store converts the texel by its type.
            let texel = Type::U32.with_scalar(access.ty.texel);
            let value = atomic.build(b, Ordering::IMAGE, |b, form| match form {
                Form::Load => b.emit(texel, load(PLAIN_ACCESS, false)),
                Form::Store(bits) => {
                    let value = b.bitcast(bits, texel);
                    b.emit(Type::VOID, store(PLAIN_ACCESS, value))
                }
                Form::Update { op, data, compare } => b.emit(
                    Type::U32,
                    ImageAtomicIr3 {
                        image,
                        coord,
                        data,
                        compare,
                        byte_offset,
                        dim,
                        arrayed,
                        op,
                    },
                ),
            });
            ImageResult {
                value,
                residency: None,
            }
        }
        _ => read_texel(b, access, |b, ty, residency| {
            b.emit(ty, load(access.access, residency))
        }),
    })
}

fn size(b: &mut Builder<'_>, access: &ImageAccess, image: Value) -> Value {
    let dim = access.ty.dim;
    let arrayed = is_arrayed(access);
    let ty = Type::U32.with_components(access.result.components());
    let size = b.emit(
        ty,
        ImageSizeIr3 {
            image,
            dim,
            arrayed,
        },
    );
    if dim != Dim::Cube || !arrayed {
        return size;
    }
    let last = ty.components() - 1;
    let layers = b.extract(size, last);
    let cubes = b.udiv_imm(layers, CUBE_FACES);
    b.with_part(size, last, cubes)
}
