//! Constant buffers: the banks, and the root table as a driver fills it.

use ir_core::intrinsics::BufferKind;
use ir_core::{BuiltIn, DescriptorType, Scalar, Stage, Value};
use ir_exec::{Binding, Invocation, Memory, SAMPLE_POSITIONS, Stop, Word, driver_address};

use super::NakModel;
use super::descriptors::binding_of;
use super::memory::load_components;
use crate::hardware::access::{MAX_CONSTANT_BYTES, bytes_of};
use crate::hardware::descriptor::ConstantHandle;
use crate::hardware::limits::{self, LIMITS};
use crate::hardware::{DWORD_BYTES, SAMPLE_BITS, SAMPLE_STEPS};
use crate::intrinsics::{LdcNv, LdcxNv};
use crate::layout::{BankAddress, RootTable};

const SAMPLES: u32 = SAMPLE_POSITIONS.len() as u32;

/// Where the current load starts, unless that is undefined. It must be one that the hardware has.
fn checked_offset(run: &dyn Invocation, offset: Value, base: u32) -> Result<Option<u32>, Stop> {
    let Some(start) = run.src(offset)[0]
        .u32()
        .map(|offset| offset.wrapping_add(base))
    else {
        return Ok(None);
    };
    let bytes = bytes_of(run.result_type());
    let is_legal = match bytes {
        1 => !run.shader().is_constant(offset),
        DWORD_BYTES | MAX_CONSTANT_BYTES => start.is_multiple_of(bytes),
        _ => false,
    };
    if !is_legal || base >= limits::BANK_BYTES {
        return Err(Stop::fault(format!(
            "a constant buffer has no load of {bytes} bytes at {start:#x}"
        )));
    }
    Ok(Some(start))
}

impl NakModel {
    pub(super) fn load_constant(
        &mut self,
        run: &mut dyn Invocation,
        load: LdcNv,
    ) -> Result<(), Stop> {
        let bank = run.u32(load.bank)?;
        let Some(start) = checked_offset(run, load.offset, load.base)? else {
            return Ok(());
        };
        load_components(run, |run, step, scalar| {
            let offset = start.wrapping_add(step);
            self.read_bank(run, BankAddress { bank, offset }, scalar)
        })
    }

    pub(super) fn load_by_handle(
        &self,
        run: &mut dyn Invocation,
        load: LdcxNv,
    ) -> Result<(), Stop> {
        run.require_uniform(load.handle)?;
        let start = checked_offset(run, load.offset, load.base)?;
        let (Some(handle), Some(start)) = (run.src(load.handle)[0].bits(), start) else {
            return Ok(());
        };
        let format = ConstantHandle::of(self.layout.sm);
        let address = (handle & !(u64::MAX << format.address_bits)) << format.address_shift;
        let is_null = handle >> format.address_bits == 0;
        let (memory, first) = run.memory_at(address);
        load_components(run, |run, step, scalar| {
            Ok(match is_null {
                true => Word::ZERO,
                false => run.read(memory, first + u64::from(start) + u64::from(step), scalar),
            })
        })
    }

    /// The scalar at `address`.
    pub(super) fn read_bank(
        &mut self,
        run: &mut dyn Invocation,
        address: BankAddress,
        scalar: Scalar,
    ) -> Result<Word, Stop> {
        let BankAddress { bank, offset } = address;
        let own = self.stage(run.stage())?;
        let buffer = own.banks.iter().find(|bound| bound.bank == bank);
        let set = own
            .set_banks
            .iter()
            .copied()
            .find(|bound| bound.bank == bank);
        let holds_data = own.constant_data_bank == Some(bank);
        if buffer.is_none() && set.is_none() && !holds_data {
            return Ok(self.read_root_table(run, address, scalar));
        }

        let is_compute = run.stage() == Stage::Compute;
        let count = if is_compute {
            limits::COMPUTE_BANKS
        } else {
            limits::GRAPHICS_BANKS
        };
        if !(1..count).contains(&bank) {
            return Err(Stop::fault(format!("bank {bank} cannot be bound")));
        }
        if let Some(bound) = buffer {
            let binding = Binding {
                set: bound.set,
                binding: bound.binding,
                element: bound.element,
            };
            return Ok(run.read(Memory::Buffer(binding), offset.into(), scalar));
        }
        match set {
            _ if offset >= limits::BANK_BYTES => Ok(Word::ZERO),
            Some(set) => self.read_set(run, set.slot, offset, scalar),
            None => Ok(run.read(Memory::ConstantData, offset.into(), scalar)),
        }
    }

