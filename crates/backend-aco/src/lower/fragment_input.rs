//! Fragment inputs.
//!
//! The hardware hands over each vertex's parameters and two barycentric weights, and the shader
//! interpolates with an instruction that handles one dword. Inputs are known by their number in
//! [`FragmentLayout::inputs`]:
//!
//! ```text
//! %uv: f32x2 = load_interpolated_input %weights, io=generic3
//!     ->  %u = load_interpolated_input_amd %weights, base=0, component=0
//!         %v = load_interpolated_input_amd %weights, base=0, component=1
//! ```

use ir_backend::lowering::F32X2;
use ir_backend::slot::LAYER;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{AluOp, IoAccess, IoKind, Shader, Type, Value, Values};

use super::Arguments;
use super::build::extract_field;
use crate::hardware::ancillary;
use crate::intrinsics::{
    LoadBarycentricAtOffsetAmd, LoadFlatInputAmd, LoadInputVertexAmd, LoadInterpolatedInputAmd,
    LoadSamplePositionAmd,
};
use crate::layout::{Argument, FragmentLayout};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, layout: &FragmentLayout) {
    rewrite_each(shader, |b, inst| {
        let value = match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(load)) => Some(barycentric(b, args, load.mode, load.place)),
            Some(IoOp::LoadBarycentricAtOffset(load)) => {
                Some(barycentric_at_offset(b, load.mode, load.offset))
            }
            Some(IoOp::LoadBarycentricAtSample(load)) => {
                let sample = load.sample;
                let from_corner = b.emit(F32X2, LoadSamplePositionAmd { sample });
                let centre = b.imm_float(F32X2, 0.5);
                let from_centre = b.fsub(from_corner, centre);
                Some(barycentric_at_offset(b, load.mode, from_centre))
            }
            _ => b
                .io_access(inst)
                .and_then(|access| load_input(b, args, layout, access)),
        };
        value.map_or(Rewrite::Keep, Rewrite::Value)
    });
}

/// The weights of the second and third vertex, which are arguments.
pub(super) fn barycentric(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    mode: Interpolation,
    place: Sampling,
) -> Value {
    let weights =
        [0, 1].map(|weight| args.load_as(b, Type::F32, Argument::Barycentric(mode, place, weight)));
    b.vector(&weights)
}

fn barycentric_at_offset(b: &mut Builder<'_>, mode: Interpolation, offset: Value) -> Value {
    b.emit(F32X2, LoadBarycentricAtOffsetAmd { offset, mode })
}

fn load_input(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &FragmentLayout,
    access: IoAccess,
) -> Option<Value> {
    // The layer takes no input, since it comes in a register.
    if access.io.location == LAYER {
        let word = args.load(b, Argument::Ancillary);
        return Some(extract_field(b, word, ancillary::LAYER));
    }
    let input = layout.input(access.io.location)?;
    let first = u32::from(access.io.component);
    let components = first..first + b.current_type().components();
    let dwords: Values = components
        .map(|component| load_dword(b, access.kind, input, component))
        .collect();
    Some(b.vector(&dwords))
}

/// One component of the input whose number is `base`.
fn load_dword(b: &mut Builder<'_>, kind: IoKind, base: u32, component: u32) -> Value {
    let ty = b.current_type().with_components(1);
    match kind {
        IoKind::Interpolated(barycentric) => {
            let load = LoadInterpolatedInputAmd {
                barycentric,
                base,
                component,
            };
            b.emit(Type::F32, load)
        }
        // The intrinsic takes a constant vertex, so load all three and pick one.
        IoKind::InputVertex(index) => {
            let corners = [0, 1, 2].map(|vertex| {
                let load = LoadInputVertexAmd {
                    base,
                    component,
                    vertex,
                };
                b.emit(ty, load)
            });
            let corners = b.vector(&corners);
            b.alu(AluOp::ExtractDynamic, &[corners, index])
        }
        _ => b.emit(ty, LoadFlatInputAmd { base, component }),
    }
}
