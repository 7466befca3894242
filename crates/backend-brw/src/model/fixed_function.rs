//! What the tessellator and the rasteriser read from URB entries.

use ir_backend::slot::{POINT_SIZE, POSITION, SHADING_RATE, TESS_INNER, TESS_OUTER};
use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Invocation, Outputs, Stop, Word};

use super::BrwModel;
use super::urb::{Entry, Record};
use crate::hardware::{FIRST_INDEX_DWORD, SLOT_DWORDS, rate};
use crate::layout::StageLayout;

/// The API's form of a built-in of one dword.
fn decoded(location: Location, word: Word) -> Word {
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
fn scalar_built_ins(stage: &StageLayout) -> impl Iterator<Item = Location> {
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
    /// The record of a primitive of the current mesh, if the pipeline has a mesh shader.
    pub(super) fn primitive_record(&self, primitive: u32) -> Option<Record> {
        let producer = self.layout.producer(Stage::Fragment)?;
        let slot = producer.mesh?.primitive_slot + primitive * producer.primitives.stride();
        Some(Record::at(Entry::MESH, slot))
    }

    /// A built-in of a fragment's whole primitive, if the stage before wrote it. Without a mesh, the
    /// first vertex has it.
    pub(super) fn primitive_built_in(
        &self,
        run: &dyn Invocation,
        location: Location,
    ) -> Option<Word> {
        let producer = self.layout.producer(Stage::Fragment)?;
        if !producer.written.contains(&location) {
            return None;
        }
        Some(match self.primitive_record(run.primitive()) {
            None => self.record_dword(self.input_vue(run, 0), producer.outputs.dword(location, 0)),
            record => self.record_dword(record, producer.primitives.dword(location, 0)),
        })
    }

    /// What the rasteriser and transform feedback read from a VUE.
    pub(super) fn read_vertex(&self, number: u32, outputs: &mut Outputs) {
        let Some(producer) = self.layout.producer(Stage::Fragment) else {
            return;
        };
        let vue = self.vue(producer, number);
        let read = |location, component| {
            self.record_dword(vue, producer.outputs.dword(location, component))
        };
        for component in 0..SLOT_DWORDS {
            outputs.set(POSITION, component, read(POSITION, component));
        }
        for location in scalar_built_ins(producer) {
            // A mesh has the others in its primitives' records.
            if producer.mesh.is_none() || location == POINT_SIZE {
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

    /// What the rasteriser reads of one primitive of a mesh.
    pub(super) fn read_primitive(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let stage = self.stage(Stage::Mesh)?;
        let corners = stage.mesh.map_or(0, |mesh| mesh.corners);
        let indices = Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES);
        for corner in 0..corners {
            let dword = FIRST_INDEX_DWORD + number * corners + corner;
            outputs.set(indices, corner, self.dword(Entry::MESH, dword.into()));
        }
        for location in scalar_built_ins(stage) {
            if let Some(dword) = stage.primitives.dword(location, 0) {
                let word = self.record_dword(self.primitive_record(number), Some(dword));
                outputs.set(location, 0, decoded(location, word));
            }
        }
        Ok(())
    }
}
