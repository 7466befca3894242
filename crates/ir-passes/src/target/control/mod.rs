//! Control flow as hardware with an execution mask has it.

pub(super) mod demote;
pub(super) mod jumps;
pub(super) mod switches;

use ir_builder::Builder;
use ir_core::{Label, Shader, Type, Values};

fn param_types(shader: &Shader, label: Label) -> Vec<Type> {
    shader
        .params(label)
        .iter()
        .map(|&param| shader.ty(param))
        .collect()
}

/// Arguments for a label whose parameters will not be read.
fn undefined_arguments(b: &mut Builder<'_>, label: Label) -> Values {
    param_types(b, label)
        .into_iter()
        .map(|ty| b.undef(ty))
        .collect()
}

/// Makes the users of the parameters of `label` use `values` instead.
fn replace_params(shader: &mut Shader, label: Label, values: &[ir_core::Value]) {
    for (&param, &value) in Values::from(shader.params(label)).iter().zip(values) {
        shader.replace(param, value);
    }
}
