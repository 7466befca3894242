//! The resource layout that a pipeline is linked under.

use ir_builder::PassError;
use ir_core::{ResourceLayout, Shader, Stages};

use crate::{LinkError, LinkOptions};

/// Checks that each of `stages` fits `layout`. The error names the stage and the binding.
pub fn check_resources(stages: &[Shader], layout: &ResourceLayout) -> Result<(), LinkError> {
    for (position, shader) in stages.iter().enumerate() {
        let fit = layout.check(shader).map_err(PassError::Layout);
        fit.map_err(LinkError::in_stage(position))?;
    }
    Ok(())
}

/// The layout that `stages` are linked under: [`LinkOptions::resources`], which they must fit, or
/// else the one that is derived from them.
pub fn resource_layout(
    stages: &[Shader],
    options: &LinkOptions,
) -> Result<ResourceLayout, LinkError> {
    if let Some(given) = &options.resources {
        check_resources(stages, given)?;
    }
    Ok(given_or_derived(stages.iter(), options))
}

/// [`resource_layout`], for stages that are known to fit.
pub(crate) fn given_or_derived<'s>(
    stages: impl Iterator<Item = &'s Shader> + Clone,
    options: &LinkOptions,
) -> ResourceLayout {
    if let Some(given) = &options.resources {
        return given.clone();
    }
    let derived = ResourceLayout::derive(stages.clone());
    if options.move_uniforms {
        let all: Stages = stages.filter_map(Shader::stage).collect();
        return derived.showing_uniforms_to(all);
    }
    derived
}
