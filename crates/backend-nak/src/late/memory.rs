//! Gives each access to memory its instruction, which adds a constant to the address for nothing.
//!
//! ```text
//! %at = iadd %address, 16
//! %v = load_global %at       =>    %v = load_global_nv %address, true, base=16
//! ```

use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{Access, Align, LoadConstantData, MemoryOp};
use ir_core::{AluOp, Op, Scalar, Stage, Type, Value};

use super::without_bitcasts;
use crate::atomics::{ATOMIC_ACCESS, Atomic, Plain, Update, atomic_of};
use crate::descriptors::constant_data_bank;
use crate::hardware::access::{BASE_BITS, CONSTANT_BASE_BITS, bytes_of};
use crate::intrinsics::{
    GlobalAtomicNv, LdcNv, LdcxNv, LoadGlobalNv, LoadScratchNv, LoadSharedNv, NakOp,
    SharedAtomicNv, StoreGlobalNv, StoreScratchNv, StoreSharedNv,
};
use crate::layout::{BankAddress, RootTable};
use crate::lower::constants::{load_bank, load_root};

/// Moves the constant part of an offset or an address into `base`, if the sum fits a field of `bits`.
/// Returns what is left of it, and the new base.
pub(crate) fn split_constant(
    b: &mut Builder<'_>,
    offset: Value,
    base: u32,
    bits: u32,
) -> (Value, u32) {
    let with_base = |constant: Option<u64>, bits: u32| {
        let sum = constant?.checked_add(base.into())?;
        (sum < 1 << bits).then_some(sum as u32)
    };
    if let Some(base) = with_base(b.const_bits(offset), bits) {
        let ty = b.ty(offset);
        return (b.zero(ty), base);
    }
    // The builder puts the constant of a sum second. Beside a register, the base has a sign.
    let sum = without_bitcasts(b, offset);
    if b.op(sum) == Op::Alu(AluOp::IAdd)
        && let Some(base) = with_base(b.const_bits(b.src(sum, 1)), bits - 1)
    {
        return (b.src(sum, 0), base);
    }
    (offset, base)
}

/// Memory that any access can reach.
#[derive(Clone, Copy)]
enum Space {
    Global,
    Shared,
    Scratch,
}

/// Where an access goes.
#[derive(Clone, Copy)]
struct Target {
    space: Space,
    /// The offset or the address.
    offset: Value,
    base: u32,
}

pub(super) fn lower(b: &mut Builder<'_>, stage: Stage, op: MemoryOp) -> Rewrite {
    use Space::{Global, Scratch, Shared};
    match op {
        MemoryOp::LoadGlobal(op) => Target::new(b, Global, op.address).load(b, op.align, op.access),
        MemoryOp::LoadShared(op) => Target::new(b, Shared, op.offset).load(b, op.align, op.access),
        MemoryOp::LoadScratch(op) => {
            Target::new(b, Scratch, op.offset).load(b, op.align, op.access)
        }
        MemoryOp::StoreGlobal(op) => {
            Target::new(b, Global, op.address).store(b, op.value, op.align, op.access)
        }
        MemoryOp::StoreShared(op) => {
            Target::new(b, Shared, op.offset).store(b, op.value, op.align, op.access)
        }
        MemoryOp::StoreScratch(op) => {
            Target::new(b, Scratch, op.offset).store(b, op.value, op.align, op.access)
        }
        MemoryOp::GlobalAtomic(op) => Target::new(b, Global, op.address).atomic(b, atomic_of!(op)),
        MemoryOp::SharedAtomic(op) => Target::new(b, Shared, op.offset).atomic(b, atomic_of!(op)),
        MemoryOp::LoadPushConstant(load) => {
            let start = RootTable::STANDARD.place(stage, RootTable::STANDARD.push_constants);
            Rewrite::Value(load_bank(
                b,
                b.current_type(),
                start,
                load.offset,
                load.align,
            ))
        }
        MemoryOp::LoadConstantData(load) => load_constant_data(b, stage, load),
        _ => Rewrite::Keep,
    }
}

fn load_constant_data(b: &mut Builder<'_>, stage: Stage, load: LoadConstantData) -> Rewrite {
    if let Some(bank) = constant_data_bank(b) {
        let start = BankAddress { bank, offset: 0 };
        return Rewrite::Value(load_bank(
            b,
            b.current_type(),
            start,
            load.offset,
            load.align,
        ));
    }
    let wide = Type::of(Scalar::U64);
    let start = load_root(b, stage, wide, RootTable::STANDARD.constant_data);
    let offset = b.alu_as(AluOp::U2U, wide, &[load.offset]);
    let address = b.iadd(start, offset);
    Target::new(b, Space::Global, address).load(b, load.align, Access::READ_ONLY)
}

