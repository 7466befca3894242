//! A shader's interned types and its structs.

use crate::support::handle::handle;
use crate::{Attrs, ImageType, Mode, Name, Scalar, Shader, Type, Value};

handle! {
    /// A struct. Each is a type of its own, so that twin blocks keep their names.
    Struct
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// No value.
    Void,
    /// One component.
    Scalar(Scalar),
    /// Two to four components.
    Vector(Scalar, u32),
    /// Two to four columns, each a float vector of this type.
    Matrix(Type, u32),
    /// Elements of one type.
    Array(ArrayType),
    /// Members of their own types.
    Struct(Struct),
    /// The type of a deref.
    Pointer(PointerType),
    /// An image without a sampler.
    Image(ImageType),
    /// A sampler.
    Sampler,
    /// An image combined with a sampler.
    SampledImage(ImageType),
    /// A type that is not modelled, by the module-level opaque instruction that declares it.
    Opaque(Value),
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A known number, at least 1.
    Fixed(u32),
    /// A module-level integer that depends on specialisation constants.
    Spec(Value),
    /// As many as the bound buffer or descriptor array holds.
    Runtime,
}

/// An array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ArrayType {
    /// The type of each element.
    pub element: Type,
    /// The number of elements.
    pub length: Length,
    /// Bytes from one element to the next, where the source gives a layout.
    pub stride: Option<u32>,
}

/// A pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PointerType {
    /// The memory that it points into.
    pub mode: Mode,
    /// What it points at.
    pub pointee: Type,
    /// The bytes that [`Op::Offset`](crate::Op::Offset) steps by, where the source gives a layout.
    pub stride: Option<u32>,
}

/// A struct's declaration.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StructDecl {
    /// The name that reflection reads.
    pub name: Name,
    /// Whether it is an interface block.
    pub attrs: Attrs,
    /// The members, in order.
    pub members: Vec<Member>,
}

/// One member of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The name that reflection reads.
    pub name: Name,
    /// The member's type.
    pub ty: Type,
    /// Its layout, location and qualifiers.
    pub attrs: Attrs,
}

impl Member {
    /// A member with no attributes.
    pub fn new(name: Name, ty: Type) -> Self {
        Self {
            name,
            ty,
            attrs: Attrs::default(),
        }
    }
}

impl Shader {
    /// One more than the highest [`Type`] position, for sizing a [`Table`](crate::Table).
    pub fn type_bound(&self) -> usize {
        crate::Handle::index(Type::interned(self.types.len()))
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        if let Some(index) = ty.interned_index() {
            return self.types[index];
        }
        match (ty.scalar(), ty.components(), ty.columns()) {
            (None, ..) => TypeKind::Void,
            (Some(scalar), 1, 1) => TypeKind::Scalar(scalar),
            (Some(scalar), rows, 1) => TypeKind::Vector(scalar, rows),
            (Some(scalar), rows, columns) => TypeKind::Matrix(Type::vector(scalar, rows), columns),
        }
    }

    #[inline]
    fn interned(&self, ty: Type) -> Option<&TypeKind> {
        Some(&self.types[ty.interned_index()?])
    }

    /// The handle of a type.
    ///
    /// # Panics
    /// On a vector or matrix with more than four components or columns.
    pub fn intern_type(&mut self, mut kind: TypeKind) -> Type {
        match &mut kind {
            TypeKind::Void => return Type::VOID,
            TypeKind::Scalar(scalar) => return Type::of(*scalar),
            TypeKind::Vector(scalar, components) => return Type::vector(*scalar, *components),
            TypeKind::Matrix(column, columns) => {
                let scalar = column.scalar().expect("a matrix has numeric columns");
                return Type::matrix(scalar, column.components(), *columns);
            }
            TypeKind::Array(array) => {
                if let Length::Spec(value) = array.length
                    && let Some(known) = self.const_u32(value)
                {
                    array.length = Length::Fixed(known);
                }
            }
            _ => {}
        }
        Type::interned(self.types.insert_full(kind).0)
    }

    /// An array type. A length that is a plain constant becomes [`Length::Fixed`].
    pub fn array_type(&mut self, element: Type, length: Length, stride: Option<u32>) -> Type {
        self.intern_type(TypeKind::Array(ArrayType {
            element,
            length,
            stride,
        }))
    }

