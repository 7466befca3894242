//! Image types.

use crate::Scalar;
use crate::support::symbols::numbering;

crate::symbols! {
    /// How an image is addressed.
    pub enum Dim {
        /// One coordinate.
        D1 = "1d",
        /// Two coordinates.
        D2 = "2d",
        /// Three coordinates.
        D3 = "3d",
        /// A direction, or a face and two coordinates.
        Cube = "cube",
        /// Two coordinates, in texels.
        Rect = "rect",
        /// A texel buffer.
        Buffer = "buffer",
        /// An input attachment, addressed from the current fragment.
        Subpass = "subpass",
    }
}

crate::flags! {
    /// What an image type says besides its dimensions and format.
    pub struct ImageTraits {
        /// It has layers.
        ARRAYED = 0,
        /// It has several samples a texel.
        MULTISAMPLED = 1,
        /// It is a depth image.
        DEPTH = 2,
        /// The source leaves open whether it is a depth image.
        MAYBE_DEPTH = 3,
        /// It is read or written without a sampler: a storage image or an input attachment.
        STORAGE = 4,
    }
}

numbering! {
    /// The texel format that a storage image declares.
    pub struct ImageFormat {
        UNKNOWN = 0, RGBA32F = 1, RGBA16F = 2, R32F = 3, RGBA8 = 4, RGBA8_SNORM = 5, RG32F = 6,
        RG16F = 7, R11F_G11F_B10F = 8, R16F = 9, RGBA16 = 10, RGB10_A2 = 11, RG16 = 12, RG8 = 13,
        R16 = 14, R8 = 15, RGBA16_SNORM = 16, RG16_SNORM = 17, RG8_SNORM = 18, R16_SNORM = 19,
        R8_SNORM = 20, RGBA32I = 21, RGBA16I = 22, RGBA8I = 23, R32I = 24, RG32I = 25, RG16I = 26,
        RG8I = 27, R16I = 28, R8I = 29, RGBA32UI = 30, RGBA16UI = 31, RGBA8UI = 32, R32UI = 33,
        RGB10_A2UI = 34, RG32UI = 35, RG16UI = 36, RG8UI = 37, R16UI = 38, R8UI = 39, R64UI = 40,
        R64I = 41,
    }
}

/// A texture, storage image, texel buffer or input attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageType {
    /// How it is addressed.
    pub dim: Dim,
    /// The type of a texel's components in the shader.
    pub texel: Scalar,
    /// Layers, samples, depth and use.
    pub traits: ImageTraits,
    /// The declared format.
    pub format: ImageFormat,
}

impl ImageType {
    /// An image type from its parts.
    pub const fn new(dim: Dim, texel: Scalar, traits: ImageTraits, format: ImageFormat) -> Self {
        Self {
            dim,
            texel,
            traits,
            format,
        }
    }
}
