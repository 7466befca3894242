//! System values, from arguments.
//!
//! Most are one argument for each component. The hardware packs a fragment's sample and shading
//! rate into one register, and gives only two of three barycentric weights:
//!
//! ```text
//! load_system_value sample_id   ->  (ancillary >> 8) & 0xf
//! load_system_value tess_coord  ->  (u, v, 1 - u - v), for triangles
//! ```

use ir_backend::lowering::{
    F32X2, declared_sampling, fit_system_value, remaining_weight, tess_coord,
};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, StageOp};
use ir_core::{BuiltIn, Shader, Type, Value, Values};

use super::build::{add_scaled, extract_field};
use super::fragment_input::barycentric;
use super::{Arguments, tessellation};
use crate::hardware::{ancillary, rate};
use crate::intrinsics::LoadSamplePositionAmd;
use crate::layout::{Argument, Layout};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, layout: &Layout) {
    rewrite_each(shader, |b, inst| {
        let value = match b.intrinsic_of(inst) {
            Some(StageOp::LoadVertexIdZeroBased(_)) => Some(args.load(b, Argument::VertexId)),
            Some(StageOp::LoadSystemValue(load)) => system_value(b, args, layout, load.which),
            _ => None,
        };
        value.map_or(Rewrite::Keep, |value| fit_system_value(b, value))
    });
}

/// The value of `which`, or `None` if no argument of this pipeline gives it.
fn system_value(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    layout: &Layout,
    which: BuiltIn,
) -> Option<Value> {
    let mut from_arguments = |b: &mut Builder<'_>, ty, count| {
        let components: Values = (0..count)
            .map(|component| args.load_as(b, ty, Argument::System(which, component)))
            .collect();
        b.vector(&components)
    };
    Some(match which {
        BuiltIn::BASE_VERTEX
        | BuiltIn::BASE_INSTANCE
        | BuiltIn::INSTANCE_ID
        | BuiltIn::DRAW_INDEX
        | BuiltIn::VIEW_INDEX
        | BuiltIn::PRIMITIVE_ID
        | BuiltIn::INVOCATION_ID
        | BuiltIn::FRONT_FACING
        | BuiltIn::FULLY_COVERED => from_arguments(b, Type::U32, 1),
        BuiltIn::WORKGROUP_ID | BuiltIn::NUM_WORKGROUPS | BuiltIn::LOCAL_INVOCATION_ID => {
            from_arguments(b, Type::U32, 3)
        }
        BuiltIn::FRAG_COORD => from_arguments(b, Type::F32, 4),
        BuiltIn::TESS_COORD => {
            let xy = from_arguments(b, Type::F32, 2);
            tess_coord(b, xy, layout.tessellation.as_ref()?.domain)
        }
        BuiltIn::SAMPLE_MASK => {
            let pixel_coverage = from_arguments(b, Type::U32, 1);
            if !layout.fragment.as_ref()?.state.per_sample {
                return Some(pixel_coverage);
            }
            // An invocation that shades one sample must see only that sample's bit.
            let one = b.imm_u32(1);
            let sample = sample_id(b, args);
            let own_bit = b.ishl(one, sample);
            b.iand(pixel_coverage, own_bit)
        }
        BuiltIn::LOCAL_INVOCATION_INDEX => args.load(b, Argument::Thread),
        BuiltIn::PATCH_VERTICES => {
            tessellation::patch_vertices(b, args, layout.tessellation.as_ref()?)
        }
        BuiltIn::BARY_COORD => vertex_weights(b, args, which, Interpolation::Perspective),
        BuiltIn::BARY_COORD_NO_PERSPECTIVE => vertex_weights(b, args, which, Interpolation::Linear),
        BuiltIn::SAMPLE_ID => sample_id(b, args),
        BuiltIn::SAMPLE_POSITION => {
            let sample = sample_id(b, args);
            b.emit(F32X2, LoadSamplePositionAmd { sample })
        }
        BuiltIn::SHADING_RATE => {
            let word = args.load(b, Argument::Ancillary);
            let x = extract_field(b, word, ancillary::RATE_X);
            let y = extract_field(b, word, ancillary::RATE_Y);
            add_scaled(b, y, x, 1 << rate::API_X.first)
        }
        _ => return None,
    })
}

fn sample_id(b: &mut Builder<'_>, args: &mut Arguments) -> Value {
    let word = args.load(b, Argument::Ancillary);
    extract_field(b, word, ancillary::SAMPLE)
}

/// The weights of all three vertices, at the place that the built-in `which` is declared with.
fn vertex_weights(
    b: &mut Builder<'_>,
    args: &mut Arguments,
    which: BuiltIn,
    mode: Interpolation,
) -> Value {
    let last_two = barycentric(b, args, mode, declared_sampling(b, which));
    let first = remaining_weight(b, last_two);
    b.vector(&[first, last_two])
}
