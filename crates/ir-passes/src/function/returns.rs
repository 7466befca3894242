//! Early returns as jumps.
//!
//! ```text
//! if %c { return 1 }                 %result = block ^0 {
//! return 2                   =>        if %c { break ^0, 1 }
//!                                      break ^0, 2
//!                                    }
//!                                    return %result
//! ```
//!
//! There is then one point that every invocation which returns gets to. Inlining goes on from there,
//! and a backend can put the code there that has to run last.

use ir_builder::{Builder, Progress};
use ir_core::{Construct, Function, Inst, Op, Shader, Type};

/// Leaves each function exactly one return, as its last instruction. The others become jumps out of
/// a block around its code.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_returns(shader: &mut Shader) -> Progress {
    let mut progress = Progress::Unchanged;
    for function in shader.functions_to_edit() {
        progress |= lower_returns_in(shader, function);
    }
    progress
}

/// [`lower_returns`], for one function.
pub(super) fn lower_returns_in(shader: &mut Shader, function: Function) -> Progress {
    let body_end = shader.body_end(function);
    let first = shader.after(shader.body_start(function));
    let last = shader.before(body_end);
    let returns: Vec<Inst> = shader
        .body(function)
        .filter(|&inst| shader.op(inst) == Op::Return)
        .collect();
    if returns == [last] {
        return Progress::Unchanged;
    }

    let result_type = Some(shader[function].result).filter(|&ty| ty != Type::VOID);
    let mut b = Builder::at(shader, body_end);
    let block = b.open(Construct::Block, &[], result_type.as_slice());
    let exit = b.end(block);
    let result = b.params(exit).first().copied();
    b.ret(result);
    shader.move_range(first, last, shader.marker(exit));
    for inst in returns {
        shader.set_op(inst, Op::Jump(exit));
    }
    Progress::Changed
}
