//! Barycentric weights, at the standard places and at any other.

use ir_backend::lowering::F32X2;
use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{Axis, Derivative, Detail, Interpolation, IoOp, Sampling};
use ir_core::{AluOp, Inst, Shader, Type, Value};

use super::preloaded;
use crate::intrinsics::LoadSamplePositionIr3;
use crate::layout::{Preload, StageLayout};

pub(super) struct Weights<'a> {
    layout: &'a mut StageLayout,
    start: Inst,
    /// For each mode: values that are linear on the screen, and their slopes in x and y.
    planes: [Option<[Value; 3]>; 2],
}

impl<'a> Weights<'a> {
    pub(super) fn new(shader: &Shader, layout: &'a mut StageLayout) -> Self {
        Self {
            layout,
            start: shader.body_start(shader.entry_points[0].function),
            planes: [None; 2],
        }
    }

    pub(super) fn lower(&mut self, b: &mut Builder<'_>, inst: Inst) -> Rewrite {
        Rewrite::Value(match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(it)) => self.standard(b, it.mode, it.place),
            Some(IoOp::LoadBarycentricAtSample(it)) => {
                let position = b.emit(F32X2, LoadSamplePositionIr3 { sample: it.sample });
                let centre = b.imm_float(F32X2, 0.5);
                let offset = b.fsub(position, centre);
                self.at_offset(b, it.mode, offset)
            }
            Some(IoOp::LoadBarycentricAtOffset(it)) => {
                let [least, most] = [-0.5, 0.4375].map(|bound| b.imm_float(F32X2, bound));
                let offset = b.alu(AluOp::FClamp, &[it.offset, least, most]);
                self.at_offset(b, it.mode, offset)
            }
            _ => return Rewrite::Keep,
        })
    }

    fn standard(&mut self, b: &mut Builder<'_>, mode: Interpolation, place: Sampling) -> Value {
        let value = match (mode == Interpolation::Linear, place) {
            (false, Sampling::Pixel) => Preload::PerspectivePixel,
            (false, Sampling::Centroid) => Preload::PerspectiveCentroid,
            (false, _) => Preload::PerspectiveSample,
            (true, Sampling::Pixel) => Preload::LinearPixel,
            (true, Sampling::Centroid) => Preload::LinearCentroid,
            (true, _) => Preload::LinearSample,
        };
        preloaded(b, self.layout, F32X2, value, 0)
    }

    /// The hardware has weights only at the standard places, so others follow from their slopes.
    fn at_offset(&mut self, b: &mut Builder<'_>, mode: Interpolation, offset: Value) -> Value {
        let [mut moved, slopes @ ..] = self.plane(b, mode);
        for (axis, slope) in (0..).zip(slopes) {
            let along = b.swizzle(
                offset,
                std::iter::repeat_n(axis, b.ty(slope).components() as usize),
            );
            let step = b.fmul(slope, along);
            moved = b.fadd(moved, step);
        }
        if mode == Interpolation::Linear {
            return moved;
        }
        let (over_w, inverse_w) = (b.swizzle(moved, 0..2), b.swizzle(moved, [2, 2]));
        b.fdiv(over_w, inverse_w)
    }

    /// Slopes are taken as the shader starts, while whole quads are active.
    fn plane(&mut self, shader: &mut Shader, mode: Interpolation) -> [Value; 3] {
        let at = usize::from(mode == Interpolation::Linear);
        if let Some(plane) = self.planes[at] {
            return plane;
        }
        let b = &mut Builder::following(shader, self.start);
        let mut value = self.standard(b, mode, Sampling::Pixel);
        if mode != Interpolation::Linear {
            let inverse_w = preloaded(b, self.layout, Type::F32, Preload::CenterInverseW, 0);
            let both = b.splat(inverse_w, 2);
            let over_w = b.fmul(value, both);
            value = b.vector(&[over_w, inverse_w]);
        }
        let [x, y] = [Axis::X, Axis::Y].map(|axis| {
            b.emit(
                b.ty(value),
                Derivative {
                    value,
                    axis,
                    detail: Detail::Fine,
                },
            )
        });
        *self.planes[at].insert([value, x, y])
    }
}
