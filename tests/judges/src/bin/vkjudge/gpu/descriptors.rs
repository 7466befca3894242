//! Allocates the descriptor sets and points them at the resources.

use super::device::Gpu;
use super::layout::Layout;
use super::memory::Allocation;
use crate::plan::Plan;
use crate::plan::bindings::Binding;
use anyhow::Result;
use ash::vk::{self, DescriptorType as Kind};

pub(crate) fn create(
    gpu: &Gpu,
    plan: &Plan,
    layout: &Layout,
    allocations: &[Allocation],
) -> Result<Vec<vk::DescriptorSet>> {
    if plan.bindings.is_empty() {
        return Ok(Vec::new());
    }
    let sizes: Vec<_> = plan
        .bindings
        .iter()
        .map(|binding| vk::DescriptorPoolSize {
            ty: binding.kind,
            descriptor_count: binding.count,
        })
        .collect();
    let info = vk::DescriptorPoolCreateInfo::default()
        .max_sets(layout.sets.len() as u32)
        .pool_sizes(&sizes);
    // SAFETY: the pool is sized for exactly these layouts.
    let sets = unsafe {
        let pool = gpu.device.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&layout.sets);
        gpu.device.allocate_descriptor_sets(&info)?
    };
    let integer_textures = (plan
        .bindings
        .iter()
        .filter(|binding| binding.kind == Kind::SAMPLED_IMAGE))
    .any(|binding| holds_integers(binding, allocations));
    for binding in &plan.bindings {
        // Integers cannot be filtered, and a separate sampler may meet any separate image.
        let nearest = if binding.kind == Kind::SAMPLER {
            integer_textures
        } else {
            holds_integers(binding, allocations)
        };
        let sampler = match binding.kind {
            Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER => sampler(gpu, binding, nearest)?,
            _ => vk::Sampler::null(),
        };
        for element in 0..binding.count {
            let resource = binding
                .resources
                .get(element as usize % binding.resources.len().max(1));
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[binding.set as usize])
                .dst_binding(binding.binding)
                .dst_array_element(element)
                .descriptor_type(binding.kind);
            update(gpu, write, resource.map(|&id| &allocations[id]), sampler);
        }
    }
    Ok(sets)
}

fn holds_integers(binding: &Binding, allocations: &[Allocation]) -> bool {
    let image = binding
        .resources
        .first()
        .and_then(|&id| allocations[id].image.as_ref());
    image.is_some_and(|image| image.shape.format.number.is_integer())
}

fn update(
    gpu: &Gpu,
    write: vk::WriteDescriptorSet,
    allocation: Option<&Allocation>,
    sampler: vk::Sampler,
) {
    let buffer = allocation
        .map(|allocation| allocation.buffer)
        .unwrap_or_default();
    let buffers = [vk::DescriptorBufferInfo {
        buffer,
        offset: 0,
        range: vk::WHOLE_SIZE,
    }];
    let texel_views = [allocation
        .map(|allocation| allocation.texel_view)
        .unwrap_or_default()];
    let image_view = allocation
        .and_then(|allocation| Some(allocation.image.as_ref()?.view))
        .unwrap_or_default();
    let images = [vk::DescriptorImageInfo {
        sampler,
        image_view,
        image_layout: vk::ImageLayout::GENERAL,
    }];
    // A null acceleration structure is an empty scene, in which every ray misses.
    let scenes = [vk::AccelerationStructureKHR::null()];
    let mut scene =
        vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&scenes);
    let write = match write.descriptor_type {
        Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER => write.buffer_info(&buffers),
        Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER => {
            write.texel_buffer_view(&texel_views)
        }
        Kind::ACCELERATION_STRUCTURE_KHR => write.descriptor_count(1).push_next(&mut scene),
        _ => write.image_info(&images),
    };
    // SAFETY: the set is not in use, and the arrays outlive the call.
    unsafe { gpu.device.update_descriptor_sets(&[write], &[]) }
}

/// Filtered, so that a small change of coordinate or level shows.
fn sampler(gpu: &Gpu, binding: &Binding, nearest: bool) -> Result<vk::Sampler> {
    let (filter, mipmap) = match nearest {
        true => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        false => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
    };
    // Plain repetition would hide a shift by a whole texture, such as a wrong sign in `uv + 0.5`.
    let mut wraps = [
        vk::SamplerAddressMode::MIRRORED_REPEAT,
        vk::SamplerAddressMode::CLAMP_TO_EDGE,
    ];
    // Neighbouring samplers differ, so that taking one for another shows too.
    wraps.rotate_left(binding.binding as usize % 2);
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmap)
        .address_mode_u(wraps[0])
        .address_mode_v(wraps[1])
        .address_mode_w(vk::SamplerAddressMode::MIRRORED_REPEAT)
        .compare_enable(binding.compares)
        .compare_op(vk::CompareOp::LESS)
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: `info` is complete.
    Ok(unsafe { gpu.device.create_sampler(&info, None) }?)
}
