//! Module-level variables: moving them into functions, and removing those that are unused.

use ir_builder::{Builder, Progress};
use ir_core::{Flags, Function, Mode, Modes, Op, Qualifiers, Shader, Table, Value, Variable};

use super::privates::{PrivateUse, Privates, UsedBy, private_variables};
use crate::analysis::globals::used_globals;
use crate::debug::declare_as_local;

/// Removes the variables in `modes` that no code uses, also from entry points' interfaces.
///
/// Private and shared variables are the shader's own business. With other modes, reflection changes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_variables(shader: &mut Shader, modes: Modes) -> Progress {
    let in_modes =
        |shader: &Shader, variable: Variable| modes.contains(shader[variable].mode().set());
    if !shader
        .variables()
        .any(|variable| in_modes(shader, variable))
    {
        return Progress::Unchanged;
    }
    let used = used_globals(shader);
    let removed_any = shader.retain_variables(|shader, variable| {
        !in_modes(shader, variable) || used[shader[variable].pointer()]
    });
    removed_any.into()
}

/// Removes the descriptors, push constants and specialisation constants that nothing uses. This
/// changes what reflection finds, and needs buffers to be reached through derefs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_unused_resources(shader: &mut Shader) -> Progress {
    let resources =
        Modes::UNIFORM | Modes::UBO | Modes::SSBO | Modes::PUSH_CONSTANT | Modes::ATOMIC_COUNTER;
    let progress = remove_dead_variables(shader, resources);
    progress | remove_unused_spec_constants(shader)
}

fn remove_unused_spec_constants(shader: &mut Shader) -> Progress {
    if shader.specs().next().is_none() {
        return Progress::Unchanged;
    }
    // This drops the types and expressions that nothing needs, so that they count as no use.
    shader.sweep();
    let mut used = used_globals(shader);
    let in_entries = shader.entry_points.iter().flat_map(|entry| entry.values());
    let in_expressions = shader.globals().flat_map(|value| shader.srcs(value));
    for value in in_entries
        .chain(in_expressions)
        .chain(shader.spec_lengths())
    {
        used[value] = true;
    }
    let specs = shader.specs().map(|spec| shader[spec].value());
    let unused: Vec<Value> = specs.filter(|&value| !used[value]).collect();
    for value in &unused {
        shader.remove(value.inst());
    }
    (!unused.is_empty()).into()
}

/// Turns each private variable that only one entry point's own code uses into a local of it.
/// Initialised tables that are indexed dynamically and never written stay where they are.
///
/// A private variable lives as long as the invocation. So does a local of an entry point that
/// nothing calls, whereas that of any other function would lose its value between calls.
#[tracing::instrument(level = "debug", skip_all)]
pub fn globals_to_locals(shader: &mut Shader) -> Progress {
    let variables: Vec<Variable> = private_variables(shader).collect();
    if variables.is_empty() {
        return Progress::Unchanged;
    }
    let privates = Privates::find(shader);
    let mut locals = Table::<Variable, Option<Value>>::new();
    // Each local goes to the start of its function, so this keeps their order.
    for &variable in variables.iter().rev() {
        let Some(function) = new_owner(shader, &privates, variable) else {
            continue;
        };
        let decl = shader[variable].clone();
        let mut b = Builder::at_start(shader, function);
        b.use_flags(local_flags(decl.attrs.qualifiers));
        let local = b.local(decl.name, decl.ty());
        b.set_srcs(local.inst(), decl.initializer.as_slice());
        locals[variable] = Some(local);
    }

    for PrivateUse { inst, variable } in privates.uses {
        let Some(local) = locals[variable] else {
            continue;
        };
        if shader.as_variable(shader.src(inst, 0)).is_some() {
            shader.set_src(inst, 0, local);
        }
        // A pointer's type names its kind of memory.
        if let Op::Member(_) | Op::Element = shader.op(inst) {
            let step = inst.value();
            let pointee = shader.pointee(step).expect("a step is a deref");
            let ty = shader.pointer_type(Mode::Function, pointee);
            shader.set_type(step, ty);
        }
    }
    declare_as_local(shader, |shader, pointer| {
        let variable = shader.as_variable(pointer)?;
        let UsedBy::One(function) = privates.usage[variable].used_by else {
            return None;
        };
        Some((function, locals[variable]?))
    });
    let removed_any = shader.retain_variables(|_, variable| locals[variable].is_none());
    removed_any.into()
}

/// The function that a private variable should become a local of, if any.
fn new_owner(shader: &Shader, privates: &Privates, variable: Variable) -> Option<Function> {
    let usage = privates.usage[variable];
    let UsedBy::One(function) = usage.used_by else {
        return None;
    };
    let decl = &shader[variable];
    // As a local, a table would be filled again by each invocation.
    let is_table = usage.indexed_dynamically && !usage.written && decl.initializer.is_some();
    let can_move =
        privates.runs_once[function] && !usage.escapes && !decl.attrs.has(Qualifiers::VOLATILE);
    (can_move && !is_table).then_some(function)
}

/// The flags of a local that stands for a variable or member with these qualifiers.
pub(super) fn local_flags(qualifiers: Qualifiers) -> Flags {
    Flags::RELAXED.when(qualifiers.contains(Qualifiers::RELAXED))
        | Flags::ALIASED_POINTER.when(qualifiers.contains(Qualifiers::ALIASED_POINTER))
        | Flags::RESTRICT_POINTER.when(qualifiers.contains(Qualifiers::RESTRICT_POINTER))
}
