//! Inputs or outputs that claim the same location.
//!
//! glslang gives a location to each HLSL semantic that it does not know, counting from 0 whatever the
//! source has assigned. Mostly nothing reads such an input, and then it can go.

use hashbrown::HashMap;
use ir_builder::{PassError, Progress};
use ir_core::{IoFlags, Modes, Shader};

use crate::io::{Direction, Interface};
use crate::variable::remove_dead_variables;

/// Removes the inputs that no code reads, if any two inputs clash.
pub(super) fn remove_clashing_inputs(shader: &mut Shader) -> Progress {
    if check_side(shader, Direction::Input).is_ok() {
        return Progress::Unchanged;
    }
    remove_dead_variables(shader, Modes::INPUT)
}

/// Fails, naming both, if two variables on one side share a component.
pub(super) fn check_side(shader: &Shader, side: Direction) -> Result<(), PassError> {
    // A module of several entry points has no one interface, and glslang writes no such module.
    let Ok(interface) = Interface::of_side(shader, side) else {
        return Ok(());
    };
    let mut owners = HashMap::new();
    for leaf in interface.leaves(side) {
        for piece in leaf
            .pieces
            .iter()
            .filter(|piece| piece.io.location.number().is_some())
        {
            let location = piece.io.location;
            let is_second_source = piece.io.flags.contains(IoFlags::DUAL_SOURCE);
            for component in piece.components() {
                let owner = *owners
                    .entry((location, component, is_second_source))
                    .or_insert(leaf);
                if owner.variable != leaf.variable {
                    return Err(PassError::unsupported(
                        format!(
                            "the {side} `{}` in the place of `{}` ({location})",
                            leaf.name, owner.name
                        ),
                        "give each a `[[vk::location(N)]]` of its own",
                    ));
                }
            }
        }
    }
    Ok(())
}
