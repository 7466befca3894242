//! Control flow as hardware with an execution mask has it.
//!
//! The invocations of a subgroup share one program counter. Where they disagree about a branch, the
//! hardware runs both sides, with a mask of who takes part. Instruction selectors keep those masks
//! for ifs, loops, breaks and continues, and for no other kind of jump.

pub(super) mod demote;
pub(super) mod jumps;
pub(super) mod switches;

use ir_builder::Builder;
use ir_core::{Inst, Label, Op, Shader, Type, Value, Values};

fn param_types(shader: &Shader, label: Label) -> Vec<Type> {
    let params = shader.params(label);
    params.iter().map(|&param| shader.ty(param)).collect()
}

/// Arguments for a label whose parameters will not be read.
fn undefined_arguments(b: &mut Builder<'_>, label: Label) -> Values {
    let types = param_types(b, label);
    types.into_iter().map(|ty| b.undef(ty)).collect()
}

/// Makes the users of the parameters of `label` use `values` instead.
fn replace_params(shader: &mut Shader, label: Label, values: &[Value]) {
    let params = Values::from(shader.params(label));
    for (&param, &value) in params.iter().zip(values) {
        shader.replace(param, value);
    }
}

/// The head of the construct that has the region which `terminator` ends.
pub(super) fn construct_around(shader: &Shader, terminator: Inst) -> Option<Label> {
    let next_marker = shader.after(terminator);
    let label = shader.op(next_marker).label()?;
    Some(shader.head(label))
}

fn is_loop(shader: &Shader, head: Label) -> bool {
    matches!(shader.label_op(head), Op::Loop(_))
}
