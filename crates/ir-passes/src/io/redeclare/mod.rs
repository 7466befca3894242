//! Declares the varyings between two stages afresh, from the accesses of both.
//!
//! Accesses that overlap, on either side, become one variable, so both sides are split alike.

mod declare;
mod demands;
mod varying;

use ir_builder::{PassError, require_io_form};
use ir_core::intrinsics::Sampling;
use ir_core::{IoForm, Location, Shader};

use super::{Direction, Interface, fold_io_offsets};
use demands::Demands;
use varying::{Delivery, Varying};

/// The most different accesses to one interface. Hardware has 128 components.
const MAX_DEMANDS: u32 = 4096;

/// The name, if it has one, of the producer's output or the consumer's input that starts at a
/// location and component.
pub type VaryingNames<'n> = &'n dyn Fn(Direction, Location, u8) -> Option<String>;

/// Replaces the generic and patch outputs that `producer` declares, and those inputs of `consumer`,
/// by declarations that fit their semantic accesses and Vulkan's matching rules.
///
/// A varying that nothing touches goes, unless it is captured or it causes sample shading.
/// Built-ins and the two outer interfaces stay as they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn redeclare_varyings(
    producer: &mut Shader,
    consumer: &mut Shader,
    names: VaryingNames<'_>,
) -> Result<(), PassError> {
    let outputs = Interface::of_side(producer, Direction::Output)?;
    let old = [&outputs, &Interface::of_side(consumer, Direction::Input)?];
    let mut demands = Demands::with_capacity_and_hasher(16, <_>::default());
    for (shader, side) in [(&mut *producer, Direction::Output), (&mut *consumer, Direction::Input)]
    {
        require_io_form(shader, "redeclare_varyings", IoForm::Semantic)?;
        let earlier = demands.len();
        if demands::of_accesses(shader, side, &mut demands) {
            demands.truncate(earlier);
            fold_io_offsets(shader)?;
            demands::split_mixed_arrays(shader, side, old);
            demands::of_accesses(shader, side, &mut demands);
        }
    }
    PassError::check_limit("different accesses to varyings", demands.len() as u64, MAX_DEMANDS)?;
    demands::of_captures(&old[0].outputs, &mut demands);
    demands::of_sample_shading(&old[1].inputs, &mut demands);

    let mut varyings = join_overlapping(demands)?;
    varyings.sort_by_key(|it| (it.is_patch, it.slots.start, it.components.start));
    agree_within_locations(&mut varyings);
    for composite in demands::composites(consumer) {
        join_composite(&mut varyings, composite);
    }
    declare::replace(producer, Direction::Output, &old[0].outputs, &varyings, names);
    declare::replace(consumer, Direction::Input, &old[1].inputs, &varyings, names);
    Ok(())
}

fn join_overlapping(demands: Demands) -> Result<Vec<Varying>, PassError> {
    // Widest first, so that a captured array has its final shape before its elements join it.
    let mut demands = Vec::from_iter(demands);
    demands.sort_by_key(|it| std::cmp::Reverse(it.components.len()));
    let mut varyings: Vec<Varying> = Vec::new();
    for mut demand in demands {
        while let Some(at) = varyings.iter().position(|other| other.overlaps(&demand)) {
            demand = varyings.swap_remove(at).join(&demand)?;
        }
        varyings.push(demand);
    }
    Ok(varyings)
}

/// Gives the variables that share a location one interpolation and one numeric type. They are
/// sorted, so those that are linked by shared locations follow each other.
fn agree_within_locations(mut rest: &mut [Varying]) {
    while let Some(first) = rest.first() {
        let mut extent = first.clone();
        let count = (rest.iter())
            .take_while(|next| {
                let is_linked = next.shares_slot(&extent);
                extent.slots.end = extent.slots.end.max(next.slots.end);
                is_linked
            })
            .count();
        let (group, after) = rest.split_at_mut(count);
        agree(group);
        rest = after;
    }
}

fn agree(group: &mut [Varying]) {
    let delivery = group.iter().try_fold(Delivery::Open, |all, it| all.join(it.delivery));
    // A target's packing rules may mix what Vulkan's do not. Each then keeps its own.
    let Some(mut delivery) = delivery else { return };
    let forces_samples = group.iter().any(|it| it.forces_samples);
    let is_word = |it: &Varying| it.scalar.bits() == 32;
    let mut scalars = group.iter().filter(|it| is_word(it)).map(|it| it.scalar);
    let scalar = match &mut delivery {
        Delivery::Interpolated(_, place) => {
            *place = forces_samples.then_some(Sampling::Sample).or(*place);
            scalars.find(|scalar| scalar.is_float())
        }
        _ => scalars.find(|scalar| scalar.is_int()),
    };
    for varying in group {
        (varying.delivery, varying.forces_samples) = (delivery, forces_samples);
        varying.scalar = scalar.filter(|_| is_word(varying)).unwrap_or(varying.scalar);
    }
}

/// Declares the slots of a matrix or array as one variable, if they hold nothing else.
fn join_composite(varyings: &mut Vec<Varying>, composite: Varying) {
    let Some(first) = varyings.iter().position(|it| it.shares_slot(&composite)) else {
        return;
    };
    let count = varyings.iter().filter(|it| it.shares_slot(&composite)).count();
    let parts = &varyings[first..first + count];
    let is_alike = |(it, slot): (&Varying, u32)| {
        let shape = (slot..slot + 1, composite.components.clone(), composite.scalar);
        (it.slots.clone(), it.components.clone(), it.scalar) == shape
            && Varying { slots: parts[0].slots.clone(), ..it.clone() } == parts[0]
    };
    let fits = count == composite.slots.len()
        && parts.iter().zip(composite.slots.clone()).all(is_alike)
        && parts[0].xfb.is_none()
        && composite.components.start == 0;
    if fits {
        let Varying { slots, is_matrix, .. } = composite;
        let whole = Varying { slots, is_matrix, ..parts[0].clone() };
        varyings.splice(first..first + count, [whole]);
    }
}
