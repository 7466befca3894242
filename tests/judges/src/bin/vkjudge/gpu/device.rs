//! Opens the first Vulkan device with every feature that a shader might need.

use crate::spv::shader::Shader;
use anyhow::{Context, Result, bail};
use ash::vk;
use spirv::Capability;
use std::ffi::CStr;

const ROBUSTNESS: &CStr = c"VK_EXT_robustness2";
pub(crate) const DEPTH_CLIP: &CStr = c"VK_EXT_depth_clip_enable";
pub(crate) const STATISTICS: &CStr = c"VK_KHR_pipeline_executable_properties";
pub(crate) const LIBRARIES: &CStr = c"VK_EXT_graphics_pipeline_library";
pub(crate) const SHADER_OBJECTS: &CStr = c"VK_EXT_shader_object";

/// Enabled where the driver has them.
const SUPPORTING: [&CStr; 9] = [
    ROBUSTNESS,
    DEPTH_CLIP,
    STATISTICS,
    LIBRARIES,
    SHADER_OBJECTS,
    c"VK_KHR_pipeline_library",
    c"VK_EXT_depth_range_unrestricted",
    c"VK_KHR_acceleration_structure",
    c"VK_KHR_deferred_host_operations",
];

/// SPIR-V extensions beyond Vulkan 1.3, each with the Vulkan extension that brings it.
const OPTIONAL: [(&str, &CStr); 12] = [
    (
        "SPV_EXT_fragment_shader_interlock",
        c"VK_EXT_fragment_shader_interlock",
    ),
    ("SPV_EXT_mesh_shader", c"VK_EXT_mesh_shader"),
    (
        "SPV_EXT_shader_atomic_float_add",
        c"VK_EXT_shader_atomic_float",
    ),
    (
        "SPV_EXT_shader_stencil_export",
        c"VK_EXT_shader_stencil_export",
    ),
    (
        "SPV_KHR_compute_shader_derivatives",
        c"VK_KHR_compute_shader_derivatives",
    ),
    (
        "SPV_KHR_fragment_shader_barycentric",
        c"VK_KHR_fragment_shader_barycentric",
    ),
    (
        "SPV_KHR_fragment_shading_rate",
        c"VK_KHR_fragment_shading_rate",
    ),
    (
        "SPV_KHR_maximal_reconvergence",
        c"VK_KHR_shader_maximal_reconvergence",
    ),
    ("SPV_KHR_post_depth_coverage", c"VK_EXT_post_depth_coverage"),
    ("SPV_KHR_quad_control", c"VK_KHR_shader_quad_control"),
    ("SPV_KHR_ray_query", c"VK_KHR_ray_query"),
    ("SPV_KHR_shader_ballot", c"VK_EXT_shader_subgroup_ballot"),
];

/// More such extensions, which this program can have a driver compile, but cannot run. Mesa's
/// compilers take whatever the device offers, whether it is enabled or not.
const ONLY_COMPILED: [(&str, &CStr); 14] = [
    ("SPV_EXT_float8", c"VK_EXT_shader_float8"),
    (
        "SPV_EXT_fragment_invocation_density",
        c"VK_EXT_fragment_density_map",
    ),
    (
        "SPV_EXT_shader_atomic_float_min_max",
        c"VK_EXT_shader_atomic_float2",
    ),
    (
        "SPV_EXT_shader_image_int64",
        c"VK_EXT_shader_image_atomic_int64",
    ),
    ("SPV_KHR_bfloat16", c"VK_KHR_shader_bfloat16"),
    ("SPV_KHR_cooperative_matrix", c"VK_KHR_cooperative_matrix"),
    ("SPV_KHR_expect_assume", c"VK_KHR_shader_expect_assume"),
    ("SPV_KHR_float_controls2", c"VK_KHR_shader_float_controls2"),
    (
        "SPV_KHR_relaxed_extended_instruction",
        c"VK_KHR_shader_relaxed_extended_instruction",
    ),
    ("SPV_KHR_shader_clock", c"VK_KHR_shader_clock"),
    ("SPV_KHR_subgroup_rotate", c"VK_KHR_shader_subgroup_rotate"),
    (
        "SPV_KHR_subgroup_uniform_control_flow",
        c"VK_KHR_shader_subgroup_uniform_control_flow",
    ),
    (
        "SPV_KHR_untyped_pointers",
        c"VK_KHR_shader_untyped_pointers",
    ),
    (
        "SPV_KHR_workgroup_memory_explicit_layout",
        c"VK_KHR_workgroup_memory_explicit_layout",
    ),
];

