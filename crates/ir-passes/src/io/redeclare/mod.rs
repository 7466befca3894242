//! Declares the varyings between two stages afresh, from the accesses of both.
//!
//! Accesses that overlap, on either side, become one variable, so both sides are split alike.

mod declare;
mod demands;
mod locations;
mod names;
mod varying;

use ir_builder::{PassError, require_io_form};
use ir_core::{IoForm, Location, Scalar, Shader, Type};

use super::{Direction, Interface, Leaf, fold_io_offsets};
use declare::OldVariables;
use demands::Demands;
use locations::Joining;
use names::Namespace;
use varying::Varying;

/// The most different accesses to one interface. Hardware has 128 components.
const MAX_DEMANDS: u32 = 4096;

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
        names(side, varying.location(), varying.components.start as u8).unwrap_or_default()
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
    for (shader, old) in [(&*producer, &plan.outputs), (&*consumer, &plan.inputs)] {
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
    outputs: Vec<Leaf>,
    inputs: Vec<Leaf>,
}

impl Plan {
    fn new(
        producer: &mut Shader,
        consumer: &mut Shader,
        joining: Joining,
    ) -> Result<Self, PassError> {
        let outputs = Interface::of_side(producer, Direction::Output)?;
        let inputs = Interface::of_side(consumer, Direction::Input)?;
        let mut demands = Demands::with_capacity_and_hasher(16, <_>::default());
        let sides = [
            (&mut *producer, Direction::Output),
            (&mut *consumer, Direction::Input),
        ];
        for (shader, side) in sides {
            require_io_form(shader, "redeclare_varyings", IoForm::Semantic)?;
            let earlier = demands.len();
            if demands::of_accesses(shader, side, &mut demands) {
                demands.truncate(earlier);
                fold_io_offsets(shader)?;
                demands::split_mixed_arrays(shader, side, [&outputs, &inputs]);
                demands::of_accesses(shader, side, &mut demands);
            }
        }
        let count = demands.len() as u64;
        PassError::check_limit("different accesses to varyings", count, MAX_DEMANDS)?;
        demands::of_captures(&outputs.outputs, &mut demands);
        demands::of_sample_shading(&inputs.inputs, &mut demands);
        let can_compute = |scalar: Scalar| {
            let ty = Type::of(scalar);
            producer.origin.can_compute(ty) && consumer.origin.can_compute(ty)
        };
        demands::of_storage_only(&outputs.outputs, can_compute, &mut demands);

        let mut varyings = join_overlapping(demands)?;
        varyings.sort_by_key(|next| (next.is_patch, next.slots.start, next.components.start));
        let mut varyings = locations::settle(varyings, joining, can_compute)?;
        for composite in demands::composites(consumer, &inputs.inputs) {
            join_composite(&mut varyings, composite);
        }
        Ok(Self {
            varyings,
            outputs: outputs.outputs,
            inputs: inputs.inputs,
        })
    }

    /// `name` is given a side, and a position among the varyings.
    fn declare(
        &self,
        producer: &mut Shader,
        consumer: &mut Shader,
        name: impl Fn(Direction, usize) -> String,
    ) {
        let from = producer.entry_points[0].stage;
        let sides = [
            (producer, Direction::Output, &self.outputs),
            (consumer, Direction::Input, &self.inputs),
        ];
        for (shader, side, old) in sides {
            let name = |position| name(side, position);
            declare::replace(shader, side, from, old, &self.varyings, name);
        }
    }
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

/// Declares the slots of a matrix or array as one variable, if they hold nothing else.
fn join_composite(varyings: &mut Vec<Varying>, composite: Varying) {
    let Some(first) = varyings.iter().position(|it| it.shares_slot(&composite)) else {
        return;
    };
    let count = varyings
        .iter()
        .filter(|it| it.shares_slot(&composite))
        .count();
    let parts = &varyings[first..first + count];
    let is_alike = |(it, slot): (&Varying, u32)| {
        let shape = (
            slot..slot + 1,
            composite.components.clone(),
            composite.scalar,
        );
        (it.slots.clone(), it.components.clone(), it.scalar) == shape
            && Varying {
                slots: parts[0].slots.clone(),
                ..it.clone()
            } == parts[0]
    };
    let fits = count == composite.slots.len()
        && parts.iter().zip(composite.slots.clone()).all(is_alike)
        && parts[0].xfb.is_none()
        && composite.components.start == 0;
    if fits {
        let Varying {
            slots, is_matrix, ..
        } = composite;
        let whole = Varying {
            slots,
            is_matrix,
            ..parts[0].clone()
        };
        varyings.splice(first..first + count, [whole]);
    }
}
