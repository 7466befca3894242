//! Memory that is reached by offset or address, atomics and barriers.

use ir_core::intrinsics::{AtomicOp, BufferKind, MemoryOp, Scope, WriteMask};
use ir_core::{AluOp, Scalar, Value};

use super::Machine;
use super::alu::Typed;
use crate::inputs::seed::Role;
use crate::inputs::world::{Space, stored_bits};
use crate::{Binding, Stop, Word};

/// An atomic's operation, data and comparand.
pub(super) type Atomic = (AtomicOp, Option<Value>, Option<Value>);

/// The memory that an instruction names.
#[derive(Clone, Copy)]
enum Target {
    Fixed(Space),
    Buffer(BufferKind, Value),
}

impl Machine<'_, '_> {
    /// Executes `op`, and says whether it waits for the other subgroups.
    pub(super) fn memory_op(&mut self, op: MemoryOp) -> Result<bool, Stop> {
        use {MemoryOp::*, Target::Fixed};
        let ssbo = |buffer| Target::Buffer(BufferKind::Storage, buffer);
        let [shared, scratch, global, payload] =
            [Space::Shared, Space::Scratch, Space::Global, Space::Payload].map(Fixed);
        match op {
            LoadUbo(it) => self.load_at(Target::Buffer(BufferKind::Uniform, it.buffer), it.offset),
            LoadSsbo(it) => self.load_at(ssbo(it.buffer), it.offset),
            LoadShared(it) => self.load_at(shared, it.offset),
            LoadScratch(it) => self.load_at(scratch, it.offset),
            LoadGlobal(it) => self.load_at(global, it.address),
            LoadTaskPayload(it) => self.load_at(payload, it.offset),
            LoadPushConstant(it) => self.load_at(Fixed(Space::PushConstants), it.offset),
            StoreSsbo(it) => self.store_at(ssbo(it.buffer), it.offset, it.value, it.mask),
            StoreShared(it) => self.store_at(shared, it.offset, it.value, it.mask),
            StoreScratch(it) => self.store_at(scratch, it.offset, it.value, it.mask),
            StoreGlobal(it) => self.store_at(global, it.address, it.value, it.mask),
            StoreTaskPayload(it) => self.store_at(payload, it.offset, it.value, it.mask),
            SsboAtomic(it) => {
                self.atomic_at(ssbo(it.buffer), it.offset, (it.op, it.data, it.compare))
            }
            SharedAtomic(it) => self.atomic_at(shared, it.offset, (it.op, it.data, it.compare)),
            GlobalAtomic(it) => self.atomic_at(global, it.address, (it.op, it.data, it.compare)),
            TaskPayloadAtomic(it) => {
                self.atomic_at(payload, it.offset, (it.op, it.data, it.compare))
            }
            CounterAtomic(it) => self.atomic_at(
                Fixed(Space::Counters(it.binding)),
                it.offset,
                (it.op, it.data, it.compare),
            ),
            LoadUniform(it) => self.set_each(|machine, lane, component| {
                let Some(offset) = machine.word(lane, it.offset, 0).u32() else {
                    return Word::UNDEFINED;
                };
                let within = component * stored_bits(machine.scalar_of(machine.inst)) / 8;
                let address = u64::from(it.base) + u64::from(offset) + u64::from(within);
                machine.read(
                    lane,
                    Space::UniformStorage,
                    address,
                    machine.scalar_of(machine.inst),
                )
            }),
            LoadConstantData(it) => self.set_each(|machine, lane, component| {
                let scalar = machine.scalar_of(machine.inst);
                let size = stored_bits(scalar) as usize / 8;
                let start = machine
                    .word(lane, it.offset, 0)
                    .u32()
                    .map(|at| at as usize + component as usize * size);
                let bytes = start.and_then(|start| {
                    machine
                        .shader
                        .storage
                        .constant_data
                        .get(start..start + size)
                });
                let bits = bytes.map(|bytes| {
                    bytes
                        .iter()
                        .rev()
                        .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                });
                bits.map(|bits| {
                    if scalar == Scalar::Bool {
                        (bits != 0).into()
                    } else {
                        bits
                    }
                })
                .into()
            }),
            GetBufferSize(it) => self.set_each(|machine, lane, _| {
                machine.word(lane, it.buffer, 0).map(|index| {
                    machine
                        .device
                        .world
                        .buffer_size(machine.buffer_space(BufferKind::Storage, index as u32))
                        .into()
                })
            }),
            VulkanResourceIndex(it) => self.set_each(|machine, lane, _| {
                let binding = |element| Binding {
                    set: it.set,
                    binding: it.binding,
                    element: element as u32,
                };
                machine
                    .word(lane, it.element, 0)
                    .map(|element| machine.device.world.descriptor(binding(element)).into())
            }),
            VulkanResourceReindex(it) => self.set_each(|machine, lane, _| {
                let [buffer, delta] =
                    [it.buffer, it.delta].map(|src| machine.word(lane, src, 0).bits());
                buffer
                    .zip(delta)
                    .map(|(buffer, delta)| buffer.wrapping_add(delta))
                    .into()
            }),
            Barrier(it) => return Ok(it.execution >= Scope::Workgroup),
            _ => Err(self.unsupported()),
        }
        .map(|()| false)
    }

