//! System values, from arguments.

use ir_backend::lowering::{
    F32X2, declared_sampling, fit_system_value, remaining_weight, tess_coord,
};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, StageOp};
use ir_core::{BuiltIn, Shader, Type, Value, Values};

use super::fragment_input::barycentric;
use super::{Arguments, field, tessellation};
use crate::hardware::ancillary;
use crate::intrinsics::LoadSamplePositionAmd;
use crate::layout::{Argument, Layout};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, layout: &Layout) {
    rewrite_each(shader, |b, inst| {
        let value = match b.intrinsic_of(inst) {
            Some(StageOp::LoadVertexIdZeroBased(_)) => args.load(b, Argument::VertexId),
            Some(StageOp::LoadSystemValue(it))
                if let Some(value) = load(b, args, layout, it.which) =>
            {
                value
            }
            _ => return Rewrite::Keep,
        };
        fit_system_value(b, value)
    });
}

fn load(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &Layout,
    which: BuiltIn,
) -> Option<Value> {
    use BuiltIn as B;
    let mut direct = |b: &mut Builder<'_>, ty, count| {
        let parts: Values = (0..count)
            .map(|at| args.load_as(b, ty, Argument::System(which, at)))
            .collect();
        b.vector(&parts)
    };
    Some(match which {
        B::BASE_VERTEX | B::BASE_INSTANCE | B::INSTANCE_ID | B::DRAW_INDEX | B::VIEW_INDEX => {
            direct(b, Type::U32, 1)
        }
        B::PRIMITIVE_ID | B::INVOCATION_ID | B::FRONT_FACING | B::FULLY_COVERED => {
            direct(b, Type::U32, 1)
        }
        B::WORKGROUP_ID | B::NUM_WORKGROUPS | B::LOCAL_INVOCATION_ID => direct(b, Type::U32, 3),
        B::FRAG_COORD => direct(b, Type::F32, 4),
        B::TESS_COORD => {
            let xy = direct(b, Type::F32, 2);
            tess_coord(b, xy, layout.tessellation.as_ref()?.domain)
        }
        B::SAMPLE_MASK => {
            let covered = direct(b, Type::U32, 1);
            if !layout.fragment.as_ref()?.state.per_sample {
                return Some(covered);
            }
            // The argument has the whole pixel's coverage.
            let (one, sample) = (b.imm_u32(1), load(b, args, layout, B::SAMPLE_ID)?);
            let own = b.ishl(one, sample);
            b.iand(covered, own)
        }
        B::LOCAL_INVOCATION_INDEX => args.load(b, Argument::Thread),
        B::PATCH_VERTICES => tessellation::patch_vertices(b, args, layout.tessellation.as_ref()?),
        B::BARY_COORD | B::BARY_COORD_NO_PERSPECTIVE => {
            let mode = if which == B::BARY_COORD {
                Interpolation::Perspective
            } else {
                Interpolation::Linear
            };
            let last_two = barycentric(b, args, mode, declared_sampling(b, which));
            let first = remaining_weight(b, last_two);
            b.vector(&[first, last_two])
        }
        B::SAMPLE_ID => {
            let word = args.load(b, Argument::Ancillary);
            field(b, word, ancillary::SAMPLE)
        }
        B::SAMPLE_POSITION => {
            let sample = load(b, args, layout, B::SAMPLE_ID)?;
            b.emit(F32X2, LoadSamplePositionAmd { sample })
        }
        B::SHADING_RATE => {
            let word = args.load(b, Argument::Ancillary);
            let [x, y] = [ancillary::RATE_X, ancillary::RATE_Y].map(|bits| field(b, word, bits));
            super::element(b, y, x, 4)
        }
        _ => return None,
    })
}
