//! The lowering that every backend runs before it lays out I/O.

use ir_builder::{Observer, PassError, Progress};
use ir_core::Shader;
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};

use super::StageFacts;
use crate::backend::Options;

/// Turns discards into demotions, builds the chosen system values and subgroup operations from
/// others, and cleans up. `shaped` says whether the backend has changed the stage since
/// [`prepare`](super::prepare). I/O stays semantic.
#[tracing::instrument(level = "debug", skip_all)]
pub fn normalize(
    shader: &mut Shader,
    facts: &StageFacts,
    shaped: Progress,
    system_values: SystemValueLowering,
    subgroups: SubgroupLowering,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let mut progress = shaped;
    progress |= observer.try_run(
        "lower_discard_to_demote",
        shader,
        target::lower_discard_to_demote,
    )?;
    progress |= observer.try_run("lower_system_values", shader, |shader| {
        target::lower_system_values(shader, system_values)
    })?;
    progress |= observer.try_run("lower_subgroups", shader, |shader| {
        target::lower_subgroups(shader, facts.subgroup_size, subgroups)
    })?;
    if progress.changed() {
        opt::clean_up(shader, &options.optimizer(), observer);
    }
    Ok(())
}
