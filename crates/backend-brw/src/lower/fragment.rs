//! Fragment inputs, which the shader interpolates itself, and render-target writes.

use std::collections::BTreeMap;

use ir_backend::lowering::{F32X2, declared_sampling};
use ir_builder::{Builder, PassError, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, LoadSystemValue, Sampling};
use ir_core::{
    AluOp, BuiltIn, IoAccess, IoFlags, IoKind, Location, Scalar, Shader, Type, Value, Values,
};
use ir_passes::target::{GatheredOutput, gather_outputs};

use super::four_dwords;
use super::urb::load_pushed;
use crate::Key;
use crate::hardware::limits;
use crate::intrinsics::*;
use crate::layout::{FragmentLayout, SlotMap, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    layout: &mut StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    let own = layout.fragment.get_or_insert_default();
    PassError::check_limit(
        "fragment attributes",
        own.urb_setup.count,
        limits::FRAGMENT_ATTRIBUTES,
    )?;
    own.flat_mask = flat_mask(shader, own)?;
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            write_targets(b, outputs, own, key);
            Ok(())
        },
    )?;
    rewrite(shader, |b, LoadSystemValue { which }| {
        vertex_weights(b, which, own)
    });
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(IoOp::LoadBarycentric(it)) => Rewrite::Value(barycentrics(b, it.mode, it.place, own)),
        Some(IoOp::LoadBarycentricAtSample(it)) => {
            let load = LoadBarycentricAtSampleIntel {
                sample: it.sample,
                mode: it.mode,
            };
            Rewrite::Value(b.emit(F32X2, load))
        }
        Some(IoOp::LoadBarycentricAtOffset(it)) => {
            let [low, high, steps] = [-8.0, 7.0, 16.0].map(|it| b.imm_float(F32X2, it));
            let scaled = b.fmul(it.offset, steps);
            let clamped = b.alu(AluOp::FClamp, &[scaled, low, high]);
            let offset = b.convert(clamped, Scalar::I32);
            Rewrite::Value(b.emit(
                F32X2,
                LoadBarycentricAtOffsetIntel {
                    offset,
                    mode: it.mode,
                },
            ))
        }
        _ => b
            .io_access(inst)
            .map_or(Rewrite::Keep, |it| input(b, it, own, &layout.primitives)),
    });
    Ok(())
}

fn flat_mask(shader: &Shader, layout: &FragmentLayout) -> Result<u32, PassError> {
    let (mut flat, mut interpolated) = (0, 0);
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let number = layout.urb_setup.attributes.get(&access.io.location);
        let Some(first) = number.filter(|_| !access.kind.is_output()) else {
            continue;
        };
        let reach = (((1u64 << access.io.slots) - 1) << first) as u32;
        let is_interpolated = matches!(access.kind, IoKind::Interpolated(_));
        *(if is_interpolated {
            &mut interpolated
        } else {
            &mut flat
        }) |= reach;
        if flat & interpolated != 0 {
            let construct = format!("flat and interpolated values in `{}`", access.io.location);
            return Err(PassError::unsupported(
                construct,
                "give them different locations",
            ));
        }
    }
    Ok(flat)
}

fn barycentrics(
    b: &mut Builder<'_>,
    mode: Interpolation,
    place: Sampling,
    layout: &mut FragmentLayout,
) -> Value {
    layout.barycentric_mask |= FragmentLayout::barycentric_bit(mode, place);
    b.emit(F32X2, LoadBarycentricIntel { mode, place })
}

/// The built-ins that give the weights of all three vertices.
fn vertex_weights(b: &mut Builder<'_>, which: BuiltIn, layout: &mut FragmentLayout) -> Rewrite {
    let mode = match which {
        BuiltIn::BARY_COORD => Interpolation::Perspective,
        BuiltIn::BARY_COORD_NO_PERSPECTIVE => Interpolation::Linear,
        _ => return Rewrite::Keep,
    };
    let last_two = barycentrics(b, mode, declared_sampling(b, which), layout);
    let (one, u, v) = (
        b.imm_f32(1.0),
        b.extract(last_two, 0),
        b.extract(last_two, 1),
    );
    let others = b.fadd(u, v);
    let first = b.fsub(one, others);
    let all = b.vector(&[first, u, v]);
    Rewrite::Value(b.swizzle(all, 0..b.current_type().components()))
}

