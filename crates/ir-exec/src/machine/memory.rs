//! Memory that is reached by offset or address, atomics and barriers.

use ir_core::intrinsics::{AtomicOp, BufferKind, MemoryOp, Scope, WriteMask};
use ir_core::{AluOp, Scalar, Type, Value};

use super::Machine;
use super::alu::Alu;
use super::compute::cell_type;
use crate::inputs::seed::Role;
use crate::inputs::world::{Space, stored_bits};
use crate::state::device::Bounds;
use crate::{AtomicUpdate, Binding, Stop, Word};

/// What an atomic does, wherever its memory is.
#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub(super) op: AtomicOp,
    data: Option<Value>,
    compare: Option<Value>,
}

impl Atomic {
    pub(super) fn new(op: AtomicOp, data: Option<Value>, compare: Option<Value>) -> Self {
        Self { op, data, compare }
    }
}

/// Where each component of a vector lies.
#[derive(Clone, Copy)]
struct VectorAddresses {
    space: Space,
    addresses: [u64; 4],
}

/// The memory that an instruction names.
#[derive(Clone, Copy)]
enum Target {
    Fixed(Space),
    /// The buffer that has this index, which may differ between lanes.
    Buffer(BufferKind, Value),
}

impl Machine<'_, '_> {
    /// Executes `op`, and says whether it waits for the other subgroups.
    pub(super) fn memory_op(&mut self, op: MemoryOp) -> Result<bool, Stop> {
        use MemoryOp::*;
        let ubo = |buffer| Target::Buffer(BufferKind::Uniform, buffer);
        let ssbo = |buffer| Target::Buffer(BufferKind::Storage, buffer);
        let shared = Target::Fixed(Space::Shared);
        let scratch = Target::Fixed(Space::Scratch);
        let global = Target::Fixed(Space::Global);
        let payload = Target::Fixed(Space::Payload);
        let push_constants = Target::Fixed(Space::PushConstants);
        match op {
            LoadUbo(load) => self.load_at(ubo(load.buffer), load.offset)?,
            LoadSsbo(load) => self.load_at(ssbo(load.buffer), load.offset)?,
            LoadShared(load) => self.load_at(shared, load.offset)?,
            LoadScratch(load) => self.load_at(scratch, load.offset)?,
            LoadGlobal(load) => self.load_at(global, load.address)?,
            LoadTaskPayload(load) => self.load_at(payload, load.offset)?,
            LoadPushConstant(load) => self.load_at(push_constants, load.offset)?,
            StoreSsbo(store) => {
                self.store_at(ssbo(store.buffer), store.offset, store.value, store.mask)?
            }
            StoreShared(store) => self.store_at(shared, store.offset, store.value, store.mask)?,
            StoreScratch(store) => self.store_at(scratch, store.offset, store.value, store.mask)?,
            StoreGlobal(store) => self.store_at(global, store.address, store.value, store.mask)?,
            StoreTaskPayload(store) => {
                self.store_at(payload, store.offset, store.value, store.mask)?
            }
            SsboAtomic(access) => {
                let atomic = Atomic::new(access.op, access.data, access.compare);
                self.atomic_at(ssbo(access.buffer), access.offset, atomic)?;
            }
            SharedAtomic(access) => {
                let atomic = Atomic::new(access.op, access.data, access.compare);
                self.atomic_at(shared, access.offset, atomic)?;
            }
            GlobalAtomic(access) => {
                let atomic = Atomic::new(access.op, access.data, access.compare);
                self.atomic_at(global, access.address, atomic)?;
            }
            TaskPayloadAtomic(access) => {
                let atomic = Atomic::new(access.op, access.data, access.compare);
                self.atomic_at(payload, access.offset, atomic)?;
            }
            CounterAtomic(access) => {
                let atomic = Atomic::new(access.op, access.data, access.compare);
                let counters = Target::Fixed(Space::Counters(access.binding));
                self.atomic_at(counters, access.offset, atomic)?;
            }
            LoadUniform(load) => self.set_each(|machine, lane, component| {
                let Some(offset) = machine.component_offset(lane, load.offset, component) else {
                    return Word::UNDEFINED;
                };
                let scalar = machine.scalar_of(machine.inst);
                machine.read(
                    lane,
                    Space::UniformStorage,
                    u64::from(load.base) + offset,
                    scalar,
                )
            })?,
            LoadConstantData(load) => self.set_each(|machine, lane, component| {
                let offset = machine.component_offset(lane, load.offset, component);
                let scalar = machine.scalar_of(machine.inst);
                offset.map_or(Word::UNDEFINED, |offset| {
                    machine.read_constant_data(offset, scalar)
                })
            })?,
            GetBufferSize(query) => self.set_each(|machine, lane, _| {
                machine.word(lane, query.buffer, 0).map(|index| {
                    let space = machine.buffer_space(BufferKind::Storage, index as u32);
                    machine.device.world.buffer_size(space).into()
                })
            })?,
            VulkanResourceIndex(resource) => self.set_each(|machine, lane, _| {
                machine.word(lane, resource.element, 0).map(|element| {
                    let binding = Binding {
                        set: resource.set,
                        binding: resource.binding,
                        element: element as u32,
                    };
                    machine.device.world.descriptor(binding).into()
                })
            })?,
            VulkanResourceReindex(reindex) => self.set_each(|machine, lane, _| {
                let buffer = machine.word(lane, reindex.buffer, 0).bits();
                let delta = machine.word(lane, reindex.delta, 0).bits();
                buffer
                    .zip(delta)
                    .map(|(buffer, delta)| buffer.wrapping_add(delta))
                    .into()
            })?,
            // The lanes of a subgroup are in lockstep, and every write is visible at once.
            Barrier(barrier) => return Ok(barrier.execution >= Scope::Workgroup),
            _ => return Err(self.unsupported()),
        }
        Ok(false)
    }

