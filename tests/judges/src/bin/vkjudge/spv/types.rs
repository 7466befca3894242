//! SPIR-V types, with their explicit layout.

use crate::number::Number;
use spirv::{BuiltIn, Dim, ImageFormat};
use std::rc::Rc;

pub(crate) enum Type {
    /// A scalar (one lane) or a vector.
    Vector {
        number: Number,
        lanes: u32,
    },
    Matrix {
        number: Number,
        rows: u32,
        columns: u32,
    },
    /// `length` is `None` for a runtime array.
    Array {
        element: Rc<Type>,
        length: Option<u32>,
        stride: u32,
    },
    Struct(Vec<Member>),
    Image(Image),
    SampledImage(Image),
    Sampler,
    AccelerationStructure,
    Pointer(Rc<Type>),
    /// A buffer device address. The pointee is an id, since it may contain the pointer itself.
    Address {
        pointee: u32,
        /// Present if it points to the first of many.
        stride: Option<u32>,
    },
    Other,
}

pub(crate) struct Member {
    pub(crate) ty: Rc<Type>,
    pub(crate) offset: u32,
    pub(crate) matrix: MatrixLayout,
    pub(crate) builtin: Option<BuiltIn>,
    pub(crate) location: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct MatrixLayout {
    pub(crate) stride: u32,
    pub(crate) row_major: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub(crate) number: Number,
    pub(crate) dim: Dim,
    pub(crate) arrayed: bool,
    pub(crate) multisampled: bool,
    pub(crate) storage: bool,
    pub(crate) format: ImageFormat,
}
