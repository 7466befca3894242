//! Textures and storage images, as messages to the sampler and to the data port.
//!
//! A message names one surface and one sampler for all its lanes, so a non-uniform access loops over
//! the descriptors that its lanes have.

mod params;
mod queries;
mod sampling;
mod storage;
mod texel_address;

use ir_backend::StageFacts;
use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult, rewrite_images};
use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{DescriptorPart, SparseResident};
use ir_core::{BuiltIn, Dim, ImageTraits, Member, Name, Scalar, Shader, Type, Value, Values};

use self::params::ImageParameters;
pub(super) use self::params::resolve_image_params;
use crate::Key;
use crate::descriptors::field;
use crate::hardware::features::lacks;

/// Leaves no image operation but Intel's own.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_images(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
) -> Result<Progress, PassError> {
    let mut parameters = key.image_params.then(ImageParameters::default);
    let progress = rewrite_images(shader, facts, |b, access| {
        if is_storage(&access) && access.sample.is_some() {
            return Err(lacks("shaderStorageImageMultisample"));
        }
        if let Some(size) = parameters
            .as_mut()
            .and_then(|parameters| parameters.size(b, &access))
        {
            return Ok(size.into());
        }
        Ok(lower_access(b, access))
    })?;
    if progress.changed() {
        lower_residency_tests(shader);
    }
    Ok(progress)
}

fn lower_access(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    use ImageOperation::*;
    sampling::prepare(b, &mut access);
    access.uniformly(b, |b, access| match access.operation {
        Sample(_) | QueryLod => sampling::sample(b, access),
        Gather { .. } => sampling::gather(b, access),
        Fetch { lod } => sampling::fetch(b, access, lod),
        Load if access.ty.dim == Dim::Subpass => sampling::read_attachment(b, access),
        Load => storage::load(b, &access),
        Store { value } => storage::store(b, &access, value),
        Atomic { .. } => storage::atomic(b, &access),
        Size { lod } => queries::size(b, &access, lod).into(),
        Levels => queries::levels(b, &access).into(),
        Samples => queries::samples(b, &access).into(),
    })
}

/// A message gives one word of residency for the whole thread, with a bit for each lane.
fn lower_residency_tests(shader: &mut Shader) {
    rewrite(shader, |b, SparseResident { code }| {
        let lanes = b.convert(code, Scalar::U32);
        let lane = b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION);
        let shifted = b.ushr(lanes, lane);
        let own_bit = b.iand_imm(shifted, 1);
        Rewrite::Value(b.ine_imm(own_bit, 0))
    });
}

fn is_storage(access: &ImageAccess) -> bool {
    access.ty.traits.contains(ImageTraits::STORAGE) && access.ty.dim != Dim::Subpass
}

/// How a message addresses a surface.
#[derive(Clone, Copy)]
struct Shape {
    dim: Dim,
    arrayed: bool,
}

impl Shape {
    fn of(access: &ImageAccess) -> Self {
        // Only filtering knows cubes. The view of a storage image has their faces as layers.
        if access.ty.dim == Dim::Cube && is_storage(access) {
            return Self {
                dim: Dim::D2,
                arrayed: true,
            };
        }
        Self {
            dim: access.ty.dim,
            arrayed: access.ty.traits.contains(ImageTraits::ARRAYED)
                || access.ty.dim == Dim::Subpass,
        }
    }
}

/// Asks for a `u32` of the image's descriptor.
fn image_field(b: &mut Builder<'_>, access: &ImageAccess, field: u32) -> Value {
    access
        .image
        .load(b, Type::U32, DescriptorPart::Image, field)
}

fn surface(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    image_field(b, access, field::HANDLE)
}

/// The coordinates and then any layer, as one vector.
fn coordinate(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let parts: Values = access.coords.iter().copied().chain(access.layer).collect();
    b.vector(&parts)
}

/// Runs `send` with the result type of a sampler message that gives a `texel`, and its residency if
/// `is_sparse`. It takes that result apart.
fn texel_and_residency(
    b: &mut Builder<'_>,
    texel: Type,
    is_sparse: bool,
    send: impl FnOnce(&mut Builder<'_>, Type) -> Value,
) -> ImageResult {
    if !is_sparse {
        return send(b, texel).into();
    }
    let (pair, ty) = b.add_struct(Name::NONE);
    b[pair].members = [Type::U32, texel]
        .map(|ty| Member::new(Name::NONE, ty))
        .into();
    let both = send(b, ty);
    ImageResult {
        residency: Some(b.extract(both, 0)),
        value: Some(b.extract(both, 1)),
    }
}
