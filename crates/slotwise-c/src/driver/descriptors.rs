//! Where each descriptor lies.

use super::compiled::SlotwiseCompiled;
use crate::SLOTWISE_NONE;
use crate::boundary::{Growing, Output, describe, item, required};
use crate::error::SlotwiseStatus;
use crate::input::vulkan;

/// The memory of one descriptor set.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwisePlacedSet {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// Its number in the API.
    pub set: u32,
    /// The number that the code knows it by. It is the same, but for the set of OpenGL's loose uniforms.
    pub slot: u32,
    /// The `VkShaderStageFlags` whose code has this arrangement of the set. They are all, unless
    /// the stages were compiled apart with no resource layout.
    pub stages: u32,
    /// The size of its memory.
    pub bytes: u32,
    /// The bindings of `slotwise_compiled_binding`.
    pub binding_count: usize,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwisePlacedSet {}

/// A binding, and where its descriptors lie.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwisePlacedBinding {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// Its number in the set.
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: u32,
    /// How many descriptors it has. For an inline block, how many bytes.
    pub count: u32,
    /// The `VkShaderStageFlags` that may read it.
    pub stages: u32,
    /// The byte offset of its first descriptor in the set's memory.
    pub offset: u32,
    /// The bytes from one descriptor to the next.
    pub stride: u32,
    /// For dynamic buffers, the position of the first among the pipeline's dynamic offsets.
    /// Otherwise SLOTWISE_NONE.
    pub dynamic_index: u32,
    /// Whether the resource layout fixes its samplers.
    pub immutable_samplers: bool,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwisePlacedBinding {}

/// Fills `set` with the descriptor set at `index`, which is below `set_count`.
///
/// Threads may share `compiled`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_set(
    compiled: Option<&SlotwiseCompiled>,
    index: usize,
    set: *mut SlotwisePlacedSet,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(set) }, || {
        let sets = required(compiled, "compiled")?
            .description
            .descriptors
            .sets();
        let placed = item(sets, index)?;
        Ok(SlotwisePlacedSet {
            struct_size: 0,
            set: placed.set,
            slot: placed.slot,
            stages: vulkan::stage_flags(placed.stages),
            bytes: placed.bytes,
            binding_count: placed.bindings.len(),
        })
    })
}

/// Fills `binding` with the one at `index` of the set at `set_index`. They are in order of number.
///
/// Threads may share `compiled`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_binding(
    compiled: Option<&SlotwiseCompiled>,
    set_index: usize,
    index: usize,
    binding: *mut SlotwisePlacedBinding,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(binding) }, || {
        let sets = required(compiled, "compiled")?
            .description
            .descriptors
            .sets();
        let placed = item(&item(sets, set_index)?.bindings, index)?;
        Ok(SlotwisePlacedBinding {
            struct_size: 0,
            binding: placed.declared.binding,
            descriptor_type: vulkan::descriptor_type(&placed.declared),
            count: placed.declared.count,
            stages: vulkan::stage_flags(placed.declared.stages),
            offset: placed.offset,
            stride: placed.stride,
            dynamic_index: placed.dynamic_index.unwrap_or(SLOTWISE_NONE),
            immutable_samplers: placed.declared.immutable_samplers,
        })
    })
}
