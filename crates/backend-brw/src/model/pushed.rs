//! The pushed ranges and the inline data, as a driver fills them from the layout.

use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Binding, Invocation, Memory, Stop, Word, driver_address};

use super::descriptors::set_start;
use super::memory::load_each;
use super::{BrwModel, defined};
use crate::hardware::{DWORD_BYTES, REGISTER_BYTES};
use crate::intrinsics::{DriverField, ImageParam, LoadInlineDataIntel, LoadPushDataIntel};
use crate::layout::{DriverValue, PushLayout, PushSource};

/// Where the first range of a compute, task or mesh shader lies in memory.
pub(super) const FIRST_RANGE_ADDRESS: u64 = driver_address(0) + 0x7c0;

impl BrwModel {
    pub(super) fn load_push_data(
        &mut self,
        run: &mut dyn Invocation,
        load: LoadPushDataIntel,
    ) -> Result<(), Stop> {
        if let Some(offset) = defined(run, load.offset) {
            let first = offset.wrapping_add(load.base);
            load_each(run, |run, skipped, scalar| {
                self.pushed(run, first.wrapping_add(skipped), scalar)
            });
        }
        Ok(())
    }

    pub(super) fn load_inline_data(
        &self,
        run: &mut dyn Invocation,
        load: LoadInlineDataIntel,
    ) -> Result<(), Stop> {
        let inline = self.stage(run.stage())?.push.inline.as_ref();
        let (Some(inline), Some(offset)) = (inline, defined(run, load.offset)) else {
            return Ok(());
        };
        load_each(run, |run, skipped, scalar| {
            let byte = offset.wrapping_add(load.base).wrapping_add(skipped);
            let Some(position) = (byte / DWORD_BYTES).checked_sub(inline.address_dwords()) else {
                return Word::new(FIRST_RANGE_ADDRESS).field(byte * u8::BITS, scalar.bits());
            };
            match inline.dwords.get(position as usize) {
                Some(dword) => {
                    self.first_range(run, DWORD_BYTES * dword + byte % DWORD_BYTES, scalar)
                }
                None => Word::UNDEFINED,
            }
        });
        Ok(())
    }

    fn push_layout(&self, stage: Stage) -> &PushLayout {
        &self
            .stage(stage)
            .expect("`threads` has found the running stage")
            .push
    }

    /// The scalar at one byte of the pushed data.
    fn pushed(&mut self, run: &mut dyn Invocation, byte: u32, scalar: Scalar) -> Word {
        let stage = run.stage();
        let mut ranges = self.push_layout(stage).ubos.iter().copied();
        let range = ranges
            .find(|range| byte.wrapping_sub(range.pushed_at) < range.registers * REGISTER_BYTES);
        let Some(range) = range else {
            return self.first_range(run, byte, scalar);
        };
        let offset = range.offset.wrapping_add(byte - range.pushed_at);
        match range.source {
            PushSource::Set(slot) => match set_start(&self.layout.descriptors, stage, slot) {
                Some(start) => self.read_heap(run, start.wrapping_add(offset), scalar),
                None => Word::UNDEFINED,
            },
            PushSource::Surface(index) => match self.surface_at(stage, index) {
                Ok(buffer) if run.is_null(buffer) => Word::ZERO,
                // Pushing goes by the address, so it checks no bounds.
                Ok(buffer) => {
                    let address = run.address(Memory::Buffer(buffer)) + u64::from(offset);
                    run.read(Memory::Global, address, scalar)
                }
                Err(_) => Word::UNDEFINED,
            },
        }
    }

    /// The scalar at one byte of the range that the driver builds.
    pub(super) fn first_range(&self, run: &mut dyn Invocation, byte: u32, scalar: Scalar) -> Word {
        let push = self.push_layout(run.stage());
        if byte < push.constant_bytes {
            return run.read(Memory::PushConstants, byte.into(), scalar);
        }
        let word = match byte.checked_sub(push.image_params) {
            Some(offset) => image_parameter(run, push, offset),
            None => {
                let position = push.driver_values.and_then(|start| byte.checked_sub(start));
                let value =
                    position.and_then(|offset| push.values.get((offset / DWORD_BYTES) as usize));
                value.and_then(|&value| self.driver_value(run, value))
            }
        };
        word.unwrap_or(Word::UNDEFINED)
    }

    fn driver_value(
        &self,
        run: &mut dyn Invocation,
        DriverValue { field, index }: DriverValue,
    ) -> Option<Word> {
        let stage = run.stage();
        let layout = self.layout.stage(stage)?;
        let number = match field {
            DriverField::SurfaceOffset => set_start(&self.layout.descriptors, stage, index)?,
            DriverField::SamplerOffset => set_start(&layout.tables.sampler_heap, stage, index)?,
            DriverField::DynamicOffset => {
                let (placed, element) = self.layout.descriptors.dynamic_buffer(stage, index)?;
                let (set, binding) = placed.declared.number();
                run.dynamic_offset(Binding {
                    set,
                    binding,
                    element,
                })
            }
            DriverField::BufferSize => run.buffer_size(self.surface_at(stage, index).ok()?),
            DriverField::BaseWorkgroup => *run.draw_state().base_workgroup.get(index as usize)?,
            DriverField::NumWorkgroups => {
                return Some(run.system_value(BuiltIn::NUM_WORKGROUPS, index));
            }
            DriverField::DrawIndex => return Some(run.system_value(BuiltIn::DRAW_INDEX, 0)),
            DriverField::ProvokingVertex if run.draw_state().provokes_last => {
                layout.mesh?.corners - 1
            }
            DriverField::ProvokingVertex => 0,
        };
        Some(number.into())
    }
}

/// The dword at `offset` among the images' parameters. Only sizes are defined, as only they are read.
fn image_parameter(run: &dyn Invocation, push: &PushLayout, offset: u32) -> Option<Word> {
    let listed = push.images.get((offset / ImageParam::BYTES) as usize)?;
    let binding = Binding {
        set: listed.set,
        binding: listed.binding,
        element: listed.element,
    };
    let axis = (offset % ImageParam::BYTES).checked_sub(ImageParam::Size.offset())? / DWORD_BYTES;
    let size = run.images(binding).first()?.size(0);
    size[..3].get(axis as usize).copied()
}
