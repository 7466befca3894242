//! Types. Most values are scalars or vectors; a sparse access gives a struct, and the features that
//! are left to the driver have the rest.

use std::collections::HashMap;
use std::ffi::{CString, c_char};

use slotwise::ir_core::{Shader, Type, TypeKind, Value};

use super::{SlotwiseCode, numbers, optional_id};
use crate::SLOTWISE_NONE;
use crate::boundary::{Growing, Output, c_string, describe, item, required};
use crate::error::SlotwiseStatus;

/// What a type is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum SlotwiseTypeKind {
    /// No value.
    Void = 0,
    /// One component.
    Scalar = 1,
    /// `part_count` components of the type `element`.
    Vector = 2,
    /// `part_count` columns of the type `element`.
    Matrix = 3,
    /// `part_count` elements of the type `element`, or an unknown number if that is 0.
    Array = 4,
    /// `part_count` members, whose types are `members`.
    Struct = 5,
    /// A pointer to the type `element`.
    Pointer = 6,
    /// Anything else, such as a ray query.
    Opaque = 7,
}

/// The type of a value. What it lacks is null, or SLOTWISE_NONE where 0 could be meant.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseType {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// What it is.
    pub kind: SlotwiseTypeKind,
    /// For a scalar, a vector or a matrix, its `SlotwiseScalar`. Otherwise 0.
    pub scalar: u32,
    /// How many parts it has.
    pub part_count: u32,
    /// The type of each part, or of what it points at.
    pub element: u32,
    /// The type of each member.
    pub members: *const u32,
    /// As text IR spells it.
    pub name: *const c_char,
    /// For an opaque type, the value that is its declaration in SPIR-V.
    pub declaration: u32,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseType {}

struct TypeRecord {
    ty: Type,
    name: CString,
    element: u32,
    members: Vec<u32>,
}

/// The types that the code uses. An id is a position here.
#[derive(Default)]
pub(super) struct Types {
    records: Vec<TypeRecord>,
    ids: HashMap<Type, u32>,
}

impl Types {
    /// The id of `ty`. Adds it and its parts if they are new, and what declares them to `declarations`.
    pub(super) fn add(&mut self, shader: &Shader, ty: Type, declarations: &mut Vec<Value>) -> u32 {
        let mut next = self.records.len();
        let id = self.reserve(shader, ty);
        // Structs can point at each other in a chain of any length, so this is no recursion.
        while let Some(&TypeRecord { ty, .. }) = self.records.get(next) {
            let mut element = shader.element_type(ty);
            match shader.kind(ty) {
                TypeKind::Pointer(pointer) => element = Some(pointer.pointee),
                TypeKind::Opaque(declaration) => declarations.push(declaration),
                TypeKind::Struct(handle) => {
                    let members = shader[handle].members.iter();
                    let ids = members
                        .map(|member| self.reserve(shader, member.ty))
                        .collect();
                    self.records[next].members = ids;
                }
                _ => {}
            }
            if let Some(element) = element {
                self.records[next].element = self.reserve(shader, element);
            }
            next += 1;
        }
        id
    }

    /// The id of `ty`. If it is new, its record has no parts yet.
    fn reserve(&mut self, shader: &Shader, ty: Type) -> u32 {
        *self.ids.entry(ty).or_insert_with(|| {
            self.records.push(TypeRecord {
                ty,
                name: c_string(shader.type_name(ty)),
                element: SLOTWISE_NONE,
                members: Vec::new(),
            });
            self.records.len() as u32 - 1
        })
    }
}

/// Fills `info` with the type that has this `id`.
///
/// `code` owns what that points at. Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_type(
    code: Option<&SlotwiseCode>,
    id: u32,
    info: *mut SlotwiseType,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(info) }, || {
        let code = required(code, "code")?;
        let record = item(&code.tables().types.records, id as usize)?;
        let kind = code.shader.kind(record.ty);
        Ok(SlotwiseType {
            struct_size: 0,
            kind: match kind {
                TypeKind::Void => SlotwiseTypeKind::Void,
                TypeKind::Scalar(_) => SlotwiseTypeKind::Scalar,
                TypeKind::Vector(..) => SlotwiseTypeKind::Vector,
                TypeKind::Matrix(..) => SlotwiseTypeKind::Matrix,
                TypeKind::Array(_) => SlotwiseTypeKind::Array,
                TypeKind::Struct(_) => SlotwiseTypeKind::Struct,
                TypeKind::Pointer(_) => SlotwiseTypeKind::Pointer,
                _ => SlotwiseTypeKind::Opaque,
            },
            scalar: record.ty.scalar().map_or(0, numbers::of),
            part_count: code.shader.part_count(record.ty).unwrap_or(0),
            element: record.element,
            members: match kind {
                TypeKind::Struct(_) => record.members.as_ptr(),
                _ => std::ptr::null(),
            },
            name: record.name.as_ptr(),
            declaration: optional_id(match kind {
                TypeKind::Opaque(declaration) => Some(declaration),
                _ => None,
            }),
        })
    })
}
