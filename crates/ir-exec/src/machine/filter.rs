//! What sampling and gathering give, for shared intrinsics and for models alike.
//!
//! The steps are those of the Vulkan specification's chapter "Image Operations". A NaN stands for
//! an undefined number, so each clamp here must keep one.

use ir_core::Dim;

use super::Machine;
use super::raster::QUAD_LANES;
use crate::inputs::texture::{Texture, TexturePoint};
use crate::state::choices::Choice;
use crate::{Image, Lod, Lookup};

/// Samplers count a level of detail in this many steps (`mipmapPrecisionBits` is 8).
const LEVEL_STEPS: f64 = 256.0;
/// Below this, what a query gives for a level of detail depends on the GPU's number format.
const LOWEST_QUERIED_LEVEL: f64 = -7.0;
/// What a null descriptor reads as. Its alpha may be 0 or 1.
pub(super) const NULL_TEXEL: [f64; 4] = [0.0, 0.0, 0.0, f64::NAN];
/// Where the four texels of a gather lie from the coordinate, in the order of the result.
const GATHERED: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];

impl Machine<'_, '_> {
    pub(super) fn sample(&self, lane: u32, image: &Image, lookup: &Lookup, lod: Lod) -> [f64; 4] {
        if image.is_null {
            return lookup.dref.map_or(NULL_TEXEL, |_| [f64::NAN; 4]);
        }
        let level = self.level_of_detail(lane, image, lookup.coords, lod) + lookup.bias;
        let mut lowest = in_steps(lookup.min_lod);
        if lowest != lookup.min_lod && self.device.chooser.takes(Choice::ExactMinLod) {
            lowest = lookup.min_lod;
        }
        if level.is_nan() || lowest.is_nan() {
            return [f64::NAN; 4];
        }
        let point = TexturePoint {
            level: level.max(lowest).clamp(0.0, f64::from(image.levels - 1)),
            ..self.point(image, lookup)
        };
        let texture = self.texture(image, lookup);
        match lookup.dref {
            Some(reference) => [texture.shadow(point, reference); 4],
            None => texture.channels(point),
        }
    }

    /// One `channel` of four texels. With `offsets`, each is the lowest texel of its own footprint.
    pub(super) fn gather(
        &self,
        image: &Image,
        lookup: &Lookup,
        channel: u32,
        offsets: Option<[[i32; 2]; 4]>,
    ) -> [f64; 4] {
        if image.is_null {
            let value = NULL_TEXEL
                .get(channel as usize)
                .filter(|_| lookup.dref.is_none());
            return [value.copied().unwrap_or(f64::NAN); 4];
        }
        let texture = self.texture(image, lookup);
        let centre = self.point(image, lookup);
        let own_footprints =
            |offsets: [[i32; 2]; 4]| offsets.map(|offset| offset.map(|step| f64::from(step) - 0.5));
        offsets.map_or(GATHERED, own_footprints).map(|steps| {
            let mut point = centre;
            for (axis, step) in steps.into_iter().enumerate() {
                point.coords[axis] += step / f64::from(image.extent[axis]);
            }
            match lookup.dref {
                Some(reference) => texture.shadow(point, reference),
                None => texture.channel(point, channel),
            }
        })
    }

    /// The level that a sample would read, and the level of detail before it is clamped.
    pub(super) fn query_lod(&self, lane: u32, image: &Image, quad: [[f64; 3]; 4]) -> [f64; 2] {
        if image.is_null {
            return [f64::NAN; 2];
        }
        let own = quad[(lane % QUAD_LANES) as usize];
        let level = in_steps(self.level_of_detail(lane, image, own, Lod::Implicit(quad)));
        let read = level.clamp(0.0, f64::from(image.levels - 1));
        match level < LOWEST_QUERIED_LEVEL {
            true => [read, f64::NAN],
            false => [read, level],
        }
    }

    fn texture(&self, image: &Image, lookup: &Lookup) -> Texture {
        Texture {
            seed: self.device.world.seed,
            image: image.binding,
            sampler: Some(lookup.sampler),
        }
    }

