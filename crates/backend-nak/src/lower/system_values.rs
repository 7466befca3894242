//! Lowers system values to the three places where the hardware and the driver keep them.
//!
//! | place | holds | for example |
//! |---|---|---|
//! | a [special register](register) | what the hardware knows of the thread | `subgroup_invocation` is `load_sysval_nv base=0` |
//! | an [attribute](address) | what a fixed-function stage computes | `vertex_index` is `ald_nv base=0x2fc` |
//! | the [root table](crate::layout::RootTable) | the arguments of the draw or dispatch | `draw_index` is `ldc_nv 24, 0, base=20` |
//!
//! The sample's id and the coverage mask stay `load_system_value`: the driver has an instruction for
//! them.

use ir_backend::SampleShading;
use ir_backend::lowering::{F32X2, declared_sampling, fit_system_value, tess_coord};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, Sampling, StageOp};
use ir_core::{AluOp, BuiltIn, Scalar, Shader, Stage, Type, Value};

use super::attributes::load_supplied;
use super::constants::{load_root, load_root_entry};
use super::interpolation::{SamplePoint, interpolate, load_flat, sample_position};
use super::{Context, extract_byte, launch, special_register};
use crate::hardware::{DWORD_BYTES, SAMPLE_STEPS, SHADING_RATE_BITS, address, register};
use crate::intrinsics::{AttributeFlags, SsaBarNv};

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>) {
    // Inputs and outputs may share their room in the buffer between stages, so this is read before
    // anything is written (`nak_nir_lower_mesh_intrinsics.c`).
    let workgroup_index = matches!(context.stage(), Stage::Task | Stage::Mesh).then(|| {
        let mut b = Builder::at_start(shader, shader.entry_points[0].function);
        launch::workgroup_index(&mut b, context)
    });
    rewrite_each(shader, |b, inst| {
        let which = match b.intrinsic_of(inst) {
            Some(StageOp::LoadSystemValue(load)) => load.which,
            // The register follows demotion, so it serves for both.
            Some(StageOp::IsHelper(_)) => BuiltIn::HELPER_INVOCATION,
            Some(StageOp::ShaderClock(_)) => return Rewrite::Value(read_clock(b)),
            _ => return Rewrite::Keep,
        };
        let value = match (which, workgroup_index) {
            (BuiltIn::WORKGROUP_ID, Some(index)) => {
                Some(workgroup_id_from_index(b, context, index))
            }
            _ => load(b, context, which),
        };
        match value {
            Some(value) => fit_system_value(b, value),
            None => Rewrite::Keep,
        }
    });
}

/// The value of `which` in the hardware's type, unless it is to stay as it is.
fn load(b: &mut Builder<'_>, context: &Context<'_>, which: BuiltIn) -> Option<Value> {
    let zero = b.imm_u32(0);
    let root = &context.root;
    let root_field = |b: &mut Builder<'_>, field| load_root(b, context.stage(), Type::U32, field);
    let attribute = |b: &mut Builder<'_>, address| {
        load_supplied(b, Type::U32, zero, address, AttributeFlags::NONE)
    };
    if let Some(position) = register::MASK_ORDER.iter().position(|&mask| mask == which) {
        return Some(special_register(b, register::MASKS + position as u32));
    }
    Some(match which {
        BuiltIn::VERTEX_INDEX | BuiltIn::VERTEX_ID => attribute(b, address::VERTEX_ID),
        BuiltIn::INSTANCE_ID => attribute(b, address::INSTANCE_ID),
        BuiltIn::PRIMITIVE_ID => attribute(b, address::PRIMITIVE_ID),
        BuiltIn::BASE_VERTEX => root_field(b, root.base_vertex),
        BuiltIn::BASE_INSTANCE => root_field(b, root.base_instance),
        BuiltIn::DRAW_INDEX => root_field(b, root.draw_index),
        BuiltIn::VIEW_INDEX => root_field(b, root.view_index),
        BuiltIn::INVOCATION_ID => special_register(b, register::INVOCATION_ID),
        BuiltIn::PATCH_VERTICES => {
            let primitive_type = special_register(b, register::PRIMITIVE_TYPE);
            extract_byte(b, primitive_type, register::PATCH_VERTICES_BYTE)
        }
        BuiltIn::TESS_COORD => {
            // The tessellator leaves x and y among the outputs of the invocation's lane.
            let lane = special_register(b, register::LANE);
            let xy = load_supplied(b, F32X2, lane, address::TESS_COORD, AttributeFlags::OUTPUT);
            tess_coord(b, xy, context.facts.tess_domain)
        }
        BuiltIn::SUBGROUP_INVOCATION => special_register(b, register::LANE),
        BuiltIn::NUM_WORKGROUPS => {
            let counts = [0, 1, 2].map(|axis| workgroup_count(b, context, axis));
            b.vector(&counts)
        }
        BuiltIn::WORKGROUP_ID => dispatched_workgroup_id(b, context),
        _ => return load_of_fragment(b, context, which),
    })
}

/// The registers count workgroups from 0, whatever the dispatch's base.
fn dispatched_workgroup_id(b: &mut Builder<'_>, context: &Context<'_>) -> Value {
    let id = [0, 1, 2].map(|axis| {
        let counted = special_register(b, register::WORKGROUP_ID + axis);
        if !context.facts.assumed.dispatch_base {
            return counted;
        }
        let field = context.root.base_workgroup + DWORD_BYTES * axis;
        let base = load_root(b, context.stage(), Type::U32, field);
        b.iadd(counted, base)
    });
    b.vector(&id)
}

