//! bfloat16 and the two 8-bit floats, which a word holds as their bits.
//!
//! Conversions go by each format's definition in real numbers. They share nothing with the lowering,
//! which works on bits, so that they can catch its mistakes.

use ir_core::Scalar;

use crate::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SmallFloat {
    BFloat16,
    E4M3,
    E5M2,
}

/// How a number that the format lacks is converted. The default is to the nearest, ties to even.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounding {
    pub(crate) toward_zero: bool,
    /// Whether what is too large, infinity included, becomes the largest finite value.
    pub(crate) saturates: bool,
}

impl SmallFloat {
    /// The format with this number in SPIR-V's `FPEncoding`.
    pub(crate) fn of_encoding(encoding: u32) -> Option<Self> {
        match encoding {
            0 => Some(Self::BFloat16),
            4214 => Some(Self::E4M3),
            4215 => Some(Self::E5M2),
            _ => None,
        }
    }

    pub(crate) fn storage(self) -> Scalar {
        match self {
            Self::BFloat16 => Scalar::U16,
            Self::E4M3 | Self::E5M2 => Scalar::U8,
        }
    }

    fn mantissa_bits(self) -> i32 {
        match self {
            Self::BFloat16 => 7,
            Self::E4M3 => 3,
            Self::E5M2 => 2,
        }
    }

    /// The exponent of the smallest normal value.
    fn lowest_exponent(self) -> i32 {
        match self {
            Self::BFloat16 => -126,
            Self::E4M3 => -6,
            Self::E5M2 => -14,
        }
    }

    /// The bits of the largest finite value. The next are infinity, except that E4M3 has none.
    fn largest(self) -> u64 {
        match self {
            Self::BFloat16 => 0x7f7f,
            Self::E4M3 => 0x7e,
            Self::E5M2 => 0x7b,
        }
    }

    fn sign_bit(self) -> u64 {
        1 << (self.storage().bits() - 1)
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let value = if magnitude <= self.largest() {
            // Denormals have the spacing of the first normal binade.
            let binade = (magnitude >> self.mantissa_bits()).saturating_sub(1);
            let steps = magnitude - (binade << self.mantissa_bits());
            let exponent = self.lowest_exponent() + binade as i32;
            libm::scalbn(steps as f64, exponent - self.mantissa_bits())
        } else if magnitude == self.largest() + 1 && self != Self::E4M3 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign_bit() == 0 {
            value
        } else {
            -value
        }
    }

    /// The bits of `value`. Those of a NaN are undefined, since it has several.
    pub(crate) fn encode(self, value: f64, rounding: Rounding) -> Word {
        let beyond = self.largest() + 1;
        let mut magnitude = beyond;
        if value.is_finite() {
            let exponent = libm::ilogb(value).max(self.lowest_exponent());
            let exact = libm::scalbn(value.abs(), self.mantissa_bits() - exponent);
            let steps = if rounding.toward_zero {
                libm::trunc(exact)
            } else {
                libm::rint(exact)
            };
            let binade = (exponent - self.lowest_exponent()) as u64;
            magnitude = beyond.min((binade << self.mantissa_bits()) + steps as u64);
        }
        if rounding.saturates || (rounding.toward_zero && value.is_finite()) {
            magnitude = magnitude.min(self.largest());
        }
        if value.is_nan() || self.decode(magnitude).is_nan() {
            return Word::undefined_of_width(self.storage().bits());
        }
        let sign = if value.is_sign_negative() {
            self.sign_bit()
        } else {
            0
        };
        Word::new(sign | magnitude)
    }
}
