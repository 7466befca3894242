//! How one number is stored in a buffer or a texel.

use half::f16;

/// An encoding, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Float(u8),
    Sint(u8),
    Uint(u8),
    Unorm(u8),
    Snorm(u8),
}

impl Number {
    pub(crate) fn size(self) -> u32 {
        let (Self::Float(size)
        | Self::Sint(size)
        | Self::Uint(size)
        | Self::Unorm(size)
        | Self::Snorm(size)) = self;
        size.into()
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Sint(_) | Self::Uint(_))
    }

    /// The 32-bit encoding that a shader reads as the same kind of number.
    pub(crate) fn as_32_bit(self) -> Self {
        match self {
            Self::Sint(_) => Self::Sint(4),
            Self::Uint(_) => Self::Uint(4),
            _ => Self::Float(4),
        }
    }

    /// How far apart rounding to this encoding can put two nearly equal values near `value`.
    pub(crate) fn rounding(self, value: f64) -> f64 {
        match self {
            Self::Float(2) => 2.0 * f16::EPSILON.to_f64() * value.abs(),
            Self::Unorm(_) | Self::Snorm(_) => 1.01 / self.full_scale(),
            _ => 0.0,
        }
    }

    fn full_scale(self) -> f64 {
        let sign_bits = u32::from(matches!(self, Self::Snorm(_)));
        ((1u64 << (self.size() * 8 - sign_bits)) - 1) as f64
    }

    /// The raw bits at the start of `bytes`.
    pub(crate) fn bits(self, bytes: &[u8]) -> u64 {
        bytes[..self.size() as usize]
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub(crate) fn read(self, bytes: &[u8]) -> f64 {
        let bits = self.bits(bytes);
        let unused = 64 - self.size() * 8;
        let signed = ((bits << unused) as i64 >> unused) as f64;
        match self {
            Self::Float(2) => f16::from_bits(bits as u16).to_f64(),
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
            Self::Sint(_) => signed,
            Self::Uint(_) => bits as f64,
            Self::Unorm(_) => bits as f64 / self.full_scale(),
            Self::Snorm(_) => signed / self.full_scale(),
        }
    }

    pub(crate) fn write(self, value: f64, bytes: &mut [u8]) {
        let bits = match self {
            Self::Float(2) => f16::from_f64(value).to_bits().into(),
            Self::Float(4) => (value as f32).to_bits().into(),
            Self::Float(_) => value.to_bits(),
            Self::Sint(_) | Self::Uint(_) => value as i64 as u64,
            Self::Unorm(_) => (value.clamp(0.0, 1.0) * self.full_scale()).round() as u64,
            Self::Snorm(_) => (value.clamp(-1.0, 1.0) * self.full_scale()).round() as i64 as u64,
        };
        let size = self.size() as usize;
        bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}
