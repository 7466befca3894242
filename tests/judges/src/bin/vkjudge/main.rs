//! Judges rewritten SPIR-V pipelines on a real Vulkan driver, with no help from slotwise.
//!
//! Throughout, A is the original pipeline and B the candidate. [`plan`] works out from A alone what
//! an application would supply. [`gpu`] runs each pipeline on that, and [`diff`] compares what they
//! wrote. Each case has a [`worker`] process of its own. `tests/judges/README.md` shows its use.

#![allow(unsafe_code, reason = "every Vulkan call is unsafe")]

mod batch;
mod cases;
mod diff;
mod gpu;
mod number;
mod parallel;
mod plan;
mod random;
mod setup;
mod spv;
mod stats;
mod time;
mod verdict;
mod worker;

use batch::Batch;
use clap::{ArgGroup, Parser};
use std::io;
use std::process::ExitCode;
use worker::Task;

/// The exit status when no verdict could be reached. 1 means that a candidate is at fault.
const CANNOT_RUN: u8 = 2;

/// Judges rewritten SPIR-V pipelines on the Vulkan driver that VK_DRIVER_FILES names
#[derive(Parser)]
#[command(name = "vkjudge", version)]
enum Command {
    /// Run an original and a candidate on the same inputs and compare all that they write
    #[command(group = ArgGroup::new("b").args(["against", "against_tree", "against_lines", "against_executor"]).required(true))]
    #[command(
        override_usage = "vkjudge diff [OPTIONS] <STAGE>... --against <STAGE>...\n       \
        vkjudge diff [OPTIONS] --batch <LIST> <--against-tree <DIR>|--against-lines <DIR>>"
    )]
    Diff {
        #[command(flatten)]
        batch: Batch,
        #[command(flatten)]
        options: diff::Options,
    },
    /// Measure the CPU time that the driver takes to create each pipeline
    Time {
        #[command(flatten)]
        batch: Batch,
        #[command(flatten)]
        options: time::Options,
    },
    /// Report the statistics and listings of a hardware driver's compiler for one pipeline
    Stats(stats::Options),
    #[command(hide = true)]
    Worker { job: String },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Diff { batch, options } => batch.run::<diff::Evidence>(&Task::Diff(options)),
        Command::Time { batch, options } => batch.run::<time::Timing>(&Task::Time(options)),
        Command::Stats(options) => options.run().map(|()| ExitCode::SUCCESS),
        Command::Worker { job } => worker::main(&job).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            eprintln!("vkjudge: {error:#}");
        }
        ExitCode::from(CANNOT_RUN)
    })
}
