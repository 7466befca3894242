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

use ir_backend::slot::PRIMITIVE_ID;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::{AluOp, IoAccess, IoKind, Location, Scalar, Shader, Type, Value, Values};

use super::has_config;
use crate::hardware::{ATTRIBUTE_BYTES, PLANE_ORIGIN_BYTE, SLOT_BYTES, limits};
use crate::intrinsics::{
    LoadAttributePayloadIntel, LoadFsConfigIntel, LoadFsInputFlatIntel,
    LoadFsInputInterpDeltasIntel, fs_config,
};
use crate::layout::{FragmentLayout, SlotMap};
use crate::lower::urb::load_pushed;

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
pub(super) fn lower(shader: &mut Shader, layout: &FragmentLayout, primitives: &SlotMap) {
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => Rewrite::Value(load_input(b, access, layout, primitives)),
        None => Rewrite::Keep,
    });
}

fn load_input(
    b: &mut Builder<'_>,
    access: IoAccess,
    layout: &FragmentLayout,
    primitives: &SlotMap,
) -> Value {
    debug_assert_eq!(b.const_u32(access.offset), Some(0), "inputs are direct");
    let ty = b.current_type();
    let location = access.io.location;
    let from_attribute = layout.urb_setup.attributes.get(&location);
    let from_attribute = from_attribute.map(|&number| load_attribute(b, access, number));
    let Some(slot) = primitives.slot(location) else {
        return match (from_attribute, location) {
            (Some(value), _) => value,
            // The layer and the viewport are in the thread's header.
            (None, Location::BuiltIn(which)) => b.system_value(ty, which),
            (None, _) => b.undef(ty),
        };
    };
    if location == PRIMITIVE_ID && !primitives.is_fixed() {
        return load_unlinked_primitive_id(b, slot, primitives);
    }
    let slot = b.imm_u32(slot);
    let from_record = load_pushed(b, primitives, slot, access.io);
    let Some(from_attribute) = from_attribute else {
        return from_record;
    };
    let is_remapped = has_config(b, fs_config::PER_PRIMITIVE_REMAPPING);
    let is_remapped = b.splat(is_remapped, ty.components());
    b.select(is_remapped, from_attribute, from_record)
}

fn load_attribute(b: &mut Builder<'_>, access: IoAccess, number: u32) -> Value {
    let ty = b.current_type();
    let attribute = b.imm_u32(number);
    let first = u32::from(access.io.component);
    let mut scalars = Values::new();
    for component in first..first + ty.components() {
        let dword = if let IoKind::Interpolated(weights) = access.kind {
            interpolate(b, attribute, component, weights)
        } else {
            let load = LoadFsInputFlatIntel {
                attribute,
                vertex: b.imm_u32(0),
                component,
            };
            b.emit(Type::U32, load)
        };
        scalars.push(b.bitcast(dword, ty.with_components(1)));
    }
    b.vector(&scalars)
}

/// After a mesh shader the id is in `slot` of the record, and after any other it is in an attribute
/// that follows that shader's varyings. So the driver says where it is.
fn load_unlinked_primitive_id(b: &mut Builder<'_>, slot: u32, primitives: &SlotMap) -> Value {
    let config = b.emit(Type::U32, LoadFsConfigIntel {});
    let shifted = b.ushr_imm(config, fs_config::PRIMITIVE_ID_SHIFT);
    let attribute = b.iand_imm(shifted, fs_config::PRIMITIVE_ID_MASK);
    let earlier_bytes = b.ishl_imm(attribute, ATTRIBUTE_BYTES.ilog2());
    let record_bytes = SLOT_BYTES * primitives.stride();
    let in_attribute = b.iadd_imm(earlier_bytes, record_bytes + PLANE_ORIGIN_BYTE);
    let in_record = b.imm_u32(SLOT_BYTES * slot);
    let is_in_record = b.ieq_imm(attribute, fs_config::PRIMITIVE_ID_IN_RECORD);
    let offset = b.select(is_in_record, in_record, in_attribute);
    b.emit(Type::U32, LoadAttributePayloadIntel { offset })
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
