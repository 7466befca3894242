//! Module-level variables: moving them into functions, and removing those that are unused.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Load, Store};
use ir_core::{Flags, Function, Mode, Modes, Op, Qualifiers, Shader, Table, Value, Variable};

use crate::analysis::globals::{named_at_module_level, used_globals};

/// Removes the variables in `modes` that no code uses, also from entry points' interfaces.
///
/// Private and shared variables are the shader's own business. With other modes, reflection changes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_variables(shader: &mut Shader, modes: Modes) -> Progress {
    let candidate = |shader: &Shader, it: Variable| modes.contains(shader[it].mode().set());
    if !shader
        .variables()
        .any(|variable| candidate(shader, variable))
    {
        return Progress::Unchanged;
    }
    let used = used_globals(shader);
    shader
        .retain_variables(|shader, it| !candidate(shader, it) || used[shader[it].pointer()])
        .into()
}

/// Removes the descriptors, push constants and specialisation constants that nothing uses. This
/// changes what reflection finds, and needs buffers to be reached through derefs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_unused_resources(shader: &mut Shader) -> Progress {
    let resources =
        Modes::UNIFORM | Modes::UBO | Modes::SSBO | Modes::PUSH_CONSTANT | Modes::ATOMIC_COUNTER;
    let progress = remove_dead_variables(shader, resources);
    if shader.specs().next().is_none() {
        return progress;
    }
    // A sweep keeps every constant, but only the types and expressions that something needs.
    shader.sweep();
    let mut used = used_globals(shader);
    let in_entries = shader.entry_points.iter().flat_map(|entry| entry.values());
    let in_expressions = shader.globals().flat_map(|value| shader.srcs(value));
    in_entries
        .chain(in_expressions)
        .chain(shader.spec_lengths())
        .for_each(|it| used[it] = true);
    let specs = shader.specs().map(|spec| shader[spec].value());
    let unused: Vec<_> = specs.filter(|&value| !used[value]).collect();
    unused.iter().for_each(|value| shader.remove(value.inst()));
    progress | (!unused.is_empty()).into()
}

/// Who uses a private variable.
#[derive(Clone, Copy, Default)]
pub(super) struct Users {
    function: Option<Function>,
    several: bool,
    /// Something other than a load or a store sees its address.
    pub(super) escapes: bool,
    pub(super) written: bool,
    indexed: bool,
}

/// Turns each private variable that only one entry point's own code uses into a local of it.
/// Initialised tables that are indexed dynamically and never written stay where they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn globals_to_locals(shader: &mut Shader) -> Progress {
    let privates: Vec<_> = shader
        .variables()
        .filter(|&variable| shader[variable].mode() == Mode::Private)
        .collect();
    if privates.is_empty() {
        return Progress::Unchanged;
    }
    let Privates {
        users,
        uses,
        runs_once,
    } = Privates::find(shader);
    let mut locals = Table::<Variable, Option<Value>>::new();
    for &variable in privates.iter().rev() {
        let Users {
            function: Some(function),
            several: false,
            escapes: false,
            written,
            indexed,
        } = users[variable]
        else {
            continue;
        };
        let decl = shader[variable].clone();
        let is_table = indexed && !written && decl.initializer.is_some();
        if !runs_once[function] || is_table || decl.attrs.has(Qualifiers::VOLATILE) {
            continue;
        }
        let mut b = Builder::at_start(shader, function);
        b.use_flags(local_flags(decl.attrs.qualifiers));
        let local = b.local(decl.name, decl.ty());
        b.set_srcs(local.inst(), decl.initializer.as_slice());
        locals[variable] = Some(local);
    }
    for (step, variable) in uses
        .into_iter()
        .filter(|&(_, variable)| locals[variable].is_some())
    {
        if shader.as_variable(shader.src(step, 0)).is_some() {
            shader.set_src(step.inst(), 0, locals[variable].expect("a moved variable"));
        }
        if let (Op::Member(_) | Op::Element, Some(pointee)) =
            (shader.op(step), shader.pointee(step))
        {
            let ty = shader.pointer_type(Mode::Function, pointee);
            shader.set_type(step, ty);
        }
    }
    shader
        .retain_variables(|_, variable| locals[variable].is_none())
        .into()
}

/// The flags of a local that stands for a variable or member with these qualifiers.
pub(super) fn local_flags(qualifiers: Qualifiers) -> Flags {
    Flags::RELAXED.when(qualifiers.contains(Qualifiers::RELAXED))
        | Flags::ALIASED_POINTER.when(qualifiers.contains(Qualifiers::ALIASED_POINTER))
        | Flags::RESTRICT_POINTER.when(qualifiers.contains(Qualifiers::RESTRICT_POINTER))
}

/// How the code uses private variables.
pub(super) struct Privates {
    pub(super) users: Table<Variable, Users>,
    /// The instructions that take a deref into one.
    pub(super) uses: Vec<(Value, Variable)>,
    /// The entry points that nothing calls.
    runs_once: Table<Function, bool>,
}

impl Privates {
    pub(super) fn find(shader: &Shader) -> Self {
        let mut it = Self {
            users: Table::new(),
            uses: Vec::new(),
            runs_once: Table::new(),
        };
        shader
            .entry_points
            .iter()
            .for_each(|entry| it.runs_once[entry.function] = true);
        let mut roots = Table::<Value, Option<Variable>>::with_bound(shader.inst_bound());
        for variable in shader
            .variables()
            .filter(|&it| shader[it].mode() == Mode::Private)
        {
            roots[shader[variable].pointer()] = Some(variable);
        }
        let initializers = shader
            .variables()
            .filter_map(|variable| shader[variable].initializer);
        initializers
            .chain(named_at_module_level(shader))
            .filter_map(|value| roots[value])
            .for_each(|held| it.users[held].escapes = true);
        for function in shader.functions() {
            for inst in shader.body(function) {
                if let Op::Call(callee) = shader.op(inst) {
                    it.runs_once[callee] = false;
                }
                for (position, src) in shader.srcs(inst).enumerate() {
                    let Some(variable) = roots[src] else { continue };
                    let is_step = shader.deref_parent(inst.value()).is_some();
                    let is_store = shader.is::<Store>(inst);
                    let users = &mut it.users[variable];
                    users.escapes |=
                        position > 0 || !(is_step || is_store || shader.is::<Load>(inst));
                    users.several |= users
                        .function
                        .replace(function)
                        .is_some_and(|f| f != function);
                    users.written |= is_store;
                    users.indexed |= is_step && shader.step_index(inst.value()).is_none();
                    it.uses.push((inst.value(), variable));
                    roots[inst.value()] = Some(variable).filter(|_| is_step);
                }
            }
        }
        it
    }
}
