//! Early returns as jumps.

use ir_builder::{Builder, Progress};
use ir_core::{Construct, Function, Inst, Op, Shader, Type, Value};

/// Leaves each function exactly one return, as its last instruction. The others become jumps out of
/// a block around its code.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_returns(shader: &mut Shader) -> Progress {
    shader
        .functions_to_edit()
        .fold(Progress::Unchanged, |made, it| {
            made | lower_returns_in(shader, it)
        })
}

pub(super) fn lower_returns_in(shader: &mut Shader, function: Function) -> Progress {
    let (start, end) = (shader.body_start(function), shader.body_end(function));
    let (first, last) = (shader.after(start), shader.before(end));
    let returns: Vec<Inst> = shader
        .body(function)
        .filter(|&inst| shader.op(inst) == Op::Return)
        .collect();
    if returns == [last] {
        return Progress::Unchanged;
    }
    let result = Some(shader[function].result).filter(|&ty| ty != Type::VOID);
    let mut b = Builder::at(shader, end);
    let head = b.open(Construct::Block, &[], result.as_slice());
    let exit = b.end(head);
    let value: Option<Value> = b.params(exit).first().copied();
    b.ret(value);
    shader.move_range(first, last, shader.marker(exit));
    for inst in returns {
        shader.set_op(inst, Op::Jump(exit));
    }
    Progress::Changed
}
