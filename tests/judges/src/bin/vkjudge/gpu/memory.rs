//! A resource on the device: a mapped buffer and, for an image, the image it is copied to and from.

use super::device::Gpu;
use crate::plan::resource::{ImageShape, Resource, Shape};
use anyhow::{Context, Result};
use ash::vk;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub(crate) struct Allocation {
    pub(crate) buffer: vk::Buffer,
    pub(crate) address: vk::DeviceAddress,
    pub(crate) texel_view: vk::BufferView,
    pub(crate) image: Option<Image>,
    mapped: *mut u8,
    size: usize,
}

pub(crate) struct Image {
    handle: vk::Image,
    pub(crate) view: vk::ImageView,
    pub(crate) shape: ImageShape,
}

impl Allocation {
    pub(crate) fn new(gpu: &Gpu, resource: &Resource) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = match resource.shape {
            Shape::Buffer => Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER,
            Shape::TexelBuffer(_) => Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER,
            Shape::Image(_) => Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        };
        // Whole vec4s, so that the bounds check never cuts through a block's last member.
        let padded = resource.size.next_multiple_of(16);
        let info = vk::BufferCreateInfo::default()
            .size(padded.into())
            .usage(usage | Usage::SHADER_DEVICE_ADDRESS);
        let device = &gpu.device;
        // SAFETY: the buffer is bound before it is used, and the mapping is at least `padded` long.
        unsafe {
            let buffer = device.create_buffer(&info, None)?;
            let host =
                vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = allocate(gpu, device.get_buffer_memory_requirements(buffer), host)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device
                .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?
                .cast::<u8>();
            mapped.write_bytes(0, padded as usize);
            let mut texel_view = vk::BufferView::null();
            let mut image = None;
            match resource.shape {
                Shape::Buffer => {}
                Shape::TexelBuffer(format) => {
                    let info = vk::BufferViewCreateInfo::default()
                        .buffer(buffer)
                        .format(format.vk)
                        .range(vk::WHOLE_SIZE);
                    texel_view = device.create_buffer_view(&info, None)?;
                }
                Shape::Image(shape) => image = Some(Image::new(gpu, shape)?),
            }
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            Ok(Self {
                buffer,
                address,
                texel_view,
                image,
                mapped,
                size: resource.size as usize,
            })
        }
    }

    /// The buffer's content. The device must be idle.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the memory stays mapped, and the runner waits for each submission.
        unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) }
    }
}

impl Image {
    fn new(gpu: &Gpu, shape: ImageShape) -> Result<Self> {
        use vk::{
            ImageCreateFlags as Flags, ImageType, ImageViewType as View,
            SampleCountFlags as Samples,
        };
        let kind = match shape.view {
            View::TYPE_1D | View::TYPE_1D_ARRAY => ImageType::TYPE_1D,
            View::TYPE_3D => ImageType::TYPE_3D,
            _ => ImageType::TYPE_2D,
        };
        let flags = match shape.view {
            View::CUBE | View::CUBE_ARRAY => Flags::CUBE_COMPATIBLE,
            _ => Flags::empty(),
        };
        // As many samples as possible, since a shader may loop over a fixed number of them.
        let offered = gpu.limits.sampled_image_color_sample_counts;
        let samples = match shape.multisampled {
            false => Samples::TYPE_1,
            true if offered.contains(Samples::TYPE_8) => Samples::TYPE_8,
            true => Samples::TYPE_4,
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(shape.format.vk)
            .extent(extent(shape.extent))
            .mip_levels(shape.levels)
            .array_layers(shape.layers)
            .samples(samples)
            .usage(
                shape.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST,
            );
        // SAFETY: the image is bound before its view is made.
        unsafe {
            let handle = gpu.device.create_image(&info, None)?;
            let needs = gpu.device.get_image_memory_requirements(handle);
            let memory = allocate(gpu, needs, vk::MemoryPropertyFlags::empty())?;
            gpu.device.bind_image_memory(handle, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(shape.view)
                .format(shape.format.vk);
            let view = gpu
                .device
                .create_image_view(&info.subresource_range(whole(&shape)), None)?;
            Ok(Self {
                handle,
                view,
                shape,
            })
        }
    }

    /// Records a copy from `buffer`, whose content is `bytes`.
    ///
    /// Nothing can be copied into a multisampled image, so that is cleared to the first texel.
    pub(crate) fn upload(
        &self,
        gpu: &Gpu,
        commands: vk::CommandBuffer,
        buffer: vk::Buffer,
        bytes: &[u8],
    ) {
        let range = whole(&self.shape);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.handle)
            .new_layout(GENERAL)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .subresource_range(range);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: `commands` is recording, and the buffer holds every region.
        unsafe {
            gpu.device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                vk::DependencyFlags::empty(),
                &[],
                &[],
                &[barrier],
            );
            if self.shape.multisampled {
                let uint32 =
                    std::array::from_fn(|lane| u32::from_le_bytes(bytes.as_chunks().0[lane]));
                gpu.device.cmd_clear_color_image(
                    commands,
                    self.handle,
                    GENERAL,
                    &vk::ClearColorValue { uint32 },
                    &[range],
                );
            } else {
                gpu.device.cmd_copy_buffer_to_image(
                    commands,
                    buffer,
                    self.handle,
                    GENERAL,
                    &self.regions(),
                );
            }
        }
    }

    pub(crate) fn download(&self, gpu: &Gpu, commands: vk::CommandBuffer, buffer: vk::Buffer) {
        // SAFETY: as for `upload`.
        unsafe {
            gpu.device.cmd_copy_image_to_buffer(
                commands,
                self.handle,
                GENERAL,
                buffer,
                &self.regions(),
            )
        }
    }

    fn regions(&self) -> Vec<vk::BufferImageCopy> {
        let shape = &self.shape;
        let region = |level| {
            let texels_before: u32 = (0..level).map(|earlier| shape.level_texels(earlier)).sum();
            let layers =
                vk::ImageSubresourceLayers::default().aspect_mask(whole(shape).aspect_mask);
            vk::BufferImageCopy::default()
                .buffer_offset((texels_before * shape.format.texel_size()).into())
                .image_subresource(layers.mip_level(level).layer_count(shape.layers))
                .image_extent(extent(shape.level_extent(level)))
        };
        (0..shape.levels).map(region).collect()
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D {
        width,
        height,
        depth,
    }
}

fn whole(shape: &ImageShape) -> vk::ImageSubresourceRange {
    let aspect = match shape.format.vk {
        vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(shape.levels)
        .layer_count(shape.layers)
}

fn allocate(
    gpu: &Gpu,
    needs: vk::MemoryRequirements,
    flags: vk::MemoryPropertyFlags,
) -> Result<vk::DeviceMemory> {
    let (index, _) = ((0..).zip(gpu.memory.memory_types_as_slice()))
        .find(|(index, kind)| {
            needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
        })
        .context("no suitable memory type")?;
    let mut addressable =
        vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let info = vk::MemoryAllocateInfo::default()
        .allocation_size(needs.size)
        .memory_type_index(index)
        .push_next(&mut addressable);
    // SAFETY: `info` is complete.
    Ok(unsafe { gpu.device.allocate_memory(&info, None) }?)
}
