//! Makes the varyings that share a location agree, and joins them into one variable.
//!
//! Vulkan lets several variables share a location through `Component`. HLSL, WGSL and GLSL ES have
//! no such thing, and drivers that predate conformance version 1.4.6 may give an array all four
//! components of its locations. One variable that starts at component 0 suits them all.

use ir_builder::PassError;
use ir_core::intrinsics::Sampling;
use ir_core::{IoFlags, Scalar};

use super::varying::{Delivery, StageUse, Varying};

/// Which locations become one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joining {
    /// Those that hold part of an array.
    Arrays,
    /// Every location.
    All,
}

/// Makes each group of varyings agree, and joins it if `joining` asks for that. A *group* is all the
/// varyings that share a location, directly or through an array that spans several.
///
/// `varyings` are in order of location, and so is the result. `can_compute` says whether both stages
/// may take apart a vector of a type.
pub(super) fn settle_shared_locations(
    mut varyings: Vec<Varying>,
    joining: Joining,
    can_compute: impl Fn(Scalar) -> bool,
) -> Result<Vec<Varying>, PassError> {
    let mut settled = Vec::with_capacity(varyings.len());
    let mut rest = &mut varyings[..];
    while !rest.is_empty() {
        let (group, after) = rest.split_at_mut(first_group_len(rest));
        rest = after;
        make_agree(group);
        let has_array = group.iter().any(|varying| varying.slots.len() > 1);
        let is_wanted = joining == Joining::All || has_array;
        if is_wanted && can_compute(group[0].scalar) && can_be_one_variable(group) {
            settled.push(one_variable(group)?);
        } else {
            settled.extend_from_slice(group);
        }
    }
    Ok(settled)
}

fn first_group_len(varyings: &[Varying]) -> usize {
    let mut extent = varyings[0].clone();
    let mut count = 0;
    for next in varyings {
        if !next.shares_slot(&extent) {
            break;
        }
        extent.slots.end = extent.slots.end.max(next.slots.end);
        count += 1;
    }
    count
}

/// Gives a group one interpolation, and its 32-bit members one numeric type.
fn make_agree(group: &mut [Varying]) {
    let delivery = group
        .iter()
        .try_fold(Delivery::Unconstrained, |all, next| all.join(next.delivery));
    // A target's packing rules may mix what Vulkan's do not. Each then keeps its own.
    let Some(mut delivery) = delivery else { return };
    let forces_samples = group.iter().any(|varying| varying.forces_samples);
    let mut word_types = group
        .iter()
        .map(|varying| varying.scalar)
        .filter(|scalar| scalar.bits() == 32);
    // Only floats are interpolated, and only integers are sure to keep their bits.
    let word_type = if let Delivery::Interpolated(_, sampling) = &mut delivery {
        if forces_samples {
            *sampling = Some(Sampling::Sample);
        }
        word_types.find(|scalar| scalar.is_float())
    } else {
        word_types.find(|scalar| scalar.is_int())
    };
    for varying in group {
        varying.delivery = delivery;
        varying.forces_samples = forces_samples;
        if let Some(word_type) = word_type
            && varying.scalar.bits() == 32
        {
            varying.cast_to(word_type);
        }
    }
}

/// Whether a group that has agreed differs in nothing that a variable states only once.
///
/// Packing under Vulkan's rules makes no group that fails this. One that does had `Component` in
/// the source, and keeps it.
fn can_be_one_variable(group: &[Varying]) -> bool {
    let kind = |varying: &Varying| (varying.scalar, varying.delivery, varying.stream);
    // Transform feedback captures the whole of a variable, so a captured one cannot grow.
    let is_alike = |varying: &Varying| varying.xfb.is_none() && kind(varying) == kind(&group[0]);
    group.iter().all(is_alike)
        && have_one_rate(group.iter().filter_map(|varying| varying.output))
        && have_one_rate(group.iter().filter_map(|varying| varying.input))
}

/// Whether all of `uses` belong to a vertex, or all to a primitive, a patch or a view.
fn have_one_rate(uses: impl Iterator<Item = StageUse>) -> bool {
    let mut rates = uses.map(|used| (used.arraying, used.flags & IoFlags::PER_PRIMITIVE));
    let first = rates.next();
    rates.all(|rate| Some(rate) == first)
}

fn one_variable(group: &[Varying]) -> Result<Varying, PassError> {
    let mut whole = group[0].clone();
    for part in &group[1..] {
        whole = whole.join(part)?;
    }
    whole.components.start = 0;
    Ok(whole)
}
