//! Whether the second pipeline indexes a resource divergently where the first does not.

use crate::draw::{Observed, Prepared};
use crate::inputs::world::Space;
use crate::report::names::Names;
use crate::state::uniformity::{Divergence, Resource, Violation};

/// Whether a run of the first pipeline leaves the second free to diverge on `resource`.
pub(super) fn permits_divergence(first: &Observed, resource: Resource) -> bool {
    // An invocation that was given up on might have gone on to diverge.
    first.why_lost.is_some()
        || first.violations.has_invalid_index
        || first.violations.by_resource.contains_key(&resource)
}

/// Whether lanes of one subgroup disagreed on an index that must be uniform.
pub(super) fn diverges_in_subgroup(run: &Observed) -> bool {
    let mut violations = run.violations.by_resource.values();
    violations.any(|violation| {
        matches!(
            violation.divergence,
            Divergence::Helper | Divergence::Subgroup
        )
    })
}

/// Whether `violation`, in a run of `second`, breaks a rule of Vulkan.
pub(super) fn breaks_rule(
    second: &Prepared<'_>,
    resource: Resource,
    violation: &Violation,
) -> bool {
    match violation.divergence {
        // Where a target turns a discard into a demotion, lanes that had ended run on as helpers.
        Divergence::Helper | Divergence::Permitted => false,
        // A descriptor need only be uniform in each subgroup. A shader can arrange that only if it
        // looks at its subgroup, since a driver may make subgroups from any invocations of the group.
        Divergence::InvocationGroup => {
            let mut programs = second.programs.iter();
            !matches!(resource, Resource::Descriptors(_))
                || !programs
                    .any(|program| program.stage() == violation.stage && program.sees_subgroup)
        }
        Divergence::Subgroup => true,
    }
}

/// The summary of a difference.
pub(super) fn describe(names: Names<'_, '_>, resource: Resource, violation: &Violation) -> String {
    let Violation { stage, access, .. } = violation;
    let (what, rule) = match resource {
        Resource::Descriptors(first) => {
            let mut what = format!("set {}, binding {}", first.set, first.binding);
            let spaces = [Space::Buffer(first), Space::Image(first)];
            if let Some(name) = spaces.into_iter().find_map(|space| names.variable(space)) {
                what = format!("`{name}` ({what})");
            }
            (what, "and is not marked `NonUniform`")
        }
        Resource::PushConstants | Resource::PushConstantBytes => (
            "an array in the push constants".to_owned(),
            "which Vulkan does not allow",
        ),
    };
    format!(
        "in the second, `{access}` in the {stage} shader reaches {what} with an index that differs \
         between invocations, {rule}; the first has no such access"
    )
}
