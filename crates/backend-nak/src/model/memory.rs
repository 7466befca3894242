//! Loads, stores and atomics on global, shared and scratch memory.

use ir_core::intrinsics::AtomicOp;
use ir_core::{Scalar, Type, Value};
use ir_exec::{AtomicUpdate, Invocation, Memory, Stop, Word};

use super::NakModel;
use crate::hardware::access::{BASE_BITS, MAX_BYTES, bytes_of};
use crate::intrinsics::LoadGlobalNv;

/// Where an instruction reaches.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    memory: Memory,
    offset: Value,
    base: u32,
}

fn scalar_of(ty: Type) -> Scalar {
    ty.scalar().expect("memory holds numbers")
}

/// Sets each component of the result to what `read` gives, from the bytes before it and its type.
pub(super) fn load_components(
    run: &mut dyn Invocation,
    mut read: impl FnMut(&mut dyn Invocation, u32, Scalar) -> Result<Word, Stop>,
) -> Result<(), Stop> {
    let ty = run.result_type();
    for component in 0..ty.components() {
        let word = read(run, component * ty.bits() / u8::BITS, scalar_of(ty))?;
        run.set_result(component, word);
    }
    Ok(())
}

/// The current atomic, which must be one that the hardware has.
pub(super) fn atomic_update(
    run: &dyn Invocation,
    op: AtomicOp,
    data: Value,
    compare: Option<Value>,
) -> Result<AtomicUpdate, Stop> {
    use AtomicOp::*;
    let scalar = scalar_of(run.shader().ty(data));
    let exists = matches!(
        op,
        Exchange | CompareSwap | Add | SMin | UMin | SMax | UMax | And | Or | Xor
    );
    if !exists || scalar.bits() < u32::BITS {
        return Err(Stop::fault(format!(
            "there is no atomic `{op}` of {} bits",
            scalar.bits()
        )));
    }
    Ok(AtomicUpdate {
        op,
        scalar,
        data: run.src(data)[0],
        compare: compare.map_or(Word::ZERO, |compare| run.src(compare)[0]),
    })
}

impl Operand {
    pub(super) fn new(memory: Memory, offset: Value, base: u32) -> Self {
        Self {
            memory,
            offset,
            base,
        }
    }

    /// The address of an access to a `ty`, unless that is undefined. The hardware must have the access.
    fn address(self, run: &dyn Invocation, ty: Type) -> Result<Option<u64>, Stop> {
        let bits = run.shader().ty(self.offset).bits();
        let Some(offset) = run.src(self.offset)[0].field(0, bits).bits() else {
            return Ok(None);
        };
        let address = offset.wrapping_add(self.base.into()) & (u64::MAX >> (u64::BITS - bits));
        let bytes = bytes_of(ty);
        let is_legal = bytes.is_power_of_two() && bytes <= MAX_BYTES && self.base >> BASE_BITS == 0;
        if !is_legal || !address.is_multiple_of(bytes.into()) {
            return Err(Stop::fault(format!(
                "there is no access of {bytes} bytes at {address:#x}"
            )));
        }
        Ok(Some(address))
    }

    fn defined_address(self, run: &dyn Invocation, ty: Type) -> Result<u64, Stop> {
        self.address(run, ty)?
            .ok_or_else(|| Stop::undefined("an address is undefined"))
    }

    pub(super) fn load(self, run: &mut dyn Invocation) -> Result<(), Stop> {
        let Some(address) = self.address(run, run.result_type())? else {
            return Ok(());
        };
        load_components(run, |run, step, scalar| {
            Ok(run.read(self.memory, address + u64::from(step), scalar))
        })
    }

    pub(super) fn store(self, run: &mut dyn Invocation, value: Value) -> Result<(), Stop> {
        let ty = run.shader().ty(value);
        let address = self.defined_address(run, ty)?;
        for component in 0..ty.components() {
            let word = run.src(value)[component as usize];
            let step = component * ty.bits() / u8::BITS;
            run.write(self.memory, address + u64::from(step), scalar_of(ty), word)?;
        }
        Ok(())
    }

    pub(super) fn atomic(
        self,
        run: &mut dyn Invocation,
        op: AtomicOp,
        data: Value,
        compare: Option<Value>,
    ) -> Result<(), Stop> {
        let update = atomic_update(run, op, data, compare)?;
        if self.memory == Memory::Shared
            && update.scalar.bits() == u64::BITS
            && op != AtomicOp::CompareSwap
        {
            return Err(Stop::fault(format!(
                "shared memory has no `{op}` of 64 bits"
            )));
        }
        let address = self.defined_address(run, update.scalar.into())?;
        let old = run.atomic(self.memory, address, update)?;
        run.set_result(0, old);
        Ok(())
    }
}

impl NakModel {
    pub(super) fn load_global(
        &mut self,
        run: &mut dyn Invocation,
        load: LoadGlobalNv,
    ) -> Result<(), Stop> {
        match run.src(load.predicate)[0].field(0, 1).bits() {
            None => return Ok(()),
            Some(0) => return load_components(run, |_, _, _| Ok(Word::ZERO)),
            Some(_) => {}
        }
        let operand = Operand::new(Memory::Global, load.address, load.base);
        let Some(first) = operand.address(run, run.result_type())? else {
            return Ok(());
        };
        load_components(run, |run, step, scalar| {
            let address = first + u64::from(step);
            match run.memory_at(address) {
                (Memory::Driver(slot), offset) => {
                    self.read_set(run, slot.into(), offset as u32, scalar)
                }
                (buffer @ Memory::Buffer(binding), offset)
                    if self.is_uniform_padding(run, binding, offset) =>
                {
                    Ok(run.read(buffer, offset, scalar))
                }
                _ => Ok(run.read(Memory::Global, address, scalar)),
            }
        })
    }
}
