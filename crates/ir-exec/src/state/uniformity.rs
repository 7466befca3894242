//! The record of accesses that had to be uniform, and were not.
//!
//! Vulkan defines uniformity over an *invocation group*: the workgroup in a compute, task or mesh
//! shader, and the whole draw in any other. It compares the invocations that execute one *dynamic
//! instance* of an instruction: in the same calls, and in the same iteration of each loop.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_core::Stage;

use crate::Binding;

/// What an index selects from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Resource {
    /// An array of descriptors, by its first element.
    Descriptors(Binding),
    /// An array in the push constants.
    PushConstants,
    /// The push constants as lowered code has them, which cannot tell an array from a vector.
    PushConstantBytes,
}

/// Which invocations were found to disagree, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Divergence {
    /// They need not agree.
    Permitted,
    /// One of the two is a helper invocation.
    Helper,
    /// They are in different subgroups of one invocation group.
    InvocationGroup,
    /// They are in one subgroup.
    Subgroup,
}

/// An access at which two invocations disagreed.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub(crate) divergence: Divergence,
    pub(crate) stage: Stage,
    /// The name of the instruction.
    pub(crate) access: String,
}

/// All the violations of one run.
#[derive(Debug, Default)]
pub(crate) struct Violations {
    /// The strongest one for each resource.
    pub(crate) by_resource: BTreeMap<Resource, Violation>,
    /// Whether an index that had to be uniform was undefined or out of bounds.
    pub(crate) has_invalid_index: bool,
}

impl Violations {
    pub(crate) fn add(
        &mut self,
        resource: Resource,
        divergence: Divergence,
        stage: Stage,
        access: &str,
    ) {
        if self
            .by_resource
            .get(&resource)
            .is_none_or(|known| known.divergence < divergence)
        {
            let violation = Violation {
                divergence,
                stage,
                access: access.to_owned(),
            };
            self.by_resource.insert(resource, violation);
        }
    }
}

/// What one invocation selected.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub(crate) resource: Resource,
    /// The element of a descriptor array, or the offset in the push constants.
    pub(crate) element: u64,
    /// The [`Uniformity::subgroups_started`] of its subgroup.
    pub(crate) subgroup: u64,
    pub(crate) is_helper: bool,
}

impl Selected {
    /// How far apart this and `other` are, if they disagree.
    pub(crate) fn divergence_from(&self, other: &Self) -> Option<Divergence> {
        if self.resource == other.resource && self.element == other.element {
            None
        } else if self.is_helper || other.is_helper {
            Some(Divergence::Helper)
        } else if self.subgroup == other.subgroup {
            Some(Divergence::Subgroup)
        } else {
            Some(Divergence::InvocationGroup)
        }
    }
}

/// What a run keeps in order to check uniformity.
#[derive(Debug, Default)]
pub(crate) struct Uniformity {
    /// The latest selection at each dynamic instance of an operand, by a hash of that instance.
    pub(crate) latest: HashMap<u64, Selected>,
    /// Counts that tell one workgroup, and one subgroup, from all others of the run.
    pub(crate) workgroups_started: u64,
    pub(crate) subgroups_started: u64,
    pub(crate) violations: Violations,
}
