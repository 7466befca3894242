//! Fragment inputs, by number and a dword at a time.

use ir_backend::lowering::F32X2;
use ir_backend::slot::LAYER;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{AluOp, IoKind, Shader, Type, Value, Values};

use super::{Arguments, field};
use crate::hardware::ancillary;
use crate::intrinsics::*;
use crate::layout::{Argument, FragmentLayout};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, layout: &FragmentLayout) {
    rewrite_each(shader, |b, inst| {
        let at_offset = |b: &mut Builder<'_>, offset, mode| {
            b.emit(F32X2, LoadBarycentricAtOffsetAmd { offset, mode })
        };
        Rewrite::Value(match (b.intrinsic_of(inst), b.io_access(inst)) {
            (Some(IoOp::LoadBarycentric(it)), _) => barycentric(b, args, it.mode, it.place),
            (Some(IoOp::LoadBarycentricAtOffset(it)), _) => at_offset(b, it.offset, it.mode),
            (Some(IoOp::LoadBarycentricAtSample(it)), _) => {
                let from_corner = b.emit(F32X2, LoadSamplePositionAmd { sample: it.sample });
                let centre = b.imm_float(F32X2, 0.5);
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
        IoKind::Interpolated(barycentric) => b.emit(
            Type::F32,
            LoadInterpolatedInputAmd {
                barycentric,
                base,
                component,
            },
        ),
        IoKind::InputVertex(index) => {
            let all = [0, 1, 2].map(|vertex| {
                b.emit(
                    ty,
                    LoadInputVertexAmd {
                        base,
                        component,
                        vertex,
                    },
                )
            });
            let all = b.vector(&all);
            b.alu(AluOp::ExtractDynamic, &[all, index])
        }
        _ => b.emit(ty, LoadFlatInputAmd { base, component }),
    }
}
