//! A GPU, as far as the shared steps need to know it.

pub(crate) mod instructions;
pub(crate) mod limits;
pub(crate) mod operations;

use ir_builder::PassError;
use ir_core::Stage;
use ir_passes::opt::Tuning;
use linker::PackingRules;

use crate::{Assumptions, Limits};

/// What the shared steps need to know about a GPU. Start from [`Hardware::new`], and set the fields
/// that differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hardware {
    /// What to call it in messages.
    pub name: &'static str,
    /// The stages that it has.
    pub stages: &'static [Stage],
    /// The subgroup sizes that it has.
    pub subgroup_sizes: &'static [u32],
    /// What may share a slot.
    pub packing: PackingRules,
    /// Whose cost model the optimiser and the packer use. With none, only rewrites that suit every
    /// GPU are made, and varyings take the fewest slots.
    pub tuning: Option<Tuning>,
    /// How much it has.
    pub limits: Limits,
}

impl Hardware {
    /// A GPU with every graphics stage and compute, subgroups of 32, Vulkan's packing rules and
    /// [`Limits::COMMON`].
    pub const fn new(name: &'static str) -> Self {
        use Stage::*;
        Self {
            name,
            stages: &[
                Vertex,
                TessControl,
                TessEval,
                Geometry,
                Task,
                Mesh,
                Fragment,
                Compute,
            ],
            subgroup_sizes: &[32],
            packing: PackingRules::VULKAN,
            tuning: None,
            limits: Limits::COMMON,
        }
    }

    pub(crate) fn check_stage(&self, stage: Stage) -> Result<(), PassError> {
        if self.stages.contains(&stage) {
            return Ok(());
        }
        let known: Vec<_> = self.stages.iter().map(|stage| stage.name()).collect();
        let advice = format!("its stages are {}", known.join(", "));
        Err(PassError::unsupported(
            format!("the {stage} stage on {}", self.name),
            advice,
        ))
    }

    fn check_subgroup_size(&self, field: &str, size: u32) -> Result<(), PassError> {
        if self.subgroup_sizes.contains(&size) {
            return Ok(());
        }
        let sizes: Vec<_> = self.subgroup_sizes.iter().map(u32::to_string).collect();
        let construct = format!("a subgroup size of {size}");
        let advice = format!("set `{field}` to {}", sizes.join(" or "));
        Err(PassError::unsupported(construct, advice))
    }

    pub(crate) fn check_assumptions(&self, assumed: &Assumptions) -> Result<(), PassError> {
        self.check_subgroup_size("subgroup_size", assumed.subgroup_size)?;
        for (stage, size) in assumed.subgroup_sizes.iter() {
            self.check_subgroup_size(&format!("subgroup_sizes.{stage}"), size)?;
        }
        match assumed.patch_vertices {
            None => Ok(()),
            Some(0) => Err(PassError::unsupported(
                "an empty patch",
                "raise `patch_vertices`",
            )),
            Some(count) => {
                PassError::check_limit("patch vertices", count, self.limits.patch_vertices)
            }
        }
    }
}
