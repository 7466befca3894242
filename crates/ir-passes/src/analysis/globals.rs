//! Which module-level values are in use, and which variables share their memory.

use ir_core::{Mode, Qualifiers, Shader, Table, Traits, Value, Variable};

/// The operands of execution modes and of module-level values. A function or a variable among them
/// has to stay where it is.
///
/// The target of a name or a decoration does not count, since those are removed with their target.
pub(crate) fn named_at_module_level(shader: &Shader) -> impl Iterator<Item = Value> {
    let mut is_annotation = Table::<Value, bool>::new();
    for &kept in &shader.kept {
        is_annotation[kept] = shader.effects(kept).has(Traits::CAN_ELIMINATE);
    }
    let in_globals = shader
        .globals()
        .filter(move |&global| !shader.is_constant(global) && !is_annotation[global])
        .flat_map(|global| shader.srcs(global));
    let modes = shader.entry_points.iter().flat_map(|entry| &entry.modes);
    let in_modes = modes
        .flat_map(|mode| &mode.values)
        .map(|&value| shader.resolve(value));
    in_globals.chain(in_modes)
}

/// The module-level values that code uses, directly or through other module-level values.
pub(crate) fn used_globals(shader: &Shader) -> Table<Value, bool> {
    let mut used = Table::with_bound(shader.inst_bound());
    for function in shader.functions() {
        for inst in shader.body(function) {
            shader.srcs(inst).for_each(|src| used[src] = true);
        }
    }
    for variable in shader.variables() {
        if let Some(initializer) = shader[variable].initializer {
            used[shader.resolve(initializer)] = true;
        }
        if initializes_others(shader, variable) {
            used[shader[variable].pointer()] = true;
        }
    }
    for value in named_at_module_level(shader) {
        if shader.as_variable(value).is_some() {
            used[value] = true;
        }
    }
    // A global comes after its operands, so one backward sweep reaches them all.
    let globals: Vec<Value> = shader.globals().collect();
    for &global in globals.iter().rev() {
        if used[global] {
            shader.srcs(global).for_each(|src| used[src] = true);
        }
    }
    used
}

/// Whether other variables may name the memory of `variable`, whatever the application binds.
///
/// That is so if it is declared `Aliased`, and for blocks in shared memory, which all start at the
/// same address.
pub(crate) fn overlays_others(shader: &Shader, variable: Variable) -> bool {
    let decl = &shader[variable];
    let is_block = || {
        let structure = shader.as_struct(decl.ty());
        structure.is_some_and(|structure| structure.attrs.has(Qualifiers::BLOCK))
    };
    decl.attrs.has(Qualifiers::ALIASED) || (decl.mode() == Mode::Shared && is_block())
}

/// Whether a variable's initialiser may be read through another variable.
pub(crate) fn initializes_others(shader: &Shader, variable: Variable) -> bool {
    shader[variable].initializer.is_some() && overlays_others(shader, variable)
}
