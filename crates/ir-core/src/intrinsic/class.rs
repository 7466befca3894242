//! The types that an intrinsic's source or result may have.

use crate::{Shader, Type, TypeKind};

crate::symbols! {
    /// A family of types. Integers may have either signedness.
    pub enum Class {
        /// No result.
        Void = "nothing",
        /// Whatever the intrinsic's description says; for a result, possibly none.
        Any = "any type",
        /// A scalar or a vector.
        Vector = "a scalar or vector",
        /// One component.
        Scalar = "a scalar",
        /// One `bool`.
        Bool = "a bool",
        /// One integer of any width.
        Int = "an integer",
        /// An integer scalar or vector.
        Ints = "an integer scalar or vector",
        /// One float of any width.
        Float = "a float",
        /// A float scalar or vector.
        Floats = "a float scalar or vector",
        /// What memory can hold: no `bool`.
        Numbers = "an integer or float scalar or vector",
        /// A bit for each invocation.
        Ballot = "up to 128 bits in 32-bit or 64-bit integers",
        /// One 32-bit integer.
        U32 = "a 32-bit integer",
        /// Two 32-bit integers.
        U32x2 = "two 32-bit integers",
        /// Four 32-bit integers.
        U32x4 = "four 32-bit integers",
        /// One 64-bit integer.
        U64 = "a 64-bit integer",
        /// One `f32`.
        F32 = "an f32",
        /// Two `f32`s.
        F32x2 = "an f32x2",
        /// Four `f32`s.
        F32x4 = "an f32x4",
        /// A deref.
        Pointer = "a deref",
        /// An image without a sampler.
        Image = "an image",
        /// A sampler.
        Sampler = "a sampler",
        /// An image with a sampler.
        SampledImage = "a sampled image",
    }
}

impl Class {
    /// Whether `ty` belongs to the family.
    pub fn admits(self, shader: &Shader, ty: Type) -> bool {
        let exactly =
            |bits, count| ty.is_scalar_or_vector() && (ty.bits(), ty.components()) == (bits, count);
        match self {
            Self::Void => ty == Type::VOID,
            Self::Any => true,
            Self::Vector => ty.is_scalar_or_vector(),
            Self::Scalar => ty.is_scalar(),
            Self::Bool => ty == Type::BOOL,
            Self::Int => ty.is_int() && ty.is_scalar(),
            Self::Ints => ty.is_int() && ty.is_scalar_or_vector(),
            Self::Float => ty.is_float() && ty.is_scalar(),
            Self::Floats => ty.is_float() && ty.is_scalar_or_vector(),
            Self::Numbers => ty.is_scalar_or_vector() && !ty.is_bool(),
            Self::Ballot => {
                Self::Ints.admits(shader, ty)
                    && ty.bits() >= 32
                    && ty.bits() * ty.components() <= 128
            }
            Self::U32 => ty.is_int() && exactly(32, 1),
            Self::U32x2 => ty.is_int() && exactly(32, 2),
            Self::U32x4 => ty.is_int() && exactly(32, 4),
            Self::U64 => ty.is_int() && exactly(64, 1),
            Self::F32 => ty == Type::F32,
            Self::F32x2 => ty.is_float() && exactly(32, 2),
            Self::F32x4 => ty.is_float() && exactly(32, 4),
            Self::Pointer => matches!(shader.kind(ty), TypeKind::Pointer(_)),
            Self::Image => matches!(shader.kind(ty), TypeKind::Image(_)),
            Self::Sampler => shader.kind(ty) == TypeKind::Sampler,
            Self::SampledImage => matches!(shader.kind(ty), TypeKind::SampledImage(_)),
        }
    }
}
