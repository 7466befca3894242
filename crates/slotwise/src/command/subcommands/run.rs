//! `slotwise run`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use ir_exec::{NamedValue, Stop};
use serde_json::{Value as Json, json};
use slotwise::Module;

use crate::command::arguments::allow_repeated_switch;
use crate::command::execution::Execution;
use crate::command::input::Pipeline;
use crate::command::{console, escape};

const EXAMPLES: &str = "\
Examples:
  slotwise run lit.vert.spv lit.frag.spv
  slotwise run blur.comp.spv --seed 3 --show-inputs
  slotwise run lit.vert.spv --inputs scene.json --json";

/// Execute a shader or a pipeline on the reference executor, and print its outputs
///
/// Inputs are made from the shaders' types and a seed, unless a file gives them.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Run {
    /// The pipeline's stages, in any order: FILE or FILE:ENTRY
    #[arg(value_name = "STAGE", required = true)]
    stages: Vec<PathBuf>,
    #[command(flatten)]
    execution: Execution,
    /// Also print the inputs that were read
    #[arg(long)]
    show_inputs: bool,
    /// Print the inputs and outputs as JSON
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(crate) fn run(self) -> Result<()> {
        let (options, loaded) = (self.execution.options()?, Pipeline::load(&self.stages)?);
        loaded.outcome().finish()?;
        let (files, pipeline) = (
            &loaded.files,
            ir_exec::Pipeline::new(loaded.modules.iter().map(Module::shader)),
        );
        let results =
            ir_exec::run(&pipeline, &options, options.first_seed).map_err(|stop| match stop {
                Stop::Input(_) => anyhow!("{}: {stop}", self.execution.file().unwrap_or_default()),
                Stop::StepLimit => {
                    anyhow!("{files}: {stop}; raise --step-limit, or try another --seed")
                }
                Stop::Undefined(_) => {
                    anyhow!("{files}: on these inputs {stop}; try another --seed, or --inputs")
                }
                _ => anyhow!("{files}: {stop}"),
            })?;
        if let Some(why) = results.why_incomplete() {
            console::warning(format_args!(
                "{files}: some invocations have no outputs, since {why}"
            ));
        } else if results.outputs().is_empty() {
            console::warning(format_args!("{files}: nothing is written on these inputs"));
        }
        if self.json {
            let report =
                json!({ "inputs": list(results.inputs())?, "outputs": list(results.outputs())? });
            return console::print(format!("{report:#}\n"));
        }
        let mut text = String::new();
        for run in results
            .inputs()
            .chunk_by(|a, b| a.place == b.place)
            .filter(|_| self.show_inputs)
        {
            writeln!(text, "input, {}:", run[0].place)?;
            run.iter()
                .try_for_each(|value| writeln!(text, "  {value}"))?;
        }
        let values = results.inputs().iter().chain(results.outputs());
        let names = values.flat_map(|value| [value.place.as_str(), value.name.as_str()]);
        console::print(escape::table(format!("{text}{results}"), names))
    }
}

fn list(values: &[NamedValue]) -> Result<Vec<Json>> {
    let one = |it: &NamedValue| {
        // A scalar is a list too, so that a reader meets one type.
        let value = match serde_json::from_str(&it.json())? {
            Json::Array(scalars) => scalars,
            scalar => vec![scalar],
        };
        Ok(json!({ "place": it.place, "name": it.name, "type": it.scalar.name(), "value": value }))
    };
    values.iter().map(one).collect()
}
