//! The sizes of types, and where their scalars lie.

use ir_core::{Attr, Length, Member, Qualifiers, Scalar, Shader, Table, Type, TypeKind, Value};

use crate::inputs::seed::Role;
use crate::inputs::world::stored_bits;

/// The size of a type, once specialisation constants have values. Sizes saturate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    /// How many scalars, pointers and handles it holds.
    pub(crate) cells: u32,
    /// Its size and alignment where the source gives no layout: the scalar block layout.
    pub(crate) bytes: u32,
    align: u32,
    /// How many parts it has. A run-time array has no limit.
    pub(crate) parts: u32,
}

/// How the matrices under one member of a struct lie in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MatrixLayout {
    stride: Option<u32>,
    row_major: bool,
}

/// One scalar, pointer or handle in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub(crate) address: u64,
    /// `None` for an image or a sampler.
    pub(crate) scalar: Option<Scalar>,
    pub(crate) role: Role,
}

pub(crate) struct Types<'s> {
    pub(crate) shader: &'s Shader,
    shapes: Table<Type, Shape>,
}

impl<'s> Types<'s> {
    pub(crate) fn new(shader: &'s Shader) -> Self {
        Self {
            shader,
            shapes: Table::new(),
        }
    }

    /// Works out the shapes of `ty` and its parts, but not of what it points at.
    pub(crate) fn measure(&mut self, ty: Type, length: &dyn Fn(Value) -> u32) -> Shape {
        if self.shapes[ty].align != 0 {
            return self.shapes[ty];
        }
        let single = |bytes| Shape {
            cells: 1,
            bytes,
            align: bytes,
            parts: 0,
        };
        let repeat = |part: Shape, parts: u32| Shape {
            cells: part.cells.saturating_mul(parts),
            bytes: part.bytes.saturating_mul(parts),
            align: part.align,
            parts,
        };
        let shader = self.shader;
        let shape = match shader.kind(ty) {
            TypeKind::Void => Shape {
                align: 1,
                ..Shape::default()
            },
            TypeKind::Scalar(scalar) => single(stored_bits(scalar) / 8),
            TypeKind::Vector(scalar, count) => repeat(self.measure(scalar.into(), length), count),
            TypeKind::Matrix(column, count) => repeat(self.measure(column, length), count),
            TypeKind::Array(array) => {
                let count = match array.length {
                    Length::Fixed(count) => count,
                    Length::Spec(value) => length(value),
                    Length::Runtime => u32::MAX,
                };
                repeat(self.measure(array.element, length), count)
            }
            TypeKind::Struct(handle) => {
                let mut whole = Shape {
                    align: 1,
                    ..Shape::default()
                };
                for member in &shader[handle].members {
                    let part = self.measure(member.ty, length);
                    whole.cells = whole.cells.saturating_add(part.cells);
                    whole.bytes = round_up(whole.bytes, part.align).saturating_add(part.bytes);
                    whole.align = whole.align.max(part.align);
                    whole.parts += 1;
                }
                Shape {
                    bytes: round_up(whole.bytes, whole.align),
                    ..whole
                }
            }
            TypeKind::Pointer(_) => single(8),
            _ => single(4),
        };
        self.shapes[ty] = shape;
        shape
    }

    #[inline]
    pub(crate) fn shape(&self, ty: Type) -> Shape {
        self.shapes[ty]
    }

    /// The cells that come before part `index` of `ty`.
    pub(crate) fn cells_before(&self, ty: Type, index: u32) -> u32 {
        let cells = |ty| self.shape(ty).cells;
        match self.shader.as_struct(ty) {
            Some(decl) => {
                let before = decl.members.iter().take(index as usize);
                before.fold(0, |sum, member| sum.saturating_add(cells(member.ty)))
            }
            None => self
                .shader
                .element_type(ty)
                .map_or(0, cells)
                .saturating_mul(index),
        }
    }

    /// Each member of a struct, with its byte offset and the layout of its matrices.
    pub(crate) fn members(
        &self,
        ty: Type,
    ) -> impl Iterator<Item = (&'s Member, u32, MatrixLayout)> {
        let members = self
            .shader
            .as_struct(ty)
            .map_or(&[][..], |decl| &decl.members);
        members.iter().scan(0, |end: &mut u32, member| {
            let shape = self.shape(member.ty);
            let offset = member
                .attrs
                .get(Attr::Offset)
                .unwrap_or(round_up(*end, shape.align));
            *end = offset.saturating_add(shape.bytes);
            let stride = member.attrs.get(Attr::MatrixStride);
            let stride = stride.filter(|_| self.shader.without_arrays(member.ty).is_matrix());
            let row_major = stride.is_some() && member.attrs.has(Qualifiers::ROW_MAJOR);
            Some((member, offset, MatrixLayout { stride, row_major }))
        })
    }

