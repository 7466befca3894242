//! Sizes and offsets of types in memory: the source's where it gives them, and otherwise std430.

use ir_builder::PassError;
use ir_core::{Attr, Attrs, Length, Qualifiers, Shader, Table, Type, TypeKind};

/// No access is wider than this many bytes, so no more alignment is tracked.
pub(super) const MAX_ALIGN: u32 = 16;

pub(super) const WORD_BYTES: u32 = 4;
const POINTER_BYTES: u32 = 8;

/// How the matrices in a member are stored. The member says so, and not the matrix type.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MatrixLayout {
    /// The bytes from one stored vector to the next, if declared.
    stride: Option<u32>,
    /// Whether the stored vectors are rows, and not columns.
    row_major: bool,
}

/// The bytes between neighbours in a matrix.
pub(super) struct MatrixStrides {
    pub(super) column: u32,
    pub(super) row: u32,
}

impl MatrixLayout {
    pub(super) fn of(attrs: &Attrs) -> Self {
        Self {
            stride: attrs.get(Attr::MatrixStride),
            row_major: attrs.has(Qualifiers::ROW_MAJOR),
        }
    }

    pub(super) fn strides(self, matrix: Type) -> MatrixStrides {
        let between_vectors = self.vector_stride(matrix);
        let within_vector = component_bytes(matrix);
        if self.row_major {
            MatrixStrides {
                column: within_vector,
                row: between_vectors,
            }
        } else {
            MatrixStrides {
                column: between_vectors,
                row: within_vector,
            }
        }
    }

    fn vector_align(self, matrix: Type) -> u32 {
        let length = if self.row_major {
            matrix.columns()
        } else {
            matrix.components()
        };
        component_bytes(matrix) * length.next_power_of_two()
    }

    fn vector_stride(self, matrix: Type) -> u32 {
        self.stride.unwrap_or(self.vector_align(matrix))
    }

    fn extent(self, matrix: Type) -> Extent {
        let vectors = if self.row_major {
            matrix.components()
        } else {
            matrix.columns()
        };
        Extent {
            size: self.vector_stride(matrix).checked_mul(vectors),
            align: self.vector_align(matrix),
            has_handles: false,
        }
    }
}

/// The bytes that a type takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// `None` if it is not known yet, or does not fit 32 bits.
    size: Option<u32>,
    pub(super) align: u32,
    /// Whether part of it is a handle or an opaque object, which the bytes leave out.
    has_handles: bool,
}

impl Extent {
    fn of_data(size: u32, align: u32) -> Self {
        Self {
            size: Some(size),
            align,
            has_handles: false,
        }
    }

    pub(super) fn size(self) -> Result<u32, PassError> {
        self.size.ok_or_else(unknown_size)
    }

    /// The widest vector of words that it can be divided into, and how many of those it is.
    pub(super) fn as_word_vectors(self) -> Option<(Type, u32)> {
        if self.has_handles {
            return None;
        }
        let size = self.size?;
        let vector_bytes = 1 << (size | self.align | MAX_ALIGN).trailing_zeros();
        if vector_bytes < WORD_BYTES {
            return None;
        }
        let vector = Type::U32.with_components(vector_bytes / WORD_BYTES);
        Some((vector, size / vector_bytes))
    }

    /// The stride of an array of it that declares none.
    fn padded(self) -> Option<u32> {
        self.size?.checked_next_multiple_of(self.align)
    }
}

pub(super) fn unknown_size() -> PassError {
    PassError::unsupported(
        "laying out a type whose size is unknown or over 4 GiB",
        "shrink it, or give its lengths values with `--spec`",
    )
}

/// Whether a value of this type has bytes, and is not only handles or opaque objects.
pub(super) fn holds_data(shader: &Shader, ty: Type) -> bool {
    let inner = shader.without_arrays(ty);
    inner.is_numeric()
        || matches!(
            shader.kind(inner),
            TypeKind::Struct(_) | TypeKind::Pointer(_)
        )
}

