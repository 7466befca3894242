//! `slotwise run`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde_json::{Value as Json, json};
use slotwise::ir_exec::{self, NamedValue, Stop};

use crate::command::flags::{ExecutionFlags, allow_repeated_switch};
use crate::command::input::{LoadedPipeline, StageFiles};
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
    execution: ExecutionFlags,
    /// Also print the inputs that were read
    #[arg(long)]
    show_inputs: bool,
    /// Print the inputs and outputs as JSON
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(crate) fn run(self) -> Result<()> {
        let options = self.execution.options()?;
        let loaded = LoadedPipeline::load(&self.stages)?;
        loaded.warnings().iter().for_each(console::warning);
        let files = &loaded.files;

        let pipeline = ir_exec::Pipeline::new(loaded.shaders());
        let results = ir_exec::run(&pipeline, &options, options.first_seed)
            .map_err(|stop| self.explain(&stop, files))?;
        if let Some(why) = results.why_incomplete() {
            console::warning(format_args!(
                "{files}: some invocations have no outputs, since {why}"
            ));
        } else if results.outputs().is_empty() {
            console::warning(format_args!("{files}: nothing is written on these inputs"));
        }

        if self.json {
            let inputs = values_json(results.inputs())?;
            let outputs = values_json(results.outputs())?;
            let report = json!({ "inputs": inputs, "outputs": outputs });
            return console::print(format!("{report:#}\n"));
        }
        let mut text = String::new();
        if self.show_inputs {
            write_inputs(&mut text, results.inputs())?;
        }
        write!(text, "{results}")?;
        let values = results.inputs().iter().chain(results.outputs());
        let names = values.flat_map(|value| [value.place.as_str(), value.name.as_str()]);
        console::print(escape::table(text, names))
    }

    /// Says which file made the executor stop, and what to try.
    fn explain(&self, stop: &Stop, files: &StageFiles) -> anyhow::Error {
        match (stop, self.execution.inputs_file()) {
            (Stop::Input(_), Some(inputs)) => anyhow!("{}: {stop}", inputs.display()),
            (Stop::StepLimit, _) => {
                anyhow!("{files}: {stop}; raise --step-limit, or try another --seed")
            }
            (Stop::Undefined(_), _) => {
                anyhow!("{files}: on these inputs {stop}; try another --seed, or --inputs")
            }
            _ => anyhow!("{files}: {stop}"),
        }
    }
}

fn write_inputs(text: &mut String, inputs: &[NamedValue]) -> std::fmt::Result {
    for at_one_place in inputs.chunk_by(|one, other| one.place == other.place) {
        writeln!(text, "input, {}:", at_one_place[0].place)?;
        for value in at_one_place {
            writeln!(text, "  {value}")?;
        }
    }
    Ok(())
}

fn values_json(values: &[NamedValue]) -> Result<Vec<Json>> {
    values.iter().map(value_json).collect()
}

fn value_json(value: &NamedValue) -> Result<Json> {
    // A scalar is a list too, so that a reader meets one type.
    let scalars = match serde_json::from_str(&value.json())? {
        Json::Array(scalars) => scalars,
        scalar => vec![scalar],
    };
    Ok(json!({
        "place": value.place,
        "name": value.name,
        "type": value.scalar.name(),
        "value": scalars,
    }))
}
