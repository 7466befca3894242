//! Declares the varyings between two stages afresh, from the accesses of both.
//!
//! Linking moves and removes components, so the old declarations no longer describe the code. Vulkan
//! matches the stages variable by variable, so the new ones must be split alike on both sides:
//!
//! ```text
//! the producer stores generic0.xy and generic0.z    =>    both declare a vec3 at location 0
//! the consumer loads generic0.yz
//! ```
//!
//! 1. Each access makes one of the [`demands`], and so do captures and sample shading.
//! 2. Demands that overlap, from either stage, are joined into one varying. So each access lies
//!    within one variable, and no two variables overlap.
//! 3. The varyings that share [`locations`] are made to agree, and perhaps joined too.
//! 4. Both stages [`declare`] the same list.

mod composites;
mod declare;
mod demands;
mod locations;
mod mixed_arrays;
mod names;
mod shared;
mod varying;

use std::cmp::Reverse;

use ir_builder::{PassError, require_io_form};
use ir_core::{IoForm, Location, Scalar, Shader, Type};

use self::composites::join_composites;
use self::declare::{OldVariables, replace_varyings};
use self::demands::Demands;
use self::locations::{Joining, settle_shared_locations};
use self::mixed_arrays::{OldInterfaces, split_mixed_arrays};
use self::names::Namespace;
pub use self::shared::redeclare_shared_locations;
use self::varying::Varying;
use super::{Direction, Interface, Leaf, fold_io_offsets};

/// The most different accesses to one interface. Hardware has 128 components.
const MAX_DEMANDS: u32 = 4096;

/// Room for this many demands spares most pipelines a second allocation.
const USUAL_DEMANDS: usize = 16;

/// The name, if it has one, of the producer's output or the consumer's input at a location and
/// component.
pub type VaryingNames<'n> = &'n dyn Fn(Direction, Location, u8) -> Option<String>;

/// Replaces the generic and patch outputs that `producer` declares, and those inputs of `consumer`,
/// by declarations that fit their semantic accesses and Vulkan's matching rules.
///
/// Vectors that share a location stay separate variables, each named by its first component. A
/// varying that nothing touches goes, unless it is captured or it causes sample shading. Built-ins
/// and the two outer interfaces stay as they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn redeclare_varyings(
    producer: &mut Shader,
    consumer: &mut Shader,
    names: VaryingNames<'_>,
) -> Result<(), PassError> {
    let plan = Plan::new(producer, consumer, Joining::Arrays)?;
    plan.declare(producer, consumer, |side, position| {
        let varying = &plan.varyings[position];
        let name = names(side, varying.location(), varying.components.start as u8);
        // An empty name leaves the variable unnamed.
        name.unwrap_or_default()
    });
    Ok(())
}

/// [`redeclare_varyings`] in the shape that translators to other shading languages need: one
/// variable for each location, with no `Component` and with the same name in both stages.
///
/// The name is made from those of the location's components. A location keeps several variables
/// only if no one declaration can hold them, as when transform feedback captures one of them.
#[tracing::instrument(level = "debug", skip_all)]
pub fn redeclare_locations(
    producer: &mut Shader,
    consumer: &mut Shader,
    names: VaryingNames<'_>,
) -> Result<(), PassError> {
    let plan = Plan::new(producer, consumer, Joining::All)?;
    let mut namespace = Namespace::new();
    for (shader, old) in [
        (&*producer, &plan.old_outputs),
        (&*consumer, &plan.old_inputs),
    ] {
        let old = OldVariables::of(old);
        namespace.add_stage(shader, |variable| old.contains(variable));
    }
    let chosen: Vec<String> = plan
        .varyings
        .iter()
        .map(|varying| namespace.name(varying, names))
        .collect();
    plan.declare(producer, consumer, |_, position| chosen[position].clone());
    Ok(())
}

/// The variables that two stages are to declare, and those that they declare now.
struct Plan {
    varyings: Vec<Varying>,
    old_outputs: Vec<Leaf>,
    old_inputs: Vec<Leaf>,
}

