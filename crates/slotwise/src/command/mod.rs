//! The `slotwise` command, and its `compile` for a backend of your own.

// This folder is written on the crate's public API alone: it says `slotwise::` and never `crate::`,
// except for `crate::command`. `tests/outside.rs` makes the compiler check that.
//
// A subcommand turns its arguments into jobs, one for each file or pipeline. A job reads its
// `input`, and returns a `batch::Outcome` with files and messages still in memory. `output` then
// writes the files, and `console` shows the messages.

mod batch;
mod console;
mod escape;
mod flags;
mod input;
mod interrupt;
mod locate;
mod output;
mod page;
mod pipelines;
mod subcommands;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use slotwise::Backend;

use self::flags::{TraceFlag, allow_repeated_switch, respelled};
use self::subcommands::{CompileFlags, Subcommand};

const EXAMPLES: &str = "\
Examples:
  slotwise opt lit.frag.spv -o small.spv
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise build shaders.toml
  slotwise compile --target nak lit.vert.spv lit.frag.spv";

/// Optimises, links and lowers SPIR-V shaders
///
/// Every command reads SPIR-V, text IR or binary IR. Stages come from the modules,
/// in any order; FILE:ENTRY picks one of several entry points. The exit status is
/// 0 for success, 1 for bad input or a failed check, and 2 for bad usage.
#[derive(Debug, Parser)]
#[command(verbatim_doc_comment)]
#[command(name = "slotwise", version, propagate_version = true, after_help = EXAMPLES)]
pub(crate) struct Slotwise {
    #[command(subcommand)]
    subcommand: Subcommand,
    #[command(flatten)]
    trace: TraceFlag,
}

impl Slotwise {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        self.trace.start();
        self.subcommand.run()
    }
}

/// Link a pipeline, lower it for a GPU, and show where its inputs and outputs are
#[derive(Debug, Parser)]
#[command(mut_args = allow_repeated_switch)]
struct CompileAlone {
    #[command(flatten)]
    compile: CompileFlags,
    #[command(flatten)]
    trace: TraceFlag,
}

/// Runs the whole `slotwise` command on this process's arguments.
pub fn main() -> ExitCode {
    match Slotwise::try_parse_from(respelled(std::env::args_os())) {
        Ok(arguments) => console::finish(arguments.run()),
        Err(error) => console::exit_for_arguments(error),
    }
}

/// Runs `slotwise compile` for the backend `B`, on this process's arguments.
///
/// The program has every flag of `compile` but `--target`, with the same output, messages and exit
/// status. That includes `--key`, `--json`, `--report`, `--verify` and `--batch`.
///
/// ```no_run
/// # use slotwise::nak::Nak as MyBackend;
/// fn main() -> std::process::ExitCode {
///     slotwise::command::compile_main::<MyBackend>()
/// }
/// ```
///
/// Call it once, as all of `main`: it exits the process for `--help` and for bad usage, and takes
/// over the signals that interrupt it.
pub fn compile_main<B: Backend>() -> ExitCode {
    let parsed = CompileAlone::command()
        .name(B::NAME)
        .try_get_matches()
        .and_then(|matches| CompileAlone::from_arg_matches(&matches));
    let arguments = parsed.unwrap_or_else(|error| console::exit_for_arguments(error));
    arguments.trace.start();
    console::finish(arguments.compile.run::<B>())
}

/// Whether a path is `-`, for standard input or output.
fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
