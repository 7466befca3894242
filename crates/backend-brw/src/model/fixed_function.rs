//! What the tessellator and the rasteriser read from URB entries.

use ir_backend::slot::{POINT_SIZE, POSITION, SHADING_RATE, TESS_INNER, TESS_OUTER};
use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Invocation, Outputs, Stop, Word};

use super::{BrwModel, Entry, Vue};
use crate::hardware::{RATE_1X1, RATE_EXPONENTS};
use crate::layout::StageLayout;

/// The API's form of a built-in of one dword.
fn decoded(location: Location, word: Word) -> Word {
    if location != SHADING_RATE {
        return word;
    }
    word.map(|halves| {
        let [x, y] = RATE_EXPONENTS.map(|at| halves.wrapping_sub(RATE_1X1.into()) >> at & 3);
        x << 2 | y
    })
}

fn written_built_ins(of: &StageLayout) -> impl Iterator<Item = Location> {
    of.written
        .iter()
        .copied()
        .filter(|&it| it.number().is_none() && it != POSITION)
}

impl BrwModel {
    /// The record of a primitive of the current mesh.
    pub(super) fn record(&self, primitive: u32) -> Option<Vue> {
        let own = self.layout.producer(Stage::Fragment)?;
        let slot = own.mesh?.primitive_slot + primitive * own.primitives.stride();
        Some(Vue {
            entry: Entry(Stage::Mesh, 0),
            slot,
            stream: 0,
        })
    }

    /// A built-in of a fragment's whole primitive, if the stage before wrote it.
    pub(super) fn selector(&self, run: &dyn Invocation, location: Location) -> Option<Word> {
        let producer = self
            .layout
            .producer(Stage::Fragment)
            .filter(|it| it.written.contains(&location))?;
        Some(match self.record(run.primitive()) {
            None => self.vue_dword(self.input_vue(run, 0), producer.outputs.dword(location, 0)),
            record => self.vue_dword(record, producer.primitives.dword(location, 0)),
        })
    }

    pub(super) fn read_vertex(&self, number: u32, out: &mut Outputs) {
        let Some(of) = self.layout.producer(Stage::Fragment) else {
            return;
        };
        let vue = self.vue(of, number);
        let read = |location, component| self.vue_dword(vue, of.outputs.dword(location, component));
        (0..4).for_each(|at| out.set(POSITION, at, read(POSITION, at)));
        for location in written_built_ins(of).filter(|&it| of.mesh.is_none() || it == POINT_SIZE) {
            out.set(location, 0, decoded(location, read(location, 0)));
        }
        for at in 0..8u16 {
            let location = match (of.clip_mask >> at & 1, of.cull_mask >> at & 1) {
                (1, _) => Some((Location::Clip(at / 4), at % 4)),
                (_, 1) => at
                    .checked_sub(of.clip_distances.into())
                    .map(|at| (Location::Cull(at / 4), at % 4)),
                _ => None,
            };
            if let Some((location, component)) = location {
                out.set(
                    location,
                    component.into(),
                    read(Location::ClipCull(at / 4), (at % 4).into()),
                );
            }
        }
        let stream = vue.map(|vue| vue.stream);
        for it in of
            .captures
            .iter()
            .filter(|it| stream == Some(it.stream.into()))
        {
            out.capture(
                it.buffer.into(),
                it.offset,
                read(it.slot, it.component.into()),
            );
        }
    }

    pub(super) fn read_levels(&self, patch: u32, out: &mut Outputs) -> Result<(), Stop> {
        let (own, entry) = (
            self.stage(Stage::TessControl)?,
            Entry(Stage::TessControl, patch),
        );
        for (location, count) in [(TESS_OUTER, 4), (TESS_INNER, 2)] {
            for (at, dword) in
                (0..count).filter_map(|at| Some((at, own.outputs.dword(location, at)?)))
            {
                out.set(location, at, self.dword(entry, dword.into()));
            }
        }
        Ok(())
    }

    pub(super) fn read_primitive(&self, number: u32, out: &mut Outputs) -> Result<(), Stop> {
        let own = self.stage(Stage::Mesh)?;
        let corners = own.mesh.map_or(0, |mesh| mesh.corners);
        for corner in 0..corners {
            let index = self.dword(
                Entry(Stage::Mesh, 0),
                (1 + number * corners + corner).into(),
            );
            out.set(
                Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES),
                corner,
                index,
            );
        }
        for location in written_built_ins(own) {
            if let dword @ Some(_) = own.primitives.dword(location, 0) {
                out.set(
                    location,
                    0,
                    decoded(location, self.vue_dword(self.record(number), dword)),
                );
            }
        }
        Ok(())
    }
}