    /// The byte offset of one component of the result, which starts at `offset`.
    fn component_offset(&self, lane: u32, offset: Value, component: u32) -> Option<u64> {
        let start = self.word(lane, offset, 0).u32()?;
        let bytes = stored_bits(self.scalar_of(self.inst)) / 8;
        Some(u64::from(start) + u64::from(component * bytes))
    }

    /// The buffer that an index reaches. The index is a descriptor's number, or one that the model
    /// knows, or else only a driver can say which binding it means.
    pub(super) fn buffer_space(&self, kind: BufferKind, index: u32) -> Space {
        let by_model = || {
            let model = self.device.model.as_ref()?;
            model.buffer(self.program.stage(), kind, index)
        };
        match self.device.world.binding(index).or_else(by_model) {
            Some(binding) => Space::Buffer(binding),
            None => Space::Numbered(kind, index),
        }
    }

    pub(super) fn read(&mut self, lane: u32, space: Space, address: u64, scalar: Scalar) -> Word {
        match space {
            Space::Scratch => self
                .subgroup
                .scratch
                .read(lane, address, stored_bits(scalar)),
            Space::Global if self.device.is_lowered => self.read_by_address(lane, address, scalar),
            Space::Driver(memory) => self.read_driver(lane, memory, address, scalar),
            Space::ConstantData => self.read_constant_data(address, scalar),
            _ => self.device.read(space, address, scalar, Role::Plain),
        }
    }

    pub(super) fn write(
        &mut self,
        lane: u32,
        space: Space,
        address: u64,
        scalar: Scalar,
        word: Word,
    ) -> Result<(), Stop> {
        if space == Space::Scratch {
            self.subgroup
                .scratch
                .write(lane, address, stored_bits(scalar), word);
        } else if self.is_helper(lane) {
            // A helper's writes have no effect outside itself.
        } else if space == Space::Global && self.device.is_lowered {
            self.write_by_address(lane, address, scalar, word)?;
        } else {
            self.device.write(space, address, scalar, word)?;
        }
        Ok(())
    }

    /// The space, and the address of each component of a vector of `scalar` at `offset`.
    fn locate(
        &self,
        lane: u32,
        target: Target,
        offset: Value,
        scalar: Scalar,
    ) -> Result<VectorAddresses, Stop> {
        let space = match target {
            Target::Fixed(space) => space,
            Target::Buffer(kind, index) => {
                self.buffer_space(kind, self.defined(lane, index)? as u32)
            }
        };
        let start = self.defined(lane, offset)?;
        let size = u64::from(stored_bits(scalar) / 8);
        let addresses = [0, 1, 2, 3].map(|component| start.wrapping_add(component * size));
        Ok(VectorAddresses { space, addresses })
    }

    fn load_at(&mut self, target: Target, offset: Value) -> Result<(), Stop> {
        let scalar = self.scalar_of(self.inst);
        let count = self.shader.ty(self.inst).components();
        self.for_each_lane(|machine, lane| {
            let VectorAddresses { space, addresses } =
                machine.locate(lane, target, offset, scalar)?;
            let accessed = addresses.into_iter().take(count as usize);
            let straddled = machine.device.straddled(space, accessed);
            for (component, address) in (0..count).zip(addresses) {
                let word = match straddled.contains(&address) {
                    true => Word::UNDEFINED,
                    false => machine.read(lane, space, address, scalar),
                };
                machine.set(lane, component, word);
            }
            Ok(())
        })
    }

