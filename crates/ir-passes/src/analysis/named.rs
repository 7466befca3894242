//! What is named outside function bodies.

use ir_core::{Shader, Table, Traits, Value};

/// The operands of execution modes and of module-level values. A function or a variable among them
/// has to stay where it is. A name or a decoration holds nothing, since it goes with its target.
pub(crate) fn named_at_module_level(shader: &Shader) -> impl Iterator<Item = Value> {
    let mut is_note = Table::<Value, bool>::new();
    for &kept in &shader.kept {
        is_note[kept] = shader.effects(kept).has(Traits::CAN_ELIMINATE);
    }
    let modes = shader.entry_points.iter().flat_map(|entry| &entry.modes);
    let in_modes = modes
        .flat_map(|mode| &mode.values)
        .map(|&value| shader.resolve(value));
    shader
        .globals()
        .filter(move |&it| !is_note[it])
        .flat_map(|it| shader.srcs(it))
        .chain(in_modes)
}