    fn read_root_table(
        &self,
        run: &mut dyn Invocation,
        address: BankAddress,
        scalar: Scalar,
    ) -> Word {
        let root = self.layout.root_table;
        let first_bank = root.place(run.stage(), 0).bank;
        let byte = match address.bank.checked_sub(first_bank) {
            Some(0) if !run.stage().is_graphics() => address.offset,
            Some(part) if run.stage().is_graphics() && address.offset < RootTable::BANK_BYTES => {
                RootTable::BANK_BYTES
                    .saturating_mul(part)
                    .saturating_add(address.offset)
            }
            _ => return Word::UNDEFINED,
        };
        if let Some(offset) = offset_in(byte, root.push_constants, LIMITS.push_constant_bytes) {
            return run.read(Memory::PushConstants, offset.into(), scalar);
        }
        let start = byte / DWORD_BYTES * DWORD_BYTES;
        let low = self.root_dword(run, start);
        if scalar.bits() == u64::BITS {
            let high = self.root_dword(run, start + DWORD_BYTES);
            return low.with_field(u32::BITS, u32::BITS, high);
        }
        low.field(u8::BITS * (byte - start), scalar.bits())
    }

    /// The dword at `byte` of the root table, outside the push constants.
    fn root_dword(&self, run: &mut dyn Invocation, byte: u32) -> Word {
        let root = self.layout.root_table;
        let stage = run.stage();
        let half_of =
            |address: u64, offset: u32| Word::new(address).field(u8::BITS * offset, u32::BITS);
        let address_bytes = 2 * DWORD_BYTES;
        if let Some(offset) = offset_in(byte, root.sets, RootTable::SET_BYTES * limits::SETS)
            && offset % RootTable::SET_BYTES < address_bytes
        {
            let slot = offset / RootTable::SET_BYTES;
            return half_of(driver_address(slot as u8), offset % RootTable::SET_BYTES);
        }
        if let Some(offset) = offset_in(byte, root.constant_data, address_bytes) {
            return half_of(run.address(Memory::ConstantData), offset);
        }
        let row_bytes = DWORD_BYTES * limits::DYNAMIC_BUFFERS;
        if let Some(offset) = offset_in(byte, root.dynamic_buffers, 4 * row_bytes) {
            let index = offset % row_bytes / DWORD_BYTES;
            let Some((placed, element)) = self.layout.descriptors.dynamic_buffer(stage, index)
            else {
                return Word::UNDEFINED;
            };
            let kind = match placed.declared.ty {
                DescriptorType::UniformBuffer => BufferKind::Uniform,
                _ => BufferKind::Storage,
            };
            return self.buffer_dword(run, kind, binding_of(placed, element), offset / row_bytes);
        }

        let vector_bytes = 3 * DWORD_BYTES;
        if let Some(offset) = offset_in(byte, root.workgroup_count(stage), vector_bytes) {
            return run.system_value(BuiltIn::NUM_WORKGROUPS, offset / DWORD_BYTES);
        }
        if stage.is_graphics() {
            return draw_dword(run, root, byte);
        }
        offset_in(byte, root.base_workgroup, vector_bytes).map_or(Word::UNDEFINED, |offset| {
            run.draw_state().base_workgroup[(offset / DWORD_BYTES) as usize].into()
        })
    }
}

/// How far `byte` is into a field of this many bytes, if it is inside.
fn offset_in(byte: u32, field: u32, bytes: u32) -> Option<u32> {
    byte.checked_sub(field).filter(|&offset| offset < bytes)
}

/// A dword of the part of the root table that only a draw has.
fn draw_dword(run: &mut dyn Invocation, root: RootTable, byte: u32) -> Word {
    if byte == root.sample_locations {
        let to_steps = |pixels: f32| (pixels * SAMPLE_STEPS as f32) as u8;
        let bytes = SAMPLE_POSITIONS.map(|[x, y]| to_steps(x) | to_steps(y) << SAMPLE_BITS);
        return u32::from_le_bytes(bytes).into();
    }
    if let Some(offset) = offset_in(byte, root.sample_masks, 2 * SAMPLES) {
        // A pass shades one sample, or all.
        let mask_of = |sample: u32| match run.shades_samples() {
            true => 1 << sample,
            false => u32::from(u16::MAX),
        };
        let sample = offset / 2;
        return (mask_of(sample) | mask_of(sample + 1) << u16::BITS).into();
    }
    if byte == root.sample_shading {
        return u32::from(run.draw_state().forces_sample_shading).into();
    }
    let fields = [
        (BuiltIn::BASE_VERTEX, root.base_vertex),
        (BuiltIn::BASE_INSTANCE, root.base_instance),
        (BuiltIn::DRAW_INDEX, root.draw_index),
        (BuiltIn::VIEW_INDEX, root.view_index),
    ];
    let found = fields.into_iter().find(|&(_, field)| field == byte);
    found.map_or(Word::UNDEFINED, |(which, _)| run.system_value(which, 0))
}
