//! Arguments: the registers that hold a value when a wave starts.
//!
//! Lowering lists each argument when it first needs it, and the code names it by its position in
//! that list. The driver picks the registers.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::Align;
use ir_core::{BuiltIn, Scalar, Shader, Type, Value};

use crate::hardware::DESCRIPTOR_BYTES;
use crate::intrinsics::{AcoOp, LoadConstantAmd, LoadScalarArgAmd, LoadVectorArgAmd};
use crate::layout::Argument;

/// The type of a buffer descriptor.
pub(super) const DESCRIPTOR: Type = Type::vector(Scalar::U32, 4);

/// The arguments that a stage has asked for so far.
#[derive(Default)]
pub(super) struct Arguments(Vec<Argument>);

impl Arguments {
    pub(super) fn into_list(self) -> Vec<Argument> {
        self.0
    }

    /// The position of `argument`, which is added if it is new.
    fn position(&mut self, argument: Argument) -> u32 {
        if let Some(position) = self.0.iter().position(|&known| known == argument) {
            return position as u32;
        }
        self.0.push(argument);
        self.0.len() as u32 - 1
    }

    pub(super) fn load_as(&mut self, b: &mut Builder<'_>, ty: Type, argument: Argument) -> Value {
        let base = self.position(argument);
        if argument.is_scalar() {
            b.emit(ty, LoadScalarArgAmd { base })
        } else {
            b.emit(ty, LoadVectorArgAmd { base })
        }
    }

    pub(super) fn load(&mut self, b: &mut Builder<'_>, argument: Argument) -> Value {
        self.load_as(b, Type::U32, argument)
    }

    /// Loads a system value that is one integer.
    pub(super) fn system(&mut self, b: &mut Builder<'_>, which: BuiltIn) -> Value {
        self.load(b, Argument::System(which, 0))
    }

    /// Loads descriptor number `index` of the table that an argument points at.
    pub(super) fn descriptor(&mut self, b: &mut Builder<'_>, table: Argument, index: u32) -> Value {
        let load = LoadConstantAmd {
            table: self.load(b, table),
            offset: b.imm_u32(DESCRIPTOR_BYTES * index),
            align: Align::bytes(DESCRIPTOR_BYTES),
        };
        b.emit(DESCRIPTOR, load)
    }
}

/// Renumbers from 0 those of `all` that are still read after optimisation, and returns them.
pub(crate) fn drop_unused_arguments(shader: &mut Shader, all: &[Argument]) -> Vec<Argument> {
    let mut used = Arguments::default();
    rewrite_each(shader, |b, inst| {
        let mut renumber = |base: u32| used.position(all[base as usize]);
        let (op, _) = match b.intrinsic_of(inst) {
            Some(AcoOp::LoadScalarArgAmd(load)) => b.encode(LoadScalarArgAmd {
                base: renumber(load.base),
            }),
            Some(AcoOp::LoadVectorArgAmd(load)) => b.encode(LoadVectorArgAmd {
                base: renumber(load.base),
            }),
            _ => return Rewrite::Keep,
        };
        b.set_op(inst, op);
        Rewrite::Changed
    });
    used.into_list()
}
