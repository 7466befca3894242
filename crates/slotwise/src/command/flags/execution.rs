//! The flags that `run` and `diff` share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use slotwise::ir_exec::{Inputs, Options};

use super::{count_up_to, number};
use crate::command::input::read_json;

/// The least `maxTessellationPatchSize` that Vulkan allows a device with tessellation.
const MAX_PATCH_VERTICES: u32 = 32;

/// What the shaders run on.
#[derive(Debug, clap::Args)]
pub(crate) struct ExecutionFlags {
    /// A JSON file of inputs; the seed makes the rest
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// The seed that inputs are made from
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = number::<u64>)]
    seed: u64,
    /// The lanes of a subgroup
    #[arg(long, value_name = "N", default_value = "32",
        value_parser = PossibleValuesParser::new(["4", "8", "16", "32", "64"]).try_map(|text| text.parse::<u32>()))]
    subgroup_size: u32,
    /// The vertices of an input patch [default: as many as the control shader makes]
    #[arg(long, value_name = "N", value_parser = count_up_to(MAX_PATCH_VERTICES))]
    patch_vertices: Option<u32>,
    /// The most steps in one run; a step is about one instruction in one invocation
    #[arg(long, value_name = "N", default_value_t = Options::default().step_limit)]
    #[arg(value_parser = number::<u64>, overrides_with = "step_limit")]
    step_limit: u64,
}

impl ExecutionFlags {
    pub(crate) fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.first_seed = self.seed;
        options.subgroup_size = self.subgroup_size;
        options.patch_vertices = self.patch_vertices;
        options.step_limit = self.step_limit;
        if let Some(path) = &self.inputs {
            options.inputs = read_json(path, Inputs::from_json)?;
        }
        Ok(options)
    }

    pub(crate) fn inputs_file(&self) -> Option<&Path> {
        self.inputs.as_deref()
    }
}