fn input(
    b: &mut Builder<'_>,
    access: IoAccess,
    layout: &FragmentLayout,
    records: &SlotMap,
) -> Rewrite {
    let (ty, io) = (b.current_type(), access.io);
    let Some(&number) = layout.urb_setup.attributes.get(&io.location) else {
        return match (io.location, records.slot(io.location)) {
            (Location::BuiltIn(which), _) => Rewrite::Value(b.system_value(ty, which)),
            (_, Some(slot)) => {
                let slot = b.iadd_imm(access.offset, slot);
                load_pushed(b, records, slot, io)
            }
            _ => Rewrite::Value(b.undef(ty)),
        };
    };
    let attribute = b.iadd_imm(access.offset, number);
    let scalar = |component| {
        let dword = if let IoKind::Interpolated(weights) = access.kind {
            let plane = Type::vector(Scalar::F32, 3);
            let deltas = b.emit(
                plane,
                LoadFsInputInterpDeltasIntel {
                    attribute,
                    component,
                },
            );
            let start = b.extract(deltas, 0);
            [(1, 1), (2, 0)]
                .into_iter()
                .fold(start, |sum, (delta, weight)| {
                    let terms = [b.extract(deltas, delta), b.extract(weights, weight), sum];
                    b.alu(AluOp::FFma, &terms)
                })
        } else {
            let vertex = access.kind.index().unwrap_or_else(|| b.imm_u32(0));
            b.emit(
                Type::U32,
                LoadFsInputFlatIntel {
                    attribute,
                    vertex,
                    component,
                },
            )
        };
        b.bitcast(dword, ty.with_components(1))
    };
    let scalars: Values = (u32::from(io.component)..)
        .take(ty.components() as usize)
        .map(scalar)
        .collect();
    Rewrite::Value(b.vector(&scalars))
}

fn write_targets(
    b: &mut Builder<'_>,
    outputs: &[GatheredOutput],
    layout: &mut FragmentLayout,
    key: &Key,
) {
    let (mut colors, mut second) = (BTreeMap::<u32, [Option<Value>; 4]>::new(), None);
    for &GatheredOutput { io, value, .. } in outputs {
        let Location::Color(target) = io.location else {
            continue;
        };
        let dwords = if io.flags.contains(IoFlags::DUAL_SOURCE) {
            second.get_or_insert([None; 4])
        } else {
            layout.color_mask |= 1 << (4 * target + u16::from(io.component));
            colors.entry(target.into()).or_default()
        };
        dwords[usize::from(io.component)] = Some(value);
    }
    let [depth, stencil, sample_mask] = [
        BuiltIn::FRAG_DEPTH,
        BuiltIn::FRAG_STENCIL_REF,
        BuiltIn::SAMPLE_MASK,
    ]
    .map(|which| {
        outputs
            .iter()
            .find(|it| it.io.location == Location::BuiltIn(which))
            .map(|it| it.value)
    });

    // A thread ends with a write, even if it has no colour to send.
    if colors.is_empty() || second.is_some() {
        colors.entry(0).or_default();
    }
    let coverage = colors
        .get(&0)
        .and_then(|first| first[3])
        .filter(|_| key.alpha_to_coverage);
    for (target, dwords) in colors {
        let (color, alpha) = (four_dwords(b, dwords), coverage.filter(|_| target > 0));
        let second = second.take().map(|dwords| four_dwords(b, dwords));
        b.effect(StoreRenderTargetIntel {
            color,
            second,
            alpha,
            sample_mask,
            depth,
            stencil,
            target,
        });
    }
}
