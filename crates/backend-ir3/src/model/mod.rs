//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`], from which it fills registers and the constant file as a
//! driver would. A value reaches the next stage only if both use the same address.

mod constants;
mod images;
mod memory;
mod registers;
mod varyings;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::Stage;
use ir_core::intrinsics::{BufferKind, ImageOp, MemoryOp};
use ir_exec::{
    Binding, Handled, Invocation, Model, Outputs, Ram, SAMPLE_POSITIONS, Source, Stop, Word,
};

use crate::hardware::STARTS_STRIP;
use crate::intrinsics::{Ir3Op, StoreSsboIr3};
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
    thread: Thread,
}

type Registers = BTreeMap<u32, Word>;

/// The geometry thread that is running.
#[derive(Clone, Copy, Debug, Default)]
struct Thread {
    number: u32,
    is_killed: bool,
    has_emitted: bool,
}

impl Ir3Model {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            ram: Ram::new(),
            registers: BTreeMap::new(),
            emitted: BTreeMap::new(),
            thread: Thread::default(),
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        self.layout
            .stage(stage)
            .ok_or_else(|| Stop::fault(format!("the layout lacks the {stage} stage")))
    }

    /// Executes an intrinsic, and returns its result if that is one scalar.
    fn execute(&mut self, run: &mut dyn Invocation, op: Ir3Op) -> Result<Option<Word>, Stop> {
        use Ir3Op::*;
        match op {
            LoadInputRegIr3(it) => return self.input_register(run, it.register).map(Some),
            LoadTcsHeaderIr3(_) | LoadGsHeaderIr3(_) => return self.header(run).map(Some),
            LoadRelPatchIdIr3(_) => return Ok(Some(run.primitive().into())),
            LoadVaryingIr3(it) => {
                return Ok(Some(self.varying(run, it.location, Some([it.i, it.j]))));
            }
            LoadFlatVaryingIr3(it) => return Ok(Some(self.varying(run, it.location, None))),
            LoadConstIr3(it) => {
                let dword = run.u32(it.offset)?.wrapping_add(it.base);
                return self.constant(run, dword).map(Some);
            }
            StoreOutputRegIr3(it) => {
                let word = run.src(it.value)[0].field(0, run.shader().ty(it.value).bits());
                self.registers
                    .entry((run.stage(), run.index()))
                    .or_default()
                    .insert(it.register, word);
            }
            LoadSamplePositionIr3(it) => {
                let position =
                    SAMPLE_POSITIONS[run.u32(it.sample)? as usize % SAMPLE_POSITIONS.len()];
                (0..)
                    .zip(position)
                    .for_each(|(axis, along)| run.set_result(axis, along.into()));
            }
            KillThreadIr3(it) => self.thread.is_killed |= run.u32(it.condition)? != 0,
            LoadSharedIr3(it) => {
                self.load(memory::local(run, run.stage(), it.offset, it.base)?, run)
            }
            StoreSharedIr3(it) => {
                let next = self
                    .layout
                    .stages
                    .iter()
                    .map(|it| it.stage)
                    .find(|&it| it > run.stage());
                let place =
                    memory::local(run, next.unwrap_or(Stage::Fragment), it.offset, it.base)?;
                self.store(run, place, it.value);
            }
            LoadGlobalIr3(it) => self.load(memory::global(run, it.address, it.offset)?, run),
            StoreGlobalIr3(it) => {
                self.store(run, memory::global(run, it.address, it.offset)?, it.value)
            }
            LoadSsboIr3(it) => self.load_storage(run, it)?,
            StoreSsboIr3(it) => self.store_storage(run, it)?,
            TexelAddressIr3(it) => images::check_address(run, it)?,
            _ => return Err(Stop::fault("a value of the constant file was not resolved")),
        }
        Ok(None)
    }
}

fn writes_memory(run: &dyn Invocation) -> bool {
    use MemoryOp::{GlobalAtomic, SsboAtomic, StoreGlobal};
    let (shader, inst) = (run.shader(), run.inst());
    shader.is::<StoreSsboIr3>(inst)
        || matches!(
            shader.intrinsic_of(inst),
            Some(SsboAtomic(_) | GlobalAtomic(_) | StoreGlobal(_))
        )
        || matches!(
            shader.intrinsic_of(inst),
            Some(ImageOp::ImageStore(_) | ImageOp::ImageAtomic(_))
        )
}

impl Model for Ir3Model {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        // The API allows an invocation to run many times, but the results cannot then be compared.
        if run.stage() == Stage::Geometry && writes_memory(run) {
            return Err(Stop::unsupported(
                "each geometry thread repeats its writes to memory",
            ));
        }
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return Ok(Handled::No);
        };
        if let Some(word) = self.execute(run, op)? {
            run.set_result(0, word);
        }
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
        let Some(geometry) = self
            .stage(run.stage())?
            .geometry
            .filter(|_| !self.thread.is_killed)
        else {
            return Ok(());
        };
        let registers = self
            .registers
            .remove(&(run.stage(), run.index()))
            .unwrap_or_default();
        let flags = registers
            .get(&geometry.flags_register)
            .and_then(|word| word.u32());
        let flags = flags.ok_or_else(|| Stop::undefined("a vertex's flags are undefined"))?;
        if flags & STARTS_STRIP != 0 {
            run.end_primitive(flags % STARTS_STRIP);
        }
        self.emitted
            .insert(run.emit_vertex(flags % STARTS_STRIP), registers);
        self.thread.has_emitted = true;
        Ok(())
    }

    /// After a thread without a vertex, no other has one.
    fn runs_again(&mut self) -> bool {
        let geometry = self
            .layout
            .stage(Stage::Geometry)
            .and_then(|it| it.geometry);
        let next = self.thread.number + 1;
        let again = self.thread.has_emitted && geometry.is_some_and(|it| next < it.threads);
        self.thread = Thread {
            number: if again { next } else { 0 },
            ..Thread::default()
        };
        again
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
