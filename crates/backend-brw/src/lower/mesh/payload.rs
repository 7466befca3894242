//! The task payload, which lies in the task's URB entry after its header.
//!
//! The URB has no atomics, and is written by whole dwords. A task shader that needs more keeps its
//! payload in shared memory, and copies it out when it launches its meshes.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    Access, Align, LoadShared, MemoryOp, Ordering, SharedAtomic, StoreShared, WriteMask,
};
use ir_core::{AluOp, Scalar, Shader, Stage, Type, Value, Values};
use ir_passes::target;

use super::{share_out, wait_for};
use crate::hardware::instructions::access_shape;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, TASK_HEADER_SLOTS};
use crate::lower::Dwords;
use crate::lower::urb::{UrbAddress, slot_and_channel};

/// A payload that has been moved to shared memory.
#[derive(Clone, Copy)]
pub(super) struct SharedPayload {
    /// Its first byte there.
    start: u32,
    slots: u32,
}

impl SharedPayload {
    /// Moves every access to a task's payload to shared memory, if the URB cannot serve some.
    pub(super) fn make_if_needed(shader: &mut Shader) -> Option<Self> {
        let is_beyond_urb = |inst| match shader.intrinsic_of(inst) {
            Some(MemoryOp::TaskPayloadAtomic(_)) => true,
            Some(MemoryOp::StoreTaskPayload(store)) => shader.ty(store.value).bits() < u32::BITS,
            _ => false,
        };
        if !shader.all_insts().any(is_beyond_urb) {
            return None;
        }
        let start = shader.storage.shared_bytes.next_multiple_of(SLOT_BYTES);
        let slots = shader.storage.payload_bytes.div_ceil(SLOT_BYTES);
        shader.storage.shared_bytes = start + SLOT_BYTES * slots;

        rewrite_each(shader, |b, inst| {
            match b.intrinsic_of(inst) {
                Some(MemoryOp::LoadTaskPayload(load)) => {
                    let offset = b.iadd_imm(load.offset, start);
                    let align = load.align.offset_by(start);
                    b.set_intrinsic(
                        inst,
                        LoadShared {
                            offset,
                            align,
                            access: load.access,
                        },
                    );
                }
                Some(MemoryOp::StoreTaskPayload(store)) => {
                    let shared = StoreShared {
                        value: store.value,
                        offset: b.iadd_imm(store.offset, start),
                        align: store.align.offset_by(start),
                        access: store.access,
                        mask: store.mask,
                    };
                    b.set_intrinsic(inst, shared);
                }
                Some(MemoryOp::TaskPayloadAtomic(atomic)) => {
                    let shared = SharedAtomic {
                        offset: b.iadd_imm(atomic.offset, start),
                        data: atomic.data,
                        compare: atomic.compare,
                        op: atomic.op,
                        scope: atomic.scope,
                        order: atomic.order,
                    };
                    b.set_intrinsic(inst, shared);
                }
                _ => return Rewrite::Keep,
            }
            Rewrite::Changed
        });
        Some(Self { start, slots })
    }

    /// Every invocation must get here, as Vulkan demands of a launch.
    pub(super) fn copy_to_entry(self, b: &mut Builder<'_>) {
        wait_for(b, Ordering::SHARED);
        let count = b.imm_u32(self.slots);
        share_out(b, count, self.slots, |b, slot| {
            let in_payload = b.imul_imm(slot, SLOT_BYTES);
            let load = LoadShared {
                offset: b.iadd_imm(in_payload, self.start),
                align: Align::bytes(SLOT_BYTES),
                access: Access::NONE,
            };
            let whole = b.emit(Type::vector(Scalar::U32, SLOT_DWORDS), load);
            let dwords = [0, 1, 2, 3].map(|channel| Some(b.extract(whole, channel)));
            UrbAddress::output(b)
                .plus(b, slot)
                .store(b, TASK_HEADER_SLOTS, dwords, None);
        });
    }
}

/// Turns the loads and stores of the payload into URB messages.
pub(super) fn lower_accesses(shader: &mut Shader, stage: Stage) {
    let load_slot = |b: &mut Builder<'_>, slot: Value| match stage {
        Stage::Task => UrbAddress::output(b)
            .plus(b, slot)
            .load_output(b, TASK_HEADER_SLOTS),
        _ => UrbAddress::input(b)
            .plus(b, slot)
            .load_input(b, TASK_HEADER_SLOTS),
    };
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::LoadTaskPayload(load)) => {
            let ty = b.current_type();
            let mut scalars = Values::new();
            for part in 0..ty.components() {
                let (slot, channel) = locate(b, load.offset, load.align, part);
                let whole = load_slot(b, slot);
                scalars.push(match b.const_u32(channel) {
                    Some(known) => b.extract(whole, known),
                    None => b.alu(AluOp::ExtractDynamic, &[whole, channel]),
                });
            }
            Rewrite::Value(b.vector(&scalars))
        }
        Some(MemoryOp::StoreTaskPayload(store)) => {
            debug_assert_eq!(store.mask, WriteMask::ALL, "accesses have been fitted");
            store_dwords(b, store.value, store.offset, store.align);
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

/// Leaves only accesses to the payload that are of dwords, or stores of less.
pub(super) fn fit_accesses(shader: &mut Shader) {
    if shader.storage.payload_bytes != 0 {
        target::fit_accesses(shader, access_shape);
    }
}

/// The slot of the payload, and the channel, that lie `part` dwords after byte `offset`.
fn locate(b: &mut Builder<'_>, offset: Value, align: Align, part: u32) -> (Value, Value) {
    if align.get() >= Some(SLOT_BYTES) {
        return (b.ushr_imm(offset, SLOT_BYTES.ilog2()), b.imm_u32(part));
    }
    let first = b.ushr_imm(offset, DWORD_BYTES.ilog2());
    let dword = b.iadd_imm(first, part);
    slot_and_channel(b, dword)
}

fn store_dwords(b: &mut Builder<'_>, value: Value, offset: Value, align: Align) {
    let entry = UrbAddress::output(b);
    let scalars = b.components(value);
    let (slot, channel) = locate(b, offset, align, 0);
    let Some(channel) = b.const_u32(channel) else {
        let first = b.ushr_imm(offset, DWORD_BYTES.ilog2());
        for (part, &scalar) in (0..).zip(scalars.iter()) {
            let dword = b.iadd_imm(first, SLOT_DWORDS * TASK_HEADER_SLOTS + part);
            entry.store_dword(b, dword, scalar);
        }
        return;
    };
    let mut slots = [Dwords::default(); 2];
    for (dword, &scalar) in slots.as_flattened_mut()[channel as usize..]
        .iter_mut()
        .zip(scalars.iter())
    {
        *dword = Some(scalar);
    }
    let [lower, upper] = slots;
    let upper = upper[0].is_some().then_some(upper);
    entry
        .plus(b, slot)
        .store(b, TASK_HEADER_SLOTS, lower, upper);
}
