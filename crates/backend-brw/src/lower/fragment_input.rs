//! Fragment inputs, which the shader interpolates itself.
//!
//! The hardware gives each dword of an attribute as a plane: its value at the first vertex, and how
//! it changes towards the other two. Attributes are known by their number in the layout's
//! `urb_setup`:
//!
//! ```text
//! %u: f32 = load_interpolated_input %weights, io=generic3
//!     ->  %d = load_fs_input_interp_deltas_intel 0, component=0
//!         %u = d.x + d.y * weights.y + d.z * weights.x
//! ```

use ir_backend::lowering::{F32X2, declared_sampling};
use ir_builder::{Builder, PassError, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, LoadSystemValue, Sampling};
use ir_core::{AluOp, BuiltIn, IoAccess, IoKind, Location, Scalar, Shader, Type, Value, Values};

use super::urb::load_pushed;
use crate::hardware::{OFFSET_STEPS, limits};
use crate::intrinsics::{
    LoadBarycentricAtOffsetIntel, LoadBarycentricAtSampleIntel, LoadBarycentricIntel,
    LoadFsInputFlatIntel, LoadFsInputInterpDeltasIntel,
};
use crate::layout::{FragmentLayout, SlotMap};

/// Checks that the attributes fit, and notes which are flat. That is one bit for a whole attribute,
/// so its dwords must agree.
pub(super) fn plan_attributes(
    shader: &Shader,
    layout: &mut FragmentLayout,
) -> Result<(), PassError> {
    let setup = &layout.urb_setup;
    PassError::check_limit(
        "fragment attributes",
        setup.count,
        limits::FRAGMENT_ATTRIBUTES,
    )?;
    let mut flat = 0;
    let mut interpolated = 0;
    for (_, access) in shader.io_accesses() {
        let number = setup.attributes.get(&access.io.location);
        let Some(first) = number.filter(|_| !access.kind.is_output()) else {
            continue;
        };
        let attributes = (((1u64 << access.io.slots) - 1) << first) as u32;
        match access.kind {
            IoKind::Interpolated(_) => interpolated |= attributes,
            _ => flat |= attributes,
        }
        if flat & interpolated != 0 {
            let construct = format!("flat and interpolated values in `{}`", access.io.location);
            return Err(PassError::unsupported(
                construct,
                "give them different locations",
            ));
        }
    }
    layout.flat_mask = flat;
    Ok(())
}

/// `primitives` is the record of a mesh's primitive, which holds the per-primitive inputs.
pub(super) fn lower(shader: &mut Shader, layout: &mut FragmentLayout, primitives: &SlotMap) {
    rewrite(shader, |b, LoadSystemValue { which }| {
        vertex_weights(b, which, layout)
    });
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(IoOp::LoadBarycentric(load)) => {
            Rewrite::Value(barycentric(b, load.mode, load.place, layout))
        }
        Some(IoOp::LoadBarycentricAtSample(load)) => {
            let at_sample = LoadBarycentricAtSampleIntel {
                sample: load.sample,
                mode: load.mode,
            };
            Rewrite::Value(b.emit(F32X2, at_sample))
        }
        Some(IoOp::LoadBarycentricAtOffset(load)) => {
            Rewrite::Value(barycentric_at_offset(b, load.mode, load.offset))
        }
        _ => match b.io_access(inst) {
            Some(access) => lower_input(b, access, layout, primitives),
            None => Rewrite::Keep,
        },
    });
}

/// The weights of the second and third vertex. The payload has only those that the layout asks for.
fn barycentric(
    b: &mut Builder<'_>,
    mode: Interpolation,
    place: Sampling,
    layout: &mut FragmentLayout,
) -> Value {
    layout.barycentric_mask |= FragmentLayout::barycentric_bit(mode, place);
    b.emit(F32X2, LoadBarycentricIntel { mode, place })
}

