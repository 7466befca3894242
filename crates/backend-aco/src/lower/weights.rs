//! Barycentric weights.
//!
//! The hardware gives those of the second and third vertex at the pixel's centre, its centroid and
//! its sample. The shader computes the others:
//!
//! ```text
//! load_barycentric_at_offset %o  ->  centre + %o.x × ddx(centre) + %o.y × ddy(centre)
//! load_barycentric_at_sample %s  ->  the same, at the offset that the ring table has for %s
//! ```
//!
//! Weights with perspective are not linear on the screen, but divided by w they are. So those are
//! moved in that form, which is the *pull model*, and then multiplied by w again.

use ir_backend::SampleShading;
use ir_backend::lowering::{F32X2, declared_sampling, fit_system_value, remaining_weight};
use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{
    Axis, Derivative, Detail, Interpolation, IoOp, LoadSystemValue, Sampling,
};
use ir_core::{AluOp, BuiltIn, Shader, Type, Value};

use super::{rings, waves};
use crate::hardware::descriptor::{SAMPLE_POSITION_BYTES, SAMPLE_POSITIONS_OFFSET};
use crate::hardware::{Bits, fragment_state};
use crate::intrinsics::LoadVectorArgAmd;
use crate::layout::Argument;
use crate::layout::ArgumentKind::{self, *};

/// The last sample that the ring table has a position for.
const LAST_SAMPLE: u32 = 7;

pub(super) fn lower(shader: &mut Shader, sample_shading: SampleShading, subgroup_size: u32) {
    rewrite_each(shader, |b, inst| {
        if let Some(LoadSystemValue { which }) = b.intrinsic(inst) {
            let mode = match which {
                BuiltIn::BARY_COORD => Interpolation::Perspective,
                BuiltIn::BARY_COORD_NO_PERSPECTIVE => Interpolation::Linear,
                _ => return Rewrite::Keep,
            };
            let pair = standard(b, mode, declared_sampling(b, which), sample_shading);
            let weights = in_api_order(b, pair, subgroup_size);
            return fit_system_value(b, weights);
        }
        Rewrite::Value(match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(load)) => standard(b, load.mode, load.place, sample_shading),
            Some(IoOp::LoadBarycentricAtOffset(load)) => at_offset(b, load.mode, load.offset),
            Some(IoOp::LoadBarycentricAtSample(load)) => {
                let offset = sample_offset(b, load.sample);
                at_offset(b, load.mode, offset)
            }
            _ => return Rewrite::Keep,
        })
    });
    for mode in [Interpolation::Perspective, Interpolation::Linear] {
        guard_centroid(
            shader,
            argument(mode, Sampling::Pixel),
            argument(mode, Sampling::Centroid),
        );
    }
}

fn argument(mode: Interpolation, place: Sampling) -> ArgumentKind {
    match (mode, place) {
        (Interpolation::Linear, Sampling::Sample) => LinearSample,
        (Interpolation::Linear, Sampling::Centroid) => LinearCentroid,
        (Interpolation::Linear, _) => LinearCentre,
        (_, Sampling::Sample) => PerspectiveSample,
        (_, Sampling::Centroid) => PerspectiveCentroid,
        _ => PerspectiveCentre,
    }
}

/// The weights that an input is declared with. Where the state makes the shader run for each sample,
/// all inputs are interpolated at the sample.
fn standard(
    b: &mut Builder<'_>,
    mode: Interpolation,
    place: Sampling,
    sample_shading: SampleShading,
) -> Value {
    let load = |b: &mut Builder<'_>, place| argument(mode, place).load_all(b, Type::F32);
    match sample_shading {
        SampleShading::On => load(b, Sampling::Sample),
        SampleShading::Dynamic if place != Sampling::Sample => {
            let per_sample = FragmentState.load_field(b, fragment_state::PER_SAMPLE);
            let is_per_sample = b.ine_imm(per_sample, 0);
            let at_sample = load(b, Sampling::Sample);
            let declared = load(b, place);
            select_vector(b, is_per_sample, at_sample, declared)
        }
        _ => load(b, place),
    }
}

fn select_vector(b: &mut Builder<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    let conditions = b.splat(condition, b.ty(if_true).components());
    b.select(conditions, if_true, if_false)
}

