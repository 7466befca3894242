//! The largest modules that are read. All but the file size are SPIR-V's universal limits.

use super::error::{Fallible, fault};

/// The most that a module may have of something.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    most: usize,
    what: &'static str,
}

pub(super) const FILE_BYTES: Limit = Limit { most: 256 << 20, what: "bytes in a module" };
pub(super) const ID_BOUND: Limit = Limit { most: 4_194_303, what: "for the id bound" };
pub(super) const NESTING: Limit = Limit { most: 1023, what: "levels of control-flow nesting" };
pub(super) const CASES: Limit = Limit { most: 16_383, what: "cases in a switch" };
pub(super) const MEMBERS: Limit = Limit { most: 16_383, what: "members in a struct" };
pub(super) const TYPE_DEPTH: Limit =
    Limit { most: ir_core::MAX_TYPE_DEPTH as usize, what: "levels of struct and array nesting" };
pub(super) const PARAMETERS: Limit = Limit { most: 255, what: "parameters of a function" };
pub(super) const INDICES: Limit = Limit { most: 255, what: "indices in an instruction" };
pub(super) const LOCALS: Limit = Limit { most: 524_287, what: "variables in a function" };
pub(super) const GLOBALS: Limit = Limit { most: 65_535, what: "global variables" };

impl Limit {
    #[inline]
    pub(super) fn check(self, count: usize) -> Fallible {
        if count > self.most {
            fault!("{count} is past the limit of {} {}", self.most, self.what);
        }
        Ok(())
    }
}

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
