//! Specialisation constants, as Vulkan gives them.

use std::ffi::c_void;

use slotwise::ir_passes::algebra::{self, SpecKey, SpecValue};
use slotwise::{Error, Module};

use crate::boundary::slice;
use crate::error::{Result, SlotwiseError};

/// The same bytes as a `VkSpecializationMapEntry`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseSpecializationEntry {
    /// The constant's id.
    pub constant_id: u32,
    /// Where its value starts in the data.
    pub offset: u32,
    /// The bytes of its type. A boolean may have 1, 2, 4 or 8.
    pub size: usize,
}

/// The same bytes as a `VkSpecializationInfo`. As in Vulkan, an entry for a constant that the shader
/// lacks has no effect.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseSpecialization {
    /// How many entries there are.
    pub entry_count: u32,
    /// Where each constant's value is.
    pub entries: *const SlotwiseSpecializationEntry,
    /// The size of the data.
    pub data_size: usize,
    /// The values.
    pub data: *const c_void,
}

impl SlotwiseSpecialization {
    /// # Safety
    /// Unless they are null, its pointers lead to as much as its counts say.
    pub(super) unsafe fn values(&self) -> Result<Vec<SpecValue>> {
        // SAFETY: The caller vouches for the entries.
        let entries = unsafe { slice(self.entries, self.entry_count as usize, "entries") }?;
        // SAFETY: The caller vouches for the data.
        let data = unsafe { slice(self.data.cast::<u8>(), self.data_size, "data") }?;

        let mut values = Vec::with_capacity(entries.len());
        for entry in entries {
            let from_offset = data.get(entry.offset as usize..);
            let Some(bytes) = from_offset.and_then(|rest| rest.get(..entry.size)) else {
                return Err(SlotwiseError::bad_argument(format_args!(
                    "specialisation constant {} lies outside the {} bytes of data",
                    entry.constant_id,
                    data.len()
                )));
            };
            values.push(SpecValue::from_bytes(SpecKey::Id(entry.constant_id), bytes));
        }
        Ok(values)
    }
}

/// Makes ordinary constants of those among `values` that the module has.
pub(super) fn apply(module: &mut Module, mut values: Vec<SpecValue>) -> Result<()> {
    values.retain(|value| value.applies_to(module.shader()));
    // An untouched module that was prepared needs no more optimising.
    if !values.is_empty() {
        algebra::specialize(module.shader_mut(), &values).map_err(Error::from)?;
    }
    Ok(())
}
