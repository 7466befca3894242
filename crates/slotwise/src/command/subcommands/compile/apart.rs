//! `--verify-apart`: stages that are compiled one by one, as shader objects are, must work together.

use anyhow::{Context, Result};
use slotwise::ir_backend::{Neighbours, PipelineKey};
use slotwise::{Backend, Module, Options, Pipeline, ir_exec};

use crate::command::batch::Outcome;
use crate::command::input::LoadedPipeline;
use crate::command::verify::Verification;

/// Compiles each stage in a call of its own, and compares them together with the originals.
pub(super) fn verify<B: Backend>(
    loaded: &LoadedPipeline,
    key: &B::Key,
    options: &Options,
    mut verification: Verification,
    outcome: &mut Outcome,
) -> Result<()> {
    let mut parts = Vec::new();
    let mut subgroup_sizes = Vec::new();
    let mut inline_blocks = Vec::new();
    let modules = loaded.pipeline.modules();
    let shaders: Vec<_> = modules.iter().map(Module::shader).collect();
    for (position, (module, source)) in modules.iter().zip(loaded.files.in_order()).enumerate() {
        let key = key.clone().beside(Neighbours::of(&shaders, position));
        let part = Pipeline::new(vec![module.clone()])
            .and_then(|alone| alone.compile::<B>(&key, options, verification.observer()))
            .with_context(|| source.to_string())?;
        let stage = part.facts[0].stage;
        subgroup_sizes.push((stage, part.assumed.subgroup_size_of(stage)));
        part.configure(&mut verification.options);
        inline_blocks.append(&mut verification.options.inline_blocks);
        parts.push(part);
    }
    verification.options.stage_subgroup_sizes = subgroup_sizes;
    verification.options.inline_blocks = inline_blocks;
    let with_models = parts
        .iter()
        .map(|part| (&part.stages, B::model(&part.layout)));
    verification
        .finish(
            &loaded.files,
            &ir_exec::Pipeline::of_parts(with_models),
            outcome,
        )
        .with_context(|| loaded.files.to_string())
}
