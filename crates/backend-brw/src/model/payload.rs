//! What a thread finds in its registers.

use ir_backend::model::widened;
use ir_backend::slot::POSITION;
use ir_core::{BuiltIn, Location, Stage, Value};
use ir_exec::{Handled, Invocation, Stop, Word};

use super::urb::Entry;
use super::{BrwModel, require, set_results};
use crate::hardware::{DWORD_BYTES, PAIR_SLOTS, SLOT_DWORDS};
use crate::intrinsics::TessConfig;
use crate::layout::{StageLayout, VertexElement};

/// The number of a task or mesh workgroup in its grid.
pub(super) fn workgroup_index(run: &mut dyn Invocation) -> Word {
    let mut index = Some(0u32);
    for axis in (0..3).rev() {
        let extent = run.system_value(BuiltIn::NUM_WORKGROUPS, axis).u32();
        let id = run.system_value(BuiltIn::WORKGROUP_ID, axis).u32();
        index = (|| Some(index?.wrapping_mul(extent?).wrapping_add(id?)))();
    }
    index.map_or(Word::UNDEFINED, Word::from)
}

impl BrwModel {
    /// Gives the system values that the hardware has in another way than the API.
    pub(super) fn load_system_value(
        &self,
        run: &mut dyn Invocation,
        which: BuiltIn,
    ) -> Result<Handled, Stop> {
        match which {
            BuiltIn::LAYER
                if self
                    .layout
                    .multiview
                    .is_some_and(|multiview| multiview.replicates) =>
            {
                run.set_result(0, self.view.into());
            }
            // The payload has what the stage before wrote, or else 0.
            BuiltIn::LAYER | BuiltIn::VIEWPORT_INDEX => {
                let word = self.primitive_built_in(run, Location::BuiltIn(which));
                run.set_result(0, word.unwrap_or(Word::ZERO));
            }
            BuiltIn::WORKGROUP_ID => {
                require(
                    run.stage() == Stage::Compute,
                    "only a compute thread has a workgroup id",
                )?;
                let base = run.draw_state().base_workgroup;
                let id = [0, 1, 2].map(|axis| {
                    let with_base = run.system_value(which, axis);
                    with_base.map(|id| id.wrapping_sub(base[axis as usize].into()))
                });
                set_results(run, id);
            }
            BuiltIn::LOCAL_INVOCATION_ID => {
                let is_generated = self.stage(run.stage())?.generates_local_ids;
                require(is_generated, "the walker does not generate local ids")?;
                return Ok(Handled::No);
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    pub(super) fn tess_config(&self, run: &mut dyn Invocation, field: TessConfig) -> Word {
        let Ok(control) = self.stage(Stage::TessControl) else {
            return Word::UNDEFINED;
        };
        let patch = &control.outputs;
        match (field, run.stage()) {
            (TessConfig::PatchSlots, _) => patch.patch_slots().into(),
            (TessConfig::VertexSlots, _) => patch.vertex_slots().into(),
            (TessConfig::BuiltInSlot, _) => {
                patch.slot(POSITION).map_or(Word::UNDEFINED, Word::from)
            }
            (TessConfig::InputVertices, Stage::TessControl)
            | (TessConfig::OutputVertices, Stage::TessEval) => {
                run.system_value(BuiltIn::PATCH_VERTICES, 0)
            }
            (TessConfig::InputVertices | TessConfig::OutputVertices, _) => Word::UNDEFINED,
        }
    }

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
            Stage::Vertex if dword < pushed_dwords => {
                let elements = stage.elements.iter().zip(&stage.element_masks);
                let mut stored = elements.flat_map(|(&element, mask)| {
                    let components =
                        (0..SLOT_DWORDS).filter(move |component| mask >> component & 1 == 1);
                    components.map(move |component| (element, component))
                });
                match stored.nth(dword as usize) {
                    Some((element, component)) => self.fetch(run, element, component),
                    None => Word::UNDEFINED,
                }
            }
            Stage::TessEval if dword < pushed_dwords => {
                self.dword(Entry::patch(run.primitive()), dword.into())
            }
            Stage::Geometry if pushed_dwords > 0 => {
                let vue = self.input_vue(run, dword / pushed_dwords);
                self.record_dword(vue, Some(dword % pushed_dwords))
            }
            Stage::Fragment => match dword.checked_sub(SLOT_DWORDS * stage.primitives.stride()) {
                Some(in_attributes) => self.attribute_register(run, in_attributes),
                None => self.record_register(run, dword),
            },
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
            (VertexElement::Ids, VertexElement::INSTANCE_ID) => {
                // Unless primitives are replicated, each instance is drawn once for each view.
                let instanced = self
                    .layout
                    .multiview
                    .filter(|multiview| !multiview.replicates);
                let Some(multiview) = instanced else {
                    return value(BuiltIn::INSTANCE_ID);
                };
                let views = u64::from(multiview.view_mask.count_ones());
                value(BuiltIn::INSTANCE_ID).map(|id| id * views + u64::from(self.view_rank()))
            }
            (VertexElement::Draw, VertexElement::DRAW_INDEX) => value(BuiltIn::DRAW_INDEX),
            (VertexElement::Ids | VertexElement::Draw, _) => Word::UNDEFINED,
            (VertexElement::Attribute(number), _) => {
                let word = run.attribute(number.into(), component);
                let slot = Location::Attribute(number);
                widened(&self.layout.io, slot, component, word)
            }
        }
    }
}
