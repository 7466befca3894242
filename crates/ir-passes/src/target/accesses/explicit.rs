//! The explicit loads and stores of every memory, seen alike.

use ir_builder::Builder;
use ir_core::intrinsics::{Align, MemoryOp, WriteMask};
use ir_core::{Inst, Shader, Type, Value};

use super::{AccessRequest, AccessRule, MemorySpace, constant_alignment, known_alignment};

/// What any explicit load or store has.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExplicitAccess {
    pub(super) space: MemorySpace,
    /// Its offset or address.
    pub(super) offset: Value,
    pub(super) align: Align,
    /// What a store writes.
    pub(super) stored: Option<(Value, WriteMask)>,
}

/// Matches the loads and the stores. Their structs differ, but their fields are called alike.
macro_rules! match_access {
    (
        $op:expr, |$access:ident, $space:ident, $offset:ident|
        load => $load:expr, store => $store:expr, other => $other:expr
    ) => {
        match_access!(@arms $op, $access, $space, $offset, $load, $store, $other,
            [LoadUbo Ubo offset, LoadSsbo Ssbo offset, LoadGlobal Global address,
             LoadShared Shared offset, LoadScratch Scratch offset,
             LoadTaskPayload TaskPayload offset, LoadPushConstant PushConstant offset,
             LoadConstantData ConstantData offset]
            [StoreSsbo Ssbo offset, StoreGlobal Global address, StoreShared Shared offset,
             StoreScratch Scratch offset, StoreTaskPayload TaskPayload offset])
    };
    (
        @arms $op:expr, $access:ident, $space:ident, $offset:ident,
        $load:expr, $store:expr, $other:expr,
        [$($load_op:ident $load_space:ident $load_field:ident),*]
        [$($store_op:ident $store_space:ident $store_field:ident),*]
    ) => {
        match $op {
            $(MemoryOp::$load_op(mut $access) => {
                let $space = MemorySpace::$load_space;
                let $offset = &mut $access.$load_field;
                $load
            })*
            $(MemoryOp::$store_op(mut $access) => {
                let $space = MemorySpace::$store_space;
                let $offset = &mut $access.$store_field;
                $store
            })*
            _ => $other,
        }
    };
}

impl ExplicitAccess {
    pub(super) fn of(shader: &Shader, inst: Inst) -> Option<Self> {
        let new = |space, offset, align, stored| {
            Some(Self {
                space,
                offset,
                align,
                stored,
            })
        };
        match_access!(shader.intrinsic_of(inst)?, |access, space, offset|
            load => new(space, *offset, access.align, None),
            store => new(space, *offset, access.align, Some((access.value, access.mask))),
            other => None
        )
    }

    /// The buffer of the access `inst`, if its memory has several.
    pub(super) fn buffer(shader: &Shader, inst: Inst) -> Option<Value> {
        match shader.intrinsic_of(inst)? {
            MemoryOp::LoadUbo(load) => Some(load.buffer),
            MemoryOp::LoadSsbo(load) => Some(load.buffer),
            MemoryOp::StoreSsbo(store) => Some(store.buffer),
            _ => None,
        }
    }

    /// The largest power of two that is known to divide the address of this access of a `ty`.
    pub(super) fn alignment(self, shader: &Shader, ty: Type) -> u32 {
        known_alignment(self.align, ty).max(constant_alignment(shader.const_bits(self.offset)))
    }

    /// Adds an access to the same memory as `like`: a load of `ty`, or a store of all of `value`.
    pub(super) fn emit_like(
        b: &mut Builder<'_>,
        like: Inst,
        ty: Type,
        value: Option<Value>,
        new_offset: Value,
        align: Align,
    ) -> Value {
        let op = b.intrinsic_of(like).expect("it is an explicit access");
        match_access!(op, |access, _space, offset|
            load => {
                *offset = new_offset;
                access.align = align;
                b.emit(ty, access)
            },
            store => {
                *offset = new_offset;
                access.align = align;
                access.value = value.expect("a store has a value");
                access.mask = WriteMask::ALL;
                b.emit(ty, access)
            },
            other => unreachable!("it is a load or a store")
        )
    }

    /// Whether `inst`, which this describes, is one access that `rule` gives.
    pub(super) fn fits(self, shader: &Shader, inst: Inst, rule: AccessRule) -> bool {
        let ty = match self.stored {
            Some((_, mask)) if mask != WriteMask::ALL => return false,
            Some((value, _)) => shader.ty(value),
            None => shader.ty(inst),
        };
        let request = AccessRequest {
            space: self.space,
            is_store: self.stored.is_some(),
            bytes: ty.components() * ty.bits() / 8,
            bits: ty.bits(),
            align: self.alignment(shader, ty),
            is_offset_constant: shader.is_constant(self.offset),
        };
        let shape = rule(request);
        shape.bits == ty.bits()
            && shape.components == ty.components()
            && shape.align <= request.align
    }
}
