//! The root table and the constant banks.

use ir_core::Stage;
use serde::{Deserialize, Serialize};

/// The byte offsets of what the driver puts in the root table: a constant buffer of its own, which
/// every stage can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootTable {
    /// The draw's base vertex.
    pub base_vertex: u32,
    /// The draw's base instance.
    pub base_instance: u32,
    /// For a mesh draw, the workgroups along x, y and z.
    pub mesh_workgroup_count: u32,
    /// The same for a dispatch.
    pub compute_workgroup_count: u32,
    /// A dispatch's first workgroup along x, y and z.
    pub base_workgroup: u32,
    /// The draw's number.
    pub draw_index: u32,
    /// The view's number.
    pub view_index: u32,
    /// A byte for each sample: x in the low and y in the high half, in sixteenths of a pixel.
    pub sample_locations: u32,
    /// 16 bits for each sample: the samples that are shaded in the same pass as it.
    pub sample_masks: u32,
    /// Not 0 while the state forces sample shading. It is read only if the key says `dynamic`.
    pub sample_shading: u32,
    /// For each set, 16 bytes that start with the address of its memory.
    pub sets: u32,
    /// The address of the stage's constant data. It is read only if that does not fit a bank.
    pub constant_data: u32,
    /// The descriptors of the dynamic buffers, with their offsets applied. They lie in four rows of
    /// 64 dwords: row `r` has dword `r` of each.
    pub dynamic_buffers: u32,
    /// The push constants.
    pub push_constants: u32,
    /// Graphics stages find each 256 bytes in a bank of their own, from this one on. For a compute
    /// shader the table is bank 0.
    pub first_graphics_bank: u32,
}

impl RootTable {
    /// The bytes of the table that each bank shows to a graphics stage.
    pub const BANK_BYTES: u32 = 256;

    /// The bytes that each set has.
    pub const SET_BYTES: u32 = 16;

    /// `nvk_root_descriptor_table` in `nvk_cmd_buffer.h`, in the revisions that have mesh shaders.
    /// `sample_shading` and `constant_data` are in its padding.
    pub(crate) const STANDARD: Self = Self {
        base_vertex: 0,
        base_instance: 4,
        mesh_workgroup_count: 8,
        compute_workgroup_count: 12,
        draw_index: 20,
        view_index: 24,
        sample_locations: 28,
        base_workgroup: 0,
        sample_masks: 36,
        sample_shading: 52,
        sets: 56,
        constant_data: 608,
        dynamic_buffers: 0x300,
        push_constants: 0x700,
        first_graphics_bank: 24,
    };

    /// The field with the size of the grid that `stage` runs in.
    pub(crate) fn workgroup_count(&self, stage: Stage) -> u32 {
        if stage.is_graphics() {
            self.mesh_workgroup_count
        } else {
            self.compute_workgroup_count
        }
    }

    /// Where `stage` finds a byte of the table.
    pub fn place(&self, stage: Stage, byte: u32) -> BankAddress {
        if stage.is_graphics() {
            BankAddress {
                bank: self.first_graphics_bank + byte / Self::BANK_BYTES,
                offset: byte % Self::BANK_BYTES,
            }
        } else {
            BankAddress {
                bank: 0,
                offset: byte,
            }
        }
    }
}

/// A byte of a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BankAddress {
    /// The bank.
    pub bank: u32,
    /// The byte's offset in it.
    pub offset: u32,
}

/// A uniform buffer that the driver binds to a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bank {
    /// The bank.
    pub bank: u32,
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The element of the binding's array.
    pub element: u32,
}

/// A descriptor set whose first 64 KiB the driver binds to a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SetBank {
    /// The bank.
    pub bank: u32,
    /// The set's slot in [`Layout::descriptors`](super::Layout::descriptors).
    pub slot: u32,
}
