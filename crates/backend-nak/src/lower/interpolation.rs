//! Builds the reads of a fragment's attributes, as `nak_nir_lower_fs_inputs.c` does.
//!
//! `ipa_nv` evaluates one dword at one point of the pixel, and takes no barycentric weights. For a
//! perspective attribute it gives the value over w, and since Volta it cannot multiply by w itself.
//! So the shader interpolates `1 / w` at the same point, and multiplies by the reciprocal:
//!
//! ```text
//! %weights = load_barycentric mode=perspective          %inverse_w = ipa_nv base=0x7c, mode=screen_linear
//! %x = load_interpolated_input %weights, generic0  =>   %w = frcp %inverse_w
//!                                                       %over_w = ipa_nv base=0x80, mode=perspective
//!                                                       %x = fmul_rtz_nv %over_w, %w
//! ```
//!
//! The product must round towards zero, and must not be fused: games show artefacts otherwise.

use ir_backend::SampleShading;
use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{AluOp, Scalar, Type, Value, Values};

use super::Context;
use super::constants::{load_root, load_root_entry};
use crate::hardware::{DWORD_BYTES, OFFSET_BITS, OFFSET_STEPS, SAMPLE_BITS, SAMPLE_STEPS, address};
use crate::intrinsics::{FmulRtzNv, IpaFrequency, IpaMode, IpaNv, IpaPlace, LdtramNv};

/// An offset from the pixel's centre is clamped to these, in pixels: -8 to 7 sixteenths, which is
/// the range that NVK reports as `minInterpolationOffset` and `maxInterpolationOffset`.
const MIN_OFFSET: f64 = -0.5;
const MAX_OFFSET: f64 = 0.4375;

/// The point of the pixel at which an attribute is evaluated.
#[derive(Clone, Copy)]
pub(super) struct SamplePoint {
    place: IpaPlace,
    /// For [`IpaPlace::Offset`], the packed offset. Otherwise 0.
    offset: Value,
    /// If it is given and true, the point is the sample instead.
    at_sample_if: Option<Value>,
}

impl SamplePoint {
    fn at(b: &mut Builder<'_>, place: IpaPlace) -> Self {
        Self {
            place,
            offset: b.imm_u32(0),
            at_sample_if: None,
        }
    }

    /// The centre, the centroid or the sample. The last two are one place to the hardware: a pass
    /// that shades one sample has that sample as its centroid. Forced sample shading moves the centre
    /// there too.
    pub(super) fn standard(b: &mut Builder<'_>, context: &Context<'_>, sampling: Sampling) -> Self {
        match (sampling, context.facts.assumed.sample_shading) {
            (Sampling::Pixel, SampleShading::Off) => Self::at(b, IpaPlace::Default),
            (Sampling::Pixel, SampleShading::Dynamic) => {
                let forced = load_root(b, context.stage(), Type::U32, context.root.sample_shading);
                Self {
                    at_sample_if: Some(b.ine_imm(forced, 0)),
                    ..Self::at(b, IpaPlace::Default)
                }
            }
            _ => Self::at(b, IpaPlace::Centroid),
        }
    }

    /// `steps` has x and y from the pixel's centre, in [`OFFSET_STEPS`].
    fn at_steps(b: &mut Builder<'_>, steps: Value) -> Self {
        let x = b.extract(steps, 0);
        let y = b.extract(steps, 1);
        let low = b.iand_imm(x, (1 << OFFSET_BITS) - 1);
        let high = b.ishl_imm(y, OFFSET_BITS);
        Self {
            place: IpaPlace::Offset,
            offset: b.ior(low, high),
            at_sample_if: None,
        }
    }

    /// `ipa_nv` takes no sample's number, so the sample's position becomes an offset.
    fn at_sample(b: &mut Builder<'_>, context: &Context<'_>, sample: Value) -> Self {
        let position = sample_position(b, context, sample);
        let from_corner = b.ishl_imm(position, (OFFSET_STEPS / SAMPLE_STEPS).ilog2());
        let half_pixel = OFFSET_STEPS / 2;
        let from_centre = b.iadd_imm(from_corner, half_pixel.wrapping_neg());
        Self::at_steps(b, from_centre)
    }

    /// `pixels` is a float offset from the centre.
    fn at_offset(b: &mut Builder<'_>, pixels: Value) -> Self {
        let ty = b.ty(pixels);
        let min = b.imm_float(ty, MIN_OFFSET);
        let max = b.imm_float(ty, MAX_OFFSET);
        let steps_per_pixel = b.imm_float(ty, OFFSET_STEPS.into());
        let clamped = b.alu(AluOp::FClamp, &[pixels, min, max]);
        let scaled = b.fmul(clamped, steps_per_pixel);
        let steps = b.convert(scaled, Scalar::I32);
        Self::at_steps(b, steps)
    }
}

