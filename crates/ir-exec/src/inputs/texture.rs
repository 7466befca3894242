//! The contents of textures, and the addresses of a storage image's texels.
//!
//! A texture holds no texels. Each channel is a sine wave over the coordinates, the layer and the
//! level, with a direction and a phase that come from the seed and the binding. So a rounding error
//! in a coordinate hardly moves the result, while a wrong coordinate, level or binding does.

use ir_core::Scalar;

use super::seed::Seed;
use crate::{Binding, Word};

/// How far apart two layers, and two levels, lie on a texture's wave. The image is 1 wide.
const LAYER_DISTANCE: f64 = 0.4;
const LEVEL_DISTANCE: f64 = 0.1;
/// An integer texel is its channel times this.
const INTEGER_SCALE: f64 = 4.0;

/// Where a texture is read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TexturePoint {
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
    pub(crate) fn channel(self, point: TexturePoint, channel: u32) -> f64 {
        // Eight numbers from 0 to 1, which choose this channel's wave.
        let bits = self.seed.bits((self.image, self.sampler, channel));
        let random = bits.to_le_bytes().map(|byte| f64::from(byte) / 255.0);
        let [x, y, z] = point.coords;
        let position = [
            x,
            y,
            z,
            LAYER_DISTANCE * point.layer,
            LEVEL_DISTANCE * point.level,
        ];
        let mut phase = std::f64::consts::TAU * random[7];
        for (distance, random) in position.into_iter().zip(random) {
            let frequency = 1.0 + 2.0 * random;
            phase += frequency * distance;
        }
        // The taller wave is cut off by the clamp, so that tests for exactly 0 or 1 come out true.
        let amplitude = if self.seed.is_round() { 0.9 } else { 0.48 };
        (0.5 + amplitude * libm::sin(phase)).clamp(0.0, 1.0)
    }

    /// All four channels.
    pub(crate) fn channels(self, point: TexturePoint) -> [f64; 4] {
        [0, 1, 2, 3].map(|channel| self.channel(point, channel))
    }

    /// The filtered result of comparing `reference` with the depth.
    pub(crate) fn shadow(self, point: TexturePoint, reference: f64) -> f64 {
        0.5 + 0.5 * libm::tanh(self.channel(point, 0) - reference)
    }
}

/// A channel as a component of type `scalar`. A NaN stands for an undefined one.
pub(crate) fn texel_component(scalar: Scalar, channel: f64) -> Word {
    if !channel.is_finite() {
        Word::UNDEFINED
    } else if scalar.is_float() {
        Word::from_float(scalar, channel)
    } else {
        Word::new((channel * INTEGER_SCALE) as u64)
    }
}

// A storage image is sparse memory, where a texel's address is its coordinates side by side. These
// are the widths of the fields, from the lowest. Each component has 8 bytes.
const BYTE_BITS: u32 = 3;
const COMPONENT_BITS: u32 = 2;
const X_BITS: u32 = 24;
const Y_BITS: u32 = 16;
const Z_BITS: u32 = 14;
const SAMPLE_BITS: u32 = 4;

/// Where the four components of a texel lie in the image's [`Space`](super::world::Space), unless a
/// coordinate is negative or too large for its field.
pub(crate) fn texel_addresses([x, y, z]: [i64; 3], sample: i64) -> Option<[u64; 4]> {
    let mut texel = 0;
    for (part, bits) in [(sample, SAMPLE_BITS), (z, Z_BITS), (y, Y_BITS), (x, X_BITS)] {
        let part = u64::try_from(part).ok().filter(|part| part >> bits == 0)?;
        texel = texel << bits | part;
    }
    Some([0, 1, 2, 3].map(|component| (texel << COMPONENT_BITS | component) << BYTE_BITS))
}

/// What one of the [`texel_addresses`] stands for.
pub(crate) struct TexelComponent {
    pub(crate) coords: [u32; 3],
    pub(crate) sample: u32,
    pub(crate) component: u32,
}

impl TexelComponent {
    pub(crate) fn at(address: u64) -> Self {
        let mut rest = address >> BYTE_BITS;
        let mut next_field = |bits: u32| {
            let field = rest & ((1 << bits) - 1);
            rest >>= bits;
            field as u32
        };
        let component = next_field(COMPONENT_BITS);
        let coords = [X_BITS, Y_BITS, Z_BITS].map(&mut next_field);
        let sample = next_field(SAMPLE_BITS);
        Self {
            coords,
            sample,
            component,
        }
    }
}
