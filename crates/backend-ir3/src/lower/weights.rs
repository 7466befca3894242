//! Lowers barycentric weights.
//!
//! The hardware puts the weights in registers, but only for the pixel's centre, its centroid and its
//! sample. For any other point the shader starts from the centre, and follows the derivatives
//! (`ir3_nir_lower_load_barycentric_at_offset.c`):
//!
//! ```text
//! load_barycentric_at_offset %offset    =>    %ij + ddx(%ij) × %offset.x + ddy(%ij) × %offset.y
//! ```
//!
//! That is exact for what is linear on the screen. Perspective weights are not, but `i / w`, `j / w`
//! and `1 / w` are. So those three are moved, and the first two are then divided by the third.

use ir_backend::SampleShading;
use ir_backend::lowering::F32X2;
use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{
    Axis, Derivative, Detail, Interpolation, IoOp, LoadBarycentric, Sampling,
};
use ir_core::{AluOp, Inst, Shader, Type, Value};

use super::load_preloaded;
use crate::intrinsics::{LoadSampleOffsetIr3, LoadSampleShadingIr3};
use crate::layout::{Preload, StageLayout};

/// An offset from the pixel's centre is clamped to these, in pixels: -8 to 7 sixteenths, which is
/// the range that Turnip reports as `minInterpolationOffset` and `maxInterpolationOffset`.
const MIN_OFFSET: f64 = -0.5;
const MAX_OFFSET: f64 = 0.4375;

/// Where the state makes the shader run for each sample, inputs that are declared for the pixel's
/// centre are interpolated at the sample (`force_sample_interp` in `tu_shader.cc`).
pub(super) fn follow_sample_shading(shader: &mut Shader, shading: SampleShading) {
    if shading == SampleShading::Off {
        return;
    }
    rewrite(shader, |b, load: LoadBarycentric| {
        if load.place != Sampling::Pixel {
            return Rewrite::Keep;
        }
        let place = Sampling::Sample;
        let at_sample = b.emit(F32X2, LoadBarycentric { place, ..load });
        if shading == SampleShading::On {
            return Rewrite::Value(at_sample);
        }
        let at_centre = b.emit(F32X2, load);
        let state = b.emit(Type::U32, LoadSampleShadingIr3 {});
        let is_on = b.ine_imm(state, 0);
        Rewrite::Value(b.select(is_on, at_sample, at_centre))
    });
}

/// The registers with these weights.
pub(super) fn preload_of(mode: Interpolation, place: Sampling) -> Preload {
    match (mode, place) {
        (Interpolation::Linear, Sampling::Pixel) => Preload::LinearPixel,
        (Interpolation::Linear, Sampling::Centroid) => Preload::LinearCentroid,
        (Interpolation::Linear, _) => Preload::LinearSample,
        (_, Sampling::Pixel) => Preload::PerspectivePixel,
        (_, Sampling::Centroid) => Preload::PerspectiveCentroid,
        (_, _) => Preload::PerspectiveSample,
    }
}

pub(super) struct Weights<'a> {
    layout: &'a mut StageLayout,
    /// The start of the shader.
    start: Inst,
    /// The plane of `i / w`, `j / w` and `1 / w`, once it is needed.
    perspective_plane: Option<Plane>,
    /// The plane of the linear `i` and `j`, once it is needed.
    linear_plane: Option<Plane>,
}

/// A vector that is linear on the screen.
#[derive(Clone, Copy)]
struct Plane {
    at_centre: Value,
    /// Its change for one pixel along x, and along y.
    slopes: [Value; 2],
}

impl<'a> Weights<'a> {
    pub(super) fn new(shader: &Shader, layout: &'a mut StageLayout) -> Self {
        Self {
            layout,
            start: shader.body_start(shader.entry_points[0].function),
            perspective_plane: None,
            linear_plane: None,
        }
    }

    /// Lowers `inst` if it loads weights.
    pub(super) fn lower(&mut self, b: &mut Builder<'_>, inst: Inst) -> Rewrite {
        let weights = match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(load)) => self.preloaded(b, load.mode, load.place),
            Some(IoOp::LoadBarycentricAtSample(load)) => {
                let sample = load.sample;
                let offset = b.emit(F32X2, LoadSampleOffsetIr3 { sample });
                self.at_offset(b, load.mode, offset)
            }
            Some(IoOp::LoadBarycentricAtOffset(load)) => {
                let min = b.imm_float(F32X2, MIN_OFFSET);
                let max = b.imm_float(F32X2, MAX_OFFSET);
                let offset = b.alu(AluOp::FClamp, &[load.offset, min, max]);
                self.at_offset(b, load.mode, offset)
            }
            _ => return Rewrite::Keep,
        };
        Rewrite::Value(weights)
    }

    fn preloaded(&mut self, b: &mut Builder<'_>, mode: Interpolation, place: Sampling) -> Value {
        load_preloaded(b, self.layout, F32X2, preload_of(mode, place), 0)
    }

    fn at_offset(&mut self, b: &mut Builder<'_>, mode: Interpolation, offset: Value) -> Value {
        let plane = self.plane(b, mode);
        let components = b.ty(plane.at_centre).components() as usize;
        let mut moved = plane.at_centre;
        for (axis, slope) in (0..).zip(plane.slopes) {
            let distance = b.swizzle(offset, std::iter::repeat_n(axis, components));
            let change = b.fmul(slope, distance);
            moved = b.fadd(moved, change);
        }
        if mode == Interpolation::Linear {
            return moved;
        }
        let over_w = b.swizzle(moved, 0..2);
        let inverse_w = b.swizzle(moved, [2, 2]);
        b.fdiv(over_w, inverse_w)
    }

    fn cached_plane(&mut self, mode: Interpolation) -> &mut Option<Plane> {
        if mode == Interpolation::Linear {
            &mut self.linear_plane
        } else {
            &mut self.perspective_plane
        }
    }

    /// A derivative needs all four invocations of a quad, and the load may be in a branch that only
    /// some take. So the plane is computed as the shader starts.
    fn plane(&mut self, shader: &mut Shader, mode: Interpolation) -> Plane {
        if let Some(plane) = *self.cached_plane(mode) {
            return plane;
        }
        let b = &mut Builder::following(shader, self.start);
        let weights = self.preloaded(b, mode, Sampling::Pixel);
        let at_centre = if mode == Interpolation::Linear {
            weights
        } else {
            let inverse_w = load_preloaded(b, self.layout, Type::F32, Preload::CenterInverseW, 0);
            let factors = b.splat(inverse_w, 2);
            let over_w = b.fmul(weights, factors);
            b.vector(&[over_w, inverse_w])
        };
        let slopes = [Axis::X, Axis::Y].map(|axis| {
            let derivative = Derivative {
                value: at_centre,
                axis,
                detail: Detail::Fine,
            };
            b.emit(b.ty(at_centre), derivative)
        });
        *self.cached_plane(mode).insert(Plane { at_centre, slopes })
    }
}
