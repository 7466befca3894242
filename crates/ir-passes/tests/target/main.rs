//! The target passes, checked by running shaders before and after them.

mod accesses;
mod arithmetic;
mod control;
mod fixed_function;
mod operands;
mod selection;
mod short_forms;
mod subgroups;

use ir_builder::PassCall;
use ir_core::Shader;
use ir_exec::{Options, Pipeline, Verdict, compare};

fn parse(text: &str) -> Shader {
    let shader = ir_core::text::parse(text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
    shader
        .validate()
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    shader
}

/// `shader` after the passes that `passes` names.
fn lowered(shader: &Shader, passes: &str) -> Shader {
    let mut shader = shader.clone();
    for call in PassCall::parse_list(passes, ir_passes::PASSES).unwrap() {
        call.run(&mut shader)
            .unwrap_or_else(|error| panic!("{error}\n{shader}"));
        shader
            .validate()
            .unwrap_or_else(|error| panic!("{}: {error}\n{shader}", call.name()));
    }
    shader
}

#[track_caller]
fn assert_alike(before: &[Shader], after: &[Shader], options: &Options) {
    match compare(&Pipeline::new(before), &Pipeline::new(after), options) {
        Verdict::Same { .. } => {}
        Verdict::Differs(found) => panic!("{found}\n{}", before[before.len() - 1]),
        other => panic!("{other:?}\n{}", after[after.len() - 1]),
    }
}
