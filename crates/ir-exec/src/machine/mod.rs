//! The interpreter. It runs the invocations of a subgroup in lockstep, under a mask.
//!
//! `control` walks the instructions and keeps the mask. `Machine::execute` hands every other
//! instruction to the file for its family, and `lanes` has the helpers that those files share.

mod address;
pub(crate) mod alu;
pub(crate) mod approximation;
mod ballot;
mod compute;
mod control;
mod deref;
mod dot;
mod filter;
pub(crate) mod group;
mod image;
mod invocation;
mod io;
mod lanes;
mod legacy;
mod memory;
mod opaque;
pub(crate) mod raster;
mod sampling;
mod stage;
mod subgroup;
mod system;
mod texel;
mod uniformity;
mod watch;

use std::collections::VecDeque;

use ir_core::intrinsics::{DerefOp, ImageOp, IoOp, MemoryOp, StageOp, SubgroupOp, TargetOp};
use ir_core::{Inst, Label, Op, Shader, Table};

use self::group::Group;
use self::lanes::{Lanes, Mask};
use crate::program::Program;
use crate::program::types::StoredCell;
use crate::state::device::Device;
use crate::{Handled, Ram, Stop, Word};

/// The most scalars that the invocations of a group may hold at once.
const MAX_LIVE_CELLS: u64 = 1 << 25;

/// Setting up a subgroup costs a step for each so many registers.
const REGISTERS_PER_STEP: u64 = 16;

/// The state of up to 128 invocations.
struct Subgroup {
    /// The first lane's index in its group.
    first: u32,
    /// The module-level values, then a frame for each lane.
    registers: Vec<Word>,
    /// Keyed by lane.
    scratch: Ram<u32>,
    /// The instruction that the walk has reached.
    next: Inst,
    /// The lanes that exist.
    all: Mask,
    /// The lanes that execute the current instruction.
    active: Mask,
    /// The lanes that have not ended.
    alive: Mask,
    /// The fragment invocations that run only so that their neighbours have derivatives.
    helpers: Mask,
    /// The lanes that are parked at each label.
    waiting: Table<Label, Mask>,
    /// The calls in progress, outermost first.
    calls: Vec<OpenCall>,
    /// The loops that the walk is in, outermost first, through all calls.
    loops: Vec<OpenLoop>,
    /// Tells it from every other subgroup of the run.
    number: u64,
    /// In a watched run, how many groups had started when its own did.
    group_number: u64,
}

/// A call in progress, and the lanes that made it.
struct OpenCall {
    inst: Inst,
    lanes: Mask,
}

/// A loop in progress. The lanes that are still in it are all in the same iteration.
struct OpenLoop {
    head: Label,
    iteration: u64,
}

/// Why a subgroup stopped running.
#[derive(PartialEq, Eq)]
enum Pause {
    Barrier,
    Done,
}

/// A subgroup, with all that it can reach.
struct Machine<'a, 'w> {
    shader: &'a Shader,
    program: &'a Program<'a>,
    device: &'a mut Device<'w>,
    group: &'a mut Group,
    subgroup: &'a mut Subgroup,
    /// The instruction being executed.
    inst: Inst,
    /// The value that a load has read, or that a store or a jump is to write.
    words: Vec<Word>,
    /// Kept only so that accesses to memory need not allocate.
    stored: Vec<StoredCell>,
}

/// Runs all invocations of `group`. Subgroups take turns, each running to its next barrier.
pub(crate) fn run_group(
    program: &Program<'_>,
    device: &mut Device<'_>,
    group: &mut Group,
) -> Result<(), Stop> {
    if u64::from(program.frame_cells) * u64::from(group.size) > MAX_LIVE_CELLS {
        return Err(Stop::unsupported("its workgroup is too large to execute"));
    }
    let mut first_indices: Vec<u32> = (0..group.size)
        .step_by(device.subgroup_size as usize)
        .collect();
    if device.reversed {
        first_indices.reverse();
    }
    if let Some(watch) = &mut device.watch {
        watch.groups_started += 1;
    }
    let mut paused = VecDeque::new();
    // A subgroup is made only when its turn comes, so that without barriers one exists at a time.
    for first in first_indices {
        let mut subgroup = Subgroup::new(program, group, first, device);
        let mut machine = Machine::new(program, device, group, &mut subgroup);
        machine.begin()?;
        if machine.take_turn()? == Pause::Barrier {
            paused.push_back(subgroup);
        }
    }
    while let Some(mut subgroup) = paused.pop_front() {
        let mut machine = Machine::new(program, device, group, &mut subgroup);
        if machine.take_turn()? == Pause::Barrier {
            paused.push_back(subgroup);
        }
    }
    Ok(())
}

