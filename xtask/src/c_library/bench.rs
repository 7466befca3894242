//! `cargo xtask c bench`: runs `examples/c/benchmark.cpp`, and gives the sizes of the libraries.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::tree::{ArchiveFlag, Tree};
use crate::workspace;

/// Time the C library in an archive beside spvtools::Optimizer, in one process
#[derive(Debug, clap::Args)]
pub(crate) struct Bench {
    /// Each is timed by itself, on every .spv file under it
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// Take only every Nth file
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZero<usize>,
    #[command(flatten)]
    archive: ArchiveFlag,
}

impl Bench {
    pub(super) fn run(&self) -> Result<()> {
        let tree = Tree::unpack(&self.archive)?;
        let peer = format!("-DCMAKE_PREFIX_PATH={}", tree.judges.prefix().display());
        let build = tree.build_examples(&["-DSLOTWISE_BENCHMARK=ON", &peer], "benchmark")?;
        for folder in &self.folders {
            let mut benchmark = Command::new(build.join("benchmark"));
            let status = benchmark.arg(folder).arg(self.every.to_string()).status()?;
            ensure!(
                status.success(),
                "the benchmark failed on {}",
                folder.display()
            );
        }

        println!("stripped sizes:");
        let peer_lib = tree.judges.prefix().join("lib");
        for library in [
            tree.lib("libslotwise.so"),
            tree.lib("libslotwise.a"),
            peer_lib.join("libSPIRV-Tools-opt.so"),
            peer_lib.join("libSPIRV-Tools.so"),
        ] {
            let name = library.file_name().unwrap_or_default().display();
            println!("  {name:24}{:>10} bytes", stripped_size(&tree, &library)?);
        }
        Ok(())
    }
}

fn stripped_size(tree: &Tree, library: &Path) -> Result<u64> {
    let stripped = tree.scratch("stripped");
    workspace::run(
        Command::new("strip")
            .arg("--strip-unneeded")
            .arg(library)
            .arg("-o")
            .arg(&stripped),
    )?;
    Ok(fs::metadata(stripped)?.len())
}
