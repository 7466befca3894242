//! The sizes of storage images, from parameters that the driver pushes.
//!
//! A size query is a message, and a pushed parameter is already in a register. For the second image of
//! the layout's list:
//!
//! ```text
//! image_size %image  ->  load_image_param_intel 1, field=size
//!                    ->  load_push_data_intel 80, base=(image_params + 16)
//! ```

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{ImageSize, Load};
use ir_core::{Attr, ImageTraits, Op, Shader, TypeKind, Value};

use crate::intrinsics::{ImageParam, LoadImageParamIntel, LoadPushDataIntel};
use crate::layout::{ImageBinding, PushLayout};

/// With push constants and the driver's values, this many leave registers for uniform buffers.
const MAX_IMAGES: usize = 16;

/// Turns size queries into `load_image_param_intel`. An image that is not known at compile time, or
/// for which there is no room, keeps its query.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn lower_image_sizes(shader: &mut Shader, images: &mut Vec<ImageBinding>) {
    rewrite(shader, |b, query: ImageSize| {
        let Some(wanted) = storage_image(b, query.image).filter(|_| query.lod.is_none()) else {
            return Rewrite::Keep;
        };
        let ty = b.current_type();
        if ty.bits() != u32::BITS {
            return Rewrite::Keep;
        }
        let position = match images.iter().position(|&known| known == wanted) {
            Some(position) => position,
            None if images.len() == MAX_IMAGES => return Rewrite::Keep,
            None => {
                images.push(wanted);
                images.len() - 1
            }
        };
        let load = LoadImageParamIntel {
            image: b.imm_u32(position as u32),
            field: ImageParam::Size,
        };
        Rewrite::Value(b.emit(ty, load))
    });
}

/// The binding that `image` is loaded from, if it is a storage image and that is known.
fn storage_image(b: &Builder<'_>, image: Value) -> Option<ImageBinding> {
    let TypeKind::Image(ty) = b.kind(b.ty(image)) else {
        return None;
    };
    if !ty.traits.contains(ImageTraits::STORAGE) || !b.is::<Load>(image) {
        return None;
    }
    let pointer = b.src(image, 0);
    let (root, element) = match b.op(pointer) {
        Op::Element => (b.deref_parent(pointer)?, b.step_index(pointer)?),
        _ => (pointer, 0),
    };
    let Op::Variable(variable) = b.op(root) else {
        return None;
    };
    let attrs = b[variable].attrs;
    Some(ImageBinding {
        set: attrs.get(Attr::Set).unwrap_or(0),
        binding: attrs.get(Attr::Binding)?,
        element,
        ty,
    })
}

/// Turns `load_image_param_intel` into loads of pushed data.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn resolve_image_params(shader: &mut Shader, push: &PushLayout) {
    rewrite(shader, |b, LoadImageParamIntel { image, field }| {
        let all_bytes = ImageParam::BYTES * push.images.len() as u32;
        let load = LoadPushDataIntel {
            offset: b.imul_imm(image, ImageParam::BYTES),
            base: push.image_params + field.offset(),
            range: all_bytes.saturating_sub(field.offset()),
        };
        Rewrite::Value(b.emit(b.current_type(), load))
    });
}
