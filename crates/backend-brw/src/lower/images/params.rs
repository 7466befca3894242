//! The sizes of storage images from parameters that the driver pushes, for generations 7 and 8.
//!
//! For the second image of the layout's list:
//!
//! ```text
//! image_size %image  ->  load_image_param_intel 1, field=size
//!                    ->  load_push_data_intel 0, base=(image_params + 80 + 16)
//! ```

use std::collections::BTreeSet;

use ir_backend::lowering::bytes_at;
use ir_backend::resources::{ImageAccess, ImageOperation};
use ir_builder::{Builder, PassError, Rewrite, try_rewrite};
use ir_core::{Scalar, Shader, Value};

use super::{image_field, is_storage};
use crate::descriptors::field;
use crate::intrinsics::{ImageParam, LoadImageParamIntel, LoadPushDataIntel};
use crate::layout::PushLayout;

/// With push constants and the driver's values, this many leave registers for uniform buffers.
const MAX_IMAGES: usize = 16;

/// The images that have parameters so far, each as its set and binding, and its element.
#[derive(Default)]
pub(super) struct ImageParameters(BTreeSet<((u32, u32), u32)>);

impl ImageParameters {
    /// The answer, if `access` asks for the size of a storage image that is known at compile time and
    /// for which there is room.
    pub(super) fn size(&mut self, b: &mut Builder<'_>, access: &ImageAccess) -> Option<Value> {
        if !is_storage(access) || access.operation != (ImageOperation::Size { lod: None }) {
            return None;
        }
        let image = (
            access.image.binding.declared.number(),
            b.const_u32(access.image.element)?,
        );
        if self.0.len() == MAX_IMAGES && !self.0.contains(&image) {
            return None;
        }
        self.0.insert(image);
        let load = LoadImageParamIntel {
            image: image_field(b, access, field::PARAMETERS),
            field: ImageParam::Size,
        };
        Some(b.emit(access.result.with_scalar(Scalar::U32), load))
    }
}

/// Turns `load_image_param_intel` into loads of pushed data.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::lower) fn resolve_image_params(
    shader: &mut Shader,
    push: &PushLayout,
) -> Result<(), PassError> {
    try_rewrite(shader, |b, LoadImageParamIntel { image, field }| {
        let Some(position) = b
            .const_u32(image)
            .filter(|&position| (position as usize) < push.images.len())
        else {
            return Err(PassError::unsupported(
                "`image_params` with a driver's own lowering of descriptors",
                "turn it off",
            ));
        };
        let ty = b.current_type();
        let load = LoadPushDataIntel {
            offset: b.imm_u32(0),
            base: push.image_params + position * ImageParam::BYTES + field.offset(),
            range: bytes_at(0, ty).end,
        };
        Ok(Rewrite::Value(b.emit(ty, load)))
    })?;
    Ok(())
}