/// SPIR-V extensions that every Vulkan 1.3 device accepts.
const CORE: [&str; 18] = [
    "SPV_EXT_demote_to_helper_invocation",
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_shader_viewport_index_layer",
    "SPV_GOOGLE_decorate_string",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_multiview",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_terminate_invocation",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
];

/// Whether out-of-bounds accesses are defined. Applications mostly ship without that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Robustness {
    On,
    Off,
}

/// What is to be done with a pipeline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Run,
    Compile,
}

pub(crate) struct Gpu {
    _entry: ash::Entry,
    pub(crate) instance: ash::Instance,
    pub(crate) device: ash::Device,
    pub(crate) family: u32,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    extensions: Vec<&'static CStr>,
    offered: Vec<vk::ExtensionProperties>,
    /// The capabilities that the device lacks, each with the name of its feature.
    lacking: Vec<(Capability, &'static str)>,
}

impl Gpu {
    pub(crate) fn open(robustness: Robustness) -> Result<Self> {
        // SAFETY: every create-info outlives the call that reads it.
        unsafe {
            let entry = ash::Entry::load().context("no Vulkan loader")?;
            let application = vk::ApplicationInfo::default()
                .application_name(c"vkjudge")
                .api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry
                .create_instance(&info, None)
                .context("no Vulkan driver")?;
            let physical = *instance
                .enumerate_physical_devices()?
                .first()
                .context("no Vulkan device")?;
            let offered = instance.enumerate_device_extension_properties(physical)?;
            let extensions: Vec<_> = (SUPPORTING.into_iter().chain(OPTIONAL.map(|(_, name)| name)))
                .filter(|&name| robustness == Robustness::On || name != ROBUSTNESS)
                .filter(|&name| {
                    offered
                        .iter()
                        .any(|offer| offer.extension_name_as_c_str() == Ok(name))
                })
                .collect();
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families
                .iter()
                .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let family = family.context("no graphics queue")? as u32;
            let properties = instance.get_physical_device_properties(physical);
            Ok(Self {
                lacking: lacking_capabilities(&instance, physical),
                device: create_device(&instance, physical, family, &extensions, robustness)?,
                memory: instance.get_physical_device_memory_properties(physical),
                limits: properties.limits,
                _entry: entry,
                instance,
                family,
                extensions,
                offered,
            })
        }
    }

    pub(crate) fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    /// Fails if the shaders need something that the driver or this program lacks.
    pub(crate) fn check_support(&self, shaders: &[Shader], purpose: Purpose) -> Result<()> {
        let compiled = ONLY_COMPILED.iter().filter(|_| purpose == Purpose::Compile);
        let known: Vec<_> = OPTIONAL.iter().chain(compiled).collect();
        let names = shaders.iter().flat_map(Shader::extensions);
        for name in names.filter(|name| !CORE.contains(&name.as_str())) {
            match known.iter().find(|(spirv, _)| *spirv == name) {
                Some((_, vulkan)) if self.offers(vulkan) => {}
                Some(_) => bail!("the driver lacks {name}"),
                None => bail!("{name} is not supported"),
            }
        }
        for &(capability, feature) in &self.lacking {
            if shaders
                .iter()
                .any(|shader| shader.module.declares(capability))
            {
                bail!("the driver lacks {feature}");
            }
        }
        Ok(())
    }

