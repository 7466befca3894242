//! The formats of vertex attributes and of colour exports.

use std::fmt;
use std::str::FromStr;

use ir_core::UnknownWord;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

ir_core::symbols! {
    /// The channels of a vertex format, named as Vulkan names them.
    pub enum Channels {
        /// One byte.
        R8 = "r8",
        /// Two bytes.
        Rg8 = "r8g8",
        /// Three bytes.
        Rgb8 = "r8g8b8",
        /// Four bytes.
        Rgba8 = "r8g8b8a8",
        /// Four bytes, blue first.
        Bgra8 = "b8g8r8a8",
        /// One of 16 bits.
        R16 = "r16",
        /// Two of 16 bits.
        Rg16 = "r16g16",
        /// Three of 16 bits.
        Rgb16 = "r16g16b16",
        /// Four of 16 bits.
        Rgba16 = "r16g16b16a16",
        /// One dword.
        R32 = "r32",
        /// Two dwords.
        Rg32 = "r32g32",
        /// Three dwords.
        Rgb32 = "r32g32b32",
        /// Four dwords.
        Rgba32 = "r32g32b32a32",
        /// Four in a dword, red lowest.
        Rgb10A2 = "a2b10g10r10",
        /// Four in a dword, blue lowest.
        Bgr10A2 = "a2r10g10b10",
        /// Three small floats in a dword.
        Rg11B10 = "b10g11r11",
    }
}

impl Channels {
    /// How many channels there are.
    pub(crate) fn count(self) -> u32 {
        match self {
            Self::R8 | Self::R16 | Self::R32 => 1,
            Self::Rg8 | Self::Rg16 | Self::Rg32 => 2,
            Self::Rgb8 | Self::Rgb16 | Self::Rgb32 | Self::Rg11B10 => 3,
            Self::Rgba8
            | Self::Bgra8
            | Self::Rgba16
            | Self::Rgba32
            | Self::Rgb10A2
            | Self::Bgr10A2 => 4,
        }
    }

    /// The bytes that all the channels take.
    pub(crate) fn bytes(self) -> u32 {
        match self {
            Self::R8 | Self::Rg8 | Self::Rgb8 | Self::Rgba8 | Self::Bgra8 => self.count(),
            Self::R16 | Self::Rg16 | Self::Rgb16 | Self::Rgba16 => 2 * self.count(),
            Self::R32 | Self::Rg32 | Self::Rgb32 | Self::Rgba32 => 4 * self.count(),
            Self::Rgb10A2 | Self::Bgr10A2 | Self::Rg11B10 => 4,
        }
    }

    /// Whether each channel is a dword, which needs no conversion.
    pub(crate) fn has_dwords(self) -> bool {
        matches!(self, Self::R32 | Self::Rg32 | Self::Rgb32 | Self::Rgba32)
    }

    /// The format of one channel, unless they share their bytes.
    pub(crate) fn one_channel(self) -> Option<Self> {
        match self {
            Self::R8 | Self::Rg8 | Self::Rgb8 | Self::Rgba8 | Self::Bgra8 => Some(Self::R8),
            Self::R16 | Self::Rg16 | Self::Rgb16 | Self::Rgba16 => Some(Self::R16),
            Self::R32 | Self::Rg32 | Self::Rgb32 | Self::Rgba32 => Some(Self::R32),
            Self::Rgb10A2 | Self::Bgr10A2 | Self::Rg11B10 => None,
        }
    }

    /// The format that a load uses to read this one. The hardware has none with three channels of 8
    /// or 16 bits, which are read one by one, and none with blue first, which the shader reorders.
    pub(crate) fn fetched(self) -> Self {
        match self {
            Self::Rgb8 => Self::R8,
            Self::Rgb16 => Self::R16,
            Self::Bgra8 => Self::Rgba8,
            Self::Bgr10A2 => Self::Rgb10A2,
            whole => whole,
        }
    }

    /// The position in memory of a component, and the other way round.
    pub(crate) fn swizzle(self, component: u32) -> u32 {
        match (self, component) {
            (Self::Bgra8 | Self::Bgr10A2, 0) => 2,
            (Self::Bgra8 | Self::Bgr10A2, 2) => 0,
            _ => component,
        }
    }
}

