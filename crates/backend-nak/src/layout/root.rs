//! The root table and the constant banks.

use ir_backend::Descriptor;
use ir_core::Stage;
use serde::Serialize;

/// The byte offsets of what the driver puts in the root table: a constant buffer of its own, which
/// every stage can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// The draw's number.
    pub draw_index: u32,
    /// The view's number.
    pub view_index: u32,
    /// A byte for each sample: x in the low and y in the high half, in sixteenths of a pixel.
    pub sample_locations: u32,
    /// The push constants.
    pub push_constants: u32,
    /// Graphics stages find each 256 bytes in a bank of their own, from this one on. For a compute
    /// shader the table is bank 0.
    pub first_graphics_bank: u32,
}

impl RootTable {
    /// The bytes of the table that each bank shows to a graphics stage.
    pub const BANK_BYTES: u32 = 256;

    /// It follows `nvk_root_descriptor_table` in `nvk_cmd_buffer.h`, but is not the same: that has
    /// its push constants at 0x700, and differs between Mesa's releases.
    pub(crate) const STANDARD: Self = Self {
        base_vertex: 0,
        base_instance: 4,
        mesh_workgroup_count: 8,
        compute_workgroup_count: 12,
        draw_index: 20,
        view_index: 24,
        sample_locations: 28,
        push_constants: 0x600,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

impl Bank {
    pub(crate) fn new(bank: u32, descriptor: Descriptor) -> Self {
        Self {
            bank,
            set: descriptor.set,
            binding: descriptor.binding,
            element: descriptor.element,
        }
    }

    pub(crate) fn descriptor(&self) -> Descriptor {
        Descriptor {
            set: self.set,
            binding: self.binding,
            element: self.element,
        }
    }
}