/// The pixel interpolator takes an offset as four signed bits of sixteenths. Half a pixel does not
/// fit and would wrap round to the opposite side, so it is clamped.
fn barycentric_at_offset(b: &mut Builder<'_>, mode: Interpolation, pixels: Value) -> Value {
    let steps_per_pixel = f64::from(OFFSET_STEPS);
    let min = b.imm_float(F32X2, -steps_per_pixel / 2.0);
    let max = b.imm_float(F32X2, steps_per_pixel / 2.0 - 1.0);
    let scale = b.imm_float(F32X2, steps_per_pixel);
    let steps = b.fmul(pixels, scale);
    let clamped = b.alu(AluOp::FClamp, &[steps, min, max]);
    let offset = b.convert(clamped, Scalar::I32);
    b.emit(F32X2, LoadBarycentricAtOffsetIntel { offset, mode })
}

/// Lowers the built-ins that give the weights of all three vertices, which add up to 1.
fn vertex_weights(b: &mut Builder<'_>, which: BuiltIn, layout: &mut FragmentLayout) -> Rewrite {
    let mode = match which {
        BuiltIn::BARY_COORD => Interpolation::Perspective,
        BuiltIn::BARY_COORD_NO_PERSPECTIVE => Interpolation::Linear,
        _ => return Rewrite::Keep,
    };
    let last_two = barycentric(b, mode, declared_sampling(b, which), layout);
    let one = b.imm_f32(1.0);
    let second = b.extract(last_two, 0);
    let third = b.extract(last_two, 1);
    let others = b.fadd(second, third);
    let first = b.fsub(one, others);
    let all = b.vector(&[first, second, third]);
    Rewrite::Value(b.swizzle(all, 0..b.current_type().components()))
}

fn lower_input(
    b: &mut Builder<'_>,
    access: IoAccess,
    layout: &FragmentLayout,
    primitives: &SlotMap,
) -> Rewrite {
    let Some(&number) = layout.urb_setup.attributes.get(&access.io.location) else {
        return lower_payload_input(b, access, primitives);
    };
    let ty = b.current_type();
    let attribute = b.iadd_imm(access.offset, number);
    let first = u32::from(access.io.component);
    let mut scalars = Values::new();
    for component in first..first + ty.components() {
        let dword = if let IoKind::Interpolated(weights) = access.kind {
            interpolate(b, attribute, component, weights)
        } else {
            let vertex = access.kind.index().unwrap_or_else(|| b.imm_u32(0));
            let load = LoadFsInputFlatIntel {
                attribute,
                vertex,
                component,
            };
            b.emit(Type::U32, load)
        };
        scalars.push(b.bitcast(dword, ty.with_components(1)));
    }
    Rewrite::Value(b.vector(&scalars))
}

/// Lowers an input that has no attribute: a built-in such as the layer, or a per-primitive varying.
fn lower_payload_input(b: &mut Builder<'_>, access: IoAccess, primitives: &SlotMap) -> Rewrite {
    let ty = b.current_type();
    if let Location::BuiltIn(which) = access.io.location {
        return Rewrite::Value(b.system_value(ty, which));
    }
    let Some(slot) = primitives.slot(access.io.location) else {
        return Rewrite::Value(b.undef(ty));
    };
    let slot = b.iadd_imm(access.offset, slot);
    load_pushed(b, primitives, slot, access.io)
}

/// `plane.x + plane.y * weights.y + plane.z * weights.x`.
fn interpolate(b: &mut Builder<'_>, attribute: Value, component: u32, weights: Value) -> Value {
    let load = LoadFsInputInterpDeltasIntel {
        attribute,
        component,
    };
    let plane = b.emit(Type::vector(Scalar::F32, 3), load);
    let mut sum = b.extract(plane, 0);
    for (delta, weight) in [(1, 1), (2, 0)] {
        let delta = b.extract(plane, delta);
        let weight = b.extract(weights, weight);
        sum = b.alu(AluOp::FFma, &[delta, weight, sum]);
    }
    sum
}
