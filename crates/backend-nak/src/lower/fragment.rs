//! Fragment inputs, which are interpolated a dword at a time, and fragment outputs.

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{AluOp, IoAccess, IoKind, Scalar, Shader, Type, Value, Values};
use ir_passes::target::gather_outputs;

use super::Context;
use super::constants::load_root;
use crate::hardware::OFFSET_STEPS;
use crate::hardware::address;
use crate::intrinsics::*;

pub(super) fn lower(shader: &mut Shader, context: &Context) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            for output in outputs {
                b.effect(FsOutNv {
                    data: output.value,
                    base: context.outputs.of(output.io)?,
                });
            }
            b.effect(CopyFsOutputsNv {});
            Ok(())
        },
    )?;
    try_rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => input(b, context, access).map(Rewrite::Value),
        None => Ok(Rewrite::Keep),
    })?;
    ir_passes::opt::remove_dead_code(shader);
    Ok(())
}

fn input(b: &mut Builder<'_>, context: &Context, access: IoAccess) -> Result<Value, PassError> {
    let (ty, address) = (b.current_type(), context.inputs.of(access.io)?);
    Ok(match access.kind {
        IoKind::Interpolated(weights) => {
            let (mode, at) = sampling(b, context, weights)?;
            interpolate(b, ty, address, mode, at)
        }
        IoKind::InputVertex(vertex) => each_dword(b, ty, address, |b, base| {
            let pair = Type::vector(Scalar::U32, 2);
            let [near, far] = [false, true].map(|third| b.emit(pair, LdtramNv { base, third }));
            let all = b.vector(&[near, far]);
            let all = b.swizzle(all, 0..3);
            let picked = b.alu(AluOp::ExtractDynamic, &[all, vertex]);
            b.bitcast(picked, ty.with_components(1))
        }),
        _ => flat(b, ty, address),
    })
}

/// A place in the pixel, with the offset that goes with it.
#[derive(Clone, Copy)]
pub(super) struct At(IpaPlace, Value);

impl At {
    /// A pass that shades one sample has that sample as its centroid.
    pub(super) fn standard(b: &mut Builder<'_>, place: Sampling) -> Self {
        let place = if place == Sampling::Pixel {
            IpaPlace::Default
        } else {
            IpaPlace::Centroid
        };
        Self(place, b.imm_u32(0))
    }
}

fn sampling(
    b: &mut Builder<'_>,
    context: &Context,
    weights: Value,
) -> Result<(Interpolation, At), PassError> {
    let (mode, steps) = match b.intrinsic_of(weights) {
        Some(IoOp::LoadBarycentric(it)) => return Ok((it.mode, At::standard(b, it.place))),
        Some(IoOp::LoadBarycentricAtSample(it)) => {
            let sixteenths = sample_position(b, context, it.sample);
            let from_corner = b.ishl_imm(sixteenths, 8);
            (it.mode, b.iadd_imm(from_corner, 2048u32.wrapping_neg()))
        }
        Some(IoOp::LoadBarycentricAtOffset(it)) => {
            let ty = b.ty(it.offset);
            let [low, high, scale] =
                [-0.5, 0.4375, OFFSET_STEPS.into()].map(|it| b.imm_float(ty, it));
            let clamped = b.alu(AluOp::FClamp, &[it.offset, low, high]);
            let scaled = b.fmul(clamped, scale);
            (it.mode, b.convert(scaled, Scalar::I32))
        }
        _ => {
            let advice = "pass the result of a `load_barycentric` intrinsic straight to the load";
            return Err(PassError::unsupported(
                "interpolation by computed weights",
                advice,
            ));
        }
    };
    let (x, y) = (b.extract(steps, 0), b.extract(steps, 1));
    let (x, y) = (b.iand_imm(x, 0xffff), b.ishl_imm(y, 16));
    Ok((mode, At(IpaPlace::Offset, b.ior(x, y))))
}

/// A sample's x and y, in sixteenths of a pixel from its corner.
pub(super) fn sample_position(b: &mut Builder<'_>, context: &Context, sample: Value) -> Value {
    let root = &context.root;
    let both = load_root(b, context, Scalar::U8.into(), root.sample_locations, sample);
    let both = b.convert(both, Scalar::U32);
    let nibbles = [b.iand_imm(both, 0xf), b.ushr_imm(both, 4)];
    b.vector(&nibbles)
}

fn each_dword(
    b: &mut Builder<'_>,
    ty: Type,
    address: u32,
    mut load: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Value {
    let scalars: Values = (0..ty.components())
        .map(|at| load(b, address + 4 * at))
        .collect();
    b.vector(&scalars)
}

fn ipa(b: &mut Builder<'_>, ty: Type, base: u32, mode: IpaMode, At(place, offset): At) -> Value {
    let frequency = if mode == IpaMode::Constant {
        IpaFrequency::Constant
    } else {
        IpaFrequency::Pass
    };
    let inverse_w = b.imm_f32(0.0);
    b.emit(
        ty.with_components(1),
        IpaNv {
            inverse_w,
            offset,
            base,
            mode,
            frequency,
            place,
        },
    )
}

pub(super) fn flat(b: &mut Builder<'_>, ty: Type, address: u32) -> Value {
    let at = At::standard(b, Sampling::Pixel);
    each_dword(b, ty, address, |b, base| {
        ipa(b, ty, base, IpaMode::Constant, at)
    })
}

pub(super) fn interpolate(
    b: &mut Builder<'_>,
    ty: Type,
    address: u32,
    mode: Interpolation,
    at: At,
) -> Value {
    if mode == Interpolation::Linear {
        return each_dword(b, ty, address, |b, base| {
            ipa(b, ty, base, IpaMode::ScreenLinear, at)
        });
    }
    let inverse_w = ipa(b, Type::F32, address::POSITION_W, IpaMode::ScreenLinear, at);
    let w = b.frcp(inverse_w);
    each_dword(b, ty, address, |b, base| {
        let over_w = ipa(b, Type::F32, base, IpaMode::Perspective, at);
        b.fmul(over_w, w)
    })
}
