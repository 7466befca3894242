//! The sizes of types, and where their scalars lie.
//!
//! A type has two sizes. In registers it takes one *cell* for each scalar, pointer or handle that
//! it holds. In memory it takes bytes, by the offsets and strides that the source declares.

use ir_core::{Attr, Length, Member, Qualifiers, Scalar, Shader, Table, Type, TypeKind, Value};

use super::opaque_type::{Count, OpaqueType};
use crate::inputs::seed::Role;
use crate::inputs::world::stored_bits;

/// The [`TypeSize::parts`] of a run-time array.
pub(crate) const UNSIZED: u32 = u32::MAX;
/// The suffixes that name a vector's components.
pub(crate) const COMPONENT_NAMES: [&str; 4] = [".x", ".y", ".z", ".w"];

/// The size of a type, once specialisation constants have values. Sizes saturate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TypeSize {
    /// How many scalars, pointers and handles it holds.
    pub(crate) cells: u32,
    /// Its size where the source gives no layout: the scalar block layout.
    pub(crate) bytes: u32,
    /// Zero until the type is measured.
    align: u32,
    /// How many members, elements, columns or components it has.
    pub(crate) parts: u32,
}

impl TypeSize {
    const EMPTY: Self = Self {
        cells: 0,
        bytes: 0,
        align: 1,
        parts: 0,
    };

    fn one_cell(bytes: u32) -> Self {
        Self {
            cells: 1,
            bytes,
            align: bytes,
            parts: 0,
        }
    }

    /// The size of `count` of these in a row.
    fn repeated(self, count: u32) -> Self {
        Self {
            cells: self.cells.saturating_mul(count),
            bytes: self.bytes.saturating_mul(count),
            align: self.align,
            parts: count,
        }
    }
}

/// A member of a struct, and how it lies in memory.
#[derive(Clone, Copy)]
pub(crate) struct MemberLayout<'s> {
    pub(crate) decl: &'s Member,
    /// In bytes, from the start of the struct.
    pub(crate) offset: u32,
    pub(crate) matrix: MatrixLayout,
}

/// How the matrices under one member of a struct lie in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MatrixLayout {
    stride: Option<u32>,
    row_major: bool,
}

/// One scalar, pointer or handle in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredCell {
    pub(crate) address: u64,
    /// `None` for an image or a sampler.
    pub(crate) scalar: Option<Scalar>,
    pub(crate) role: Role,
}

/// The sizes of one shader's types.
pub(crate) struct Types<'s> {
    pub(crate) shader: &'s Shader,
    sizes: Table<Type, TypeSize>,
}

impl<'s> Types<'s> {
    pub(crate) fn new(shader: &'s Shader) -> Self {
        Self {
            shader,
            sizes: Table::new(),
        }
    }

    /// Works out the sizes of `ty` and its parts, but not of what it points at. `length` gives the
    /// value of a specialisation constant that sizes an array.
    pub(crate) fn measure(&mut self, ty: Type, length: &dyn Fn(Value) -> u32) -> TypeSize {
        if self.sizes[ty].align != 0 {
            return self.sizes[ty];
        }
        let shader = self.shader;
        let size = match shader.kind(ty) {
            TypeKind::Void => TypeSize::EMPTY,
            TypeKind::Scalar(scalar) => TypeSize::one_cell(stored_bits(scalar) / 8),
            TypeKind::Vector(scalar, count) => self.measure(scalar.into(), length).repeated(count),
            TypeKind::Matrix(column, count) => self.measure(column, length).repeated(count),
            TypeKind::Array(array) => {
                let count = match array.length {
                    Length::Fixed(count) => count,
                    Length::Spec(value) => length(value),
                    Length::Runtime => UNSIZED,
                };
                self.measure(array.element, length).repeated(count)
            }
            TypeKind::Struct(handle) => {
                let mut whole = TypeSize::EMPTY;
                for member in &shader[handle].members {
                    let part = self.measure(member.ty, length);
                    whole.cells = whole.cells.saturating_add(part.cells);
                    whole.bytes = round_up(whole.bytes, part.align).saturating_add(part.bytes);
                    whole.align = whole.align.max(part.align);
                    whole.parts += 1;
                }
                whole.bytes = round_up(whole.bytes, whole.align);
                whole
            }
            TypeKind::Pointer(_) => TypeSize::one_cell(8),
            _ => match OpaqueType::of(shader, ty) {
                Some(OpaqueType::Float(format)) => TypeSize::one_cell(format.storage().bits() / 8),
                Some(OpaqueType::Vector { component, count }) => {
                    self.measure(component, length).repeated(match count {
                        Count::Fixed(count) => count,
                        Count::Constant(value) => length(value),
                    })
                }
                Some(OpaqueType::UntypedPointer(_)) => TypeSize::one_cell(8),
                // An image, a sampler or another handle.
                None => TypeSize::one_cell(4),
            },
        };
        self.sizes[ty] = size;
        size
    }

