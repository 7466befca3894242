//! From sets, bindings and images to Toy's handles.
//!
//! Toy reaches a buffer, an image or a sampler by a *handle* of one word. A descriptor is that
//! word, and a combined image and sampler is two. With a uniform buffer as binding 0 of set 1:
//!
//! ```text
//! %buffer: u32 = vulkan_resource_index 0, ...        %handle: u32 = load_handle_toy 0, table=1
//! %value: f32 = load_ubo %buffer, 16, ...       ->   %value: f32 = load_buffer_toy %handle, 16
//! ```

use ir_backend::ir_builder::{PassError, Progress, Rewrite, rewrite_each};
use ir_backend::ir_core::intrinsics::{DescriptorPart, LoadDescriptor, LoadUbo};
use ir_backend::ir_core::{
    DescriptorType, Dim, ResourceBinding, ResourceLayout, Scalar, Shader, Type,
};
use ir_backend::resources::{
    DescriptorRef, Footprint, ImageAccess, ImageOperation, Level, rewrite_images,
};
use ir_backend::{DescriptorTable, StageFacts};

use crate::intrinsics::{LoadBufferToy, LoadHandleToy, SampleToy};

/// The `field` of a `load_descriptor` that gives the handle, as a `u32`. Toy has no other field.
pub const HANDLE_FIELD: u32 = 0;

/// The bytes of a handle.
pub const HANDLE_BYTES: u32 = 4;

/// How many tables of handles can be bound at once. Each set is one.
const TABLES: u32 = 4;

pub(crate) fn place_descriptors(resources: &ResourceLayout) -> Result<DescriptorTable, PassError> {
    if let Some(binding) = resources
        .bindings()
        .iter()
        .find(|&one| handle_count(one).is_none())
    {
        let construct = format!("binding {} of set {}", binding.binding, binding.set);
        let advice = "Toy has only textures, samplers and uniform buffers that are not dynamic";
        return Err(PassError::unsupported(construct, advice));
    }
    DescriptorTable::pack(resources, TABLES, |binding| {
        let handles = handle_count(binding).expect("the others were refused");
        Footprint::new(handles * HANDLE_BYTES, HANDLE_BYTES)
    })
}

/// The handles in one descriptor, if Toy has its kind.
fn handle_count(binding: &ResourceBinding) -> Option<u32> {
    match binding.ty {
        DescriptorType::CombinedImageSampler => Some(2),
        DescriptorType::Sampler | DescriptorType::SampledImage => Some(1),
        DescriptorType::UniformBuffer if !binding.dynamic => Some(1),
        _ => None,
    }
}

/// Turns each sample into `sample_toy`. It asks for the handles, and does not know where they lie.
pub(crate) fn lower_images(shader: &mut Shader, facts: &StageFacts) -> Result<Progress, PassError> {
    rewrite_images(shader, facts, |b, access| {
        let Some(sampler) = access.sampler.filter(|_| is_plain_sample(&access)) else {
            let advice = "Toy only samples 2D textures of floats, with no further operand";
            return Err(PassError::unsupported(
                "this texture or image operation",
                advice,
            ));
        };
        let sample = SampleToy {
            image: access
                .image
                .load(b, Type::U32, DescriptorPart::Image, HANDLE_FIELD),
            sampler: sampler.load(b, Type::U32, DescriptorPart::Sampler, HANDLE_FIELD),
            u: access.coords[0],
            v: access.coords[1],
        };
        Ok(b.emit(Type::vector(Scalar::F32, 4), sample).into())
    })
}

fn is_plain_sample(access: &ImageAccess) -> bool {
    let extra_operands = [access.layer, access.dref, access.min_lod];
    access.operation == ImageOperation::Sample(Level::Implicit)
        && access.ty.dim == Dim::D2
        && access.result.scalar() == Some(Scalar::F32)
        && access.offset.is_empty()
        && extra_operands.iter().all(Option::is_none)
        && !access.is_sparse()
}

/// Reads each handle from where [`place_descriptors`] put it. This is the only step that knows.
pub(crate) fn lower_descriptors(shader: &mut Shader, facts: &StageFacts) -> Progress {
    rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        // In a combined descriptor, the sampler follows the image.
        let is_second = descriptor.binding.declared.ty == DescriptorType::CombinedImageSampler
            && b.intrinsic(inst)
                .is_some_and(|load: LoadDescriptor| load.part == DescriptorPart::Sampler);
        let load = LoadHandleToy {
            offset: descriptor.offset(b, if is_second { HANDLE_BYTES } else { 0 }),
            table: descriptor.binding.slot,
        };
        let handle = b.emit(Type::U32, load);
        Rewrite::Value(match b.intrinsic(inst) {
            Some(LoadUbo { offset, .. }) => {
                b.emit(b.current_type(), LoadBufferToy { handle, offset })
            }
            None => handle,
        })
    })
}
