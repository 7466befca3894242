//! The pipeline layout and render pass, which the original and the candidate share.

use super::device::Gpu;
use crate::plan::resource::{ResourceId, Shape};
use crate::plan::{Graphics, Plan};
use anyhow::{Result, ensure};
use ash::vk;

pub(crate) struct Layout {
    pub(crate) sets: Vec<vk::DescriptorSetLayout>,
    pub(crate) push_constants: Option<vk::PushConstantRange>,
    pub(crate) pipeline: vk::PipelineLayout,
    /// Null for a compute pipeline.
    pub(crate) render_pass: vk::RenderPass,
    /// In the render pass's order.
    pub(crate) attachments: Vec<ResourceId>,
}

impl Layout {
    pub(crate) fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let set_count = plan
            .bindings
            .iter()
            .map(|binding| binding.set + 1)
            .max()
            .unwrap_or(0);
        ensure!(
            set_count <= gpu.limits.max_bound_descriptor_sets,
            "too many descriptor sets"
        );
        let sets = (0..set_count)
            .map(|set| set_layout(gpu, plan, set))
            .collect::<Result<Vec<_>>>()?;
        let push_size = plan.push_constants.map(|id| plan.resources.all[id].size);
        ensure!(
            push_size <= Some(gpu.limits.max_push_constants_size),
            "too many push constants"
        );
        let range = push_size.map(|size| vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::ALL,
            offset: 0,
            size,
        });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(range.as_slice());
        // SAFETY: the set layouts are this device's.
        let pipeline = unsafe { gpu.device.create_pipeline_layout(&info, None) }?;
        let (render_pass, attachments) = match &plan.graphics {
            Some(graphics) => render_pass(gpu, plan, graphics)?,
            None => (vk::RenderPass::null(), Vec::new()),
        };
        Ok(Self {
            sets,
            push_constants: range,
            pipeline,
            render_pass,
            attachments,
        })
    }
}

fn set_layout(gpu: &Gpu, plan: &Plan, set: u32) -> Result<vk::DescriptorSetLayout> {
    let bindings: Vec<_> = (plan.bindings.iter().filter(|binding| binding.set == set))
        .map(|binding| {
            let stages = match binding.input_attachment {
                Some(_) => vk::ShaderStageFlags::FRAGMENT,
                None => vk::ShaderStageFlags::ALL,
            };
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(binding.kind)
                .descriptor_count(binding.count)
                .stage_flags(stages)
        })
        .collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: `bindings` outlives the call.
    Ok(unsafe { gpu.device.create_descriptor_set_layout(&info, None) }?)
}

fn render_pass(
    gpu: &Gpu,
    plan: &Plan,
    graphics: &Graphics,
) -> Result<(vk::RenderPass, Vec<ResourceId>)> {
    let reference = |attachment| vk::AttachmentReference {
        attachment,
        layout: vk::ImageLayout::GENERAL,
    };
    let mut attachments = vec![graphics.depth];
    let mut attach = |list: &mut Vec<vk::AttachmentReference>, index: u32, resource| {
        list.resize(
            list.len().max(index as usize + 1),
            reference(vk::ATTACHMENT_UNUSED),
        );
        list[index as usize] = reference(attachments.len() as u32);
        attachments.push(resource);
    };
    let mut colours = Vec::new();
    let mut inputs = Vec::new();
    for colour in &graphics.colours {
        ensure!(
            colour.location < gpu.limits.max_color_attachments,
            "too many colour outputs"
        );
        attach(&mut colours, colour.location, colour.resource);
    }
    // Input attachments follow the targets, and keep their one sample.
    let target_count = 1 + graphics.colours.len();
    for binding in &plan.bindings {
        if let Some(first) = binding.input_attachment {
            for (index, &resource) in (first..).zip(&binding.resources) {
                attach(&mut inputs, index, resource);
            }
        }
    }
    let descriptions: Vec<_> = (attachments.iter())
        .filter_map(|&id| match plan.resources.all[id].shape {
            Shape::Image(image) => Some(image.format.vk),
            _ => None,
        })
        .enumerate()
        .map(|(position, format)| {
            let samples = if position < target_count {
                graphics.samples
            } else {
                vk::SampleCountFlags::TYPE_1
            };
            vk::AttachmentDescription::default()
                .format(format)
                .samples(samples)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .store_op(vk::AttachmentStoreOp::STORE)
                .initial_layout(vk::ImageLayout::GENERAL)
                .final_layout(vk::ImageLayout::GENERAL)
        })
        .collect();
    let depth = reference(0);
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&colours)
        .input_attachments(&inputs)
        .depth_stencil_attachment(&depth)];
    let view_masks = [graphics.view_mask()];
    let mut multiview = vk::RenderPassMultiviewCreateInfo::default().view_masks(&view_masks);
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&descriptions)
        .subpasses(&subpasses)
        .push_next(&mut multiview);
    // SAFETY: everything `info` points to outlives the call.
    Ok((
        unsafe { gpu.device.create_render_pass(&info, None) }?,
        attachments,
    ))
}