ir_core::symbols! {
    /// What the bits of a channel mean.
    pub enum Numeric {
        /// 0 to 1.
        Unorm = "unorm",
        /// -1 to 1.
        Snorm = "snorm",
        /// An unsigned integer, read as a float.
        Uscaled = "uscaled",
        /// A signed integer, read as a float.
        Sscaled = "sscaled",
        /// An unsigned integer.
        Uint = "uint",
        /// A signed integer.
        Sint = "sint",
        /// A float.
        Float = "float",
    }
}

/// How a vertex attribute is stored. It is parsed from text like `r8g8b8a8_unorm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexFormat {
    /// The widths of its channels.
    pub channels: Channels,
    /// What their bits mean.
    pub numeric: Numeric,
}

impl Default for VertexFormat {
    fn default() -> Self {
        Self {
            channels: Channels::Rgba32,
            numeric: Numeric::Float,
        }
    }
}

impl fmt::Display for VertexFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.channels, self.numeric)
    }
}

impl Serialize for VertexFormat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for VertexFormat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

impl FromStr for VertexFormat {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        use {Channels::*, Numeric::*};
        let unknown = || UnknownWord::new(text, "a vertex format such as `r8g8b8a8_unorm`");
        let lower = text.to_lowercase();
        let (channels, numeric) = lower.split_once('_').ok_or_else(unknown)?;
        let numeric = if matches!(numeric, "sfloat" | "ufloat") {
            Float
        } else {
            numeric.parse()?
        };
        let channels = channels.parse()?;
        let exists = match channels {
            R32 | Rg32 | Rgb32 | Rgba32 => matches!(numeric, Uint | Sint | Float),
            R16 | Rg16 | Rgb16 | Rgba16 => true,
            Rg11B10 => numeric == Float,
            _ => numeric != Float,
        };
        if exists {
            Ok(Self { channels, numeric })
        } else {
            Err(unknown())
        }
    }
}

/// How a colour or the depth is exported. Each has the number that the hardware gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColorFormat {
    /// Not at all.
    None,
    /// Red, as 32 bits.
    R32,
    /// Red and green.
    Rg32,
    /// Red and alpha.
    Ra32,
    /// Four halves, rounded toward zero.
    Fp16,
    /// Four of 16 bits, from 0 to 1.
    Unorm16,
    /// Four of 16 bits, from -1 to 1.
    Snorm16,
    /// Four unsigned integers of 16 bits.
    Uint16,
    /// Four signed integers of 16 bits.
    Sint16,
    /// Four dwords.
    Rgba32,
}

impl ColorFormat {
    /// The component that each exported channel holds.
    pub(crate) fn components(self) -> &'static [u8] {
        match self {
            Self::None => &[],
            Self::R32 => &[0],
            Self::Rg32 => &[0, 1],
            Self::Ra32 => &[0, 3],
            _ => &[0, 1, 2, 3],
        }
    }

    /// The exported channel that holds a component, unless the format drops it.
    pub(crate) fn channel(self, component: u32) -> Option<u32> {
        let channel = self
            .components()
            .iter()
            .position(|&held| u32::from(held) == component)?;
        Some(channel as u32)
    }

    /// Whether each dword of the export holds two channels.
    pub(crate) fn is_compressed(self) -> bool {
        self.packing().is_some()
    }

    /// How it holds them, if so.
    pub(crate) fn packing(self) -> Option<Packing> {
        Some(match self {
            Self::Fp16 => Packing::Fp16,
            Self::Unorm16 => Packing::Unorm16,
            Self::Snorm16 => Packing::Snorm16,
            Self::Uint16 => Packing::Uint16,
            Self::Sint16 => Packing::Sint16,
            _ => return None,
        })
    }
}

ir_core::symbols! {
    /// How two channels are packed into a dword.
    pub enum Packing {
        /// As halves, rounded toward zero.
        Fp16 = "fp16",
        /// From 0 to 1.
        Unorm16 = "unorm16",
        /// From -1 to 1.
        Snorm16 = "snorm16",
        /// As unsigned integers, clamped.
        Uint16 = "uint16",
        /// As signed integers, clamped.
        Sint16 = "sint16",
    }
}
