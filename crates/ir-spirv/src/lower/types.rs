//! The type of the IR that stands for each opaque one.
//!
//! | SPIR-V | IR |
//! |---|---|
//! | bfloat16, an 8-bit float | `u16`, `u8` |
//! | a vector of two to four of those | a vector of their bits |
//! | any other vector | an array without gaps |
//! | an untyped pointer | a pointer to `u8`, with the same stride |

use ir_core::{Length, Scalar, Shader, Struct, Table, Type, TypeKind, Value};
use spirv::{Decoration, Op as Spv, StorageClass};

use super::operation::Operation;
use super::small_floats::SmallFloat;
use crate::tables;

/// The most components in a vector. This is the least `maxVectorComponents` that Vulkan allows.
const MAX_VECTOR_COMPONENTS: u32 = 1024;

/// Memory holds a `bool` in 32 bits.
const BOOL_BYTES: u32 = 4;

#[derive(Default)]
pub(super) struct TypeMap {
    known: Table<Type, Option<Type>>,
    /// The `ArrayStride` of each opaque type that has one.
    strides: Table<Type, Option<u32>>,
    /// Structs whose members are still to be mapped. Putting them off breaks cycles.
    unmapped_structs: Vec<Struct>,
}

impl TypeMap {
    /// Takes in a kept note, which may give a type its stride.
    pub(super) fn read_note(&mut self, note: &Operation) {
        if let (Some(Spv::Decorate), &[decoration, stride], &[target]) =
            (note.opcode, &note.words[..], &note.original_src_types[..])
            && decoration == Decoration::ArrayStride as u32
        {
            self.strides[target] = Some(stride);
        }
    }

    /// What stands for `ty`. A struct stands for itself, and has its members changed.
    pub(super) fn map(&mut self, shader: &mut Shader, ty: Type) -> Type {
        let mapped = self.map_outside_structs(shader, ty);
        while let Some(handle) = self.unmapped_structs.pop() {
            for position in 0..shader[handle].members.len() {
                let member = shader[handle].members[position].ty;
                shader[handle].members[position].ty = self.map_outside_structs(shader, member);
            }
        }
        mapped
    }

    fn map_outside_structs(&mut self, shader: &mut Shader, ty: Type) -> Type {
        if ty.is_numeric() {
            return ty;
        }
        if let Some(known) = self.known[ty] {
            return known;
        }
        let mapped = match shader.kind(ty) {
            TypeKind::Array(array) => {
                let element = self.map_outside_structs(shader, array.element);
                shader.array_type(element, array.length, array.stride)
            }
            TypeKind::Pointer(pointer) => {
                let pointee = self.map_outside_structs(shader, pointer.pointee);
                shader.strided_pointer_type(pointer.mode, pointee, pointer.stride)
            }
            TypeKind::Struct(handle) => {
                self.unmapped_structs.push(handle);
                ty
            }
            TypeKind::Opaque(declaration) => self.map_opaque(shader, ty, declaration).unwrap_or(ty),
            _ => ty,
        };
        self.known[ty] = Some(mapped);
        mapped
    }

    fn map_opaque(&self, shader: &mut Shader, ty: Type, declaration: Value) -> Option<Type> {
        let declared = Operation::read(shader, shader.resolve(declaration).inst())?;
        match declared.opcode? {
            Spv::TypeFloat => Some(SmallFloat::of(shader, ty)?.storage().into()),
            Spv::TypeVector | Spv::TypeVectorIdEXT => {
                let component = shader.ty(*declared.srcs.first()?);
                let scalar = match SmallFloat::of_scalar(shader, component) {
                    Some(format) => format.storage(),
                    None => component.scalar().filter(|_| component.is_scalar())?,
                };
                let count = match declared.srcs.get(1) {
                    Some(&count) => shader.const_u32(count)?,
                    None => *declared.words.first()?,
                };
                vector_type(shader, scalar, count)
            }
            Spv::TypeUntypedPointerKHR => {
                let class = StorageClass::from_u32(*declared.words.first()?)?;
                let mode = tables::mode_from_spirv(class)?;
                Some(shader.strided_pointer_type(mode, Scalar::U8.into(), self.strides[ty]))
            }
            _ => None,
        }
    }
}

fn vector_type(shader: &mut Shader, scalar: Scalar, count: u32) -> Option<Type> {
    match count {
        2..=Type::MAX_COMPONENTS => Some(Type::vector(scalar, count)),
        1..=MAX_VECTOR_COMPONENTS => {
            let stride = match scalar {
                Scalar::Bool => BOOL_BYTES,
                _ => scalar.bits() / 8,
            };
            Some(shader.array_type(scalar.into(), Length::Fixed(count), Some(stride)))
        }
        _ => None,
    }
}
