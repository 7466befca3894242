//! Access to variables through derefs. `program/variables.rs` says what a deref holds.

use std::mem::take;
use std::ops::Range;

use ir_core::intrinsics::{AtomicOp, BufferKind, DerefOp, Sampling, WriteMask};
use ir_core::{IoForm, Mode, Op, Scalar, Type, Value};

use super::compute::{NO_DESCRIPTOR, OUT_OF_BOUNDS, cell_type};
use super::control::CELLS_PER_STEP;
use super::memory::Atomic;
use super::{Lanes, Machine, Mask};
use crate::inputs::world::{DESCRIPTOR_BIT, NO_SET, Space};
use crate::program::SHARED_BLOCKS;
use crate::program::types::StoredCell;
use crate::state::device::Bounds;
use crate::state::word::{from_halves, lower_half, upper_half};
use crate::{Binding, Place, Stop, Word};

/// A deref, with what its type says.
#[derive(Clone, Copy)]
pub(super) struct Deref {
    pub(super) value: Value,
    pub(super) mode: Mode,
    pub(super) pointee: Type,
    pub(super) cells: usize,
}

impl Machine<'_, '_> {
    pub(super) fn deref_op(&mut self, op: DerefOp) -> Result<(), Stop> {
        match op {
            DerefOp::Load(load) => self.load_result(self.deref(load.pointer)?, |_, _| Ok(None)),
            DerefOp::InterpAtCentroid(load) => self
                .load_result(self.deref(load.pointer)?, |_, _| {
                    Ok(Some(Place::Standard(Sampling::Centroid)))
                }),
            DerefOp::InterpAtSample(load) => self
                .load_result(self.deref(load.pointer)?, |machine, lane| {
                    machine.sample_place(lane, load.sample).map(Some)
                }),
            DerefOp::InterpAtOffset(load) => self
                .load_result(self.deref(load.pointer)?, |machine, lane| {
                    machine.offset_place(lane, load.offset).map(Some)
                }),
            DerefOp::Store(store) => {
                let target = self.deref(store.pointer)?;
                self.for_each_lane(|machine, lane| {
                    machine.store_value(lane, target, store.value, store.mask)
                })
            }
            DerefOp::CopyDeref(copy) => {
                let target = self.deref(copy.target)?;
                let source = self.deref(copy.source)?;
                self.for_each_lane(|machine, lane| {
                    machine.load(lane, source, None)?;
                    machine.store(lane, target, WriteMask::ALL)
                })
            }
            DerefOp::DerefAtomic(atomic) => {
                let target = self.deref(atomic.pointer)?;
                let atomic = Atomic::new(atomic.op, atomic.data, atomic.compare);
                self.for_each_lane(|machine, lane| machine.deref_atomic(lane, target, atomic))
            }
            DerefOp::ArrayLength(query) => {
                self.array_length(query.block, self.deref(query.block)?.pointee)
            }
            DerefOp::LoadParam(param) => {
                let call = self
                    .subgroup
                    .calls
                    .last()
                    .ok_or_else(|| self.unsupported())?;
                let argument = self.shader.src(call.inst, param.index as usize);
                self.copy_value(argument, self.inst.value());
                Ok(())
            }
            DerefOp::Nop(_) => Ok(()),
            _ => Err(self.unsupported()),
        }
    }

    pub(super) fn deref_atomic(
        &mut self,
        lane: u32,
        target: Deref,
        atomic: Atomic,
    ) -> Result<(), Stop> {
        self.load(lane, target, None)?;
        let has_result = !self.is_helper(lane) && !self.is_past_buffer(lane, target, atomic);
        for component in 0..self.words.len() {
            let old = self.words[component];
            let result = if has_result { old } else { Word::UNDEFINED };
            self.set(lane, component as u32, result);
            let step = self.atomic_step(lane, component as u32, atomic);
            self.words[component] = step.apply(self.device.alu, old);
        }
        if atomic.op == AtomicOp::Load {
            return Ok(());
        }
        self.store(lane, target, WriteMask::ALL)
    }

    /// Whether an atomic is out of bounds. Its result is then undefined, even in a robust buffer.
    fn is_past_buffer(&self, lane: u32, target: Deref, atomic: Atomic) -> bool {
        let pointer = self.word(lane, target.value, 0).bits();
        pointer
            .filter(|_| target.mode == Mode::Ssbo)
            .is_some_and(|pointer| {
                let space = self.buffer_space(BufferKind::Storage, upper_half(pointer));
                let scalar = cell_type(self.atomic_type(atomic));
                self.device
                    .bounds(space, lower_half(pointer).into(), scalar)
                    != Bounds::Inside
            })
    }

