//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`], and stops the run where the code breaks a rule of the
//! hardware. Each workgroup has its own LDS and its own part of the rings, descriptors are read from
//! memory, and the rasteriser sees nothing but exports.

mod arguments;
mod arithmetic;
mod buffers;
mod exports;
mod fragment;
mod geometry;
mod images;
mod lds;
mod raster;
mod rings;
mod tables;
mod vertex_fetch;
mod waves;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::Stage;
use ir_exec::{Handled, Invocation, Model, Outputs, Ram, Source, Stop, When, Word, Work};

use self::geometry::EmittedVertex;
use self::waves::{Group, Parts};
use crate::hardware::Bits;
use crate::hardware::descriptor::Ring;
use crate::intrinsics::AcoOp;
use crate::layout::{
    FragmentLayout, GeometryLayout, Layout, RasterLayout, StageLayout, TessellationLayout,
};

/// AMD's waves, LDS, rings, descriptors and exports, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct AcoModel {
    layout: Arc<Layout>,
    parts: Arc<Parts>,
    ram: Ram<Space>,
    /// The threads that are running.
    group: Group,
    /// How many groups have run before them.
    earlier_groups: u32,
    /// The vertices that a legacy geometry shader has emitted, by the executor's number.
    emitted: BTreeMap<u32, EmittedVertex>,
    /// The task rings' pointer, for the task workgroup that ran last.
    task_pointer: u32,
    /// The view that is being drawn, in multiview.
    view: Option<u32>,
}

/// An address space of the model's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    /// The LDS of the running control or geometry shader.
    Lds,
    /// What the first half of a wave has left in LDS for one vertex.
    Handover(u32),
    Ring(Ring),
    /// A transform feedback buffer.
    Feedback(u8),
    /// The vector registers that one thread has stored for the next part.
    Registers(u32),
    /// What has been exported for one vertex, 16 bytes for each target.
    Vertex(u32),
    /// The same for one primitive.
    Primitive(u32),
    /// The same for the fragment in a lane.
    Fragment(u32),
}

impl AcoModel {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            parts: Arc::new(Parts::of(layout)),
            ram: Ram::new(),
            group: Group::default(),
            earlier_groups: 0,
            emitted: BTreeMap::new(),
            task_pointer: rings::FIRST_TASK_POINTER,
            view: None,
        }
    }

    /// The stage that the running group was started for.
    fn stage(&self) -> Result<&StageLayout, Stop> {
        require(self.layout.stage(self.work().stage))
    }

    fn work(&self) -> Work {
        self.group.work.expect("the executor announces each group")
    }

    fn tessellation(&self) -> Result<&TessellationLayout, Stop> {
        require(self.layout.tessellation.as_ref())
    }

    fn geometry(&self) -> Result<&GeometryLayout, Stop> {
        require(self.layout.geometry.as_ref())
    }

    fn raster(&self) -> Result<&RasterLayout, Stop> {
        require(self.layout.raster.as_ref())
    }

    fn fragment(&self) -> Result<&FragmentLayout, Stop> {
        require(self.layout.fragment.as_ref())
    }

    fn own_intrinsic(&mut self, run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
        use AcoOp::*;
        match op {
            LoadScalarArgAmd(load) => self.load_argument(run, load.base, true),
            LoadVectorArgAmd(load) => self.load_argument(run, load.base, false),
            StoreVectorArgAmd(store) => self.store_argument(run, store),
            MbcntAmd(count) => self.count_lower_lanes(run, count),
            IsSubgroupInvocationLtAmd(test) => self.is_among_first_lanes(run, test),
            ExportAmd(export) => self.export(run, export),
            SendmsgAmd(message) => self.receive(run, message),
            LoadConstantAmd(load) => self.load_constant(run, load),
            LoadGlobalConstantAmd(load) => self.load_from_ring_table(run, load),
            LoadTypedBufferAmd(load) => self.fetch_typed(run, load),
            LoadBufferAmd(_) | LoadRingAmd(_) | StoreBufferAmd(_) => self.access_ring(run, op),
            LoadUboAmd(_) | LoadSsboAmd(_) | StoreSsboAmd(_) | SsboAtomicAmd(_) => {
                self.access_buffer(run, op)
            }
            ImageSampleAmd(_) | ImageQueryLodAmd(_) | ImageFetchAmd(_) | ImageLoadAmd(_)
            | ImageStoreAmd(_) | ImageAtomicAmd(_) => images::execute(run, op),
            LoadFlatInputAmd(_) | LoadInputVertexAmd(_) | LoadInterpolatedInputAmd(_)
                if run.stage() == Stage::Fragment =>
            {
                self.fragment_input(run, op)
            }
            CubeAmd(_) | SinAmd(_) | CosAmd(_) | PackAmd(_) => {
                arithmetic::execute(run, op);
                Ok(())
            }
            _ => Err(Stop::fault(
                "it uses an intrinsic that is retired, or of another stage",
            )),
        }
    }
}

