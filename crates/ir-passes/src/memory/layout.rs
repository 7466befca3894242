//! Sizes and offsets of types in memory: the source's where it gives them, and otherwise std430.

use ir_builder::PassError;
use ir_core::{Attr, Attrs, Length, Qualifiers, Shader, Table, Type, TypeKind};

/// How the matrices in a member are stored.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MatrixLayout {
    stride: Option<u32>,
    row_major: bool,
}

impl MatrixLayout {
    pub(super) fn of(attrs: &Attrs) -> Self {
        Self {
            stride: attrs.get(Attr::MatrixStride),
            row_major: attrs.has(Qualifiers::ROW_MAJOR),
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
    pub(super) fn size(self) -> Result<u32, PassError> {
        self.size.ok_or_else(unknown_size)
    }

    /// The widest vector of words that it is a whole number of, and that number.
    pub(super) fn in_words(self) -> Option<(Type, u32)> {
        let size = self.size.filter(|_| !self.has_handles)?;
        let bytes = 1 << (size | self.align | 16).trailing_zeros();
        (bytes >= 4).then(|| (Type::U32.with_components(bytes / 4), size / bytes))
    }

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
    if ty.is_bool() { 4 } else { ty.bits() / 8 }
}

#[derive(Clone, Debug)]
struct StructLayout {
    extent: Extent,
    offsets: Vec<Option<u32>>,
}

/// Lays types out, each struct once.
#[derive(Default)]
pub(super) struct Layouts {
    structs: Table<Type, Option<StructLayout>>,
}

impl Layouts {
    pub(super) fn extent(&mut self, shader: &Shader, ty: Type, matrices: MatrixLayout) -> Extent {
        match shader.kind(ty) {
            TypeKind::Scalar(_) | TypeKind::Vector(..) => {
                let bytes = component_bytes(ty);
                let align = bytes * ty.components().next_power_of_two();
                Extent {
                    size: Some(bytes * ty.components()),
                    align,
                    has_handles: false,
                }
            }
            TypeKind::Matrix(..) => {
                let (lines, align) = matrix_lines(ty, matrices);
                Extent {
                    size: matrices.stride.unwrap_or(align).checked_mul(lines),
                    align,
                    has_handles: false,
                }
            }
            TypeKind::Array(array) => {
                let element = self.extent(shader, array.element, matrices);
                let size = match (array.length, array.stride.or(element.padded())) {
                    (Length::Fixed(count), Some(stride)) => stride.checked_mul(count),
                    _ => None,
                };
                Extent { size, ..element }
            }
            TypeKind::Struct(_) => self.of_struct(shader, ty).extent,
            TypeKind::Pointer(_) => Extent {
                size: Some(8),
                align: 8,
                has_handles: false,
            },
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
        let array = shader.as_array(ty).expect("an array");
        let implied = || self.extent(shader, array.element, matrices).padded();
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
            let (mut whole, mut offsets) = (
                Extent {
                    size: Some(0),
                    align: 1,
                    has_handles: false,
                },
                Vec::new(),
            );
            for member in &shader.as_struct(ty).expect("a struct").members {
                let part = self.extent(shader, member.ty, MatrixLayout::of(&member.attrs));
                let next = whole
                    .size
                    .and_then(|end| end.checked_next_multiple_of(part.align));
                let offset = member.attrs.get(Attr::Offset).or(next);
                let end = offset
                    .zip(part.size)
                    .and_then(|(offset, size)| offset.checked_add(size));
                let size = whole.size.zip(end).map(|(before, end)| before.max(end));
                whole = Extent {
                    size,
                    align: whole.align.max(part.align),
                    has_handles: whole.has_handles || part.has_handles,
                };
                offsets.push(offset);
            }
            self.structs[ty] = Some(StructLayout {
                extent: whole,
                offsets,
            });
        }
        self.structs[ty].as_ref().expect("just laid out")
    }
}

/// How many columns or rows a matrix is stored as, and the alignment of each.
fn matrix_lines(ty: Type, layout: MatrixLayout) -> (u32, u32) {
    let (lines, length) = match layout.row_major {
        true => (ty.components(), ty.columns()),
        false => (ty.columns(), ty.components()),
    };
    (lines, component_bytes(ty) * length.next_power_of_two())
}

/// The bytes from one column of a matrix to the next, and from one row to the next.
pub(super) fn matrix_strides(ty: Type, layout: MatrixLayout) -> (u32, u32) {
    let line = layout.stride.unwrap_or(matrix_lines(ty, layout).1);
    if layout.row_major {
        (component_bytes(ty), line)
    } else {
        (line, component_bytes(ty))
    }
}
