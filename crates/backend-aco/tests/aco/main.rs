//! The backend from outside: layouts, limits and results on the hardware model.

mod errors;
mod examples;
mod fixed_function;
mod model;
mod preconditions;
mod resources;
mod stages;
mod state;

use backend_aco::{Aco, Backend, Compiled, Layout};
use ir_exec::Pipeline;

type Case = trial::Case<Aco>;

fn on_hardware(compiled: &Compiled<Layout>) -> Pipeline<'_> {
    Pipeline::new(&compiled.stages).with_model(Aco::model(&compiled.layout))
}

/// The target and channels of each export of a stage.
fn exports(layout: &Layout, position: usize) -> Vec<(u32, u32)> {
    layout.stages[position]
        .exports
        .iter()
        .map(|export| (export.target, export.channels))
        .collect()
}

/// The `SPI_PS_INPUT_CNTL` of each fragment input.
fn input_words(layout: &Layout) -> Vec<u32> {
    layout
        .fragment
        .iter()
        .flat_map(|fragment| &fragment.inputs)
        .map(|input| input.word)
        .collect()
}
