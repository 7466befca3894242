//! Initialisers as stores, for a target whose memory starts out undefined.

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{IoForm, Mode, Modes, Op, Shader, Table, Value, Variable};

use crate::analysis::calls::CallGraph;

/// Turns the initialisers of locals, private variables and outputs into stores, for those in `modes`.
///
/// Memory that invocations share keeps its initialiser, since a store in each would race.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_constant_initializers(shader: &mut Shader, modes: Modes) -> Progress {
    let mut progress = lower_module_variables(shader, modes);
    if modes.contains(Modes::FUNCTION) {
        progress |= lower_locals(shader);
    }
    progress
}

/// Stores each local's initialiser just after its declaration.
fn lower_locals(shader: &mut Shader) -> Progress {
    rewrite_each(shader, |b, inst| {
        if !matches!(b.op(inst), Op::Local(_)) {
            return Rewrite::Keep;
        }
        let Some(initializer) = b.srcs(inst).next() else {
            return Rewrite::Keep;
        };
        b.set_srcs(inst, &[]);
        b.move_after(inst);
        b.store(inst.value(), initializer);
        Rewrite::Changed
    })
}

/// Stores the initialisers of private variables and outputs at the start of each entry point.
fn lower_module_variables(shader: &mut Shader, modes: Modes) -> Progress {
    let entries = &shader.entry_points;
    let shares_outputs = entries.iter().any(|entry| entry.stage.shares_outputs());
    let can_store_outputs = shader.io_form == IoForm::Variables && !shares_outputs;
    let modes = modes & (Modes::PRIVATE | Modes::OUTPUT.when(can_store_outputs));
    let lowered: Vec<(Variable, Value)> = shader
        .variables()
        .filter(|&variable| modes.contains(shader[variable].mode().set()))
        .filter_map(|variable| Some((variable, shader[variable].initializer?)))
        .collect();
    if lowered.is_empty() || entries.is_empty() {
        return Progress::Unchanged;
    }
    // A store at the start of a function would run again on each call to it.
    let graph = CallGraph::new(shader);
    if entries
        .iter()
        .any(|entry| graph.nodes[entry.function].sites > 0)
    {
        return Progress::Unchanged;
    }

    let is_only_entry = entries.len() == 1;
    for entry in entries.clone() {
        let mut in_interface = Table::<Value, bool>::new();
        for &pointer in &entry.interface {
            in_interface[pointer] = true;
        }
        let mut b = Builder::at_start(shader, entry.function);
        for &(variable, initializer) in &lowered {
            // An entry point must not start to write the outputs of another.
            let pointer = b[variable].pointer();
            if is_only_entry || in_interface[pointer] || b[variable].mode() == Mode::Private {
                b.store(pointer, initializer);
            }
        }
    }
    for (variable, _) in lowered {
        shader[variable].initializer = None;
    }
    Progress::Changed
}