    fn store_at(
        &mut self,
        target: Target,
        offset: Value,
        value: Value,
        mask: WriteMask,
    ) -> Result<(), Stop> {
        let scalar = self.scalar_of(value);
        let count = self.shader.ty(value).components();
        self.for_each_lane(|machine, lane| {
            let VectorAddresses { space, addresses } =
                machine.locate(lane, target, offset, scalar)?;
            let accessed = addresses.into_iter().take(count as usize);
            let straddled = machine.device.straddled(space, accessed);
            for (component, address) in (0..count).zip(addresses) {
                if mask.contains(component) {
                    let word = match straddled.contains(&address) {
                        true => Word::UNDEFINED,
                        false => machine.word(lane, value, component),
                    };
                    machine.write(lane, space, address, scalar, word)?;
                }
            }
            Ok(())
        })
    }

    fn atomic_at(&mut self, target: Target, offset: Value, atomic: Atomic) -> Result<(), Stop> {
        let ty = self.atomic_type(atomic);
        self.for_each_lane(|machine, lane| {
            let vector = machine.locate(lane, target, offset, cell_type(ty))?;
            for (component, address) in (0..ty.components()).zip(vector.addresses) {
                let step = machine.atomic_step(lane, component, atomic);
                let old = machine.atomic(lane, vector.space, address, step)?;
                machine.set(lane, component, old);
            }
            Ok(())
        })
    }

    /// The type that `atomic` works on. A store has no result, and a load has no data.
    pub(super) fn atomic_type(&self, atomic: Atomic) -> Type {
        self.shader.ty(atomic.data.unwrap_or(self.inst.value()))
    }

    pub(super) fn atomic_step(&self, lane: u32, component: u32, atomic: Atomic) -> AtomicUpdate {
        let operand = |value| self.word(lane, value, component);
        AtomicUpdate {
            op: atomic.op,
            scalar: cell_type(self.atomic_type(atomic)),
            data: atomic.data.map_or(Word::UNDEFINED, operand),
            compare: atomic.compare.map_or(Word::UNDEFINED, operand),
        }
    }

    /// Does an atomic on one scalar, and returns its result.
    pub(super) fn atomic(
        &mut self,
        lane: u32,
        space: Space,
        address: u64,
        step: AtomicUpdate,
    ) -> Result<Word, Stop> {
        let old = self.read(lane, space, address, step.scalar);
        if step.op != AtomicOp::Load {
            let new = step.apply(self.device.alu, old);
            self.write(lane, space, address, step.scalar, new)?;
        }
        let is_inside = self.device.bounds(space, address, step.scalar) == Bounds::Inside;
        Ok(match is_inside && !self.is_helper(lane) {
            true => old,
            false => Word::UNDEFINED,
        })
    }
}

impl AtomicUpdate {
    /// What memory holds afterwards, if it held `old`.
    pub(super) fn apply(self, alu: Alu, old: Word) -> Word {
        let scalar = self.scalar;
        let data = match self.op {
            AtomicOp::Increment | AtomicOp::Decrement => Word::new(1),
            _ => self.data,
        };
        let op = match self.op {
            AtomicOp::Store | AtomicOp::Exchange => return data,
            AtomicOp::CompareSwap => {
                let is_equal = alu.compare(AluOp::IEq, scalar, [old, self.compare]);
                return alu.same_type(AluOp::Select, scalar, [is_equal, data, old]);
            }
            AtomicOp::Increment | AtomicOp::Add => AluOp::IAdd,
            AtomicOp::Decrement | AtomicOp::Sub => AluOp::ISub,
            AtomicOp::SMin => AluOp::SMin,
            AtomicOp::UMin => AluOp::UMin,
            AtomicOp::SMax => AluOp::SMax,
            AtomicOp::UMax => AluOp::UMax,
            AtomicOp::And => AluOp::IAnd,
            AtomicOp::Or => AluOp::IOr,
            AtomicOp::Xor => AluOp::IXor,
            AtomicOp::FAdd => AluOp::FAdd,
            AtomicOp::FMin => AluOp::FMin,
            AtomicOp::FMax => AluOp::FMax,
            _ => return old,
        };
        alu.same_type(op, scalar, [old, data])
    }
}
