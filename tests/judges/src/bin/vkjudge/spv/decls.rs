//! A module's types, constants, decorations and global variables.

use super::module::{Inst, Module};
use super::types::{Image, MatrixLayout, Member, Type};
use crate::number::Number;
use spirv::{BuiltIn, Decoration, Dim, ImageFormat, Op, StorageClass};
use std::collections::HashMap;
use std::rc::Rc;

/// The length given to an array whose length expression is not understood.
const FALLBACK_LENGTH: u32 = 64;

pub(crate) struct Variable {
    pub(crate) id: u32,
    pub(crate) class: StorageClass,
    pub(crate) ty: Rc<Type>,
    /// Whether this is a storage buffer written the SPIR-V 1.0 way, in the `Uniform` class.
    pub(crate) buffer_block: bool,
}

#[derive(Default)]
pub(crate) struct Decls {
    types: HashMap<u32, Rc<Type>>,
    /// The low word of each scalar constant; a specialisation constant has its default.
    constants: HashMap<u32, u32>,
    decorations: HashMap<(u32, Option<u32>, Decoration), u32>,
    pub(crate) variables: Vec<Variable>,
}

impl Decls {
    pub(crate) fn new(module: &Module) -> Self {
        let mut decls = Self::default();
        // Addresses come first, because a struct may name one ahead of its declaration.
        let addresses = module.insts().filter(|inst| {
            inst.op == Op::TypePointer && inst.arg(1) == StorageClass::PhysicalStorageBuffer as u32
        });
        for inst in addresses {
            decls.declare(inst);
        }
        for inst in module.insts().take_while(|inst| inst.op != Op::Function) {
            decls.declare(inst);
        }
        decls
    }

    pub(crate) fn ty(&self, id: u32) -> Rc<Type> {
        self.types
            .get(&id)
            .cloned()
            .unwrap_or_else(|| Rc::new(Type::Other))
    }

    pub(crate) fn constant(&self, id: u32) -> Option<u32> {
        self.constants.get(&id).copied()
    }