    /// A pointer type with no stride.
    pub fn pointer_type(&mut self, mode: Mode, pointee: Type) -> Type {
        self.strided_pointer_type(mode, pointee, None)
    }

    /// A pointer type that can step through an array of its pointees.
    pub fn strided_pointer_type(&mut self, mode: Mode, pointee: Type, stride: Option<u32>) -> Type {
        self.intern_type(TypeKind::Pointer(PointerType {
            mode,
            pointee,
            stride,
        }))
    }

    /// Declares a struct with no members. They are added afterwards, so one can point back at it.
    pub fn add_struct(&mut self, name: Name) -> (Struct, Type) {
        let handle = Struct::at(self.structs.len());
        self.structs.push(StructDecl {
            name,
            ..StructDecl::default()
        });
        (handle, self.intern_type(TypeKind::Struct(handle)))
    }

    /// The description of `ty`, if it is a pointer.
    #[inline]
    pub fn as_pointer(&self, ty: Type) -> Option<PointerType> {
        if let TypeKind::Pointer(pointer) = self.interned(ty)? {
            Some(*pointer)
        } else {
            None
        }
    }

    /// The description of `ty`, if it is an array.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<ArrayType> {
        if let TypeKind::Array(array) = self.interned(ty)? {
            Some(*array)
        } else {
            None
        }
    }

    /// The declaration of `ty`, if it is a struct.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&StructDecl> {
        if let TypeKind::Struct(handle) = self.interned(ty)? {
            Some(&self[*handle])
        } else {
            None
        }
    }

    /// The description of `ty`, if it is an image with or without a sampler.
    pub fn as_image(&self, ty: Type) -> Option<ImageType> {
        match self.kind(ty) {
            TypeKind::Image(image) | TypeKind::SampledImage(image) => Some(image),
            _ => None,
        }
    }

    /// How many components, columns, elements or members `ty` has, if that is known.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector(_, count)
            | TypeKind::Matrix(_, count)
            | TypeKind::Array(ArrayType {
                length: Length::Fixed(count),
                ..
            }) => Some(count),
            TypeKind::Struct(handle) => Some(self[handle].members.len() as u32),
            _ => None,
        }
    }

    /// The type of each component of a vector, column of a matrix or element of an array.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Vector(scalar, _) => Some(Type::of(scalar)),
            TypeKind::Matrix(column, _) => Some(column),
            TypeKind::Array(array) => Some(array.element),
            _ => None,
        }
    }

    /// The type of part `index` of `ty`, if it has one.
    #[inline]
    pub fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Vector(scalar, count) if index < count => Some(Type::of(scalar)),
            TypeKind::Matrix(column, count) if index < count => Some(column),
            TypeKind::Array(ArrayType {
                length: Length::Fixed(count),
                ..
            }) if index >= count => None,
            TypeKind::Array(array) => Some(array.element),
            TypeKind::Struct(handle) => Some(self[handle].members.get(index as usize)?.ty),
            _ => None,
        }
    }

    /// Whether two types have the same parts, whatever their offsets and strides.
    pub fn is_same_but_for_layout(&self, a: Type, b: Type) -> bool {
        // Each pair is looked at once: a few nested structs can spell out exponentially many leaves.
        let mut seen = hashbrown::HashSet::new();
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            if a == b || !seen.insert((a, b)) {
                continue;
            }
            match (self.kind(a), self.kind(b)) {
                (TypeKind::Array(a), TypeKind::Array(b)) if a.length == b.length => {
                    pending.push((a.element, b.element))
                }
                (TypeKind::Struct(a), TypeKind::Struct(b))
                    if self[a].members.len() == self[b].members.len() =>
                {
                    pending.extend(
                        self[a]
                            .members
                            .iter()
                            .zip(&self[b].members)
                            .map(|(a, b)| (a.ty, b.ty)),
                    );
                }
                _ => return false,
            }
        }
        true
    }

    /// The length of each array type that depends on specialisation constants.
    pub fn spec_lengths(&self) -> impl Iterator<Item = Value> {
        self.types.iter().filter_map(|kind| match kind {
            TypeKind::Array(ArrayType {
                length: Length::Spec(value),
                ..
            }) => Some(*value),
            _ => None,
        })
    }

    /// `ty` less all its levels of array.
    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let Some(array) = self.as_array(ty) {
            ty = array.element;
        }
        ty
    }
}
