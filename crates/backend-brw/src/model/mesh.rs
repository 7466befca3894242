//! What the rasteriser reads of a mesh's primitives.

use ir_backend::slot::{CULL_PRIMITIVE, INDICES, LAYER, POINT_SIZE, POSITION, VIEWPORT};
use ir_core::{Location, Stage};
use ir_exec::{Invocation, Outputs, Stop, Word};

use super::fixed_function::{decoded, scalar_built_ins};
use super::urb::{Entry, Record};
use super::{BrwModel, require};
use crate::hardware::{FIRST_INDEX_DWORD, SLOT_DWORDS};
use crate::layout::{IndexFormat, MeshLayout, StageLayout};

/// The dword of the entry that holds one corner of a primitive.
fn index_dword(mesh: MeshLayout, primitive: u32, corner: u32) -> u64 {
    u64::from(FIRST_INDEX_DWORD)
        + match mesh.index_format {
            IndexFormat::U32 => u64::from(primitive) * u64::from(mesh.corners) + u64::from(corner),
            IndexFormat::U888x => u64::from(primitive),
        }
}

impl BrwModel {
    /// The record of a primitive of the current mesh, if the pipeline has a mesh shader.
    pub(super) fn primitive_record(&self, primitive: u32) -> Option<Record> {
        let producer = self.layout.producer(Stage::Fragment)?;
        let slot = producer.mesh?.primitive_slot + primitive * producer.primitives.stride();
        Some(Record::at(Entry::MESH, slot))
    }

    /// A dword of the record in a fragment's payload, which starts after the header.
    pub(super) fn record_register(&self, run: &dyn Invocation, dword: u32) -> Word {
        let Some(producer) = self.layout.producer(Stage::Fragment) else {
            return Word::UNDEFINED;
        };
        // This is the fault that Wa_18019110168 is for.
        if self.layout.chip.loses_primitive_varyings()
            && producer.clip_mask | producer.cull_mask != 0
        {
            return Word::UNDEFINED;
        }
        let header = SLOT_DWORDS * producer.primitives.primitive_header_slots();
        self.record_dword(self.primitive_record(run.primitive()), Some(header + dword))
    }

    /// The vertex at one corner of a primitive.
    pub(super) fn mesh_index(&self, mesh: MeshLayout, primitive: u32, corner: u32) -> Word {
        let dword = self.dword(Entry::MESH, index_dword(mesh, primitive, corner));
        match mesh.index_format {
            IndexFormat::U32 => dword,
            IndexFormat::U888x => dword.field(corner * u8::BITS, u8::BITS),
        }
    }

    /// The executor knows only the vertices that the source declares. So when a store of `index` is
    /// about to put an added vertex in the place of one of those, the model remembers which.
    pub(super) fn note_replaced_index(&mut self, dword: u64, index: Word) {
        let mesh = self.layout.stage(Stage::Mesh).and_then(|stage| stage.mesh);
        if let Some(mesh) = mesh.filter(|mesh| mesh.remaps_primitives)
            && (index_dword(mesh, 0, 0)..index_dword(mesh, mesh.max_primitives, 0)).contains(&dword)
            && index.u32() >= Some(mesh.max_vertices - mesh.max_primitives)
        {
            self.replaced_indices
                .insert(dword, self.dword(Entry::MESH, dword));
        }
    }

    /// An added vertex must look to the rasteriser like the one that it replaces.
    fn check_copy(&self, stage: &StageLayout, declared: Word, added: Word) -> Result<(), Stop> {
        let [Some(declared), Some(added)] =
            [declared, added].map(|index| self.vue(stage, index.u32()?))
        else {
            return Ok(());
        };
        for location in [
            POINT_SIZE,
            POSITION,
            Location::ClipCull(0),
            Location::ClipCull(1),
        ] {
            let Some(slot) = stage.outputs.slot(location) else {
                continue;
            };
            for dword in SLOT_DWORDS * slot..SLOT_DWORDS * (slot + 1) {
                let [original, copy] =
                    [declared, added].map(|vue| self.record_dword(Some(vue), Some(dword)));
                require(
                    original.u32().is_none() || original == copy,
                    "an added vertex differs from its original",
                )?;
            }
        }
        Ok(())
    }

    /// What the rasteriser reads of one primitive of a mesh.
    pub(super) fn read_primitive(&self, number: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let stage = self.stage(Stage::Mesh)?;
        let mesh = stage
            .mesh
            .ok_or_else(|| Stop::fault("the mesh stage has no state"))?;
        for corner in 0..mesh.corners {
            let mut index = self.mesh_index(mesh, number, corner);
            if let Some(&declared) = self
                .replaced_indices
                .get(&index_dword(mesh, number, corner))
            {
                self.check_copy(stage, declared, index)?;
                index = declared;
            }
            outputs.set(INDICES[2], corner, index);
        }
        let record = self.primitive_record(number);
        // With a header, all of these take effect.
        for field in [LAYER, VIEWPORT, CULL_PRIMITIVE] {
            if let Some(dword) = stage.primitives.dword(field, 0)
                && !stage.written.contains(&field)
            {
                let word = self.record_dword(record, Some(dword));
                require(word.u32() == Some(0), "a primitive's header has garbage")?;
            }
        }
        for location in scalar_built_ins(stage) {
            if let Some(dword) = stage.primitives.dword(location, 0) {
                outputs.set(
                    location,
                    0,
                    decoded(location, self.record_dword(record, Some(dword))),
                );
            }
        }
        Ok(())
    }
}
