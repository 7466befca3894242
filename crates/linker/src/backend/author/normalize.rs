//! The lowering that every backend runs before it lays out I/O.

use ir_builder::{Observer, PassError};
use ir_core::Shader;
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};

use super::StageFacts;
use crate::backend::Options;

/// Turns discards into demotions, builds the chosen system values and subgroup operations from
/// others, and cleans up. I/O stays semantic.
#[tracing::instrument(level = "debug", skip_all)]
pub fn normalize(
    shader: &mut Shader,
    facts: &StageFacts,
    system_values: SystemValueLowering,
    subgroups: SubgroupLowering,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    observer.try_run("lower_discard_to_demote", shader, target::lower_discard_to_demote)?;
    observer.try_run("lower_system_values", shader, |shader| {
        target::lower_system_values(shader, system_values)
    })?;
    observer.try_run("lower_subgroups", shader, |shader| {
        target::lower_subgroups(shader, facts.subgroup_size, subgroups)
    })?;
    opt::clean_up(shader, &options.optimizer(), observer);
    Ok(())
}
