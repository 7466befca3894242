//! The largest modules that are read, in any form. Passes may go past these.

use crate::MAX_TYPE_DEPTH;

/// The most that a module may have of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    most: usize,
    what: &'static str,
}

/// The size of a module.
pub const BYTES: Limit = Limit::new(256 << 20, "bytes in a module");
/// How deep constructs nest.
pub const NESTING: Limit = Limit::new(1023, "levels of control-flow nesting");
/// The labels outside one construct that jumps inside it go to. SPIR-V can have only a few.
pub const EXITS: Limit = Limit::new(32, "outer places that the jumps in a construct go to");
/// The values that one switch lists.
pub const CASES: Limit = Limit::new(16_383, "cases in a switch");
/// The members of one struct.
pub const MEMBERS: Limit = Limit::new(16_383, "members in a struct");
/// How deep types nest.
pub const TYPE_DEPTH: Limit = Limit::new(
    MAX_TYPE_DEPTH as usize,
    "levels of struct and array nesting",
);
/// The parameters of one function.
pub const PARAMETERS: Limit = Limit::new(255, "parameters of a function");
/// The local variables of one function.
pub const LOCALS: Limit = Limit::new(524_287, "variables in a function");
/// The module-level variables.
pub const GLOBALS: Limit = Limit::new(65_535, "global variables");

impl Limit {
    /// A limit of `most`. In a message, `what` follows that number.
    pub const fn new(most: usize, what: &'static str) -> Self {
        Self { most, what }
    }

    /// The largest count that is allowed.
    pub const fn most(self) -> usize {
        self.most
    }

    /// Refuses a count that is past the limit.
    #[inline]
    pub fn check(self, count: usize) -> Result<(), PastLimit> {
        if count > self.most {
            Err(PastLimit { count, limit: self })
        } else {
            Ok(())
        }
    }
}

/// A count, and the limit that it passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} is past the limit of {} {}", limit.most, limit.what)]
pub struct PastLimit {
    count: usize,
    limit: Limit,
}
