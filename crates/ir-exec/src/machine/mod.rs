//! The interpreter. It runs the invocations of a subgroup in lockstep, under a mask.
//!
//! Control flow needs no stack: a jump parks its lanes at the target label, and the walk down the
//! instruction list picks them up when it reaches that label's marker. So lanes are together again
//! exactly where the control-flow tree says.

pub(crate) mod alu;
pub(crate) mod approximation;
mod control;
mod deref;
pub(crate) mod group;
mod image;
mod invocation;
pub(crate) mod io;
mod memory;
mod opaque;
mod sampling;
mod stage;
mod subgroup;
mod system;
mod uniformity;

use ir_core::{Inst, Label, Op, Scalar, Shader, Table, Value};

use self::group::Group;
use crate::program::Program;
use crate::program::types::Stored;
use crate::state::device::Device;
use crate::{Handled, Ram, Stop, Word};

/// The most scalars that the invocations of a group may hold at once.
const MAX_LIVE_CELLS: u64 = 1 << 25;

/// A set of lanes.
type Mask = u64;

/// The lanes of a mask, from the lowest.
#[derive(Clone, Copy)]
struct Lanes(Mask);

impl Iterator for Lanes {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let lane = (self.0 != 0).then(|| self.0.trailing_zeros())?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// The state of up to 64 invocations.
struct Subgroup {
    /// The first lane's index in its group.
    first: u32,
    /// The module-level values, then a frame for each lane.
    regs: Vec<Word>,
    scratch: Ram<u32>,
    next: Inst,
    all: Mask,
    active: Mask,
    /// The lanes that have not ended.
    alive: Mask,
    helpers: Mask,
    waiting: Table<Label, Mask>,
    /// Each call in progress, with the lanes that made it.
    calls: Vec<(Inst, Mask)>,
    /// The loops that the walk is in, outermost first, through all calls.
    loops: Vec<OpenLoop>,
    /// Tells it from every other subgroup of the run.
    number: u64,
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
    sub: &'a mut Subgroup,
    /// The instruction being executed.
    inst: Inst,
    /// Buffers that loads, stores and jumps reuse.
    words: Vec<Word>,
    stored: Vec<Stored>,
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
    let mut firsts: Vec<u32> = (0..group.size)
        .step_by(device.subgroup_size as usize)
        .collect();
    if device.reversed {
        firsts.reverse();
    }
    let mut paused = std::collections::VecDeque::new();
    let mut firsts = firsts.into_iter();
    loop {
        let fresh = firsts
            .next()
            .map(|first| Subgroup::new(program, group, first, device));
        let starts = fresh.is_some();
        let Some(mut sub) = fresh.or_else(|| paused.pop_front()) else {
            return Ok(());
        };
        let (shader, inst, words, stored) = (program.shader, sub.next, Vec::new(), Vec::new());
        let mut machine = Machine {
            shader,
            program,
            device,
            group,
            sub: &mut sub,
            inst,
            words,
            stored,
        };
        if starts {
            machine.begin()?;
        }
        match machine.run()? {
            Pause::Barrier => paused.push_back(sub),
            Pause::Done => machine.end()?,
        }
    }
}

impl Subgroup {
    fn new(program: &Program<'_>, group: &Group, first: u32, device: &mut Device<'_>) -> Self {
        device.uniformity.subgroups_started += 1;
        let lanes = device.subgroup_size.min(group.size - first);
        let all = Mask::MAX >> (Mask::BITS - lanes);
        let cells = program.constants.len() + (program.frame_cells * lanes) as usize;
        let mut regs = Vec::with_capacity(cells);
        regs.extend_from_slice(&program.constants);
        regs.resize(cells, Word::UNDEFINED);
        Self {
            first,
            regs,
            scratch: Ram::new(),
            next: program.shader.body_start(program.entry.function),
            all,
            active: all,
            alive: all,
            helpers: group.helpers.unbounded_shr(first) & all,
            waiting: Table::with_bound(program.shader.label_bound()),
            calls: Vec::new(),
            loops: Vec::new(),
            number: device.uniformity.subgroups_started,
        }
    }
}

impl Machine<'_, '_> {
    fn begin(&mut self) -> Result<(), Stop> {
        self.device.spend(self.sub.regs.len() as u64 / 16)?;
        self.initialize_variables()?;
        self.ask_model(self.sub.all, |model, invocation| {
            model.begin(invocation).map(|()| Handled::Yes)
        })?;
        Ok(())
    }

    fn end(&mut self) -> Result<(), Stop> {
        self.inst = self.shader.body_start(self.program.entry.function);
        let found =
            Lanes(self.sub.all).filter(|&lane| !self.group.lost.contains(&self.index(lane)));
        self.sub.active = found.fold(0, |mask, lane| mask | 1 << lane);
        self.ask_model(self.sub.active, |model, invocation| {
            model.end(invocation).map(|()| Handled::Yes)
        })?;
        Ok(())
    }

