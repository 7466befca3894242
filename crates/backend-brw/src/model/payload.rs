//! What a thread finds in its registers.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Memory, Stop, Word, image_size};

use super::{BrwModel, Entry};
use crate::hardware::REGISTER_BYTES;
use crate::intrinsics::{ImageParam, LoadImageParamIntel, LoadPushDataIntel};
use crate::layout::{PushLayout, StageLayout, VertexElement};

impl BrwModel {
    pub(super) fn load_payload(&self, run: &mut dyn Invocation, offset: Value) -> Result<(), Stop> {
        let (own, first) = (self.stage(run.stage())?, run.u32(offset)? / 4);
        for at in 0..run.result_type().components() {
            let word = self.payload_dword(run, own, first + at);
            run.set_result(at, word);
        }
        Ok(())
    }

    fn payload_dword(&self, run: &mut dyn Invocation, own: &StageLayout, dword: u32) -> Word {
        let pushed = 8 * own.pushed_pairs;
        match own.stage {
            Stage::Vertex if let Some(&element) = own.elements.get(dword as usize / 4) => {
                self.fetch(run, element, dword % 4)
            }
            Stage::TessEval if dword < pushed => {
                self.dword(Entry(Stage::TessControl, run.primitive()), dword.into())
            }
            Stage::Geometry if pushed > 0 => {
                self.vue_dword(self.input_vue(run, dword / pushed), Some(dword % pushed))
            }
            Stage::Fragment => self.vue_dword(self.record(run.primitive()), Some(dword)),
            _ => Word::UNDEFINED,
        }
    }

    fn fetch(&self, run: &mut dyn Invocation, element: VertexElement, component: u32) -> Word {
        let mut value = |which| run.system_value(which, 0);
        match (element, component) {
            (VertexElement::Ids, 0) => value(BuiltIn::BASE_VERTEX),
            (VertexElement::Ids, 1) => value(BuiltIn::BASE_INSTANCE),
            (VertexElement::Ids, 2) => {
                let both = value(BuiltIn::VERTEX_INDEX)
                    .u32()
                    .zip(value(BuiltIn::BASE_VERTEX).u32());
                both.map_or(Word::UNDEFINED, |(index, first)| {
                    index.wrapping_sub(first).into()
                })
            }
            (VertexElement::Ids, _) => value(BuiltIn::INSTANCE_ID),
            (VertexElement::Draw, 0) => value(BuiltIn::DRAW_INDEX),
            (VertexElement::Draw, _) => Word::UNDEFINED,
            (VertexElement::Attribute(number), _) => {
                let word = run.attribute(number.into(), component);
                widened(
                    &self.layout.io,
                    Location::Attribute(number),
                    component,
                    word,
                )
            }
        }
    }

    pub(super) fn load_push_data(
        &self,
        run: &mut dyn Invocation,
        it: LoadPushDataIntel,
    ) -> Result<(), Stop> {
        let (push, ty) = (&self.stage(run.stage())?.push, run.result_type());
        let (scalar, first) = (
            ty.scalar().unwrap_or(Scalar::U32),
            run.u32(it.offset)?.wrapping_add(it.base),
        );
        for at in 0..ty.components() {
            let word = self.pushed(run, push, first.wrapping_add(at * ty.bits() / 8), scalar);
            run.set_result(at, word.unwrap_or(Word::UNDEFINED));
        }
        Ok(())
    }

    pub(super) fn load_image_param(
        &self,
        run: &mut dyn Invocation,
        it: LoadImageParamIntel,
    ) -> Result<(), Stop> {
        let (push, image) = (&self.stage(run.stage())?.push, run.u32(it.image)?);
        for at in 0..run.result_type().components() {
            let word = image_param(push, image, it.field.offset() + 4 * at);
            run.set_result(at, word.unwrap_or(Word::UNDEFINED));
        }
        Ok(())
    }

    fn pushed(
        &self,
        run: &mut dyn Invocation,
        push: &PushLayout,
        byte: u32,
        scalar: Scalar,
    ) -> Option<Word> {
        let past = |start: u32, registers: u32| {
            byte.checked_sub(start)
                .filter(|&it| it < registers * REGISTER_BYTES)
        };
        if byte < push.constant_bytes {
            return Some(run.read(Memory::PushConstants, byte.into(), scalar));
        }
        if let Some(field) = push.driver_values.and_then(|start| past(start, 1)) {
            return match field / 4 {
                0 => Some(run.system_value(BuiltIn::VIEW_INDEX, 0)),
                dword @ 1..4 => Some(run.system_value(BuiltIn::NUM_WORKGROUPS, dword - 1)),
                4 => Some(run.system_value(BuiltIn::DRAW_INDEX, 0)),
                _ => None,
            };
        }
        if let Some((range, past)) = push
            .ubos
            .iter()
            .find_map(|it| Some((it, past(it.pushed_at, it.registers)?)))
        {
            let buffer = Memory::Buffer(self.layout.buffers.binding(range.buffer)?);
            return Some(run.read(buffer, u64::from(range.offset) + u64::from(past), scalar));
        }
        let past = byte.checked_sub(push.image_params)?;
        image_param(push, past / ImageParam::BYTES, past % ImageParam::BYTES)
    }
}

/// The executor's images lie in no memory, so only their sizes are defined.
fn image_param(push: &PushLayout, image: u32, byte: u32) -> Option<Word> {
    let axis = byte.checked_sub(ImageParam::Size.offset())? / 4;
    let image = push.images.get(image as usize).filter(|_| axis < 3)?;
    Some(image_size(image.ty, 0, axis).into())
}