/// An access that states no alignment has that of its scalar.
fn stated(align: Align, ty: Type) -> Align {
    Align::bytes(align.get().unwrap_or(bytes_of(ty.with_components(1))))
}

impl Target {
    fn new(b: &mut Builder<'_>, space: Space, offset: Value) -> Self {
        let (offset, base) = split_constant(b, offset, 0, BASE_BITS);
        Self {
            space,
            offset,
            base,
        }
    }

    fn load(self, b: &mut Builder<'_>, align: Align, access: Access) -> Rewrite {
        let Self { offset, base, .. } = self;
        let ty = b.current_type();
        let align = stated(align, ty);
        Rewrite::Value(match self.space {
            Space::Global => {
                let predicate = b.imm_bool(true);
                b.emit(
                    ty,
                    LoadGlobalNv {
                        address: offset,
                        predicate,
                        base,
                        align,
                        access,
                    },
                )
            }
            Space::Shared => b.emit(
                ty,
                LoadSharedNv {
                    offset,
                    base,
                    align,
                    access,
                },
            ),
            Space::Scratch => b.emit(
                ty,
                LoadScratchNv {
                    offset,
                    base,
                    align,
                },
            ),
        })
    }

    fn store(self, b: &mut Builder<'_>, value: Value, align: Align, access: Access) -> Rewrite {
        let Self { offset, base, .. } = self;
        let align = stated(align, b.ty(value));
        match self.space {
            Space::Global => b.effect(StoreGlobalNv {
                value,
                address: offset,
                base,
                align,
                access,
            }),
            Space::Shared => b.effect(StoreSharedNv {
                value,
                offset,
                base,
                align,
                access,
            }),
            Space::Scratch => b.effect(StoreScratchNv {
                value,
                offset,
                base,
                align,
            }),
        };
        Rewrite::Remove
    }

    fn atomic(self, b: &mut Builder<'_>, atomic: Atomic) -> Rewrite {
        let Self { offset, base, .. } = self;
        let ty = b.current_type();
        atomic.lower(b, ty, |b, plain| match (plain, self.space) {
            (Plain::Load, _) => self.load(b, Align::NATURAL, ATOMIC_ACCESS),
            (Plain::Store(value), _) => self.store(b, value, Align::NATURAL, ATOMIC_ACCESS),
            (Plain::Update(Update { op, data, compare }), Space::Global) => Rewrite::Value(b.emit(
                ty,
                GlobalAtomicNv {
                    address: offset,
                    data,
                    compare,
                    base,
                    op,
                },
            )),
            (Plain::Update(Update { op, data, compare }), _) => Rewrite::Value(b.emit(
                ty,
                SharedAtomicNv {
                    offset,
                    data,
                    compare,
                    base,
                    op,
                },
            )),
        })
    }
}

/// Moves a constant into the base of a load that an earlier step made.
pub(super) fn fold_base(b: &mut Builder<'_>, op: NakOp) -> Rewrite {
    let (old_offset, old_base, bits) = match op {
        NakOp::LdcNv(load) => (load.offset, load.base, CONSTANT_BASE_BITS),
        NakOp::LdcxNv(load) => (load.offset, load.base, CONSTANT_BASE_BITS),
        NakOp::LoadGlobalNv(load) => (load.address, load.base, BASE_BITS),
        _ => return Rewrite::Keep,
    };
    let (offset, base) = split_constant(b, old_offset, old_base, bits);
    if offset == old_offset {
        return Rewrite::Keep;
    }
    let inst = b.current();
    match op {
        NakOp::LdcNv(load) => b.set_intrinsic(
            inst,
            LdcNv {
                offset,
                base,
                ..load
            },
        ),
        NakOp::LdcxNv(load) => b.set_intrinsic(
            inst,
            LdcxNv {
                offset,
                base,
                ..load
            },
        ),
        NakOp::LoadGlobalNv(load) => b.set_intrinsic(
            inst,
            LoadGlobalNv {
                address: offset,
                base,
                ..load
            },
        ),
        _ => unreachable!("the others were kept"),
    }
    Rewrite::Changed
}
