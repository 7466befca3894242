//! Fragment inputs, by number and a dword at a time.

use ir_builder::{Builder, Progress, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, LoadBarycentric, LoadSystemValue, Sampling};
use ir_core::{
    AluOp, IoAccess, IoKind, IoSemantics, Location, Scalar, Shader, Type, Value, Values,
};

use super::{Arguments, field};
use crate::hardware::ancillary;
use crate::intrinsics::*;
use crate::layout::fragment::POINT_COORD;
use crate::layout::raster::{LAYER, PRIMITIVE_ID, VIEWPORT};
use crate::layout::{Argument, Fragment};

pub(super) const PAIR: Type = Type::vector(Scalar::F32, 2);

/// Some of what the API calls system values take an input here, and so need a number.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn system_values_to_inputs(shader: &mut Shader) -> Progress {
    rewrite(shader, |b, LoadSystemValue { which }| {
        let slot = Location::BuiltIn(which);
        let kind = match slot {
            PRIMITIVE_ID | VIEWPORT | LAYER => IoKind::Input,
            POINT_COORD => {
                let (mode, place) = (Interpolation::Linear, Sampling::Pixel);
                IoKind::Interpolated(b.emit(PAIR, LoadBarycentric { mode, place }))
            }
            _ => return Rewrite::Keep,
        };
        let access = IoAccess::load(kind, IoSemantics::new(slot, 0), b.imm_u32(0));
        Rewrite::Value(b.emit_io(b.current_type(), access))
    })
}

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, layout: &Fragment) {
    rewrite_each(shader, |b, inst| {
        let at_offset = |b: &mut Builder<'_>, offset, mode| {
            b.emit(PAIR, LoadBarycentricAtOffsetAmd { offset, mode })
        };
        Rewrite::Value(match (b.intrinsic_of(inst), b.io_access(inst)) {
            (Some(IoOp::LoadBarycentric(it)), _) => barycentric(b, args, it.mode, it.place),
            (Some(IoOp::LoadBarycentricAtOffset(it)), _) => at_offset(b, it.offset, it.mode),
            (Some(IoOp::LoadBarycentricAtSample(it)), _) => {
                let from_corner = b.emit(PAIR, LoadSamplePositionAmd { sample: it.sample });
                let centre = b.imm_float(PAIR, 0.5);
                let offset = b.fsub(from_corner, centre);
                at_offset(b, offset, it.mode)
            }
            (_, Some(access)) if let Some(base) = layout.input(access.io.location) => {
                let (ty, first) = (b.ty(inst), u32::from(access.io.component));
                let dwords: Values = (first..first + ty.components())
                    .map(|at| dword(b, access.kind, base, at))
                    .collect();
                b.vector(&dwords)
            }
            (_, Some(access)) if access.io.location == LAYER => {
                let word = args.load(b, Argument::Ancillary);
                field(b, word, ancillary::LAYER)
            }
            _ => return Rewrite::Keep,
        })
    });
}

pub(super) fn barycentric(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    mode: Interpolation,
    place: Sampling,
) -> Value {
    let weights =
        [0, 1].map(|at| args.load_as(b, Type::F32, Argument::Barycentric(mode, place, at)));
    b.vector(&weights)
}

fn dword(b: &mut Builder<'_>, kind: IoKind, base: u32, component: u32) -> Value {
    let ty = b.current_type().with_components(1);
    match kind {
        IoKind::Interpolated(barycentric) => {
            b.emit(Type::F32, LoadInterpolatedInputAmd { barycentric, base, component })
        }
        IoKind::InputVertex(index) => {
            let all =
                [0, 1, 2].map(|vertex| b.emit(ty, LoadInputVertexAmd { base, component, vertex }));
            let all = b.vector(&all);
            b.alu(AluOp::ExtractDynamic, &[all, index])
        }
        _ => b.emit(ty, LoadFlatInputAmd { base, component }),
    }
}
