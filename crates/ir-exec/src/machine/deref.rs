//! Access to variables through derefs.

use std::mem::take;

use ir_core::intrinsics::{BufferKind, DerefOp, Sampling, WriteMask};
use ir_core::{Mode, Op, Scalar, Type, Value};

use super::alu::OUT_OF_BOUNDS;
use super::{Lanes, Machine};
use crate::inputs::world::{DESCRIPTOR_BIT, Space};
use crate::program::types::Stored;
use crate::{Binding, Place, Stop, Word};

/// A deref, with what its type says.
#[derive(Clone, Copy)]
pub(super) struct Deref {
    pub(super) value: Value,
    mode: Mode,
    pointee: Type,
    cells: usize,
}

impl Machine<'_, '_> {
    pub(super) fn deref_op(&mut self, op: DerefOp) -> Result<(), Stop> {
        let shader = self.shader;
        match op {
            DerefOp::Load(it) => self.load_result(it.pointer, |_, _| Ok(None)),
            DerefOp::InterpAtCentroid(it) => self.load_result(it.pointer, |_, _| {
                Ok(Some(Place::Standard(Sampling::Centroid)))
            }),
            DerefOp::InterpAtSample(it) => self.load_result(it.pointer, |m, lane| {
                m.sample_place(lane, it.sample).map(Some)
            }),
            DerefOp::InterpAtOffset(it) => self.load_result(it.pointer, |m, lane| {
                m.offset_place(lane, it.offset).map(Some)
            }),
            DerefOp::Store(it) => {
                let target = self.deref(it.pointer)?;
                self.each(|machine, lane| machine.store_value(lane, target, it.value, it.mask))
            }
            DerefOp::CopyDeref(it) => {
                let (target, source) = (self.deref(it.target)?, self.deref(it.source)?);
                self.each(|machine, lane| {
                    machine.load(lane, source, None)?;
                    machine.store(lane, target, WriteMask::ALL)
                })
            }
            DerefOp::DerefAtomic(it) => {
                let target = self.deref(it.pointer)?;
                self.each(|machine, lane| {
                    machine.load(lane, target, None)?;
                    let mut words = take(&mut machine.words);
                    for (component, word) in (0..).zip(&mut words) {
                        *word = machine.atomic_step(
                            lane,
                            component,
                            (it.op, it.data, it.compare),
                            *word,
                        );
                    }
                    machine.words = words;
                    match it.op {
                        ir_core::intrinsics::AtomicOp::Load => Ok(()),
                        _ => machine.store(lane, target, WriteMask::ALL),
                    }
                })
            }
            DerefOp::ArrayLength(it) => {
                let (types, block) = (
                    &self.program.types,
                    shader.pointee(it.block).unwrap_or_default(),
                );
                let (last, offset, matrix) = types
                    .members(block)
                    .last()
                    .ok_or_else(|| self.unsupported())?;
                let stride = types.stride(last.ty, matrix).max(1);
                self.set_each(|machine, lane, _| {
                    machine.word(lane, it.block, 0).map(|pointer| {
                        let space =
                            machine.buffer_space(BufferKind::Storage, (pointer >> 32) as u32);
                        (machine
                            .device
                            .world
                            .buffer_size(space)
                            .saturating_sub(offset)
                            / stride)
                            .into()
                    })
                })
            }
            DerefOp::LoadParam(it) => {
                let &(call, _) = self.sub.calls.last().ok_or_else(|| self.unsupported())?;
                self.copy_value(shader.src(call, it.index as usize), self.inst.value());
                Ok(())
            }
            DerefOp::Nop(_) => Ok(()),
            _ => Err(self.unsupported()),
        }
    }

    pub(super) fn local(&mut self) -> Result<(), Stop> {
        let (plan, initial) = (
            &self.program.plans[self.inst],
            self.shader.srcs(self.inst).next(),
        );
        self.device
            .spend(u64::from(plan.bound / 8) * u64::from(self.sub.active.count_ones()))?;
        for lane in Lanes(self.sub.active) {
            let start = self.program.constants.len() + self.frame(lane) + plan.step as usize;
            match initial.map(|value| self.regs_of(lane, value)) {
                Some(regs) => self.sub.regs.copy_within(regs, start),
                None => self.sub.regs[start..][..plan.bound as usize].fill(Word::UNDEFINED),
            }
            self.set(lane, 0, Word::new(plan.step));
        }
        Ok(())
    }

