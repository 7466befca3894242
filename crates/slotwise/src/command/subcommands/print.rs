//! `slotwise print`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use slotwise::ir_builder::{Pass, PassCall, PassError};
use slotwise::{Form, Module, Options};

use crate::command::batch::Outcome;
use crate::command::console::{self, Usage};
use crate::command::flags::{WatchFlags, allow_repeated_switch};
use crate::command::input::Source;
use crate::command::output::{form_named_by, names_folder, text_name};

const EXAMPLES: &str = "\
Examples:
  slotwise print lit.frag.spv
  slotwise print lit.frag.spv --passes optimize,lower_io_semantics
  slotwise print lit.frag.spv -o lit.frag.sirb
  slotwise print --list-passes";

/// Print a module as text IR, after any passes that are named
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Print {
    /// FILE, FILE:ENTRY, or - for standard input
    #[arg(required_unless_present = "list_passes")]
    input: Option<PathBuf>,
    /// The passes to run, as a,b(key=value),c
    #[arg(long, value_name = "PASSES")]
    passes: Vec<String>,
    /// List the passes, and read no module
    #[arg(long, conflicts_with_all = ["input", "passes", "output"])]
    list_passes: bool,
    /// Write to a file: SPIR-V if its name ends in .spv, binary IR for .sirb, and otherwise text IR
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    watch: WatchFlags,
}

impl Print {
    pub(crate) fn run(self) -> Result<()> {
        let known_passes = slotwise::passes();
        // Only `--list-passes` may leave out the input.
        let Some(input) = &self.input else {
            return list_passes(&known_passes);
        };
        let pass_list = self.passes.join(",");
        let calls = PassCall::parse_list(&pass_list, &known_passes).map_err(explain)?;

        let source = Source::parse(input);
        let mut module = source.load()?;
        source.warnings(&module).for_each(console::warning);
        let result = self.watch.observe(None, |observer| {
            for call in &calls {
                observer
                    .try_run(call.name(), module.shader_mut(), |shader| call.run(shader))
                    .map_err(explain)?;
            }
            Ok(())
        });
        self.watch.finish();
        result.with_context(|| source.to_string())?;

        match self.output {
            None => console::print(module.shader().to_string()),
            Some(folder) if names_folder(&folder) => {
                let name = text_name(&source.output_name());
                write(&module, &source, folder.join(name))
            }
            Some(path) => write(&module, &source, path),
        }
    }
}

fn list_passes(groups: &[&[Pass]]) -> Result<()> {
    let passes: Vec<&Pass> = groups.iter().copied().flatten().collect();
    let longest = passes.iter().map(|pass| pass.name().len()).max();
    let width = longest.expect("there are passes");
    let mut text = String::new();
    for pass in passes {
        writeln!(text, "{:width$}  {}", pass.name(), pass.summary())?;
    }
    console::print(text)
}

fn write(module: &Module, source: &Source, path: PathBuf) -> Result<()> {
    let form = form_named_by(&path).unwrap_or(Form::Text);
    let bytes = module
        .to_bytes(form, &Options::default())
        .with_context(|| source.to_string())?;
    let mut outcome = Outcome::default();
    outcome.outputs.add(path, bytes);
    outcome.finish()
}

/// A mistake in `--passes` is bad usage. Any other error of a pass is about the input.
fn explain(error: PassError) -> anyhow::Error {
    match error {
        PassError::Usage(what) => {
            Usage(format!("{what}; see `slotwise print --list-passes`")).into()
        }
        other => other.into(),
    }
}
