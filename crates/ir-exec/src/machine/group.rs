//! Invocations that run together: what they are given, and what they leave.

use std::collections::BTreeMap;

use ir_core::intrinsics::{Interpolation, Sampling};

use crate::{Outputs, Place, SAMPLE_POSITIONS, Stop};

/// A workgroup, a patch's invocations, some vertices, or the quads of one primitive.
#[derive(Default)]
pub(crate) struct Group {
    pub(crate) size: u32,
    /// The number of the first invocation's vertex; for a geometry shader, its invocation id.
    pub(crate) first: u32,
    pub(crate) primitive: u32,
    pub(crate) workgroup: [u32; 3],
    pub(crate) workgroups: [u32; 3],
    pub(crate) patch_vertices: u32,
    pub(crate) tess_coords: Vec<[f32; 3]>,
    pub(crate) raster: Raster,
    /// The fragment invocations that start as helpers.
    pub(crate) helpers: u64,
    /// What the stage before wrote. Without one, inputs are made from the seed.
    pub(crate) feed: Option<Feed>,
    pub(crate) input_vertices: Vec<u32>,

    /// The outputs of each invocation, or of each vertex of a patch or a mesh.
    pub(crate) vertices: BTreeMap<u32, Outputs>,
    pub(crate) primitives: BTreeMap<u32, Outputs>,
    pub(crate) patch: Outputs,
    /// How many vertices earlier geometry invocations emitted.
    pub(crate) emitted_before: u32,
    pub(crate) emitted: Vec<Emitted>,
    /// The streams whose strip is under way.
    pub(crate) open_strips: [bool; 4],
    pub(crate) mesh_size: [u32; 2],
    pub(crate) lacks_vertex_count: bool,
    pub(crate) launch: [u32; 3],
    pub(crate) discarded: Vec<u32>,
    /// The invocations whose behaviour was undefined.
    pub(crate) lost: Vec<u32>,
    pub(crate) why_lost: Option<Stop>,
}

#[derive(Clone, Default)]
pub(crate) struct Feed {
    pub(crate) vertices: Vec<Outputs>,
    /// What belongs to the whole patch or primitive.
    pub(crate) whole: Outputs,
}

pub(crate) struct Emitted {
    pub(crate) stream: u32,
    pub(crate) starts_strip: bool,
    pub(crate) outputs: Outputs,
}

/// Where a primitive's fragments lie. Invocations 4n to 4n + 3 are quad n.
#[derive(Clone, Default)]
pub(crate) struct Raster {
    pub(crate) quads: Vec<Quad>,
    /// How the screen-space weights change with a step along x, and along y.
    pub(crate) slopes: [[f64; 2]; 2],
    /// The depth and `1 / w` of each corner.
    pub(crate) corners: [[f32; 2]; 3],
    pub(crate) front_facing: bool,
    pub(crate) sample: u32,
    pub(crate) sample_shading: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Quad {
    pub(crate) pixel: [u32; 2],
    /// The screen-space weights of the second and third corner, at the first pixel's centre.
    pub(crate) weights: [f64; 2],
}

impl Raster {
    pub(crate) fn quad(&self, index: u32) -> Quad {
        self.quads
            .get(index as usize / 4)
            .copied()
            .unwrap_or_default()
    }

    pub(crate) fn barycentric(&self, index: u32, mode: Interpolation, place: Place) -> [f32; 2] {
        const CENTROID: [f32; 2] = [0.25, -0.1875];
        let at_sample = |sample: u32| SAMPLE_POSITIONS[sample as usize % 4].map(|at| at - 0.5);
        let offset = match place {
            Place::Standard(Sampling::Pixel) => [0.0; 2],
            Place::Standard(Sampling::Centroid) if !self.sample_shading => CENTROID,
            Place::Standard(_) => at_sample(self.sample),
            Place::Sample(sample) => at_sample(sample),
            Place::Offset(offset) => offset.map(|at| at.clamp(-0.5, 0.4375)),
        };
        let [x, y] = [0, 1].map(|axis| f64::from(index >> axis & 1) + f64::from(offset[axis]));
        let start = self.quad(index).weights;
        let [u, v] = [0, 1].map(|at| start[at] + x * self.slopes[0][at] + y * self.slopes[1][at]);
        if mode == Interpolation::Linear {
            return [u as f32, v as f32];
        }
        let [a, b, c] = self.corners.map(|corner| f64::from(corner[1]));
        let sum = (1.0 - u - v) * a + u * b + v * c;
        [(u * b / sum) as f32, (v * c / sum) as f32]
    }
}
