//! Which stages make a pipeline, and in what order.

use ir_core::{Shader, Stage};
use ir_passes::algebra::SpecValue;

use crate::{Error, Module, Options, stamp};

/// The positions of the modules in the order that data flows through them. Each must have one
/// entry point, and together they must be stages of one pipeline. A stage that has been linked
/// must be beside the partners that it was linked with.
pub fn pipeline_order(modules: &[Module]) -> Result<Vec<usize>, Error> {
    let stages = modules.iter().enumerate().map(|(position, module)| {
        module
            .stage()
            .map(|stage| (stage, position))
            .map_err(|error| error.in_stage(position))
    });
    let mut stages = stages.collect::<Result<Vec<_>, _>>()?;
    stages.sort();
    for &[(first, one), (second, other)] in stages.array_windows() {
        let positions = [one, other];
        if first == second {
            return Err(Error::RepeatedStage {
                stage: first,
                positions,
            });
        }
        if !can_feed(first, second) {
            return Err(Error::MixedStages {
                stages: [first, second],
                positions,
            });
        }
    }
    for &[(first, one), (second, other)] in stages.array_windows() {
        if !stamp::are_partners(modules[one].shader(), modules[other].shader()) {
            let positions = [one, other];
            return Err(Error::NotLinkedTogether {
                stages: [first, second],
                positions,
            });
        }
    }
    Ok(stages.into_iter().map(|(_, position)| position).collect())
}

/// Whether `earlier` and `later` belong to the same kind of pipeline.
fn can_feed(earlier: Stage, later: Stage) -> bool {
    match later {
        Stage::TessControl | Stage::TessEval | Stage::Geometry | Stage::Fragment => true,
        Stage::Mesh => earlier == Stage::Task,
        Stage::LegacyMesh => earlier == Stage::LegacyTask,
        _ => earlier >= Stage::RayGeneration,
    }
}

/// Applies what `options` say about specialisation constants to each stage that has them. A
/// constant that no stage has is an error.
pub fn specialize(modules: &mut [Module], options: &Options) -> Result<(), Error> {
    let is_known = |value: &&SpecValue| {
        modules
            .iter()
            .any(|module| value.applies_to(module.shader()))
    };
    if let Some(value) = options.specs.baked.iter().find(|value| !is_known(value)) {
        return Err(Error::UnknownConstant {
            constant: value.key().to_string(),
        });
    }
    modules
        .iter_mut()
        .enumerate()
        .try_for_each(|(position, module)| {
            let applied = options
                .specs
                .apply(module.shader_mut(), SpecValue::applies_to);
            applied.map_err(|error| Error::from(error).in_stage(position))
        })
}

/// Reads and specialises the stages. Gives them in pipeline order, after where each was.
pub(crate) fn prepare(
    stages: &[impl AsRef<[u32]>],
    options: &Options,
) -> Result<(Vec<usize>, Vec<Shader>), Error> {
    let modules = stages.iter().enumerate().map(|(position, words)| {
        Module::from_words(words.as_ref()).map_err(|error| error.in_stage(position))
    });
    let mut modules = modules.collect::<Result<Vec<_>, _>>()?;
    let positions = pipeline_order(&modules)?;
    specialize(&mut modules, options)?;
    modules.sort_by_key(|module| module.shader().stage());
    Ok((
        positions,
        modules.into_iter().map(Module::into_shader).collect(),
    ))
}
