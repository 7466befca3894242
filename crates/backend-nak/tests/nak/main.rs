//! The backend from outside: layouts, limits and results on the hardware model.

mod descriptors;
mod errors;
mod examples;
mod model;
mod preconditions;
mod stages;

type Case = trial::Case<backend_nak::Nak>;

/// Verifies the linked pipeline too, and returns the separate one, whose addresses are fixed.
#[track_caller]
fn both_ways(stages: &[&str]) -> backend_nak::Compiled<backend_nak::Layout> {
    let [_, separate] = Case::parse(stages).both_ways();
    separate
}