    /// Executes an instruction that is not control flow, and says whether it was a barrier.
    #[inline]
    fn execute(&mut self) -> Result<bool, Stop> {
        let (shader, inst, cells) = (self.shader, self.inst, self.program.frame_cells as usize);
        let frames = Lanes(self.sub.active).map(|lane| lane as usize * cells);
        if self
            .program
            .compute(inst, &mut self.sub.regs, frames, self.device.alu)
        {
            return Ok(false);
        }
        if self.program.plans[inst].has_uniform_operands {
            self.check_uniform_operands();
        }
        match shader.op(inst) {
            Op::Local(_) => self.local()?,
            Op::Opaque(opaque) => self.opaque(&shader[opaque])?,
            _ if let Some(op) = shader.intrinsic_of(inst) => self.deref_op(op)?,
            _ if self.offer_to_model()? => {}
            _ if let Some(access) = shader.io_access(inst) => self.semantic_access(access)?,
            _ if let Some(op) = shader.intrinsic_of(inst) => self.barycentric_op(op)?,
            _ if let Some(op) = shader.intrinsic_of(inst) => return self.memory_op(op),
            _ if let Some(op) = shader.intrinsic_of(inst) => self.image_op(op)?,
            _ if let Some(op) = shader.intrinsic_of(inst) => self.stage_op(op)?,
            _ if let Some(op) = shader.intrinsic_of(inst) => self.subgroup_op(op)?,
            _ => return Err(self.unsupported()),
        }
        Ok(false)
    }

    fn unsupported(&self) -> Stop {
        Stop::unsupported(format!(
            "the executor cannot run `{}`",
            self.shader.op_name(self.inst)
        ))
    }

    /// Does `step` in each active lane. Undefined behaviour there costs only that lane, if it can.
    #[inline]
    fn each(
        &mut self,
        mut step: impl FnMut(&mut Self, u32) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut left = self.sub.active;
        while left != 0 {
            let lane = if self.device.reversed {
                left.ilog2()
            } else {
                left.trailing_zeros()
            };
            left ^= 1 << lane;
            if let Err(stop) = step(self, lane) {
                self.lose(lane, stop)?;
            }
        }
        Ok(())
    }

    /// Gives up on a lane whose behaviour is undefined. If nothing else can depend on it, the run goes
    /// on, and its outputs count as undefined.
    #[cold]
    fn lose(&mut self, lane: u32, stop: Stop) -> Result<(), Stop> {
        if !matches!(stop, Stop::Undefined(_)) || (self.program.interacts && !self.is_helper(lane))
        {
            return Err(stop);
        }
        self.group.lost.push(self.index(lane));
        self.group.why_lost = Some(stop);
        self.kill(1 << lane);
        Ok(())
    }

    fn kill(&mut self, lanes: Mask) {
        self.sub.active &= !lanes;
        self.sub.alive &= !lanes;
    }

    /// Sets each scalar of the result in each active lane, from the lane and the component.
    fn set_each(&mut self, mut make: impl FnMut(&mut Self, u32, u32) -> Word) -> Result<(), Stop> {
        let cells = self.program.plans[self.inst].cells;
        self.each(|machine, lane| {
            for component in 0..cells {
                let word = make(machine, lane, component);
                machine.set(lane, component, word);
            }
            Ok(())
        })
    }

    /// Sets one scalar of the result, if it has that many.
    #[inline]
    fn set(&mut self, lane: u32, component: u32, word: Word) {
        let bits = self.shader.ty(self.inst).scalar().map_or(64, Scalar::bits);
        if let Some(at) = self
            .regs_of(lane, self.inst.value())
            .nth(component as usize)
        {
            self.sub.regs[at] = word.field(0, bits);
        }
    }

    #[inline]
    fn frame(&self, lane: u32) -> usize {
        lane as usize * self.program.frame_cells as usize
    }

    #[inline]
    fn regs_of(&self, lane: u32, value: Value) -> std::ops::Range<usize> {
        self.program.plans[value.inst()].at(self.frame(lane))
    }

    #[inline]
    fn get(&self, lane: u32, value: Value) -> &[Word] {
        &self.sub.regs[self.regs_of(lane, value)]
    }

    /// One scalar of a value; undefined if it has too few.
    #[inline]
    fn word(&self, lane: u32, value: Value, component: u32) -> Word {
        self.get(lane, value)
            .get(component as usize)
            .copied()
            .unwrap_or_default()
    }

    /// A scalar that decides what the instruction does, and so must be defined.
    #[inline]
    fn defined(&self, lane: u32, value: Value) -> Result<u64, Stop> {
        self.word(lane, value, 0).bits().ok_or_else(|| {
            Stop::undefined(format!(
                "`{}` depends on an undefined value",
                self.shader.op_name(self.inst)
            ))
        })
    }

    fn float(&self, lane: u32, value: Value, component: u32) -> Option<f64> {
        self.word(lane, value, component)
            .float(self.scalar_of(value))
    }

    fn signed(&self, lane: u32, value: Value, component: u32) -> Option<i64> {
        Some(
            self.scalar_of(value)
                .sign_extend(self.word(lane, value, component).bits()?),
        )
    }

    #[inline]
    fn scalar_of(&self, value: impl Into<Inst>) -> Scalar {
        self.shader.ty(value).scalar().unwrap_or(Scalar::U64)
    }

    /// A lane's index in its group.
    #[inline]
    fn index(&self, lane: u32) -> u32 {
        self.sub.first + lane
    }

    fn is_active(&self, lane: u32) -> bool {
        self.sub.active.unbounded_shr(lane) & 1 == 1
    }

    fn is_helper(&self, lane: u32) -> bool {
        self.sub.helpers >> lane & 1 == 1
    }
}
