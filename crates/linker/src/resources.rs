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
        return Ok(given.clone());
    }
    let derived = ResourceLayout::derive(stages);
    if options.move_uniforms {
        let all: Stages = stages.iter().filter_map(Shader::stage).collect();
        return Ok(derived.showing_uniforms_to(all));
    }
    Ok(derived)
}
