//! The checkout, and building things in it.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result, ensure};
use judges::Judges;
pub(crate) use judges::root;
use serde::Deserialize;
use slotwise::{ListLine, PipelineList};
use walkdir::WalkDir;

/// Cargo, in the root of the workspace.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// Runs a command that must succeed, and gives its standard output.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    judges::run(command).map_err(Error::msg)
}

/// Builds a package's binary, and says where it is.
pub(crate) fn build(package: &str, binary: &str, profile: &str) -> Result<PathBuf> {
    let built = build_files(&["--package", package, "--bin", binary], profile)?;
    file_named(&built, &format!("{binary}{EXE_SUFFIX}")).map(Path::to_owned)
}

/// Runs `cargo build` with `arguments`, and lists the files that it made or found fresh.
pub(crate) fn build_files(arguments: &[&str], profile: &str) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Message {
        #[serde(default)]
        filenames: Vec<PathBuf>,
    }
    let mut build = cargo();
    build.args([
        "build",
        "--quiet",
        "--message-format=json-render-diagnostics",
    ]);
    build.args(arguments).args(["--profile", profile]);
    let mut files = Vec::new();
    for line in run(build.stderr(Stdio::inherit()))?.lines() {
        files.extend(serde_json::from_str::<Message>(line)?.filenames);
    }
    Ok(files)
}

/// The one among the files of [`build_files`] that has this name.
pub(crate) fn file_named<'f>(built: &'f [PathBuf], name: &str) -> Result<&'f Path> {
    let found = built.iter().find(|file| file.ends_with(name));
    Ok(found.with_context(|| format!("cargo built no `{name}`"))?)
}

pub(crate) fn judges() -> Result<Judges> {
    Judges::installed().context("this needs the outside judges; see tests/judges/README.md")
}

/// The files under a folder whose names end in `.extension`, in order. There must be some.
pub(crate) fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|end| end == extension) && path.is_file() {
            paths.push(path);
        }
    }
    ensure!(
        !paths.is_empty(),
        "{}: there is no .{extension} file here",
        folder.display()
    );
    Ok(paths)
}

/// The pipelines of a list, as `slotwise link --batch` takes it.
pub(crate) fn pipelines(list: &Path) -> Result<Vec<ListLine>> {
    let text = PipelineList::read(list).with_context(|| list.display().to_string())?;
    Ok(text.lines().collect::<Result<_, _>>()?)
}

/// A member of the workspace, as `cargo metadata` describes it.
#[derive(Debug, Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) manifest_path: PathBuf,
    pub(crate) dependencies: Vec<Dependency>,
}

impl Package {
    pub(crate) fn folder(&self) -> &Path {
        self.manifest_path.parent().expect("a file is in a folder")
    }

    /// Whether it lies under this folder of the workspace's root.
    pub(crate) fn is_under(&self, folder: &str) -> bool {
        self.manifest_path.starts_with(root().join(folder))
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct Dependency {
    pub(crate) name: String,
    /// `dev`, `build`, or none for an ordinary one.
    pub(crate) kind: Option<String>,
    /// Where it is, unless it comes from a registry.
    pub(crate) path: Option<PathBuf>,
}

impl Dependency {
    pub(crate) fn is_in_workspace(&self) -> bool {
        self.path.is_some()
    }

    pub(crate) fn is_only_for_tests(&self) -> bool {
        self.kind.as_deref() == Some("dev")
    }
}

pub(crate) fn packages() -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let json = run(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    Ok(serde_json::from_str::<Metadata>(&json)?.packages)
}
