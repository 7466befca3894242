//! Dropping entry points, and the functions and variables that nothing reaches.

use ir_builder::{PassError, Progress};
use ir_core::{Shader, Table, Value};

use crate::analysis::calls::CallGraph;
use crate::analysis::globals::used_globals;

/// Removes the functions that no entry point reaches. A module without entry points keeps them all.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_functions(shader: &mut Shader) -> Progress {
    if shader.functions().nth(1).is_none() {
        return Progress::Unchanged;
    }
    let graph = CallGraph::new(shader);
    shader
        .retain_functions(|_, function| graph.nodes[function].reached)
        .into()
}

/// Keeps only the entry point at `position` in [`Shader::entry_points`], and drops the functions and
/// variables that only the others used.
///
/// # Errors
/// If there is no such entry point.
#[tracing::instrument(level = "debug", skip_all)]
pub fn select_entry_point(shader: &mut Shader, position: usize) -> Result<Progress, PassError> {
    let count = shader.entry_points.len();
    if position >= count {
        return Err(PassError::Usage(format!(
            "there is no entry point {position}, of {count}"
        )));
    }
    if count == 1 {
        return Ok(Progress::Unchanged);
    }
    let mentioned_before = mentioned_globals(shader);
    shader.entry_points = vec![shader.entry_points.swap_remove(position)];
    remove_dead_functions(shader);
    let mentioned_after = mentioned_globals(shader);
    // A variable that no entry point mentioned stays, since reflection may look for it.
    shader.retain_variables(|shader, variable| {
        let pointer = shader[variable].pointer();
        mentioned_after[pointer] || !mentioned_before[pointer]
    });
    Ok(Progress::Changed)
}

/// The module-level values that code or an entry point mentions.
fn mentioned_globals(shader: &Shader) -> Table<Value, bool> {
    let mut mentioned = used_globals(shader);
    for value in shader.entry_points.iter().flat_map(|entry| entry.values()) {
        mentioned[value] = true;
    }
    mentioned
}

/// The position of the only entry point with this name.
pub(super) fn position_of(shader: &Shader, name: &str) -> Result<usize, PassError> {
    let entries = shader.entry_points.iter().enumerate();
    let mut named = entries.filter(|(_, entry)| shader.name(entry.name) == name);
    match (named.next(), named.next()) {
        (Some((position, _)), None) => Ok(position),
        (None, _) => Err(PassError::Usage(format!(
            "there is no entry point `{name}`"
        ))),
        _ => Err(PassError::Usage(format!(
            "several entry points are named `{name}`"
        ))),
    }
}
