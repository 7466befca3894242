//! Declares the varyings of a producer that several fragment shaders, or none, may follow.
//!
//! A variable must have one shape and one name in all the stages, so those come from the demands of
//! them all. But Vulkan lets each fragment shader interpolate it in its own way, so how it is
//! delivered comes from that shader's demands alone.

use ir_builder::PassError;
use ir_core::{Scalar, Shader, Type};

use super::composites::join_composites;
use super::declare::{OldVariables, replace_varyings};
use super::demands::{self, Demands};
use super::locations::Joining;
use super::mixed_arrays::OldInterfaces;
use super::names::Namespace;
use super::varying::{Delivery, Varying};
use super::{VaryingNames, add_stage, settle};
use crate::io::{Arraying, Direction, Interface};

/// [`redeclare_locations`](super::redeclare_locations) for a producer that must match each of any
/// number of fragment shaders. Each of those declares only the variables that it reads.
#[tracing::instrument(level = "debug", skip_all)]
pub fn redeclare_shared_locations(
    producer: &mut Shader,
    fragments: &mut [Shader],
    names: VaryingNames<'_>,
) -> Result<(), PassError> {
    let old_producer = Interface::of_side(producer, Direction::Output)?;
    let mut readers = Vec::with_capacity(fragments.len());
    for fragment in fragments.iter_mut() {
        readers.push(Reader::of(fragment, &old_producer)?);
    }
    let mut varyings = common_shapes(producer, &old_producer, fragments, &readers)?;
    let names = common_names(
        producer,
        &old_producer,
        fragments,
        &readers,
        &varyings,
        names,
    );
    let name = |position: usize| names[position].clone();

    let stage = producer.entry_points[0].stage;
    let shapes = varyings.clone();
    for (fragment, reader) in fragments.iter_mut().zip(&readers) {
        let own = reader.own_view(&shapes)?;
        replace_varyings(
            fragment,
            Direction::Input,
            stage,
            &reader.old.inputs,
            &own,
            name,
        );
        // Vulkan ignores how an output is said to be interpolated. OpenGL ES wants it as the input
        // has it, so it goes by the first reader.
        for (varying, read) in varyings.iter_mut().zip(own) {
            if varying.delivery == Delivery::Unconstrained {
                varying.delivery = read.delivery;
            }
        }
    }
    let old_outputs = &old_producer.outputs;
    replace_varyings(
        producer,
        Direction::Output,
        stage,
        old_outputs,
        &varyings,
        name,
    );
    Ok(())
}

/// What one fragment shader declares now, and what it needs.
struct Reader {
    old: Interface,
    demands: Demands,
}

impl Reader {
    fn of(fragment: &mut Shader, old_producer: &Interface) -> Result<Self, PassError> {
        let old = Interface::of_side(fragment, Direction::Input)?;
        let both = OldInterfaces {
            producer: old_producer,
            consumer: &old,
        };
        let mut demands = Demands::default();
        add_stage(fragment, Direction::Input, both, &mut demands)?;
        demands::add_sample_shading(&old.inputs, &mut demands);
        Ok(Self { old, demands })
    }

    /// `shapes`, each with how this shader reads it, if it does.
    fn own_view(&self, shapes: &[Varying]) -> Result<Vec<Varying>, PassError> {
        let mut own = Vec::with_capacity(shapes.len());
        for shape in shapes {
            let mut varying = Varying {
                input: None,
                ..shape.clone()
            };
            for demand in self.demands.iter().filter(|demand| demand.overlaps(shape)) {
                varying = varying.join(demand)?;
            }
            own.push(varying);
        }
        Ok(own)
    }
}

/// The variables that serve every stage, with nothing said yet of how they are delivered.
fn common_shapes(
    producer: &mut Shader,
    old_producer: &Interface,
    fragments: &[Shader],
    readers: &[Reader],
) -> Result<Vec<Varying>, PassError> {
    let mut old_consumers = Interface::default();
    let mut demands = Demands::default();
    for reader in readers {
        old_consumers.inputs.extend_from_slice(&reader.old.inputs);
    }
    let old = OldInterfaces {
        producer: old_producer,
        consumer: &old_consumers,
    };
    add_stage(producer, Direction::Output, old, &mut demands)?;
    for reader in readers {
        demands.extend(reader.demands.iter().cloned().map(shape_only));
    }

    let can_compute = |scalar: Scalar| {
        let mut stages = fragments.iter().chain([&*producer]);
        stages.all(|stage| stage.origin.can_compute(Type::of(scalar)))
    };
    let mut varyings = settle(demands, &old_producer.outputs, Joining::All, can_compute)?;
    for (fragment, reader) in fragments.iter().zip(readers) {
        join_composites(&mut varyings, fragment, &reader.old.inputs);
    }
    Ok(varyings)
}

/// A reader's demand, less all that another reader may want otherwise.
fn shape_only(mut demand: Varying) -> Varying {
    demand.delivery = Delivery::Unconstrained;
    demand.forces_samples = false;
    if let Some(input) = &mut demand.input {
        input.arraying = Arraying::None;
    }
    demand
}

/// A name for each of `varyings` that is free in every stage.
fn common_names(
    producer: &Shader,
    old_producer: &Interface,
    fragments: &[Shader],
    readers: &[Reader],
    varyings: &[Varying],
    names: VaryingNames<'_>,
) -> Vec<String> {
    let mut namespace = Namespace::new();
    let old_inputs = readers.iter().map(|reader| &reader.old.inputs);
    let stages = fragments.iter().zip(old_inputs);
    for (shader, old) in stages.chain([(producer, &old_producer.outputs)]) {
        let old = OldVariables::of(old);
        namespace.add_stage(shader, |variable| old.contains(variable));
    }
    let name = |varying| namespace.name(varying, names);
    varyings.iter().map(name).collect()
}