/// If both are enabled, a wave whose pixels are all fully covered gets only the centre's weights,
/// since the centroid's would be the same.
fn guard_centroid(shader: &mut Shader, centre: ArgumentKind, centroid: ArgumentKind) {
    let argument_of = |load: LoadVectorArgAmd| Argument::from_code(load.base);
    let reads_centre = shader
        .all_insts()
        .filter_map(|inst| argument_of(shader.intrinsic(inst)?))
        .any(|argument| argument.kind == centre);
    if !reads_centre {
        return;
    }
    rewrite(shader, |b, load: LoadVectorArgAmd| {
        let Some(weight) = argument_of(load).filter(|argument| argument.kind == centroid) else {
            return Rewrite::Keep;
        };
        let mask = PrimitiveMask.load(b);
        let zero = b.imm_u32(0);
        let lacks_centroid = b.slt(mask, zero);
        let at_centre = centre.at(weight.index).load_as(b, Type::F32);
        let at_centroid = weight.load_as(b, Type::F32);
        Rewrite::Value(b.select(lacks_centroid, at_centre, at_centroid))
    });
}

fn at_offset(b: &mut Builder<'_>, mode: Interpolation, offset: Value) -> Value {
    let is_linear = mode == Interpolation::Linear;
    // Derivatives need the whole quad, which may not be active here. It is at the shader's start.
    let here = b.cursor();
    b.move_after(b.body_start(b.entry_points[0].function));
    let centre = if is_linear { LinearCentre } else { PullModel }.load_all(b, Type::F32);
    let slopes = [Axis::X, Axis::Y].map(|axis| {
        b.emit(
            b.ty(centre),
            Derivative {
                value: centre,
                axis,
                detail: Detail::Fine,
            },
        )
    });
    b.move_before(here);

    let mut moved = centre;
    for (axis, slope) in (0..).zip(slopes) {
        let pixels = b.extract(offset, axis);
        let pixels = b.splat(pixels, b.ty(centre).components());
        moved = b.alu(AluOp::FFma, &[slope, pixels, moved]);
    }
    if is_linear {
        return moved;
    }
    let inverse_w = b.extract(moved, 2);
    let w = b.frcp(inverse_w);
    let w = b.splat(w, 2);
    let over_w = b.swizzle(moved, 0..2);
    b.fmul(over_w, w)
}

/// How far a sample is from its pixel's centre. The pattern for n samples starts at entry n - 1.
fn sample_offset(b: &mut Builder<'_>, sample: Value) -> Value {
    let samples = FragmentState.load_field(b, fragment_state::SAMPLES);
    let last = b.imm_u32(LAST_SAMPLE);
    let sample = b.bitcast(sample, Type::U32);
    let sample = b.umin(sample, last);
    let entry = b.iadd(samples, sample);
    let bytes = b.imul_imm(entry, SAMPLE_POSITION_BYTES);
    let offset = b.iadd_imm(bytes, SAMPLE_POSITIONS_OFFSET - SAMPLE_POSITION_BYTES);
    let from_corner = rings::load_from_table(b, F32X2, offset);
    let centre = b.imm_float(F32X2, 0.5);
    b.fsub(from_corner, centre)
}

/// The weights of all three vertices, as the API numbers them. The hardware may have rotated the
/// corners of each quad's triangle, and a line's weight is the sum of the two.
fn in_api_order(b: &mut Builder<'_>, pair: Value, subgroup_size: u32) -> Value {
    let i = b.extract(pair, 0);
    let j = b.extract(pair, 1);
    let rest = remaining_weight(b, pair);

    // Each quad has two bits, so lane 4q starts at bit 2q.
    let lane = waves::lane(b, subgroup_size);
    let quad = b.ushr_imm(lane, 2);
    let first_bit = b.ishl_imm(quad, 1);
    let rotations = ProvokingVertex.load(b);
    let shifted = b.ushr(rotations, first_bit);
    let rotation = Bits::new(0, 2).extract(b, shifted);
    let triangle = pick(b, rotation, [[rest, i, j], [i, j, rest], [j, rest, i]]);

    let zero = b.imm_f32(0.0);
    let one = b.imm_f32(1.0);
    let along = b.fadd(i, j);
    let last_corner = FragmentState.load_field(b, fragment_state::LAST_CORNER);
    let weights = pick(
        b,
        last_corner,
        [[one, zero, zero], [rest, along, zero], triangle],
    );
    b.vector(&weights)
}

/// `choices[index]`.
fn pick(b: &mut Builder<'_>, index: Value, choices: [[Value; 3]; 3]) -> [Value; 3] {
    let is_first = b.ieq_imm(index, 0);
    let is_second = b.ieq_imm(index, 1);
    [0, 1, 2].map(|part| {
        let later = b.select(is_second, choices[1][part], choices[2][part]);
        b.select(is_first, choices[0][part], later)
    })
}
