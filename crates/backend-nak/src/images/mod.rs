//! Lowers textures and images to the hardware's instructions (`nak_nir_lower_tex.c`).
//!
//! An instruction knows its image and its sampler by a *handle*: a dword of indices into two tables
//! of the device. It may differ between lanes, so a non-uniform index needs no loop. The tables'
//! entries also make accesses out of bounds and null descriptors safe, so robustness adds no code.
//!
//! ```text
//! %c = tex_sample %texture, %uv    =>    %handle = load_descriptor 0, set=0, binding=1, part=image
//!                                        %c = tex_nv %uv, second=%handle, op=sample, dim=2d
//! ```

mod queries;
mod surface;
mod texture;

use ir_backend::StageFacts;
use ir_backend::resources::{
    DescriptorRef, ImageAccess, ImageOperation, ImageResult, rewrite_images,
};
use ir_builder::{Builder, PassError, Progress};
use ir_core::intrinsic::Intrinsic;
use ir_core::intrinsics::DescriptorPart;
use ir_core::{BuiltIn, Dim, Member, Name, Scalar, Shader, Type, Value, Values};

use crate::descriptors::HANDLE;
use crate::hardware::descriptor::IMAGE_INDEX_MASK;

#[tracing::instrument(name = "lower_images", level = "debug", skip_all)]
pub(crate) fn lower(shader: &mut Shader, facts: &StageFacts) -> Result<Progress, PassError> {
    rewrite_images(shader, facts, |b, mut access| {
        if access.ty.dim == Dim::Subpass && access.operation == ImageOperation::Load {
            fetch_attachment(b, &mut access);
        }
        let handle = handle(b, &access);
        Ok(match access.operation {
            ImageOperation::Size { lod } => queries::size(b, access.ty, handle, lod).into(),
            ImageOperation::Levels => queries::levels(b, handle).into(),
            ImageOperation::Samples => queries::samples(b, handle).into(),
            ImageOperation::Load | ImageOperation::Store { .. } | ImageOperation::Atomic { .. } => {
                surface::lower(b, &access, handle)
            }
            _ => texture::lower(b, access, handle),
        })
    })
}

/// An input attachment is a texture with a layer for each of the framebuffer's. With multiview the
/// fragment's own layer is 0, and without it the view is (`nvk_nir_lower_descriptors.c`).
fn fetch_attachment(b: &mut Builder<'_>, access: &mut ImageAccess) {
    access.add_fragment_to_coords(b);
    let layer = b.system_value(Type::U32, BuiltIn::LAYER);
    let view = b.system_value(Type::U32, BuiltIn::VIEW_INDEX);
    access.layer = Some(b.iadd(layer, view));
    access.operation = ImageOperation::Fetch { lod: None };
}

fn handle(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let image = access.image;
    let with_image = image.load(b, Type::U32, DescriptorPart::Image, HANDLE);
    let is_apart = |sampler: &DescriptorRef| {
        sampler.binding != image.binding || sampler.element != image.element
    };
    let Some(sampler) = access.sampler.filter(is_apart) else {
        return with_image;
    };
    let with_sampler = sampler.load(b, Type::U32, DescriptorPart::Sampler, HANDLE);
    let image_index = b.iand_imm(with_image, IMAGE_INDEX_MASK);
    let sampler_index = b.iand_imm(with_sampler, !IMAGE_INDEX_MASK);
    b.ior(image_index, sampler_index)
}

/// The vector of registers that holds these 32-bit scalars.
pub(crate) fn registers(b: &mut Builder<'_>, scalars: &[Value]) -> Value {
    let dwords: Values = scalars
        .iter()
        .map(|&scalar| b.bitcast(scalar, Type::U32))
        .collect();
    b.vector(&dwords)
}

/// Adds an instruction that gives a `texel`, and before that a residency code if `access` is sparse.
fn emit_read(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    texel: Type,
    read: impl Intrinsic,
) -> ImageResult {
    if !access.is_sparse() {
        return b.emit(texel, read).into();
    }
    let (pair, ty) = b.add_struct(Name::NONE);
    b[pair].members = [Type::U32, texel]
        .map(|ty| Member::new(Name::NONE, ty))
        .into();
    let both = b.emit(ty, read);
    ImageResult {
        residency: Some(b.extract(both, 0)),
        value: Some(b.extract(both, 1)),
    }
}

/// A texel of 64-bit integers, from the four dwords of an image with two 32-bit components. The last
/// is 1, or 0 for a null descriptor.
fn widen_texel(b: &mut Builder<'_>, dwords: Value) -> Value {
    let wide = Type::of(Scalar::U64);
    let halves = b.swizzle(dwords, 0..2);
    let red = b.bitcast(halves, wide);
    let zero = b.zero(wide);
    let last = b.extract(dwords, 3);
    let alpha = b.convert(last, Scalar::U64);
    b.vector(&[red, zero, zero, alpha])
}
