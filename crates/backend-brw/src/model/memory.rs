//! The data port's messages to buffers, scratch memory and constants.

use ir_core::intrinsics::MemoryOp;
use ir_core::{Scalar, Type, Value};
use ir_exec::{Handled, Invocation, Memory, Stop, Word};

use super::descriptors::{HEAP_VIEW, is_bindless, is_heap_view};
use super::pushed::FIRST_RANGE_ADDRESS;
use super::{BrwModel, defined, require};
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{Relocation, StoreScratchIntel};

pub(super) fn relocation(run: &mut dyn Invocation, which: Relocation) -> Word {
    match which {
        Relocation::ConstantDataLow => (run.address(Memory::ConstantData) as u32).into(),
        Relocation::ConstantDataHigh => {
            ((run.address(Memory::ConstantData) >> u32::BITS) as u32).into()
        }
        Relocation::HeapView => HEAP_VIEW.into(),
    }
}

/// Sets each component of the result to what `read` gives for its type, that many bytes on.
pub(super) fn load_each(
    run: &mut dyn Invocation,
    mut read: impl FnMut(&mut dyn Invocation, u32, Scalar) -> Word,
) {
    let ty = run.result_type();
    let scalar = ty.scalar().expect("memory holds numbers");
    for component in 0..ty.components() {
        let word = read(run, component * ty.bits() / u8::BITS, scalar);
        run.set_result(component, word);
    }
}

fn check_size(ty: Type) -> Result<(), Stop> {
    require(
        ty.bits() >= u32::BITS || ty.is_scalar(),
        "only dwords can be moved as a vector",
    )
}

impl BrwModel {
    /// Checks a shared access, and executes those that reach the model's own memory.
    pub(super) fn access_memory(
        &mut self,
        run: &mut dyn Invocation,
        op: MemoryOp,
    ) -> Result<Handled, Stop> {
        let (surface, moved) = match op {
            MemoryOp::LoadUbo(load) if is_heap_view(run, load.buffer) => {
                check_size(run.result_type())?;
                if let Some(offset) = defined(run, load.offset) {
                    load_each(run, |run, skipped, scalar| {
                        self.read_heap(run, offset.wrapping_add(skipped), scalar)
                    });
                }
                return Ok(Handled::Yes);
            }
            MemoryOp::GlobalAtomic(atomic) => return self.atomic_at_texel_address(run, atomic),
            MemoryOp::LoadUbo(load) => (Some(load.buffer), None),
            MemoryOp::LoadSsbo(load) => (Some(load.buffer), None),
            MemoryOp::StoreSsbo(store) => (Some(store.buffer), Some(store.value)),
            MemoryOp::SsboAtomic(atomic) => (Some(atomic.buffer), atomic.data),
            MemoryOp::LoadGlobal(_) | MemoryOp::LoadShared(_) => (None, None),
            MemoryOp::StoreGlobal(store) => (None, Some(store.value)),
            MemoryOp::StoreShared(store) => (None, Some(store.value)),
            _ => return Ok(Handled::No),
        };
        check_size(moved.map_or(run.result_type(), |value| run.shader().ty(value)))?;
        if let Some(surface) = surface {
            self.check_surface(run, surface)?;
        }
        Ok(Handled::No)
    }

    /// The executor asks only the first lane about what it then executes itself, so this checks all.
    fn check_surface(&self, run: &dyn Invocation, surface: Value) -> Result<(), Stop> {
        let Some(operand) = defined(run, surface) else {
            return Ok(());
        };
        let mut others = (0..u32::BITS).filter_map(|lane| run.src_in(lane, surface)?[0].u32());
        require(
            others.all(|other| other == operand),
            "a message has one surface, and its lanes name several",
        )?;
        let buffer = self.surface_at(run.stage(), operand)?;
        let descriptors = &self.layout.descriptors;
        let is_dynamic = descriptors
            .binding(run.stage(), buffer.set, buffer.binding)
            .is_some_and(|placed| placed.declared.dynamic);
        require(
            !(is_bindless(operand) && is_dynamic),
            "a state in the heap lacks its buffer's dynamic offset",
        )
    }

    pub(super) fn load_constant(
        &self,
        run: &mut dyn Invocation,
        address: Value,
    ) -> Result<(), Stop> {
        check_size(run.result_type())?;
        let Some(address) = run.src(address)[0].bits() else {
            return Ok(());
        };
        let push = &self.stage(run.stage())?.push;
        let in_first_range = address
            .checked_sub(FIRST_RANGE_ADDRESS)
            .filter(|&byte| byte < push.first_range_bytes().into());
        load_each(run, |run, skipped, scalar| match in_first_range {
            Some(byte) => self.first_range(run, byte as u32 + skipped, scalar),
            None => run.read(Memory::Global, address.wrapping_add(skipped.into()), scalar),
        });
        Ok(())
    }

    /// Where a byte of the thread's scratch memory is in this lane's. Each lane has every n-th dword.
    fn scratch_offset(&self, run: &dyn Invocation, offset: u32) -> Result<u64, Stop> {
        let width = self.stage(run.stage())?.dispatch_width;
        let row = (offset / DWORD_BYTES).wrapping_sub(run.lane());
        require(
            row.is_multiple_of(width),
            "a lane reaches another's scratch memory",
        )?;
        Ok(u64::from(row / width) * u64::from(DWORD_BYTES) + u64::from(offset % DWORD_BYTES))
    }

    pub(super) fn load_scratch(&self, run: &mut dyn Invocation, offset: Value) -> Result<(), Stop> {
        if let Some(offset) = defined(run, offset) {
            let own = self.scratch_offset(run, offset)?;
            load_each(run, |run, _, scalar| run.read(Memory::Scratch, own, scalar));
        }
        Ok(())
    }

    pub(super) fn store_scratch(
        &self,
        run: &mut dyn Invocation,
        store: StoreScratchIntel,
    ) -> Result<(), Stop> {
        let own = self.scratch_offset(run, run.u32(store.offset)?)?;
        let scalar = run
            .shader()
            .ty(store.value)
            .scalar()
            .expect("memory holds numbers");
        let word = run.src(store.value)[0];
        run.write(Memory::Scratch, own, scalar, word)
    }
}
