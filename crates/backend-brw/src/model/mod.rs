//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. A value reaches the next stage if both use the same dword
//! of the same URB entry.

mod fixed_function;
mod fragment;
mod geometry;
mod payload;
mod urb;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_backend::slot::POSITION;
use ir_core::intrinsics::{BufferKind, LoadSystemValue};
use ir_core::{BuiltIn, Location, Stage};
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Place, Ram, Source, Stop, Word};

use self::urb::{Entry, Record};
use crate::intrinsics::{BrwOp, TessConfig};
use crate::layout::{Layout, StageLayout};

/// Intel's URB, thread payloads and render-target writes, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct BrwModel {
    layout: Arc<Layout>,
    urb: Ram<Entry>,
    /// How many geometry invocations have begun. Each has an entry of its own.
    geometry_entries: u32,
    /// The vertices that were found in those entries, by number.
    emitted: BTreeMap<u32, Record>,
    /// What the fragment in each lane has sent to the render targets.
    fragments: BTreeMap<u32, Outputs>,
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
        let layout = self.layout.stage(stage);
        layout.ok_or_else(|| Stop::fault(format!("no {stage} stage is programmed")))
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
        // The payload has what the stage before wrote, or else 0.
        if let Some(LoadSystemValue { which }) = run.shader().intrinsic(run.inst())
            && matches!(which, BuiltIn::LAYER | BuiltIn::VIEWPORT_INDEX)
        {
            let word = self.primitive_built_in(run, Location::BuiltIn(which));
            run.set_result(0, word.unwrap_or(Word::ZERO));
            return Ok(Handled::Yes);
        }
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return Ok(Handled::No);
        };
        match op {
            BrwOp::LoadUrbVec4Intel(load) => {
                self.load_urb(run, load.handle, load.offset, load.base)?
            }
            BrwOp::LoadUrbOutputVec4Intel(load) => {
                self.load_urb(run, load.handle, load.offset, load.base)?
            }
            BrwOp::StoreUrbVec4Intel(store) => self.store_urb(run, store)?,
            BrwOp::LoadUrbOutputHandleIntel(_) => run.set_result(0, self.own_entry(run).handle()),
            BrwOp::LoadUrbInputHandleIntel(_) => {
                run.set_result(0, Entry::patch(run.primitive()).handle());
            }
            BrwOp::LoadUrbInputHandleIndexedIntel(load) => {
                let vue = run
                    .u32(load.vertex)
                    .ok()
                    .and_then(|vertex| self.input_vue(run, vertex));
                run.set_result(0, vue.map_or(Word::UNDEFINED, |vue| vue.entry.handle()));
            }
            BrwOp::LoadTessConfigIntel(load) => run.set_result(0, self.tess_config(load.field)),
            BrwOp::LoadAttributePayloadIntel(load) => self.load_payload(run, load.offset)?,
            BrwOp::LoadPushDataIntel(load) => self.load_push_data(run, load)?,
            BrwOp::LoadImageParamIntel(load) => self.load_image_param(run, load)?,
            BrwOp::LoadFsInputInterpDeltasIntel(load) => self.load_deltas(run, load)?,
            BrwOp::LoadFsInputFlatIntel(load) => self.load_flat(run, load)?,
            BrwOp::LoadBarycentricIntel(load) => self.load_barycentrics(run, load)?,
            BrwOp::LoadBarycentricAtSampleIntel(load) => {
                let place = Place::Sample(run.u32(load.sample)?);
                fragment::set_weights(run, load.mode, place);
            }
            BrwOp::LoadBarycentricAtOffsetIntel(load) => fragment::load_at_offset(run, load),
            BrwOp::StoreRenderTargetIntel(store) => self.write_target(run, store)?,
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
            Stage::Fragment => {
                self.fragments.remove(&run.lane());
            }
            Stage::Mesh if run.index() == 0 => self.urb.forget(|entry| entry.stage == Stage::Mesh),
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match self.stage(run.stage())?.geometry {
            Some(layout) => self.assemble_primitives(run, layout),
            None => Ok(()),
        }
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
