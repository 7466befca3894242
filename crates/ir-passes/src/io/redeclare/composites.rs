//! Keeps a matrix or array as one variable, where the consumer reads it whole.
//!
//! By its accesses alone it would become a variable for each slot, which takes more code.

use ir_core::{Inst, Op, Shader, Type};

use super::demands::Demands;
use super::varying::Varying;
use crate::io::Leaf;

/// Joins the `varyings`, which are in order of location, that `consumer` builds composites from.
pub(super) fn join_composites(varyings: &mut Vec<Varying>, consumer: &Shader, old_inputs: &[Leaf]) {
    // Only types that the source had among its inputs count, since WGSL has no such varyings.
    let input_types = old_inputs.iter().map(|leaf| leaf.ty);
    let declared: Vec<Type> = input_types.filter(|ty| !ty.is_scalar_or_vector()).collect();
    if declared.is_empty() {
        return;
    }
    let mut composites = Demands::default();
    for inst in consumer.all_insts() {
        if consumer.op(inst) == Op::Construct && declared.contains(&consumer.ty(inst)) {
            composites.extend(composite_of_inputs(consumer, inst));
        }
    }
    for composite in &composites {
        join_composite(varyings, composite);
    }
}

/// The room that the result of `construct` takes, if its parts are inputs in consecutive slots.
fn composite_of_inputs(shader: &Shader, construct: Inst) -> Option<Varying> {
    let ty = shader.ty(construct);
    let element_type = shader.element_type(ty)?;
    let mut composite: Option<Varying> = None;
    for part in shader.srcs(construct) {
        let load = shader
            .io_access(part)
            .filter(|load| !load.kind.is_output())?;
        let mut element = Varying::at(load.io, element_type)?;
        match &mut composite {
            None => {
                element.is_matrix = ty.is_matrix();
                composite = Some(element);
            }
            Some(so_far) if so_far.slots.end == element.slots.start => so_far.slots.end += 1,
            Some(_) => return None,
        }
    }
    composite
}

/// Declares the slots of a matrix or array as one variable, if they hold nothing else.
fn join_composite(varyings: &mut Vec<Varying>, composite: &Varying) {
    let is_part = |varying: &Varying| varying.shares_slot(composite);
    let Some(first) = varyings.iter().position(is_part) else {
        return;
    };
    let count = varyings.iter().filter(|varying| is_part(varying)).count();
    let parts = &varyings[first..first + count];
    if count != composite.slots.len() || composite.components.start != 0 || parts[0].xfb.is_some() {
        return;
    }
    // Each part must be one element, and differ from the first in nothing but its slot.
    let mut expected = parts[0].clone();
    expected.components = composite.components.clone();
    expected.scalar = composite.scalar;
    for (part, slot) in parts.iter().zip(composite.slots.clone()) {
        expected.slots = slot..slot + 1;
        if *part != expected {
            return;
        }
    }
    let whole = Varying {
        slots: composite.slots.clone(),
        is_matrix: composite.is_matrix,
        ..expected
    };
    varyings.splice(first..first + count, [whole]);
}