    /// The size of a type that has been measured.
    #[inline]
    pub(crate) fn size(&self, ty: Type) -> TypeSize {
        self.sizes[ty]
    }

    /// The type of the elements, columns or components of `ty`, which may be an opaque vector.
    pub(crate) fn element(&self, ty: Type) -> Option<Type> {
        match OpaqueType::of(self.shader, ty) {
            Some(OpaqueType::Vector { component, .. }) => Some(component),
            _ => self.shader.element_type(ty),
        }
    }

    /// The cells that come before part `index` of `ty`.
    pub(crate) fn cells_before(&self, ty: Type, index: u32) -> u32 {
        let cells = |ty| self.size(ty).cells;
        match self.shader.as_struct(ty) {
            Some(decl) => {
                let before = decl.members.iter().take(index as usize);
                before.fold(0, |sum, member| sum.saturating_add(cells(member.ty)))
            }
            None => self.element(ty).map_or(0, cells).saturating_mul(index),
        }
    }

    /// The members of `ty`. It has none unless it is a struct.
    pub(crate) fn members(&self, ty: Type) -> impl Iterator<Item = MemberLayout<'s>> {
        let members = self
            .shader
            .as_struct(ty)
            .map_or(&[][..], |decl| &decl.members);
        let mut end = 0;
        members.iter().map(move |decl| {
            let size = self.size(decl.ty);
            let packed_offset = round_up(end, size.align);
            let offset = decl.attrs.get(Attr::Offset).unwrap_or(packed_offset);
            end = offset.saturating_add(size.bytes);
            let stride = decl.attrs.get(Attr::MatrixStride);
            let stride = stride.filter(|_| self.shader.without_arrays(decl.ty).is_matrix());
            let row_major = stride.is_some() && decl.attrs.has(Qualifiers::ROW_MAJOR);
            MemberLayout {
                decl,
                offset,
                matrix: MatrixLayout { stride, row_major },
            }
        })
    }

    /// The bytes from one element, column or component of `ty` to the next.
    pub(crate) fn stride(&self, ty: Type, matrix: MatrixLayout) -> u32 {
        let packed = self.element(ty).map_or(0, |part| self.size(part).bytes);
        match self.shader.kind(ty) {
            TypeKind::Array(array) => array.stride.unwrap_or(packed),
            // In a row-major matrix the columns are one scalar apart, and a column's components lie
            // in different rows.
            TypeKind::Matrix(..) if matrix.row_major => ty.bits() / 8,
            TypeKind::Matrix(..) => matrix.stride.unwrap_or(packed),
            TypeKind::Vector(..) if matrix.row_major => matrix.stride.unwrap_or(packed),
            _ => packed,
        }
    }

    /// The bytes from the start of a `ty` to the end of its last scalar, in its declared layout.
    pub(crate) fn span(&self, ty: Type, matrix: MatrixLayout) -> u32 {
        if self.shader.as_struct(ty).is_some() {
            let ends = self.members(ty).map(|member| {
                member
                    .offset
                    .saturating_add(self.span(member.decl.ty, member.matrix))
            });
            return ends.max().unwrap_or(0);
        }
        let Some(part) = self.element(ty) else {
            return self.size(ty).bytes;
        };
        let before_last = self.size(ty).parts.saturating_sub(1);
        let last_start = self.stride(ty, matrix).saturating_mul(before_last);
        last_start.saturating_add(self.span(part, matrix))
    }

    /// Adds to `list` the cells of a `ty` at `address`. If it is a column of a matrix, `column` says
    /// which.
    pub(crate) fn list_stored(
        &self,
        ty: Type,
        matrix: MatrixLayout,
        address: u64,
        column: Option<u32>,
        list: &mut Vec<StoredCell>,
    ) {
        if self.size(ty).cells == 0 {
            return;
        }
        let cell = |address, scalar, role| StoredCell {
            address,
            scalar,
            role,
        };
        let address_of_part = |index: u32| {
            address.wrapping_add(u64::from(index) * u64::from(self.stride(ty, matrix)))
        };
        match self.shader.kind(ty) {
            TypeKind::Scalar(scalar) => list.push(cell(address, Some(scalar), Role::Plain)),
            TypeKind::Pointer(_) => list.push(cell(address, Some(Scalar::U64), Role::Address)),
            TypeKind::Vector(scalar, count) => {
                for row in 0..count {
                    let role = Role::of_component(column, row);
                    list.push(cell(address_of_part(row), Some(scalar), role));
                }
            }
            TypeKind::Matrix(column_type, count) => {
                for column in 0..count {
                    self.list_stored(
                        column_type,
                        matrix,
                        address_of_part(column),
                        Some(column),
                        list,
                    );
                }
            }
            TypeKind::Array(array) => {
                for index in 0..self.size(ty).parts {
                    self.list_stored(array.element, matrix, address_of_part(index), None, list);
                }
            }
            TypeKind::Struct(_) => {
                for member in self.members(ty) {
                    let address = address.wrapping_add(member.offset.into());
                    self.list_stored(member.decl.ty, member.matrix, address, None, list);
                }
            }
            _ => match OpaqueType::of(self.shader, ty) {
                Some(OpaqueType::Float(format)) => {
                    list.push(cell(address, Some(format.storage()), Role::Small(format)));
                }
                Some(OpaqueType::Vector { component, .. }) => {
                    for index in 0..self.size(ty).parts {
                        self.list_stored(component, matrix, address_of_part(index), None, list);
                    }
                }
                Some(OpaqueType::UntypedPointer(_)) => {
                    list.push(cell(address, Some(Scalar::U64), Role::Address))
                }
                None => list.push(cell(address, None, Role::Plain)),
            },
        }
    }

    /// The path from a `ty` to the scalar at byte `offset`, such as `.lights[2].color.y`.
    pub(crate) fn path_to_byte(&self, mut ty: Type, mut offset: u64) -> String {
        let mut path = String::new();
        let mut matrix = MatrixLayout::default();
        loop {
            if let Some(element) = self.element(ty) {
                let stride = u64::from(self.stride(ty, matrix).max(1));
                let index = match matrix.stride {
                    // The position within the row says which column it is.
                    Some(row_bytes) if matrix.row_major && ty.is_matrix() => {
                        offset % u64::from(row_bytes.max(1)) / stride
                    }
                    _ => offset / stride,
                };
                path += &part_name(ty, index);
                ty = element;
                offset -= index * stride;
                continue;
            }
            // Members need not be declared in the order of their offsets.
            let members = self.members(ty).enumerate();
            let started = members.filter(|(_, member)| u64::from(member.offset) <= offset);
            let Some((index, member)) = started.max_by_key(|(_, member)| member.offset) else {
                break;
            };
            path += &member_name(self.shader, member.decl, index);
            ty = member.decl.ty;
            matrix = member.matrix;
            offset -= u64::from(member.offset);
        }
        if offset != 0 {
            path += &format!("+{offset}");
        }
        path
    }

    /// The path from a `ty` to its cell number `cell`.
    pub(crate) fn path_to_cell(&self, mut ty: Type, mut cell: u32) -> String {
        let shader = self.shader;
        let mut path = String::new();
        loop {
            let has_started = |&index: &u32| self.cells_before(ty, index) <= cell;
            let Some(index) = (0..self.size(ty).parts).take_while(has_started).last() else {
                return path;
            };
            path += &match shader.as_struct(ty) {
                Some(decl) => member_name(shader, &decl.members[index as usize], index as usize),
                None => part_name(ty, index.into()),
            };
            cell -= self.cells_before(ty, index);
            ty = shader.part_type(ty, index).unwrap_or_default();
        }
    }
}

fn part_name(whole: Type, index: u64) -> String {
    match COMPONENT_NAMES.get(index as usize) {
        Some(&letter) if whole.is_vector() => letter.to_owned(),
        _ => format!("[{index}]"),
    }
}

fn member_name(shader: &Shader, member: &Member, index: usize) -> String {
    match shader.name(member.name) {
        "" => format!(".{index}"),
        name => format!(".{name}"),
    }
}

pub(crate) fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}