    /// The bytes from one element, column or component of `ty` to the next.
    pub(crate) fn stride(&self, ty: Type, matrix: MatrixLayout) -> u32 {
        let packed = self
            .shader
            .element_type(ty)
            .map_or(0, |part| self.shape(part).bytes);
        match self.shader.kind(ty) {
            TypeKind::Array(array) => array.stride.unwrap_or(packed),
            TypeKind::Matrix(..) if matrix.row_major => ty.bits() / 8,
            TypeKind::Matrix(..) => matrix.stride.unwrap_or(packed),
            _ => matrix.stride.filter(|_| matrix.row_major).unwrap_or(packed),
        }
    }

    /// Lists the cells of a `ty` at `address`. If it is a column of a matrix, `column` says which.
    pub(crate) fn list_stored(
        &self,
        (ty, matrix): (Type, MatrixLayout),
        address: u64,
        column: Option<u32>,
        list: &mut Vec<Stored>,
    ) {
        let mut push = |scalar, role| {
            list.push(Stored {
                address,
                scalar,
                role,
            })
        };
        let part_at = |index: u32| {
            address.wrapping_add(u64::from(index) * u64::from(self.stride(ty, matrix)))
        };
        match self.shader.kind(ty) {
            _ if self.shape(ty).cells == 0 => {}
            TypeKind::Scalar(scalar) => push(Some(scalar), Role::Plain),
            TypeKind::Pointer(_) => push(Some(Scalar::U64), Role::Address),
            TypeKind::Vector(scalar, count) => list.extend((0..count).map(|row| Stored {
                address: part_at(row),
                scalar: Some(scalar),
                role: column.map_or(Role::Plain, |column| Role::Matrix {
                    diagonal: column == row,
                }),
            })),
            TypeKind::Struct(_) => {
                for (member, offset, matrix) in self.members(ty) {
                    self.list_stored(
                        (member.ty, matrix),
                        address.wrapping_add(offset.into()),
                        None,
                        list,
                    );
                }
            }
            _ => match self.shader.element_type(ty) {
                Some(part) => (0..self.shape(ty).parts).for_each(|index| {
                    let column = ty.is_matrix().then_some(index);
                    self.list_stored((part, matrix), part_at(index), column, list);
                }),
                None => push(None, Role::Plain),
            },
        }
    }

    /// The path from a `ty` to the scalar at `offset`, such as `.lights[2].color.y`.
    pub(crate) fn path_to(&self, mut ty: Type, mut offset: u64) -> String {
        let (mut path, mut matrix) = (String::new(), MatrixLayout::default());
        loop {
            if let Some(part) = self.shader.element_type(ty) {
                let stride = u64::from(self.stride(ty, matrix).max(1));
                let within = matrix.stride.filter(|_| matrix.row_major && ty.is_matrix());
                let index = within.map_or(offset, |row| offset % u64::from(row.max(1))) / stride;
                path += &part_name(ty, index);
                (ty, offset) = (part, offset - index * stride);
                continue;
            }
            let before = self
                .members(ty)
                .enumerate()
                .filter(|(_, it)| u64::from(it.1) <= offset);
            let Some((index, (member, start, layout))) = before.max_by_key(|(_, it)| it.1) else {
                return if offset == 0 {
                    path
                } else {
                    format!("{path}+{offset}")
                };
            };
            path += &member_name(self.shader, member, index);
            (ty, matrix, offset) = (member.ty, layout, offset - u64::from(start));
        }
    }
}

pub(crate) fn part_name(whole: Type, index: u64) -> String {
    match [".x", ".y", ".z", ".w"].get(index as usize) {
        Some(&letter) if whole.is_vector() => letter.to_owned(),
        _ => format!("[{index}]"),
    }
}

pub(crate) fn member_name(shader: &Shader, member: &Member, index: usize) -> String {
    match shader.name(member.name) {
        "" => format!(".{index}"),
        name => format!(".{name}"),
    }
}

pub(crate) fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}
