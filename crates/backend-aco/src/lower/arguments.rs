//! Arguments: the registers that hold a value when a wave starts.
//!
//! While a stage is lowered, the `base` of a load is a code for the argument itself. The finished
//! code names it by its position in the stage's list, which has only those that are still read.

use ir_builder::{Builder, PassError, Rewrite, rewrite, try_rewrite_each};
use ir_core::intrinsics::Align;
use ir_core::{Scalar, Shader, Type, Value};

use crate::hardware::{DESCRIPTOR_BYTES, DWORD_BYTES};
use crate::intrinsics::{
    AcoOp, LoadConstantAmd, LoadScalarArgAmd, LoadVectorArgAmd, StoreVectorArgAmd,
};
use crate::layout::{Argument, ArgumentKind};

/// The type of a buffer descriptor or a sampler, and of half an image descriptor.
pub(super) const DESCRIPTOR: Type = Type::vector(Scalar::U32, 4);

/// Loads descriptor number `index` of the table that an argument points at.
pub(super) fn table_descriptor(b: &mut Builder<'_>, table: ArgumentKind, index: u32) -> Value {
    let load = LoadConstantAmd {
        table: table.load(b),
        offset: b.imm_u32(DESCRIPTOR_BYTES * index),
        align: Align::bytes(DESCRIPTOR_BYTES),
    };
    b.emit(DESCRIPTOR, load)
}

/// Leaves `value` in the register of `argument`, for the next part.
pub(super) fn store_argument(b: &mut Builder<'_>, argument: Argument, value: Value) {
    b.effect(StoreVectorArgAmd {
        value,
        base: argument.code(),
    });
}

/// Reads the address of each set from the table of sets, and not from a register of its own.
pub(super) fn load_sets_from_table(shader: &mut Shader) {
    rewrite(shader, |b, LoadScalarArgAmd { base }| {
        let Some(set) =
            Argument::from_code(base).filter(|set| set.kind == ArgumentKind::DescriptorSet)
        else {
            return Rewrite::Keep;
        };
        let load = LoadConstantAmd {
            table: ArgumentKind::DescriptorSets.load(b),
            offset: b.imm_u32(DWORD_BYTES * set.index),
            align: Align::bytes(DWORD_BYTES),
        };
        Rewrite::Value(b.emit(b.current_type(), load))
    });
}

/// Numbers from 0 the arguments that the finished code names, and returns them.
pub(crate) fn number_arguments(shader: &mut Shader) -> Result<Vec<Argument>, PassError> {
    let mut used = Vec::new();
    let mut position_of = |code: u32| {
        let argument = Argument::from_code(code).ok_or_else(|| {
            PassError::unsupported(
                format!("the argument with the base {code}"),
                "load it with `Argument::load`",
            )
        })?;
        let known = used.iter().position(|&other| other == argument);
        let position = known.unwrap_or(used.len());
        if known.is_none() {
            used.push(argument);
        }
        Ok::<_, PassError>(position as u32)
    };
    try_rewrite_each(shader, |b, inst| {
        let (op, _) = match b.intrinsic_of(inst) {
            Some(AcoOp::LoadScalarArgAmd(load)) => b.encode(LoadScalarArgAmd {
                base: position_of(load.base)?,
            }),
            Some(AcoOp::LoadVectorArgAmd(load)) => b.encode(LoadVectorArgAmd {
                base: position_of(load.base)?,
            }),
            Some(AcoOp::StoreVectorArgAmd(store)) => b.encode(StoreVectorArgAmd {
                base: position_of(store.base)?,
                ..store
            }),
            _ => return Ok::<_, PassError>(Rewrite::Keep),
        };
        b.set_op(inst, op);
        Ok(Rewrite::Changed)
    })?;
    Ok(used)
}
