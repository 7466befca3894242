//! Task shaders, and the payload that mesh shaders read.
//!
//! A task shader is a compute shader on a queue of its own. Each workgroup owns one *entry* of two
//! rings. It writes its payload to the one. In the other it leaves the size of the mesh dispatch,
//! and then a byte that says that the entry is ready. The firmware waits for that byte.
//!
//! The number of entries is a power of two, which the size of the draw ring gives. The pointer to
//! the next entry only ever grows, so its low bits are the entry. The bit above them flips with each
//! pass through the ring, and is what "ready" is on that pass.

use ir_backend::lowering::lower_launches;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Barrier, MemoryOp, Ordering, Scope, WriteMask};
use ir_core::{AluOp, BuiltIn, Scalar, Shader, Stage, Type, Value};
use ir_passes::function::lower_returns;

use super::build::replace_with;
use super::lds;
use super::rings::{self, BufferAddress};
use crate::hardware::descriptor::{Ring, buffer};
use crate::hardware::{DWORD_BYTES, TASK_DRAW_BYTES};
use crate::intrinsics::SsboAtomicAmd;
use crate::layout::ArgumentKind::{NumWorkgroups, TaskRingEntry, WorkgroupId};

pub(super) fn lower(shader: &mut Shader) {
    lower_payload(shader);
    // The payload is now in a ring, which barriers know as an output.
    lds::order_with_outputs(shader);
    lower_launches(shader, launch);
    lower_returns(shader);
}

pub(super) fn lower_payload(shader: &mut Shader) {
    rewrite_each(shader, |b, inst| {
        let ty = b.ty(inst);
        match b.intrinsic_of(inst) {
            Some(MemoryOp::LoadTaskPayload(load)) => {
                let address = payload_address(b, load.offset);
                Rewrite::Value(match b.stage() {
                    Some(Stage::Task) => address.load_in_order(b, ty),
                    _ => address.load(b, ty),
                })
            }
            Some(MemoryOp::StoreTaskPayload(store)) => {
                payload_address(b, store.offset).store(b, store.value, store.mask);
                Rewrite::Remove
            }
            Some(MemoryOp::TaskPayloadAtomic(atomic)) => {
                let address = payload_address(b, atomic.offset);
                let in_ring = SsboAtomicAmd {
                    descriptor: address.descriptor,
                    offset: b.iadd(address.scalar_offset, address.vector_offset),
                    data: atomic.data,
                    compare: atomic.compare,
                    op: atomic.op,
                    scope: atomic.scope,
                    order: atomic.order,
                };
                replace_with(b, in_ring)
            }
            _ => Rewrite::Keep,
        }
    });
}

/// The place of this workgroup in the rings.
struct Entry {
    /// The pointer, which has not been wrapped.
    pointer: Value,
    index: Value,
    /// The logarithm of the number of entries.
    count_bits: Value,
}

impl Entry {
    fn own(b: &mut Builder<'_>) -> Self {
        let mut pointer = TaskRingEntry.load(b);
        // All workgroups of a task dispatch get the pointer of the first.
        if b.stage() == Some(Stage::Task) {
            let mut index = WorkgroupId.at(2).load(b);
            for axis in [1, 0] {
                let size = NumWorkgroups.at(axis).load(b);
                let id = WorkgroupId.at(axis).load(b);
                let earlier = b.imul(index, size);
                index = b.iadd(earlier, id);
            }
            pointer = b.iadd(pointer, index);
        }
        let draw_bytes = ring_bytes(b, Ring::TaskDraw);
        let count = b.udiv_imm(draw_bytes, TASK_DRAW_BYTES);
        let mask = b.iadd_imm(count, u32::MAX);
        Self {
            pointer,
            index: b.iand(pointer, mask),
            count_bits: b.alu(AluOp::FindLsb, &[count]),
        }
    }
}

fn ring_bytes(b: &mut Builder<'_>, ring: Ring) -> Value {
    let descriptor = rings::descriptor(b, ring);
    b.extract(descriptor, buffer::RECORDS.dword)
}

fn payload_address(b: &mut Builder<'_>, offset: Value) -> BufferAddress {
    let entry = Entry::own(b);
    let all_bytes = ring_bytes(b, Ring::TaskPayload);
    let entry_bytes = b.ushr(all_bytes, entry.count_bits);
    let start = b.imul(entry.index, entry_bytes);
    let offset = b.bitcast(offset, Type::U32);
    BufferAddress::in_ring(b, Ring::TaskPayload, start, offset)
}

fn launch(b: &mut Builder<'_>, grid: [Value; 3]) {
    // The mesh shader must find all that any invocation has stored.
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Device,
        order: Ordering::ACQUIRE_RELEASE | Ordering::OUTPUT | Ordering::BUFFER,
    });
    let invocation = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
    let is_first = b.ieq_imm(invocation, 0);
    b.if_then(is_first, |b| {
        let entry = Entry::own(b);
        let start = b.imul_imm(entry.index, TASK_DRAW_BYTES);
        let zero = b.imm_u32(0);
        let address = BufferAddress::in_ring(b, Ring::TaskDraw, start, zero);
        let sizes = grid.map(|size| b.bitcast(size, Type::U32));
        let sizes = b.vector(&sizes);
        address.store(b, sizes, WriteMask::ALL);

        lds::release(b, Ordering::OUTPUT);
        let passes = b.ushr(entry.pointer, entry.count_bits);
        let ready = b.iand_imm(passes, 1);
        let ready = b.convert(ready, Scalar::U8);
        address
            .plus(DWORD_BYTES * grid.len() as u32)
            .store(b, ready, WriteMask::ALL);
    });
}
