//! From image values, sets and bindings to the hardware's instructions and handles.
//!
//! `textures` and `images` build the instructions, and ask for each handle with `load_descriptor`.
//! Only `descriptors` knows where descriptors lie, so a driver can replace it.

mod descriptors;
pub(crate) mod image_offsets;
mod images;
mod textures;

use ir_backend::StageFacts;
use ir_backend::resources::{ImageAccess, ImageResult, rewrite_images};
use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite};
use ir_core::intrinsics::SparseResident;
use ir_core::{Dim, ExecModeKind, ImageTraits, Scalar, Shader, Stage, Type, Value};

pub(crate) use self::descriptors::Bound;
pub(crate) use self::descriptors::lower_descriptors;
use crate::Key;
use crate::hardware::features::lacks;

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_images(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
) -> Result<Progress, PassError> {
    let groups = [
        ExecModeKind::DERIVATIVE_GROUP_QUADS,
        ExecModeKind::DERIVATIVE_GROUP_LINEAR,
    ];
    let has_quads = facts.stage == Stage::Fragment
        || groups
            .into_iter()
            .any(|kind| shader.entry_points[0].mode(kind).is_some());

    let progress = rewrite_images(shader, facts, |b, access| {
        if access.ty.texel.bits() > u32::BITS {
            return Err(lacks("shaderImageInt64Atomics"));
        }
        if access.ty.dim == Dim::Subpass {
            Ok(textures::load_attachment(b, &access, key))
        } else if access.ty.traits.contains(ImageTraits::STORAGE) || images::needs_storage(&access)
        {
            images::lower(b, &access, key)
        } else {
            Ok(textures::lower(b, access, has_quads))
        }
    })?;
    if progress.changed() {
        rewrite(shader, |b, SparseResident { code }| {
            Rewrite::Value(b.ieq_imm(code, 0))
        });
    }
    Ok(progress)
}

/// Reads the texel of `access` by `emit`, which is given the result's type and whether to ask for the
/// residency. The hardware gives only one of the two at a time.
fn read_texel(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    mut emit: impl FnMut(&mut Builder<'_>, Type, bool) -> Value,
) -> ImageResult {
    let ty = access.result.with_scalar(full_scalar(access.result));
    ImageResult {
        value: Some(emit(b, ty, false)),
        residency: access.is_sparse().then(|| emit(b, Type::U32, true)),
    }
}

/// The 32-bit scalar of the same kind as those of `texel`.
fn full_scalar(texel: Type) -> Scalar {
    match texel.scalar() {
        Some(scalar) if scalar.is_float() => Scalar::F32,
        Some(scalar) if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

fn is_arrayed(access: &ImageAccess) -> bool {
    access.ty.traits.contains(ImageTraits::ARRAYED)
}
