//! Vulkan's numbers for stages and descriptor types, as `vulkan_core.h` has them.

use slotwise::ir_core::{DescriptorType, ResourceBinding, Stage, Stages};

/// `VkShaderStageFlagBits`. The two forms of task and mesh shaders share their bits.
const STAGE_BITS: [(Stage, u32); Stage::ALL.len()] = [
    (Stage::Vertex, 0x1),
    (Stage::TessControl, 0x2),
    (Stage::TessEval, 0x4),
    (Stage::Geometry, 0x8),
    (Stage::Fragment, 0x10),
    (Stage::Compute, 0x20),
    (Stage::Task, 0x40),
    (Stage::LegacyTask, 0x40),
    (Stage::Mesh, 0x80),
    (Stage::LegacyMesh, 0x80),
    (Stage::RayGeneration, 0x100),
    (Stage::AnyHit, 0x200),
    (Stage::ClosestHit, 0x400),
    (Stage::Miss, 0x800),
    (Stage::Intersection, 0x1000),
    (Stage::Callable, 0x2000),
];

/// `VkDescriptorType`, and whether it is a dynamic one.
const DESCRIPTOR_TYPES: &[(u32, DescriptorType, bool)] = &[
    (0, DescriptorType::Sampler, false),
    (1, DescriptorType::CombinedImageSampler, false),
    (2, DescriptorType::SampledImage, false),
    (3, DescriptorType::StorageImage, false),
    (4, DescriptorType::UniformTexelBuffer, false),
    (5, DescriptorType::StorageTexelBuffer, false),
    (6, DescriptorType::UniformBuffer, false),
    (7, DescriptorType::StorageBuffer, false),
    (8, DescriptorType::UniformBuffer, true),
    (9, DescriptorType::StorageBuffer, true),
    (10, DescriptorType::InputAttachment, false),
    (1_000_138_000, DescriptorType::InlineUniformBlock, false),
    (1_000_150_000, DescriptorType::AccelerationStructure, false),
    (1_000_351_000, DescriptorType::Mutable, false),
];

pub(crate) fn stage_bit(stage: Stage) -> u32 {
    stage_flags(Stages::only(stage))
}

pub(crate) fn stage_flags(stages: Stages) -> u32 {
    let present = STAGE_BITS
        .iter()
        .filter(|&&(stage, _)| stages.contains(stage));
    present.fold(0, |flags, (_, bit)| flags | bit)
}

/// Unknown bits are passed over, since `VK_SHADER_STAGE_ALL` sets them.
pub(super) fn stages(flags: u32) -> Stages {
    let present = STAGE_BITS.iter().filter(|(_, bit)| flags & bit != 0);
    present.map(|&(stage, _)| stage).collect()
}

/// A binding of one descriptor whose `VkDescriptorType` is `number`, if that is a known one.
pub(super) fn binding(set: u32, binding: u32, number: u32) -> Option<ResourceBinding> {
    let &(_, ty, dynamic) = DESCRIPTOR_TYPES
        .iter()
        .find(|(known, ..)| *known == number)?;
    let mut binding = ResourceBinding::new(set, binding, ty);
    binding.dynamic = dynamic;
    Some(binding)
}

pub(crate) fn descriptor_type(binding: &ResourceBinding) -> u32 {
    let mut types = DESCRIPTOR_TYPES.iter();
    let found = types.find(|&&(_, ty, dynamic)| ty == binding.ty && dynamic == binding.dynamic);
    found.expect("only buffers are dynamic").0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stage_and_descriptor_type_comes_back_from_its_number() {
        for &stage in Stage::ALL {
            assert!(stages(stage_bit(stage)).contains(stage));
        }
        for &ty in DescriptorType::ALL {
            let original = ResourceBinding::new(1, 2, ty);
            assert_eq!(binding(1, 2, descriptor_type(&original)), Some(original));
        }
    }
}
