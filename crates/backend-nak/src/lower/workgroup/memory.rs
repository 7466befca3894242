//! Puts the shared memory and the payload of task and mesh shaders in the buffer between stages.
//!
//! These stages run in the place of vertex and tessellation shaders, which have no shared memory.
//! The buffer moves a dword at a time and has no atomics. But the workgroup is one warp, so lanes
//! that want the same dword can take turns (`nak_nir_lower_shared_atomics.c`):
//!
//! ```text
//! %old = shared_atomic %at, 1, op=add    =>    %old = loop {
//!                                                %rivals = match_any_nv %at
//!                                                if this is the first lane of %rivals {
//!                                                  %v = isberd_nv %at
//!                                                  isbewr_nv %v + 1, %at
//!                                                  break %v
//!                                                }
//!                                              }
//! ```
//!
//! A store of less than a dword takes turns too, so that it keeps what its neighbours write.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, Barrier, MemoryOp, Ordering, Scope, WriteMask};
use ir_core::{AluOp, Scalar, Shader, Stage, Type, Value, Values};
use ir_passes::target::{MemorySpace, split_load, split_store};

use crate::atomics::{Atomic, Plain, atomic_of};
use crate::hardware::access::in_isbe;
use crate::hardware::{DWORD_BYTES, isbe, register};
use crate::intrinsics::{IsbeArea, IsbeFlags, IsberdNv, IsbewrNv, MatchAnyNv};
use crate::lower::special_register;

/// Shared memory starts `shared_offset` bytes into the stage's outputs.
pub(in crate::lower) fn lower(shader: &mut Shader, stage: Stage, shared_offset: u32) {
    let shared = Area {
        start: shared_offset,
        flags: IsbeFlags::OUTPUT,
    };
    let payload = Area {
        start: isbe::PAYLOAD,
        flags: IsbeFlags::OUTPUT.when(stage == Stage::Task),
    };
    rewrite_each(shader, |b, inst| {
        let ty = b.ty(inst);
        match b.intrinsic_of(inst) {
            Some(MemoryOp::LoadShared(op)) => {
                Rewrite::Value(shared.load(b, ty, op.offset, op.align))
            }
            Some(MemoryOp::LoadTaskPayload(op)) => {
                Rewrite::Value(payload.load(b, ty, op.offset, op.align))
            }
            Some(MemoryOp::StoreShared(op)) => {
                shared.store(b, (op.value, op.mask), op.offset, op.align)
            }
            Some(MemoryOp::StoreTaskPayload(op)) => {
                payload.store(b, (op.value, op.mask), op.offset, op.align)
            }
            Some(MemoryOp::SharedAtomic(op)) => shared.atomic(b, op.offset, atomic_of!(op)),
            Some(MemoryOp::TaskPayloadAtomic(op)) => payload.atomic(b, op.offset, atomic_of!(op)),
            // Both memories are among the outputs now.
            Some(MemoryOp::Barrier(barrier)) if barrier.order.contains(Ordering::SHARED) => {
                let order = barrier.order | Ordering::OUTPUT;
                b.set_intrinsic(inst, Barrier { order, ..barrier });
                Rewrite::Changed
            }
            _ => Rewrite::Keep,
        }
    });
}

/// One memory's part of the attribute area.
#[derive(Clone, Copy)]
struct Area {
    start: u32,
    flags: IsbeFlags,
}

impl Area {
    fn read_dword(self, b: &mut Builder<'_>, ty: Type, offset: Value) -> Value {
        let read = IsberdNv {
            offset: b.iadd_imm(offset, self.start),
            range_base: 0,
            range: 0,
            area: IsbeArea::Attribute,
            flags: self.flags,
        };
        b.emit(ty, read)
    }

    fn write_dword(self, b: &mut Builder<'_>, data: Value, offset: Value) {
        let offset = b.iadd_imm(offset, self.start);
        b.effect(IsbewrNv {
            data,
            offset,
            range_base: 0,
            range: 0,
            area: IsbeArea::Attribute,
            flags: self.flags,
        });
    }

    fn load(self, b: &mut Builder<'_>, ty: Type, offset: Value, align: Align) -> Value {
        let read = |b: &mut Builder<'_>, ty, offset, _| self.read_dword(b, ty, offset);
        split_load(b, MemorySpace::Shared, ty, offset, align, in_isbe, read)
    }

    fn store(
        self,
        b: &mut Builder<'_>,
        stored: (Value, WriteMask),
        offset: Value,
        align: Align,
    ) -> Rewrite {
        let write = |b: &mut Builder<'_>, part: Value, offset, _| {
            if b.ty(part).bits() == u32::BITS {
                self.write_dword(b, part, offset);
            } else {
                self.merge_into_dword(b, part, offset);
            }
        };
        split_store(
            b,
            MemorySpace::Shared,
            stored,
            offset,
            align,
            in_isbe,
            write,
        );
        Rewrite::Remove
    }

    /// Stores a scalar of 8 or 16 bits.
    fn merge_into_dword(self, b: &mut Builder<'_>, narrow: Value, offset: Value) {
        let scalar = b.ty(narrow).scalar().expect("memory holds numbers");
        let unsigned = b.bitcast(narrow, scalar.unsigned().into());
        let field = b.convert(unsigned, Scalar::U32);
        let byte = b.iand_imm(offset, DWORD_BYTES - 1);
        let first_bit = b.imul_imm(byte, u8::BITS);
        let bits = b.imm_u32(scalar.bits());
        let dword = b.iand_imm(offset, !(DWORD_BYTES - 1));
        self.update(b, Type::U32, dword, |b, old| {
            b.alu(AluOp::BitfieldInsert, &[old, field, first_bit, bits])
        });
    }

    fn atomic(self, b: &mut Builder<'_>, offset: Value, atomic: Atomic) -> Rewrite {
        let ty = b.current_type();
        atomic.lower(b, ty, |b, plain| match plain {
            Plain::Load => Rewrite::Value(self.load(b, ty, offset, Align::NATURAL)),
            Plain::Store(value) => self.store(b, (value, WriteMask::ALL), offset, Align::NATURAL),
            Plain::Update(update) => {
                Rewrite::Value(self.update(b, ty, offset, |b, old| update.apply(b, old)))
            }
        })
    }

    /// Replaces the `ty` at `offset` by its `change`, one lane after another, and gives the old value.
    fn update(
        self,
        b: &mut Builder<'_>,
        ty: Type,
        offset: Value,
        change: impl FnOnce(&mut Builder<'_>, Value) -> Value,
    ) -> Value {
        let lane = special_register(b, register::LANE);
        let results = b.repeat(&[], &[ty], |b, _, labels| {
            let rivals = b.emit(Type::U32, MatchAnyNv { value: offset });
            let winner = b.alu(AluOp::FindLsb, &[rivals]);
            let has_turn = b.ieq(winner, lane);
            b.if_then(has_turn, |b| {
                let old = self.load(b, ty, offset, Align::NATURAL);
                let new = change(b, old);
                self.store(b, (new, WriteMask::ALL), offset, Align::NATURAL);
                // This keeps the store inside the loop, where the next lane waits for it.
                b.effect(Barrier {
                    execution: Scope::None,
                    memory: Scope::Subgroup,
                    order: Ordering::ACQUIRE_RELEASE | Ordering::OUTPUT,
                });
                b.jump(labels.exit, &[old]);
            });
            Values::new()
        });
        results[0]
    }
}