    pub(super) fn initialize_variables(&mut self) -> Result<(), Stop> {
        let (shader, stage) = (self.shader, self.program.stage());
        for decl in shader.variables().map(|variable| &shader[variable]) {
            let Some(value) = decl.initializer.map(|value| shader.resolve(value)) else {
                continue;
            };
            let is_own_output = || {
                shader.io_form == ir_core::IoForm::Variables
                    && self.program.entry.interface.contains(&decl.pointer())
            };
            let is_first = self.sub.first == self.first_to_start();
            let lanes = match decl.mode() {
                Mode::Private | Mode::Function => self.sub.all,
                Mode::Output if is_own_output() && !stage.shares_outputs() => self.sub.all,
                Mode::Output if is_own_output() => is_first.into(),
                Mode::Shared => is_first.into(),
                _ => 0,
            };
            for lane in Lanes(lanes) {
                self.store_value(lane, self.deref(decl.pointer())?, value, WriteMask::ALL)?;
            }
        }
        Ok(())
    }

    /// The first index of the subgroup that runs first.
    fn first_to_start(&self) -> u32 {
        let size = self.device.subgroup_size;
        if self.device.reversed {
            (self.group.size - 1) / size * size
        } else {
            0
        }
    }

    #[inline]
    pub(super) fn deref(&self, value: Value) -> Result<Deref, Stop> {
        let pointer = self
            .shader
            .as_pointer(self.shader.ty(value))
            .ok_or_else(|| self.unsupported())?;
        let cells = self.program.types.shape(pointer.pointee).cells as usize;
        Ok(Deref {
            value,
            mode: pointer.mode,
            pointee: pointer.pointee,
            cells,
        })
    }

    #[inline]
    fn load_result(
        &mut self,
        pointer: Value,
        place: impl Fn(&Self, u32) -> Result<Option<Place>, Stop>,
    ) -> Result<(), Stop> {
        let source = self.deref(pointer)?;
        self.each(|machine, lane| {
            machine.load(lane, source, place(machine, lane)?)?;
            let regs = machine.regs_of(lane, machine.inst.value());
            machine.sub.regs[regs].copy_from_slice(&machine.words);
            Ok(())
        })
    }

    #[inline]
    fn store_value(
        &mut self,
        lane: u32,
        target: Deref,
        value: Value,
        mask: WriteMask,
    ) -> Result<(), Stop> {
        let regs = self.regs_of(lane, value);
        self.words.clear();
        self.words.extend_from_slice(&self.sub.regs[regs]);
        self.store(lane, target, mask)
    }

    /// Reads what `source` points at into `self.words`.
    #[inline]
    pub(super) fn load(
        &mut self,
        lane: u32,
        source: Deref,
        place: Option<Place>,
    ) -> Result<(), Stop> {
        self.device.spend(source.cells as u64 / 4)?;
        self.words.clear();
        if self.word(lane, source.value, 0) == OUT_OF_BOUNDS {
            self.words.resize(source.cells, Word::UNDEFINED);
            return Ok(());
        }
        let pointer = self.defined(lane, source.value)?;
        match source.mode {
            Mode::Function | Mode::Private => {
                let cells = self.cells(lane, pointer, source.cells)?;
                self.words.extend_from_slice(&self.sub.regs[cells]);
            }
            Mode::Input | Mode::Output => {
                for cell in 0..source.cells as u64 {
                    let word = self.load_port(lane, pointer.wrapping_add(cell), place)?;
                    self.words.push(word);
                }
            }
            Mode::Uniform if (pointer >> 32) as u32 & DESCRIPTOR_BIT != 0 => {
                let handles =
                    (0..source.cells as u64).map(|element| handle((pointer >> 32) + element));
                self.words.extend(handles);
            }
            _ => {
                let (space, stored) = self.list_stored(lane, source, pointer)?;
                for &Stored {
                    address,
                    scalar,
                    role,
                } in &stored
                {
                    let word = match scalar {
                        Some(scalar) => self.device.read(space, address, scalar, role),
                        None => {
                            let binding = Binding {
                                set: u32::MAX,
                                binding: (pointer >> 32) as u32,
                                element: address as u32,
                            };
                            handle(self.device.world.descriptor(binding).into())
                        }
                    };
                    self.words.push(word);
                }
                self.stored = stored;
            }
        }
        Ok(())
    }

