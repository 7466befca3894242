//! `slotwise print`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ir_builder::{PassCall, PassError};

use crate::command::arguments::allow_repeated_switch;
use crate::command::batch::Outcome;
use crate::command::console::{self, Usage};
use crate::command::input::Source;
use crate::command::output::{Form, names_folder, text_name};
use crate::command::watch::Watch;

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
    watch: Watch,
}

impl Print {
    pub(crate) fn run(self) -> Result<()> {
        let known = slotwise::passes();
        let Some(input) = &self.input else {
            let passes = || known.iter().copied().flatten();
            let width = passes().map(|pass| pass.name().len()).max().unwrap_or(0);
            let mut text = String::new();
            for pass in passes() {
                writeln!(text, "{:width$}  {}", pass.name(), pass.summary())?;
            }
            return console::print(text);
        };
        let names = self.passes.join(",");
        let calls = PassCall::parse_list(&names, &known).map_err(usage)?;

        let source = Source::new(input);
        let mut module = source.load()?;
        source.warnings(&module).for_each(console::warning);
        let ran = self.watch.observe(|observer| {
            calls.iter().try_for_each(|call| {
                let ran = observer.try_run(call.name(), module.shader_mut(), |it| call.run(it));
                ran.map(drop).map_err(usage)
            })
        });
        self.watch.finish();
        ran.with_context(|| source.to_string())?;

        let path = match self.output {
            None => return console::print(module.shader().to_string()),
            Some(folder) if names_folder(&folder) => folder.join(text_name(&source.output_name())),
            Some(path) => path,
        };
        let bytes = Form::named_by(&path)
            .unwrap_or(Form::Text)
            .encode(&module, &Default::default());
        let mut outcome = Outcome::default();
        outcome
            .outputs
            .add(path, bytes.with_context(|| source.to_string())?);
        outcome.finish()
    }
}

fn usage(error: PassError) -> anyhow::Error {
    match error {
        PassError::Usage(what) => {
            Usage(format!("{what}; see `slotwise print --list-passes`")).into()
        }
        other => other.into(),
    }
}