impl Plan {
    fn new(
        producer: &mut Shader,
        consumer: &mut Shader,
        joining: Joining,
    ) -> Result<Self, PassError> {
        let old_producer = Interface::of_side(producer, Direction::Output)?;
        let old_consumer = Interface::of_side(consumer, Direction::Input)?;
        let old = OldInterfaces {
            producer: &old_producer,
            consumer: &old_consumer,
        };
        let mut demands = Demands::with_capacity_and_hasher(USUAL_DEMANDS, Default::default());
        add_stage(producer, Direction::Output, old, &mut demands)?;
        add_stage(consumer, Direction::Input, old, &mut demands)?;

        let old_outputs = old_producer.outputs;
        let old_inputs = old_consumer.inputs;
        let can_compute = |scalar: Scalar| {
            let ty = Type::of(scalar);
            producer.origin.can_compute(ty) && consumer.origin.can_compute(ty)
        };
        demands::add_sample_shading(&old_inputs, &mut demands);
        let mut varyings = settle(demands, &old_outputs, joining, can_compute)?;
        join_composites(&mut varyings, consumer, &old_inputs);
        Ok(Self {
            varyings,
            old_outputs,
            old_inputs,
        })
    }

    /// `name` is given a side, and a position among the varyings.
    fn declare(
        &self,
        producer: &mut Shader,
        consumer: &mut Shader,
        name: impl Fn(Direction, usize) -> String,
    ) {
        let producer_stage = producer.entry_points[0].stage;
        let sides = [
            (producer, Direction::Output, &self.old_outputs),
            (consumer, Direction::Input, &self.old_inputs),
        ];
        for (shader, side, old) in sides {
            let name = |position| name(side, position);
            replace_varyings(shader, side, producer_stage, old, &self.varyings, name);
        }
    }
}

/// Adds the demands of the accesses to one side of a stage.
fn add_stage(
    shader: &mut Shader,
    side: Direction,
    old: OldInterfaces<'_>,
    demands: &mut Demands,
) -> Result<(), PassError> {
    require_io_form(shader, "redeclare_varyings", IoForm::Semantic)?;
    let earlier_count = demands.len();
    let has_offsets = demands::add_accesses(shader, side, demands);
    // Offsets are rare, so the passes that deal with them run only now, and the stage is read again.
    if has_offsets {
        demands.truncate(earlier_count);
        fold_io_offsets(shader)?;
        split_mixed_arrays(shader, side, old);
        demands::add_accesses(shader, side, demands);
    }
    Ok(())
}

/// The variables, in order of location, that meet `demands` and keep the promises of `old_outputs`.
fn settle(
    mut demands: Demands,
    old_outputs: &[Leaf],
    joining: Joining,
    can_compute: impl Fn(Scalar) -> bool,
) -> Result<Vec<Varying>, PassError> {
    let count = demands.len() as u64;
    PassError::check_limit("different accesses to varyings", count, MAX_DEMANDS)?;
    demands::add_captures(old_outputs, &mut demands);
    demands::add_storage_only(old_outputs, &can_compute, &mut demands);

    let mut varyings = join_overlapping(demands)?;
    varyings.sort_by_key(|varying| {
        (
            varying.is_patch,
            varying.slots.start,
            varying.components.start,
        )
    });
    settle_shared_locations(varyings, joining, can_compute)
}

fn join_overlapping(demands: Demands) -> Result<Vec<Varying>, PassError> {
    // Widest first, so that a captured array has its final shape before its elements join it.
    let mut demands = Vec::from_iter(demands);
    demands.sort_by_key(|demand| Reverse(demand.components.len()));
    let mut varyings: Vec<Varying> = Vec::new();
    for mut demand in demands {
        // Each join can make it overlap yet another.
        while let Some(position) = varyings.iter().position(|other| other.overlaps(&demand)) {
            demand = varyings.swap_remove(position).join(&demand)?;
        }
        varyings.push(demand);
    }
    Ok(varyings)
}
