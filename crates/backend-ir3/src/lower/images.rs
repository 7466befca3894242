//! Storage images that are addressed by byte offset.
//!
//! The offset is x × bytes per pixel + y × y stride + z × z stride. The driver puts those three
//! dwords in the constant file for each image.

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite, try_rewrite_each};
use ir_core::intrinsics::{ImageOp, Load};
use ir_core::{Attr, Dim, Scalar, Shader, Type, Value};

use super::constants::load_relative;
use crate::intrinsics::{LoadImageStrideIr3, StrideDim, TexelAddressIr3};
use crate::layout::ImageBinding;

/// The dwords that each image has in the constant file.
pub(crate) const DIMENSIONS: u32 = 3;
/// More than any constant file has room for.
const MOST_IMAGES: u32 = 1024;

/// Pairs the coordinate of each load, store and atomic with its offset. Returns the images, in the
/// order of their indices.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_image_offsets(shader: &mut Shader) -> Result<Vec<ImageBinding>, PassError> {
    let mut images = Vec::new();
    try_rewrite_each(shader, |b, inst| -> Result<_, PassError> {
        let (image, coord) = match b.intrinsic_of(inst) {
            Some(ImageOp::ImageLoad(it)) => (it.image, it.coord),
            Some(ImageOp::ImageStore(it)) => (it.image, it.coord),
            Some(ImageOp::ImageAtomic(it)) => (b.load(it.image), it.coord),
            _ => return Ok(Rewrite::Keep),
        };
        if b.is::<TexelAddressIr3>(coord)
            || b.as_image(b.ty(image))
                .is_none_or(|it| it.dim == Dim::Subpass)
        {
            return Ok(Rewrite::Keep);
        }
        let index = index_of(b, image, &mut images)?;
        let (dwords, mut offset) = (b.convert(coord, Scalar::U32), b.imm_u32(0));
        for (&along, dim) in
            b.components(dwords)
                .iter()
                .zip([StrideDim::Pixel, StrideDim::Y, StrideDim::Z])
        {
            let stride = b.emit(Type::U32, LoadImageStrideIr3 { image: index, dim });
            let bytes = b.imul(along, stride);
            offset = b.iadd(offset, bytes);
        }
        let address = b.emit(
            b.ty(coord),
            TexelAddressIr3 {
                image,
                coord,
                offset,
            },
        );
        // All three have the coordinate after the image.
        b.set_src(inst, 1, address);
        Ok(Rewrite::Changed)
    })?;
    Ok(images)
}

/// The index of an image, whose binding joins `images` on first use.
fn index_of(
    b: &mut Builder<'_>,
    image: Value,
    images: &mut Vec<ImageBinding>,
) -> Result<Value, PassError> {
    let refuse = || {
        let construct = "a byte offset into an image that is not in a binding of fixed size";
        PassError::unsupported(construct, "turn `image_offsets` off")
    };
    let pointer = b
        .is::<Load>(image)
        .then(|| b.src(image, 0))
        .ok_or_else(refuse)?;
    let path = b.deref_path(pointer);
    let attrs = b
        .as_variable(path.root)
        .map(|variable| (**b)[variable].attrs)
        .ok_or_else(refuse)?;
    let (set, binding) = (
        attrs.get(Attr::Set).unwrap_or(0),
        attrs.get(Attr::Binding).ok_or_else(refuse)?,
    );
    let (mut element, mut count) = (b.imm_u32(0), 1u32);
    for &step in &path.steps {
        let array = b
            .pointee(b.src(step, 0))
            .filter(|&ty| b.as_array(ty).is_some());
        let length = array.and_then(|ty| b.part_count(ty)).ok_or_else(refuse)?;
        let (outer, inner) = (
            b.imul_imm(element, length),
            b.convert(b.src(step, 1), Scalar::U32),
        );
        (element, count) = (b.iadd(outer, inner), count.saturating_mul(length));
    }
    let known = images
        .iter()
        .find(|it| (it.set, it.binding) == (set, binding) && it.count >= count);
    let first_index = match known {
        Some(known) => known.first_index,
        None => {
            let first_index = images.last().map_or(0, |it| it.first_index + it.count);
            PassError::check_limit(
                "images with byte offsets",
                first_index.saturating_add(count),
                MOST_IMAGES,
            )?;
            images.push(ImageBinding {
                set,
                binding,
                first_index,
                count,
            });
            first_index
        }
    };
    Ok(b.iadd_imm(element, first_index))
}

/// Replaces each `load_image_stride_ir3` with a load from the section that starts at vec4 `first`.
#[tracing::instrument(level = "debug", skip(shader))]
pub(crate) fn lower_image_strides(shader: &mut Shader, first: u32) -> Progress {
    rewrite(shader, |b, load: LoadImageStrideIr3| {
        let row = b.imul_imm(load.image, DIMENSIONS);
        Rewrite::Value(load_relative(
            b,
            Type::U32,
            row,
            first.wrapping_mul(4) + load.dim as u32,
        ))
    })
}
