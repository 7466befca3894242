//! Initialisers as stores.

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{IoForm, Mode, Modes, Op, Shader, Table, Value};

use crate::analysis::calls::CallGraph;

/// Turns the initialisers of locals, private variables and outputs into stores, for those in `modes`.
///
/// Memory that invocations share keeps its initialiser, since a store in each would race.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_constant_initializers(shader: &mut Shader, modes: Modes) -> Progress {
    let mut progress = lower_variables(shader, modes);
    if modes.contains(Modes::FUNCTION) {
        progress |= rewrite_each(shader, |b, inst| {
            let (Op::Local(_), Some(value)) = (b.op(inst), b.srcs(inst).next()) else {
                return Rewrite::Keep;
            };
            b.set_srcs(inst, &[]);
            b.move_after(inst);
            b.store(inst.value(), value);
            Rewrite::Changed
        });
    }
    progress
}

fn lower_variables(shader: &mut Shader, modes: Modes) -> Progress {
    let own_outputs = shader.io_form == IoForm::Variables
        && shader
            .entry_points
            .iter()
            .all(|entry| !entry.stage.shares_outputs());
    let modes = modes & (Modes::PRIVATE | Modes::OUTPUT.when(own_outputs));
    let lowered: Vec<_> = shader
        .variables()
        .filter(|&variable| modes.contains(shader[variable].mode().set()))
        .filter_map(|variable| Some((variable, shader[variable].initializer?)))
        .collect();
    if lowered.is_empty() || shader.entry_points.is_empty() {
        return Progress::Unchanged;
    }
    // A store at the start of a function would run again on each call to it.
    let graph = CallGraph::new(shader);
    if shader
        .entry_points
        .iter()
        .any(|entry| graph.nodes[entry.function].sites > 0)
    {
        return Progress::Unchanged;
    }
    for entry in shader.entry_points.clone() {
        let mut listed = Table::<Value, bool>::new();
        entry
            .interface
            .iter()
            .for_each(|&pointer| listed[pointer] = true);
        let alone = shader.entry_points.len() == 1;
        let mut b = Builder::at_start(shader, entry.function);
        for &(variable, value) in &lowered {
            let pointer = b[variable].pointer();
            if alone || listed[pointer] || b[variable].mode() == Mode::Private {
                b.store(pointer, value);
            }
        }
    }
    for (variable, _) in lowered {
        shader[variable].initializer = None;
    }
    Progress::Changed
}
