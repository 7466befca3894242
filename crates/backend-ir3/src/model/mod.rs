//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`], from which it fills registers, the constant file and the
//! descriptors as a driver would. A value reaches the next stage only if both use the same address.
//! Whatever else a shader reads is undefined, so a wrong address shows as a wrong result. What the
//! hardware needs beyond that is in `preconditions`, whose numbers are its own, taken from Mesa.

mod arithmetic;
mod buffers;
mod constants;
mod descriptors;
mod geometry;
mod images;
mod memory;
mod preconditions;
mod registers;
mod textures;
mod varyings;
mod workgroup;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::intrinsics::LoadGlobal;
use ir_core::{BuiltIn, Stage};
use ir_exec::{
    Handled, Invocation, Model, Outputs, Ram, SAMPLE_POSITIONS, Source, Stop, Word, Work,
};

use self::geometry::GeometryThread;
use crate::intrinsics::Ir3Op;
use crate::layout::{Layout, StageLayout, Vpc};

/// Adreno's registers, local memory, tessellation buffers, varying store and constant file, for
/// `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct Ir3Model {
    layout: Arc<Layout>,
    ram: Ram<memory::Space>,
    /// The output registers of each invocation, by stage and index.
    registers: BTreeMap<(Stage, u32), Registers>,
    /// Those of each geometry thread that kept a vertex, by the vertex's number.
    emitted: BTreeMap<u32, Registers>,
    thread: GeometryThread,
    /// The stage whose preconditions have been checked last.
    checked: Option<Stage>,
    /// The view that is being drawn.
    view: u32,
}

/// The registers that an invocation has written, by the number of the full register.
type Registers = BTreeMap<u32, Word>;

impl Ir3Model {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            ram: Ram::new(),
            registers: BTreeMap::new(),
            emitted: BTreeMap::new(),
            thread: GeometryThread::default(),
            checked: None,
            view: 0,
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        self.layout
            .stage(stage)
            .ok_or_else(|| Stop::fault(format!("the layout lacks the {stage} stage")))
    }

    fn reads_clock(&self, run: &dyn Invocation) -> bool {
        let load = run.shader().intrinsic::<LoadGlobal>(run.inst());
        let address = load.and_then(|load| run.shader().const_bits(load.address));
        address.is_some_and(|address| {
            address.wrapping_sub(self.layout.clock_address) < size_of::<u64>() as u64
        })
    }

    fn execute(&mut self, run: &mut dyn Invocation, op: Ir3Op) -> Result<(), Stop> {
        match op {
            Ir3Op::LoadInputRegIr3(load) => {
                let word = self.input_register(run, load.register)?;
                run.set_result(0, word);
            }
            Ir3Op::StoreOutputRegIr3(store) => self.store_register(run, store),
            Ir3Op::LoadTcsHeaderIr3(_) | Ir3Op::LoadGsHeaderIr3(_) => {
                let word = self.header(run)?;
                run.set_result(0, word);
            }
            Ir3Op::LoadRelPatchIdIr3(_) => run.set_result(0, run.primitive().into()),
            Ir3Op::LoadVaryingIr3(load) => {
                let weights = [load.i, load.j].map(|weight| run.src(weight)[0]);
                let word = self.varying(run, load.location, Some(weights));
                run.set_result(0, word);
            }
            Ir3Op::LoadFlatVaryingIr3(load) => {
                let word = self.varying(run, load.location, None);
                run.set_result(0, word);
            }
            Ir3Op::LoadConstIr3(load) => {
                let dword = run.u32(load.offset)?.wrapping_add(load.base);
                let word = self.constant(run, dword)?;
                run.set_result(0, word);
            }
            Ir3Op::LoadSampleOffsetIr3(load) => {
                let sample = run.u32(load.sample)? as usize % SAMPLE_POSITIONS.len();
                for (axis, from_corner) in (0..).zip(SAMPLE_POSITIONS[sample]) {
                    run.set_result(axis, (from_corner - 0.5).into());
                }
            }
            Ir3Op::KillThreadIr3(kill) => self.thread.is_killed |= run.u32(kill.condition)? != 0,
            Ir3Op::LoadSharedIr3(load) => self.load_local(run, load)?,
            Ir3Op::StoreSharedIr3(store) => self.store_local(run, store)?,
            Ir3Op::LoadGlobalIr3(load) => self.load_global(run, load)?,
            Ir3Op::StoreGlobalIr3(store) => self.store_global(run, store)?,
            Ir3Op::LoadSsboIr3(load) => self.load_storage(run, load)?,
            Ir3Op::StoreSsboIr3(store) => self.store_storage(run, store)?,
            Ir3Op::SsboAtomicIr3(atomic) => self.update_storage(run, atomic)?,
            Ir3Op::SsboSizeIr3(query) => self.storage_size(run, query)?,
            Ir3Op::LoadUboVec4Ir3(load) => self.load_uniforms(run, load)?,
            // Its users take the base from the instruction itself.
            Ir3Op::BindlessResourceIr3(bindless) => run.set_result(0, run.src(bindless.index)[0]),
            Ir3Op::SampleIr3(sample) => self.sample(run, sample)?,
            Ir3Op::SampleLodIr3(sample) => self.sample_lod(run, sample)?,
            Ir3Op::SamplePrefetchIr3(sample) => self.prefetched(run, sample)?,
            Ir3Op::GatherIr3(gather) => self.gather(run, gather)?,
            Ir3Op::FetchIr3(fetch) => self.fetch(run, fetch)?,
            Ir3Op::QueryLodIr3(query) => self.query_lod(run, query)?,
            Ir3Op::TextureSizeIr3(query) => self.texture_size(run, query)?,
            Ir3Op::TextureInfoIr3(query) => self.texture_info(run, query)?,
            Ir3Op::ImageLoadIr3(load) => self.load_image(run, load)?,
            Ir3Op::ImageStoreIr3(store) => self.store_image(run, store)?,
            Ir3Op::ImageAtomicIr3(atomic) => self.update_image(run, atomic)?,
            Ir3Op::ImageSizeIr3(query) => self.image_size(run, query)?,
            Ir3Op::Umul16x16Ir3(op) => {
                arithmetic::compute(run, [op.a, op.b], None, arithmetic::low_halves)
            }
            Ir3Op::ImadshMix16Ir3(op) => {
                arithmetic::compute(run, [op.a, op.b], Some(op.sum), arithmetic::mixed_halves)
            }
            Ir3Op::Imul24Ir3(op) => {
                arithmetic::compute(run, [op.a, op.b], None, arithmetic::signed_24_bits)
            }
            Ir3Op::Imad24Ir3(op) => {
                arithmetic::compute(run, [op.a, op.b], Some(op.sum), arithmetic::signed_24_bits)
            }
            Ir3Op::TexelAddressIr3(_) | Ir3Op::LoadSamplePositionIr3(_) => {
                let name = run.shader().op_name(run.inst());
                return Err(Stop::unsupported(format!("compiled code has no `{name}`")));
            }
            Ir3Op::LoadPrimitiveLocationIr3(_)
            | Ir3Op::LoadVsPrimitiveStrideIr3(_)
            | Ir3Op::LoadVsVertexStrideIr3(_)
            | Ir3Op::LoadHsPatchStrideIr3(_)
            | Ir3Op::LoadTessParamBaseIr3(_)
            | Ir3Op::LoadTessFactorBaseIr3(_)
            | Ir3Op::LoadInlineBlockIr3(_)
            | Ir3Op::LoadSampleShadingIr3(_)
            | Ir3Op::LoadImageStrideIr3(_) => {
                return Err(Stop::fault("a value of the constant file was not resolved"));
            }
        }
        Ok(())
    }
}

