//! Compiles shaders into a pipeline whose fixed state hides as little as it can.

use super::device::{DEPTH_CLIP, Gpu};
use super::layout::Layout;
use crate::plan::launch::Launch;
use crate::plan::resource::TARGET_SIZE;
use crate::plan::{Graphics, Plan};
use crate::spv::shader::{Shader, Stage};
use anyhow::{Context, Result, ensure};
use ash::vk;

/// The defaults of the specialisation constants, and two other sets of values.
const SPECIALISED_VARIANTS: u32 = 3;

pub(crate) struct Compiler<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) plan: &'a Plan,
    pub(crate) layout: &'a Layout,
    pub(crate) flags: vk::PipelineCreateFlags,
    /// Whether the fragment stage is compiled apart from the others.
    pub(crate) from_libraries: bool,
}

pub(crate) struct Pipeline<'a> {
    gpu: &'a Gpu,
    pub(crate) handle: vk::Pipeline,
    modules: Vec<vk::ShaderModule>,
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        // SAFETY: every submission is waited for, so none of these is in use.
        unsafe {
            self.gpu.device.destroy_pipeline(self.handle, None);
            self.modules
                .iter()
                .for_each(|&module| self.gpu.device.destroy_shader_module(module, None));
        }
    }
}

impl<'a> Compiler<'a> {
    /// How many variants differ in their specialisation or topology.
    pub(crate) fn variants(&self) -> u32 {
        match &self.plan.launch {
            _ if !self.plan.spec_constants.is_empty() => SPECIALISED_VARIANTS,
            Launch::Draw { topologies, .. } => topologies.len() as u32,
            _ => 1,
        }
    }

    /// Variant 0 leaves every specialisation constant at its default.
    pub(crate) fn compile(&self, shaders: &[Shader], variant: u32) -> Result<Pipeline<'a>> {
        let device = &self.gpu.device;
        let constants = if variant == 0 {
            &[]
        } else {
            &self.plan.spec_constants[..]
        };
        let data: Vec<u8> = constants
            .iter()
            .flat_map(|constant| constant.bits(variant).to_ne_bytes())
            .collect();
        let entries: Vec<_> = (constants.iter().zip(0..))
            .map(|(constant, index)| vk::SpecializationMapEntry {
                constant_id: constant.id,
                offset: index * 4,
                size: 4,
            })
            .collect();
        let specialisation = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(&data);

