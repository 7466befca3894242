//! Textures, as smooth functions of where they are read.

use ir_core::{Dim, ImageTraits, ImageType, Scalar};

use super::seed::Seed;
use crate::{Binding, Word};

pub(crate) const LEVELS: u32 = 5;
pub(crate) const LAYERS: u32 = 4;
pub(crate) const SAMPLES: u32 = 4;

/// The size of every image's first level.
pub(crate) fn extent(image: ImageType) -> [u32; 3] {
    if image.dim == Dim::Cube {
        [64, 64, 6]
    } else {
        [64, 48, 16]
    }
}

/// One component of what `image_size` gives for any image of this type, at a mip level.
pub fn image_size(image: ImageType, level: u32, component: u32) -> u32 {
    let axes = if image.dim == Dim::Cube {
        2
    } else {
        dimensions(image)
    };
    match component as usize {
        axis if axis < axes => (extent(image)[axis] >> level.min(31)).max(1),
        _ => LAYERS,
    }
}

/// How many coordinates pick a place within one layer.
pub(crate) fn dimensions(image: ImageType) -> usize {
    match image.dim {
        Dim::D1 | Dim::Buffer => 1,
        Dim::D3 | Dim::Cube => 3,
        _ => 2,
    }
}

pub(crate) fn is_arrayed(image: ImageType) -> bool {
    image.traits.contains(ImageTraits::ARRAYED)
}

/// A place in a texture.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    /// From 0 to 1 across the image.
    pub(crate) coords: [f64; 3],
    pub(crate) layer: f64,
    /// The level of detail, or the sample.
    pub(crate) level: f64,
}

/// An image, and the sampler that it is read with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Texture {
    pub(crate) seed: Seed,
    pub(crate) image: Binding,
    pub(crate) sampler: Option<Binding>,
}

impl Texture {
    /// One channel, from 0 to 1.
    pub(crate) fn channel(self, spot: Spot, channel: u32) -> f64 {
        let bits = self.seed.bits((self.image, self.sampler, channel));
        let byte = |at: u32| f64::from((bits >> (8 * at)) as u8) / 255.0;
        let [x, y, z] = spot.coords;
        let mut phase = std::f64::consts::TAU * byte(7);
        for (at, along) in (0..).zip([x, y, z, 0.4 * spot.layer, 0.1 * spot.level]) {
            phase += (1.0 + 2.0 * byte(at)) * along;
        }
        // The wider wave is cut off, so that tests for exactly 0 or 1 come out true.
        let height = if self.seed.is_round() { 0.9 } else { 0.48 };
        (0.5 + height * libm::sin(phase)).clamp(0.0, 1.0)
    }

    /// The filtered result of comparing `reference` with the depth.
    pub(crate) fn shadow(self, spot: Spot, reference: f64) -> f64 {
        0.5 + 0.5 * libm::tanh(self.channel(spot, 0) - reference)
    }
}

/// A channel as a texel's component.
pub(crate) fn texel(scalar: Scalar, channel: f64) -> Word {
    match channel {
        _ if !channel.is_finite() => Word::UNDEFINED,
        _ if scalar.is_float() => Word::from_float(scalar, channel),
        _ => Word::new((channel * 4.0) as u64),
    }
}

/// Where a component of a storage image lies in its [`Space`](super::world::Space), if the
/// coordinates are not negative or far out.
pub(crate) fn texel_address([x, y, z]: [i64; 3], sample: i64) -> Option<u64> {
    let mut address = 0;
    for (part, bits) in [(sample, 4), (z, 14), (y, 16), (x, 24)] {
        address = address << bits | u64::try_from(part).ok().filter(|part| part >> bits == 0)?;
    }
    Some(address * 32)
}

/// The coordinates, the sample and the component that a texel address stands for.
pub(crate) fn texel_place(address: u64) -> ([u32; 3], u32, u32) {
    let field = |from: u32, bits: u32| (address >> from & ((1 << bits) - 1)) as u32;
    (
        [field(5, 24), field(29, 16), field(45, 14)],
        field(59, 4),
        field(3, 2),
    )
}
