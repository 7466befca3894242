//! An archive of `cargo xtask dist`, unpacked outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use judges::Judges;
use tempfile::TempDir;

use crate::{dist, workspace};

/// Which archive to use.
#[derive(Debug, clap::Args)]
pub(super) struct ArchiveFlag {
    /// Use this archive, and not the one that `cargo xtask dist` made last
    #[arg(long, value_name = "FILE")]
    archive: Option<PathBuf>,
}

pub(super) struct Tree {
    /// The folder that has `include`, `lib` and `examples`.
    pub(super) prefix: PathBuf,
    pub(super) judges: Judges,
    scratch: TempDir,
}

impl Tree {
    pub(super) fn unpack(flag: &ArchiveFlag) -> Result<Self> {
        let archive = flag.archive.clone().unwrap_or_else(dist::archive_path);
        let scratch = tempfile::tempdir()?;
        let prefix = scratch.path().join("unpacked");
        std::fs::create_dir(&prefix)?;
        let mut tar = Command::new("tar");
        tar.arg("-xzf")
            .arg(archive)
            .arg("-C")
            .arg(&prefix)
            .arg("--strip-components=1");
        workspace::run(&mut tar).context("this needs an archive; run `cargo xtask dist` first")?;
        Ok(Self {
            prefix,
            judges: workspace::judges()?,
            scratch,
        })
    }

    /// A path outside the prefix, which goes when the tree does.
    pub(super) fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Configures `examples/c` with `definitions`, builds `target`, and says where.
    pub(super) fn build_examples(&self, definitions: &[&str], target: &str) -> Result<PathBuf> {
        let build = self.scratch("cmake");
        let mut configure = self.judges.tool("cmake");
        configure
            .args(["-GNinja", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"])
            .args(definitions);
        workspace::run(
            configure
                .arg("-S")
                .arg(self.examples())
                .arg("-B")
                .arg(&build),
        )?;
        let mut make = self.judges.tool("cmake");
        workspace::run(make.arg("--build").arg(&build).args(["--target", target]))?;
        Ok(build)
    }

    pub(super) fn examples(&self) -> PathBuf {
        self.prefix.join("examples/c")
    }

    pub(super) fn lib(&self, name: impl AsRef<Path>) -> PathBuf {
        self.prefix.join("lib").join(name)
    }
}
