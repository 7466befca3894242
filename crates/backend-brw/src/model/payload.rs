//! What a thread finds in its registers.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Memory, Stop, Word, image_size};

use super::BrwModel;
use super::urb::Entry;
use crate::hardware::{DWORD_BYTES, PAIR_SLOTS, REGISTER_BYTES, SLOT_DWORDS};
use crate::intrinsics::{ImageParam, LoadImageParamIntel, LoadPushDataIntel};
use crate::layout::{PushLayout, StageLayout, VertexElement};

impl BrwModel {
    pub(super) fn load_payload(&self, run: &mut dyn Invocation, offset: Value) -> Result<(), Stop> {
        let stage = self.stage(run.stage())?;
        let first = run.u32(offset)? / DWORD_BYTES;
        for component in 0..run.result_type().components() {
            let word = self.payload_dword(run, stage, first + component);
            run.set_result(component, word);
        }
        Ok(())
    }

    fn payload_dword(&self, run: &mut dyn Invocation, stage: &StageLayout, dword: u32) -> Word {
        let pushed_dwords = stage.pushed_pairs * PAIR_SLOTS * SLOT_DWORDS;
        match stage.stage {
            Stage::Vertex
                if let Some(&element) = stage.elements.get((dword / SLOT_DWORDS) as usize) =>
            {
                self.fetch(run, element, dword % SLOT_DWORDS)
            }
            Stage::TessEval if dword < pushed_dwords => {
                self.dword(Entry::patch(run.primitive()), dword.into())
            }
            Stage::Geometry if pushed_dwords > 0 => {
                let vue = self.input_vue(run, dword / pushed_dwords);
                self.record_dword(vue, Some(dword % pushed_dwords))
            }
            Stage::Fragment => {
                self.record_dword(self.primitive_record(run.primitive()), Some(dword))
            }
            _ => Word::UNDEFINED,
        }
    }

    /// What vertex fetch puts in one dword of an element.
    fn fetch(&self, run: &mut dyn Invocation, element: VertexElement, component: u32) -> Word {
        let mut value = |which| run.system_value(which, 0);
        match (element, component) {
            (VertexElement::Ids, VertexElement::BASE_VERTEX) => value(BuiltIn::BASE_VERTEX),
            (VertexElement::Ids, VertexElement::BASE_INSTANCE) => value(BuiltIn::BASE_INSTANCE),
            (VertexElement::Ids, VertexElement::VERTEX_ID) => match (
                value(BuiltIn::VERTEX_INDEX).u32(),
                value(BuiltIn::BASE_VERTEX).u32(),
            ) {
                (Some(index), Some(base)) => index.wrapping_sub(base).into(),
                _ => Word::UNDEFINED,
            },
            (VertexElement::Ids, VertexElement::INSTANCE_ID) => value(BuiltIn::INSTANCE_ID),
            (VertexElement::Draw, VertexElement::DRAW_INDEX) => value(BuiltIn::DRAW_INDEX),
            (VertexElement::Ids | VertexElement::Draw, _) => Word::UNDEFINED,
            (VertexElement::Attribute(number), _) => {
                let word = run.attribute(number.into(), component);
                let slot = Location::Attribute(number);
                widened(&self.layout.io, slot, component, word)
            }
        }
    }

    pub(super) fn load_push_data(
        &self,
        run: &mut dyn Invocation,
        load: LoadPushDataIntel,
    ) -> Result<(), Stop> {
        let push = &self.stage(run.stage())?.push;
        let ty = run.result_type();
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        let first = run.u32(load.offset)?.wrapping_add(load.base);
        for component in 0..ty.components() {
            let byte = first.wrapping_add(component * ty.bits() / u8::BITS);
            let word = self.pushed(run, push, byte, scalar)?;
            run.set_result(component, word.unwrap_or(Word::UNDEFINED));
        }
        Ok(())
    }

    pub(super) fn load_image_param(
        &self,
        run: &mut dyn Invocation,
        load: LoadImageParamIntel,
    ) -> Result<(), Stop> {
        let push = &self.stage(run.stage())?.push;
        let image = run.u32(load.image)?;
        for component in 0..run.result_type().components() {
            let word = image_param(push, image, load.field.offset() + DWORD_BYTES * component);
            run.set_result(component, word.unwrap_or(Word::UNDEFINED));
        }
        Ok(())
    }

    /// The scalar at one byte of the pushed data, if the driver puts anything there.
    fn pushed(
        &self,
        run: &mut dyn Invocation,
        push: &PushLayout,
        byte: u32,
        scalar: Scalar,
    ) -> Result<Option<Word>, Stop> {
        let offset_within = |start: u32, registers: u32| {
            byte.checked_sub(start)
                .filter(|&offset| offset < registers * REGISTER_BYTES)
        };
        if byte < push.constant_bytes {
            return Ok(Some(run.read(Memory::PushConstants, byte.into(), scalar)));
        }
        if let Some(start) = push.driver_values
            && let Some(offset) = offset_within(start, 1)
        {
            return Ok(driver_value(run, offset));
        }
        for range in &push.ubos {
            if let Some(offset) = offset_within(range.pushed_at, range.registers) {
                let Some(binding) = self.layout.buffers.binding(range.buffer) else {
                    let why = "the model cannot push a buffer that has no set and binding";
                    return Err(Stop::unsupported(why));
                };
                let address = u64::from(range.offset) + u64::from(offset);
                return Ok(Some(run.read(Memory::Buffer(binding), address, scalar)));
            }
        }
        let Some(offset) = byte.checked_sub(push.image_params) else {
            return Ok(None);
        };
        let image = offset / ImageParam::BYTES;
        Ok(image_param(push, image, offset % ImageParam::BYTES))
    }
}

/// The dword that starts at byte `offset` of the driver's values.
fn driver_value(run: &mut dyn Invocation, offset: u32) -> Option<Word> {
    Some(match offset {
        PushLayout::VIEW_INDEX => run.system_value(BuiltIn::VIEW_INDEX, 0),
        PushLayout::NUM_WORKGROUPS..PushLayout::DRAW_INDEX => {
            let axis = (offset - PushLayout::NUM_WORKGROUPS) / DWORD_BYTES;
            run.system_value(BuiltIn::NUM_WORKGROUPS, axis)
        }
        PushLayout::DRAW_INDEX => run.system_value(BuiltIn::DRAW_INDEX, 0),
        _ => return None,
    })
}

/// The executor's images lie in no memory, so only their sizes are defined.
fn image_param(push: &PushLayout, image: u32, byte: u32) -> Option<Word> {
    let image = push.images.get(image as usize)?;
    let axis = byte.checked_sub(ImageParam::Size.offset())? / DWORD_BYTES;
    (axis < 3).then(|| image_size(image.ty, 0, axis).into())
}
