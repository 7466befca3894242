//! Reads descriptors and inline blocks from where the driver wrote them.

use ir_backend::StageFacts;
use ir_backend::resources::{DescriptorRef, PlacedBinding};
use ir_builder::Builder;
use ir_core::intrinsics::{Access, Align, LoadGlobal};
use ir_core::{Scalar, Stage, Type, Value, Values};

use super::BoundBanks;
use crate::hardware::DWORD_BYTES;
use crate::hardware::access::bytes_of;
use crate::layout::{BankAddress, RootTable};
use crate::lower::constants::{load_bank, load_root};

/// No shader writes descriptors or uniform buffers while it reads them.
pub(super) const CONSTANT_ACCESS: Access = Access::READ_ONLY.with(Access::RESTRICT);

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) banks: &'a BoundBanks,
    stage: Stage,
    /// Whether an index past the end of a binding reads its last descriptor, as it does in NVK with
    /// any kind of robustness.
    clamps_elements: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(facts: &StageFacts, banks: &'a BoundBanks) -> Self {
        let robust = facts.assumed.robustness;
        Self {
            banks,
            stage: facts.stage,
            clamps_elements: robust.uniform_buffers || robust.storage_buffers || robust.images,
        }
    }

    /// The `u32` or `u64` that lies `inside` bytes into a descriptor.
    pub(super) fn read(
        self,
        b: &mut Builder<'_>,
        mut descriptor: DescriptorRef,
        ty: Type,
        inside: u32,
    ) -> Value {
        let binding = descriptor.binding;
        if self.clamps_elements {
            let last = b.imm_u32(binding.declared.count.saturating_sub(1));
            descriptor.element = b.umin(descriptor.element, last);
        }
        let Some(first_index) = binding.dynamic_index else {
            let offset = descriptor.offset(b, inside);
            return self.read_set(b, binding, ty, offset, Align::bytes(bytes_of(ty)));
        };
        // A dynamic index reaches only one bank of the root table, so each dword has its own row.
        let index = b.iadd_imm(descriptor.element, first_index);
        let column = b.imul_imm(index, DWORD_BYTES);
        let rows = inside / DWORD_BYTES..(inside + bytes_of(ty)) / DWORD_BYTES;
        let dwords: Values = rows
            .map(|row| {
                let field = RootTable::STANDARD.dynamic_buffers + RootTable::BANK_BYTES * row;
                let start = RootTable::STANDARD.place(self.stage, field);
                load_bank(b, Type::U32, start, column, Align::bytes(DWORD_BYTES))
            })
            .collect();
        let whole = b.vector(&dwords);
        b.bitcast(whole, ty)
    }

    /// Loads from `offset` bytes into the memory of the set that `binding` is in.
    pub(super) fn read_set(
        self,
        b: &mut Builder<'_>,
        binding: PlacedBinding,
        ty: Type,
        offset: Value,
        align: Align,
    ) -> Value {
        if let Some(bank) = self.banks.of_set(binding) {
            return load_bank(b, ty, BankAddress { bank, offset: 0 }, offset, align);
        }
        let field = RootTable::STANDARD.sets + RootTable::SET_BYTES * binding.slot;
        let set = load_root(b, self.stage, Scalar::U64.into(), field);
        let load = LoadGlobal {
            address: super::buffers::add_offset(b, set, offset),
            align,
            access: CONSTANT_ACCESS,
        };
        b.emit(ty, load)
    }
}
