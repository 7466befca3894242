//! What the tessellator and the rasteriser read from URB entries.

use ir_backend::slot::{LAYER, POINT_SIZE, POSITION, SHADING_RATE, TESS_INNER, TESS_OUTER};
use ir_core::{Location, Stage};
use ir_exec::{Invocation, Outputs, Stop, Word};

use super::urb::Entry;
use super::{BrwModel, require};
use crate::hardware::{SLOT_DWORDS, rate};
use crate::layout::StageLayout;

/// The API's form of a built-in of one dword.
pub(super) fn decoded(location: Location, word: Word) -> Word {
    if location != SHADING_RATE {
        return word;
    }
    word.map(|halves| {
        let exponents = halves.wrapping_sub(rate::ONE_BY_ONE.into());
        let width = exponents >> rate::WIDTH_SHIFT & u64::from(rate::API_WIDTH_MASK);
        let height = exponents >> rate::HEIGHT_SHIFT & u64::from(rate::API_HEIGHT_MASK);
        width | height
    })
}

/// The built-ins of one dword that a stage writes.
pub(super) fn scalar_built_ins(stage: &StageLayout) -> impl Iterator<Item = Location> {
    let written = stage.written.iter().copied();
    written.filter(|&location| location.number().is_none() && location != POSITION)
}

/// The API's slot and component for one of the eight packed distances, if the masks enable it.
fn api_distance(stage: &StageLayout, packed: u32) -> Option<(Location, u32)> {
    let slot = |index: u32| (index / SLOT_DWORDS) as u16;
    if stage.clip_mask >> packed & 1 == 1 {
        return Some((Location::Clip(slot(packed)), packed % SLOT_DWORDS));
    }
    if stage.cull_mask >> packed & 1 == 1 {
        let index = packed.checked_sub(stage.clip_distances.into())?;
        return Some((Location::Cull(slot(index)), index % SLOT_DWORDS));
    }
    None
}

impl BrwModel {
    /// A built-in of a fragment's whole primitive, if the stage before wrote it. Without a mesh, the
    /// provoking vertex has it.
    pub(super) fn primitive_built_in(
        &self,
        run: &dyn Invocation,
        location: Location,
    ) -> Option<Word> {
        let producer = self.layout.producer(Stage::Fragment)?;
        if !producer.written.contains(&location) {
            return None;
        }
        Some(match producer.primitives.dword(location, 0) {
            None => {
                let vue = self.input_vue(run, run.draw_state().provoking_corner() as u32);
                self.record_dword(vue, producer.outputs.dword(location, 0))
            }
            dword => self.record_dword(self.primitive_record(run.primitive()), dword),
        })
    }

    /// How many views of the mask come before the one that is being drawn.
    pub(super) fn view_rank(&self) -> u32 {
        let views = self
            .layout
            .multiview
            .into_iter()
            .flat_map(|multiview| multiview.views());
        views.filter(|&view| view < self.view).count() as u32
    }

    /// What the rasteriser and transform feedback read from a VUE.
    pub(super) fn read_vertex(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let Some(producer) = self.layout.producer(Stage::Fragment) else {
            return Ok(());
        };
        let vue = self.vue(producer, number);
        let read = |location, component| {
            self.record_dword(vue, producer.outputs.dword(location, component))
        };
        let multiview = self.layout.multiview;
        let replicates = multiview.is_some_and(|multiview| multiview.replicates);
        let earlier_positions = if replicates { self.view_rank() } else { 0 };
        for component in 0..SLOT_DWORDS {
            outputs.set(
                POSITION,
                component,
                read(POSITION, SLOT_DWORDS * earlier_positions + component),
            );
        }
        if multiview.is_some() && !replicates {
            let layer = read(LAYER, 0).u32();
            require(
                layer.is_none_or(|layer| layer == self.view),
                "a view is drawn to another's layer",
            )?;
        }
        for location in scalar_built_ins(producer) {
            // A mesh has the others in its primitives' records.
            let is_vertex_output = producer.mesh.is_none() || location == POINT_SIZE;
            let carries_view = multiview.is_some() && location == LAYER;
            if is_vertex_output && !carries_view {
                outputs.set(location, 0, decoded(location, read(location, 0)));
            }
        }
        for packed in 0..u8::BITS {
            if let Some((location, component)) = api_distance(producer, packed) {
                let slot = Location::ClipCull((packed / SLOT_DWORDS) as u16);
                outputs.set(location, component, read(slot, packed % SLOT_DWORDS));
            }
        }
        for capture in &producer.captures {
            if vue.is_some_and(|vue| vue.stream == u32::from(capture.stream)) {
                let word = read(capture.slot, capture.component.into());
                outputs.capture(capture.buffer.into(), capture.offset, word);
            }
        }
        Ok(())
    }

    /// What the tessellator reads from a patch entry.
    pub(super) fn read_levels(&self, patch: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let map = &self.stage(Stage::TessControl)?.outputs;
        for (location, levels) in [(TESS_OUTER, 4), (TESS_INNER, 2)] {
            for level in 0..levels {
                if let Some(dword) = map.dword(location, level) {
                    let word = self.dword(Entry::patch(patch), dword.into());
                    outputs.set(location, level, word);
                }
            }
        }
        Ok(())
    }
}