/// A part of the layout that the code relies on. Code that is run with a wrong layout faults.
fn require<T>(found: Option<T>) -> Result<T, Stop> {
    found.ok_or_else(|| Stop::fault("the code uses something that the layout does not have"))
}

/// Stops with a fault, which `broken` describes, unless a rule of the hardware `holds`.
fn rule(holds: bool, broken: &str) -> Result<(), Stop> {
    if holds {
        Ok(())
    } else {
        Err(Stop::fault(broken))
    }
}

fn set_results(run: &mut dyn Invocation, words: impl IntoIterator<Item = Word>) {
    for (component, word) in (0..run.result_type().components()).zip(words) {
        run.set_result(component, word);
    }
}

impl Bits {
    /// This field of `word`.
    fn of(self, word: Word) -> Word {
        word.field(self.first, self.count)
    }

    /// This field of a dword that is defined.
    fn get(self, dword: u32) -> u32 {
        dword >> self.first & self.mask()
    }

    /// `word` with `value` in this field.
    fn replace(self, word: Word, value: Word) -> Word {
        word.with_field(self.first, self.count, value)
    }
}

impl Model for AcoModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        self.note_ordering(run)?;
        if let Some(op) = run.shader().intrinsic_of(run.inst()) {
            return self.own_intrinsic(run, op).map(|()| Handled::Yes);
        }
        match run.shader().intrinsic_of(run.inst()) {
            Some(op) => self.access_lds(run, op),
            None => Ok(Handled::No),
        }
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.vertex_outputs(number, outputs),
            Source::Patch(number) => self.patch_outputs(number, outputs),
            Source::Primitive(number) => self.primitive_outputs(number, outputs),
            Source::Fragment(lane) => self.fragment_outputs(lane, outputs),
        }
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        self.begin_thread(run)
    }

    fn end(&mut self, _: &mut dyn Invocation) -> Result<(), Stop> {
        self.group.exports.has_ended = true;
        Ok(())
    }

    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        self.start_group(work)
    }

    fn batch(&self, stage: Stage) -> Option<u32> {
        self.batch_size(stage)
    }

    fn next_part(&mut self, stage: Stage, when: When) -> Option<ir_exec::Part> {
        self.start_part(stage, when)
    }

    fn end_group(&mut self, _: Stage) -> Result<(), Stop> {
        self.check_exports()
    }

    fn has_four_pixel_rates(&self) -> bool {
        false
    }

    fn assembles_primitives(&self) -> bool {
        self.layout.stage(Stage::Geometry).is_some()
            && self.geometry().is_ok_and(|geometry| !geometry.is_legacy)
    }

    fn primitives(&mut self) -> Result<Vec<Vec<u32>>, Stop> {
        self.exported_primitives()
    }

    fn take_over(&mut self, earlier: &Self) -> Result<(), Stop> {
        let bound = self.layout.bound_after(&earlier.layout);
        *self = Self {
            layout: Arc::new(bound.map_err(|error| Stop::unsupported(error.to_string()))?),
            parts: self.parts.clone(),
            ..earlier.clone()
        };
        Ok(())
    }
}
