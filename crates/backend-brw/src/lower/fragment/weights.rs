//! The barycentric weights of a fragment's second and third vertex.
//!
//! The payload has those that the layout's mask asks for, and the pixel interpolator computes others
//! on request. With sample shading from the pipeline's state, every input is read at the sample.

use ir_backend::SampleShading;
use ir_backend::lowering::F32X2;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{AluOp, Scalar, Shader, Value};

use super::has_config;
use crate::hardware::OFFSET_STEPS;
use crate::intrinsics::{
    LoadBarycentricAtOffsetIntel, LoadBarycentricAtSampleIntel, LoadBarycentricIntel, fs_config,
};
use crate::layout::FragmentLayout;
use crate::lower::with_uniform;

pub(super) fn lower(shader: &mut Shader, layout: &mut FragmentLayout, shading: SampleShading) {
    let place_for = |declared| match shading {
        SampleShading::On => Sampling::Sample,
        _ => declared,
    };
    for inst in shader.all_insts() {
        // The pixel interpolator works only in a mode of which the payload has some weights.
        let (mode, place) = match shader.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(load)) => (load.mode, place_for(load.place)),
            Some(IoOp::LoadBarycentricAtSample(load)) if layout.state.per_sample => {
                (load.mode, Sampling::Sample)
            }
            Some(IoOp::LoadBarycentricAtSample(load)) => (load.mode, Sampling::Pixel),
            Some(IoOp::LoadBarycentricAtOffset(load)) => (load.mode, Sampling::Pixel),
            _ => continue,
        };
        layout.barycentric_mask |= FragmentLayout::barycentric_bit(mode, place);
    }
    rewrite_each(shader, |b, inst| {
        Rewrite::Value(match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(load)) => {
                from_payload(b, layout, load.mode, place_for(load.place))
            }
            Some(IoOp::LoadBarycentricAtSample(load)) => at_sample(b, load.mode, load.sample),
            Some(IoOp::LoadBarycentricAtOffset(load)) => at_offset(b, load.mode, load.offset),
            _ => return Rewrite::Keep,
        })
    });
}

fn from_payload(
    b: &mut Builder<'_>,
    layout: &FragmentLayout,
    mode: Interpolation,
    place: Sampling,
) -> Value {
    let declared = b.emit(F32X2, LoadBarycentricIntel { mode, place });
    let last = layout.last_place(mode).expect("the mask has these weights");
    if !layout.dynamic_sample_shading || place == last {
        return declared;
    }
    // When the draw asks for sample shading, the driver enables the sample's weights in place of the
    // last ones.
    let at_sample = b.emit(F32X2, LoadBarycentricIntel { mode, place: last });
    let is_forced = has_config(b, fs_config::PER_SAMPLE_INTERPOLATION);
    let is_forced = b.splat(is_forced, 2);
    b.select(is_forced, at_sample, declared)
}

/// The message's descriptor names one sample for all lanes.
fn at_sample(b: &mut Builder<'_>, mode: Interpolation, sample: Value) -> Value {
    let weights = with_uniform(b, sample, &[F32X2], |b, sample| {
        [b.emit(F32X2, LoadBarycentricAtSampleIntel { sample, mode })].into()
    });
    weights[0]
}

/// The pixel interpolator takes an offset as four signed bits of sixteenths. Half a pixel does not
/// fit and would wrap round to the opposite side, so it is clamped.
fn at_offset(b: &mut Builder<'_>, mode: Interpolation, pixels: Value) -> Value {
    let steps_per_pixel = f64::from(OFFSET_STEPS);
    let min = b.imm_float(F32X2, -steps_per_pixel / 2.0);
    let max = b.imm_float(F32X2, steps_per_pixel / 2.0 - 1.0);
    let scale = b.imm_float(F32X2, steps_per_pixel);
    let steps = b.fmul(pixels, scale);
    let clamped = b.alu(AluOp::FClamp, &[steps, min, max]);
    let offset = b.convert(clamped, Scalar::I32);
    b.emit(F32X2, LoadBarycentricAtOffsetIntel { offset, mode })
}