    /// Sets the result to the length of the run-time array that ends the buffer at `block`.
    pub(super) fn array_length(&mut self, block: Value, block_type: Type) -> Result<(), Stop> {
        let types = &self.program.types;
        let array = types
            .members(block_type)
            .last()
            .ok_or_else(|| self.unsupported())?;
        let stride = types.stride(array.decl.ty, array.matrix).max(1);
        self.set_each(|machine, lane, _| {
            machine.word(lane, block, 0).map(|deref| {
                let space = machine.buffer_space(BufferKind::Storage, upper_half(deref));
                let bytes = machine.device.world.buffer_size(space);
                (bytes.saturating_sub(array.offset) / stride).into()
            })
        })
    }

    /// Starts the life of a local variable, with its initial value or else undefined.
    pub(super) fn local(&mut self) -> Result<(), Stop> {
        const CELLS_FILLED_PER_STEP: u32 = 8;
        let plan = &self.program.plans[self.inst];
        let initial = self.shader.srcs(self.inst).next();
        let lanes = u64::from(self.subgroup.active.count_ones());
        self.device
            .spend(u64::from(plan.bound / CELLS_FILLED_PER_STEP) * lanes)?;
        for lane in Lanes(self.subgroup.active) {
            let storage = self.frame_cells(lane, plan.step, plan.bound as usize)?;
            match initial.map(|value| self.registers_of(lane, value)) {
                Some(initial) => self.subgroup.registers.copy_within(initial, storage.start),
                None => self.subgroup.registers[storage].fill(Word::UNDEFINED),
            }
            self.set(lane, 0, Word::new(plan.step));
        }
        Ok(())
    }

