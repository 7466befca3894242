//! The shared step that lowers what is not I/O, before any I/O is laid out.

use ir_builder::{Observer, PassError, Progress};
use ir_core::Shader;
use ir_passes::{opt, target};

use crate::{InstructionSet, Options, StageFacts};

/// Turns discards into demotions, builds the system values and subgroup operations that the target
/// lacks from others, and cleans up. I/O stays semantic.
///
/// `progress` says whether the stage has changed since it was last cleaned up.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn normalize(
    shader: &mut Shader,
    facts: &StageFacts,
    mut progress: Progress,
    instructions: &InstructionSet,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    progress |= observer.try_run(
        "lower_discard_to_demote",
        shader,
        target::lower_discard_to_demote,
    )?;
    progress |= observer.try_run("lower_system_values", shader, |shader| {
        target::lower_system_values(shader, instructions.system_value_lowering)
    })?;
    progress |= observer.try_run("lower_subgroups", shader, |shader| {
        target::lower_subgroups(shader, facts.subgroup_size, instructions.subgroup_lowering)
    })?;
    if progress.changed() {
        opt::clean_up(shader, &options.optimizer(), observer);
    }
    Ok(())
}
