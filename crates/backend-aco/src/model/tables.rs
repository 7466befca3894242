//! The driver's tables: descriptor sets, push constants, and the descriptors of its own buffers.

use ir_core::{DescriptorType, Scalar, Stage};
use ir_exec::{Binding, Invocation, Memory, SAMPLE_POSITIONS, Stop, Word};

use super::buffers::{Buffer, api_descriptor};
use super::images::{image_dword, sampler_dword};
use super::{AcoModel, rule, set_results};
use crate::hardware::descriptor::{SAMPLE_POSITION_BYTES, SAMPLE_POSITIONS_OFFSET};
use crate::hardware::{DESCRIPTOR_BYTES, DWORD_BYTES};
use crate::intrinsics::{LoadConstantAmd, LoadGlobalConstantAmd};
use crate::resources::PlacedBinding;

// Any addresses would do.
pub(super) const RING_TABLE_ADDRESS: u64 = 0x8001_0000_1000;
pub(super) const TASK_RING_TABLE_ADDRESS: u64 = 0x8002_0000_2000;
/// The room between the other tables.
const TABLE_SPACING: u32 = 1 << 24;
/// Where a combined image and sampler has its sampler (`radv_physical_device.h`).
const COMBINED_SAMPLER: u32 = 80;

/// A table that has a 32-bit address.
#[derive(Clone, Copy)]
pub(super) enum Table {
    PushConstants,
    VertexBuffers,
    FeedbackBuffers,
    DynamicBuffers,
    Sets,
    /// The memory of the set in this slot.
    Set(u32),
}

impl Table {
    const SINGLE: [Self; 5] = [
        Self::PushConstants,
        Self::VertexBuffers,
        Self::FeedbackBuffers,
        Self::DynamicBuffers,
        Self::Sets,
    ];

    pub(super) fn address(self) -> u32 {
        TABLE_SPACING
            * match self {
                Self::PushConstants => 1,
                Self::VertexBuffers => 2,
                Self::FeedbackBuffers => 3,
                Self::DynamicBuffers => 4,
                Self::Sets => 5,
                Self::Set(slot) => 6 + slot,
            }
    }

    /// The table that `address` is in.
    fn at(address: u32) -> Option<Self> {
        let start = address - address % TABLE_SPACING;
        match start.checked_sub(Self::Set(0).address()) {
            Some(past_first) => Some(Self::Set(past_first / TABLE_SPACING)),
            None => Self::SINGLE
                .into_iter()
                .find(|table| table.address() == start),
        }
    }
}

fn binding_of(placed: PlacedBinding, element: u32) -> Binding {
    Binding {
        element,
        ..Binding::new(placed.declared.set, placed.declared.binding)
    }
}

impl AcoModel {
    pub(super) fn load_constant(
        &self,
        run: &mut dyn Invocation,
        load: LoadConstantAmd,
    ) -> Result<(), Stop> {
        let address = run.u32(load.table)?;
        let table = Table::at(address)
            .ok_or_else(|| Stop::fault("it reads a table that the driver does not have"))?;
        let offset = run.u32(load.offset)?.wrapping_add(address % TABLE_SPACING);
        let ty = run.result_type();
        let dwords = ty.components() * ty.bits() / u32::BITS;
        rule(
            ty.bits() >= u32::BITS
                && dwords.is_power_of_two()
                && offset.is_multiple_of(DWORD_BYTES),
            "a scalar load is not of 1, 2 or 4 aligned dwords",
        )?;
        let scalar = ty.scalar().expect("it is numeric");
        for component in 0..ty.components() {
            let byte = offset.wrapping_add(component * ty.bits() / u8::BITS);
            let word = self.read_table(run, table, byte, scalar);
            run.set_result(component, word);
        }
        Ok(())
    }