    pub(super) fn buffer_space(&self, kind: BufferKind, index: u32) -> Space {
        let by_model = || {
            self.device
                .model
                .as_ref()?
                .buffer(self.program.stage(), kind, index)
        };
        self.device
            .world
            .binding(index)
            .or_else(by_model)
            .map_or(Space::Numbered(kind, index), Space::Buffer)
    }

    pub(super) fn read(&mut self, lane: u32, space: Space, address: u64, scalar: Scalar) -> Word {
        match space {
            Space::Scratch => self.sub.scratch.read(lane, address, stored_bits(scalar)),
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
        match space {
            Space::Scratch => self
                .sub
                .scratch
                .write(lane, address, stored_bits(scalar), word),
            _ if self.is_helper(lane) => {}
            _ => self.device.write(space, address, scalar, word)?,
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
    ) -> Result<(Space, [u64; 4]), Stop> {
        let space = match target {
            Target::Fixed(space) => space,
            Target::Buffer(kind, index) => {
                self.buffer_space(kind, self.defined(lane, index)? as u32)
            }
        };
        let (start, size) = (
            self.defined(lane, offset)?,
            u64::from(stored_bits(scalar) / 8),
        );
        Ok((
            space,
            [0, 1, 2, 3].map(|component| start.wrapping_add(component * size)),
        ))
    }

    fn load_at(&mut self, target: Target, offset: Value) -> Result<(), Stop> {
        let (scalar, count) = (
            self.scalar_of(self.inst),
            self.shader.ty(self.inst).components(),
        );
        self.each(|machine, lane| {
            let (space, addresses) = machine.locate(lane, target, offset, scalar)?;
            for (component, address) in (0..count).zip(addresses) {
                let word = machine.read(lane, space, address, scalar);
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
        let (scalar, count) = (self.scalar_of(value), self.shader.ty(value).components());
        self.each(|machine, lane| {
            let (space, addresses) = machine.locate(lane, target, offset, scalar)?;
            for (component, address) in (0..count)
                .zip(addresses)
                .filter(|&(at, _)| mask.contains(at))
            {
                machine.write(
                    lane,
                    space,
                    address,
                    scalar,
                    machine.word(lane, value, component),
                )?;
            }
            Ok(())
        })
    }

    fn atomic_at(&mut self, target: Target, offset: Value, atomic: Atomic) -> Result<(), Stop> {
        let scalar = self.scalar_of(atomic.1.unwrap_or(self.inst.value()));
        self.each(|machine, lane| {
            let (space, addresses) = machine.locate(lane, target, offset, scalar)?;
            machine.atomic(lane, space, addresses, atomic)
        })
    }

    /// An atomic on the components at these addresses.
    pub(super) fn atomic(
        &mut self,
        lane: u32,
        space: Space,
        addresses: [u64; 4],
        atomic: Atomic,
    ) -> Result<(), Stop> {
        let operand = atomic.1.unwrap_or(self.inst.value());
        let scalar = self.scalar_of(operand);
        for (component, address) in (0..self.shader.ty(operand).components()).zip(addresses) {
            let old = self.read(lane, space, address, scalar);
            let new = self.atomic_step(lane, component, atomic, old);
            if atomic.0 != AtomicOp::Load {
                self.write(lane, space, address, scalar, new)?;
            }
        }
        Ok(())
    }

    /// Sets one component of an atomic's result, and returns what memory holds afterwards.
    pub(super) fn atomic_step(
        &mut self,
        lane: u32,
        component: u32,
        (op, data, compare): Atomic,
        old: Word,
    ) -> Word {
        self.set(
            lane,
            component,
            if self.is_helper(lane) {
                Word::UNDEFINED
            } else {
                old
            },
        );
        let scalar = self.scalar_of(data.unwrap_or(self.inst.value()));
        let typed = |word| Typed { scalar, word };
        let operand =
            |src: Option<Value>| src.map_or(Word::new(1), |src| self.word(lane, src, component));
        let (data, alu) = (operand(data), self.device.alu);
        let op = match op {
            AtomicOp::Store | AtomicOp::Exchange => return data,
            AtomicOp::CompareSwap => {
                let equal = alu.scalar(
                    AluOp::IEq,
                    Scalar::Bool,
                    &[old, operand(compare)].map(typed),
                );
                return alu.scalar(AluOp::Select, scalar, &[equal, data, old].map(typed));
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
        alu.scalar(op, scalar, &[old, data].map(typed))
    }
}
