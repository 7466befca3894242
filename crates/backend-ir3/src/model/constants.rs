//! The constant file, as a driver fills it.

use ir_core::{BuiltIn, Stage};
use ir_exec::{Binding, Invocation, Memory, Stop, Word};

use super::descriptors::DescriptorKind;
use super::memory::{LEVELS_ADDRESS, VARYINGS_ADDRESS};
use super::{Ir3Model, images};
use crate::hardware::DWORD_BYTES;
use crate::hardware::parameters::{IMAGE_DWORDS, dispatch, draw, fragment, primitive};
use crate::layout::{ImageBinding, LocalLayout, StageLayout};

impl Ir3Model {
    /// One dword of the running stage's file.
    pub(super) fn constant(&self, run: &mut dyn Invocation, dword: u32) -> Result<Word, Stop> {
        let own = self.stage(run.stage())?;
        let file = &own.constants;
        let scalar = run
            .result_type()
            .scalar()
            .expect("`load_const_ir3` gives a scalar");

        for range in &file.ubo_ranges {
            if let Some(offset) = range.section.offset_of(dword) {
                let buffer =
                    self.descriptor(own.stage, range.buffer, DescriptorKind::UniformBuffer)?;
                let byte = range.offset + DWORD_BYTES * offset;
                return Ok(run.read(Memory::Buffer(buffer), byte.into(), scalar));
            }
        }
        for block in &file.inline_blocks {
            if let Some(offset) = block.section.offset_of(dword)
                && let Some(found) = self.layout.descriptors.byte_at(
                    own.stage,
                    block.slot,
                    block.offset + DWORD_BYTES * offset,
                )
                && found.binding.is_inline()
            {
                let declared = found.binding.declared;
                let buffer = Binding::new(declared.set, declared.binding);
                return Ok(run.read(Memory::Buffer(buffer), found.byte.into(), scalar));
            }
        }
        let word = if let Some(offset) = file.push_constants.offset_of(dword) {
            Some(run.read(Memory::PushConstants, (DWORD_BYTES * offset).into(), scalar))
        } else if let Some(offset) = file.driver_parameters.offset_of(dword) {
            driver_parameter(run, offset)
        } else if let Some(offset) = file.image_dimensions.offset_of(dword) {
            image_dimension(&file.images, offset)
        } else if let Some(offset) = file.primitive_parameters.offset_of(dword) {
            self.primitive_parameter(run, own, offset)
        } else if let Some(index) = file.primitive_map.offset_of(dword) {
            self.map_entry(own.stage, index)
        } else {
            None
        };
        Ok(word.unwrap_or(Word::UNDEFINED))
    }

    /// The local memory that a stage writes, or else the one that it reads.
    fn local_layout<'a>(&'a self, own: &'a StageLayout) -> Option<&'a LocalLayout> {
        match &own.local {
            Some(written) => Some(written),
            None => self.layout.producer(own.stage)?.local.as_ref(),
        }
    }

    fn primitive_parameter(
        &self,
        run: &mut dyn Invocation,
        own: &StageLayout,
        dword: u32,
    ) -> Option<Word> {
        let half_of =
            |address, first| Word::new(address).field(u32::BITS * (dword - first), u32::BITS);
        Some(match dword {
            primitive::PRIMITIVE_STRIDE => self.local_layout(own)?.primitive_stride.into(),
            primitive::VERTEX_STRIDE => self.local_layout(own)?.vertex_stride.into(),
            primitive::PATCH_STRIDE => {
                let control = self.layout.stage(Stage::TessControl)?;
                control.patch.as_ref()?.stride.into()
            }
            primitive::PATCH_VERTICES => run.system_value(BuiltIn::PATCH_VERTICES, 0),
            primitive::PARAM_BASE..primitive::FACTOR_BASE => {
                half_of(VARYINGS_ADDRESS, primitive::PARAM_BASE)
            }
            primitive::FACTOR_BASE..PRIMITIVE_PARAMETERS_END => {
                half_of(LEVELS_ADDRESS, primitive::FACTOR_BASE)
            }
            _ => return None,
        })
    }

    fn map_entry(&self, reader: Stage, index: u32) -> Option<Word> {
        let producer = self.layout.producer(reader)?;
        let map = match &producer.local {
            Some(local) => &local.map,
            None => &producer.patch.as_ref()?.map,
        };
        let entry = map.entries.iter().find(|entry| entry.index == index);
        // The driver leaves 0 for a slot that the producer does not write.
        Some(entry.map_or(0, |entry| entry.offset).into())
    }
}

const PRIMITIVE_PARAMETERS_END: u32 = primitive::FACTOR_BASE + 2;
const GROUP_COUNT_LAST: u32 = dispatch::GROUP_COUNT + dispatch::AXES - 1;
const BASE_GROUP_LAST: u32 = dispatch::BASE_GROUP + dispatch::AXES - 1;

fn driver_parameter(run: &mut dyn Invocation, dword: u32) -> Option<Word> {
    Some(match (run.stage(), dword) {
        (Stage::Compute, dispatch::GROUP_COUNT..=GROUP_COUNT_LAST) => {
            run.system_value(BuiltIn::NUM_WORKGROUPS, dword - dispatch::GROUP_COUNT)
        }
        (Stage::Compute, dispatch::BASE_GROUP..=BASE_GROUP_LAST) => {
            run.draw_state().base_workgroup[(dword - dispatch::BASE_GROUP) as usize].into()
        }
        (Stage::Fragment, fragment::SAMPLE_SHADING) => {
            u32::from(run.draw_state().forces_sample_shading).into()
        }
        (Stage::Vertex, draw::DRAW_ID) => run.system_value(BuiltIn::DRAW_INDEX, 0),
        (Stage::Vertex, draw::BASE_VERTEX) => run.system_value(BuiltIn::BASE_VERTEX, 0),
        (Stage::Vertex, draw::BASE_INSTANCE) => run.system_value(BuiltIn::BASE_INSTANCE, 0),
        _ => return None,
    })
}

fn image_dimension(bindings: &[ImageBinding], dword: u32) -> Option<Word> {
    let index = dword / IMAGE_DWORDS;
    let images = bindings
        .iter()
        .find(|images| (images.first_index..images.end_index()).contains(&index))?;
    let image = Binding {
        element: index - images.first_index,
        ..Binding::new(images.set, images.binding)
    };
    Some(images::strides(image)[(dword % IMAGE_DWORDS) as usize].into())
}
