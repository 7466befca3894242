//! The Vulkan formats that images and attributes are given.

use crate::number::Number::{self, Float, Sint, Snorm, Uint, Unorm};
use anyhow::{Result, bail};
use ash::vk::Format as Vk;
use spirv::ImageFormat as Spv;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) vk: Vk,
    pub(crate) number: Number,
    pub(crate) lanes: u32,
}

impl Format {
    pub(crate) const DEPTH: Self = Self {
        vk: Vk::D32_SFLOAT,
        number: Float(4),
        lanes: 1,
    };

    /// Four 32-bit lanes that a shader reads as `number`.
    pub(crate) fn wide(number: Number) -> Self {
        let number = number.as_32_bit();
        let vk = match number {
            Sint(_) => Vk::R32G32B32A32_SINT,
            Uint(_) => Vk::R32G32B32A32_UINT,
            _ => Vk::R32G32B32A32_SFLOAT,
        };
        Self {
            vk,
            number,
            lanes: 4,
        }
    }

    /// The format that a storage image declares, or a wide one if it declares none.
    pub(crate) fn declared(format: Spv, sampled: Number) -> Result<Self> {
        let (vk, number, lanes) = match format {
            Spv::Unknown | Spv::Rgba32f | Spv::Rgba32i | Spv::Rgba32ui => {
                return Ok(Self::wide(sampled));
            }
            Spv::Rg32f => (Vk::R32G32_SFLOAT, Float(4), 2),
            Spv::Rg32i => (Vk::R32G32_SINT, Sint(4), 2),
            Spv::Rg32ui => (Vk::R32G32_UINT, Uint(4), 2),
            Spv::R32f => (Vk::R32_SFLOAT, Float(4), 1),
            Spv::R32i => (Vk::R32_SINT, Sint(4), 1),
            Spv::R32ui => (Vk::R32_UINT, Uint(4), 1),
            Spv::Rgba16f => (Vk::R16G16B16A16_SFLOAT, Float(2), 4),
            Spv::Rgba16i => (Vk::R16G16B16A16_SINT, Sint(2), 4),
            Spv::Rgba16ui => (Vk::R16G16B16A16_UINT, Uint(2), 4),
            Spv::Rgba16 => (Vk::R16G16B16A16_UNORM, Unorm(2), 4),
            Spv::Rg16f => (Vk::R16G16_SFLOAT, Float(2), 2),
            Spv::R16f => (Vk::R16_SFLOAT, Float(2), 1),
            Spv::R16ui => (Vk::R16_UINT, Uint(2), 1),
            Spv::Rgba8 => (Vk::R8G8B8A8_UNORM, Unorm(1), 4),
            Spv::Rgba8Snorm => (Vk::R8G8B8A8_SNORM, Snorm(1), 4),
            Spv::Rgba8i => (Vk::R8G8B8A8_SINT, Sint(1), 4),
            Spv::Rgba8ui => (Vk::R8G8B8A8_UINT, Uint(1), 4),
            Spv::Rg8 => (Vk::R8G8_UNORM, Unorm(1), 2),
            Spv::Rg8ui => (Vk::R8G8_UINT, Uint(1), 2),
            Spv::R8 => (Vk::R8_UNORM, Unorm(1), 1),
            Spv::R8ui => (Vk::R8_UINT, Uint(1), 1),
            _ => bail!("storage image format {format:?}"),
        };
        Ok(Self { vk, number, lanes })
    }

    pub(crate) fn texel_size(&self) -> u32 {
        self.lanes * self.number.size()
    }
}
