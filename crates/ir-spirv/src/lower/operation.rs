//! An opaque instruction, taken apart.

use ir_builder::Builder;
use ir_core::intrinsics::{Ordering, Scope};
use ir_core::{AluOp, Inst, Name, Op, OpaqueOperand, Shader, Type, Value, Values};
use spirv::{Decoration, Op as Spv};

use super::opcode_of;
use crate::tables;

pub(super) struct Operation {
    pub(super) inst: Inst,
    /// None for an instruction of an extended set, and for one that the `spirv` crate lacks.
    pub(super) opcode: Option<Spv>,
    /// The extended set, and the number in it or in the core grammar.
    pub(super) set: Name,
    pub(super) number: u32,
    pub(super) ty: Type,
    pub(super) srcs: Values,
    /// The literals among the operands.
    pub(super) words: Vec<u32>,
    /// The words of each decoration of the result.
    decorations: Vec<Vec<u32>>,
    /// The types that the result and the sources had in the module.
    pub(super) original_ty: Type,
    pub(super) original_src_types: Vec<Type>,
}

impl Operation {
    #[inline]
    pub(super) fn read(shader: &Shader, inst: Inst) -> Option<Self> {
        let Op::Opaque(opaque) = shader.op(inst) else {
            return None;
        };
        let decl = &shader[opaque];
        let runs = decl
            .operands
            .split(|&operand| operand == OpaqueOperand::Note);
        let mut runs = runs.map(literals);
        Some(Self {
            inst,
            opcode: opcode_of(shader, inst.value()),
            set: decl.set,
            number: decl.number,
            ty: shader.ty(inst),
            srcs: shader.srcs(inst).collect(),
            words: runs.next().unwrap_or_default(),
            decorations: runs.collect(),
            original_ty: shader.ty(inst),
            original_src_types: shader.srcs(inst).map(|src| shader.ty(src)).collect(),
        })
    }

    /// Reads the type and the sources again, after those before it have been lowered.
    pub(super) fn refresh(&mut self, shader: &Shader) {
        self.ty = shader.ty(self.inst);
        self.srcs = shader.srcs(self.inst).collect();
    }

    /// The operands of a decoration of the result, if it has that one.
    pub(super) fn decoration(&self, which: Decoration) -> Option<&[u32]> {
        let mut decorations = self.decorations.iter();
        decorations.find_map(|words| words.strip_prefix(&[which as u32]))
    }
}

fn literals(operands: &[OpaqueOperand]) -> Vec<u32> {
    let literal = |operand: &OpaqueOperand| match *operand {
        OpaqueOperand::Word(word) => Some(word),
        _ => None,
    };
    operands.iter().filter_map(literal).collect()
}

/// The scope that a constant names.
pub(super) fn scope(shader: &Shader, value: Value) -> Option<Scope> {
    tables::scope_from_spirv(spirv::Scope::from_u32(shader.const_u32(value)?)?)
}

/// The memory semantics that a constant holds.
pub(super) fn ordering(shader: &Shader, value: Value) -> Option<Ordering> {
    shader.const_u32(value).map(Ordering::from_bits)
}

/// Adds an ALU operation, unless the types do not suit it.
pub(super) fn checked_alu(
    b: &mut Builder<'_>,
    op: AluOp,
    ty: Type,
    srcs: &[Value],
) -> Option<Value> {
    let inst = b.push(Op::Alu(op), ty, srcs);
    if b.check_types(inst).is_err() {
        b.remove(inst);
        return None;
    }
    Some(inst.value())
}