impl Subgroup {
    fn new(program: &Program<'_>, group: &Group, first: u32, device: &mut Device<'_>) -> Self {
        device.uniformity.subgroups_started += 1;
        let lanes = device.subgroup_size.min(group.size - first);
        let all = Mask::MAX >> (Mask::BITS - lanes);
        let cells = program.constants.len() + (program.frame_cells * lanes) as usize;
        let mut registers = Vec::with_capacity(cells);
        registers.extend_from_slice(&program.constants);
        registers.resize(cells, Word::UNDEFINED);
        Self {
            first,
            registers,
            scratch: Ram::new(),
            next: program.shader.body_start(program.entry.function),
            all,
            active: all,
            alive: all,
            helpers: Mask::from(group.helpers).unbounded_shr(first) & all,
            waiting: Table::with_bound(program.shader.label_bound()),
            calls: Vec::new(),
            loops: Vec::new(),
            number: device.uniformity.subgroups_started,
            group_number: device
                .watch
                .as_ref()
                .map_or(0, |watch| watch.groups_started),
        }
    }
}

impl<'a, 'w> Machine<'a, 'w> {
    fn new(
        program: &'a Program<'a>,
        device: &'a mut Device<'w>,
        group: &'a mut Group,
        subgroup: &'a mut Subgroup,
    ) -> Self {
        Self {
            shader: program.shader,
            program,
            device,
            group,
            inst: subgroup.next,
            subgroup,
            words: Vec::new(),
            stored: Vec::new(),
        }
    }

    fn begin(&mut self) -> Result<(), Stop> {
        self.device
            .spend(self.subgroup.registers.len() as u64 / REGISTERS_PER_STEP)?;
        self.initialize_variables()?;
        if self.device.watch.is_some() {
            self.begin_watch();
        }
        self.ask_model(self.subgroup.all, |model, invocation| {
            model.begin(invocation).map(|()| Handled::Yes)
        })?;
        Ok(())
    }

    fn take_turn(&mut self) -> Result<Pause, Stop> {
        let pause = self.run()?;
        if pause == Pause::Done {
            self.end()?;
        }
        Ok(pause)
    }

    /// Tells the model of each invocation that has come to a proper end.
    fn end(&mut self) -> Result<(), Stop> {
        self.inst = self.shader.body_start(self.program.entry.function);
        self.subgroup.active = 0;
        for lane in Lanes(self.subgroup.all) {
            if !self.group.lost.contains(&self.index(lane)) {
                self.subgroup.active |= 1 << lane;
            }
        }
        self.ask_model(self.subgroup.active, |model, invocation| {
            model.end(invocation).map(|()| Handled::Yes)
        })?;
        Ok(())
    }

    /// Executes an instruction that is not control flow, and says whether it was a barrier.
    #[inline]
    fn execute(&mut self) -> Result<bool, Stop> {
        let shader = self.shader;
        let inst = self.inst;
        let frame_cells = self.program.frame_cells as usize;
        let frames = Lanes(self.subgroup.active).map(|lane| lane as usize * frame_cells);
        if self
            .program
            .compute(inst, &mut self.subgroup.registers, frames, self.device.alu)
        {
            return Ok(false);
        }
        if self.program.plans[inst].has_uniform_operands {
            self.check_uniform_operands();
        }
        match shader.op(inst) {
            Op::Local(_) => self.local()?,
            Op::Opaque(opaque) => self.opaque(&shader[opaque])?,
            _ => return self.intrinsic(),
        }
        Ok(false)
    }

    /// Executes an intrinsic, and says whether it was a barrier.
    #[inline]
    fn intrinsic(&mut self) -> Result<bool, Stop> {
        let shader = self.shader;
        let inst = self.inst;
        if let Some(op) = shader.intrinsic_of::<DerefOp>(inst) {
            self.deref_op(op)?;
        } else if self.offer_to_model()? {
            // The model has executed it.
        } else if let Some(access) = shader.io_access(inst) {
            self.semantic_access(access)?;
        } else if let Some(op) = shader.intrinsic_of::<IoOp>(inst) {
            self.barycentric_op(op)?;
        } else if let Some(op) = shader.intrinsic_of::<MemoryOp>(inst) {
            return self.memory_op(op);
        } else if let Some(op) = shader.intrinsic_of::<ImageOp>(inst) {
            self.image_op(op)?;
        } else if let Some(op) = shader.intrinsic_of::<StageOp>(inst) {
            self.stage_op(op)?;
        } else if let Some(op) = shader.intrinsic_of::<SubgroupOp>(inst) {
            self.subgroup_op(op)?;
        } else if let Some(op) = shader.intrinsic_of::<TargetOp>(inst) {
            self.target_op(op)?;
        } else if let Some(access) = self.as_legacy_access() {
            self.legacy_access(&access)?;
        } else {
            return Err(self.unsupported());
        }
        Ok(false)
    }

    fn target_op(&mut self, op: TargetOp) -> Result<(), Stop> {
        match op {
            TargetOp::PackedDot(dot) => return self.packed_dot(dot),
            TargetOp::GlobalPointer(pointer) => self.copy_value(pointer.address, self.inst.value()),
            // Invocations never overlap in time here, so an interlock has nothing to order.
            TargetOp::BeginInterlock(_) | TargetOp::EndInterlock(_) => {}
            _ => return Err(self.unsupported()),
        }
        Ok(())
    }

    fn unsupported(&self) -> Stop {
        Stop::unsupported(format!(
            "the executor cannot run `{}`",
            self.shader.op_name(self.inst)
        ))
    }
}
