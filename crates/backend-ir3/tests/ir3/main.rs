//! The backend from outside: layouts, limits and results on the hardware model. Each lowering and
//! each refusal has a file test too, under `filetests`.

mod examples;
mod model;
mod preconditions;
mod resources;
mod stages;

type Case = trial::Case<backend_ir3::Ir3>;

/// Verifies the linked pipeline too, and returns the separate one.
#[track_caller]
fn both_ways(case: &Case) -> backend_ir3::Compiled<backend_ir3::Layout> {
    let [_, separate] = case.both_ways();
    separate
}