    /// Stores the initialisers of module-level variables.
    pub(super) fn initialize_variables(&mut self) -> Result<(), Stop> {
        let shader = self.shader;
        // What the whole group shares is initialised once, by one lane of the subgroup that runs first.
        let one_lane_of_group = Mask::from(self.subgroup.first == self.first_to_start());
        for decl in shader.variables().map(|variable| &shader[variable]) {
            let Some(value) = decl.initializer.map(|value| shader.resolve(value)) else {
                continue;
            };
            // Once I/O is lowered, the code itself stores an output's initial value.
            let is_own_output = || {
                shader.io_form == IoForm::Variables
                    && self.program.entry.interface.contains(&decl.pointer())
            };
            let lanes = match decl.mode() {
                Mode::Private | Mode::Function => self.subgroup.all,
                Mode::Output if !is_own_output() => continue,
                Mode::Output if !self.program.stage().shares_outputs() => self.subgroup.all,
                Mode::Output | Mode::Shared => one_lane_of_group,
                _ => continue,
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
        let cells = self.program.types.size(pointer.pointee).cells as usize;
        Ok(Deref {
            value,
            mode: pointer.mode,
            pointee: pointer.pointee,
            cells,
        })
    }

    /// Loads `source` into the result. `place` says where an input is interpolated, if not where it
    /// is declared to be.
    #[inline]
    pub(super) fn load_result(
        &mut self,
        source: Deref,
        place: impl Fn(&Self, u32) -> Result<Option<Place>, Stop>,
    ) -> Result<(), Stop> {
        self.for_each_lane(|machine, lane| {
            machine.load(lane, source, place(machine, lane)?)?;
            let registers = machine.registers_of(lane, machine.inst.value());
            machine.subgroup.registers[registers].copy_from_slice(&machine.words);
            Ok(())
        })
    }

    #[inline]
    pub(super) fn store_value(
        &mut self,
        lane: u32,
        target: Deref,
        value: Value,
        mask: WriteMask,
    ) -> Result<(), Stop> {
        let registers = self.registers_of(lane, value);
        self.words.clear();
        self.words
            .extend_from_slice(&self.subgroup.registers[registers]);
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
        self.device.spend(source.cells as u64 / CELLS_PER_STEP)?;
        self.words.clear();
        let deref = self.word(lane, source.value, 0);
        if deref == OUT_OF_BOUNDS || (deref == NO_DESCRIPTOR && !self.device.world.has_model) {
            self.words.resize(source.cells, Word::UNDEFINED);
            return Ok(());
        }
        let pointer = self.defined(lane, source.value)?;
        match source.mode {
            Mode::Function | Mode::Private if place.is_some() => {
                return Err(Stop::unsupported(
                    "it interpolates a copy, as only raw HLSL output does",
                ));
            }
            Mode::Function | Mode::Private => {
                let cells = self.frame_cells(lane, pointer, source.cells)?;
                self.words
                    .extend_from_slice(&self.subgroup.registers[cells]);
            }
            Mode::Input | Mode::Output => {
                for cell in 0..source.cells as u64 {
                    let word = self.load_io_variable(lane, pointer.wrapping_add(cell), place)?;
                    self.words.push(word);
                }
            }
            // An image or a sampler, or an array of them.
            Mode::Uniform if upper_half(pointer) & DESCRIPTOR_BIT != 0 => {
                for element in 0..source.cells as u32 {
                    self.words
                        .push(handle(upper_half(pointer).wrapping_add(element)));
                }
            }
            _ => {
                let (space, stored) = self.list_stored(lane, source, pointer)?;
                let straddled = self
                    .device
                    .straddled(space, stored.iter().map(|cell| cell.address));
                for cell in &stored {
                    let word = match cell.scalar {
                        Some(scalar) if straddled.contains(&cell.address) => {
                            Word::undefined_of_width(scalar.bits())
                        }
                        Some(scalar) => self.device.read(space, cell.address, scalar, cell.role),
                        // OpenGL allows a sampler in a struct. It gets a descriptor from where it lies.
                        None => {
                            let binding = Binding {
                                set: NO_SET,
                                binding: upper_half(pointer),
                                element: cell.address as u32,
                            };
                            handle(self.device.world.descriptor(binding))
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
        self.device.spend(target.cells as u64 / CELLS_PER_STEP)?;
        if [OUT_OF_BOUNDS, NO_DESCRIPTOR].contains(&self.word(lane, target.value, 0)) {
            return Err(Stop::undefined("it writes past the end of an array"));
        }
        let pointer = self.defined(lane, target.value)?;
        // A mask covers only the components of a vector.
        let written = (0..self.words.len()).filter(|&cell| cell >= 4 || mask.contains(cell as u32));
        match target.mode {
            Mode::Function | Mode::Private => {
                let start = self.frame_cells(lane, pointer, self.words.len())?.start;
                for cell in written {
                    self.subgroup.registers[start + cell] = self.words[cell];
                }
            }
            Mode::Input | Mode::Output => {
                for cell in written {
                    self.store_io_variable(
                        lane,
                        pointer.wrapping_add(cell as u64),
                        self.words[cell],
                    )?;
                }
            }
            _ => {
                let (space, stored) = self.list_stored(lane, target, pointer)?;
                let straddled = self
                    .device
                    .straddled(space, stored.iter().map(|cell| cell.address));
                for cell in written.take_while(|&cell| cell < stored.len()) {
                    if straddled.contains(&stored[cell].address) {
                        self.words[cell] = Word::UNDEFINED;
                    }
                    let scalar = stored[cell].scalar.unwrap_or(Scalar::U32);
                    self.write(lane, space, stored[cell].address, scalar, self.words[cell])?;
                }
                self.stored = stored;
            }
        }
        Ok(())
    }

    /// The registers of `count` cells at `pointer` in a lane's frame.
    #[inline]
    fn frame_cells(&self, lane: u32, pointer: u64, count: usize) -> Result<Range<usize>, Stop> {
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
    ) -> Result<(Space, Vec<StoredCell>), Stop> {
        let shader = self.shader;
        let upper = upper_half(pointer);
        let space = match deref.mode {
            Mode::Ubo => self.buffer_space(BufferKind::Uniform, upper),
            Mode::Ssbo => self.buffer_space(BufferKind::Storage, upper),
            Mode::PushConstant => Space::PushConstants,
            Mode::Uniform => Space::Uniform(upper),
            Mode::Shared if upper == SHARED_BLOCKS => Space::Shared,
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
            lower_half(pointer).into()
        };
        // A seeded matrix is near the identity, also where it is read a column at a time.
        let mut column = None;
        if shader.op(deref.value) == Op::Element
            && shader
                .pointee(shader.src(deref.value, 0))
                .is_some_and(Type::is_matrix)
        {
            column = self.word(lane, shader.src(deref.value, 1), 0).u32();
        }
        let matrix = self.program.plans[deref.value.inst()].matrix;
        let mut stored = take(&mut self.stored);
        stored.clear();
        self.program
            .types
            .list_stored(deref.pointee, matrix, address, column, &mut stored);
        Ok((space, stored))
    }
}

/// The value of an image, a sampler or both. The image is in the lower half, and the sampler in the
/// upper.
fn handle(descriptor: u32) -> Word {
    Word::new(from_halves(descriptor, descriptor))
}
