//! Taking out of a loop what is the same in each iteration: values, and branches.

mod hoist;
mod invariants;
mod unswitch;

pub(super) use hoist::hoist_invariants;
pub(super) use invariants::Invariants;
pub(super) use unswitch::unswitch_loops;
