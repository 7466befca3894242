//! The largest modules that are read, and the most work that one may ask for.

use ir_core::limits::Limit;
pub(super) use ir_core::limits::{
    BYTES, CASES, GLOBALS, LOCALS, MEMBERS, NESTING, PARAMETERS, TYPE_DEPTH,
};

use super::error::{Fallible, fault};

pub(super) const ID_BOUND: Limit = Limit::new(4_194_303, "for the id bound");
pub(super) const INDICES: Limit = Limit::new(255, "indices in an instruction");

/// An allowance for work that a few words of input can ask for many times over.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new(steps: usize) -> Self {
        Self(steps)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Counts work that is done whether or not there is any allowance left.
    pub(super) fn note(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps);
    }

    pub(super) fn spend(&mut self, steps: usize, on: &str) -> Fallible {
        self.note(steps);
        if self.is_spent() {
            fault!("{on} would pass the limit on work for a module of this size");
        }
        Ok(())
    }
}
