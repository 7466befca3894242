//! `cargo xtask dist`: an archive of the command and the C library, with the manual and examples.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::c_library::install;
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
        // One run of Cargo builds what the two share only once.
        let packages = ["--package", "slotwise", "--package", install::PACKAGE];
        let built = workspace::build_files(&packages, &self.profile)?;
        let binary = workspace::file_named(&built, &format!("slotwise{EXE_SUFFIX}"))?;
        let name = archive_name();
        let archive = archive_path();
        fs::create_dir_all(archive.parent().expect("a file is in a folder"))?;
        let program = binary.file_name().context("a binary has a name")?;

        let packed = tempfile::tempdir()?;
        let contents = packed.path().join(&name);
        copy(binary, &contents.join(program))?;
        if install::IS_SUPPORTED {
            install::install(&built, &contents, Path::new("lib"))?;
        }
        copy_manual_and_examples(&contents)?;
        write_completions(binary, &contents.join("completions"))?;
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

fn archive_name() -> String {
    format!("slotwise-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"))
}

pub(crate) fn archive_path() -> PathBuf {
    root().join(format!("target/dist/{}.tar.gz", archive_name()))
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
