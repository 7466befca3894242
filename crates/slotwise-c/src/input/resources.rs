//! The resource layout, from C structs or from JSON.

use std::ffi::c_char;

use slotwise::ResourceLayout;
use slotwise::ir_core::{PushConstantRange, ResourceBinding};

use super::options::SlotwiseOptions;
use super::vulkan;
use crate::boundary::{Growing, guard, read, read_array, required, slice, text};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// One binding: a `VkDescriptorSetLayoutBinding`, with its set.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseBinding {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The descriptor set.
    pub set: u32,
    /// The binding's number in it.
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: u32,
    /// How many descriptors it has. For an inline block, how many bytes.
    pub count: u32,
    /// The `VkShaderStageFlags` that may read it.
    pub stages: u32,
    /// Not zero if the layout fixes its samplers.
    pub immutable_samplers: u32,
}

// SAFETY: It starts with its size, and has only numbers.
unsafe impl Growing for SlotwiseBinding {}

/// The same bytes as a `VkPushConstantRange`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwisePushConstantRange {
    /// The `VkShaderStageFlags` that may read it.
    pub stages: u32,
    /// Its first byte.
    pub offset: u32,
    /// How many bytes.
    pub size: u32,
}

/// Vulkan's pipeline layout, as data.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseResourceLayout {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The bindings of all sets, in any order.
    pub bindings: *const SlotwiseBinding,
    /// How many.
    pub binding_count: usize,
    /// The ranges of push constants.
    pub push_constants: *const SlotwisePushConstantRange,
    /// How many.
    pub push_constant_count: usize,
}

// SAFETY: It starts with its size, and has only numbers and raw pointers.
unsafe impl Growing for SlotwiseResourceLayout {}

impl SlotwiseBinding {
    fn convert(&self) -> Result<ResourceBinding> {
        let Some(mut binding) = vulkan::binding(self.set, self.binding, self.descriptor_type)
        else {
            return Err(SlotwiseError::bad_option(format_args!(
                "set {}, binding {} has the descriptor type {}, which slotwise does not know",
                self.set, self.binding, self.descriptor_type
            )));
        };
        binding.count = self.count;
        binding.stages = vulkan::stages(self.stages);
        binding.immutable_samplers = self.immutable_samplers != 0;
        Ok(binding)
    }
}

impl SlotwisePushConstantRange {
    fn convert(&self) -> PushConstantRange {
        PushConstantRange {
            stages: vulkan::stages(self.stages),
            offset: self.offset,
            size: self.size,
        }
    }
}

/// Gives the resource layout that linking and compiling work under, as --layout does. Every stage
/// must fit it. Without one, a layout is derived from the stages.
///
/// The layout is copied. No other thread may be using `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_options_set_resources(
    options: Option<&mut SlotwiseOptions>,
    layout: *const SlotwiseResourceLayout,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for a sized struct.
        let layout = unsafe { read(layout, "layout") }?;
        // SAFETY: The header asks for this many sized structs.
        let bindings = unsafe { read_array(layout.bindings, layout.binding_count, "bindings") }?;
        // SAFETY: The header asks for this many ranges.
        let ranges = unsafe {
            slice(
                layout.push_constants,
                layout.push_constant_count,
                "push_constants",
            )
        }?;

        let bindings = bindings
            .iter()
            .map(SlotwiseBinding::convert)
            .collect::<Result<_>>()?;
        let ranges = ranges
            .iter()
            .map(SlotwisePushConstantRange::convert)
            .collect();
        let layout = ResourceLayout::new(bindings, ranges).map_err(SlotwiseError::bad_option)?;
        options.job = options.job.clone().resources(layout);
        Ok(())
    })
}

/// `slotwise_options_set_resources`, from the JSON of a --layout file.
///
/// The string is not kept. No other thread may be using `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_options_set_resources_json(
    options: Option<&mut SlotwiseOptions>,
    json: *const c_char,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for a C string.
        let json = unsafe { text(json, "json") }?;
        let json = slotwise::decode_text(json.as_bytes()).map_err(SlotwiseError::bad_option)?;
        let layout = serde_json::from_str(&json).map_err(SlotwiseError::bad_option)?;
        options.job = options.job.clone().resources(layout);
        Ok(())
    })
}
