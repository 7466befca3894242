//! Where a primitive's fragments lie, and the barycentric weights that follow from that.
//!
//! Fragments come in quads of 2x2 pixels. Invocations 4n to 4n + 3 are quad n, and within a quad
//! bit 0 of the index is the step along x, and bit 1 the step along y.

use ir_core::intrinsics::{Interpolation, Sampling};

use crate::inputs::world::Corner;
use crate::{Place, SAMPLE_POSITIONS};

pub(crate) const QUAD_LANES: u32 = 4;

/// Where the centroid lies, from the pixel's centre. It is neither the centre nor a sample, so that
/// mixing those up changes the result.
const CENTROID: [f32; 2] = [0.25, -0.1875];
/// The least `minInterpolationOffset` and `maxInterpolationOffset` that Vulkan requires: half a
/// pixel each way, less one step of a sixteenth at the upper end.
pub(super) const MIN_OFFSET: f32 = -0.5;
pub(super) const MAX_OFFSET: f32 = 0.5 - 1.0 / 16.0;
/// How the screen-space weights change from one pixel to the next. Any small, unequal numbers do.
const WEIGHTS_PER_X: [f64; 2] = [0.021, 0.006];
const WEIGHTS_PER_Y: [f64; 2] = [-0.008, 0.017];

/// The fragments of one primitive.
#[derive(Clone, Default)]
pub(crate) struct Raster {
    pub(crate) quads: Vec<Quad>,
    pub(crate) corners: [Corner; 3],
    pub(crate) front_facing: bool,
    /// The sample that is being shaded.
    pub(crate) sample: u32,
    pub(crate) sample_shading: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Quad {
    /// The coordinates of its first pixel.
    pub(crate) pixel: [u32; 2],
    /// The screen-space weights of the second and third corner, at the first pixel's centre.
    pub(crate) weights: [f64; 2],
}

/// The position of invocation `index` within its quad.
pub(super) fn position_in_quad(index: u32) -> [u32; 2] {
    [index & 1, index >> 1 & 1]
}

/// The first lane of the quad that `lane` is in.
pub(super) fn quad_start(lane: u32) -> u32 {
    lane - lane % QUAD_LANES
}

impl Raster {
    /// The quad of invocation `index`. A stage other than the fragment shader has none.
    fn quad(&self, index: u32) -> Quad {
        let quad = self.quads.get((index / QUAD_LANES) as usize);
        quad.copied().unwrap_or_default()
    }

    /// The coordinates of the pixel of invocation `index`.
    pub(super) fn pixel(&self, index: u32) -> [u32; 2] {
        let [x, y] = self.quad(index).pixel;
        let [right, down] = position_in_quad(index);
        [x + right, y + down]
    }

    /// The weights of the second and third corner, at `place` in the pixel of invocation `index`.
    pub(super) fn barycentric(&self, index: u32, mode: Interpolation, place: Place) -> [f32; 2] {
        let offset = self.offset_from_centre(place);
        let pixel = position_in_quad(index);
        let [x, y] = [0, 1].map(|axis| f64::from(pixel[axis]) + f64::from(offset[axis]));
        let start = self.quad(index).weights;
        let [u, v] = [0, 1].map(|i| start[i] + x * WEIGHTS_PER_X[i] + y * WEIGHTS_PER_Y[i]);
        if mode == Interpolation::Linear {
            return [u as f32, v as f32];
        }
        // Perspective correction: divide each weight by its corner's w, and normalise.
        let [a, b, c] = self.corners.map(|corner| f64::from(corner.inverse_w));
        let sum = (1.0 - u - v) * a + u * b + v * c;
        [(u * b / sum) as f32, (v * c / sum) as f32]
    }

    fn offset_from_centre(&self, place: Place) -> [f32; 2] {
        let of_sample = |sample: u32| {
            let position = SAMPLE_POSITIONS[sample as usize % SAMPLE_POSITIONS.len()];
            position.map(|from_corner| from_corner - 0.5)
        };
        match place {
            Place::Standard(Sampling::Pixel) => [0.0; 2],
            Place::Standard(Sampling::Centroid) if !self.sample_shading => CENTROID,
            Place::Standard(_) => of_sample(self.sample),
            Place::Sample(sample) => of_sample(sample),
            Place::Offset(offset) => offset.map(|part| part.clamp(MIN_OFFSET, MAX_OFFSET)),
        }
    }
}