    fn read_table(
        &self,
        run: &mut dyn Invocation,
        table: Table,
        byte: u32,
        scalar: Scalar,
    ) -> Word {
        let entry = byte / DESCRIPTOR_BYTES;
        let dword = (byte % DESCRIPTOR_BYTES / DWORD_BYTES) as usize;
        let stage = self.work().stage;
        let word = match table {
            Table::PushConstants => Some(run.read(Memory::PushConstants, byte.into(), scalar)),
            Table::Sets => (byte / DWORD_BYTES < u32::BITS)
                .then(|| Table::Set(byte / DWORD_BYTES).address().into()),
            Table::VertexBuffers => {
                self.layout
                    .vertex_input
                    .buffers
                    .get(entry as usize)
                    .map(|buffer| {
                        Buffer::Vertices(entry as u8).descriptor(buffer.stride, u32::MAX)[dword]
                            .into()
                    })
            }
            Table::FeedbackBuffers => {
                Some(Buffer::Feedback(entry as u8).descriptor(0, u32::MAX)[dword].into())
            }
            Table::DynamicBuffers => {
                self.layout
                    .descriptors
                    .dynamic_buffer(stage, entry)
                    .map(|(placed, element)| {
                        api_descriptor(run, binding_of(placed, element))[dword].into()
                    })
            }
            Table::Set(slot) => self
                .layout
                .descriptors
                .byte_at(stage, slot, byte)
                .map(|found| {
                    self.read_descriptor(run, found.binding, found.element, found.byte, scalar)
                }),
        };
        word.unwrap_or(Word::UNDEFINED)
    }

    /// What the driver has written `byte` bytes into one descriptor.
    fn read_descriptor(
        &self,
        run: &mut dyn Invocation,
        placed: PlacedBinding,
        element: u32,
        byte: u32,
        scalar: Scalar,
    ) -> Word {
        let binding = binding_of(placed, element);
        let dword = byte / DWORD_BYTES;
        let is_used_as_buffer = || {
            let mut buffers = self.layout.buffers.bindings().iter();
            buffers.any(|buffer| (buffer.set, buffer.binding) == placed.declared.number())
        };
        let holds_buffer = match placed.declared.ty {
            DescriptorType::InlineUniformBlock => {
                return run.read(Memory::Buffer(binding), byte.into(), scalar);
            }
            DescriptorType::Sampler => return sampler_dword(run, binding, dword),
            _ if byte >= COMBINED_SAMPLER => {
                return sampler_dword(run, binding, (byte - COMBINED_SAMPLER) / DWORD_BYTES);
            }
            DescriptorType::UniformBuffer | DescriptorType::StorageBuffer => true,
            DescriptorType::Mutable => is_used_as_buffer(),
            _ => false,
        };
        if holds_buffer && byte < DESCRIPTOR_BYTES {
            api_descriptor(run, binding)[dword as usize].into()
        } else {
            image_dword(run, binding, dword)
        }
    }

    pub(super) fn load_from_ring_table(
        &self,
        run: &mut dyn Invocation,
        load: LoadGlobalConstantAmd,
    ) -> Result<(), Stop> {
        let own_table = if run.stage() == Stage::Task {
            TASK_RING_TABLE_ADDRESS
        } else {
            RING_TABLE_ADDRESS
        };
        rule(
            run.src(load.address)[0].bits() == Some(own_table),
            "it reads a table that its queue does not have",
        )?;
        let offset = run.u32(load.offset)?;
        let Some(past_rings) = offset.checked_sub(SAMPLE_POSITIONS_OFFSET) else {
            let descriptor = self.ring_descriptor(offset)?;
            set_results(run, descriptor.map(Word::from));
            return Ok(());
        };
        // The executor has four samples, whose pattern follows those for one and two.
        let sample = (past_rings / SAMPLE_POSITION_BYTES).checked_sub(1 + 2);
        if let Some(position) = sample.and_then(|sample| SAMPLE_POSITIONS.get(sample as usize)) {
            set_results(run, position.map(Word::from));
        }
        Ok(())
    }
}