    /// Writes `self.words` to what `target` points at.
    #[inline]
    pub(super) fn store(&mut self, lane: u32, target: Deref, mask: WriteMask) -> Result<(), Stop> {
        self.device.spend(target.cells as u64 / 4)?;
        if self.word(lane, target.value, 0) == OUT_OF_BOUNDS {
            return Err(Stop::undefined("it writes past the end of an array"));
        }
        let pointer = self.defined(lane, target.value)?;
        let written = (0..self.words.len()).filter(|&at| at >= 4 || mask.contains(at as u32));
        match target.mode {
            Mode::Function | Mode::Private => {
                let start = self.cells(lane, pointer, self.words.len())?.start;
                written.for_each(|at| self.sub.regs[start + at] = self.words[at]);
            }
            Mode::Input | Mode::Output => {
                for at in written {
                    self.store_port(lane, pointer.wrapping_add(at as u64), self.words[at])?;
                }
            }
            _ => {
                let (space, stored) = self.list_stored(lane, target, pointer)?;
                for at in written.take_while(|&at| at < stored.len()) {
                    let scalar = stored[at].scalar.unwrap_or(Scalar::U32);
                    self.write(lane, space, stored[at].address, scalar, self.words[at])?;
                }
                self.stored = stored;
            }
        }
        Ok(())
    }

    #[inline]
    fn cells(&self, lane: u32, pointer: u64, count: usize) -> Result<std::ops::Range<usize>, Stop> {
        if pointer.saturating_add(count as u64) > self.program.frame_cells.into() {
            return Err(Stop::undefined("a deref points at no variable"));
        }
        let start = self.program.constants.len() + self.frame(lane) + pointer as usize;
        Ok(start..start + count)
    }

    /// The memory that a deref points into, and where each of its cells lies there.
    fn list_stored(
        &mut self,
        lane: u32,
        deref: Deref,
        pointer: u64,
    ) -> Result<(Space, Vec<Stored>), Stop> {
        let (shader, upper) = (self.shader, (pointer >> 32) as u32);
        let space = match deref.mode {
            Mode::Ubo => self.buffer_space(BufferKind::Uniform, upper),
            Mode::Ssbo => self.buffer_space(BufferKind::Storage, upper),
            Mode::PushConstant => Space::PushConstants,
            Mode::Uniform => Space::Uniform(upper),
            Mode::Shared if upper == 0 => Space::Shared,
            Mode::Shared => Space::SharedVariables,
            Mode::Global => Space::Global,
            Mode::AtomicCounter => Space::Counters(upper),
            Mode::TaskPayload => Space::Payload,
            mode => {
                return Err(Stop::unsupported(format!(
                    "the executor has no `{mode}` memory"
                )));
            }
        };
        let address = if space == Space::Global {
            pointer
        } else {
            pointer & u64::from(u32::MAX)
        };
        let is_column = shader.op(deref.value) == Op::Element
            && shader
                .pointee(shader.src(deref.value, 0))
                .is_some_and(Type::is_matrix);
        let column = is_column
            .then(|| self.word(lane, shader.src(deref.value, 1), 0).u32())
            .flatten();
        let layout = (deref.pointee, self.program.plans[deref.value.inst()].matrix);
        let mut stored = take(&mut self.stored);
        stored.clear();
        self.program
            .types
            .list_stored(layout, address, column, &mut stored);
        Ok((space, stored))
    }
}

/// The value of an image, a sampler or both, from its descriptor.
fn handle(descriptor: u64) -> Word {
    Word::new(descriptor << 32 | descriptor)
}
