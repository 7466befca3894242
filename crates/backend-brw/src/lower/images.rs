//! The sizes of storage images, from parameters that the driver pushes.

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{ImageSize, Load};
use ir_core::{Attr, ImageTraits, Op, Shader, TypeKind, Value};

use crate::intrinsics::{ImageParam, LoadImageParamIntel, LoadPushDataIntel};
use crate::layout::{ImageBinding, PushLayout};

/// With push constants and the driver's values, this many leave registers for uniform buffers.
const MOST_IMAGES: usize = 16;

/// Turns size queries into `load_image_param_intel`. An image that is not known at compile time, or
/// for which there is no room, keeps its query.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn lower_image_sizes(shader: &mut Shader, images: &mut Vec<ImageBinding>) {
    rewrite(shader, |b, query: ImageSize| {
        let Some(wanted) = storage_image(b, query.image).filter(|_| query.lod.is_none()) else {
            return Rewrite::Keep;
        };
        let position = images
            .iter()
            .position(|&it| it == wanted)
            .unwrap_or(images.len());
        if position == MOST_IMAGES || b.current_type().bits() != 32 {
            return Rewrite::Keep;
        }
        images.extend((position == images.len()).then_some(wanted));
        let image = b.imm_u32(position as u32);
        Rewrite::Value(b.emit(
            b.current_type(),
            LoadImageParamIntel {
                image,
                field: ImageParam::Size,
            },
        ))
    });
}

fn storage_image(b: &Builder<'_>, image: Value) -> Option<ImageBinding> {
    let TypeKind::Image(ty) = b.kind(b.ty(image)) else {
        return None;
    };
    b.intrinsic::<Load>(image)
        .filter(|_| ty.traits.contains(ImageTraits::STORAGE))?;
    let pointer = b.src(image, 0);
    let (root, element) = match b.op(pointer) {
        Op::Element => (b.deref_parent(pointer)?, b.step_index(pointer)?),
        _ => (pointer, 0),
    };
    let Op::Variable(variable) = b.op(root) else {
        return None;
    };
    let attrs = b[variable].attrs;
    let (set, binding) = (attrs.get(Attr::Set).unwrap_or(0), attrs.get(Attr::Binding)?);
    Some(ImageBinding {
        set,
        binding,
        element,
        ty,
    })
}

/// Turns `load_image_param_intel` into loads of pushed data.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn resolve_image_params(shader: &mut Shader, push: &PushLayout) {
    rewrite(shader, |b, LoadImageParamIntel { image, field }| {
        let offset = b.imul_imm(image, ImageParam::BYTES);
        let base = push.image_params + field.offset();
        let range = (ImageParam::BYTES * push.images.len() as u32).saturating_sub(field.offset());
        Rewrite::Value(b.emit(
            b.current_type(),
            LoadPushDataIntel {
                offset,
                base,
                range,
            },
        ))
    });
}
