//! Argument registers, and the push constants that come in them.

use std::collections::BTreeSet;

use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Align, LoadPushConstant};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Type, Value, Values};

use crate::hardware::SLOT_BYTES;
use crate::intrinsics::{AcoOp, LoadConstantAmd, LoadScalarArgAmd, LoadVectorArgAmd};
use crate::layout::Argument;

/// The dwords of push constants that fit in registers: all of them, or some beside a pointer.
const INLINE_ALL: usize = 32;
const INLINE_SOME: usize = 8;

/// The arguments that a stage has asked for so far.
#[derive(Default)]
pub(super) struct Arguments(Vec<Argument>);

impl Arguments {
    pub(super) fn list(&self) -> Vec<Argument> {
        self.0.clone()
    }

    pub(super) fn load_as(&mut self, b: &mut Builder<'_>, ty: Type, argument: Argument) -> Value {
        let base = position(&mut self.0, argument);
        match argument.is_scalar() {
            true => b.emit(ty, LoadScalarArgAmd { base }),
            false => b.emit(ty, LoadVectorArgAmd { base }),
        }
    }

    pub(super) fn load(&mut self, b: &mut Builder<'_>, argument: Argument) -> Value {
        self.load_as(b, Type::U32, argument)
    }

    pub(super) fn system(&mut self, b: &mut Builder<'_>, which: BuiltIn) -> Value {
        self.load(b, Argument::System(which, 0))
    }

    /// One descriptor of the table that an argument points at.
    pub(super) fn descriptor(&mut self, b: &mut Builder<'_>, table: Argument, rank: u32) -> Value {
        let (table, offset) = (self.load(b, table), b.imm_u32(SLOT_BYTES * rank));
        let align = Align::bytes(SLOT_BYTES);
        b.emit(
            Type::vector(Scalar::U32, 4),
            LoadConstantAmd {
                table,
                offset,
                align,
            },
        )
    }
}

fn position(list: &mut Vec<Argument>, argument: Argument) -> u32 {
    let found = list.iter().position(|&it| it == argument);
    found.unwrap_or_else(|| {
        list.push(argument);
        list.len() - 1
    }) as u32
}

/// Numbers the arguments that the final code reads from 0, and returns them.
pub(crate) fn drop_unused_arguments(shader: &mut Shader, all: &[Argument]) -> Vec<Argument> {
    let mut used = Vec::new();
    rewrite_each(shader, |b, inst| {
        let mut renumber = |base: u32| position(&mut used, all[base as usize]);
        let (op, _) = match b.intrinsic_of(inst) {
            Some(AcoOp::LoadScalarArgAmd(it)) => b.encode(LoadScalarArgAmd {
                base: renumber(it.base),
            }),
            Some(AcoOp::LoadVectorArgAmd(it)) => b.encode(LoadVectorArgAmd {
                base: renumber(it.base),
            }),
            _ => return Rewrite::Keep,
        };
        b.set_op(inst, op);
        Rewrite::Changed
    });
    used
}

/// Whole dwords at known offsets come in registers while those last, and the rest from memory.
pub(super) fn lower_push_constants(shader: &mut Shader, args: &mut Arguments) {
    let (mut wanted, mut needs_pointer) = (BTreeSet::new(), false);
    for inst in shader.all_insts() {
        let Some(load) = shader.intrinsic::<LoadPushConstant>(inst) else {
            continue;
        };
        match known_dwords(shader, inst, load) {
            Some(dwords) => wanted.extend(dwords),
            None => needs_pointer = true,
        }
    }
    let room = if needs_pointer || wanted.len() > INLINE_ALL {
        INLINE_SOME
    } else {
        INLINE_ALL
    };
    let inline: BTreeSet<_> = wanted.into_iter().take(room).collect();
    rewrite(shader, |b, load: LoadPushConstant| {
        let (ty, dwords) = (b.current_type(), known_dwords(b, b.current(), load));
        let Some(dwords) = dwords.filter(|it| it.clone().all(|at| inline.contains(&at))) else {
            let table = args.load(b, Argument::PushConstants);
            let load = LoadConstantAmd {
                table,
                offset: load.offset,
                align: load.align,
            };
            return Rewrite::Value(b.emit(ty, load));
        };
        let words: Values = dwords
            .map(|at| args.load(b, Argument::PushConstant(at)))
            .collect();
        let scalar = |words: &[Value]| {
            let words = b.vector(words);
            b.bitcast(words, ty.with_components(1))
        };
        let scalars: Values = words.chunks(ty.bits() as usize / 32).map(scalar).collect();
        Rewrite::Value(b.vector(&scalars))
    });
}

fn known_dwords(
    shader: &Shader,
    inst: Inst,
    load: LoadPushConstant,
) -> Option<std::ops::Range<u32>> {
    let ty = shader.ty(inst);
    let first = shader
        .const_u32(load.offset)
        .filter(|at| at % 4 == 0 && ty.bits() >= 32)?
        / 4;
    Some(first..first + ty.components() * ty.bits() / 32)
}
