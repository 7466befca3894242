//! `cargo xtask dist`: an archive of the command, with its manual and examples.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::workspace::{self, root};

/// What the unpacked command is tried on, and a varying that its layout must name.
const TRIAL_JOB: [&str; 5] = [
    "compile",
    "--target",
    "nak",
    "examples/lit.vert.spv",
    "examples/lit.frag.spv",
];
const TRIAL_VARYING: &str = "world_normal";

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
        let name = format!("slotwise-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let folder = root().join("target/dist");
        fs::create_dir_all(&folder)?;
        let archive = folder.join(format!("{name}.tar.gz"));
        let program = binary.file_name().context("a binary has a name")?;

        let packed = tempfile::tempdir()?;
        let contents = packed.path().join(&name);
        copy(&binary, &contents.join(program))?;
        copy_manual_and_examples(&contents)?;
        write_completions(&binary, &contents.join("completions"))?;
        let mut pack = Command::new("tar");
        workspace::run(
            pack.current_dir(&packed)
                .arg("-czf")
                .arg(&archive)
                .arg(&name),
        )?;

        let unpacked = tempfile::tempdir()?;
        let mut unpack = Command::new("tar");
        workspace::run(unpack.current_dir(&unpacked).arg("-xzf").arg(&archive))?;
        let installed = unpacked.path().join(&name);
        let mut slotwise = Command::new(installed.join(program));
        let layout = workspace::run(slotwise.current_dir(&installed).args(TRIAL_JOB))?;
        ensure!(
            layout.contains(TRIAL_VARYING),
            "the packed command printed no layout:\n{layout}"
        );

        println!("{}", archive.display());
        Ok(())
    }
}

fn copy_manual_and_examples(destination: &Path) -> Result<()> {
    for part in ["README.md", "CHANGELOG.md", "LICENSE", "docs", "examples"] {
        let entries = WalkDir::new(root().join(part))
            .follow_links(true)
            .into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
            let path = entry?.into_path();
            if path.is_file() {
                copy(&path, &destination.join(path.strip_prefix(root())?))?;
            }
        }
    }
    Ok(())
}

fn write_completions(slotwise: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    for (shell, file) in [
        ("bash", "slotwise.bash"),
        ("zsh", "_slotwise"),
        ("fish", "slotwise.fish"),
    ] {
        let script = workspace::run(Command::new(slotwise).args(["completions", shell]))?;
        fs::write(folder.join(file), script)?;
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().context("a file is in a folder")?)?;
    fs::copy(from, to)
        .map(drop)
        .with_context(|| from.display().to_string())
}
