//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. A value reaches the next stage if both use the same dword
//! of the same URB entry, and a resource is reached through the tables and heaps that a driver would
//! fill from the layout. Code that breaks a rule of the hardware stops the run with a fault.

mod budgets;
mod descriptors;
mod fixed_function;
mod fragment;
mod geometry;
mod images;
mod memory;
mod mesh;
mod payload;
mod pushed;
mod sampler;
mod urb;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::intrinsics::{BufferKind, LoadSystemValue};
use ir_core::{BuiltIn, Stage, Type, Value};
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Ram, Source, Stop, Word, Work};

use self::urb::{Entry, Record};
use crate::intrinsics::{BitfieldExtractIntel, BrwOp};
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
    /// The declared vertex that each dword of a mesh's indices had, before an added one took its place.
    replaced_indices: BTreeMap<u64, Word>,
    /// The images whose address the code has read. Their position here is part of that address.
    addressed_images: Vec<Binding>,
    /// The view that is being drawn.
    view: u32,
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
            replaced_indices: BTreeMap::new(),
            addressed_images: Vec::new(),
            view: 0,
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        let layout = self.layout.stage(stage);
        layout.ok_or_else(|| Stop::fault(format!("no {stage} stage is programmed")))
    }

    fn execute(&mut self, run: &mut dyn Invocation, op: BrwOp) -> Result<(), Stop> {
        let word = match op {
            BrwOp::LoadUrbVec4Intel(load) => {
                return self.load_urb(run, load.handle, load.offset, load.base);
            }
            BrwOp::LoadUrbOutputVec4Intel(load) => {
                return self.load_urb(run, load.handle, load.offset, load.base);
            }
            BrwOp::StoreUrbVec4Intel(store) => return self.store_urb(run, store),
            BrwOp::LoadUrbOutputHandleIntel(_) => self.own_entry(run).handle(),
            BrwOp::LoadUrbInputHandleIntel(_) if run.stage() == Stage::Mesh => Entry::TASK.handle(),
            BrwOp::LoadUrbInputHandleIntel(_) => Entry::patch(run.primitive()).handle(),
            BrwOp::LoadUrbInputHandleIndexedIntel(load) => self.input_handle(run, load.vertex)?,

            BrwOp::LoadTessConfigIntel(load) => self.tess_config(run, load.field),
            BrwOp::LoadAttributePayloadIntel(load) => return self.load_payload(run, load.offset),
            BrwOp::LoadSimdWidthIntel(_) => self.stage(run.stage())?.dispatch_width.into(),
            BrwOp::LoadLocalInvocationIndexIntel(_) => run.thread().into(),
            BrwOp::LoadWorkgroupIndexIntel(_) => payload::workgroup_index(run),

            BrwOp::LoadPushDataIntel(load) => return self.load_push_data(run, load),
            BrwOp::LoadInlineDataIntel(load) => return self.load_inline_data(run, load),
            BrwOp::LoadDriverValueIntel(_) | BrwOp::LoadImageParamIntel(_) => {
                return Err(Stop::fault(
                    "only pushed data can be read, and not what stands for it",
                ));
            }

            BrwOp::ResourceIntel(resource) => descriptors::handle(run, resource),
            BrwOp::LoadRelocConstIntel(load) => memory::relocation(run, load.which),
            BrwOp::LoadGlobalConstantIntel(load) => return self.load_constant(run, load.address),
            BrwOp::LoadScratchIntel(load) => return self.load_scratch(run, load.offset),
            BrwOp::StoreScratchIntel(store) => return self.store_scratch(run, store),
            BrwOp::BitfieldExtractIntel(field) => extract_field(run, field),

            BrwOp::SampleIntel(message) => return self.sample(run, message),
            BrwOp::SampleExplicitIntel(message) => return self.sample_explicit(run, message),
            BrwOp::FetchIntel(message) => return self.fetch_texel(run, message),
            BrwOp::QuerySurfaceIntel(message) => return self.query_surface(run, message),
            BrwOp::ImageLoadIntel(load) => return self.load_texel(run, load),
            BrwOp::ImageStoreIntel(store) => return self.store_texel(run, store),
            BrwOp::ImageAtomicIntel(atomic) => self.texel_atomic(run, atomic)?,

            BrwOp::LoadFsConfigIntel(_) => self.fs_config(run)?.into(),
            BrwOp::LoadPixelCoordIntel(_) => return fragment::load_pixel(run),
            BrwOp::LoadFragCoordZIntel(_) => run.system_value(BuiltIn::FRAG_COORD, 2),
            BrwOp::LoadFragCoordWIntel(_) => run.system_value(BuiltIn::FRAG_COORD, 3),
            BrwOp::LoadFsInputInterpDeltasIntel(load) => return self.load_deltas(run, load),
            BrwOp::LoadFsInputFlatIntel(load) => self.load_flat(run, load)?,
            BrwOp::LoadBarycentricIntel(load) => return self.load_barycentrics(run, load),
            BrwOp::LoadBarycentricAtSampleIntel(load) => return self.load_at_sample(run, load),
            BrwOp::LoadBarycentricAtOffsetIntel(load) => return self.load_at_offset(run, load),
            BrwOp::StoreRenderTargetIntel(store) => return self.write_target(run, store),
        };
        if run.result_type() != Type::VOID {
            run.set_result(0, word);
        }
        Ok(())
    }
}

