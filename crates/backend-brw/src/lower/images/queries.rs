//! The size, the levels and the samples of an image.

use ir_backend::resources::ImageAccess;
use ir_builder::Builder;
use ir_core::{Dim, Scalar, Type, Value, Values};

use super::{Shape, image_field, is_storage, surface};
use crate::descriptors::field;
use crate::intrinsics::{QuerySurfaceIntel, SamplerMessage};

const CUBE_FACES: u32 = 6;
/// Where `resinfo` gives the number of levels.
const LEVELS_COMPONENT: u32 = 3;

fn query(b: &mut Builder<'_>, access: &ImageAccess, message: SamplerMessage) -> Value {
    let Shape { dim, arrayed } = Shape::of(access);
    let surface = surface(b, access);
    b.emit(
        Type::vector(Scalar::U32, 4),
        QuerySurfaceIntel {
            surface,
            message,
            dim,
            arrayed,
        },
    )
}

/// The size of level 0 along each axis, and then the surface's layers.
pub(super) fn first_level(b: &mut Builder<'_>, access: &ImageAccess) -> Values {
    let answer = query(b, access, SamplerMessage::Resinfo);
    b.components(answer)
}

pub(super) fn size(b: &mut Builder<'_>, access: &ImageAccess, lod: Option<Value>) -> Value {
    let mut size = first_level(b, access);
    let axes = match access.ty.dim {
        Dim::D1 | Dim::Buffer => 1,
        Dim::D3 => 3,
        _ => 2,
    };
    // The sampler can get any other level wrong (Wa_14012320009).
    if let Some(lod) = lod.filter(|&lod| b.const_bits(lod) != Some(0)) {
        let one = b.imm_u32(1);
        for extent in &mut size[..axes] {
            let halved = b.ushr(*extent, lod);
            let at_least_one = b.umax(halved, one);
            // A null surface has no size at any level.
            *extent = b.umin(at_least_one, *extent);
        }
    }
    match access.ty.dim {
        Dim::Cube if is_storage(access) => size[2] = b.udiv_imm(size[2], CUBE_FACES),
        // The sampler gives the image's slices, of which a view may have only some.
        Dim::D3 if is_storage(access) => {
            let view_depth = image_field(b, access, field::VIEW_DEPTH);
            size[2] = b.umin(size[2], view_depth);
        }
        _ => {}
    }
    b.vector(&size)
}

pub(super) fn levels(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let answer = query(b, access, SamplerMessage::Resinfo);
    b.extract(answer, LEVELS_COMPONENT)
}

pub(super) fn samples(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let answer = query(b, access, SamplerMessage::Sampleinfo);
    b.extract(answer, 0)
}
