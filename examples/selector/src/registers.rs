//! Virtual registers, and which of them hold each value.

use std::collections::HashMap;
use std::fmt::{self, Display};

use crate::api::ir_core::{Flags, Handle, Op, Shader, Type, Value};

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum File {
    /// A number for each invocation.
    General,
    /// A number for the whole subgroup.
    Uniform,
    /// A boolean for each invocation.
    Predicate,
    /// A boolean for the whole subgroup.
    UniformPredicate,
    /// What only the driver knows the shape of, such as a ray query.
    Object,
}

/// Where one scalar is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Register(File, u32),
    /// A constant's bits.
    Immediate(u64),
    Undefined,
    /// Something of the module that a feature which is left to the driver names, such as a variable
    /// or a format string. The number is its handle.
    Symbol(usize),
}

/// The operands of each value of one function.
pub(crate) struct Registers<'s> {
    shader: &'s Shader,
    operands: HashMap<Value, Vec<Operand>>,
    /// All files share one numbering, in order of definition.
    count: u32,
}

impl<'s> Registers<'s> {
    pub(crate) fn new(shader: &'s Shader) -> Self {
        Self {
            shader,
            operands: HashMap::new(),
            count: 0,
        }
    }

    pub(crate) fn fresh(&mut self, file: File) -> Operand {
        self.count += 1;
        Operand::Register(file, self.count - 1)
    }

    /// Gives each scalar of `value` a register of its own.
    pub(crate) fn define(&mut self, value: Value) -> Vec<Operand> {
        let is_uniform = self.shader.flags(value).contains(Flags::UNIFORM);
        let mut operands = Vec::new();
        for ty in scalars(self.shader, self.shader.ty(value)) {
            operands.push(self.fresh(match (ty, is_uniform) {
                _ if !ty.is_numeric() => File::Object,
                (Type::BOOL, false) => File::Predicate,
                (Type::BOOL, true) => File::UniformPredicate,
                (_, false) => File::General,
                (_, true) => File::Uniform,
            }));
        }
        self.alias(value, operands.clone());
        operands
    }

    /// Says that `value` is in `operands` already, so that it needs no instruction.
    ///
    /// A parameter's register is written again on each trip of its loop, but that cannot change a
    /// value that is still wanted: a value leaves its construct only by being copied to a parameter.
    pub(crate) fn alias(&mut self, value: Value, operands: Vec<Operand>) {
        self.operands.insert(value, operands);
    }

    /// Where each scalar of `value` is.
    ///
    /// # Panics
    /// If `value` is a result or a parameter that has not been defined yet.
    pub(crate) fn of(&self, value: Value) -> Vec<Operand> {
        let shader = self.shader;
        if !shader.is_global(value) {
            return self.operands[&value].clone();
        }
        let each = |operand| vec![operand; scalars(shader, shader.ty(value)).len()];
        match (shader.op(value), shader.const_bits(value)) {
            (_, Some(bits)) => vec![Operand::Immediate(bits)],
            (Op::Composite, _) => shader.srcs(value).flat_map(|part| self.of(part)).collect(),
            (Op::Null, _) => each(Operand::Immediate(0)),
            (Op::Undef, _) => each(Operand::Undefined),
            _ => vec![Operand::Symbol(value.index())],
        }
    }
}

/// The type of each register that a value of type `ty` takes.
pub(crate) fn scalars(shader: &Shader, ty: Type) -> Vec<Type> {
    if ty == Type::VOID {
        return Vec::new();
    }
    let Some(count) = shader.part_count(ty) else {
        return vec![ty];
    };
    let parts = (0..count).filter_map(|index| shader.part_type(ty, index));
    parts.flat_map(|part| scalars(shader, part)).collect()
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Register(File::General, number) => write!(f, "r{number}"),
            Self::Register(File::Uniform, number) => write!(f, "ur{number}"),
            Self::Register(File::Predicate, number) => write!(f, "p{number}"),
            Self::Register(File::UniformPredicate, number) => write!(f, "up{number}"),
            Self::Register(File::Object, number) => write!(f, "o{number}"),
            Self::Immediate(bits) => write!(f, "{bits:#x}"),
            Self::Undefined => f.write_str("_"),
            Self::Symbol(number) => write!(f, "@{number}"),
        }
    }
}