impl Model for Ir3Model {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        geometry::refuse_repeated_write(run)?;
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            // No two runs take the same time, so the clock is left undefined.
            return Ok(if self.reads_clock(run) {
                Handled::Yes
            } else {
                Handled::No
            });
        };
        self.execute(run, op)?;
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.hand_over_vertex(number, outputs)?,
            Source::Patch(patch) => self.hand_over_levels(patch, outputs),
            Source::Fragment(lane) => self.hand_over_fragment(lane, outputs),
            Source::Primitive(_) => return Err(Stop::fault("there are no mesh shaders")),
        }
        Ok(())
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        if self.checked.replace(run.stage()) != Some(run.stage()) {
            preconditions::check(&self.layout, self.stage(run.stage())?, run)?;
        }
        if run.stage() == Stage::Vertex {
            self.view = run.system_value(BuiltIn::VIEW_INDEX, 0).u32().unwrap_or(0);
        }
        self.registers.remove(&(run.stage(), run.index()));
        Ok(())
    }

    /// A control shader always has 32 lanes for a patch, however few vertices that has.
    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        const CONTROL_LANES: u32 = 32;
        Ok(match work.stage {
            Stage::TessControl => work.invocations.max(CONTROL_LANES),
            _ => work.invocations,
        })
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match self.stage(run.stage())?.geometry {
            Some(geometry) => self.end_thread(run, geometry),
            None => self.check_chain(run),
        }
    }

    fn runs_again(&mut self) -> bool {
        self.start_next_thread()
    }

    fn take_over(&mut self, earlier: &Self) -> Result<(), Stop> {
        self.ram = earlier.ram.clone();
        self.registers = earlier.registers.clone();
        self.emitted = earlier.emitted.clone();
        self.view = earlier.view;

        let layout = Arc::make_mut(&mut self.layout);
        layout
            .stages
            .splice(0..0, earlier.layout.stages.iter().cloned());
        let producer = layout.stages.iter().find(|stage| stage.outputs.is_some());
        if producer.is_some() {
            let vpc = Vpc::link(producer, layout.stage(Stage::Fragment));
            layout.vpc = Some(vpc.map_err(|error| Stop::fault(error.to_string()))?);
        }
        Ok(())
    }
}
