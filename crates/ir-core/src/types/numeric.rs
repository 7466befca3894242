//! The type handle, and the numeric types that it describes without a shader.

use std::fmt;

use crate::Handle;

crate::symbols! {
    /// The type of one component.
    ///
    /// Integer operations take either signedness; it is kept because interfaces declare it.
    pub enum Scalar {
        /// A truth value, with no size in memory.
        Bool = "bool",
        /// An unsigned 8-bit integer.
        U8 = "u8",
        /// An unsigned 16-bit integer.
        U16 = "u16",
        /// An unsigned 32-bit integer.
        U32 = "u32",
        /// An unsigned 64-bit integer.
        U64 = "u64",
        /// A signed 8-bit integer.
        I8 = "i8",
        /// A signed 16-bit integer.
        I16 = "i16",
        /// A signed 32-bit integer.
        I32 = "i32",
        /// A signed 64-bit integer.
        I64 = "i64",
        /// An IEEE 754 half.
        F16 = "f16",
        /// An IEEE 754 single.
        F32 = "f32",
        /// An IEEE 754 double.
        F64 = "f64",
    }
}

impl Scalar {
    /// The integer type of this width, if there is one.
    pub fn int(bits: u32, signed: bool) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|scalar| scalar.is_int() && scalar.bits() == bits && scalar.is_signed() == signed)
    }

    /// The float type of this width, if there is one.
    pub fn float(bits: u32) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|scalar| scalar.is_float() && scalar.bits() == bits)
    }

    /// The width. A `bool` has one bit.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    /// Whether this is a float.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether this is an integer of either signedness.
    #[inline]
    pub const fn is_int(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The unsigned integer of the same width. A `bool` stays one.
    #[must_use]
    pub fn unsigned(self) -> Self {
        Self::int(self.bits(), false).unwrap_or(self)
    }

    /// The bits that a constant of this type may have set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// `bits` read as a two's-complement integer of this width.
    #[inline]
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    /// `bits` read as a float of this width.
    #[inline]
    pub fn float_value(self, bits: u64) -> f64 {
        match self.bits() {
            16 => half::f16::from_bits(bits as u16).to_f64_const(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The nearest float of this width, ties to even.
    #[inline]
    pub fn float_bits(self, value: f64) -> u64 {
        match self.bits() {
            16 => half::f16::from_f32_const(round_to_odd(value))
                .to_bits()
                .into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// Narrows a double to a single that rounds to the same half as the double would.
///
/// Rounding twice can go wrong: a value just above a tie becomes the tie, and then goes to even. So
/// an inexact result is cut toward zero and has its last bit set, which keeps it off every tie.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let was_rounded_away = f64::from(nearest).abs() > value.abs();
    let toward_zero = nearest.to_bits() - u32::from(was_rounded_away);
    f32::from_bits(toward_zero | 1)
}

/// A type. Two are the same exactly when their handles are equal.
///
/// The handle of a numeric type (a scalar, vector or matrix) is the same in every shader, and the
/// methods here need none. [`Shader::kind`](crate::Shader::kind) describes any type.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

impl Type {
    /// The most components in a vector, and the most columns in a matrix.
    pub const MAX_COMPONENTS: u32 = 4;

    /// The type of an instruction that has no result.
    pub const VOID: Self = Self(0);
    /// `bool`.
    pub const BOOL: Self = Self::of(Scalar::Bool);
    /// `u32`.
    pub const U32: Self = Self::of(Scalar::U32);
    /// `i32`.
    pub const I32: Self = Self::of(Scalar::I32);
    /// `u64`.
    pub const U64: Self = Self::of(Scalar::U64);
    /// `f16`.
    pub const F16: Self = Self::of(Scalar::F16);
    /// `f32`.
    pub const F32: Self = Self::of(Scalar::F32);
    /// `f64`.
    pub const F64: Self = Self::of(Scalar::F64);

    // A numeric handle is SHAPES × (scalar + 1) + shape, where shape is 4 × (columns − 1) + (rows − 1).
    const SHAPES: u32 = Self::MAX_COMPONENTS * Self::MAX_COMPONENTS;
    const FIRST_NUMERIC: u32 = Self::SHAPES;
    const FIRST_INTERNED: u32 = Self::SHAPES * (Scalar::ALL.len() as u32 + 1);

    /// The rows and columns of a numeric type, as one number that is 0 for a scalar.
    #[inline]
    const fn shape(self) -> u32 {
        self.0 % Self::SHAPES
    }

    /// A scalar type.
    #[inline]
    pub const fn of(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    /// A vector, or the scalar itself for one component.
    ///
    /// # Panics
    /// Unless `components` is 1 to 4.
    #[inline]
    pub const fn vector(scalar: Scalar, components: u32) -> Self {
        Self::matrix(scalar, components, 1)
    }

    /// A matrix, or a vector for one column.
    ///
    /// # Panics
    /// Unless `rows` and `columns` are 1 to 4.
    #[inline]
    pub const fn matrix(scalar: Scalar, rows: u32, columns: u32) -> Self {
        assert!(
            matches!((rows, columns), (1..=4, 1..=4)),
            "a vector has 1 to 4 components"
        );
        let shape = Self::MAX_COMPONENTS * (columns - 1) + (rows - 1);
        Self(Self::SHAPES * (scalar as u32 + 1) + shape)
    }

    pub(crate) const fn interned(index: usize) -> Self {
        Self(Self::FIRST_INTERNED + index as u32)
    }

    #[inline]
    pub(crate) fn interned_index(self) -> Option<usize> {
        self.0
            .checked_sub(Self::FIRST_INTERNED)
            .map(|index| index as usize)
    }

    /// Whether this is a scalar, a vector or a matrix.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        Self::FIRST_NUMERIC <= self.0 && self.0 < Self::FIRST_INTERNED
    }

    /// The component type of a numeric type.
    #[inline]
    pub const fn scalar(self) -> Option<Scalar> {
        if self.is_numeric() {
            Some(Scalar::ALL[(self.0 / Self::SHAPES) as usize - 1])
        } else {
            None
        }
    }

    /// The components of a vector or the rows of a matrix; 1 for a scalar, 0 if not numeric.
    #[inline]
    pub const fn components(self) -> u32 {
        if self.is_numeric() {
            self.shape() % Self::MAX_COMPONENTS + 1
        } else {
            0
        }
    }

    /// The columns of a matrix; 1 for a scalar or vector, 0 if not numeric.
    #[inline]
    pub const fn columns(self) -> u32 {
        if self.is_numeric() {
            self.shape() / Self::MAX_COMPONENTS + 1
        } else {
            0
        }
    }

    /// The width of one component; 0 if not numeric.
    #[inline]
    pub fn bits(self) -> u32 {
        self.scalar().map_or(0, Scalar::bits)
    }

    /// Whether this is a scalar.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.is_numeric() && self.shape() == 0
    }

    /// Whether this is a vector of two or more components.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_numeric() && matches!(self.shape(), 1..Self::MAX_COMPONENTS)
    }

    /// Whether this is a scalar or a vector.
    #[inline]
    pub const fn is_scalar_or_vector(self) -> bool {
        self.is_numeric() && self.shape() < Self::MAX_COMPONENTS
    }

    /// Whether this is a matrix.
    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.is_numeric() && self.shape() >= Self::MAX_COMPONENTS
    }

    /// Whether this is numeric, with float components.
    #[inline]
    pub fn is_float(self) -> bool {
        self.scalar().is_some_and(Scalar::is_float)
    }

    /// Whether this is numeric, with integer components.
    #[inline]
    pub fn is_int(self) -> bool {
        self.scalar().is_some_and(Scalar::is_int)
    }

    /// Whether this is numeric, with `bool` components.
    #[inline]
    pub fn is_bool(self) -> bool {
        self.scalar() == Some(Scalar::Bool)
    }

    /// The same shape with other components. A type that is not numeric stays as it is.
    #[inline]
    #[must_use]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        if self.is_numeric() {
            Self(Self::of(scalar).0 + self.shape())
        } else {
            self
        }
    }

    /// A vector of this type's scalar. A type that is not numeric stays as it is.
    ///
    /// # Panics
    /// Unless `components` is 1 to 4.
    #[inline]
    #[must_use]
    pub fn with_components(self, components: u32) -> Self {
        self.scalar()
            .map_or(self, |scalar| Self::vector(scalar, components))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::of(scalar)
    }
}

impl Handle for Type {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.scalar(), self.components(), self.columns()) {
            (Some(scalar), 1, 1) => write!(f, "{scalar}"),
            (Some(scalar), rows, 1) => write!(f, "{scalar}x{rows}"),
            (Some(scalar), rows, columns) => write!(f, "{scalar}x{rows}x{columns}"),
            (None, ..) if *self == Self::VOID => f.write_str("void"),
            (None, ..) => write!(f, "Type#{}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_just_above_a_tie_rounds_up_to_half() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(Scalar::F16.float_bits(tie), 0x3c00);
        assert_eq!(Scalar::F16.float_bits(tie + 2f64.powi(-40)), 0x3c01);
    }
}
