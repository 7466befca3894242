//! System values, from special registers, attributes and the root table.

use ir_backend::lowering::{declared_sampling, fit_system_value};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, Sampling, StageOp};
use ir_core::{AluOp, BuiltIn, Scalar, Shader, Stage, Type, Value, Values};

use super::constants::load_root;
use super::fragment::{At, flat, interpolate, sample_position};
use super::{Context, attributes, byte, mesh, special_register};
use crate::TessDomain;
use crate::hardware::{address, isbe, register};
use crate::intrinsics::AttributeFlags;

pub(super) fn lower(shader: &mut Shader, context: &Context) {
    rewrite_each(shader, |b, inst| {
        let value = match b.intrinsic_of(inst) {
            Some(StageOp::LoadSystemValue(it)) => load(b, context, it.which),
            Some(StageOp::IsHelper(_)) => load(b, context, BuiltIn::HELPER_INVOCATION),
            Some(StageOp::ShaderClock(_)) => {
                return Rewrite::Value(registers(b, register::CLOCK, 2));
            }
            _ => None,
        };
        value.map_or(Rewrite::Keep, |value| fit_system_value(b, value))
    });
}

fn registers(b: &mut Builder<'_>, first: u32, count: u32) -> Value {
    let words: Values = (first..first + count)
        .map(|at| special_register(b, at))
        .collect();
    b.vector(&words)
}

fn load(b: &mut Builder<'_>, context: &Context, which: BuiltIn) -> Option<Value> {
    use BuiltIn as B;
    let (zero, root) = (b.imm_u32(0), &context.root);
    let from_root = |b: &mut Builder<'_>, offset| load_root(b, context, Type::U32, offset, zero);
    let supplied =
        |b: &mut Builder<'_>, at| attributes::load(b, Type::U32, zero, at, AttributeFlags::NONE);
    Some(match which {
        B::VERTEX_INDEX | B::VERTEX_ID => supplied(b, address::VERTEX_ID),
        B::INSTANCE_ID => supplied(b, address::INSTANCE_ID),
        B::PRIMITIVE_ID => supplied(b, address::PRIMITIVE_ID),
        B::BASE_VERTEX => from_root(b, root.base_vertex),
        B::BASE_INSTANCE => from_root(b, root.base_instance),
        B::DRAW_INDEX => from_root(b, root.draw_index),
        B::VIEW_INDEX => from_root(b, root.view_index),
        B::INVOCATION_ID => special_register(b, register::INVOCATION_ID),
        B::PATCH_VERTICES => {
            let primitive = special_register(b, register::PRIMITIVE_TYPE);
            byte(b, primitive, 1)
        }
        B::TESS_COORD => tess_coord(b, context.domain),
        B::SUBGROUP_INVOCATION => special_register(b, register::LANE),
        B::LOCAL_INVOCATION_ID => registers(b, register::LOCAL_ID, 3),
        B::NUM_WORKGROUPS => {
            let counts = [0, 1, 2].map(|axis| workgroup_count(b, context, axis));
            b.vector(&counts)
        }
        B::WORKGROUP_ID if context.stage == Stage::Compute => {
            registers(b, register::WORKGROUP_ID, 3)
        }
        // Task and mesh workgroups are launched as one row.
        B::WORKGROUP_ID => {
            let index = mesh::workgroup_index(b, context);
            let [width, height] = [0, 1].map(|axis| workgroup_count(b, context, axis));
            let row = b.udiv(index, width);
            let id = [
                b.umod(index, width),
                b.umod(row, height),
                b.udiv(row, height),
            ];
            b.vector(&id)
        }
        _ => match register::MASK_ORDER.iter().position(|&mask| mask == which) {
            Some(position) => special_register(b, register::MASKS + position as u32),
            None => return of_fragment(b, context, which),
        },
    })
}

fn workgroup_count(b: &mut Builder<'_>, context: &Context, axis: u32) -> Value {
    if context.stage == Stage::Mesh && context.has_task {
        return mesh::launch_word(b, isbe::LAUNCH_SIZE + 4 * axis);
    }
    let zero = b.imm_u32(0);
    load_root(
        b,
        context,
        Type::U32,
        context.root.workgroup_count(context.stage) + 4 * axis,
        zero,
    )
}

/// The tessellator leaves x and y among the outputs of the invocation's lane.
fn tess_coord(b: &mut Builder<'_>, domain: TessDomain) -> Value {
    let (lane, pair) = (
        special_register(b, register::LANE),
        Type::vector(Scalar::F32, 2),
    );
    let xy = attributes::load(b, pair, lane, address::TESS_COORD, AttributeFlags::OUTPUT);
    ir_backend::lowering::tess_coord(b, xy, domain)
}

fn of_fragment(b: &mut Builder<'_>, context: &Context, which: BuiltIn) -> Option<Value> {
    use {BuiltIn as B, Interpolation::*};
    let ty = b.current_type().with_scalar(Scalar::F32);
    let is_off_centre = match which {
        B::BARY_COORD | B::BARY_COORD_NO_PERSPECTIVE => {
            declared_sampling(b, which) != Sampling::Pixel
        }
        _ => context.per_sample,
    };
    let at = At::standard(
        b,
        if is_off_centre {
            Sampling::Centroid
        } else {
            Sampling::Pixel
        },
    );
    Some(match which {
        B::FRAG_COORD => interpolate(b, ty, address::POSITION, Linear, at),
        B::POINT_COORD => interpolate(b, ty, address::POINT_COORD, Linear, at),
        B::BARY_COORD => interpolate(b, ty, address::PERSPECTIVE_WEIGHTS, Perspective, at),
        B::BARY_COORD_NO_PERSPECTIVE => interpolate(b, ty, address::LINEAR_WEIGHTS, Linear, at),
        B::FRONT_FACING => flat(b, Type::U32, address::FRONT_FACE),
        B::HELPER_INVOCATION => special_register(b, register::HELPER),
        B::SAMPLE_POSITION => {
            let sample = b.system_value(Type::U32, B::SAMPLE_ID);
            let sixteenths = sample_position(b, context, sample);
            let sixteenths = b.convert(sixteenths, Scalar::F32);
            let step = b.imm_float(b.ty(sixteenths), 1.0 / 16.0);
            b.fmul(sixteenths, step)
        }
        // The hardware gives the whole pixel's coverage.
        B::SAMPLE_MASK if context.per_sample => {
            let [covered, sample] = [which, B::SAMPLE_ID].map(|it| b.system_value(Type::U32, it));
            let one = b.imm_u32(1);
            let own = b.ishl(one, sample);
            b.iand(covered, own)
        }
        B::SHADING_RATE => {
            let rate = special_register(b, register::SHADING_RATE);
            let [x, y] = [1, 2].map(|at| {
                let pixels = byte(b, rate, at);
                b.alu(AluOp::FindUMsb, &[pixels])
            });
            let x = b.ishl_imm(x, 2);
            b.ior(x, y)
        }
        _ => return None,
    })
}