/// How and where to interpolate, from the intrinsic that made `weights`.
pub(super) fn decode_weights(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    weights: Value,
) -> Result<(Interpolation, SamplePoint), PassError> {
    match b.intrinsic_of(weights) {
        Some(IoOp::LoadBarycentric(load)) => {
            Ok((load.mode, SamplePoint::standard(b, context, load.place)))
        }
        Some(IoOp::LoadBarycentricAtSample(load)) => {
            Ok((load.mode, SamplePoint::at_sample(b, context, load.sample)))
        }
        Some(IoOp::LoadBarycentricAtOffset(load)) => {
            Ok((load.mode, SamplePoint::at_offset(b, load.offset)))
        }
        _ => Err(PassError::unsupported(
            "interpolation by computed weights",
            "pass the result of a `load_barycentric` intrinsic straight to the load",
        )),
    }
}

/// A sample's x and y, in [`SAMPLE_STEPS`] from the pixel's corner.
pub(super) fn sample_position(b: &mut Builder<'_>, context: &Context<'_>, sample: Value) -> Value {
    let table = context.root.sample_locations;
    let byte = load_root_entry(b, context.stage(), Scalar::U8.into(), table, sample);
    let packed = b.convert(byte, Scalar::U32);
    let x = b.iand_imm(packed, SAMPLE_STEPS - 1);
    let y = b.ushr_imm(packed, SAMPLE_BITS);
    b.vector(&[x, y])
}

/// Interpolates the attributes from `address` on.
pub(super) fn interpolate(
    b: &mut Builder<'_>,
    ty: Type,
    address: u32,
    mode: Interpolation,
    point: SamplePoint,
) -> Value {
    if mode == Interpolation::Linear {
        return for_each_dword(b, ty, address, |b, base| {
            ipa(b, ty, base, IpaMode::ScreenLinear, point)
        });
    }
    let inverse_w = ipa(
        b,
        Type::F32,
        address::POSITION_W,
        IpaMode::ScreenLinear,
        point,
    );
    let w = b.frcp(inverse_w);
    for_each_dword(b, ty, address, |b, base| {
        let over_w = ipa(b, Type::F32, base, IpaMode::Perspective, point);
        b.emit(Type::F32, FmulRtzNv { a: over_w, b: w })
    })
}

/// Reads the attributes from `address` on as the provoking vertex wrote them.
pub(super) fn load_flat(b: &mut Builder<'_>, ty: Type, address: u32) -> Value {
    let centre = SamplePoint::at(b, IpaPlace::Default);
    for_each_dword(b, ty, address, |b, base| {
        ipa(b, ty, base, IpaMode::Constant, centre)
    })
}

/// Reads the attributes from `address` on as one vertex of the primitive wrote them. `ldtram_nv`
/// takes no vertex index, so all three are loaded and one is picked.
pub(super) fn load_of_vertex(b: &mut Builder<'_>, ty: Type, address: u32, vertex: Value) -> Value {
    let pair = Type::vector(Scalar::U32, 2);
    for_each_dword(b, ty, address, |b, base| {
        let first_two = b.emit(pair, LdtramNv { base, third: false });
        let third = b.emit(pair, LdtramNv { base, third: true });
        let padded = b.vector(&[first_two, third]);
        let vertices = b.swizzle(padded, 0..3);
        let picked = b.alu(AluOp::ExtractDynamic, &[vertices, vertex]);
        b.bitcast(picked, ty.with_components(1))
    })
}

/// A vector of what `load` gives for the address of each component of `ty`.
fn for_each_dword(
    b: &mut Builder<'_>,
    ty: Type,
    address: u32,
    mut load: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Value {
    let scalars: Values = (0..ty.components())
        .map(|component| load(b, address + DWORD_BYTES * component))
        .collect();
    b.vector(&scalars)
}

/// One `ipa_nv`, whose result is one component of `ty`.
fn ipa(b: &mut Builder<'_>, ty: Type, base: u32, mode: IpaMode, point: SamplePoint) -> Value {
    let frequency = if mode == IpaMode::Constant {
        IpaFrequency::Constant
    } else {
        IpaFrequency::Pass
    };
    let load = IpaNv {
        inverse_w: b.imm_f32(0.0),
        offset: point.offset,
        base,
        mode,
        frequency,
        place: point.place,
    };
    let scalar = ty.with_components(1);
    let value = b.emit(scalar, load);
    let Some(is_at_sample) = point.at_sample_if else {
        return value;
    };
    let place = IpaPlace::Centroid;
    let at_sample = b.emit(scalar, IpaNv { place, ..load });
    b.select(is_at_sample, at_sample, value)
}
