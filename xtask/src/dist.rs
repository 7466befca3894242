//! `cargo xtask dist`: an archive of the command, with its manual and examples.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::workspace::{self, root};

const MAIN_JOB: [&str; 5] = [
    "compile",
    "--target",
    "nak",
    "examples/lit.vert.spv",
    "examples/lit.frag.spv",
];

/// Make target/dist/slotwise-VERSION-ARCH-OS.tar.gz, and try the command in it
#[derive(Debug, clap::Args)]
pub(crate) struct Dist {
    /// The Cargo profile to build with
    #[arg(long, default_value = "dist")]
    profile: String,
}

impl Dist {
    pub(crate) fn run(&self) -> Result<()> {
        let binary = workspace::build("slotwise", "slotwise", &self.profile)?;
        let program = binary.file_name().context("a binary has a name")?;
        let name = format!("slotwise-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let scratch = tempfile::tempdir()?;
        let top = scratch.path().join(&name);

        copy(&binary, &top.join(program))?;
        for part in ["README.md", "LICENSE", "docs", "examples"] {
            let entries = WalkDir::new(root().join(part))
                .follow_links(true)
                .into_iter();
            for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
                let path = entry?.into_path();
                if path.is_file() {
                    copy(&path, &top.join(path.strip_prefix(root())?))?;
                }
            }
        }
        fs::create_dir(top.join("completions"))?;
        for (shell, file) in [
            ("bash", "slotwise.bash"),
            ("zsh", "_slotwise"),
            ("fish", "slotwise.fish"),
        ] {
            let script = workspace::run(Command::new(&binary).args(["completions", shell]))?;
            fs::write(top.join("completions").join(file), script)?;
        }

        let folder = root().join("target/dist");
        fs::create_dir_all(&folder)?;
        let archive = folder.join(format!("{name}.tar.gz"));
        workspace::run(
            Command::new("tar")
                .current_dir(&scratch)
                .arg("-czf")
                .arg(&archive)
                .arg(&name),
        )?;

        fs::remove_dir_all(&top)?;
        workspace::run(
            Command::new("tar")
                .current_dir(&scratch)
                .arg("-xzf")
                .arg(&archive),
        )?;
        let table = workspace::run(
            Command::new(top.join(program))
                .current_dir(&top)
                .args(MAIN_JOB),
        )?;
        ensure!(
            table.contains("world_normal"),
            "the packed command printed no layout:\n{table}"
        );
        println!("{}", archive.display());
        Ok(())
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().context("a file is in a folder")?)?;
    fs::copy(from, to)
        .map(drop)
        .with_context(|| from.display().to_string())
}
