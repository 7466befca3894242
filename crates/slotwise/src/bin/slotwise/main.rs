//! The `slotwise` command. Each subcommand is a file in `commands`, built from `shared`.

mod commands;
mod shared;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::fmt::format::FmtSpan;

/// Optimises, links and lowers SPIR-V shaders
///
/// Every command reads SPIR-V, text IR or binary IR. Stages come from the modules,
/// in any order; FILE:ENTRY picks one of several entry points. The exit status is
/// 0 for success, 1 for bad input or a failed check, and 2 for bad usage.
#[derive(Debug, Parser)]
#[command(verbatim_doc_comment)]
#[command(name = "slotwise", version, propagate_version = true, args_override_self = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Log each pass and its time to standard error
    #[arg(long, global = true, help_heading = "Watching passes")]
    trace: bool,
}

const EXAMPLES: &str = "\
Examples:
  slotwise opt lit.frag.spv -o small.spv
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise compile --target nak lit.vert.spv lit.frag.spv";

fn main() -> ExitCode {
    let cli = Cli::parse();
    if cli.trace {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_span_events(FmtSpan::CLOSE)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_writer(std::io::stderr)
            .init();
    }
    shared::console::finish(cli.command.run())
}