/// Stops with a fault that says `rule`, unless it `holds`.
fn require(holds: bool, rule: &str) -> Result<(), Stop> {
    if holds {
        Ok(())
    } else {
        Err(Stop::fault(rule))
    }
}

/// The first scalar of a source, if it is defined.
fn defined(run: &dyn Invocation, value: Value) -> Option<u32> {
    run.src(value)[0].u32()
}

/// Sets as many components as the result has.
fn set_results(run: &mut dyn Invocation, words: impl IntoIterator<Item = Word>) {
    for (component, word) in (0..run.result_type().components()).zip(words) {
        run.set_result(component, word);
    }
}

fn extract_field(run: &dyn Invocation, field: BitfieldExtractIntel) -> Word {
    let (Some(offset), Some(bits)) = (defined(run, field.offset), defined(run, field.bits)) else {
        return Word::UNDEFINED;
    };
    let offset = offset % u32::BITS;
    let bits = (bits % u32::BITS).min(u32::BITS - offset);
    if bits == 0 {
        return Word::ZERO;
    }
    let unsigned = run.src(field.value)[0].field(offset, bits);
    let above = u64::BITS - bits;
    match field.signed {
        true => unsigned.map(|low| ((low << above) as i64 >> above) as u64),
        false => unsigned,
    }
}

impl Model for BrwModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        let inst = run.inst();
        if let Some(op) = run.shader().intrinsic_of(inst) {
            self.execute(run, op)?;
            return Ok(Handled::Yes);
        }
        if let Some(LoadSystemValue { which }) = run.shader().intrinsic(inst) {
            return self.load_system_value(run, which);
        }
        match run.shader().intrinsic_of(inst) {
            Some(op) => self.access_memory(run, op),
            None => Ok(Handled::No),
        }
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.read_vertex(number, outputs)?,
            Source::Patch(number) => self.read_levels(number, outputs)?,
            Source::Primitive(number) => self.read_primitive(number, outputs)?,
            Source::Fragment(lane) => *outputs = self.fragments.remove(&lane).unwrap_or_default(),
        }
        Ok(())
    }

    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        budgets::check(self.stage(work.stage)?)?;
        if matches!(work.stage, Stage::Task | Stage::Mesh) {
            self.urb.forget(|entry| entry.stage == work.stage);
            self.replaced_indices.clear();
        }
        Ok(work.invocations)
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        if self.layout.multiview.is_some() {
            self.view = run.system_value(BuiltIn::VIEW_INDEX, 0).u32().unwrap_or(0);
        }
        match run.stage() {
            Stage::Geometry => self.geometry_entries += 1,
            Stage::Fragment => {
                self.fragments.remove(&run.lane());
                self.check_dispatch(run)?;
            }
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

    fn end_group(&mut self, stage: Stage) -> Result<(), Stop> {
        let entry = match stage {
            Stage::Task => Entry::TASK,
            Stage::Mesh => Entry::MESH,
            _ => return Ok(()),
        };
        require(
            self.dword(entry, 0).u32().is_some(),
            "a task or a mesh ends with no count in its entry",
        )
    }

    fn buffer(&self, stage: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.surface_at(stage, index).ok()
    }

    fn take_over(&mut self, earlier: &Self) -> Result<(), Stop> {
        // Task and mesh shaders take turns with the later stages, so this can happen many times.
        let last_earlier = earlier.layout.stages.last().map(|layout| layout.stage);
        let stages = &mut Arc::make_mut(&mut self.layout).stages;
        stages.retain(|layout| Some(layout.stage) > last_earlier);
        stages.splice(0..0, earlier.layout.stages.iter().cloned());
        self.urb = earlier.urb.clone();
        self.emitted.clone_from(&earlier.emitted);
        Ok(())
    }
}