    /// Where `lookup` reads the first level.
    fn point(&self, image: &Image, lookup: &Lookup) -> TexturePoint {
        let mut point = TexturePoint::default();
        if image.ty.dim == Dim::Cube {
            let length = lookup.coords[major_axis(lookup.coords)].abs();
            point.coords = lookup.coords.map(|coord| coord / length);
        } else {
            for axis in 0..image.axes() {
                let texels = lookup.coords[axis] * texels_per_unit(image, axis);
                let moved = texels + f64::from(lookup.offset[axis]);
                point.coords[axis] = moved / f64::from(image.extent[axis]);
            }
        }
        if image.is_arrayed() {
            let mut layer = libm::rint(lookup.layer);
            let half_up = libm::floor(lookup.layer + 0.5);
            if half_up > layer && self.device.chooser.takes(Choice::LayerHalfUp) {
                layer = half_up;
            }
            point.layer = layer.clamp(0.0, f64::from(image.layers - 1));
        }
        point
    }

    fn level_of_detail(&self, lane: u32, image: &Image, coords: [f64; 3], lod: Lod) -> f64 {
        let slopes = match lod {
            Lod::Explicit(level) => return level,
            Lod::Gradients(slopes) if image.ty.dim == Dim::Cube => {
                slopes.map(|slope| slope_on_face(coords, slope))
            }
            Lod::Gradients(slopes) => slopes,
            Lod::Implicit(quad) => self.implicit_slopes(lane, image, coords, quad),
        };
        let [along_x, along_y] = slopes.map(|slope| {
            let steps = (0..image.axes()).map(|axis| slope[axis] * texels_per_unit(image, axis));
            steps.map(|step| step * step).sum::<f64>()
        });
        if along_x.is_nan() || along_y.is_nan() {
            return f64::NAN;
        }
        0.5 * libm::log2(along_x.max(along_y))
    }

    /// How the coordinates change across the quad; for a cube, those on the face that `own` hits.
    fn implicit_slopes(
        &self,
        lane: u32,
        image: &Image,
        own: [f64; 3],
        quad: [[f64; 3]; 4],
    ) -> [[f64; 3]; 2] {
        let chooser = &self.device.chooser;
        let base = match chooser.takes(Choice::CoarseLevels) {
            true => 0,
            false => (lane % QUAD_LANES) as usize,
        };
        // Bit 0 of a lane's number steps along x, and bit 1 along y.
        let differences = |quad: [[f64; 3]; 4]| {
            [1, 2].map(|bit| [0, 1, 2].map(|axis| quad[base | bit][axis] - quad[base & !bit][axis]))
        };
        if image.ty.dim != Dim::Cube {
            differences(quad)
        } else if chooser.takes(Choice::CubeGradients) {
            differences(quad).map(|slope| slope_on_face(own, slope))
        } else {
            let major = major_axis(own);
            differences(quad.map(|direction| {
                let [u, v] = minor_axes(major).map(|axis| 0.5 * direction[axis] / direction[major]);
                [u, v, 0.0]
            }))
        }
    }
}

fn in_steps(level: f64) -> f64 {
    libm::floor(level * LEVEL_STEPS) / LEVEL_STEPS
}

/// A rectangle's coordinates count texels. All others go from 0 to 1.
fn texels_per_unit(image: &Image, axis: usize) -> f64 {
    match image.ty.dim {
        Dim::Rect => 1.0,
        _ => image.extent[axis].into(),
    }
}

/// The axis along which `direction` is longest. A tie goes to z, and then to y.
fn major_axis(direction: [f64; 3]) -> usize {
    let [x, y, z] = direction.map(f64::abs);
    if z >= x && z >= y {
        2
    } else {
        usize::from(y >= x)
    }
}

fn minor_axes(major: usize) -> [usize; 2] {
    [(major + 1) % 3, (major + 2) % 3]
}

/// How the two coordinates on a cube's face change as `direction` changes by `slope`. Each is
/// `minor / major / 2`, up to a sign and a constant.
fn slope_on_face(direction: [f64; 3], slope: [f64; 3]) -> [f64; 3] {
    let major = major_axis(direction);
    let [u, v] = minor_axes(major).map(|axis| {
        let from_major = direction[axis] * slope[major] / direction[major];
        0.5 * (slope[axis] - from_major) / direction[major]
    });
    [u, v, 0.0]
}
