//! The checkout, and building things in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use judges::Judges;
pub(crate) use judges::root;
use serde::Deserialize;
use walkdir::WalkDir;

/// Cargo, in the root of the workspace.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// Runs a command that must succeed, and gives its standard output.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    judges::run(command).map_err(|error| anyhow!(error))
}

/// Builds a package's binary, and says where it is.
pub(crate) fn build(package: &str, binary: &str, profile: &str) -> Result<PathBuf> {
    let mut command = cargo();
    command.args([
        "build",
        "--quiet",
        "--message-format=json-render-diagnostics",
    ]);
    command.args(["--package", package, "--bin", binary, "--profile", profile]);
    let messages = run(command.stderr(Stdio::inherit()))?;
    let executable = messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    });
    executable.with_context(|| format!("cargo built no `{binary}`"))
}

pub(crate) fn judges() -> Result<Judges> {
    Judges::installed().context("this needs the outside judges; see tests/judges/README.md")
}

/// The files under a folder whose names end in `.extension`, in order.
pub(crate) fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut paths = entries
        .map(|entry| Ok(entry?.into_path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == extension) && path.is_file());
    ensure!(
        !paths.is_empty(),
        "{}: there is no .{extension} file here",
        folder.display()
    );
    Ok(paths)
}

#[derive(Debug, Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) manifest_path: PathBuf,
    pub(crate) dependencies: Vec<Dependency>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Dependency {
    pub(crate) name: String,
    /// `dev`, `build`, or none for an ordinary one.
    pub(crate) kind: Option<String>,
    /// Where it is, if it is in the workspace.
    pub(crate) path: Option<PathBuf>,
}

pub(crate) fn packages() -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let json = run(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    Ok(serde_json::from_str::<Metadata>(&json)?.packages)
}

impl Package {
    pub(crate) fn is_under(&self, folder: &str) -> bool {
        self.manifest_path.starts_with(root().join(folder))
    }

    /// Each package that it is built with, followed by its features.
    pub(crate) fn tree(&self) -> Result<String> {
        let format = ["--edges=normal,build", "--prefix=none", "--format={p} {f}"];
        run(cargo().args(["tree", "--package", &self.name]).args(format))
    }
}
