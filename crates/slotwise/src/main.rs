//! The `slotwise` command. Each subcommand is a file in `commands`, built from `shared`.

mod command;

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
#[command(name = "slotwise", version, propagate_version = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: command::subcommands::Command,
    /// Log each pass and its time to standard error
    #[arg(
        long,
        global = true,
        overrides_with = "trace",
        help_heading = "Watching passes"
    )]
    trace: bool,
}

const EXAMPLES: &str = "\
Examples:
  slotwise opt lit.frag.spv -o small.spv
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise compile --target nak lit.vert.spv lit.frag.spv";

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| command::console::exit_for_arguments(error));
    if cli.trace {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_span_events(FmtSpan::CLOSE)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_writer(std::io::stderr)
            .init();
    }
    command::console::finish(cli.command.run())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// The most heap that `opt` and `link` take for a batch of `count` folders, each with a pipeline.
    fn peaks(count: usize) -> [u64; 2] {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name| scratch.path().join(name).display().to_string();
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        let mut list = String::new();
        for folder in (0..count).map(|n| format!("in/{}/{}", n / 10, n % 10)) {
            fs::create_dir_all(scratch.path().join(&folder)).unwrap();
            for stage in ["lit.vert.spv", "lit.frag.spv"] {
                fs::copy(
                    examples.join(stage),
                    scratch.path().join(&folder).join(stage),
                )
                .unwrap();
            }
            list += &format!("{folder}/lit.vert.spv {folder}/lit.frag.spv\n");
        }
        fs::write(path("list"), &list).unwrap();
        let peak = |arguments: &[&str]| {
            let shared = ["-j", "1", "-o", &path("out")];
            let cli = Cli::parse_from([&["slotwise"], arguments, &shared].concat());
            allocation_counter::measure(|| cli.command.run().unwrap()).bytes_max
        };
        // A list is held whole, as bytes and as text.
        [
            peak(&["opt", &path("in")]),
            peak(&["link", "--batch", &path("list")]) - 2 * list.len() as u64,
        ]
    }

    #[test]
    fn memory_does_not_grow_with_the_number_of_files() {
        // The first run fills tables that last.
        let [_, few, many] = [1, 20, 100].map(peaks);
        for (few, many) in few.into_iter().zip(many) {
            assert!(
                many < few + 4096,
                "{few} bytes for 20 pipelines, and {many} for 100"
            );
        }
    }
}
