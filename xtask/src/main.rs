//! `cargo xtask`: the workspace's own checks, measurements and generated files.

mod bench;
mod c_library;
mod check;
mod corpus;
mod dist;
mod generate;
mod measure;
mod mesa;
mod peer;
mod workspace;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

/// The workspace's own checks, measurements and generated files
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Corpus(Optimized<corpus::Corpus>),
    Bench(Optimized<bench::Bench>),
    Mesa(mesa::Mesa),
    /// Check the rules that span crates, and that generated files are fresh
    Check,
    /// Write docs/intrinsics.md, docs/operations.md, the listings in docs/api, and the C header
    Docs,
    /// Compile the examples and the judges' cases again, with glslang
    Shaders,
    Dist(dist::Dist),
    #[command(subcommand)]
    C(c_library::CLibrary),
}

// A task that measures an optimised build. Not a doc comment, which clap would show as its help.
#[derive(Debug, clap::Args)]
struct Optimized<T: clap::Args> {
    /// The Cargo profile to measure
    #[arg(long, default_value = "dist")]
    profile: String,
    /// Run this `slotwise`, and build nothing
    #[arg(long, value_name = "PATH")]
    command: Option<PathBuf>,
    #[command(flatten)]
    task: T,
}

impl<T: clap::Args> Optimized<T> {
    /// Runs `task` on the path of the command to measure.
    ///
    /// Part of the work calls the library, which must be optimised too. So unless `--command` is
    /// given, this builds both programs in the profile, and has that `xtask` do the task.
    fn run(&self, task: impl FnOnce(&T, &Path) -> Result<()>) -> Result<ExitCode> {
        if let Some(slotwise) = &self.command {
            return task(&self.task, slotwise).map(|()| ExitCode::SUCCESS);
        }
        let slotwise = workspace::build("slotwise", "slotwise", &self.profile)?;
        let xtask = workspace::build("xtask", "xtask", &self.profile)?;
        let status = Command::new(xtask)
            .args(std::env::args_os().skip(1))
            .arg("--command")
            .arg(slotwise)
            .status()?;
        Ok(if status.success() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Corpus(corpus) => return corpus.run(corpus::Corpus::run),
        Task::Bench(bench) => return bench.run(bench::Bench::run),
        Task::Mesa(mesa) => mesa.run()?,
        Task::Check => check::run()?,
        Task::Docs => generate::write_docs()?,
        Task::Shaders => generate::compile_shaders()?,
        Task::Dist(dist) => dist.run()?,
        Task::C(task) => task.run()?,
    }
    Ok(ExitCode::SUCCESS)
}
