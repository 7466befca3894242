//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. A value reaches the next stage if both use the same dword
//! of the same URB entry.

mod fixed_function;
mod fragment;
mod geometry;
mod payload;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_backend::slot::POSITION;
use ir_core::intrinsics::{BufferKind, LoadSystemValue};
use ir_core::{BuiltIn, Location, Stage, Value};
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Place, Ram, Source, Stop, Word};

use crate::intrinsics::{BrwOp, StoreUrbVec4Intel, TessConfig};
use crate::layout::{Layout, StageLayout};

/// Intel's URB, thread payloads and render-target writes, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct BrwModel {
    layout: Arc<Layout>,
    urb: Ram<Entry>,
    /// How many geometry invocations have begun. Each has an entry of its own.
    geometry_entries: u32,
    /// The vertices that were found in those entries, by number.
    emitted: BTreeMap<u32, Vue>,
    /// What the fragment in each lane has sent to the render targets.
    fragments: BTreeMap<u32, Outputs>,
}

/// A URB entry: the stage that writes it, and its number among that stage's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Entry(Stage, u32);

impl Entry {
    const NUMBER_BITS: u32 = 24;

    fn handle(self) -> Word {
        ((self.0 as u32) << Self::NUMBER_BITS | self.1).into()
    }
}

/// Where a vertex, or a mesh primitive's record, starts.
#[derive(Clone, Copy, Debug)]
struct Vue {
    entry: Entry,
    slot: u32,
    stream: u32,
}

impl BrwModel {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            urb: Ram::new(),
            geometry_entries: 0,
            emitted: BTreeMap::new(),
            fragments: BTreeMap::new(),
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        let own = self.layout.stage(stage);
        own.ok_or_else(|| Stop::fault(format!("no {stage} stage is programmed")))
    }

    fn own_entry(&self, run: &dyn Invocation) -> Entry {
        let number = match run.stage() {
            Stage::Vertex | Stage::TessEval => run.index(),
            Stage::TessControl => run.primitive(),
            Stage::Geometry => self.geometry_entries,
            _ => 0,
        };
        Entry(run.stage(), number)
    }

    fn entry(&self, run: &dyn Invocation, handle: Value) -> Result<Entry, Stop> {
        let handle = run.u32(handle)?;
        let stage = Stage::ALL.get((handle >> Entry::NUMBER_BITS) as usize);
        let stage = stage.ok_or_else(|| Stop::fault(format!("{handle:#x} is no URB handle")))?;
        Ok(Entry(*stage, handle % (1 << Entry::NUMBER_BITS)))
    }

    /// The VUE of one of `producer`'s vertices.
    fn vue(&self, producer: &StageLayout, number: u32) -> Option<Vue> {
        let (number, slot) = match producer.mesh {
            _ if producer.stage == Stage::Geometry => return self.emitted.get(&number).copied(),
            Some(mesh) => (
                0,
                number
                    .checked_mul(producer.outputs.stride())?
                    .checked_add(mesh.vertex_slot)?,
            ),
            None => (number, 0),
        };
        Some(Vue {
            entry: Entry(producer.stage, number),
            slot,
            stream: 0,
        })
    }

    fn input_vue(&self, run: &dyn Invocation, vertex: u32) -> Option<Vue> {
        self.vue(
            self.layout.producer(run.stage())?,
            *run.input_vertices().get(vertex as usize)?,
        )
    }

    fn dword(&self, entry: Entry, dword: u64) -> Word {
        self.urb.read(entry, 4 * dword, 32)
    }

    fn vue_dword(&self, vue: Option<Vue>, dword: Option<u32>) -> Word {
        let Some((vue, dword)) = vue.zip(dword) else {
            return Word::UNDEFINED;
        };
        self.dword(vue.entry, 4 * u64::from(vue.slot) + u64::from(dword))
    }

    fn load(
        &self,
        run: &mut dyn Invocation,
        handle: Value,
        offset: Value,
        base: u32,
    ) -> Result<(), Stop> {
        if let (Ok(_), Ok(offset)) = (run.u32(handle), run.u32(offset)) {
            let (entry, slot) = (
                self.entry(run, handle)?,
                u64::from(offset.wrapping_add(base)),
            );
            (0..4).for_each(|at| run.set_result(at, self.dword(entry, 4 * slot + u64::from(at))));
        }
        Ok(())
    }

    fn store(&mut self, run: &mut dyn Invocation, it: StoreUrbVec4Intel) -> Result<(), Stop> {
        let (entry, channels) = (self.entry(run, it.handle)?, run.u32(it.channels)?);
        let first = 4 * u64::from(run.u32(it.offset)?.wrapping_add(it.base));
        let end = 16 * u64::from(self.stage(entry.0)?.entry_size);
        let words = run
            .src(it.value)
            .iter()
            .chain(it.upper.map_or(&[][..], |upper| run.src(upper)));
        for (at, &word) in (0u64..)
            .zip(words)
            .filter(|&(at, _)| channels >> at & 1 == 1 && first + at < end)
        {
            self.urb.write(entry, 4 * (first + at), 32, word);
        }
        if first == 0 && channels & 1 == 1 {
            self.launch(run, entry)?;
        }
        Ok(())
    }

    /// The first dwords of a task's or a mesh's entry say how much work follows.
    fn launch(&self, run: &mut dyn Invocation, entry: Entry) -> Result<(), Stop> {
        let count = |at| {
            self.dword(entry, at)
                .u32()
                .ok_or_else(|| Stop::undefined("a count is undefined"))
        };
        match entry.0 {
            Stage::Task => run.launch_meshes([count(1)?, count(2)?, count(3)?]),
            Stage::Mesh => run.set_mesh_primitives(count(0)?),
            _ => {}
        }
        Ok(())
    }

    fn tess_config(&self, field: TessConfig) -> Word {
        let Ok(control) = self.stage(Stage::TessControl) else {
            return Word::UNDEFINED;
        };
        match field {
            TessConfig::PatchSlots => control.outputs.patch_slots().into(),
            TessConfig::VertexSlots => control.outputs.vertex_slots().into(),
            TessConfig::BuiltInSlot => control
                .outputs
                .slot(POSITION)
                .map_or(Word::UNDEFINED, Word::from),
        }
    }
}

