//! One scalar, with a record of which of its bits are undefined.

use ir_core::Scalar;

/// A scalar of up to 64 bits, zero-extended. Each bit is 0, 1 or undefined, so that packing a
/// defined value next to an undefined one loses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// Zero wherever `undefined` is set.
    pub(crate) bits: u64,
    pub(crate) undefined: u64,
}

impl Word {
    /// A value that may be anything.
    pub const UNDEFINED: Self = Self {
        bits: 0,
        undefined: u64::MAX,
    };
    /// Zero, of any type.
    pub const ZERO: Self = Self::new(0);

    /// A defined value.
    #[inline]
    pub const fn new(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    /// An undefined value that is `bits` wide.
    #[inline]
    pub(crate) const fn undefined_of_width(bits: u32) -> Self {
        Self::UNDEFINED.field(0, bits)
    }

    /// The float of type `scalar` that is nearest to `value`.
    pub fn from_float(scalar: Scalar, value: f64) -> Self {
        Self::new(ir_builder::eval::Number::from_float(scalar, value).bits())
    }

    /// Its bits, if all are defined.
    #[inline]
    pub const fn bits(self) -> Option<u64> {
        if self.undefined == 0 {
            Some(self.bits)
        } else {
            None
        }
    }

    /// Its low 32 bits, if those are defined.
    #[inline]
    pub fn u32(self) -> Option<u32> {
        self.field(0, 32).bits().map(|bits| bits as u32)
    }

    /// Its low bits as a float of type `scalar`, if those are defined.
    #[inline]
    pub fn float(self, scalar: Scalar) -> Option<f64> {
        self.field(0, scalar.bits())
            .bits()
            .map(|bits| scalar.float_value(bits))
    }

    /// The `width` bits from bit `offset`, zero-extended.
    #[inline]
    #[must_use]
    pub const fn field(self, offset: u32, width: u32) -> Self {
        let mask = low_bits(width);
        Self {
            bits: self.bits.unbounded_shr(offset) & mask,
            undefined: self.undefined.unbounded_shr(offset) & mask,
        }
    }

    /// This, with the `width` bits from bit `offset` taken from the low end of `part`.
    #[inline]
    #[must_use]
    pub const fn with_field(self, offset: u32, width: u32, part: Self) -> Self {
        let mask = low_bits(width).unbounded_shl(offset);
        Self {
            bits: self.bits & !mask | part.bits.unbounded_shl(offset) & mask,
            undefined: self.undefined & !mask | part.undefined.unbounded_shl(offset) & mask,
        }
    }

    /// This, with the bits in `mask` taken from `other`.
    #[inline]
    pub(crate) const fn with_bits_of(self, other: Self, mask: u64) -> Self {
        Self {
            bits: self.bits & !mask | other.bits & mask,
            undefined: self.undefined & !mask | other.undefined & mask,
        }
    }

    /// `change` of its bits, or undefined if any of them is.
    #[inline]
    #[must_use]
    pub fn map(self, change: impl FnOnce(u64) -> u64) -> Self {
        self.bits().map(change).into()
    }
}

/// Derefs and handles hold two 32-bit numbers in one word. These three pack and unpack them.
#[inline]
pub(crate) fn from_halves(upper: u32, lower: u32) -> u64 {
    u64::from(upper) << 32 | u64::from(lower)
}

#[inline]
pub(crate) fn upper_half(bits: u64) -> u32 {
    (bits >> 32) as u32
}

#[inline]
pub(crate) fn lower_half(bits: u64) -> u32 {
    bits as u32
}

#[inline]
const fn low_bits(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

impl Default for Word {
    /// [`Word::UNDEFINED`].
    fn default() -> Self {
        Self::UNDEFINED
    }
}

impl From<Option<u64>> for Word {
    #[inline]
    fn from(bits: Option<u64>) -> Self {
        bits.map_or(Self::UNDEFINED, Self::new)
    }
}

impl From<u32> for Word {
    #[inline]
    fn from(value: u32) -> Self {
        Self::new(value.into())
    }
}

impl From<f32> for Word {
    #[inline]
    fn from(value: f32) -> Self {
        value.to_bits().into()
    }
}

impl From<bool> for Word {
    #[inline]
    fn from(value: bool) -> Self {
        Self::new(value.into())
    }
}
