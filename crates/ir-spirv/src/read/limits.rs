//! The largest modules that are read, and the most work that one may ask for.

use ir_core::limits::Limit;
pub(super) use ir_core::limits::{
    BYTES, CASES, GLOBALS, LOCALS, MEMBERS, NESTING, PARAMETERS, TYPE_DEPTH,
};

use super::error::{Fallible, fault};

// These two are from "Universal Limits" in the SPIR-V specification.
pub(super) const ID_BOUND: Limit = Limit::new(4_194_303, "for the id bound");
pub(super) const INDICES: Limit = Limit::new(255, "indices in an instruction");

/// An allowance for work that a few words of input can ask for many times over, such as applying
/// one large decoration group to many ids. It keeps time and memory in step with the input's size.
pub(super) struct Budget {
    steps_left: usize,
}

impl Budget {
    /// The allowance for reading a module of this many words. A module that spends it is refused.
    pub(super) fn for_module(words: usize) -> Self {
        const BASE_STEPS: usize = 1 << 18;
        const STEPS_PER_WORD: usize = 4;
        Self {
            steps_left: BASE_STEPS + STEPS_PER_WORD * words,
        }
    }

    /// The allowance for passing values out of their regions as the arguments of jumps.
    pub(super) fn for_escapes(words: usize) -> Self {
        const BASE_STEPS: usize = 1 << 14;
        Self {
            steps_left: BASE_STEPS + words,
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    /// Counts work that is done whether or not there is any allowance left.
    pub(super) fn note(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    /// Counts work, and fails if that uses up the allowance. `on` names the work for the message.
    pub(super) fn spend(&mut self, steps: usize, on: &str) -> Fallible {
        self.note(steps);
        if self.is_spent() {
            fault!("{on} would pass the limit on work for a module of this size");
        }
        Ok(())
    }
}
