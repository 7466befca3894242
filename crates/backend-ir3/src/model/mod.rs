//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`], from which it fills registers and the constant file as a
//! driver would. A value reaches the next stage only if both use the same address. Whatever else a
//! shader reads is undefined, so a wrong address shows as a wrong result.

mod constants;
mod geometry;
mod images;
mod memory;
mod registers;
mod varyings;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::Stage;
use ir_core::intrinsics::BufferKind;
use ir_exec::{
    Binding, Handled, Invocation, Model, Outputs, Ram, SAMPLE_POSITIONS, Source, Stop, Word,
};

use self::geometry::GeometryThread;
use crate::intrinsics::Ir3Op;
use crate::layout::{Layout, StageLayout};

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
}

/// The registers that an invocation has written, by number.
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
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        self.layout
            .stage(stage)
            .ok_or_else(|| Stop::fault(format!("the layout lacks the {stage} stage")))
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
                let word = self.varying(run, load.location, Some([load.i, load.j]));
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
            Ir3Op::LoadSamplePositionIr3(load) => {
                let sample = run.u32(load.sample)? as usize % SAMPLE_POSITIONS.len();
                let [x, y] = SAMPLE_POSITIONS[sample];
                run.set_result(0, x.into());
                run.set_result(1, y.into());
            }
            Ir3Op::KillThreadIr3(kill) => self.thread.is_killed |= run.u32(kill.condition)? != 0,
            Ir3Op::LoadSharedIr3(load) => self.load_local(run, load)?,
            Ir3Op::StoreSharedIr3(store) => self.store_local(run, store)?,
            Ir3Op::LoadGlobalIr3(load) => self.load_global(run, load)?,
            Ir3Op::StoreGlobalIr3(store) => self.store_global(run, store)?,
            Ir3Op::LoadSsboIr3(load) => self.load_storage(run, load)?,
            Ir3Op::StoreSsboIr3(store) => self.store_storage(run, store)?,
            Ir3Op::TexelAddressIr3(address) => images::check_address(run, address)?,
            Ir3Op::LoadPrimitiveLocationIr3(_)
            | Ir3Op::LoadVsPrimitiveStrideIr3(_)
            | Ir3Op::LoadVsVertexStrideIr3(_)
            | Ir3Op::LoadHsPatchStrideIr3(_)
            | Ir3Op::LoadTessParamBaseIr3(_)
            | Ir3Op::LoadTessFactorBaseIr3(_)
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
            return Ok(Handled::No);
        };
        self.execute(run, op)?;
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.hand_over_vertex(number, outputs),
            Source::Patch(patch) => self.hand_over_levels(patch, outputs),
            Source::Fragment(lane) => self.hand_over_fragment(lane, outputs),
            Source::Primitive(_) => return Err(Stop::fault("there are no mesh shaders")),
        }
        Ok(())
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        self.registers.remove(&(run.stage(), run.index()));
        Ok(())
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match self.stage(run.stage())?.geometry {
            Some(geometry) => self.end_thread(run, geometry),
            None => Ok(()),
        }
    }

    fn runs_again(&mut self) -> bool {
        self.start_next_thread()
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