    /// The first operand (0 if it has none) of a decoration on `id`.
    pub(crate) fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, None, decoration)).copied()
    }

    fn declare(&mut self, inst: Inst) {
        match inst.op {
            Op::Decorate => self.decorate(inst.arg(0), None, inst.arg(1), inst.arg(2)),
            Op::MemberDecorate => {
                self.decorate(inst.arg(0), Some(inst.arg(1)), inst.arg(2), inst.arg(3));
            }
            Op::Constant | Op::SpecConstant => {
                self.constants.insert(inst.arg(1), inst.arg(2));
            }
            Op::SpecConstantOp => {
                let value = self.evaluate(inst);
                self.constants
                    .extend(value.map(|value| (inst.arg(1), value)));
            }
            Op::Variable => {
                if let (Some(class), Type::Pointer(ty)) =
                    (StorageClass::from_u32(inst.arg(2)), &*self.ty(inst.arg(0)))
                {
                    let buffer_block = self
                        .decoration(inst.arg(0), Decoration::BufferBlock)
                        .is_some();
                    self.variables.push(Variable {
                        id: inst.arg(1),
                        class,
                        ty: ty.clone(),
                        buffer_block,
                    });
                }
            }
            _ => {
                if let Some(ty) = self.read_type(inst) {
                    self.types.insert(inst.arg(0), Rc::new(ty));
                    self.inherit_buffer_block(inst);
                }
            }
        }
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, decoration: u32, value: u32) {
        if let Some(decoration) = Decoration::from_u32(decoration) {
            self.decorations.insert((id, member, decoration), value);
        }
    }

    /// Carries `BufferBlock` from a struct up to the arrays of it and pointers to it.
    fn inherit_buffer_block(&mut self, inst: Inst) {
        let inner = match inst.op {
            Op::TypeArray | Op::TypeRuntimeArray => inst.arg(1),
            Op::TypePointer => inst.arg(2),
            _ => return,
        };
        if self.decoration(inner, Decoration::BufferBlock).is_some() {
            self.decorations
                .insert((inst.arg(0), None, Decoration::BufferBlock), 0);
        }
    }

    /// The value of an `OpSpecConstantOp`, if it is simple arithmetic on known constants.
    fn evaluate(&self, inst: Inst) -> Option<u32> {
        let left = self.constant(inst.arg(3))?;
        let right = self.constant(inst.arg(4))?;
        match Op::from_u32(inst.arg(2))? {
            Op::IAdd => left.checked_add(right),
            Op::ISub => left.checked_sub(right),
            Op::IMul => left.checked_mul(right),
            Op::UDiv | Op::SDiv => left.checked_div(right),
            _ => None,
        }
    }

    fn vector(&self, id: u32) -> Option<(Number, u32)> {
        match *self.ty(id) {
            Type::Vector { number, lanes } => Some((number, lanes)),
            _ => None,
        }
    }

    fn read_type(&self, inst: Inst) -> Option<Type> {
        let bytes = (inst.arg(1) / 8) as u8;
        Some(match inst.op {
            Op::TypeBool => Type::Vector {
                number: Number::Uint(4),
                lanes: 1,
            },
            Op::TypeInt if inst.arg(2) == 0 => Type::Vector {
                number: Number::Uint(bytes),
                lanes: 1,
            },
            Op::TypeInt => Type::Vector {
                number: Number::Sint(bytes),
                lanes: 1,
            },
            Op::TypeFloat => Type::Vector {
                number: Number::Float(bytes),
                lanes: 1,
            },
            Op::TypeVector => Type::Vector {
                number: self.vector(inst.arg(1))?.0,
                lanes: inst.arg(2),
            },
            Op::TypeMatrix => {
                let (number, rows) = self.vector(inst.arg(1))?;
                Type::Matrix {
                    number,
                    rows,
                    columns: inst.arg(2),
                }
            }
            Op::TypeArray | Op::TypeRuntimeArray => Type::Array {
                element: self.ty(inst.arg(1)),
                length: (inst.op == Op::TypeArray)
                    .then(|| self.constant(inst.arg(2)).unwrap_or(FALLBACK_LENGTH)),
                stride: self
                    .decoration(inst.arg(0), Decoration::ArrayStride)
                    .unwrap_or(0),
            },
            Op::TypeStruct => Type::Struct(
                (0..)
                    .zip(inst.rest(1))
                    .map(|(index, &ty)| self.member(inst.arg(0), index, ty))
                    .collect(),
            ),
            Op::TypeImage => Type::Image(Image {
                number: self.vector(inst.arg(1))?.0,
                dim: Dim::from_u32(inst.arg(2))?,
                arrayed: inst.arg(4) == 1,
                multisampled: inst.arg(5) == 1,
                storage: inst.arg(6) == 2,
                format: ImageFormat::from_u32(inst.arg(7))?,
            }),
            Op::TypeSampledImage => match *self.ty(inst.arg(1)) {
                Type::Image(image) => Type::SampledImage(image),
                _ => return None,
            },
            Op::TypeSampler => Type::Sampler,
            Op::TypeAccelerationStructureKHR => Type::AccelerationStructure,
            Op::TypePointer if inst.arg(1) == StorageClass::PhysicalStorageBuffer as u32 => {
                Type::Address {
                    pointee: inst.arg(2),
                    stride: self.decoration(inst.arg(0), Decoration::ArrayStride),
                }
            }
            Op::TypePointer => Type::Pointer(self.ty(inst.arg(2))),
            _ => return None,
        })
    }

    fn member(&self, parent: u32, index: u32, ty: u32) -> Member {
        let get = |decoration| {
            self.decorations
                .get(&(parent, Some(index), decoration))
                .copied()
        };
        Member {
            ty: self.ty(ty),
            offset: get(Decoration::Offset).unwrap_or(0),
            matrix: MatrixLayout {
                stride: get(Decoration::MatrixStride).unwrap_or(0),
                row_major: get(Decoration::RowMajor).is_some(),
            },
            builtin: get(Decoration::BuiltIn).and_then(BuiltIn::from_u32),
            location: get(Decoration::Location),
        }
    }
}
