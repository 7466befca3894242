//! What the optimiser may do.

use super::{CostModel, Tuning};

/// How to optimise. The default suits SPIR-V that goes on to a driver, and keeps the code small.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptOptions {
    /// Makes no rewrite that can change the bits of a float.
    pub exact: bool,
    /// Also removes the descriptors, push constants and specialisation constants that no code uses,
    /// which changes what reflection finds.
    pub remove_unused_resources: bool,
    /// Also unrolls the loops whose counters are texel offsets, which most devices take only as
    /// constants, and removes unused inputs if locations clash. The rest of raw HLSL output is always made legal, where it can be.
    pub legalize_hlsl: bool,
    /// Which loops to unroll.
    pub unroll: Unroll,
    /// An if becomes selects if its arms together cost at most this many simple operations.
    pub flatten_limit: u32,
    /// The GPUs to shorten the machine code for. With none, only rewrites that suit all are made.
    pub tuning: Option<Tuning>,
    /// Whether passes may make new operations and reshape control flow. Only [`tidy`](super::tidy)
    /// turns this off, so that what a target has lowered stays lowered.
    pub(super) restructure: bool,
}

impl Default for OptOptions {
    fn default() -> Self {
        Self {
            exact: false,
            remove_unused_resources: false,
            legalize_hlsl: false,
            unroll: Unroll::Smaller,
            flatten_limit: 8,
            tuning: None,
            restructure: true,
        }
    }
}

impl OptOptions {
    /// The defaults for code that goes on to instruction selection.
    pub fn for_target() -> Self {
        Self {
            unroll: Unroll::Faster,
            ..Self::default()
        }
    }

    /// These options, with [`OptOptions::exact`] set.
    #[must_use]
    pub fn with_exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// These options, with [`OptOptions::tuning`] set.
    #[must_use]
    pub fn with_tuning(self, tuning: Option<Tuning>) -> Self {
        Self { tuning, ..self }
    }

    /// The cost model that goes with [`OptOptions::tuning`].
    pub fn costs(&self) -> CostModel {
        CostModel::of(self.tuning)
    }
}

ir_core::symbols! {
    /// Which loops with a known number of iterations are unrolled. A loop that is marked
    /// `dont_unroll` never is.
    pub enum Unroll {
        /// No loop is unrolled.
        Never = "never",
        /// Those that are no larger unrolled. An `unroll` hint stays on the others, for the driver.
        Smaller = "smaller",
        /// Also those that are marked `unroll`, that are short, or whose counter indexes a local,
        /// an input or an output.
        Faster = "faster",
    }
}