    fn offers(&self, extension: &CStr) -> bool {
        let mut offers = self.offered.iter();
        offers.any(|offer| offer.extension_name_as_c_str() == Ok(extension))
    }
}

/// Those of the optional capabilities that a driver might compile without a word, although it does
/// not offer them.
fn lacking_capabilities(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Vec<(Capability, &'static str)> {
    let mut storage = vk::PhysicalDevice16BitStorageFeatures::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut storage);
    // SAFETY: the chain holds only live feature structures.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    let core = features.features;
    let capabilities = [
        (core.shader_float64, Capability::Float64, "shaderFloat64"),
        (core.shader_int64, Capability::Int64, "shaderInt64"),
        (
            storage.storage_input_output16,
            Capability::StorageInputOutput16,
            "16-bit inputs and outputs",
        ),
    ];
    let lacking = capabilities
        .into_iter()
        .filter(|&(has, ..)| has == vk::FALSE);
    lacking
        .map(|(_, capability, feature)| (capability, feature))
        .collect()
}

/// Enables every feature that the device has, of Vulkan 1.3 and of `extensions`.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    extensions: &[&CStr],
    robustness: Robustness,
) -> Result<ash::Device> {
    let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut v11)
        .push_next(&mut v12)
        .push_next(&mut v13);
    macro_rules! chain {
        ($($extension:expr => $features:ident),* $(,)?) => {$(
            let mut next = vk::$features::default();
            if extensions.contains(&$extension) {
                features = features.push_next(&mut next);
            }
        )*};
    }
    chain! {
        ROBUSTNESS => PhysicalDeviceRobustness2FeaturesEXT,
        STATISTICS => PhysicalDevicePipelineExecutablePropertiesFeaturesKHR,
        LIBRARIES => PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT,
        SHADER_OBJECTS => PhysicalDeviceShaderObjectFeaturesEXT,
        DEPTH_CLIP => PhysicalDeviceDepthClipEnableFeaturesEXT,
        c"VK_EXT_fragment_shader_interlock" => PhysicalDeviceFragmentShaderInterlockFeaturesEXT,
        c"VK_EXT_mesh_shader" => PhysicalDeviceMeshShaderFeaturesEXT,
        c"VK_EXT_shader_atomic_float" => PhysicalDeviceShaderAtomicFloatFeaturesEXT,
        c"VK_KHR_acceleration_structure" => PhysicalDeviceAccelerationStructureFeaturesKHR,
        c"VK_KHR_compute_shader_derivatives" => PhysicalDeviceComputeShaderDerivativesFeaturesNV,
        c"VK_KHR_fragment_shader_barycentric" => PhysicalDeviceFragmentShaderBarycentricFeaturesKHR,
        c"VK_KHR_fragment_shading_rate" => PhysicalDeviceFragmentShadingRateFeaturesKHR,
        c"VK_KHR_ray_query" => PhysicalDeviceRayQueryFeaturesKHR,
        c"VK_KHR_shader_maximal_reconvergence" => PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR,
        c"VK_KHR_shader_quad_control" => PhysicalDeviceShaderQuadControlFeaturesKHR,
    }
    // SAFETY: the chain holds only live feature structures, and each is read through its own type.
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        if robustness == Robustness::Off {
            features.features.robust_buffer_access = vk::FALSE;
            let mut next = features.p_next.cast::<vk::BaseOutStructure>();
            while !next.is_null() {
                if (*next).s_type == vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES {
                    (*next.cast::<vk::PhysicalDeviceVulkan13Features>()).robust_image_access =
                        vk::FALSE;
                }
                next = (*next).p_next;
            }
        }
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        instance
            .create_device(physical, &info, None)
            .context("vkCreateDevice")
    }
}
