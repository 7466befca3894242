//! Builds loads from constant banks.
//!
//! A bank is a buffer that the driver binds under a small number, and that `ldc_nv` reads with no
//! address or descriptor. The [root table](RootTable) is always bound.

use ir_builder::Builder;
use ir_core::intrinsics::Align;
use ir_core::{Stage, Type, Value};
use ir_passes::target::{MemorySpace, split_load};

use crate::hardware::access::{self, CONSTANT_BASE_BITS, bytes_of};
use crate::intrinsics::LdcNv;
use crate::late::split_constant;
use crate::layout::{BankAddress, RootTable};

/// Loads a scalar of 32 or 64 bits from the `field` of the root table.
pub(crate) fn load_root(b: &mut Builder<'_>, stage: Stage, ty: Type, field: u32) -> Value {
    let zero = b.imm_u32(0);
    let start = RootTable::STANDARD.place(stage, field);
    load_bank(b, ty, start, zero, Align::bytes(bytes_of(ty)))
}

/// Loads entry `index` of the array of `ty` that is the `field` of the root table.
pub(crate) fn load_root_entry(
    b: &mut Builder<'_>,
    stage: Stage,
    ty: Type,
    field: u32,
    index: Value,
) -> Value {
    let start = RootTable::STANDARD.place(stage, field);
    let offset = b.imul_imm(index, bytes_of(ty));
    let load = |b: &mut Builder<'_>, ty, offset, align| load_bank(b, ty, start, offset, align);
    split_load(
        b,
        MemorySpace::Ubo,
        ty,
        offset,
        Align::NATURAL,
        access::unchecked,
        load,
    )
}

/// Loads from `offset` bytes past `start`. The hardware must have a load of that size and alignment.
pub(crate) fn load_bank(
    b: &mut Builder<'_>,
    ty: Type,
    start: BankAddress,
    offset: Value,
    align: Align,
) -> Value {
    let (offset, base) = split_constant(b, offset, start.offset, CONSTANT_BASE_BITS);
    let load = LdcNv {
        bank: b.imm_u32(start.bank),
        offset,
        base,
        align,
    };
    b.emit(ty, load)
}