impl Model for BrwModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        if let Some(LoadSystemValue {
            which: which @ (BuiltIn::LAYER | BuiltIn::VIEWPORT_INDEX),
        }) = run.shader().intrinsic(run.inst())
        {
            let word = self.selector(run, Location::BuiltIn(which));
            run.set_result(0, word.unwrap_or(Word::ZERO));
            return Ok(Handled::Yes);
        }
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return Ok(Handled::No);
        };
        match op {
            BrwOp::LoadUrbVec4Intel(it) => self.load(run, it.handle, it.offset, it.base)?,
            BrwOp::LoadUrbOutputVec4Intel(it) => self.load(run, it.handle, it.offset, it.base)?,
            BrwOp::StoreUrbVec4Intel(it) => self.store(run, it)?,
            BrwOp::LoadUrbOutputHandleIntel(_) => run.set_result(0, self.own_entry(run).handle()),
            BrwOp::LoadUrbInputHandleIntel(_) => {
                run.set_result(0, Entry(Stage::TessControl, run.primitive()).handle());
            }
            BrwOp::LoadUrbInputHandleIndexedIntel(it) => {
                let vue = run
                    .u32(it.vertex)
                    .ok()
                    .and_then(|vertex| self.input_vue(run, vertex));
                run.set_result(0, vue.map_or(Word::UNDEFINED, |vue| vue.entry.handle()));
            }
            BrwOp::LoadTessConfigIntel(it) => run.set_result(0, self.tess_config(it.field)),
            BrwOp::LoadAttributePayloadIntel(it) => self.load_payload(run, it.offset)?,
            BrwOp::LoadPushDataIntel(it) => self.load_push_data(run, it)?,
            BrwOp::LoadImageParamIntel(it) => self.load_image_param(run, it)?,
            BrwOp::LoadFsInputInterpDeltasIntel(it) => self.load_deltas(run, it)?,
            BrwOp::LoadFsInputFlatIntel(it) => self.load_flat(run, it)?,
            BrwOp::LoadBarycentricIntel(it) => self.load_barycentrics(run, it)?,
            BrwOp::LoadBarycentricAtSampleIntel(it) => {
                let place = Place::Sample(run.u32(it.sample)?);
                fragment::set_weights(run, it.mode, place);
            }
            BrwOp::LoadBarycentricAtOffsetIntel(it) => fragment::load_at_offset(run, it),
            BrwOp::StoreRenderTargetIntel(it) => self.write_target(run, it)?,
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.read_vertex(number, outputs),
            Source::Patch(number) => self.read_levels(number, outputs)?,
            Source::Primitive(number) => self.read_primitive(number, outputs)?,
            Source::Fragment(lane) => *outputs = self.fragments.remove(&lane).unwrap_or_default(),
        }
        Ok(())
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match run.stage() {
            Stage::Geometry => self.geometry_entries += 1,
            Stage::Fragment => drop(self.fragments.remove(&run.lane())),
            Stage::Mesh if run.index() == 0 => self.urb.forget(|entry| entry.0 == Stage::Mesh),
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        let geometry = self.stage(run.stage())?.geometry;
        geometry.map_or(Ok(()), |entry| self.assemble(run, entry))
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