        let mut pipeline = Pipeline {
            gpu: self.gpu,
            handle: vk::Pipeline::null(),
            modules: Vec::new(),
        };
        let mut stages = Vec::new();
        for shader in shaders {
            let info = vk::ShaderModuleCreateInfo::default().code(&shader.module.words);
            // SAFETY: a driver may crash on bad SPIR-V, which is why each case has its own process.
            let module = unsafe { device.create_shader_module(&info, None) }
                .context("vkCreateShaderModule")?;
            pipeline.modules.push(module);
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(shader.stage.flag())
                .module(module);
            stages.push(
                stage
                    .name(&shader.entry)
                    .specialization_info(&specialisation),
            );
        }
        pipeline.handle = match &self.plan.graphics {
            Some(graphics) => self.graphics(graphics, &stages, variant)?,
            None => {
                let info = vk::ComputePipelineCreateInfo::default()
                    .flags(self.flags)
                    .stage(stages[0])
                    .layout(self.layout.pipeline);
                // SAFETY: as above.
                let created = unsafe {
                    device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                };
                created
                    .map_err(|(_, error)| error)
                    .context("vkCreateComputePipelines")?[0]
            }
        };
        ensure!(
            pipeline.handle != vk::Pipeline::null(),
            "the driver returned no pipeline"
        );
        Ok(pipeline)
    }

    /// Compiles each stage as a shader object that knows only which stage follows it. The objects
    /// are never destroyed: a process handles one pipeline.
    pub(crate) fn compile_objects(&self, shaders: &[Shader]) -> Result<()> {
        let api = ash::ext::shader_object::Device::new(&self.gpu.instance, &self.gpu.device);
        for (position, shader) in shaders.iter().enumerate() {
            let next_stage = shaders.get(position + 1).map(|next| next.stage.flag());
            let mut flags = vk::ShaderCreateFlagsEXT::empty();
            if shader.stage == Stage::Mesh && position == 0 {
                flags |= vk::ShaderCreateFlagsEXT::NO_TASK_SHADER;
            }
            let words = &shader.module.words;
            // SAFETY: any word is four valid bytes. The slice keeps the alignment that Vulkan needs.
            let (_, code, _) = unsafe { words.align_to::<u8>() };
            let info = vk::ShaderCreateInfoEXT::default()
                .flags(flags)
                .stage(shader.stage.flag())
                .next_stage(next_stage.unwrap_or_default())
                .code_type(vk::ShaderCodeTypeEXT::SPIRV)
                .code(code)
                .name(&shader.entry)
                .set_layouts(&self.layout.sets)
                .push_constant_ranges(self.layout.push_constants.as_slice());
            // SAFETY: everything `info` points to outlives the call.
            unsafe { api.create_shaders(&[info], None) }
                .map_err(|(_, error)| error)
                .context("vkCreateShadersEXT")?;
        }
        Ok(())
    }

    fn graphics(
        &self,
        graphics: &Graphics,
        stages: &[vk::PipelineShaderStageCreateInfo],
        variant: u32,
    ) -> Result<vk::Pipeline> {
        let mut buffers = Vec::new();
        let mut attributes = Vec::new();
        for (attribute, binding) in graphics.attributes.iter().zip(0..) {
            let buffer = vk::VertexInputBindingDescription::default().binding(binding);
            buffers.push(buffer.stride(attribute.format.texel_size()));
            attributes.push(vk::VertexInputAttributeDescription {
                location: attribute.location,
                binding,
                format: attribute.format.vk,
                offset: 0,
            });
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let (topology, patch_size) = match &self.plan.launch {
            Launch::Draw {
                topologies,
                patch_size,
                ..
            } => (topologies[variant as usize % topologies.len()], *patch_size),
            _ => (vk::PrimitiveTopology::TRIANGLE_LIST, 3),
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(patch_size);

        let viewports = viewports(graphics.viewports);
        let scissors = vec![
            vk::Extent2D {
                width: TARGET_SIZE,
                height: TARGET_SIZE
            }
            .into();
            viewports.len()
        ];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        // With neither clipping nor clamping, a primitive is drawn at any depth and that depth is kept.
        let mut no_clip = vk::PipelineRasterizationDepthClipStateCreateInfoEXT::default();
        let mut raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        if self.gpu.has(DEPTH_CLIP) {
            raster = raster.push_next(&mut no_clip);
        }
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(graphics.samples);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::ALWAYS);
        let blends = blends(graphics);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags)
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(self.layout.pipeline)
            .render_pass(self.layout.render_pass);
        if self.from_libraries {
            self.create_from_libraries(info, stages)
        } else {
            self.create(info)
        }
    }

    /// The libraries are never destroyed: a process handles one pipeline.
    fn create_from_libraries(
        &self,
        info: vk::GraphicsPipelineCreateInfo,
        stages: &[vk::PipelineShaderStageCreateInfo],
    ) -> Result<vk::Pipeline> {
        use vk::GraphicsPipelineLibraryFlagsEXT as Part;
        let (fragment, others): (Vec<_>, Vec<_>) = stages
            .iter()
            .partition(|stage| stage.stage == vk::ShaderStageFlags::FRAGMENT);
        let halves = [
            (
                Part::VERTEX_INPUT_INTERFACE | Part::PRE_RASTERIZATION_SHADERS,
                &others,
            ),
            (
                Part::FRAGMENT_SHADER | Part::FRAGMENT_OUTPUT_INTERFACE,
                &fragment,
            ),
        ];
        let mut libraries = Vec::new();
        for (parts, stages) in halves {
            let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
            let flags = self.flags | vk::PipelineCreateFlags::LIBRARY_KHR;
            libraries.push(self.create(info.flags(flags).stages(stages).push_next(&mut parts))?);
        }
        let mut libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
        let whole = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags)
            .layout(self.layout.pipeline);
        self.create(whole.push_next(&mut libraries))
    }

    fn create(&self, info: vk::GraphicsPipelineCreateInfo) -> Result<vk::Pipeline> {
        // SAFETY: everything `info` points to outlives the call.
        let created = unsafe {
            self.gpu
                .device
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Ok(created
            .map_err(|(_, error)| error)
            .context("vkCreateGraphicsPipelines")?[0])
    }
}

/// The whole target, or its quarters.
fn viewports(count: u32) -> Vec<vk::Viewport> {
    let size = (TARGET_SIZE / count.min(2)) as f32;
    let corner = |index: u32| ((index % 2) as f32 * size, (index / 2) as f32 * size);
    (0..count)
        .map(corner)
        .map(|(x, y)| vk::Viewport {
            x,
            y,
            width: size,
            height: size,
            min_depth: 0.0,
            max_depth: 1.0,
        })
        .collect()
}

/// No blending, except that a second source is made visible by multiplying the first by it.
fn blends(graphics: &Graphics) -> Vec<vk::PipelineColorBlendAttachmentState> {
    let count = graphics
        .colours
        .last()
        .map_or(0, |colour| colour.location + 1);
    let mut blends = vec![vk::PipelineColorBlendAttachmentState::default(); count as usize];
    for colour in &graphics.colours {
        let blend = &mut blends[colour.location as usize];
        blend.color_write_mask = colour.mask;
        if colour.dual_source {
            *blend = (blend.blend_enable(true))
                .src_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
                .src_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA);
        }
    }
    blends
}