/// The bytes of one component. Memory holds a `bool` in 32 bits.
pub(super) fn component_bytes(ty: Type) -> u32 {
    if ty.is_bool() {
        WORD_BYTES
    } else {
        ty.bits() / 8
    }
}

#[derive(Clone, Debug)]
struct StructLayout {
    extent: Extent,
    /// `None` for a member that follows one of unknown size, and declares no offset.
    offsets: Vec<Option<u32>>,
}

/// Lays types out, each struct once.
#[derive(Default)]
pub(super) struct Layouts {
    structs: Table<Type, Option<StructLayout>>,
}

impl Layouts {
    /// The extent of a whole variable of type `ty`.
    pub(super) fn extent(&mut self, shader: &Shader, ty: Type) -> Extent {
        self.member_extent(shader, ty, MatrixLayout::default())
    }

    fn member_extent(&mut self, shader: &Shader, ty: Type, matrices: MatrixLayout) -> Extent {
        match shader.kind(ty) {
            TypeKind::Scalar(_) | TypeKind::Vector(..) => {
                // A vector of three is aligned like one of four.
                let bytes = component_bytes(ty);
                let align = bytes * ty.components().next_power_of_two();
                Extent::of_data(bytes * ty.components(), align)
            }
            TypeKind::Matrix(..) => matrices.extent(ty),
            TypeKind::Array(array) => {
                let element = self.member_extent(shader, array.element, matrices);
                let size = match (array.length, array.stride.or(element.padded())) {
                    (Length::Fixed(count), Some(stride)) => stride.checked_mul(count),
                    _ => None,
                };
                Extent { size, ..element }
            }
            TypeKind::Struct(_) => self.of_struct(shader, ty).extent,
            TypeKind::Pointer(_) => Extent::of_data(POINTER_BYTES, POINTER_BYTES),
            // Handles in a struct of loose uniforms are bound apart from it.
            _ => Extent {
                size: Some(0),
                align: 1,
                has_handles: true,
            },
        }
    }

    /// The bytes from one element of the array `ty` to the next.
    pub(super) fn array_stride(
        &mut self,
        shader: &Shader,
        ty: Type,
        matrices: MatrixLayout,
    ) -> Result<u32, PassError> {
        let array = shader.as_array(ty).expect("only an array has a stride");
        let implied = || self.member_extent(shader, array.element, matrices).padded();
        array.stride.or_else(implied).ok_or_else(unknown_size)
    }

    pub(super) fn member_offset(
        &mut self,
        shader: &Shader,
        ty: Type,
        index: u32,
    ) -> Result<u32, PassError> {
        self.of_struct(shader, ty).offsets[index as usize].ok_or_else(unknown_size)
    }

    fn of_struct(&mut self, shader: &Shader, ty: Type) -> &StructLayout {
        if self.structs[ty].is_none() {
            self.structs[ty] = Some(self.lay_out_struct(shader, ty));
        }
        self.structs[ty]
            .as_ref()
            .expect("it has just been laid out")
    }

    fn lay_out_struct(&mut self, shader: &Shader, ty: Type) -> StructLayout {
        let decl = shader.as_struct(ty).expect("only a struct has members");
        let mut whole = Extent::of_data(0, 1);
        let mut offsets = Vec::new();
        for member in &decl.members {
            let part = self.member_extent(shader, member.ty, MatrixLayout::of(&member.attrs));
            let next_free = whole
                .size
                .and_then(|end| end.checked_next_multiple_of(part.align));
            let offset = member.attrs.get(Attr::Offset).or(next_free);
            let end = offset.and_then(|offset| offset.checked_add(part.size?));
            // Declared offsets need not rise.
            whole.size = whole.size.zip(end).map(|(so_far, end)| so_far.max(end));
            whole.align = whole.align.max(part.align);
            whole.has_handles |= part.has_handles;
            offsets.push(offset);
        }
        StructLayout {
            extent: whole,
            offsets,
        }
    }
}
