//! Constants, specialisation constants and global variables.

use ir_core::{BuiltIn, Mode, Op as IrOp, Scalar, Type, Value};
use spirv::{Decoration, Op};

use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first, number};
use crate::read::{Reader, limits};

/// Opcodes from here on belong to extensions, which may declare anything at module level. Below it,
/// `value_declaration` lists every opcode that may stand there.
const FIRST_EXTENSION_OPCODE: u32 = 4096;

impl<'w> Reader<'w> {
    pub(super) fn value_declaration(&mut self, inst: Instruction<'w>) -> Fallible {
        use Op::*;
        let op = match inst.op() {
            Some(op @ (Variable | Undef | ConstantNull | ConstantTrue | ConstantFalse))
            | Some(op @ (Constant | ConstantComposite | SpecConstantTrue | SpecConstantFalse))
            | Some(op @ (SpecConstant | SpecConstantComposite | SpecConstantOp))
            | Some(op @ (ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT)) => op,
            Some(ExtInst | CompositeExtract) if self.declared.in_graph => {
                return self.opaque_declaration(inst);
            }
            _ if inst.opcode >= FIRST_EXTENSION_OPCODE => {
                return self.opaque_declaration(inst);
            }
            _ => fault!("it cannot stand outside a function"),
        };
        let ([ty, id], operands) = first(inst.operands)?;
        let ty = self.ty(ty)?;
        let value = match op {
            Variable if !self.is_opaque(ty) => return self.variable(ty, id, operands),
            Undef => Some(self.shader.undef(ty)),
            ConstantNull => Some(self.shader.zero(ty)),
            SpecConstantOp => self.spec_expression(ty, operands)?,
            _ if self.is_opaque(ty) => None,
            ConstantComposite | SpecConstantComposite => {
                let parts = self.values(operands)?;
                Some(self.shader.composite(ty, &parts))
            }
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => self
                .replicate(ty, operands)?
                .map(|parts| self.shader.composite(ty, &parts)),
            ConstantTrue | ConstantFalse | Constant => {
                let Literal { scalar, bits } = literal(op, ty, operands)?;
                Some(self.shader.constant(scalar, bits))
            }
            // What is left is a scalar specialisation constant.
            _ => return self.spec_constant(id, literal(op, ty, operands)?),
        };
        match value {
            Some(value) => self.define_constant(id, value),
            None => self.opaque_declaration(inst),
        }
    }

    /// The value of an `OpSpecConstantOp`, if the IR models the operation that it wraps.
    fn spec_expression(&mut self, ty: Type, operands: &[u32]) -> Fallible<Option<Value>> {
        let ([opcode], operands) = first(operands)?;
        Op::from_u32(opcode).map_or(Ok(None), |op| self.arithmetic(op, ty, operands))
    }

    fn define_constant(&mut self, id: u32, value: Value) -> Fallible {
        self.record_origin(value.inst(), self.scopes.current());
        self.ids.define(id, Def::Value(value))?;
        // All equal plain constants are one value, which cannot keep the decorations of one.
        let is_shared = self.shader.is_constant(value) || self.shader.op(value) == IrOp::Undef;
        for annotation in self.annotations_of(id) {
            if annotation.decoration() == Some(Decoration::BuiltIn)
                && annotation.number()? == BuiltIn::WORKGROUP_SIZE.number()
            {
                self.declared.workgroup_size = Some(value);
            } else if !is_shared && annotation.flags().is_none() {
                self.keep_annotation(value, annotation);
            }
        }
        self.keep_name(id, value)
    }

    fn spec_constant(&mut self, id: u32, default: Literal) -> Fallible {
        let name = self.name_of(id)?;
        let spec = self.shader.add_spec(name, default.scalar, default.bits);
        let value = self.shader[spec].value();
        self.shader[spec].attrs = self.attrs_of(id, value)?;
        self.ids.define(id, Def::Value(value))
    }

    fn variable(&mut self, ty: Type, id: u32, operands: &[u32]) -> Fallible {
        self.declared.variables += 1;
        limits::GLOBALS.check(self.declared.variables)?;
        let Some(pointer) = self.shader.as_pointer(ty) else {
            fault!("its type is not a pointer")
        };
        if pointer.mode == Mode::Function {
            fault!("a variable of the Function storage class stands outside a function");
        }
        let name = self.name_of(id)?;
        let initializer = operands.get(1).map(|&id| self.value(id)).transpose()?;
        let variable = self
            .shader
            .add_variable(name, pointer.mode, pointer.pointee);
        let mut value = self.shader[variable].pointer();
        let attrs = self.attrs_of(id, value)?;
        self.note_qualifiers(attrs.qualifiers);
        self.shader[variable].attrs = attrs;
        self.shader[variable].initializer = initializer;
        // A variable's own pointer type has no stride, so a cast supplies it.
        if pointer.stride.is_some() {
            value = self.emit(IrOp::Cast, ty, &[value]);
        }
        self.ids.define(id, Def::Value(value))
    }
}

/// The value of a scalar constant, or the default of a specialisation constant.
#[derive(Clone, Copy)]
struct Literal {
    scalar: Scalar,
    bits: u64,
}

fn literal(op: Op, ty: Type, operands: &[u32]) -> Fallible<Literal> {
    let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) else {
        fault!("its value does not suit its type")
    };
    let is_bool = scalar == Scalar::Bool;
    let words = scalar.bits().div_ceil(u32::BITS) as usize;
    let bits = match op {
        Op::ConstantTrue | Op::SpecConstantTrue if is_bool => 1,
        Op::ConstantFalse | Op::SpecConstantFalse if is_bool => 0,
        Op::Constant | Op::SpecConstant if !is_bool && operands.len() == words => number(operands),
        _ => fault!("its value does not suit its type"),
    };
    Ok(Literal { scalar, bits })
}