/// The clock's halves are read apart, and the low one may wrap in between. So this reads until the
/// high half is the same before and after the low one (`nak_nir.c`).
fn read_clock(b: &mut Builder<'_>) -> Value {
    let read_half = |b: &mut Builder<'_>, number| {
        let value = special_register(b, number);
        b.effect(SsaBarNv { value });
        value
    };
    let first_high = read_half(b, register::CLOCK_HIGH);
    let halves = b.repeat(&[first_high], &[Type::U32; 2], |b, earlier, labels| {
        let low = read_half(b, register::CLOCK_LOW);
        let high = read_half(b, register::CLOCK_HIGH);
        let held_still = b.ieq(high, earlier[0]);
        b.jump_if(held_still, labels.exit, &[low, high]);
        [high].into()
    });
    b.vector(&halves)
}

/// The size of the grid along one axis, from whoever launched it: a task shader or the driver.
fn workgroup_count(b: &mut Builder<'_>, context: &Context<'_>, axis: u32) -> Value {
    if context.stage() == Stage::Mesh && context.has_task {
        return launch::grid_size(b, axis);
    }
    let field = context.root.workgroup_count(context.stage()) + DWORD_BYTES * axis;
    load_root(b, context.stage(), Type::U32, field)
}

/// Task and mesh workgroups are launched as one row, so the id is computed from the number in it.
fn workgroup_id_from_index(b: &mut Builder<'_>, context: &Context<'_>, index: Value) -> Value {
    let width = workgroup_count(b, context, 0);
    let height = workgroup_count(b, context, 1);
    let row = b.udiv(index, width);
    let x = b.umod(index, width);
    let y = b.umod(row, height);
    let z = b.udiv(row, height);
    b.vector(&[x, y, z])
}

fn load_of_fragment(b: &mut Builder<'_>, context: &Context<'_>, which: BuiltIn) -> Option<Value> {
    let sampling = match which {
        BuiltIn::BARY_COORD | BuiltIn::BARY_COORD_NO_PERSPECTIVE => declared_sampling(b, which),
        _ if context.facts.per_sample => Sampling::Sample,
        _ => Sampling::Pixel,
    };
    let point = SamplePoint::standard(b, context, sampling);
    let ty = b.current_type().with_scalar(Scalar::F32);
    let linear =
        |b: &mut Builder<'_>, address| interpolate(b, ty, address, Interpolation::Linear, point);
    Some(match which {
        BuiltIn::FRAG_COORD => linear(b, address::POSITION),
        BuiltIn::POINT_COORD => linear(b, address::POINT_COORD),
        BuiltIn::BARY_COORD_NO_PERSPECTIVE => linear(b, address::LINEAR_WEIGHTS),
        BuiltIn::BARY_COORD => {
            let mode = Interpolation::Perspective;
            interpolate(b, ty, address::PERSPECTIVE_WEIGHTS, mode, point)
        }
        BuiltIn::FRONT_FACING => load_flat(b, Type::U32, address::FRONT_FACE),
        // An input attachment is read at the fragment's layer.
        BuiltIn::LAYER => load_flat(b, Type::U32, address::LAYER),
        BuiltIn::HELPER_INVOCATION => special_register(b, register::HELPER),
        BuiltIn::SAMPLE_POSITION => own_sample_position(b, context),
        BuiltIn::SAMPLE_MASK if context.facts.per_sample => own_coverage(b),
        BuiltIn::SAMPLE_MASK if context.facts.assumed.sample_shading != SampleShading::Off => {
            coverage_of_pass(b, context)
        }
        BuiltIn::SHADING_RATE => shading_rate(b),
        _ => return None,
    })
}

/// The position of the sample that is being shaded, in pixels.
fn own_sample_position(b: &mut Builder<'_>, context: &Context<'_>) -> Value {
    let sample = b.system_value(Type::U32, BuiltIn::SAMPLE_ID);
    let whole_steps = sample_position(b, context, sample);
    let steps = b.convert(whole_steps, Scalar::F32);
    let pixels_per_step = b.imm_float(F32X2, 1.0 / f64::from(SAMPLE_STEPS));
    b.fmul(steps, pixels_per_step)
}

/// The hardware gives the whole pixel's coverage, where Vulkan wants only the sample that is being
/// shaded.
fn own_coverage(b: &mut Builder<'_>) -> Value {
    let covered = b.system_value(Type::U32, BuiltIn::SAMPLE_MASK);
    let sample = b.system_value(Type::U32, BuiltIn::SAMPLE_ID);
    let one = b.imm_u32(1);
    let own_bit = b.ishl(one, sample);
    b.iand(covered, own_bit)
}

/// Forced sample shading may shade several samples in one pass, and only the driver knows which.
fn coverage_of_pass(b: &mut Builder<'_>, context: &Context<'_>) -> Value {
    let covered = b.system_value(Type::U32, BuiltIn::SAMPLE_MASK);
    let sample = b.system_value(Type::U32, BuiltIn::SAMPLE_ID);
    let table = context.root.sample_masks;
    let narrow = load_root_entry(b, context.stage(), Scalar::U16.into(), table, sample);
    let in_pass = b.convert(narrow, Scalar::U32);
    b.iand(covered, in_pass)
}

/// The hardware gives the fragment's size in pixels, where Vulkan wants the logarithms.
fn shading_rate(b: &mut Builder<'_>) -> Value {
    let size = special_register(b, register::SHADING_RATE);
    let mut log2_of_byte = |index| {
        let pixels = extract_byte(b, size, index);
        b.alu(AluOp::FindUMsb, &[pixels])
    };
    let log_width = log2_of_byte(register::FRAGMENT_WIDTH_BYTE);
    let log_height = log2_of_byte(register::FRAGMENT_HEIGHT_BYTE);
    let high = b.ishl_imm(log_width, SHADING_RATE_BITS);
    b.ior(high, log_height)
}
