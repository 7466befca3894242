//! Runs a pipeline once: upload, draw or dispatch, read back.

use super::descriptors;
use super::device::Gpu;
use super::layout::Layout;
use super::memory::Allocation;
use super::pipeline::Pipeline;
use crate::plan::Plan;
use crate::plan::launch::Launch;
use crate::plan::resource::TARGET_SIZE;
use anyhow::Result;
use ash::vk;

/// The bytes of each resource, in the plan's order.
pub(crate) type Contents = Vec<Vec<u8>>;

pub(crate) struct Runner<'a> {
    gpu: &'a Gpu,
    plan: &'a Plan,
    layout: &'a Layout,
    allocations: Vec<Allocation>,
    sets: Vec<vk::DescriptorSet>,
    framebuffer: vk::Framebuffer,
    commands: vk::CommandBuffer,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(gpu: &'a Gpu, plan: &'a Plan, layout: &'a Layout) -> Result<Self> {
        let allocations = plan
            .resources
            .all
            .iter()
            .map(|resource| Allocation::new(gpu, resource))
            .collect::<Result<Vec<_>>>()?;
        let sets = descriptors::create(gpu, plan, layout, &allocations)?;
        let mut framebuffer = vk::Framebuffer::null();
        // SAFETY: the views match the render pass, since both come from `layout.attachments`.
        unsafe {
            if let Some(graphics) = &plan.graphics {
                let views: Vec<_> = layout
                    .attachments
                    .iter()
                    .filter_map(|&id| Some(allocations[id].image.as_ref()?.view))
                    .collect();
                let info = vk::FramebufferCreateInfo::default()
                    .render_pass(layout.render_pass)
                    .attachments(&views)
                    .width(TARGET_SIZE)
                    .height(TARGET_SIZE)
                    .layers(if graphics.multiview {
                        1
                    } else {
                        graphics.layers
                    });
                framebuffer = gpu.device.create_framebuffer(&info, None)?;
            }
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(gpu.family);
            let pool = gpu.device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let commands = gpu.device.allocate_command_buffers(&info)?[0];
            Ok(Self {
                gpu,
                plan,
                layout,
                allocations,
                sets,
                framebuffer,
                commands,
            })
        }
    }

    pub(crate) fn addresses(&self) -> Vec<vk::DeviceAddress> {
        self.allocations
            .iter()
            .map(|allocation| allocation.address)
            .collect()
    }

    /// What each resource holds after the pipeline has run on `inputs`.
    pub(crate) fn run(&mut self, pipeline: &Pipeline, inputs: &Contents) -> Result<Contents> {
        let gpu = self.gpu;
        let commands = self.commands;
        // SAFETY: the previous submission has finished.
        unsafe {
            gpu.device
                .begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())
        }?;
        for (allocation, bytes) in self.allocations.iter_mut().zip(inputs) {
            allocation.bytes().copy_from_slice(bytes);
            if let Some(image) = &allocation.image {
                image.upload(gpu, commands, allocation.buffer, bytes);
            }
        }
        self.barrier();
        self.launch(pipeline, inputs);
        self.barrier();
        for (allocation, resource) in self.allocations.iter().zip(&self.plan.resources.all) {
            if let Some(image) = allocation.image.as_ref().filter(|_| resource.observed) {
                image.download(gpu, commands, allocation.buffer);
            }
        }
        self.barrier();
        // SAFETY: the command buffer is complete, and nothing else uses the queue.
        unsafe {
            gpu.device.end_command_buffer(commands)?;
            let queue = gpu.device.get_device_queue(gpu.family, 0);
            gpu.device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            gpu.device.queue_wait_idle(queue)?;
        }
        Ok(self
            .allocations
            .iter_mut()
            .map(|allocation| allocation.bytes().to_vec())
            .collect())
    }

    fn barrier(&self) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let from = Stages::ALL_COMMANDS;
        let to = Stages::ALL_COMMANDS | Stages::HOST;
        // SAFETY: recording, outside a render pass.
        unsafe {
            self.gpu.device.cmd_pipeline_barrier(
                self.commands,
                from,
                to,
                vk::DependencyFlags::empty(),
                &[barrier],
                &[],
                &[],
            )
        }
    }

    fn bind(&self, pipeline: &Pipeline, inputs: &Contents) {
        let device = &self.gpu.device;
        let commands = self.commands;
        let layout = self.layout.pipeline;
        let point = match self.plan.graphics {
            Some(_) => vk::PipelineBindPoint::GRAPHICS,
            None => vk::PipelineBindPoint::COMPUTE,
        };
        // SAFETY: recording, and the pipeline was compiled with this layout.
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline.handle);
            if !self.sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &self.sets, &[]);
            }
            if let Some(id) = self.plan.push_constants {
                device.cmd_push_constants(
                    commands,
                    layout,
                    vk::ShaderStageFlags::ALL,
                    0,
                    &inputs[id],
                );
            }
            let attributes = self
                .plan
                .graphics
                .iter()
                .flat_map(|graphics| &graphics.attributes);
            for (attribute, binding) in attributes.zip(0..) {
                device.cmd_bind_vertex_buffers(
                    commands,
                    binding,
                    &[self.allocations[attribute.resource].buffer],
                    &[0],
                );
            }
        }
    }

    fn launch(&self, pipeline: &Pipeline, inputs: &Contents) {
        let device = &self.gpu.device;
        let commands = self.commands;
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(self.layout.render_pass)
            .framebuffer(self.framebuffer)
            .render_area(
                vk::Extent2D {
                    width: TARGET_SIZE,
                    height: TARGET_SIZE,
                }
                .into(),
            );
        // SAFETY: recording. Binding comes after the pass begins, since a multiview pass forgets all state.
        unsafe {
            if self.plan.graphics.is_some() {
                device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
            }
            self.bind(pipeline, inputs);
            match self.plan.launch {
                Launch::Dispatch([x, y, z]) => device.cmd_dispatch(commands, x, y, z),
                Launch::Draw {
                    vertices,
                    instances,
                    ..
                } => device.cmd_draw(commands, vertices, instances, 0, 0),
                Launch::MeshTasks([x, y, z]) => {
                    ash::ext::mesh_shader::Device::new(&self.gpu.instance, device)
                        .cmd_draw_mesh_tasks(commands, x, y, z);
                }
            }
            if self.plan.graphics.is_some() {
                device.cmd_end_render_pass(commands);
            }
        }
    }
}
