//! Flattens a buffer's type into its numbers, each with a guess at what it is for.

use super::resource::ResourceId;
use crate::number::Number;
use crate::spv::types::{MatrixLayout, Type};

/// Elements given to a runtime array, unless that would pass `RUNTIME_BYTES`.
const RUNTIME_LENGTH: u32 = 1024;
const RUNTIME_BYTES: u32 = 128 << 10;

/// What a number is for, which decides the values it gets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Scalar,
    Lane,
    /// The fourth lane of a vector, which is often a homogeneous coordinate.
    LastLane,
    Diagonal,
    OffDiagonal,
    /// The fourth row or column of a matrix: translation or perspective.
    Border,
    Position {
        vertex: u16,
        axis: u8,
    },
    Attribute,
    Texel,
    /// An attachment's content before the draw.
    Background,
    /// The device address of another resource.
    Address(ResourceId),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) offset: u32,
    pub(crate) number: Number,
    pub(crate) role: Role,
}

impl Field {
    pub(crate) fn end(&self) -> u32 {
        self.offset + self.number.size()
    }
}

/// What a device address points to: a type's id, and a stride if it is an array of them.
pub(crate) type Pointee = (u32, Option<u32>);

/// The numbers of a type, and the offsets of its device addresses.
#[derive(Default)]
pub(crate) struct Flattened {
    pub(crate) fields: Vec<Field>,
    pub(crate) addresses: Vec<(u32, Pointee)>,
}

impl Flattened {
    pub(crate) fn new(ty: &Type) -> Self {
        let mut flattened = Self::default();
        flattened.walk(ty, 0, MatrixLayout::default());
        flattened
    }

    fn walk(&mut self, ty: &Type, offset: u32, layout: MatrixLayout) {
        match *ty {
            Type::Vector { number, lanes } => self.fields.extend((0..lanes).map(|lane| {
                let role = match (lanes, lane) {
                    (1, _) => Role::Scalar,
                    (_, 3) => Role::LastLane,
                    _ => Role::Lane,
                };
                Field {
                    offset: offset + lane * number.size(),
                    number,
                    role,
                }
            })),
            Type::Matrix {
                number,
                rows,
                columns,
            } => {
                let (vectors, lanes) = if layout.row_major {
                    (rows, columns)
                } else {
                    (columns, rows)
                };
                self.matrix(number, vectors, lanes, offset, layout.stride);
            }
            Type::Array {
                ref element,
                length,
                stride,
            } => {
                let length =
                    length.unwrap_or((RUNTIME_BYTES / stride.max(1)).clamp(1, RUNTIME_LENGTH));
                for index in 0..length {
                    self.walk(element, offset + index * stride, layout);
                }
            }
            Type::Struct(ref members) => {
                // Slang stores a matrix as a struct that holds only an array of vectors.
                if let [member] = &members[..]
                    && let Type::Array {
                        ref element,
                        length: Some(vectors @ 3..=4),
                        stride,
                    } = *member.ty
                    && let Type::Vector {
                        number: number @ Number::Float(_),
                        lanes: lanes @ 3..,
                    } = **element
                {
                    return self.matrix(number, vectors, lanes, offset + member.offset, stride);
                }
                for member in members {
                    self.walk(&member.ty, offset + member.offset, member.matrix);
                }
            }
            Type::Address { pointee, stride } => self.addresses.push((offset, (pointee, stride))),
            _ => {}
        }
    }

    fn matrix(&mut self, number: Number, vectors: u32, lanes: u32, offset: u32, stride: u32) {
        for vector in 0..vectors {
            self.fields.extend((0..lanes).map(|lane| Field {
                offset: offset + vector * stride + lane * number.size(),
                number,
                role: matrix_role(vector, lane),
            }));
        }
    }
}

pub(crate) fn matrix_role(vector: u32, lane: u32) -> Role {
    match (vector, lane) {
        _ if vector == lane => Role::Diagonal,
        (3, _) | (_, 3) => Role::Border,
        _ => Role::OffDiagonal,
    }
}
