//! Small edits that several passes make, and that must not lose a value's flags.

use ir_core::{Flags, Label, Shader, Value};

/// Replaces `old` by the equal value `new`.
///
/// If `old` was marked non-uniform, `new` now is. Without the mark, a driver may take a descriptor
/// index from one invocation and use it for all.
#[inline]
pub(crate) fn replace_value(shader: &mut Shader, old: Value, new: Value) {
    if shader.flags(old).contains(Flags::NON_UNIFORM) {
        let new = shader.resolve(new);
        shader.set_flags(new, shader.flags(new) | Flags::NON_UNIFORM);
    }
    shader.replace(old, new);
}

/// Gives `label` a parameter with the type and flags of `model`.
pub(crate) fn add_param_like(shader: &mut Shader, label: Label, model: Value) -> Value {
    let param = shader.add_param(label, shader.ty(model));
    shader.set_flags(param, shader.flags(model));
    param
}
