//! The constant file, as a driver fills it.

use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Binding, Invocation, Memory, Stop, Word};

use super::memory::{FACTOR_BASE, PARAM_BASE};
use super::{Ir3Model, images};
use crate::hardware::{parameter, primitive};
use crate::layout::StageLayout;
use crate::lower::images::DIMENSIONS;

/// Where dispatches start on each axis. It is not 0, so that code which forgets it goes wrong.
pub(super) const BASE_GROUP: u32 = 5;

impl Ir3Model {
    pub(super) fn constant(&self, run: &mut dyn Invocation, dword: u32) -> Result<Word, Stop> {
        let own = self.stage(run.stage())?;
        let (file, scalar) = (
            &own.constants,
            run.result_type().scalar().unwrap_or(Scalar::U32),
        );
        let promoted = file.ubo_ranges.iter().find_map(|it| {
            Some((
                self.layout.buffers.binding(it.buffer)?,
                it.offset + 4 * it.section.offset_of(dword)?,
            ))
        });
        let word = if let Some((binding, byte)) = promoted {
            Some(run.read(Memory::Buffer(binding), byte.into(), scalar))
        } else if let Some(past) = file.push_constants.offset_of(dword) {
            Some(run.read(Memory::PushConstants, (4 * past).into(), scalar))
        } else if let Some(past) = file.driver_parameters.offset_of(dword) {
            driver_parameter(run, past)
        } else if let Some(past) = file.image_dimensions.offset_of(dword) {
            file.images.iter().find_map(|it| {
                let element = (past / DIMENSIONS)
                    .checked_sub(it.first_index)
                    .filter(|&at| at < it.count)?;
                let binding = Binding {
                    element,
                    ..Binding::new(it.set, it.binding)
                };
                Some(images::strides(binding)[(past % DIMENSIONS) as usize].into())
            })
        } else if let Some(past) = file.primitive_parameters.offset_of(dword) {
            self.primitive_parameter(run, own, past)
        } else {
            file.primitive_map
                .offset_of(dword)
                .and_then(|index| self.map_entry(own.stage, index))
        };
        Ok(word.unwrap_or_default())
    }

    fn primitive_parameter(
        &self,
        run: &mut dyn Invocation,
        own: &StageLayout,
        dword: u32,
    ) -> Option<Word> {
        let local = || {
            own.local
                .as_ref()
                .or_else(|| self.layout.producer(own.stage)?.local.as_ref())
        };
        Some(match dword {
            primitive::PRIMITIVE_STRIDE => local()?.primitive_stride.into(),
            primitive::VERTEX_STRIDE => local()?.vertex_stride.into(),
            primitive::PATCH_STRIDE => self
                .layout
                .stage(Stage::TessControl)?
                .patch
                .as_ref()?
                .stride
                .into(),
            primitive::PATCH_VERTICES => run.system_value(BuiltIn::PATCH_VERTICES, 0),
            _ => {
                let base = if dword < primitive::FACTOR_BASE {
                    PARAM_BASE
                } else {
                    FACTOR_BASE
                };
                Word::new(base).field(32 * (dword % 2), 32)
            }
        })
    }

    /// The entry of a slot that the producer does not write is 0.
    fn map_entry(&self, reader: Stage, index: u32) -> Option<Word> {
        let producer = self.layout.producer(reader)?;
        let map = producer
            .local
            .as_ref()
            .map(|it| &it.map)
            .or(producer.patch.as_ref().map(|it| &it.map))?;
        Some(
            map.entries
                .iter()
                .find(|it| it.index == index)
                .map_or(0, |it| it.offset)
                .into(),
        )
    }
}

fn driver_parameter(run: &mut dyn Invocation, dword: u32) -> Option<Word> {
    let (which, component) = match (run.stage(), dword) {
        (Stage::Compute, parameter::BASE_GROUP..=6) => return Some(BASE_GROUP.into()),
        (Stage::Compute, parameter::GROUP_COUNT..=2) => (BuiltIn::NUM_WORKGROUPS, dword),
        (Stage::Vertex, parameter::DRAW_ID) => (BuiltIn::DRAW_INDEX, 0),
        (Stage::Vertex, parameter::BASE_VERTEX) => (BuiltIn::BASE_VERTEX, 0),
        (Stage::Vertex, parameter::BASE_INSTANCE) => (BuiltIn::BASE_INSTANCE, 0),
        _ => return None,
    };
    Some(run.system_value(which, component))
}
