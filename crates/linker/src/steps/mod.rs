//! The optimisations between two stages. Each takes a `Pair` or a `Fan`, and says which side it changed.
//!
//! A step that makes a varying unnecessary only rewrites the consumer's loads. [`REMOVE_UNREAD`] then
//! drops its stores, and [`COMPACT`] closes the gap.

mod back;
mod back_rewrite;
mod bins;
mod compact;
mod coordinates;
mod cut;
mod dead;
mod distances;
mod fillers;
mod flatten;
mod forward;
mod mobility;
mod propagate;
mod read_back;
mod substitute;

use crate::pair::{Changed, Fan, Pair};

/// An optimisation, and the name that an observer knows it by.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) name: &'static str,
    pub(crate) run: fn(&mut Pair<'_>) -> Changed,
}

/// An optimisation that can serve any number of consumers at once.
#[derive(Clone, Copy)]
pub(crate) struct FanStep {
    pub(crate) name: &'static str,
    pub(crate) run: fn(&mut Fan<'_>) -> Changed,
}

pub(crate) const LOCALIZE_READ_BACKS: FanStep = FanStep {
    name: "localize_read_backs",
    run: read_back::localize_read_backs,
};
pub(crate) const PROPAGATE: Step = Step {
    name: "propagate_varyings",
    run: propagate::propagate,
};
pub(crate) const MOVE_FORWARD: Step = Step {
    name: "move_code_forward",
    run: forward::move_forward,
};
pub(crate) const EXPOSE_DIFFERENCES: Step = Step {
    name: "expose_differences",
    run: distances::expose_differences,
};
pub(crate) const MOVE_BACK: Step = Step {
    name: "move_code_back",
    run: back::move_back,
};
pub(crate) const REMOVE_UNREAD: FanStep = FanStep {
    name: "remove_unread_outputs",
    run: dead::remove_unread,
};
pub(crate) const COMPACT: FanStep = FanStep {
    name: "compact_varyings",
    run: compact::compact,
};
